#include <algorithm>
#include <utility>

#include <jscan/analysis/generics.hpp>
#include <jscan/analysis/modelled_names.hpp>
#include <jscan/analysis/serial_form.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kBadField{"SE_BAD_FIELD"};
constexpr RuleId kBadFieldStore{"SE_BAD_FIELD_STORE"};
constexpr RuleId kBadOuter{"SE_BAD_FIELD_INNER_CLASS"};
constexpr RuleId kInnerClass{"SE_INNER_CLASS"};
constexpr Trait kInjectsProxy{"injects-proxy"};

Confidence confidence_in(const Class& owner, Writable value) {
  if (value != Writable::kNo && !(value == Writable::kUnlikely && means_to_be_serializable(owner))) {
    return Confidence::kLow;
  }
  if (!means_to_be_serializable(owner))
    return owner.has(kSerializableByAccident) ? Confidence::kLow : Confidence::kMedium;
  return value == Writable::kNo ? Confidence::kHigh : Confidence::kMedium;
}

/// Are all assignments in sight, and each of a serializable value?
bool holds_only_serializable(const Field& field, const Facts& facts) {
  if (field.is_exported() && !field.is_final()) return false;
  bool is_set = false;
  for (const ir::FieldAccess access : facts.accesses(field)) {
    const auto write = access.as<ir::PutField>();
    if (!write) continue;
    is_set = true;
    for (const ir::Value source : ir::sources(write->stored())) {
      if (source.is_null()) continue;
      const Type type = source.type();
      if (writable(source, facts) != Writable::kYes || !type.is_known() || type.is("java.lang.Object")) return false;
    }
  }
  return is_set;
}

void check_stores(const Field& field, Context& context) {
  for (const ir::FieldAccess access : context.facts().accesses(field)) {
    const auto write = access.as<ir::PutField>();
    if (!write || writable(write->stored(), context.facts()) != Writable::kNo) continue;
    context.report(kBadFieldStore, *write)
        .with("field", field)
        .with("type", write->stored().type())
        .confidence(field.owner().has(kSerializableByAccident) || !means_to_be_serializable(field.owner())
                        ? Confidence::kLow
                        : Confidence::kMedium);
  }
}

using JudgedType = std::pair<Type, Writable>;

/// Looks among the elements, keys and values of a collection for a class that is less serializable than `worst`.
void find_worse_element(const GenericType& type, const Facts& facts, JudgedType& worst) {
  // The arguments of anything else, such as `Class<T>`, say nothing of what is written.
  if (!type.erasure.is_a("java.util.Collection") && !type.erasure.is_a("java.util.Map")) return;
  for (const GenericType& element : type.arguments) {
    const Writable verdict = writable(element.erasure, facts);
    if (verdict > worst.second) worst = {element.erasure, verdict};
    find_worse_element(element, facts, worst);
  }
}

JudgedType worst_element(const Field& field, const Facts& facts) {
  JudgedType worst{field.type(), Writable::kYes};
  if (const auto type = parse_type_signature(field.signature(), field.owner().loader()))
    find_worse_element(*type, facts, worst);
  return worst;
}

void check_field(const Field& field, Context& context) {
  if (field.is_static() || field.is_transient() || field.is_generated() || !field.type().is_reference()) return;
  const Facts& facts = context.facts();
  const Writable declared = writable(field.type(), facts);
  if (declared != Writable::kNo && !field.type().is_a(kSerializable)) check_stores(field, context);

  const auto [type, verdict] =
      declared == Writable::kYes ? worst_element(field, facts) : std::pair(field.type(), declared);
  if (verdict == Writable::kYes || is_annotated_as(field, kInjectsProxy)) return;
  if (declared != Writable::kYes && holds_only_serializable(field, facts)) return;
  // Who wrote `writeObject` has thought about what the field may hold.
  if (verdict == Writable::kPerhaps && write_object_of(field.owner()) != nullptr) return;
  context.report(kBadField, field)
      .with("field", field)
      .with("type", type)
      .with("class", field.owner())
      .confidence(confidence_in(field.owner(), verdict));
}

void check_outer_instance(const Class& type, Context& context) {
  const Class* outer = type.is_inner() ? type.outer() : nullptr;
  if (outer == nullptr || !outer->is_complete()) return;
  const Writable value = writable(outer->type(), context.facts());
  const bool is_meant = means_to_be_serializable(type) && !type.is_anonymous();
  if (outer->is_a(kSerializable)) {
    context.report(kInnerClass, type)
        .with("class", type)
        .with("outer", *outer)
        .confidence(is_meant ? Confidence::kMedium : Confidence::kLow);
  } else if (value != Writable::kYes) {
    context.report(kBadOuter, type)
        .with("class", type)
        .with("outer", *outer)
        .confidence(is_meant ? confidence_in(type, value) : Confidence::kLow);
  }
}

void check_written_state(const Class& type, Context& context) {
  if (!writes_fields_by_default(type)) return;
  check_outer_instance(type, context);
  for (const Field& field : type.fields()) check_field(field, context);
}

}  // namespace

void register_unserializable_field(Registry& registry) {
  registry.detector({kBadField, kBadFieldStore, kBadOuter, kInnerClass}).on(check_written_state);
}

}  // namespace jscan::detectors
