#include "catalog/pack/source.hpp"

#include <utility>

#include <utf8cpp/utf8/core.h>

#include <jscan/error.hpp>
#include <jscan/text_file.hpp>

namespace jscan::catalog {

Source::Source(std::filesystem::path path) : path_(std::move(path)) {
  const TextFile file = read_text_file(path_);
  for (const std::string_view line : lines_of(file.text)) {
    if (!utf8::is_valid(line.begin(), line.end())) fail(lines_.size() + 1, "this is not UTF-8; save the file as that");
    lines_.emplace_back(line.substr(0, line.find_last_not_of(kBlanks) + 1));
  }
}

std::string Source::place(std::size_t line) const { return path_.string() + ":" + std::to_string(line); }

void Source::fail(std::size_t line, std::string_view cause) const {
  throw UsageError(place(line) + ": " + std::string(cause));
}

std::vector<std::string_view> cells_of(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start <= text.size(); start += pieces.back().size() + 1) {
    pieces.push_back(text.substr(start, text.find(separator, start) - start));
  }
  return pieces;
}

std::string ticked(std::string_view text) { return std::string("`").append(text).append("`"); }

}  // namespace jscan::catalog
