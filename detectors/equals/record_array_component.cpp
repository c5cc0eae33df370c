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

  // A record that other packages cannot see inside its outer class mostly just carries values.
  const bool is_confined = type.is_nested() && !type.is_exported() && context.facts().callers(*generated).empty();
  for (const Field& component : type.fields()) {
    if (component.is_static() || !component.type().is_array()) continue;
    context.report(kRecordArrayComponent, type)
        .with("component", component)
        .with("class", type)
        .with("method", generated->name())
        .confidence(is_confined ? Confidence::kLow : Confidence::kMedium);
    return;  // One fix covers the other arrays too.
  }
}

}  // namespace

void register_record_array_component(Registry& registry) {
  registry.detector({kRecordArrayComponent}).on(check_record_components);
}

}  // namespace jscan::detectors
