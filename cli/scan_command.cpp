#include "analysis.hpp"
#include "commands.hpp"
#include "program_options.hpp"
#include "reports.hpp"
#include "selection_options.hpp"

namespace jscan::cli {
namespace {

int run(const Arguments& arguments) {
  const ProgramOptions program = program_options(arguments);
  const Reports reports(arguments, program);
  ScanResult result = analyse_scan(arguments, program);
  leave(reports.write(result));
}

}  // namespace

Command scan_command() {
  return {.name = "scan",
          .summary = "Find bugs in JVM bytecode.",
          .examples = R"(  jscan app.jar
  jscan target/classes --classpath 'target/dependency/*'
  jscan app.jar --rules 'recommended,SECURITY,-EI_*' --fail-on error
  jscan */target/classes --baseline jscan.baseline --report sarif=jscan.sarif
  git diff origin/main... | jscan target/classes --changed-lines -

Exit status: 0 if nothing reached --fail-on, 1 if something did, 2 if something could not be
read, analysed or written, or for bad usage.
)",
          .operands = &kInputs,
          .groups = {program_group(), selection_group(), new_findings_group(), report_group(), general_group()},
          .run = run};
}

}  // namespace jscan::cli
