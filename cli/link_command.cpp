#include "commands.hpp"
#include "launch_options.hpp"
#include "program_options.hpp"
#include "reports.hpp"
#include "selection_options.hpp"

namespace jscan::cli {
namespace {

int run(const Arguments& arguments) {
  const ProgramOptions program = program_options(arguments);
  const Reports reports(arguments, program);
  ScanResult result = analyse_linkage(arguments, program);
  leave(reports.write(result));
}

}  // namespace

Command link_command() {
  return {.name = "link",
          .summary = "Tell whether a program will load and link at run time.",
          .examples = R"(  jscan link app.jar --classpath 'lib/*'
  jscan link shop.war --classpath '/opt/tomcat/lib/*' --jdk /usr/lib/jvm/java-21
  jscan link app.jar --module-path mods --add-opens java.base/java.lang=com.acme.app
  jscan link plugin.jar --parent host.jar --child-first --native libcodec.so

An error is a reference that the application can reach, and that nothing guards.
)",
          .operands = &kInputs,
          .groups = {program_group(), deployment_group(), access_group(), selection_group(), new_findings_group(),
                     report_group(), general_group()},
          .run = run};
}

}  // namespace jscan::cli
