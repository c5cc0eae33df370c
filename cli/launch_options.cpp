#include "launch_options.hpp"

#include <jscan/strings.hpp>

#include "analysis.hpp"
#include "program_options.hpp"
#include "selection_options.hpp"

namespace jscan::cli {
namespace {

constexpr Option kParent{.name = "parent",
                         .value = "A:B",
                         .help = "The entries of one loader above the application's, outermost first.",
                         .repeats = true};
constexpr Option kChildFirst{
    .name = "child-first",
    .help = "The application's loader looks at its own entries first, as in a servlet container."};
constexpr Option kModulePath{.name = "module-path",
                             .letter = 'p',
                             .value = "A:B",
                             .help = "Modules, and folders of them. An input with a descriptor is then a module too.",
                             .repeats = true};
constexpr Option kAddModules{.name = "add-modules",
                             .value = "M,N",
                             .help = "Modules to resolve although nothing requires them.",
                             .repeats = true};
constexpr Option kAddExports{.name = "add-exports",
                             .value = "M/P=TO",
                             .help = "As for java: java.base/sun.nio.ch=ALL-UNNAMED.",
                             .repeats = true};
constexpr Option kAddOpens{
    .name = "add-opens", .value = "M/P=TO", .help = "As for java: java.base/java.lang=ALL-UNNAMED.", .repeats = true};
constexpr Option kAddReads{
    .name = "add-reads", .value = "M=TO", .help = "As for java: com.acme=java.sql.", .repeats = true};

std::vector<std::string> words_of(const Values& values, std::string_view separators) {
  std::vector<std::string> words;
  for (const Value& value : values) {
    for (const std::string_view word : split(value.text, separators)) words.emplace_back(word);
  }
  return words;
}

}  // namespace

OptionGroup deployment_group() { return {"Loaders and modules", {&kParent, &kChildFirst, &kModulePath, &kAddModules}}; }

OptionGroup access_group() { return {"Access", {&kAddExports, &kAddOpens, &kAddReads, &kNative}}; }

Launch launch_from(const Arguments& arguments) {
  Launch launch{.is_child_first = arguments.is_set(kChildFirst),
                .module_path = class_path(arguments.all(kModulePath)),
                .add_modules = words_of(arguments.all(kAddModules), ","),
                .add_exports = words_of(arguments.all(kAddExports), " "),
                .add_opens = words_of(arguments.all(kAddOpens), " "),
                .add_reads = words_of(arguments.all(kAddReads), " "),
                .native_libraries = class_path(arguments.all(kNative))};
  for (const Value& parent : arguments.all(kParent)) launch.parents.push_back(class_path({parent}));
  return launch;
}

ScanResult analyse_linkage(const Arguments& arguments, const ProgramOptions& program) {
  const Launch launch = launch_from(arguments);
  return analyse(arguments, program,
                 selection_from(arguments, {link_rules(), link_rules(), user_rules_from(arguments)}),
                 [&](const ScanOptions& options) { return check_linkage(options, launch); });
}

}  // namespace jscan::cli
