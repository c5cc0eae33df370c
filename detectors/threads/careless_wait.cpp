#include "locking.hpp"

namespace jscan::detectors {
namespace {

using namespace threads;

constexpr RuleId kWaitNotInLoop{"WA_NOT_IN_LOOP"};
constexpr RuleId kAwaitNotInLoop{"WA_AWAIT_NOT_IN_LOOP"};
constexpr RuleId kUnconditionalWait{"UW_UNCOND_WAIT"};
constexpr MethodPattern kWait{"java.lang.Object+#wait"};
constexpr MethodPattern kBoxing{"java.lang.Boolean#valueOf(boolean)"};
constexpr Trait kAwaits{"awaits-condition"};
constexpr Trait kChangesContainer{"changes-container"};
constexpr Trait kLogs{"logs"};
constexpr Trait kTaskBody{"task-body"};

// A wait with a time limit is often meant as a pause that can be cut short.
Confidence confidence_of(ir::Call wait) { return wait.argument_count() == 0 ? Confidence::kMedium : Confidence::kLow; }

bool is_repeated(ir::Node node, const Facts& facts, int depth) {
  if (node.block().loop()) return true;
  const auto callers = facts.callers(node.method());
  if (depth == 0 || callers.empty() || callers.size() > kMostCallers) return false;
  return std::all_of(callers.begin(), callers.end(),
                     [&](ir::Node site) { return is_repeated(site, facts, depth - 1); });
}

bool is_logging(ir::Node node) { return node.is<ir::Call>() && node.as<ir::Call>()->has(kLogs); }

/// Is nothing done after it but to log and to return a constant?
bool ends_method(ir::Call wait) {
  const std::vector<bool> is_later = ir::reachable_from(wait.block(), ir::Follow::kNormal);
  const ir::List<ir::View<ir::Op::kCall, ir::Op::kPutField, ir::Op::kGetField>> later(wait.graph(), wait.id() + 1,
                                                                                      wait.graph().node_count());
  return later.all([&](ir::Node node) {
    if (!is_later[node.block().id()] || is_logging(node)) return true;
    if (node.is<ir::GetField>()) return node.uses().all(is_logging);
    return node.value().is_result_of(kBoxing) && node.operand(0).is_constant();
  });
}

/// Does the method promise no more than `wait` itself does, and leave it to its caller to test again?
bool leaves_test_to_caller(ir::Call wait, const Facts& facts) {
  const Method& method = wait.method().source_method();
  const auto callers = facts.callers(method);
  const auto is_in_loop = [](ir::Node site) { return site.block().loop().has_value(); };
  if (callers.size() <= kMostAccesses && std::any_of(callers.begin(), callers.end(), is_in_loop)) return true;
  if (wait.graph().node_count() > kMostNodes || !ends_method(wait)) return false;
  const bool has_contract = !facts.overridden(method).empty() && !method.reference().has(kTaskBody);
  return has_contract || (method.is_static() && wait.operand(0).is<ir::Parameter>());
}

bool asks_the_same(ir::Value earlier, ir::Value later) {
  const auto first = earlier.as<ir::Call>();
  const auto second = later.as<ir::Call>();
  return first && second ? &first->callee() == &second->callee()
                         : earlier.field() != nullptr && earlier.field() == later.field();
}

/// Is the first thing decided after it whether the condition that led to it still holds?
bool is_tested_again(ir::Call wait) {
  if (wait.graph().node_count() > kMostNodes) return false;
  const std::vector<bool> is_later = ir::reachable_from(wait.block(), ir::Follow::kNormal);
  using Step = ir::View<ir::Op::kBranch, ir::Op::kPutField, ir::Op::kCall>;
  const std::vector<ir::Edge> guards = ir::guards(wait.block(), 4);
  for (const ir::Node step : ir::List<Step>(wait.graph(), wait.id() + 1, wait.graph().node_count())) {
    if (!is_later[step.block().id()]) continue;
    const auto test = step.as<ir::Branch>();
    if (!test && (step.is<ir::PutField>() || step.as<ir::Call>()->has(kChangesContainer))) return false;
    if (!test) continue;
    return std::any_of(guards.begin(), guards.end(), [&](ir::Edge guard) {
      return guard.condition() && asks_the_same(guard.condition()->left, test->left());
    });
  }
  return false;
}

void check_loop(ir::Call wait, Context& context) {
  const Method& method = context.method();
  // A condition that forwards to another leaves the loop to its own callers.
  if (wait.is_static() || method.reference().has(kAwaits) || is_repeated(wait, context.facts(), 2)) return;
  // So does a helper that stands in for the call, and passes on its answer.
  const bool is_returned = wait.uses().any([](ir::Node use) { return use.is<ir::Return>(); });
  if (is_returned && method.is_static() && wait.operand(0).is<ir::Parameter>()) return;
  // In `main`, a wait mostly keeps the process alive.
  const bool is_doubtful = is_main(method) || is_tested_again(wait) || leaves_test_to_caller(wait, context.facts());
  context.report(wait.has(kAwaits) ? kAwaitNotInLoop : kWaitNotInLoop, wait)
      .with("object", wait.operand(0))
      .confidence(is_doubtful ? Confidence::kLow : confidence_of(wait));
}

void check_condition(ir::Call wait, Context& context) {
  constexpr int kMostBlocks = 64;
  if (wait.is_static() || context.graph().node_count() > kMostNodes) return;
  const Lock monitor = Lock::of(wait.operand(0));
  // A caller that holds a lock may have made the test.
  if (!locks_of(context).held_on_entry(context.method()).empty()) return;
  if (!contains(locks_of(context).taken_at(wait), monitor)) return;

  const auto takes_monitor = [&](ir::MonitorEnter enter) { return Lock::of(enter.input()) == monitor; };
  ir::Block block = wait.block();
  for (int steps = 0; block.id() != 0 && !block.nodes<ir::MonitorEnter>().any(takes_monitor); ++steps) {
    block = block.dominator();
    if (steps == kMostBlocks || !block.nodes<ir::View<ir::Op::kBranch, ir::Op::kSwitch>>().empty()) return;
  }
  // A request that is sent under the lock cannot be answered before the wait starts.
  const bool follows_work = context.graph().nodes<ir::View<ir::Op::kCall, ir::Op::kPutField>>().any(
      [&](ir::Node node) { return node != wait && node.dominates(wait) && locks_of(context).is_locked(node); });
  if (follows_work && wait.argument_count() != 0) return;
  context.report(kUnconditionalWait, wait)
      .with("object", wait.operand(0))
      .confidence(follows_work ? Confidence::kLow : confidence_of(wait));
}

}  // namespace

void register_careless_wait(Registry& registry) {
  registry.detector({kWaitNotInLoop}).on(kWait, check_loop);
  registry.detector({kAwaitNotInLoop}).on(kAwaits, check_loop);
  registry.detector({kUnconditionalWait}).on(kWait, check_condition);
}

}  // namespace jscan::detectors
