#include <algorithm>

#include <jscan/analysis/member_use.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kShouldBeStatic{"SIC_INNER_SHOULD_BE_STATIC"};
constexpr RuleId kAnonymous{"SIC_INNER_SHOULD_BE_STATIC_ANON"};
constexpr RuleId kNeedsThis{"SIC_INNER_SHOULD_BE_STATIC_NEEDS_THIS"};

enum class Need : std::uint8_t { kNever, kWhileConstructing, kAlways };

Need need_of_field(const Field& holder, const Facts& facts) {
  Need need = Need::kNever;
  for (const ir::FieldAccess access : facts.accesses(holder)) {
    if (access.is_write()) continue;
    if (!is_in_initialiser_of(access, holder)) return Need::kAlways;
    need = Need::kWhileConstructing;
  }
  return need;
}

/// What a constructor does with the outer instance, which is its first parameter.
Need need_of(ir::Node use, const Class& type, const Facts& facts) {
  if (const auto write = use.as<ir::PutField>(); write && write->is_on_this()) {
    if (write->target() != nullptr && write->target()->is_generated()) return need_of_field(*write->target(), facts);
  }
  if (const auto call = use.as<ir::Call>(); call && call->is_constructor() && call->is_on_this()) {
    const Class& called = call->callee().owner();
    if (&called == &type) return Need::kNever;
    if (called.is_inner() || called.is_missing()) return Need::kAlways;
  }
  return use.is<ir::NullCheck>() ? Need::kNever : Need::kWhileConstructing;
}

/// A name for a group of constants has no objects that could hold on to anything.
bool only_groups_constants(const Class& type) {
  return std::ranges::any_of(type.fields(), &Field::is_static) &&
         std::ranges::all_of(type.fields(),
                             [](const Field& field) { return field.is_static() || field.is_generated(); }) &&
         std::ranges::all_of(type.methods(),
                             [](const Method& method) { return method.is_static() || method.is_constructor(); }) &&
         type.superclass() != nullptr && type.superclass()->is("java.lang.Object");
}

/// Is adding the keyword all there is to do, and worth doing?
bool is_plain_omission(const Class& type, const Class& outer) {
  // It would have to declare the outer class's type parameters, or to leave an outer class that is inner itself.
  if (outer.signature().starts_with('<') || outer.is_inner() || outer.is_local()) return false;
  // The compiler copies a constant of the outer instance to its uses, which leaves no trace of them.
  const auto is_inlined = [](const Field& field) { return !field.is_static() && field.constant_index() != 0; };
  // A deprecated class is kept for its old callers, whose calls of its constructors would break.
  return std::ranges::none_of(outer.fields(), is_inlined) && !type.attribute("Deprecated") &&
         !only_groups_constants(type);
}

void check_class(const Class& type, Context& context) {
  // A framework may demand an inner class, as JUnit does for `@Nested`.
  if (!type.is_inner() || type.outer() == nullptr || has_framework_annotation(type)) return;
  const Class& outer = *type.outer();
  Need need = Need::kNever;
  for (const Method& method : type.methods()) {
    if (!method.is_constructor()) continue;
    if (method.body() == nullptr || method.parameter_count() == 0 || method.parameter(0) != outer.type()) return;
    for (const ir::Node use : method.body()->parameter(0).uses()) {
      need = std::max(need, need_of(use, type, context.facts()));
      if (need == Need::kAlways) return;
    }
  }

  if (type.is_local()) {
    context.report(kAnonymous, type).with("outer", outer);
  } else if (need == Need::kWhileConstructing) {
    context.report(kNeedsThis, type).with("class", type).with("outer", outer);
  } else {
    context.report(kShouldBeStatic, type)
        .with("class", type)
        .with("outer", outer)
        .confidence(is_plain_omission(type, outer) ? Confidence::kMedium : Confidence::kLow);
  }
}

}  // namespace

void register_needless_outer_instance(Registry& registry) {
  registry.detector({kShouldBeStatic, kAnonymous, kNeedsThis}).on(check_class);
}

}  // namespace jscan::detectors
