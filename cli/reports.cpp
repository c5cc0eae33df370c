#include "reports.hpp"

#include <unistd.h>

#include <algorithm>

#include <fmt/core.h>

#include "config.hpp"
#include "log.hpp"
#include "output_file.hpp"
#include "selection_options.hpp"

namespace jscan::cli {
namespace {

void protect_inputs(const Arguments& arguments, const ProgramOptions& program, const std::string& path) {
  if (path == kStandardOutput || access(path.c_str(), F_OK) != 0) return;
  std::vector<std::string> read = program.inputs;
  read.insert(read.end(), program.class_path.begin(), program.class_path.end());
  for (const Option* option : {&kExclude, &kInclude, &kBaseline, &kChangedLines, &kConfig}) {
    for (const Value& value : arguments.all(*option)) read.push_back(value.path());
  }
  if (std::any_of(read.begin(), read.end(), [&](const std::string& one) { return is_same_file(path, one); })) {
    throw UsageError(fmt::format("{} is read, and would be overwritten by the output", path));
  }
}

}  // namespace

OptionGroup report_group() {
  return {"Reports", {&kFormat, &kOutput, &kReport, &kShowSuppressed, &kFailOn, &kTimings}};
}

std::string plain_output_path(const Arguments& arguments, const ProgramOptions& program) {
  const Value* output = arguments.last(kPlainOutput);
  std::string path = output != nullptr ? output->path() : std::string(kStandardOutput);
  protect_inputs(arguments, program, path);
  return path;
}

Reports::Reports(const Arguments& arguments, const ProgramOptions& program) : arguments_(arguments) {
  const Value* output = arguments.last(kOutput);
  add(static_cast<Format>(arguments.choice(kFormat, "text")),
      output != nullptr ? output->path() : std::string(kStandardOutput), program);
  for (const Value& report : arguments.all(kReport)) {
    const std::size_t equals = report.text.find('=');
    if (equals == std::string::npos)
      report.reject(fmt::format("`{}` is not FORMAT=FILE, as in sarif=jscan.sarif", report.text));
    const Value format{report.text.substr(0, equals), report.origin};
    add(static_cast<Format>(format.index_in(kFormat.choices)), report.path(report.text.substr(equals + 1)), program);
  }
}

void Reports::add(Format format, const std::string& path, const ProgramOptions& program) {
  protect_inputs(arguments_, program, path);
  if (std::any_of(targets_.begin(), targets_.end(),
                  [&](const Target& other) { return is_same_file(other.path, path); })) {
    throw UsageError(fmt::format("two reports would go to {}", path == kStandardOutput ? "standard output" : path));
  }
  targets_.push_back({format, path});
}

int Reports::write(ScanResult& result) const {
  const Stopwatch watch;
  bool is_complete = result.problems.empty();
  for (const Target& target : targets_) is_complete = write(result, target) && is_complete;
  result.phases.push_back({"report", watch.seconds(), targets_.size(), "reports"});

  const auto shows_summary = [](const Target& target) {
    return target.format == Format::kText && target.path == kStandardOutput;
  };
  if (std::none_of(targets_.begin(), targets_.end(), shows_summary)) log_info(summary(result, watch_.seconds()));
  print_timings(arguments_, result, watch_.seconds());

  if (!is_complete) return kTrouble;
  const std::size_t fail_on = arguments_.choice(kFailOn, "warning");
  const bool can_fail = fail_on <= static_cast<std::size_t>(Level::kNote);
  return can_fail && Tally(result).reaches(static_cast<Level>(fail_on)) ? kFindings : kClean;
}

bool Reports::write(const ScanResult& result, const Target& target) const {
  // Only a terminal is told the time, so that a saved report has the same bytes on every run.
  const bool on_terminal = target.path == kStandardOutput && is_terminal(STDOUT_FILENO);
  const ReportOptions options{.format = target.format,
                              .show_suppressed = arguments_.is_set(kShowSuppressed),
                              .colour = uses_colour(arguments_, on_terminal),
                              .seconds = on_terminal ? std::optional(watch_.seconds()) : std::nullopt};
  const std::size_t count = options.show_suppressed ? result.findings.size() : Tally(result).of(Suppression::kNone);
  if (target.format == Format::kSarif && count > kSarifResultLimit) {
    log_warning(
        fmt::format("the SARIF report holds the worst {} of {} findings, since GitHub refuses more; "
                    "--format json holds all",
                    kSarifResultLimit, count));
  }
  try {
    write_file(target.path, [&](const Sink& sink) { write_report(result, options, sink); });
    return true;
  } catch (const UsageError& error) {
    log_error(error.what());
    return false;
  }
}

}  // namespace jscan::cli
