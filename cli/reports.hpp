// The options that say where findings go, and what they mean for the exit status.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <jscan/report.hpp>

#include "analysis.hpp"
#include "command.hpp"

namespace jscan::cli {

inline constexpr Option kFormat{.name = "format",
                                .value = "F",
                                .help = "The default is text.",
                                .choices = "text|sarif|json|spotbugs|gitlab|github|html"};
inline constexpr Option kOutput{
    .name = "output", .letter = 'o', .value = "FILE", .help = "Where the report goes. The default is standard output."};
inline constexpr Option kReport{
    .name = "report", .value = "F=FILE", .help = "One more report from the same scan.", .repeats = true};
inline constexpr Option kShowSuppressed{.name = "show-suppressed",
                                        .help = "Show suppressed and baselined findings, which are otherwise counted."};
inline constexpr Option kFailOn{.name = "fail-on",
                                .value = "LEVEL",
                                .help = "The least level that gives exit status 1. The default is warning.",
                                .choices = "error|warning|note|never"};

/// For a command whose output is no report. The `output` of the configuration names a report, so it does not apply.
inline constexpr Option kPlainOutput{.name = "output",
                                     .letter = 'o',
                                     .value = "FILE",
                                     .help = "Where the output goes. The default is standard output.",
                                     .configurable = false};

OptionGroup report_group();

/// Throws `UsageError`, also if writing there would replace something that the command reads.
std::string plain_output_path(const Arguments& arguments, const ProgramOptions& program);

/// Make this before the scan, so that a mistake in the options costs no time and the clock runs.
class Reports {
 public:
  /// Throws `UsageError`.
  Reports(const Arguments& arguments, const ProgramOptions& program);

  /// Writes every report that can be written, then the summary and the timings. Returns the exit status.
  int write(ScanResult& result) const;

 private:
  struct Target {
    Format format;
    std::string path;
  };

  void add(Format format, const std::string& path, const ProgramOptions& program);
  bool write(const ScanResult& result, const Target& target) const;

  const Arguments& arguments_;
  Stopwatch watch_;
  std::vector<Target> targets_;
};

}  // namespace jscan::cli
