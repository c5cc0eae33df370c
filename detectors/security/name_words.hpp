// What the names of variables, methods and classes say about their purpose.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include <jscan/ir.hpp>
#include <jscan/strings.hpp>

#include "../naming/letter_case.hpp"

namespace jscan::detectors {

using Phrases = std::span<const std::string_view>;

/// The words of an identifier. A phrase is in lower case, with spaces between its words: `api key`, `md 5`.
class NameWords {
 public:
  explicit NameWords(std::string_view name) {
    for (std::size_t i = 0; i < name.size(); ++i) {
      const bool is_letter = is_upper(name[i]) || is_lower(name[i]) || is_digit(name[i]);
      const bool ends_acronym = i + 1 < name.size() && is_lower(name[i + 1]);
      const bool starts_word = is_upper(name[i]) && i > 0 && (!is_upper(name[i - 1]) || ends_acronym);
      const bool is_at_number = i > 0 && is_digit(name[i]) != is_digit(name[i - 1]);
      if ((starts_word || is_at_number || !is_letter) && !text_.ends_with(' ')) text_ += ' ';
      if (is_letter) text_ += lowered(name[i]);
    }
    if (!text_.ends_with(' ')) text_ += ' ';
  }

  bool has(Phrases phrases) const {
    return std::ranges::any_of(phrases, [&](std::string_view phrase) { return contains(text_, padded(phrase)); });
  }
  /// Acronyms in a row, as in `XMLPDFWriter`, make one word.
  bool has_ending(Phrases phrases) const {
    return std::ranges::any_of(phrases,
                               [&](std::string_view phrase) { return contains(text_, padded(phrase).substr(1)); });
  }
  bool starts_with(Phrases phrases) const {
    return std::ranges::any_of(phrases, [&](std::string_view phrase) { return text_.starts_with(padded(phrase)); });
  }
  bool ends_with(Phrases phrases) const {
    return std::ranges::any_of(phrases, [&](std::string_view phrase) { return text_.ends_with(padded(phrase)); });
  }

 private:
  static std::string padded(std::string_view phrase) { return ' ' + std::string(phrase) + ' '; }

  std::string text_ = " ";
};

inline constexpr std::string_view kPasswordWords[] = {"password", "passwd", "passphrase", "pwd"};

/// Formats and protocols that prescribe their cryptography.
inline constexpr std::string_view kFormatWords[] = {"apop", "cram",  "kerberos", "ntlm", "pdf",
                                                    "pem",  "pop 3", "sasl",     "scram"};

/// Does its name, or that of its class or package, have one of the phrases?
inline bool is_named_for(const Method& method, Phrases phrases) {
  return NameWords(method.source_method().name()).has(phrases) || NameWords(method.owner().name()).has(phrases);
}

inline bool serves_format(const Method& method) {
  return is_named_for(method, kFormatWords) || NameWords(method.owner().name()).has_ending(kFormatWords);
}

/// The variable or the field that `value` was read from, or the method that returned it.
inline NameWords words_of(ir::Value value) {
  if (const auto variable = value.variable(); variable && !variable->name.empty()) return NameWords(variable->name);
  if (value.field() != nullptr) return NameWords(value.field()->name());
  return NameWords(value.is<ir::Call>() ? value.as<ir::Call>()->callee().name() : "");
}

}  // namespace jscan::detectors
