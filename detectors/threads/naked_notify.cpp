#include "locking.hpp"

namespace jscan::detectors {
namespace {

using namespace threads;

constexpr RuleId kNakedNotify{"NN_NAKED_NOTIFY"};
constexpr MethodPattern kNotify{"java.lang.Object+#notify|notifyAll()"};
constexpr MethodPattern kPrint{"java.io.PrintStream#print*"};
constexpr Trait kLogs{"logs"};

bool may_change_state(ir::Node node, const Facts& facts) {
  const auto call = node.as<ir::Call>();
  if (!call) return node.is<ir::View<ir::Op::kPutField, ir::Op::kArrayStore, ir::Op::kDynamicCall>>();
  if (call->has(kLogs) || call->matches(kPrint)) return false;
  // A method that only throws is there to be overridden.
  const Summary summary = facts.likely_summary(*call);
  return !call->matches(kNotify) && (!summary.has(Behaviour::kPure) || summary.has(Behaviour::kNeverReturns));
}

void check_notify(ir::Call notify, Context& context) {
  const Locks& locks = locks_of(context);
  if (context.graph().node_count() > kMostNodes) return;
  if (notify.is_static() || !locks.held_on_entry(context.method()).empty() || !locks.is_locked(notify)) return;
  // Waiting threads run only once the monitor is free, so a change later in the block counts too.
  const bool has_change = context.graph().nodes().any([&](ir::Node node) {
    return (node.id() < notify.id() || locks.is_locked(node)) && may_change_state(node, context.facts());
  });
  if (has_change) return;
  const bool is_helper = !context.facts().callers(context.method()).empty();
  context.report(kNakedNotify, notify)
      .with("object", notify.operand(0))
      .confidence(is_helper ? Confidence::kLow : Confidence::kMedium);
}

}  // namespace

void register_naked_notify(Registry& registry) { registry.detector({kNakedNotify}).on(kNotify, check_notify); }

}  // namespace jscan::detectors
