#include "facts/signature_text.hpp"

#include <algorithm>

namespace jscan {
namespace {

/// Removes the type that `text` starts with.
std::string_view take_type(std::string_view& text) {
  std::size_t last = std::min(text.find_first_not_of('['), text.size());
  if (last < text.size() && (text[last] == 'L' || text[last] == 'T')) {
    for (int depth = 0; last < text.size(); ++last) {
      // Most of a name is lower case, which comes after all the marks.
      if (text[last] > '>') continue;
      if (text[last] == ';' && depth == 0) break;
      depth += static_cast<int>(text[last] == '<') - static_cast<int>(text[last] == '>');
    }
  }
  const std::string_view type = text.substr(0, last + 1);
  text.remove_prefix(type.size());
  return type;
}

}  // namespace

std::string_view signature_of(Slot slot) {
  const std::string_view whole = slot.member().signature();
  if (slot.field != nullptr) return whole;
  const std::size_t open = whole.find('(');
  const std::size_t close = whole.find(')');
  if (close == std::string_view::npos || open > close) return {};
  std::string_view rest =
      slot.parameter == Slot::kWhole ? whole.substr(close + 1) : whole.substr(open + 1, close - open - 1);
  if (slot.parameter == Slot::kWhole) return take_type(rest);
  // A signature leaves out the hidden parameters of a constructor.
  auto position = static_cast<std::size_t>(slot.parameter);
  if (slot.method->is_constructor()) {
    for (std::string_view all = rest; !all.empty(); take_type(all)) ++position;
    if (position < slot.method->parameter_count()) return {};
    position -= slot.method->parameter_count();
  }
  for (; position > 0 && !rest.empty(); --position) take_type(rest);
  return take_type(rest);
}

std::string_view variable_in(std::string_view type) {
  return type.starts_with('T') && type.ends_with(';') ? type.substr(1, type.size() - 2) : std::string_view();
}

// `<T:Ljava/lang/Object;U::Ljava/lang/Comparable<TT;>;>`, where `U` has only an interface for a bound.
std::optional<TypeParameter> find_type_parameter(std::string_view signature, std::string_view name) {
  if (!signature.starts_with('<')) return std::nullopt;
  std::string_view rest = signature.substr(1);
  for (TypeParameter one; !rest.empty() && rest.front() != '>'; ++one.position) {
    const std::string_view declared = rest.substr(0, rest.find(':'));
    rest.remove_prefix(declared.size());
    while (rest.starts_with(':')) {
      rest.remove_prefix(1);
      if (!rest.starts_with(':')) one.bounding_variable = variable_in(take_type(rest));
    }
    if (declared == name) return one;
  }
  return std::nullopt;
}

}  // namespace jscan
