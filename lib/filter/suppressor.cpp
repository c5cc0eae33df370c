#include "filter/suppressor.hpp"

#include <fmt/core.h>

namespace jscan {
namespace {

// Compilers copy the annotation of a record's component to its field, accessor and parameter.
std::string_view component_of(const Class& owner, const Method& method, int parameter) {
  if (!owner.is_record()) return {};
  if (method.parameter_count() == 0 && owner.field(method.name()) != nullptr) return method.name();
  const auto components = owner.file().record_components;
  const bool is_canonical = method.is_constructor() && method.parameter_count() == components.size();
  return is_canonical && parameter >= 0 ? components[static_cast<std::size_t>(parameter)].name : "";
}

}  // namespace

bool Suppressor::is_on_package() const {
  return field == nullptr && method == nullptr && owner->name().ends_with("/package-info");
}

int Suppressor::slot() const {
  int next = method->is_static() ? 0 : 1;
  for (int before = 0; before < parameter; ++before) {
    const char letter = method->parameter(static_cast<std::size_t>(before)).primitive();
    next += letter == 'J' || letter == 'D' ? 2 : 1;
  }
  return next;
}

std::string Suppressor::identity() const {
  std::string member(field != nullptr ? field->name() : "");
  if (method != nullptr) {
    member = component_of(*owner, *method, parameter);
    if (member.empty()) member = fmt::format("{}{}{}", method->name(), method->descriptor(), parameter);
  }
  return fmt::format("{} {} {}", owner->name(), member, name.text());
}

}  // namespace jscan
