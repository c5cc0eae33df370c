#include "locking.hpp"

namespace jscan::detectors {
namespace {

using namespace threads;

constexpr RuleId kNonAtomicUpdate{"AT_NONATOMIC_OPERATIONS_ON_SHARED_VARIABLE"};
constexpr RuleId kTornWrite{"AT_NONATOMIC_64BIT_PRIMITIVE"};
constexpr RuleId kStaleWrite{"AT_STALE_THREAD_WRITE_OF_PRIMITIVE"};
constexpr ClassName kLock{"java.util.concurrent.locks.Lock"};
constexpr Trait kRunsByItself{"runs-by-itself"};
constexpr Trait kRunsInThread{"runs-in-thread"};
constexpr Trait kServesOneThread{"serves-one-thread"};
constexpr Trait kStartsThread{"starts-thread"};

// An override is often `synchronized` only because the method that it overrides is, or once was.
bool locks_on_purpose(const Method& method, const Facts& facts) {
  const auto above = facts.overridden(method);
  return method.is_synchronized() ? above.empty() || above.front()->is_input()
                                  : !facts.get<Locks>().operations(method).empty();
}

/// Does the class show that it expects several threads: by a volatile or atomic field, by a lock, or as a task?
/// One such sign says little about each of many plain fields.
struct ExpectsThreads {
  ExpectsThreads(const Class& type, const Facts& facts) {
    constexpr int kFieldsPerSign = 4;
    int signs = type.has(kRunsByItself) ? 1 : 0;
    int plain_fields = 0;
    for (const Field& field : type.fields()) {
      if (field.is_generated()) continue;
      const bool is_sign = field.is_volatile() || field.descriptor().starts_with("Ljava/util/concurrent/atomic/");
      signs += is_sign ? 1 : 0;
      plain_fields += is_sign || field.is_final() ? 0 : 1;
    }
    for (const Method& method : type.methods())
      signs += !method.is_generated() && locks_on_purpose(method, facts) ? 1 : 0;
    holds = signs > 0 && plain_fields <= signs * kFieldsPerSign;
  }
  bool holds = false;
};

/// Who uses a field that is not volatile.
class Users {
 public:
  Users(const Field& field, const Context& context) {
    for (const ir::FieldAccess access : context.facts().accesses(field)) {
      if (is_shared(access, context.facts())) add(access, context);
    }
  }

  bool is_passed_between_methods() const { return is_read_ && is_in_several_methods_; }
  /// Does a method other than that of `write` read it, and hold no lock?
  bool is_read_unlocked_beside(ir::FieldAccess write) const {
    return has_several_readers_ || (reader_ != nullptr && reader_ != &write.method());
  }
  /// Do at least half of the methods that use it hold a lock?
  bool is_mostly_locked() const { return lock_balance_ >= 0; }
  /// Is it used by a thread's body, and by nothing that another thread is likely to call?
  bool is_kept_by_thread() const { return !outside_threads_ && !is_open_; }
  /// Is it used outside a thread's body, but only to fetch a result once the thread has ended?
  bool is_only_fetched() const { return outside_threads_ && !is_used_meanwhile_; }
  /// A read that a thread other than `writer` repeats in a loop.
  std::optional<ir::FieldAccess> polled_by_other_than(const Method* writer) const {
    return poller_ != writer ? polled_ : std::nullopt;
  }
  /// An access on the other side: in a thread's body if `writer` is none, and otherwise outside.
  std::optional<ir::FieldAccess> across_from(const Method* writer) const {
    return writer == nullptr ? in_thread_ : outside_threads_;
  }

 private:
  void add(ir::FieldAccess access, const Context& context) {
    const Method& method = access.method();
    is_in_several_methods_ = is_in_several_methods_ || (last_ != nullptr && last_ != &method);
    if (std::exchange(last_, &method) != &method) lock_balance_ += holds_own_lock(access, context) ? 1 : -1;
    is_read_ = is_read_ || !access.is_write();
    if (!access.is_write() && !locks_of(context).is_locked(access)) {
      has_several_readers_ = has_several_readers_ || (reader_ != nullptr && reader_ != &method);
      reader_ = &method;
    }
    const Method* body = thread_sharing(access, context.facts());
    if (body == nullptr) {
      outside_threads_ = access;
      is_used_meanwhile_ = is_used_meanwhile_ || access.is_write() || !follows_join(access, context.facts());
      return;
    }
    in_thread_ = access;
    is_open_ = is_open_ || access.is_static() || (method.is_public() && &method != body);
    if (!access.is_write() && access.block().loop() && !polled_) {
      polled_ = access;
      poller_ = body;
    }
  }

  std::optional<ir::FieldAccess> in_thread_;
  std::optional<ir::FieldAccess> outside_threads_;
  std::optional<ir::FieldAccess> polled_;
  const Method* poller_ = nullptr;
  const Method* reader_ = nullptr;
  const Method* last_ = nullptr;
  bool has_several_readers_ = false;
  bool is_in_several_methods_ = false;
  bool is_open_ = false;
  bool is_read_ = false;
  bool is_used_meanwhile_ = false;
  int lock_balance_ = 0;
};

const RuleId& rule_for(ir::FieldAccess write) {
  if (read_behind_update(write, write.as<ir::PutField>()->stored())) return kNonAtomicUpdate;
  const char type = write.field().type().primitive();
  return type == 'J' || type == 'D' ? kTornWrite : kStaleWrite;
}

/// Without a second thread in sight, does the class suggest that `write` should hold a lock?
bool is_suspect(ir::FieldAccess write, const Users& users, Context& context) {
  const Method& method = write.method();
  const Facts& facts = context.facts();
  if (users.is_kept_by_thread() || is_hook(method, facts) || is_only_called_under_lock(method, facts)) return false;
  if (!write.is_static() && method.owner().has(kServesOneThread)) return false;
  if (!method.is_public() && has_locked_caller(method, context)) return false;
  // A setter that an interface demands is for a framework, which calls it before the object is in use.
  const bool is_setter = write.as<ir::PutField>()->stored().is<ir::Parameter>();
  if (is_setter && !facts.overridden(method).empty() && !users.is_read_unlocked_beside(write)) return false;
  if (!context.class_analysis<ExpectsThreads>().holds) return write.is_static() && users.is_mostly_locked();
  if (users.is_mostly_locked()) return true;
  // What the class says of itself does not hold for other classes, nor for a lock that its users take.
  const Class& owner = write.target()->owner();
  return users.is_read_unlocked_beside(write) && !owner.is_a(kLock) &&
         (&method.owner() == &owner || (method.owner().outer() == &owner && !write.is_on_this()));
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
bool starts_task(ir::Call call, int depth) {
  if (call.has(kStartsThread) || (call.has(kRunsInThread) && !call.is_constructor())) return true;
  const Method* helper = depth > 0 && call.is_on_this() ? call.target() : nullptr;
  return helper != nullptr && helper->is_input() && helper->body() != nullptr &&
         helper->body()->node_count() <= kMostNodes &&
         helper->body()->nodes<ir::Call>().any([&](ir::Call inner) { return starts_task(inner, depth - 1); });
}

/// Does `write` prepare for other threads: before its method first starts one, or behind a flag that lets it run once?
bool is_preparation(ir::FieldAccess write) {
  if (write.graph().node_count() > kMostNodes) return false;
  for (const ir::Call call : write.graph().nodes<ir::Call>()) {
    if (starts_task(call, 2)) return ir::reaches(write, call) && !ir::reaches(call, write);
  }
  const std::vector<ir::Edge> guards = ir::guards(write.block(), 4);
  return write.graph().nodes<ir::PutField>().any([&](ir::PutField flag) {
    if (flag.target() == write.target() || flag.stored().integer() != 1 || !flag.dominates(write)) return false;
    return std::any_of(guards.begin(), guards.end(), [&](ir::Edge guard) {
      const auto condition = guard.condition();
      return condition && condition->relation == ir::Relation::kEqual &&
             is_read_of(condition->left, *flag.as<ir::FieldAccess>());
    });
  });
}

void check_write(ir::FieldAccess write, const Users& users, Context& context) {
  const Locks& locks = locks_of(context);
  const RuleId& rule = rule_for(write);
  if (&rule != &kNonAtomicUpdate && !write.field().type().is_primitive()) return;
  const Method* writer = thread_body_behind(write.method(), context.facts());
  const auto polled = users.polled_by_other_than(writer);
  // A lock that the callers happen to hold does nothing for a thread that polls without one.
  if (locks.is_locked(write) && (!polled || locks.is_locked(*polled) || &rule == &kNonAtomicUpdate)) return;
  if (writer != nullptr && !polled && &rule != &kNonAtomicUpdate && users.is_only_fetched()) return;
  const bool is_own = writer == nullptr || thread_sharing(write, context.facts()) != nullptr;
  const auto other = polled || !is_own ? polled : users.across_from(writer);
  if (!other && !is_suspect(write, users, context)) return;
  if (writer == nullptr && &rule != &kNonAtomicUpdate && is_preparation(write)) return;
  const Report report = context.report(rule, write).with("field", *write.target());
  report.confidence(polled ? Confidence::kMedium : Confidence::kLow);
  if (other) report.note(*other, "another thread may use it here");
}

void check_field(const Field& field, Context& context) {
  if (field.is_final() || field.is_volatile() || !holds_number(field)) return;
  const auto accesses = context.facts().accesses(field);
  const auto takes_no_lock = [&](ir::FieldAccess access) {
    const Locks& locks = locks_of(context);
    return access.is_write() && (!locks.is_locked(access) || locks.taken_at(access).empty()) &&
           is_shared(access, context.facts());
  };
  if (std::none_of(accesses.begin(), accesses.end(), takes_no_lock)) return;
  const Users users(field, context);
  if (!users.is_passed_between_methods()) return;
  for (const ir::FieldAccess write : accesses) {
    if (takes_no_lock(write)) check_write(write, users, context);
  }
}

}  // namespace

void register_unguarded_primitive(Registry& registry) {
  registry.detector({kNonAtomicUpdate, kTornWrite, kStaleWrite}).on(check_field);
}

}  // namespace jscan::detectors
