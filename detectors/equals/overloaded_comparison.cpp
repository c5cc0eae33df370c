#include <algorithm>

#include <jscan/analysis/comparisons.hpp>
#include <jscan/analysis/equals_method.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kEqualsForEnum{"EQ_DONT_DEFINE_EQUALS_FOR_ENUM"};
constexpr RuleId kAbstractSelfEquals{"EQ_ABSTRACT_SELF"};
constexpr RuleId kSelfUseObject{"EQ_SELF_USE_OBJECT"};
constexpr RuleId kSelfNoObject{"EQ_SELF_NO_OBJECT"};
constexpr RuleId kOtherUseObject{"EQ_OTHER_USE_OBJECT"};
constexpr RuleId kOtherNoObject{"EQ_OTHER_NO_OBJECT"};
constexpr RuleId kAbstractSelfCompareTo{"CO_ABSTRACT_SELF"};
constexpr RuleId kSelfCompareToNoObject{"CO_SELF_NO_OBJECT"};

constexpr MethodPattern kAnyEquals{"*#equals(*)"};
constexpr MethodPattern kAnyCompareTo{"*#compareTo(*)"};
constexpr std::string_view kCompareToDescriptor = "(Ljava/lang/Object;)I";

/// A private method is a helper, and one that overrides did not choose its parameter.
bool introduces_overload(const Method& method, const Facts& facts) {
  return !method.is_static() && !method.is_private() && facts.overridden(method).empty();
}

/// Whoever meant to override `equals` could have, gave the method that form, and made it differ from `Object`'s.
bool looks_like_override(const Method& overload, const Method& inherited) {
  const bool is_identity =
      is_from_object(&inherited) && overload.body() != nullptr && only_narrows_inherited(*overload.body());
  return !inherited.is_final() && overload.exceptions().empty() && !is_identity;
}

/// A class may well offer a second comparison under that name, or leave `equals(Object)` to its subclasses.
bool needs_override(const Class& type, const Facts& facts) {
  const auto overrides = [](const Class* below) { return own_equals(*below) != nullptr; };
  if (std::ranges::any_of(facts.subtypes(type), overrides)) return false;
  return type.method("hashCode", "()I") != nullptr || !is_made_but_never_compared(type, facts);
}

void check_equals_overload(const Method& overload, Context& context) {
  const Class& type = overload.owner();
  if (overload.result().primitive() != 'Z' || own_equals(type) != nullptr) return;
  const Method* inherited = inherited_equals(type);
  if (inherited == nullptr || !introduces_overload(overload, context.facts())) return;

  const auto report = [&](const RuleId& rule) {
    return context.report(rule, overload).with("method", overload).with("inherited", *inherited);
  };
  if (overload.parameter(0) != type.type()) {
    if (!overload.is_abstract() && !inherited->is_final()) {
      report(is_from_object(inherited) ? kOtherUseObject : kOtherNoObject);
    }
  } else if (type.is_enum()) {
    const Report finding = report(kEqualsForEnum);
    if (overload.body() != nullptr && only_narrows_inherited(*overload.body())) finding.confidence(Confidence::kLow);
  } else if (overload.is_abstract()) {
    report(kAbstractSelfEquals);
  } else if (!type.is_interface() && !inherited->is_abstract()) {
    const Report finding = report(is_from_object(inherited) ? kSelfUseObject : kSelfNoObject);
    if (!looks_like_override(overload, *inherited) || !needs_override(type, context.facts()))
      finding.confidence(Confidence::kLow);
  }
}

void check_compare_to_overload(const Method& overload, Context& context) {
  const Class& type = overload.owner();
  if (overload.result().primitive() != 'I' || overload.parameter(0) != type.type() || !type.is_complete()) return;
  if (type.method("compareTo", kCompareToDescriptor) != nullptr) return;
  if (!introduces_overload(overload, context.facts())) return;
  // An abstract type may leave it to its subclasses to connect the method with `Comparable<T>`.
  const bool has_other_order = std::ranges::any_of(Superclasses(type), [](const Class* above) {
    const Method* inherited = above->method("compareTo", kCompareToDescriptor);
    return inherited != nullptr && !inherited->is_abstract();
  });
  if (!has_other_order && type.is_a("java.lang.Comparable") && !type.signature().empty()) return;

  context.report(overload.is_abstract() ? kAbstractSelfCompareTo : kSelfCompareToNoObject, overload)
      .with("method", overload)
      .confidence(has_other_order || overload.is_abstract() ? Confidence::kMedium : Confidence::kLow);
}

}  // namespace

void register_overloaded_comparison(Registry& registry) {
  registry
      .detector({kEqualsForEnum, kAbstractSelfEquals, kSelfUseObject, kSelfNoObject, kOtherUseObject, kOtherNoObject})
      .on(kAnyEquals, check_equals_overload);
  registry.detector({kAbstractSelfCompareTo, kSelfCompareToNoObject}).on(kAnyCompareTo, check_compare_to_overload);
}

}  // namespace jscan::detectors
