#include "locking.hpp"

namespace jscan::detectors {
namespace {

using namespace threads;

constexpr RuleId kOnBoolean{"DL_SYNCHRONIZATION_ON_BOOLEAN"};
constexpr RuleId kOnBox{"DL_SYNCHRONIZATION_ON_BOXED_PRIMITIVE"};
constexpr RuleId kOnUnsharedBox{"DL_SYNCHRONIZATION_ON_UNSHARED_BOXED_PRIMITIVE"};
constexpr RuleId kOnLiteral{"DL_SYNCHRONIZATION_ON_SHARED_CONSTANT"};
constexpr RuleId kOnInterned{"DL_SYNCHRONIZATION_ON_INTERNED_STRING"};
constexpr RuleId kOnLock{"JLM_JSR166_LOCK_MONITORENTER"};
constexpr RuleId kOnConcurrent{"JLM_JSR166_UTILCONCURRENT_MONITORENTER"};
constexpr RuleId kOnGetClass{"WL_USING_GETCLASS_RATHER_THAN_CLASS_LITERAL"};
constexpr ClassName kBoolean{"java.lang.Boolean"};
constexpr ClassName kLock{"java.util.concurrent.locks.Lock"};
constexpr ClassName kReadWriteLock{"java.util.concurrent.locks.ReadWriteLock"};
constexpr MethodPattern kIntern{"java.lang.String#intern()"};
constexpr MethodPattern kGetClass{"java.lang.Object+#getClass()"};
constexpr MethodPattern kMonitorMethods{"java.lang.Object+#wait|notify|notifyAll"};
constexpr Trait kCachedBox{"cached-box"};
constexpr Trait kLogs{"logs"};

const RuleId* rule_for_shared(ir::Value monitor, ir::Value origin) {
  if (origin.string()) return &kOnLiteral;
  if (origin.is_result_of(kIntern)) return &kOnInterned;
  const auto is_either = [&](auto test) { return test(origin.type()) || test(monitor.type()); };
  const bool is_boolean = is_either([](const Type& type) { return type.is(kBoolean); });
  if (!is_boolean && !is_either([](const Type& type) { return type.has(kCachedBox); })) return nullptr;
  if (origin.is<ir::New>()) return &kOnUnsharedBox;
  return is_boolean ? &kOnBoolean : &kOnBox;
}

void check_shared_object(ir::MonitorEnter enter, Context& context) {
  if (enter.input().is_this()) return;
  const RuleId* rule = nullptr;
  bool is_always = true;
  for (const ir::Value origin : origins(enter.input(), context.facts())) {
    const RuleId* found = rule_for_shared(enter.input(), origin);
    is_always = is_always && found != nullptr;
    if (found != nullptr && (rule == nullptr || rule == &kOnUnsharedBox)) rule = found;
  }
  if (rule == nullptr) return;
  const Report report = context.report(*rule, enter).with("lock", enter.input());
  // A literal may be only the start of a string that is built up later.
  if (!is_always) report.confidence(Confidence::kLow);
}

/// Is the container in that field changed anywhere while no lock is held?
bool is_changed_unlocked(const Field* field, const Context& context) {
  const auto accesses = field != nullptr ? context.facts().accesses(*field) : std::span<const ir::FieldAccess>();
  return accesses.size() <= kMostAccesses && std::any_of(accesses.begin(), accesses.end(), [&](ir::FieldAccess access) {
           return !access.is_write() && access.uses().any([&](ir::Node use) {
             return changes(use, access.value(), context.facts()) && !locks_of(context).is_locked(use);
           });
         });
}

/// Do several blocks take its monitor, and nothing else uses it? Then they do keep each other out.
bool is_monitor_by_habit(const Field* field, const Facts& facts) {
  if (field == nullptr || facts.accesses(*field).size() > kMostAccesses) return false;
  int blocks = 0;
  for (const ir::FieldAccess access : facts.accesses(*field)) {
    for (const ir::Node use : access.uses()) {
      blocks += use.is<ir::MonitorEnter>() && !access.is_write() ? 1 : 0;
      if (use.is<ir::Return>() || (use.is<ir::Call>() && !use.as<ir::Call>()->matches(kMonitorMethods))) return false;
    }
  }
  return blocks > 1;
}

void check_concurrent_object(ir::MonitorEnter enter, Context& context) {
  // A class that implements a lock may well do it with its own monitor.
  const ir::Value monitor = enter.input();
  if (monitor.is_this()) return;
  const std::vector<ir::Value> made = origins(monitor, context.facts());
  const Type type = made.size() == 1 && made[0].is<ir::New>() ? made[0].type() : monitor.type();
  if (type.is_a(kLock) || type.is_a(kReadWriteLock)) {
    const Report report =
        context.report(type.is_a(kLock) ? kOnLock : kOnConcurrent, enter).with("lock", monitor).with("type", type);
    if (is_monitor_by_habit(field_read_by(monitor), context.facts())) report.confidence(Confidence::kLow);
  } else if (is_concurrent(type)) {
    // Behind a plain interface, such a container mostly lets readers do without the monitor that writers take.
    const bool is_likely = is_concurrent(monitor.type()) || is_changed_unlocked(field_read_by(monitor), context);
    context.report(kOnConcurrent, enter)
        .with("lock", monitor)
        .with("type", type)
        .confidence(is_likely ? Confidence::kMedium : Confidence::kLow);
  }
}

// A constant, such as a logger, needs no lock.
bool may_change(ir::FieldAccess access, const Facts& facts) {
  return access.target() != nullptr && (!access.target()->is_final() || access.uses().any([&](ir::Node use) {
           return changes(use, access.value(), facts) && !(use.is<ir::Call>() && use.as<ir::Call>()->has(kLogs));
         }));
}

void check_class_object(ir::MonitorEnter enter, Context& context) {
  const auto call = enter.input().as<ir::Call>();
  const Class& owner = context.current_class();
  if (!call || !call->matches(kGetClass) || !call->is_on_this() || owner.is_final() || owner.is_anonymous()) return;
  constexpr ir::Id kNodesInBlock = 256;
  const ir::Id end = std::min(enter.id() + kNodesInBlock, context.graph().node_count());
  const bool guards_static =
      ir::List<ir::FieldAccess>(context.graph(), enter.id(), end).any([&](ir::FieldAccess access) {
        return access.is_static() && !access.is_generated() && may_change(access, context.facts()) &&
               contains(locks_of(context).taken_at(access), Lock::of(enter.input()));
      });
  context.report(kOnGetClass, enter)
      .with("class", owner)
      .confidence(guards_static ? Confidence::kMedium : Confidence::kLow);
}

}  // namespace

void register_unsuitable_monitor(Registry& registry) {
  registry.detector({kOnBoolean, kOnBox, kOnUnsharedBox, kOnLiteral, kOnInterned}).on(check_shared_object);
  registry.detector({kOnLock, kOnConcurrent}).on(check_concurrent_object);
  registry.detector({kOnGetClass}).on(check_class_object);
}

}  // namespace jscan::detectors
