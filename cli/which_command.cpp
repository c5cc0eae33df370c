#include <algorithm>

#include <fmt/core.h>

#include <jscan/which.hpp>

#include "analysis.hpp"
#include "commands.hpp"
#include "launch_options.hpp"
#include "log.hpp"
#include "output_file.hpp"
#include "program_options.hpp"
#include "reports.hpp"

namespace jscan::cli {
namespace {

constexpr Option kNameAndInputs{.name = "name",
                                .value = "NAME INPUT",
                                .help = "A class or a package, and then any jars, wars or ears of the application.",
                                .repeats = true,
                                .configurable = false};
constexpr Option kSplitPackages{.name = "split-packages",
                                .help = "In place of a name: list every package that lies in several entries.",
                                .configurable = false};
constexpr Option kWhichFormat{
    .name = "format", .value = "F", .help = "The default is text.", .choices = "text|json", .configurable = false};

int run(const Arguments& given) {
  const bool lists_all = given.is_set(kSplitPackages);
  const Values& words = given.all(kNameAndInputs);
  if (!lists_all && words.empty()) throw UsageError("name a class or a package, or see --help");
  Arguments arguments = given;
  arguments.values[&kInputs].assign(words.begin() + (lists_all ? 0 : 1), words.end());

  const ProgramOptions program = program_options(arguments, false);
  const std::string path = plain_output_path(arguments, program);
  const Launch launch = launch_from(arguments);
  const Provenances found = lists_all ? split_packages(program, launch) : which(words.front().text, program, launch);
  log_problems(found.problems);
  write_file(path,
             [&](const Sink& sink) { write_provenances(found, arguments.choice(kWhichFormat, "text") == 1, sink); });

  const bool is_supplied = std::any_of(found.answers.begin(), found.answers.end(), [](const Provenance& answer) {
    return std::any_of(answer.suppliers.begin(), answer.suppliers.end(),
                       [](const Supplier& one) { return one.supplied != 0; });
  });
  if (found.answers.empty()) {
    lists_all ? log_info("no package is split")
              : log_error(fmt::format("there is no class or package `{}`", words.front().text));
  }
  return !found.problems.empty() ? kTrouble : lists_all || is_supplied ? kClean : kFindings;
}

}  // namespace

Command which_command() {
  return {.name = "which",
          .summary = "Show where a class or a package comes from, and which copies it hides.",
          .examples = R"(  jscan which org.slf4j.Logger --classpath 'lib/*'
  jscan which javax.annotation shop.war --classpath '/opt/tomcat/lib/*'
  jscan which --split-packages app.jar --classpath 'lib/*'

Exit status: 1 if no loader supplies the name.
)",
          .operands = &kNameAndInputs,
          .groups = {{"What to show", {&kSplitPackages, &kWhichFormat, &kPlainOutput}},
                     {"What to read", {&kClassPath, &kJdk, &kRelease}},
                     deployment_group(),
                     general_group()},
          .run = run};
}

}  // namespace jscan::cli
