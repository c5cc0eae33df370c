#include "program/source_names.hpp"

namespace jscan {

std::string_view source_name(std::string_view variable, const Class& place) {
  if (place.language() == Language::kJava) return variable;
  if (variable.starts_with("$this")) return "this";
  // Scala qualifies a private field with its class, and numbers a captured variable. Kotlin puts `$` before one.
  if (const std::size_t qualifier = variable.rfind("$$"); qualifier != std::string_view::npos)
    variable.remove_prefix(qualifier + 2);
  if (variable.starts_with('$')) variable.remove_prefix(1);
  const std::size_t last = variable.find_last_not_of("0123456789");
  return last != std::string_view::npos && last > 0 && variable[last] == '$' ? variable.substr(0, last) : variable;
}

std::string_view source_name(const Field& field) {
  // A captured variable lives in a field called `val$name`.
  const bool is_captured = field.is_synthetic() && field.name().starts_with("val$");
  return source_name(field.name().substr(is_captured ? 4 : 0), field.owner());
}

}  // namespace jscan
