#include "declared_guard.hpp"
#include "locking.hpp"

namespace jscan::detectors {
namespace {

using namespace threads;

constexpr RuleId kNotGuarded{"IS_FIELD_NOT_GUARDED"};
constexpr ClassName kObject{"java.lang.Object"};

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

}  // namespace

void register_ignored_guard(Registry& registry) { registry.detector({kNotGuarded}).on(check_declared_guard); }

}  // namespace jscan::detectors
