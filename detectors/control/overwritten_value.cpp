// An assignment that throws away what an increment or the caller has just put in the variable.
#include <jscan/detector.hpp>

#include "assignments.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kOverwrittenIncrement{"DLS_OVERWRITTEN_INCREMENT"};
constexpr RuleId kOverwrittenParameter{"IP_PARAMETER_IS_DEAD_BUT_OVERWRITTEN"};

void check_overwritten_increment(Assignment assignment, Context& context) {
  if (!is_overwritten_increment(assignment)) return;
  context.report(kOverwrittenIncrement, assignment).with("variable", *value_before_increment(assignment));
}

void check_overwritten_parameter(ir::Parameter parameter, Context& context) {
  if (parameter.is_read() || parameter.position() < 0 || !context.graph().has<ir::Store>()) return;
  const ir::Variable variable = parameter.variable();
  for (const ir::Store store : context.graph().nodes<ir::Store>()) {
    // An optimiser may have given the slot to another variable.
    if (store.slot() != variable.slot || store.is_generated() || variable_of(store).name != variable.name) continue;
    if (is_woven(store)) return;
    // If the new value is read, the parameter serves as a spare local. But a setter's `name = this.name` is the wrong
    // way round.
    const FieldRef* source = store.stored().field();
    const bool is_reversed = source != nullptr && source->name() == variable.name &&
                             (context.method().is_constructor() || context.method().parameter_count() == 1);
    const bool is_spare = context.graph().nodes<ir::Store>().any(
        [&](ir::Store other) { return other.slot() == variable.slot && other.is_read(); });
    context.report(kOverwrittenParameter, store)
        .with("variable", variable)
        .confidence(!is_spare || is_reversed ? Confidence::kMedium : Confidence::kLow);
    return;
  }
}

}  // namespace

void register_overwritten_value(Registry& registry) {
  registry.detector({kOverwrittenIncrement}).on(check_overwritten_increment);
  registry.detector({kOverwrittenParameter}).on(check_overwritten_parameter);
}

}  // namespace jscan::detectors
