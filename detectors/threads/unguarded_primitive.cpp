#include "locking.hpp"

namespace jscan::detectors {
namespace {

using namespace threads;

constexpr RuleId kVolatileIncrement{"VO_VOLATILE_INCREMENT"};
constexpr RuleId kNonAtomicUpdate{"AT_NONATOMIC_OPERATIONS_ON_SHARED_VARIABLE"};
constexpr RuleId kTornWrite{"AT_NONATOMIC_64BIT_PRIMITIVE"};
constexpr RuleId kStaleWrite{"AT_STALE_THREAD_WRITE_OF_PRIMITIVE"};
constexpr Trait kRunsInThread{"runs-in-thread"};

// An override is often `synchronized` only because the method that it overrides is, or once was.
bool locks_on_purpose(const Method& method, const Facts& facts) {
  const auto above = facts.overridden(method);
  return method.is_synchronized() ? above.empty() || above.front()->is_input()
                                  : !facts.get<Locks>().operations(method).empty();
}

/// Does the class show that it expects several threads, by a volatile or atomic field or by a lock?
struct ExpectsThreads {
  ExpectsThreads(const Class& type, const Facts& facts) {
    const auto is_for_threads = [](const Field& field) {
      return !field.is_generated() && !field.is_static() &&
             (field.is_volatile() || field.descriptor().starts_with("Ljava/util/concurrent/atomic/"));
    };
    const auto locks = [&](const Method& method) { return !method.is_generated() && locks_on_purpose(method, facts); };
    const auto locks_object = [&](const Method& method) { return !method.is_static() && locks(method); };
    const auto locks_class = [&](const Method& method) { return method.is_static() && locks(method); };
    holds_for_statics = std::any_of(type.methods().begin(), type.methods().end(), locks_class);
    holds = std::any_of(type.fields().begin(), type.fields().end(), is_for_threads) ||
            std::any_of(type.methods().begin(), type.methods().end(), locks_object);
  }
  bool holds = false;
  bool holds_for_statics = false;
};

bool is_unguarded_write(ir::FieldAccess access, const Context& context) {
  return access.is_write() && !locks_of(context).is_locked(access) && is_shared(access, context.facts());
}

bool is_increment(ir::Value stored) {
  if (stored.is<ir::Convert>()) stored = stored.operand(0);
  return (stored.is<ir::Add>() || stored.is<ir::Subtract>()) && stored.operand(1).is_constant();
}

// `on = !on`: a test of the field chooses between two constants.
bool is_toggle(ir::FieldAccess write, ir::Value stored) {
  const auto choice = stored.as<ir::Phi>();
  if (!choice || write.field().type().primitive() != 'Z' || choice->operand_count() != 2) return false;
  if (!choice->operands().all([](ir::Value arm) { return arm.is_constant(); })) return false;
  return choice->block().in().all([&](ir::Edge edge) {
    const auto tests = ir::guards(edge.from(), 1);
    const auto condition = tests.empty() ? std::nullopt : tests.front().condition();
    return condition && is_read_of(condition->left, write);
  });
}

// A thread's counter that only its own body writes loses no update.
bool has_one_writer(const Field& field, const Facts& facts) {
  const Method* run = field.owner().has(kRunsInThread) ? field.owner().method("run", "()V") : nullptr;
  const auto accesses = facts.accesses(field);
  return run != nullptr && std::all_of(accesses.begin(), accesses.end(), [&](ir::FieldAccess access) {
           if (!access.is_write() || !is_shared(access, facts)) return true;
           return access.is_on_this() && thread_body_behind(access.method(), facts) == run;
         });
}

void check_volatile(const Field& field, Context& context) {
  if (has_one_writer(field, context.facts())) return;
  for (const ir::FieldAccess access : context.facts().accesses(field)) {
    if (!is_unguarded_write(access, context)) continue;
    const ir::Value stored = access.as<ir::PutField>()->stored();
    const bool is_update = read_behind_update(access, stored) || is_toggle(access, stored);
    if (!is_update || is_read_of(stored, access)) continue;
    context.report(is_increment(stored) ? kVolatileIncrement : kNonAtomicUpdate, access).with("field", field);
  }
}

/// Who uses a field that is not volatile.
class Users {
 public:
  Users(const Field& field, const Context& context) {
    const Method* last = nullptr;
    for (const ir::FieldAccess access : context.facts().accesses(field)) {
      if (!is_shared(access, context.facts())) continue;
      const Method* body = thread_sharing(access, context.facts());
      if (!first_) first_ = access;
      is_in_several_methods_ = is_in_several_methods_ || &first_->method() != &access.method();
      is_read_ = is_read_ || !access.is_write();
      if (&access.method() != last) lock_balance_ += holds_own_lock(access, context) ? 1 : -1;
      last = &access.method();
      if (body == nullptr) {
        outside_threads_ = access;
      } else {
        in_thread_ = access;
        if (!access.is_write() && access.block().loop() && !polled_) {
          polled_ = access;
          poller_ = body;
        }
      }
    }
  }

  bool is_passed_between_methods() const { return is_read_ && is_in_several_methods_; }
  /// Do at least half of the methods that use it hold a lock?
  bool is_mostly_locked() const { return lock_balance_ >= 0; }
  /// A read that a thread other than `writer` repeats in a loop.
  std::optional<ir::FieldAccess> polled_by_other_than(const Method* writer) const {
    return poller_ != writer ? polled_ : std::nullopt;
  }
  /// An access on the other side: in a thread's body if `writer` is none, and otherwise outside.
  std::optional<ir::FieldAccess> across_from(const Method* writer) const {
    return writer == nullptr ? in_thread_ : outside_threads_;
  }

 private:
  std::optional<ir::FieldAccess> first_;
  std::optional<ir::FieldAccess> in_thread_;
  std::optional<ir::FieldAccess> outside_threads_;
  std::optional<ir::FieldAccess> polled_;
  const Method* poller_ = nullptr;
  bool is_in_several_methods_ = false;
  bool is_read_ = false;
  int lock_balance_ = 0;
};

const RuleId& rule_for(ir::FieldAccess write) {
  if (read_behind_update(write, write.as<ir::PutField>()->stored())) return kNonAtomicUpdate;
  const char type = write.field().type().primitive();
  return type == 'J' || type == 'D' ? kTornWrite : kStaleWrite;
}

/// Without any thread in sight, do the class's locks show that `write` should hold one?
bool is_suspect(ir::FieldAccess write, const Users& users, Context& context) {
  const Method& method = write.method();
  const Facts& facts = context.facts();
  if (has_locked_caller(method, context) || is_hook(method, facts)) return false;
  const ExpectsThreads& expects = context.class_analysis<ExpectsThreads>();
  const bool is_setter = write.as<ir::PutField>()->stored().is<ir::Parameter>();
  if (write.is_static()) return users.is_mostly_locked() || (expects.holds_for_statics && !is_setter);
  // A setter that an interface demands is for a framework, which calls it before the object is in use.
  if (!expects.holds || (is_setter && !facts.overridden(method).empty())) return false;
  if (users.is_mostly_locked()) return true;
  // That the class guards other state is too little to go on for a plain write, which most setters are.
  if (&rule_for(write) == &kStaleWrite) return false;
  // Any thread may run a callback or an entry point. Callers in the program mostly keep the object to one thread.
  const bool is_callback = method.owner().is_anonymous() && &method.owner() != &write.target()->owner();
  return is_callback || (!method.is_private() && facts.callers(method).empty() && facts.overridden(method).empty());
}

void check_plain(const Field& field, Context& context) {
  const auto accesses = context.facts().accesses(field);
  const auto is_unguarded = [&](ir::FieldAccess access) { return is_unguarded_write(access, context); };
  if (std::none_of(accesses.begin(), accesses.end(), is_unguarded)) return;
  const Users users(field, context);
  if (!users.is_passed_between_methods()) return;

  for (const ir::FieldAccess write : accesses) {
    if (!is_unguarded(write)) continue;
    const RuleId& rule = rule_for(write);
    const Method* writer = thread_body_behind(write.method(), context.facts());
    const auto polled = users.polled_by_other_than(writer);
    const bool is_own = writer == nullptr || thread_sharing(write, context.facts()) != nullptr;
    const auto other = polled || !is_own ? polled : users.across_from(writer);
    if (!other && !is_suspect(write, users, context)) continue;
    const Report report = context.report(rule, write).with("field", field);
    report.confidence(polled ? Confidence::kMedium : Confidence::kLow);
    if (other) report.note(*other, "another thread may use it here");
  }
}

void check_field(const Field& field, Context& context) {
  if (field.is_final() || field.descriptor().size() != 1) return;
  if (field.is_volatile()) return check_volatile(field, context);
  if (context.is_selected(kStaleWrite) || context.is_selected(kTornWrite) || context.is_selected(kNonAtomicUpdate)) {
    check_plain(field, context);
  }
}

}  // namespace

void register_unguarded_primitive(Registry& registry) {
  registry.detector({kVolatileIncrement, kNonAtomicUpdate, kTornWrite, kStaleWrite}).on(check_field);
}

}  // namespace jscan::detectors
