#include <jscan/analysis/comparisons.hpp>
#include <jscan/analysis/equals_method.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kRecordArrayComponent{"RECORD_ARRAY_COMPONENT"};

void check_record_components(const Class& type, Context& context) {
  if (!type.is_record()) return;
  const Method* generated = own_equals(type);
  if (generated == nullptr || !generated->is_generated()) generated = own_method(type, "hashCode", "()I");
  if (generated == nullptr || !generated->is_generated()) return;

  for (const Field& component : type.fields()) {
    if (component.is_static() || !component.type().is_array()) continue;
    const bool only_carries_values = is_made_but_never_compared(type, context.facts());
    context.report(kRecordArrayComponent, type)
        .with("component", component)
        .with("class", type)
        .with("method", generated->name())
        .confidence(only_carries_values ? Confidence::kLow : Confidence::kMedium);
    return;  // One fix covers the other arrays too.
  }
}

}  // namespace

void register_record_array_component(Registry& registry) {
  registry.detector({kRecordArrayComponent}).on(check_record_components);
}

}  // namespace jscan::detectors
