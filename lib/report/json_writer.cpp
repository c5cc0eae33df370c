#include "report/json_writer.hpp"

#include <array>
#include <charconv>

#include <nlohmann/json.hpp>

namespace jscan {
namespace {

constexpr unsigned kJsonEscape = 1;
constexpr unsigned kOwnEscape = 2;

constexpr auto kEscapes = [] {
  std::array<std::uint8_t, 256> table{};
  for (std::size_t letter = 0; letter < table.size(); ++letter) {
    if (letter < ' ' || letter > '~' || letter == '"' || letter == '\\') table[letter] = kJsonEscape;
  }
  table['<'] = table['#'] = kOwnEscape;
  return table;
}();

// `<` could end the script element that holds the JSON, and GitHub's runner obeys `##[` anywhere in a log.
void write_inert(std::string_view json, Output& out) {
  for (std::size_t at = 0; at < json.size(); ++at) {
    if (json[at] == '<') {
      out << "\\u003c";
    } else if (json[at] == '#' && json.substr(at, 3) == "##[") {
      out << "\\u0023";
    } else {
      out << json[at];
    }
  }
}

}  // namespace

void JsonWriter::value(std::string_view text) {
  separate();
  unsigned escapes = 0;
  for (const char letter : text) escapes |= kEscapes[static_cast<unsigned char>(letter)];
  if (escapes == 0) {
    out_ << '"' << text << '"';
  } else if (escapes == kOwnEscape) {
    write_inert(text, out_ << '"');
    out_ << '"';
  } else {
    write_inert(nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace), out_);
  }
}

void JsonWriter::write_number(std::int64_t number) {
  std::array<char, 24> digits;
  raw({digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
}

}  // namespace jscan
