#include "analysis.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <set>

#include <fmt/core.h>

#include <jscan/spelling.hpp>
#include <jscan/strings.hpp>

#include "log.hpp"
#include "progress_bar.hpp"
#include "selection_options.hpp"

namespace jscan::cli {
namespace {

void log_missing_classes(std::vector<std::string> classes, bool has_jdk) {
  constexpr std::size_t kMostPackages = 12;
  const auto is_of_jdk = [](const std::string& name) { return name.starts_with("java."); };
  if (!has_jdk) std::erase_if(classes, is_of_jdk);  // The warning that there is none has said it.
  if (classes.empty()) return;
  std::set<std::string_view> packages;
  for (const std::string& name : classes) packages.insert(before_last(name, '.'));
  std::string names;
  std::size_t named = 0;
  for (const std::string_view package : packages) {
    if (named == kMostPackages) break;
    names.append(named++ == 0 ? "" : ", ").append(package.empty() ? "the unnamed package" : package);
  }
  if (named < packages.size())
    names += fmt::format(" and {} (-v lists them)", counted(packages.size() - named, "more package"));
  log_warning(fmt::format("{} missing, in {}; with the dependencies on --classpath, jscan can find more",
                          counted(classes.size(), "class is", "classes are"), names));
  for (const std::string& name : classes) log_detail("missing: " + name);
}

void log_unused_entries(const std::vector<std::string>& places) {
  constexpr std::size_t kMostLines = 10;
  std::string rest;
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (i < kMostLines) {
      log_warning(places[i] + ": unused entry: it matches no finding of this scan");
    } else {
      const bool is_same_file = i > kMostLines && before_last(places[i], ':') == before_last(places[i - 1], ':');
      rest.append(rest.empty() ? "" : ", ").append(is_same_file ? after_last(places[i], ':') : places[i]);
    }
  }
  if (rest.empty()) return;
  log_warning(
      fmt::format("{}: {}", counted(places.size() - kMostLines, "more unused entry", "more unused entries"), rest));
}

ScanResult find_with_progress(const Arguments& arguments, ScanOptions options,
                              const std::function<ScanResult(const ScanOptions&)>& find) {
  ProgressBar bar;
  if (is_terminal(STDERR_FILENO) && !arguments.is_set(kQuiet)) {
    options.on_progress = [&](const Progress& progress) { bar.show(progress); };
  }
  options.time_detectors = arguments.is_set(kTimings);
  return find(options);
}

std::string row(const Timing& timing) {
  const std::string count = timing.unit.empty() ? "" : fmt::format(" {:>10} {}", timing.count, timing.unit);
  return fmt::format("  {:<44} {:>9.2f} ms{}\n", timing.name, timing.seconds * 1000, count);
}

}  // namespace

ScanResult analyse(const Arguments& arguments, const ProgramOptions& program, const Selection& selection,
                   const std::function<ScanResult(const ScanOptions&)>& find) {
  ScanResult result = find_with_progress(arguments, scan_options(program, selection), find);
  log_problems(result.problems);
  log_missing_classes(result.missing_classes, program.jdk_home.has_value());
  const Stopwatch watch;
  const std::vector<std::string> unused = select_findings(result, selection, program.only);
  result.phases.push_back({"select", watch.seconds(), result.findings.size(), "findings"});
  log_unused_entries(unused);
  return result;
}

ScanResult analyse_scan(const Arguments& arguments, ProgramOptions program) {
  const RuleChoice choice = scan_rule_choice(arguments);
  program.user_rules = choice.user_rules;
  return analyse(arguments, program, selection_from(arguments, choice), scan);
}

void log_problems(const std::vector<Problem>& problems) {
  for (const Problem& problem : problems) log_error(problem.place + ": " + problem.cause);
}

void print_timings(const Arguments& arguments, const ScanResult& result, double total_seconds) {
  if (!arguments.is_set(kTimings)) return;
  std::string table = "Phases, in wall time:\n";
  for (const Timing& phase : result.phases) table += row(phase);
  table += row({"total", total_seconds});
  std::vector<Timing> detectors = result.detectors;
  std::stable_sort(detectors.begin(), detectors.end(),
                   [](const Timing& left, const Timing& right) { return left.seconds > right.seconds; });
  if (!detectors.empty()) table += "Detectors, summed over the threads:\n";
  for (const Timing& detector : detectors) table += row(detector);
  std::fputs(table.c_str(), stderr);
}

}  // namespace jscan::cli
