#include "locking.hpp"

namespace jscan::detectors {
namespace {

using namespace threads;

constexpr RuleId kMismatchedWait{"MWN_MISMATCHED_WAIT"};
constexpr RuleId kMismatchedNotify{"MWN_MISMATCHED_NOTIFY"};
constexpr RuleId kWaitOnCondition{"DM_MONITOR_WAIT_ON_CONDITION"};
constexpr RuleId kWaitForAwait{"JML_JSR166_CALLING_WAIT_RATHER_THAN_AWAIT"};
constexpr RuleId kCatchesMonitorState{"IMSE_DONT_CATCH_IMSE"};
constexpr MethodPattern kMonitorMethods{"java.lang.Object+#wait|notify|notifyAll"};
constexpr ClassName kObject{"java.lang.Object"};
constexpr ClassName kCondition{"java.util.concurrent.locks.Condition"};
constexpr ClassName kMonitorState{"java.lang.IllegalMonitorStateException"};
constexpr Trait kTaskBody{"task-body"};

bool is_monitor_method(ir::Call call) {
  return !call.is_static() && (call.target() == nullptr || call.target()->owner().is(kObject));
}

// Is it `this`, a class, or an object made for its field, so that no other name is likely to mean it?
bool has_one_name(const Lock& lock, const Context& context) {
  if (lock.is_root()) return lock.is_static() || (lock.starts_at_operand(0) && !context.method().is_static());
  return lock.field() != nullptr && is_made_for(*lock.field(), context.facts());
}

// How sure it is that none of the monitors held is the wanted one.
std::optional<Confidence> judge_others(const Lock& wanted, const std::vector<Lock>& monitors, const Context& context) {
  bool is_certain = has_one_name(wanted, context);
  for (const Lock& lock : monitors) {
    if (lock == wanted || lock.is_unknown() || lock.is_local() || wanted.is_local()) return std::nullopt;
    if (lock.field() != nullptr && lock.field() == wanted.field()) return std::nullopt;
    is_certain = is_certain && has_one_name(lock, context);
  }
  return is_certain ? Confidence::kMedium : Confidence::kLow;
}

// How sure it is that no caller holds the wanted monitor, where the method itself holds none.
std::optional<Confidence> judge_callers(const Lock& wanted, const Context& context) {
  const Method& method = context.method();
  const auto callers = context.facts().callers(method);
  const auto may_hold = [&](ir::Node site) { return site.is<ir::Lambda>() || locks_of(context).is_locked(site); };
  if (callers.size() > kMostAccesses) return std::nullopt;
  if (!has_one_name(wanted, context) || std::any_of(callers.begin(), callers.end(), may_hold)) return std::nullopt;
  if (!context.facts().overridden(method).empty() && !method.reference().has(kTaskBody)) return std::nullopt;
  if (wanted.field() != nullptr && wanted.field()->is_private()) return Confidence::kMedium;
  // Where a thread starts, it holds nothing.
  const auto starts_thread = [](ir::Node site) {
    return is_main(site.method()) || site.method().reference().has(kTaskBody);
  };
  if (!callers.empty() && std::all_of(callers.begin(), callers.end(), starts_thread)) return Confidence::kMedium;
  if (callers.empty() && (method.is_public() || method.is_package_private())) return Confidence::kMedium;
  return method.is_public() ? std::optional(Confidence::kLow) : std::nullopt;
}

// No caller can hold the monitor of an object that the method makes, and other new objects and parameters are not it.
bool is_new_and_never_locked(ir::Value object) {
  if (!object.is<ir::New>() || object.graph().node_count() > kMostNodes) return false;
  return object.graph().nodes<ir::MonitorEnter>().all([&](ir::MonitorEnter enter) {
    return enter.input().is<ir::Parameter>() || (enter.input().is<ir::New>() && !enter.input().same_as(object));
  });
}

void check_held(ir::Call call, Context& context) {
  if (!is_monitor_method(call)) return;
  const Lock wanted = Lock::of(call.operand(0));
  std::vector<Lock> monitors = locks_of(context).held_at(call);
  std::erase_if(monitors, [](const Lock& lock) { return !lock.is_monitor(); });
  auto confidence = monitors.empty() ? judge_callers(wanted, context) : judge_others(wanted, monitors, context);
  if (is_new_and_never_locked(call.operand(0))) confidence = Confidence::kMedium;
  if (!confidence) return;
  context.report(call.callee().name() == "wait" ? kMismatchedWait : kMismatchedNotify, call)
      .with("object", call.operand(0))
      .confidence(*confidence);
}

void check_await(ir::Call call, Context& context) {
  if (!is_monitor_method(call)) return;
  const ir::Value object = call.operand(0);
  const Class* type = object.type().resolved();
  // A class may build its `await` on its own monitor.
  if (type == nullptr || &type->top_level() == &context.current_class().top_level()) return;
  const Method* await = type->find_method("await");
  if (await == nullptr || !await->is_public()) return;

  const bool is_wait = call.callee().name() == "wait";
  const Method* meant = is_wait ? await : type->find_method(call.callee().name() == "notify" ? "signal" : "signalAll");
  if (meant == nullptr) meant = type->find_method("countDown");
  if (meant == nullptr) return;
  const bool waits_on_condition = is_wait && type->is_a(kCondition);
  if (waits_on_condition) context.report(kWaitOnCondition, call).with("object", object);
  context.report(kWaitForAwait, call)
      .with("object", object)
      .with("meant", *meant)
      .confidence(waits_on_condition ? Confidence::kLow : Confidence::kHigh);
}

void check_handler(ir::Caught caught, Context& context) {
  for (const Type& type : caught.types()) {
    if (type.is(kMonitorState)) context.report(kCatchesMonitorState, caught);
  }
}

}  // namespace

void register_wrong_monitor(Registry& registry) {
  registry.detector({kMismatchedWait, kMismatchedNotify}).on(kMonitorMethods, check_held);
  registry.detector({kWaitOnCondition, kWaitForAwait}).on(kMonitorMethods, check_await);
  registry.detector({kCatchesMonitorState}).on(check_handler);
}

}  // namespace jscan::detectors
