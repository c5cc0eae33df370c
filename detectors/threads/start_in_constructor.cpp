#include <algorithm>

#include <jscan/analysis/sharing.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kStartInConstructor{"SC_START_IN_CTOR"};
constexpr ClassName kThread{"java.lang.Thread"};
constexpr Trait kStart{"starts-thread"};

/// Was `value` made from `this`, in this constructor?
bool holds_this(ir::Value value, const Facts& facts, int depth) {
  if (value.is_this()) return true;
  if (depth == 0 || value.kind() != ir::Kind::kReference) return false;
  const std::vector<ir::Value> made = origins(value, facts);
  return std::any_of(made.begin(), made.end(), [&](ir::Value origin) {
    if (&origin.method() != &value.method() || origin.is<ir::GetField>()) return false;
    const std::optional<ir::Call> call = origin.call();
    return origin.is_this() || (call ? call->operands() : origin.operands()).any([&](ir::Value operand) {
      if (operand.is_this() && call && !call->is_constructor())
        return facts.likely_summary(*call).may(Effect::kKeeps, 0) || !call->is_on_this();
      return operand.id() != origin.id() && holds_this(operand, facts, depth - 1);
    });
  });
}

void check_start(ir::Call call, Context& context) {
  const Method& method = context.method();
  const Class& owner = method.owner();
  if (!method.is_constructor() || call.is_static() || owner.is_final()) return;
  const bool has_subclass = !context.facts().subtypes(owner).empty();
  if (!has_subclass && (method.is_private() || !owner.is_exported())) return;

  constexpr int kDeepestTask = 3;
  const bool has_this = holds_this(call.operand(0), context.facts(), kDeepestTask);
  // A thread that was never given the object cannot see it half built, but a plain one runs a task that may know it.
  if (!has_this && !(owner.is_exported() && call.operand(0).type().is(kThread))) return;
  context.report(kStartInConstructor, call)
      .with("class", owner)
      .confidence(has_subclass && has_this ? Confidence::kHigh : Confidence::kLow);
}

}  // namespace

void register_start_in_constructor(Registry& registry) {
  registry.detector({kStartInConstructor}).on(kStart, check_start);
}

}  // namespace jscan::detectors
