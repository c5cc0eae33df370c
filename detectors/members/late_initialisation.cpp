#include <algorithm>

#include <jscan/analysis/field_values.hpp>

#include "dead_member.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kNotInitialised{"UWF_FIELD_NOT_INITIALIZED_IN_CONSTRUCTOR"};

// A field that many methods rely on is set by a protocol that its authors know well.
constexpr std::size_t kMostMethods = 3;

/// Does a constructor call it, itself or through a few other methods of the class?
bool is_part_of_construction(const Method& writer, const Facts& facts) {
  constexpr std::size_t kMostCallers = 16;
  constexpr std::size_t kMostCalls = 64;
  std::vector<const Method*> methods{&writer.source_method()};
  for (std::size_t next = 0; next < methods.size(); ++next) {
    if (methods[next]->is_constructor()) return true;
    const auto callers = facts.callers(*methods[next]);
    for (const ir::Node caller : callers.first(std::min(callers.size(), kMostCalls))) {
      if (methods.size() == kMostCallers) break;
      if (caller.is<ir::Call>() && caller.as<ir::Call>()->is_on_this()) methods.push_back(&caller.method());
    }
  }
  return false;
}

/// Test frameworks and containers call such a method before any other.
bool is_set_up_method(const Method& method) {
  return has_framework_annotation(method) || method.reference().has(Trait("sets-up-test"));
}

void check_field(const Field& field, Context& context) {
  if (field.is_static() || field.is_final() || is_public_or_protected(field) || !field.type().is_reference()) return;
  const Facts& facts = context.facts();
  const auto accesses = facts.accesses(field);
  std::optional<ir::PutField> setter;
  for (const ir::FieldAccess access : accesses) {
    const auto write = access.as<ir::PutField>();
    if (!write) continue;
    if (is_in_initialiser_of(access, field)) return;
    if (write->stored().is_null() || (setter && &setter->method() == &write->method())) continue;
    if (is_set_up_method(write->method()) || (write->is_on_this() && is_part_of_construction(write->method(), facts)))
      return;
    setter = write;
  }
  if (!setter || !sees_all_uses(field, context)) return;

  std::vector<ir::Node> places;
  for_each_method(accesses, [&](std::span<const ir::FieldAccess> in_method) {
    if (places.size() > kMostMethods) return;
    if (const auto place = unguarded_dereference(in_method, facts)) places.push_back(*place);
  });
  if (places.size() > kMostMethods) return;
  for (const ir::Node place : places) {
    context.report(kNotInitialised, place).with("field", field).note(*setter, "set here");
  }
}

}  // namespace

void register_late_initialisation(Registry& registry) { registry.detector({kNotInitialised}).on(check_field); }

}  // namespace jscan::detectors
