#include <algorithm>

#include <jscan/analysis/inheritance.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kHidingMethod{"HSM_HIDING_METHOD"};
constexpr RuleId kClassMasksField{"MF_CLASS_MASKS_FIELD"};
constexpr RuleId kMethodMasksField{"MF_METHOD_MASKS_FIELD"};

void check_static_method(const Method& method, Context& context) {
  if (!method.is_static() || method.is_private() || method.is_initialiser() || method.name() == "main") return;
  for (const Class* above : Superclasses(method.owner())) {
    const Method* hidden = above->method(method.name(), method.descriptor());
    if (hidden == nullptr || hidden->is_generated() || !is_inherited_by(*hidden, method.owner())) continue;
    // One that only throws is there to block the inherited method.
    context.report(kHidingMethod, method)
        .with("method", method)
        .with("hidden", *hidden)
        .confidence(only_throws(method) ? Confidence::kLow : Confidence::kMedium);
    return;
  }
}

void check_instance_field(const Field& field, Context& context) {
  if (field.is_static()) return;
  for (const Class* above : Superclasses(field.owner())) {
    const Field* hidden = above->field(field.name());
    if (hidden == nullptr) continue;
    if (hidden->is_static() || hidden->is_generated() || !is_inherited_by(*hidden, field.owner())) return;
    // A final field on both sides mostly holds one value twice, the second time with a narrower type.
    const bool is_harmless = hidden->is_package_private() || (hidden->is_final() && field.is_final());
    context.report(kClassMasksField, field)
        .with("field", field)
        .with("hidden", *hidden)
        .with("superclass", *above)
        .confidence(is_harmless          ? Confidence::kLow
                    : field.is_private() ? Confidence::kMedium
                                         : Confidence::kHigh);
    return;
  }
}

bool is_read_but_never_set(const Field& field, const Facts& facts) {
  const auto accesses = facts.accesses(field);
  // Frameworks set annotated fields, and other programs exported ones.
  return !accesses.empty() && !field.is_final() && !field.is_exported() && field.annotations().empty() &&
         std::ranges::none_of(accesses, &ir::FieldAccess::is_write) && !facts.may_be_used_unseen(field);
}

void check_locals(const Class& type, Context& context) {
  const auto is_unset = [&](const Field& field) { return is_read_but_never_set(field, context.facts()); };
  // Native code can set any field.
  if (std::ranges::none_of(type.fields(), is_unset) || std::ranges::any_of(type.methods(), &Method::is_native)) return;

  std::vector<bool> is_open;  // Not set, and not yet reported.
  for (const Field& field : type.fields()) is_open.push_back(is_unset(field));
  const auto position_of = [&](const Field* field) { return static_cast<std::size_t>(field - type.fields().data()); };
  for (const Method& method : type.methods()) {
    if (method.body() == nullptr) continue;
    for (const ir::Store store : method.body()->nodes<ir::Store>()) {
      const ir::Variable local = store.variable();
      const Field* field = local.name.empty() || store.is_generated() ? nullptr : type.field(local.name);
      if (field == nullptr || !is_open[position_of(field)] || (method.is_static() && !field->is_static())) continue;
      if (local.type.is_subtype_of(field->type()) != Answer::kYes && local.type != field->type()) continue;
      if (store.stored().field() != nullptr && store.stored().field()->target() == field) continue;
      is_open[position_of(field)] = false;
      context.report(kMethodMasksField, store)
          .with("local", local)
          .with("field", *field)
          .confidence(method.result().is_void() ? Confidence::kMedium : Confidence::kLow);
    }
  }
}

}  // namespace

void register_hidden_member(Registry& registry) {
  registry.detector({kHidingMethod}).on(check_static_method);
  registry.detector({kClassMasksField}).on(check_instance_field);
  registry.detector({kMethodMasksField}).on(check_locals);
}

}  // namespace jscan::detectors
