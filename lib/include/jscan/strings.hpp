// Small operations on the text of files that people write.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jscan {

constexpr std::string_view kBlanks = " \t\r\n";

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// What follows the last `separator`, or all of `text`.
constexpr std::string_view after_last(std::string_view text, char separator) {
  return text.substr(text.rfind(separator) + 1);
}

/// What precedes the last `separator`, or nothing.
constexpr std::string_view before_last(std::string_view text, char separator) {
  const std::size_t at = text.rfind(separator);
  return text.substr(0, at == std::string_view::npos ? 0 : at);
}

/// Is `tail` all of `path`, or some of its last components?
constexpr bool ends_with_path(std::string_view path, std::string_view tail) {
  return path.ends_with(tail) && (path.size() == tail.size() || path[path.size() - tail.size() - 1] == '/');
}

std::string_view trimmed(std::string_view text);
/// Changes only ASCII letters.
std::string lower_case(std::string_view text);
bool equals_ignoring_case(std::string_view left, std::string_view right);
/// Empty unless all of `text` is a decimal number that fits.
std::optional<int> parse_number(std::string_view text);
/// The pieces between any of `separators`, trimmed, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
/// Lines end in LF, CRLF or CR. A byte order mark is left out.
std::vector<std::string_view> lines_of(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);
/// Each malformed sequence becomes U+FFFD.
std::string valid_utf8(std::string_view text);

}  // namespace jscan
