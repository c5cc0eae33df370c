#include <array>

#include "locking.hpp"

namespace jscan::detectors {
namespace {

using namespace threads;

constexpr RuleId kInconsistent{"IS2_INCONSISTENT_SYNC"};
constexpr RuleId kNotGuarded{"IS_FIELD_NOT_GUARDED"};
constexpr RuleId kUnsynchronizedGetter{"UG_SYNC_SET_UNSYNC_GET"};
constexpr ClassName kObject{"java.lang.Object"};
constexpr MethodPattern kToString{"*#toString()"};
constexpr MethodPattern kWriteObject{"*#writeObject(java.io.ObjectOutputStream)"};
constexpr Trait kNotThreadSafe{"not-thread-safe"};

// Error Prone's annotation is left out: its compiler enforces it, and class files do not keep the exemptions.
constexpr std::array<ClassName, 4> kGuardedBy{"net.jcip.annotations.GuardedBy", "javax.annotation.concurrent.GuardedBy",
                                              "org.apache.http.annotation.GuardedBy", "androidx.annotation.GuardedBy"};

std::optional<std::string_view> declared_guard(const Field& field) {
  if (field.annotations().empty()) return std::nullopt;
  for (const ClassName& name : kGuardedBy) {
    const Annotation* annotation = field.annotation(name);
    const auto* value = annotation != nullptr ? annotation->element("value") : nullptr;
    if (value != nullptr && value->tag == 's') return value->text;
  }
  return std::nullopt;
}

// The guard is Java source. Where it is more than `this` or the name of a field, any lock will do.
bool satisfies(const Lock& held, std::string_view guard, ir::FieldAccess access) {
  if (held.is_unknown() || held.is_local()) return true;
  if (guard == "this") return access.is_static() || held.has_object_of(Lock::of(*access.object()));
  if (guard.starts_with("this.")) guard.remove_prefix(guard.find('.') + 1);
  const Field* named = access.target()->owner().find_field(guard);
  if (named == nullptr || held.field() == named) return true;
  // A field may hold a part of the named lock, such as its read lock.
  return held.field() != nullptr && !held.is_monitor();
}

// A final field never changes, so what needs the lock is the use of its object, which a callee may lock for itself.
bool is_only_passed_on(ir::FieldAccess read, const Locks& locks) {
  return read.target()->is_final() && read.uses().all([&](ir::Node use) {
    const auto call = use.as<ir::Call>();
    const Method* callee = call ? call->target() : nullptr;
    return locks.is_locked(use) || (callee != nullptr && callee->is_input() &&
                                    (callee->is_synchronized() || !locks.operations(*callee).empty()));
  });
}

bool holds_guard(ir::FieldAccess access, std::string_view guard, const Locks& locks) {
  const std::vector<Lock> held = locks.held_at(access);
  return std::any_of(held.begin(), held.end(), [&](const Lock& lock) { return satisfies(lock, guard, access); });
}

void check_declared_guard(const Field& field, Context& context) {
  const auto guard = declared_guard(field);
  if (!guard) return;
  const Locks& locks = locks_of(context);
  const auto accesses = context.facts().accesses(field);
  // A guard that no use is seen to hold may be a thread, or a lock of a kind that is not known here.
  const Field* named = field.owner().find_field(*guard);
  const bool is_understood = *guard == "this" || (named != nullptr && named->type().is(kObject)) ||
                             std::any_of(accesses.begin(), accesses.end(),
                                         [&](ir::FieldAccess access) { return holds_guard(access, *guard, locks); });
  const Method* reported_in = nullptr;
  for (const ir::FieldAccess access : accesses) {
    const Method& method = access.method();
    if (&method == reported_in || !is_shared(access, context.facts()) || holds_guard(access, *guard, locks)) continue;
    // A volatile field may be read without the lock that its writers take, and a lock must be read to be taken.
    const auto is_taken = [](ir::Node use) { return use.is<ir::MonitorEnter>(); };
    if (!access.is_write() && (field.is_volatile() || access.uses().any(is_taken))) continue;
    if (!access.is_write() && !locks.is_locked(access) && is_only_passed_on(access, locks)) continue;
    const Report report = context.report(kNotGuarded, access).with("field", field).with("guard", *guard);
    // Whoever is given a callback may run it under the lock.
    const bool is_callback =
        (method.is_lambda_body() || method.owner().is_anonymous()) && !thread_body_behind(method, context.facts());
    if (!is_understood || is_callback || is_only_called_under_lock(method, context.facts()))
      report.confidence(Confidence::kLow);
    reported_in = &method;
  }
}

/// How the accesses to one field are locked.
struct Tally {
  int locked = 0;
  int unlocked = 0;
  int locked_writes = 0;
  int unlocked_writes = 0;
  bool has_own_monitor = false;
  FirstAccess first_locked;
  FirstAccess first_unlocked;

  void add(ir::FieldAccess access, const Locks& locks) {
    if (!locks.is_locked(access)) {
      ++unlocked;
      unlocked_writes += access.is_write() ? 1 : 0;
      first_unlocked.offer(access);
      return;
    }
    has_own_monitor = has_own_monitor || contains(locks.held_at(access), Lock::of(*access.object()));
    ++locked;
    locked_writes += access.is_write() ? 1 : 0;
    first_locked.offer(access);
  }
};

bool has_only_locked_callers(const Method& method, const Context& context) {
  const auto callers = context.facts().callers(method);
  return !method.is_public() && !callers.empty() && callers.size() <= kMostAccesses &&
         std::all_of(callers.begin(), callers.end(),
                     [&](ir::Node site) { return site.is<ir::Call>() && locks_of(context).is_locked(site); });
}

/// Does some method set `field`, and then the volatile `flag`?
bool is_published_by(const Field& field, const Field& flag, const Facts& facts) {
  const auto accesses = facts.accesses(field);
  return accesses.size() <= kMostAccesses && std::any_of(accesses.begin(), accesses.end(), [&](ir::FieldAccess write) {
           if (!write.is_write() || write.method().is_initialiser() || write.graph().node_count() > kMostNodes)
             return false;
           return write.graph().nodes<ir::PutField>().any(
               [&](ir::PutField later) { return later.target() == &flag && write.dominates(later); });
         });
}

// A read of a volatile field of the same object makes visible what was written before that field was.
bool follows_volatile_read(ir::FieldAccess access, const Facts& facts) {
  if (access.is_write() || access.graph().node_count() > kMostNodes) return false;
  for (const ir::Node use : access.object()->uses()) {
    const auto read = use.as<ir::GetField>();
    if (read && read->target() != nullptr && read->target()->is_volatile() && read->dominates(access))
      return is_published_by(*access.target(), *read->target(), facts);
  }
  return false;
}

bool counts_as_use(ir::FieldAccess access, const Context& context) {
  const Method& method = access.method();
  // A stale value in a description does no harm, and by default serialization takes no lock either.
  if (access.is_static() || method.matches(kToString) || method.matches(kWriteObject)) return false;
  if (!is_shared(access, context.facts())) return false;
  if (locks_of(context).is_locked(access)) return holds_own_lock(access, context);
  return !is_hook(method, context.facts()) && !follows_volatile_read(access, context.facts()) &&
         !has_only_locked_callers(method, context);
}

void check_consistency(const Field& field, Context& context) {
  if (field.is_static() || field.is_final() || field.is_volatile() || field.is_public()) return;
  const Locks& locks = locks_of(context);
  const auto accesses = context.facts().accesses(field);
  const auto is_locked = [&](ir::FieldAccess access) { return locks.is_locked(access); };
  if (std::none_of(accesses.begin(), accesses.end(), is_locked) || declared_guard(field)) return;

  Tally tally;
  for (const ir::FieldAccess access : accesses) {
    if (counts_as_use(access, context)) tally.add(access, locks);
  }
  const int total = tally.locked + tally.unlocked;
  const int writes = tally.locked_writes + tally.unlocked_writes;
  if (tally.unlocked == 0 || tally.locked < tally.unlocked || writes == 0 || writes == total) return;

  // Code under a lock uses many fields that the lock is not there for, such as settings made before any thread starts.
  const bool is_mostly_locked = tally.locked >= 2 * tally.unlocked;
  const int signs = (tally.has_own_monitor ? 1 : 0) + (tally.locked_writes > 0 ? 1 : 0) + (is_mostly_locked ? 1 : 0);
  if (signs < 2 && !tally.has_own_monitor) return;
  context.report(kInconsistent, *tally.first_unlocked)
      .with("field", field)
      .with("locked", tally.locked)
      .with("total", total)
      .note(*tally.first_locked, "here the lock is held")
      .confidence(signs == 3 ? Confidence::kMedium : Confidence::kLow);
}

/// Does `access` set its field, or change the array or the container in it, in a way that needs a lock?
bool needs_lock(ir::FieldAccess access, const Facts& facts) {
  if (access.target() == nullptr) return false;
  if (access.is_write()) return !access.target()->is_volatile();
  const auto is_unsafe = [](const Type& type) { return type.has(kNotThreadSafe); };
  return access.uses().any([&](ir::Node use) { return changes(use, access.value(), facts); }) &&
         (access.field().type().is_array() || is_always_new(access.value(), facts, is_unsafe));
}

void check_setter(const Method& setter, Context& context) {
  if (!setter.is_synchronized() || !setter.name().starts_with("set") || setter.body() == nullptr) return;
  const std::string property(setter.name().substr(3));
  const Method* getter = setter.owner().method("get" + property);
  if (getter == nullptr) getter = setter.owner().method("is" + property);
  if (getter == nullptr || getter->body() == nullptr) return;
  if (getter->parameter_count() != 0 && getter->parameter_count() + 1 != setter.parameter_count()) return;

  for (const ir::FieldAccess change : setter.body()->nodes<ir::FieldAccess>()) {
    if (!needs_lock(change, context.facts())) continue;
    for (const ir::GetField read : getter->body()->nodes<ir::GetField>()) {
      if (read.target() != change.target() || locks_of(context).is_locked(read)) continue;
      context.report(kUnsynchronizedGetter, *getter).with("field", *change.target()).with("setter", setter);
      return;
    }
  }
}

}  // namespace

void register_inconsistent_locking(Registry& registry) {
  registry.detector({kNotGuarded}).on(check_declared_guard);
  registry.detector({kInconsistent}).needs<Locks>().on(check_consistency);
  registry.detector({kUnsynchronizedGetter}).on(check_setter);
}

}  // namespace jscan::detectors
