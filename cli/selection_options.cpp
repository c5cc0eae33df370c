#include "selection_options.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include <jscan/strings.hpp>
#include <jscan/user_rules.hpp>

#include "log.hpp"
#include "program_options.hpp"

namespace jscan::cli {
namespace {

bool holds(const Rules& rules, const Rule* rule) { return std::find(rules.begin(), rules.end(), rule) != rules.end(); }

std::string joined(const Values& lists) {
  std::string text;
  for (const Value& list : lists) text.append(text.empty() ? "" : ",").append(list.text);
  return text;
}

// Puts the option's name, or its line in the configuration, before the library's message.
Rules blaming(const Value& value, const auto& select) {
  try {
    return select();
  } catch (const UsageError& error) {
    value.reject(error.what());
  }
}

// One configuration serves all commands, so each passes over the items that name only the rules of others.
// Nothing if those were all.
std::optional<std::string> own_part_of(const std::string& list, const RuleChoice& choice) {
  const Rules all = every_rule(choice);
  const auto is_available = [&](const Rule* rule) { return holds(choice.available, rule); };
  const std::vector<std::string_view> items = split(list, kRuleSeparators);
  std::string own;
  for (const std::string_view item : items) {
    const Rules named = rules_named(item.substr(item.starts_with('-') ? 1 : 0), all);
    if (std::any_of(named.begin(), named.end(), is_available)) own.append(own.empty() ? "" : ",").append(item);
  }
  return own.empty() && !items.empty() ? std::nullopt : std::optional(own);
}

Confidence confidence_of(const Value& value) {
  return static_cast<Confidence>(value.index_in(kMinConfidence.choices) + 1);
}

// One configuration serves all commands, so it may name any rule. Of two names for a rule, the narrower decides.
void set_levels(const Section& section, const Rules& all, Policy& policy) {
  std::vector<std::pair<Rules, Level>> entries;
  for (const auto& entry : section.levels) {
    entries.emplace_back(blaming(entry.second, [&] { return rules_named(entry.first, all); }),
                         static_cast<Level>(entry.second.index_in(kLevelChoices)));
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [](const auto& left, const auto& right) { return left.first.size() > right.first.size(); });
  for (const auto& [rules, level] : entries) {
    for (const Rule* rule : rules) policy.levels[rule] = level;
  }
}

// Each section amends the policy of the nearest one that encloses it.
void apply_sections(std::vector<Section> sections, const RuleChoice& choice, Selection& selection) {
  if (sections.empty()) return;
  const Rules all = every_rule(choice);
  std::stable_sort(sections.begin(), sections.end(),
                   [](const Section& left, const Section& right) { return left.package < right.package; });
  for (const Section& section : sections) {
    Policy policy = policy_for(selection, section.package);
    if (!section.rules.empty()) {
      policy.rules =
          blaming(section.rules.back(), [&] { return amend_rules(policy.rules, joined(section.rules), all); });
      std::erase_if(policy.rules, [&](const Rule* rule) { return !holds(choice.available, rule); });
    }
    if (!section.min_confidence.empty()) policy.min_confidence = confidence_of(section.min_confidence.back());
    set_levels(section, all, policy);
    (section.package.empty() ? selection.policy : selection.package_policies[section.package]) = std::move(policy);
  }
}

void add_filters(const Values& files, Filter::Kind kind, Selection& selection) {
  for (const Value& file : files) {
    for (const Problem& warning : selection.filters.emplace_back(read_text_file(file.path()), kind).warnings()) {
      log_warning(warning.place + ": " + warning.cause);
    }
  }
}

}  // namespace

OptionGroup selection_group() {
  return {"Which findings count", {&kRules, &kRulePack, &kPlugin, &kMinConfidence, &kExclude, &kInclude, &kSourceRoot}};
}

OptionGroup new_findings_group() { return {"Only what is new", {&kBaseline, &kChangedLines}}; }

std::shared_ptr<const UserRules> user_rules_from(const Arguments& arguments) {
  if (arguments.all(kRulePack).empty() && arguments.all(kPlugin).empty()) return nullptr;
  const auto rules = std::make_shared<UserRules>();
  for (const Value& folder : arguments.all(kRulePack)) rules->add_pack(folder.path());
  for (const Value& library : arguments.all(kPlugin)) rules->add_plugin(library.path());
  return rules;
}

RuleChoice scan_rule_choice(const Arguments& arguments) {
  RuleChoice choice{scan_rules(), {}, user_rules_from(arguments)};
  if (choice.user_rules) {
    const Rules& added = choice.user_rules->rules();
    choice.available.insert(choice.available.end(), added.begin(), added.end());
  }
  choice.defaults = choice.available;
  std::erase_if(choice.defaults, [](const Rule* rule) { return !rule->recommended; });
  return choice;
}

Rules every_rule(const RuleChoice& choice) {
  Rules all = choice.available;
  for (const Rule& rule : builtin_rules()) {
    if (!holds(choice.available, &rule)) all.push_back(&rule);
  }
  if (choice.user_rules) {
    for (const Rule* rule : choice.user_rules->rules()) {
      if (!holds(choice.available, rule)) all.push_back(rule);
    }
  }
  std::sort(all.begin(), all.end(), [](const Rule* left, const Rule* right) { return left->id < right->id; });
  return all;
}

Rules chosen_rules(const Values& lists, const RuleChoice& choice) {
  if (lists.empty()) return choice.defaults;
  return blaming(lists.back(), [&] {
    const std::optional<std::string> list =
        lists.back().is_configured ? own_part_of(joined(lists), choice) : joined(lists);
    return list ? select_rules(*list, choice.available, choice.defaults) : choice.defaults;
  });
}

Selection selection_from(const Arguments& arguments, const RuleChoice& choice) {
  Selection selection;
  selection.policy.rules = chosen_rules(arguments.all(kRules), choice);
  if (const Value* least = arguments.last(kMinConfidence)) selection.policy.min_confidence = confidence_of(*least);
  apply_sections(arguments.sections, choice, selection);
  for (const Value& root : arguments.all(kSourceRoot)) {
    for (const std::string_view folder : split(root.text, ":")) selection.sources.roots.push_back(root.path(folder));
  }
  selection.sources.threads = thread_count(arguments);
  add_filters(arguments.all(kExclude), Filter::Kind::kExclude, selection);
  add_filters(arguments.all(kInclude), Filter::Kind::kInclude, selection);
  if (const Value* file = arguments.last(kBaseline)) selection.baseline.emplace(read_text_file(file->path()));
  if (const Value* file = arguments.last(kChangedLines)) {
    const TextFile diff = read_text_file(file->path());
    if (trimmed(diff.text).empty()) log_warning(diff.name + ": the diff is empty, so no finding is shown");
    selection.changed_lines.emplace(diff);
  }
  return selection;
}

}  // namespace jscan::cli
