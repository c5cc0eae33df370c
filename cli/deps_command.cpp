#include <fmt/core.h>

#include <jscan/dependencies.hpp>
#include <jscan/spelling.hpp>

#include "analysis.hpp"
#include "commands.hpp"
#include "launch_options.hpp"
#include "log.hpp"
#include "output_file.hpp"
#include "program_options.hpp"
#include "reports.hpp"

namespace jscan::cli {
namespace {

constexpr Option kBy{.name = "by",
                     .value = "UNIT",
                     .help = "The default is package, and with --closure class.",
                     .choices = "class|package|jar|module",
                     .configurable = false};
constexpr Option kTransitive{
    .name = "transitive", .help = "Follow the inputs into their dependencies.", .configurable = false};
constexpr Option kJdkModules{.name = "jdk-modules",
                             .help = "List the JDK's modules that are needed, for jlink --add-modules.",
                             .configurable = false};
constexpr Option kUnused{.name = "unused", .help = "List the dependencies that nothing uses.", .configurable = false};
constexpr Option kClosure{.name = "closure",
                          .value = "CLASS",
                          .help = "List all that must come along if the class is moved or copied.",
                          .repeats = true,
                          .configurable = false};
constexpr Option kDepsFormat{.name = "format",
                             .value = "F",
                             .help = "The default is text; dot is another name for graphviz.",
                             .choices = "text|json|graphviz|dot",
                             .configurable = false};

DependencyView view_from(const Arguments& arguments) {
  if (arguments.is_set(kUnused) && (arguments.is_set(kJdkModules) || arguments.last(kClosure) != nullptr)) {
    throw UsageError("--unused goes with neither --jdk-modules nor --closure");
  }
  if (arguments.is_set(kJdkModules)) return DependencyView::kJdkModules;
  if (arguments.is_set(kUnused)) return DependencyView::kUnused;
  return arguments.last(kClosure) != nullptr ? DependencyView::kNodesOutsideJdk : DependencyView::kEdges;
}

int run(const Arguments& arguments) {
  const DependencyView view = view_from(arguments);
  const bool is_closure = arguments.last(kClosure) != nullptr;
  const ProgramOptions program = program_options(arguments, !is_closure);
  const std::string path = plain_output_path(arguments, program);
  DependencyQuery query{static_cast<Granularity>(arguments.choice(kBy, is_closure ? "class" : "package")),
                        arguments.is_set(kTransitive) || view != DependencyView::kEdges};
  for (const Value& name : arguments.all(kClosure)) query.closure_of.push_back(name.text);

  const Dependencies found = find_dependencies(program, query, launch_from(arguments));
  log_problems(found.problems);
  if (view == DependencyView::kJdkModules && found.jdk_modules.empty() && found.problems.empty()) {
    throw UsageError("--jdk-modules needs a JDK that has modules; pass --jdk with Java 9 or later");
  }
  if (!found.missing_classes.empty()) {
    log_warning(
        fmt::format("{} missing (-v lists them)", counted(found.missing_classes.size(), "class is", "classes are")));
  }
  for (const std::string& name : found.missing_classes) log_detail("missing: " + name);
  const auto format = static_cast<DependencyFormat>(std::min<std::size_t>(arguments.choice(kDepsFormat, "text"), 2));
  write_file(path, [&](const Sink& sink) { write_dependencies(found, format, view, sink); });
  leave(found.problems.empty() ? kClean : kTrouble);
}

}  // namespace

Command deps_command() {
  return {
      .name = "deps",
      .summary = "Show what depends on what.",
      .examples = R"(  jscan deps app.jar --classpath 'lib/*' --by jar --transitive
  jscan deps app.jar --format graphviz | dot -Tsvg > packages.svg
  jlink --add-modules $(jscan deps app.jar --classpath 'lib/*' --jdk-modules) --output runtime
  jscan deps shop.war --unused
  jscan deps app.jar --closure com.acme.Orders
)",
      .operands = &kInputs,
      .groups = {{"What to show", {&kBy, &kTransitive, &kJdkModules, &kUnused, &kClosure, &kDepsFormat, &kPlainOutput}},
                 program_group(),
                 deployment_group(),
                 general_group()},
      .run = run};
}

}  // namespace jscan::cli
