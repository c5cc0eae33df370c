#include <jscan/changed_lines.hpp>

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include <jscan/strings.hpp>

#include "filter/repository.hpp"

namespace jscan {
namespace {

// Git quotes a name with unusual bytes as C quotes a string.
std::string unquoted(std::string_view name) {
  constexpr std::string_view kLetters = "abtnvfr";
  if (!name.starts_with('"')) return std::string(name);
  std::string result;
  for (std::size_t at = 1; at < name.size() && name[at] != '"'; ++at) {
    if (name[at] != '\\' || at + 1 == name.size()) {
      result += name[at];
    } else if (is_digit(name[++at])) {
      const std::string_view digits = name.substr(at, 3);
      unsigned byte = 0;
      std::from_chars(digits.begin(), digits.end(), byte, 8);
      result += static_cast<char>(byte);
      at += digits.size() - 1;
    } else {
      const std::size_t control = kLetters.find(name[at]);
      result += control == std::string_view::npos ? name[at] : static_cast<char>('\a' + control);
    }
  }
  return result;
}

std::string without_colours(std::string_view text) {
  std::string result;
  for (std::size_t escape = 0; (escape = text.find("\x1b[")) != std::string_view::npos;) {
    const std::size_t end = text.find_first_not_of("0123456789;", escape + 2);
    const bool is_colour = end != std::string_view::npos && text[end] == 'm';
    result += text.substr(0, is_colour ? escape : escape + 2);
    text.remove_prefix(is_colour ? end + 1 : escape + 2);
  }
  return result.append(text);
}

struct Range {
  int start;
  int count;
};

}  // namespace

class ChangedLines::Parser {
 public:
  Parser(const TextFile& diff, ChangedLines& changes)
      : name_(diff.name), text_(without_colours(without_byte_order_mark(diff.text))), rest_(text_), changes_(changes) {}

  void parse() {
    if (!contains(trimmed(text_), "\n")) std::replace(text_.begin(), text_.end(), '\r', '\n');
    bool is_diff = trimmed(text_).empty();
    while (next_line()) {
      if (line_.starts_with("diff --")) {
        start_section();
        // Git may have no hunk to show. `diff --recursive` without `-u` starts like this too, and is no unified diff.
        is_diff |= is_git_ || line_.starts_with("diff --cc ") || line_.starts_with("diff --combined ");
      } else if (line_.starts_with("rename to ") || line_.starts_with("copy to ")) {
        exact_path_ = unquoted(line_.substr(line_.find(" to ") + 4));
      } else if (line_.starts_with("--- ") && rest_.starts_with("+++ ") && next_line()) {
        start_file();
      } else if (line_.starts_with("@@")) {
        read_hunk();
        is_diff = true;
      } else if (awaits_hunk_) {
        fail("expected a hunk, which starts with `@@`");
      }
    }
    if (awaits_hunk_) fail("the diff ends before the file's first hunk");
    if (!is_diff) throw UsageError(name_ + ": not a unified diff; make one with `git diff`");
  }

 private:
  // A lone CR is part of the content, unless the diff has no other line ends.
  bool next_line() {
    if (rest_.empty()) return false;
    line_ = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line_.size() + 1, rest_.size()));
    while (line_.ends_with('\r')) line_.remove_suffix(1);
    ++number_;
    return true;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw UsageError(fmt::format("{}:{}: {}", name_, number_, cause));
  }

  void start_section() {
    constexpr std::string_view kGit = "diff --git ";
    const std::string_view names = trimmed(line_.substr(std::min(kGit.size(), line_.size())));
    const bool has_no_prefixes = names.substr(0, names.size() / 2) == names.substr((names.size() + 1) / 2);
    is_git_ = line_.starts_with(kGit);
    has_prefix_ = is_git_ && !has_no_prefixes;
    exact_path_.clear();
    file_ = nullptr;
  }

  void start_file() {
    std::string path = unquoted(trimmed(line_.substr(4, line_.find('\t') - 4)));
    if (has_prefix_) path.erase(0, path.find('/') + 1);
    if (!exact_path_.empty()) path = exact_path_;
    if (path.starts_with("./")) path.erase(0, 2);
    file_ = &changes_.files_by_name_.emplace(after_last(path, '/'), File{path, !is_git_, {}})->second;
    awaits_hunk_ = true;
  }

  Range read_range(std::string_view word, char sign) const {
    constexpr int kLastLine = 1'000'000'000;
    const std::size_t comma = word.find(',');
    const int start = parse_number(word.substr(1, comma - 1)).value_or(-1);
    const int count = comma == std::string_view::npos ? 1 : parse_number(word.substr(comma + 1)).value_or(-1);
    const auto is_sane = [](int number) { return number >= 0 && number <= kLastLine; };
    if (word.front() != sign || !is_sane(start) || !is_sane(count)) fail("malformed hunk header");
    return {start, count};
  }

  // `@@ -1,2 +1,3 @@`. The combined diff of a merge has one more `@`, range and column for each further parent.
  void read_hunk() {
    const std::vector<std::string_view> words = split(line_, " ");
    const std::size_t parents = words.front().size() - 1;
    if (file_ == nullptr) fail("a hunk without a file");
    if (words.size() < parents + 3) fail("malformed hunk header");
    long old_lines = 0;
    for (std::size_t i = 1; i <= parents; ++i) old_lines += read_range(words[i], '-').count;
    Range range = read_range(words[parents + 1], '+');

    while (range.count > 0 || (parents == 1 && old_lines > 0)) {
      if (!next_line()) fail("the diff ends in the middle of a hunk");
      if (line_.starts_with('\\')) continue;
      // An editor that strips trailing blanks leaves an empty line of context without its column.
      const std::string_view columns = line_.substr(0, parents);
      const bool is_added = contains(columns, "+");
      if (!is_added) --old_lines;
      if (!contains(columns, "-")) {
        if (is_added) file_->added.push_back(range.start);
        ++range.start;
        --range.count;
      }
      if (columns.find_first_not_of(" +-") != std::string_view::npos || range.count < 0) {
        fail("the hunk does not have the lines that its header counts");
      }
    }
    awaits_hunk_ = false;
  }

  const std::string& name_;
  std::string text_;
  std::string_view rest_;
  ChangedLines& changes_;
  std::string_view line_;
  int number_ = 0;
  bool is_git_ = false;
  bool has_prefix_ = false;
  bool awaits_hunk_ = false;
  std::string exact_path_;
  File* file_ = nullptr;
};

ChangedLines::ChangedLines(const TextFile& diff) {
  Parser(diff, *this).parse();
  for (auto& [name, file] : files_by_name_) std::sort(file.added.begin(), file.added.end());
}

bool ChangedLines::touches(const Location& location, const std::string& repository) const {
  const auto is_same_file = [&](std::string_view path) {
    if (path == location.file) return true;
    // In doubt a finding is shown: only Java ties a file's folder to its package.
    if (location.file.empty()) return ends_with_path(path, location.source_path) || !path.ends_with(".java");
    // The diff was made in another folder than the repository's root, unless its path names some other file there.
    const bool overlaps = ends_with_path(path, location.file) || ends_with_path(location.file, path);
    return overlaps && !exists(fmt::format("{}/{}", repository, path));
  };
  const auto [first, last] = files_by_name_.equal_range(after_last(location.path(), '/'));
  return std::any_of(first, last, [&](const auto& entry) {
    const auto& [path, may_have_prefix, added] = entry.second;
    const bool has_line =
        location.line == 0 ? !added.empty() : std::binary_search(added.begin(), added.end(), location.line);
    if (!has_line) return false;
    return is_same_file(path) || (may_have_prefix && is_same_file(std::string_view(path).substr(path.find('/') + 1)));
  });
}

bool ChangedLines::touches(const Finding& finding, const std::string& repository) const {
  return touches(finding.location, repository) ||
         std::any_of(finding.notes.begin(), finding.notes.end(),
                     [&](const Note& note) { return note.location.line != 0 && touches(note.location, repository); });
}

void ChangedLines::apply(ScanResult& result) const {
  for (Finding& finding : result.findings) {
    if (!finding.is_suppressed() && !touches(finding, result.repository)) {
      finding.suppression = Suppression::kUnchangedLine;
    }
  }
}

}  // namespace jscan
