#include <fmt/core.h>

#include <jscan/spelling.hpp>

#include "analysis.hpp"
#include "commands.hpp"
#include "launch_options.hpp"
#include "log.hpp"
#include "output_file.hpp"
#include "program_options.hpp"
#include "reports.hpp"
#include "selection_options.hpp"

namespace jscan::cli {
namespace {

constexpr Option kLink{.name = "link", .help = "Record the findings of `jscan link`.", .configurable = false};

int run(const Arguments& arguments) {
  const Stopwatch watch;
  const ProgramOptions program = program_options(arguments);
  const std::string path = plain_output_path(arguments, program);
  const ScanResult result =
      arguments.is_set(kLink) ? analyse_linkage(arguments, program) : analyse_scan(arguments, program);
  if (result.class_count == 0 && !result.problems.empty()) return kTrouble;  // The old baseline is worth more.

  write_file(path, [&](const Sink& sink) { sink(baseline_text(result)); });
  log_info(fmt::format("recorded {} of {}", counted(Tally(result).of(Suppression::kNone), "finding"),
                       counted(result.class_count, "class", "classes")));
  print_timings(arguments, result, watch.seconds());
  leave(result.problems.empty() ? kClean : kTrouble);
}

}  // namespace

Command baseline_command() {
  return {.name = "baseline",
          .summary = "Record today's findings, so that only new ones fail.",
          .examples = R"(  jscan baseline target/classes -o jscan.baseline
  jscan target/classes --baseline jscan.baseline
)",
          .operands = &kInputs,
          .groups = {program_group(),
                     selection_group(),
                     {"Output", {&kPlainOutput, &kTimings}},
                     {"Linkage", {&kLink}},
                     deployment_group(),
                     access_group(),
                     general_group()},
          .run = run};
}

}  // namespace jscan::cli
