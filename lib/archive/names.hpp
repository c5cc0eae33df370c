// Questions about the names of files and attributes.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

#include <jscan/strings.hpp>

namespace jscan::archive {

constexpr std::string_view kClassSuffix = ".class";

// Where a source lies, as `ClassSource::location` and `ClassSource::file` give it.
struct Origin {
  std::string location;
  std::string file;
};

inline bool has_extension(std::string_view path, std::string_view extension) {
  return path.size() >= extension.size() &&
         equals_ignoring_case(path.substr(path.size() - extension.size()), extension);
}

// `rfind` goes byte by byte, and this runs for each entry and each look-up.
inline std::string_view base_name(std::string_view path) {
  const void* slash = path.empty() ? nullptr : memrchr(path.data(), '/', path.size());
  return slash == nullptr ? path : std::string_view(static_cast<const char*>(slash) + 1, path.data() + path.size());
}

// Without the last slash, and empty at the top.
inline std::string_view parent_of(std::string_view path) {
  path.remove_suffix(std::min(base_name(path).size() + 1, path.size()));
  return path;
}

// macOS keeps the attributes of `Orders.class` in `._Orders.class`.
inline bool is_litter(std::string_view path) {
  return path.starts_with("__MACOSX/") || base_name(path).starts_with("._");
}

// Removes the first line from `text`, and returns it without its CR, LF or CRLF.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

}  // namespace jscan::archive
