#include <algorithm>

#include <fmt/core.h>

#include <jscan/spelling.hpp>
#include <jscan/strings.hpp>

#include "commands.hpp"
#include "config.hpp"
#include "output_file.hpp"
#include "selection_options.hpp"

namespace jscan::cli {
namespace {

constexpr Option kId{.name = "id", .value = "ID", .help = "A rule, as a finding names it.", .configurable = false};

const Rule& rule_for(const std::string& id, const Rules& rules) {
  std::vector<std::string_view> ids;
  for (const Rule* rule : rules) {
    if (equals_ignoring_case(rule->id, trimmed(id))) return *rule;
    ids.push_back(rule->id);
  }
  const std::string hint = suggestion(id, ids);
  throw UsageError(fmt::format("there is no rule `{}`{}", id, hint.empty() ? "; `jscan rules` lists them" : hint));
}

int run(const Arguments& arguments) {
  const Value* id = arguments.last(kId);
  if (id == nullptr) throw UsageError("name a rule; `jscan rules` lists them");
  const RuleChoice choice = scan_rule_choice(arguments);
  const Rule& rule = rule_for(id->text, every_rule(choice));

  const Finding typical{.rule = &rule, .confidence = rule.confidence};
  std::string facts = fmt::format("{}: {}, {} confidence, rank {} ({})", rule.id, rule.category,
                                  name_of(rule.confidence), typical.rank(), name_of(typical.level()));
  if (rule.cwe != 0) facts += fmt::format(", CWE-{}", rule.cwe);
  std::string sets;
  for (const std::string_view set : sets_of(rule)) sets.append(sets.empty() ? "" : ", ").append(set);
  print(fmt::format("{}\nSets: {}\n\n{}\n", facts, sets.empty() ? "none" : sets, trimmed(rule.page)));
  return kClean;
}

}  // namespace

Command explain_command() {
  return {.name = "explain",
          .summary = "Print a rule's page.",
          .examples = "  jscan explain NP_NULL_ON_SOME_PATH\n",
          .operands = &kId,
          .groups = {{"Options", {&kRulePack, &kPlugin, &kConfig, &kNoConfig}}},
          .run = run};
}

}  // namespace jscan::cli
