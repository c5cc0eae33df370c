#include <jscan/report.hpp>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include <jscan/spelling.hpp>
#include <jscan/version.hpp>

#include "report/output.hpp"
#include "support/lists.hpp"

namespace jscan {

Findings worst_first(Findings findings) {
  std::map<std::tuple<bool, Level, int>, Findings> groups;
  for (const Finding* one : findings) groups[{one->is_suppressed(), one->level(), one->rank()}].push_back(one);
  findings.clear();
  for (const auto& [key, group] : groups) findings.insert(findings.end(), group.begin(), group.end());
  return findings;
}

std::vector<const Rule*> rules_of(const Findings& findings) {
  std::vector<const Rule*> rules;
  for (const Finding* finding : findings) rules.push_back(finding->rule);
  sort_and_drop_repeats(rules);
  std::sort(rules.begin(), rules.end(), [](const Rule* left, const Rule* right) { return left->id < right->id; });
  return rules;
}

std::string full_message(const Finding& finding) {
  if (finding.release == 0) return finding.message;
  return fmt::format("{} (in the variant for Java {})", finding.message, finding.release);
}

std::string path_and_line(const Location& location) {
  return location.line == 0 ? location.path() : fmt::format("{}:{}", location.path(), location.line);
}

std::string shown_line(std::string_view line) {
  constexpr std::size_t kLongestLine = 240;  // Generated sources have lines of any length.
  std::string text;
  for (const char letter : line.substr(0, kLongestLine)) {
    text.append(letter == '\t' ? 4 : 1, letter == '\t' ? ' ' : letter);
  }
  text.resize(text.find_last_not_of(' ') + 1);
  return printable(text) + (line.size() > kLongestLine ? " ..." : "");
}

void write_report(const ScanResult& result, const ReportOptions& options, const Sink& sink) {
  struct Writer {
    void (*write)(const Report&, Output&);
    bool marks_suppressed;
  };
  constexpr std::array<Writer, kFormatNames.size()> kWriters{{{write_text, true},
                                                              {write_sarif, true},
                                                              {write_json, true},
                                                              {write_spotbugs_xml, false},
                                                              {write_gitlab, false},
                                                              {write_github, false},
                                                              {write_html, true}}};
  const Writer& writer = kWriters.at(static_cast<std::size_t>(options.format));
  Report report{result, options, {}};
  for (const Finding& finding : result.findings) {
    if (!finding.is_suppressed() || (options.show_suppressed && writer.marks_suppressed)) {
      report.findings.push_back(&finding);
    }
  }
  Output out(sink);
  writer.write(report, out);
  out.flush();
}

std::string report(const ScanResult& result, const ReportOptions& options) {
  std::string text;
  write_report(result, options, [&](std::string_view piece) { text += piece; });
  return text;
}

Tally::Tally(const ScanResult& result) {
  for (const Finding& finding : result.findings) {
    ++suppressions_.at(static_cast<std::size_t>(finding.suppression));
    if (!finding.is_suppressed()) ++levels_.at(static_cast<std::size_t>(finding.level()));
  }
}

bool Tally::reaches(Level level) const {
  return std::any_of(levels_.begin(), levels_.begin() + static_cast<std::ptrdiff_t>(level) + 1,
                     [](std::size_t count) { return count > 0; });
}

std::string summary(const ScanResult& result, std::optional<double> seconds) {
  const Tally tally(result);
  std::string text = fmt::format("{}, {}, {} in {}", counted(tally.of(Level::kError), "error"),
                                 counted(tally.of(Level::kWarning), "warning"), counted(tally.of(Level::kNote), "note"),
                                 counted(result.class_count, "class", "classes"));
  if (seconds) text += fmt::format(" ({:.2f} s)", *seconds);

  std::string_view separator = "; ";
  const auto add = [&](std::size_t count, std::string_view words) {
    if (count > 0) text += fmt::format("{}{} {}", std::exchange(separator, ", "), count, words);
  };
  add(tally.of(Suppression::kAnnotation), "suppressed by annotations");
  add(tally.of(Suppression::kFilter), "suppressed by filters");
  add(tally.of(Suppression::kBaseline), "in the baseline");
  add(result.fixed_count, "fixed since the baseline");
  add(tally.of(Suppression::kUnchangedLine), "on unchanged lines");
  add(result.generated_count, result.generated_count == 1 ? "generated class left out" : "generated classes left out");
  text += '.';
  if (!result.problems.empty()) {
    text += fmt::format(" The scan is incomplete: {}.", counted(result.problems.size(), "problem"));
  }
  return text;
}

std::string_view version() { return kVersion; }

}  // namespace jscan
