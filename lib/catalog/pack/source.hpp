// A text file of a pack, and the way to blame one of its lines.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <jscan/strings.hpp>

namespace jscan::catalog {

class Source {
 public:
  /// Drops a byte-order mark and the blanks at the end of each line. Throws `UsageError` if it cannot be read.
  explicit Source(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  const std::vector<std::string>& lines() const { return lines_; }

  /// `file:line`. Lines count from 1.
  std::string place(std::size_t line) const;
  /// Throws `UsageError`.
  [[noreturn]] void fail(std::size_t line, std::string_view cause) const;

 private:
  std::filesystem::path path_;
  std::vector<std::string> lines_;
};

/// The pieces between separators, empty ones included.
std::vector<std::string_view> cells_of(std::string_view text, char separator);

/// `text` between backticks.
std::string ticked(std::string_view text);

}  // namespace jscan::catalog
