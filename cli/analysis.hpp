// What every command with findings does between reading its options and writing its output.
#pragma once

#include <chrono>
#include <functional>

#include <jscan/scan.hpp>
#include <jscan/selection.hpp>

#include "command.hpp"

namespace jscan::cli {

inline constexpr Option kTimings{.name = "timings", .help = "Print the time and counts of each phase and detector."};

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Runs `find`, which is `scan` or the like, with a progress bar. Then selects the findings, and logs the problems,
/// the missing classes and the unused filter entries. Throws `UsageError`.
ScanResult analyse(const Arguments& arguments, const ProgramOptions& program, const Selection& selection,
                   const std::function<ScanResult(const ScanOptions&)>& find);

/// `analyse` for a scan, with the rules that the options name.
ScanResult analyse_scan(const Arguments& arguments, ProgramOptions program);

/// Logs an error for each problem.
void log_problems(const std::vector<Problem>& problems);

/// To standard error, if `--timings` asks for it.
void print_timings(const Arguments& arguments, const ScanResult& result, double total_seconds);

}  // namespace jscan::cli
