#include "catalog/pack/syntax.hpp"

#include <algorithm>
#include <array>

#include "catalog/pack/source.hpp"

namespace jscan::catalog {
namespace {

constexpr int kMostParameters = 255;

bool is_word_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || is_digit(letter) || letter == '_' ||
         letter == '-';
}

/// Text from a web page may have a no-break, thin or zero-width space, and no name in a class file would fit it.
bool has_odd_space(std::string_view text) {
  // The second starts all of U+2000 to U+203F, which are spaces, marks of direction and punctuation.
  constexpr std::array<std::string_view, 4> kSpaces{"\u00A0", "\xE2\x80", "\u3000", "\uFEFF"};
  return std::any_of(kSpaces.begin(), kSpaces.end(), [&](std::string_view space) { return contains(text, space); });
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !has_odd_space(text) && std::all_of(text.begin(), text.end(), [](char letter) {
    return is_word_letter(letter) || letter == '$' || static_cast<unsigned char>(letter) >= 0x80;
  });
}

std::string_view without_suffix(std::string_view text, std::string_view suffix) {
  return text.ends_with(suffix) ? text.substr(0, text.size() - suffix.size()) : text;
}

bool is_method_name(std::string_view name) {
  return name == "*" || name == "<init>" || name == "<clinit>" || is_identifier(without_suffix(name, "*"));
}

bool is_parameter(std::string_view word) {
  while (word.ends_with("[]")) word.remove_suffix(2);
  return word == "*" || is_class_name(word);
}

bool is_parameter_list(std::string_view list) {
  if (list.empty()) return true;
  if (list.starts_with(' ')) return false;
  std::vector<std::string_view> words = cells_of(list, ',');
  for (std::string_view& word : words) word.remove_prefix(std::min(word.find_first_not_of(' '), word.size()));
  if (words.back() == "..") words.pop_back();
  return std::all_of(words.begin(), words.end(), is_parameter);
}

}  // namespace

bool is_word(std::string_view text) { return !text.empty() && std::all_of(text.begin(), text.end(), is_word_letter); }

bool is_class_name(std::string_view text) {
  const std::vector<std::string_view> parts = cells_of(text, '.');
  return std::all_of(parts.begin(), parts.end(), is_identifier);
}

std::string_view fault_in_pattern(std::string_view text) {
  if (has_odd_space(text)) return "it has a space or a mark from outside ASCII, which may be invisible";
  const std::size_t hash_sign = text.find('#');
  if (hash_sign == std::string_view::npos) return "a `#` must stand between the class and the method";
  const std::string_view owner = text.substr(0, hash_sign);
  if (owner != "*" && !is_class_name(without_suffix(owner, owner.ends_with('+') ? "+" : ".*"))) {
    return "the owner must be `*`, a package and `.*`, or a class's name with dots and perhaps a `+`";
  }
  const std::string_view method = text.substr(hash_sign + 1);
  const std::size_t open = method.find('(');
  const std::vector<std::string_view> names = cells_of(method.substr(0, open), '|');
  if (!std::all_of(names.begin(), names.end(), is_method_name)) {
    return "names are parted by `|` alone, and may have a `*` only at their end";
  }
  if (open == std::string_view::npos) return {};
  if (!method.ends_with(')')) return "it must end with the `)` of its parameters";
  if (!is_parameter_list(method.substr(open + 1, method.size() - open - 2))) {
    return "each parameter must be a type, such as `int` or `java.lang.String[]`, or `*`, or a last `..`";
  }
  return {};
}

std::optional<MethodTrait> parse_method_trait(std::string_view text) {
  const std::string_view word = text.substr(0, text.find('.'));
  if (!is_word(word)) return std::nullopt;
  if (word == text) return MethodTrait{Trait(word), MethodTrait::kWhole};
  const std::string_view target = text.substr(word.size() + 1);
  if (target == "receiver") return MethodTrait{Trait(word), MethodTrait::kReceiver};
  const std::optional<int> index = parse_number(target);
  if (!index || *index < 0 || *index >= kMostParameters) return std::nullopt;
  return MethodTrait{Trait(word), *index};
}

}  // namespace jscan::catalog
