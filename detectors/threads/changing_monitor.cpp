#include "locking.hpp"

namespace jscan::detectors {
namespace {

using namespace threads;

constexpr RuleId kGuardsItself{"ML_SYNC_ON_FIELD_TO_GUARD_CHANGING_THAT_FIELD"};
constexpr RuleId kUpdatedField{"ML_SYNC_ON_UPDATED_FIELD"};
constexpr RuleId kNullCheck{"NP_SYNC_AND_NULL_CHECK_FIELD"};

struct MonitorField {
  ir::MonitorEnter enter;
  Lock lock;
  bool is_set_outside = false;
};

// Branches that exclude each other serve different modes, and a lock around both orders them.
bool may_race(ir::Node write, const std::vector<Lock>& held, ir::MonitorEnter enter, const Context& context) {
  if (write.graph().node_count() > kMostNodes) return false;
  const std::vector<Lock> outer = locks_of(context).held_at(enter);
  return std::none_of(held.begin(), held.end(), [&](const Lock& lock) { return contains(outer, lock); }) &&
         (ir::reaches(write, enter) || ir::reaches(enter, write));
}

void check_write(ir::FieldAccess write, std::vector<MonitorField>& monitors, Context& context) {
  bool is_reported = false;
  for (MonitorField& monitor : monitors) {
    if (monitor.lock.field() != write.target() || !is_read_of(monitor.enter.input(), write)) continue;
    if (!is_shared(write, context.facts())) return;
    const std::vector<Lock> held = locks_of(context).held_at(write);
    const bool is_inside = contains(held, monitor.lock);
    monitor.is_set_outside = monitor.is_set_outside || (!is_inside && may_race(write, held, monitor.enter, context));
    if (!is_inside || std::exchange(is_reported, true)) continue;
    // With a second lock held, that one may be what guards the field.
    const bool is_doubtful = held.size() > 1 || write.as<ir::PutField>()->stored().is_null();
    context.report(kGuardsItself, write)
        .with("field", write.field())
        .confidence(is_doubtful ? Confidence::kLow : Confidence::kMedium);
  }
}

void check_null_test(ir::Branch test, const std::vector<MonitorField>& monitors, Context& context) {
  const auto tested = test.null_tested();
  if (!tested || tested->field() == nullptr) return;
  const Lock lock = Lock::of(*tested);
  const auto monitor = std::find_if(monitors.begin(), monitors.end(), [&](const MonitorField& candidate) {
    return candidate.lock == lock && candidate.enter.dominates(*tested);
  });
  if (monitor == monitors.end() || !contains(locks_of(context).taken_at(test), lock)) return;

  // A test before the block shows that this one is there for a thread that has cleared the field meanwhile.
  for (const ir::Edge guard : ir::guards(monitor->enter.block())) {
    if (guard.condition() && is_read_of(guard.condition()->left, *tested->as<ir::FieldAccess>())) return;
  }
  context.report(kNullCheck, test).with("field", *tested->field()).note(monitor->enter, "this throws if it is null");
}

void check_method(const ir::Graph& graph, Context& context) {
  constexpr std::size_t kMostMonitors = 64;
  if (!graph.has<ir::MonitorEnter>()) return;
  std::vector<MonitorField> monitors;
  for (const ir::MonitorEnter enter : graph.nodes<ir::MonitorEnter>()) {
    const Field* field = field_read_by(enter.input());
    if (field != nullptr && monitors.size() < kMostMonitors) monitors.push_back({enter, Lock::of(enter.input())});
  }
  if (monitors.empty()) return;
  for (const ir::FieldAccess access : graph.nodes<ir::FieldAccess>()) {
    if (access.is_write()) check_write(access, monitors, context);
  }
  for (const ir::Branch test : graph.nodes<ir::Branch>()) check_null_test(test, monitors, context);
  for (const MonitorField& monitor : monitors) {
    if (!monitor.is_set_outside) continue;
    context.report(kUpdatedField, monitor.enter).with("field", *monitor.lock.field());
  }
}

}  // namespace

void register_changing_monitor(Registry& registry) {
  registry.detector({kGuardsItself, kUpdatedField, kNullCheck}).on(check_method);
}

}  // namespace jscan::detectors
