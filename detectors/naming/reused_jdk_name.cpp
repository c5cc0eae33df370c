#include <unordered_map>

#include <jscan/analysis/modelled_names.hpp>
#include <jscan/detector.hpp>

#include "letter_case.hpp"
#include "named_locals.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kReusedByClass{"PI_DO_NOT_REUSE_PUBLIC_IDENTIFIERS_CLASS_NAMES"};
constexpr RuleId kReusedByField{"PI_DO_NOT_REUSE_PUBLIC_IDENTIFIERS_FIELD_NAMES"};
constexpr RuleId kReusedByMethod{"PI_DO_NOT_REUSE_PUBLIC_IDENTIFIERS_METHOD_NAMES"};
constexpr RuleId kReusedByLocal{"PI_DO_NOT_REUSE_PUBLIC_IDENTIFIERS_LOCAL_VARIABLE_NAMES"};
constexpr Trait kFamiliar{"familiar"};

struct FamiliarClasses {
  explicit FamiliarClasses(const Facts& facts) {
    for (const std::string_view name : classes_with(kFamiliar, facts.program()))
      by_simple_name.emplace(name.substr(name.rfind('.') + 1), name);
  }

  std::unordered_map<std::string_view, std::string_view> by_simple_name;
};

/// The full name of the one called `name`, or an empty text.
std::string_view familiar_class(std::string_view name, const Facts& facts) {
  if (!looks_like_class_name(name)) return {};
  const auto& classes = facts.get<FamiliarClasses>().by_simple_name;
  const auto found = classes.find(name);
  return found != classes.end() ? found->second : std::string_view();
}

template <class Place>
void check_name(const RuleId& rule, const Place& place, std::string_view name, Context& context) {
  const std::string_view original = familiar_class(name, context.facts());
  if (original.empty() || ClassName(original).names(context.current_class().name())) return;
  context.report(rule, place).with("name", name).with("original", original);
}

void check_class(const Class& type, Context& context) { check_name(kReusedByClass, type, type.simple_name(), context); }

void check_field(const Field& field, Context& context) { check_name(kReusedByField, field, field.name(), context); }

void check_method(const Method& method, Context& context) {
  if (looks_like_class_name(method.name()) && context.facts().overridden(method).empty()) {
    check_name(kReusedByMethod, method, method.name(), context);
  }
}

void check_locals(const Class& type, Context& context) {
  const auto is_familiar = [&](std::string_view name) { return !familiar_class(name, context.facts()).empty(); };
  for_each_local_named(type, is_familiar, [&](const Method& method, std::string_view name) {
    check_name(kReusedByLocal, method, name, context);
  });
}

}  // namespace

void register_reused_jdk_name(Registry& registry) {
  registry.detector({kReusedByClass}).on(check_class);
  registry.detector({kReusedByField}).on(check_field);
  registry.detector({kReusedByMethod}).on(check_method);
  registry.detector({kReusedByLocal}).on(check_locals);
}

}  // namespace jscan::detectors
