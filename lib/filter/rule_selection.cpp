#include <jscan/rule_selection.hpp>

#include <fnmatch.h>

#include <algorithm>
#include <iterator>

#include <fmt/core.h>
#include <tsl/robin_set.h>

#include <jscan/error.hpp>
#include <jscan/spelling.hpp>
#include <jscan/strings.hpp>

namespace jscan {
namespace {

bool is_named(const Rule& rule, const std::string& lower) {
  if (lower == "*") return true;
  if (lower == "recommended") return rule.recommended;
  if (lower == "spotbugs") return rule.spotbugs;
  if (lower.find_first_of("*?[") == std::string::npos) {
    return equals_ignoring_case(rule.id, lower) || equals_ignoring_case(rule.category, lower);
  }
  return fnmatch(lower.c_str(), lower_case(rule.id).c_str(), 0) == 0;
}

}  // namespace

Rules scan_rules() {
  Rules rules;
  for (const Rule& rule : builtin_rules()) {
    if (!rule.id.starts_with("LINK_")) rules.push_back(&rule);
  }
  return rules;
}

std::vector<std::string_view> sets_of(const Rule& rule) {
  std::vector<std::string_view> sets;
  if (rule.recommended) sets.emplace_back("recommended");
  if (rule.spotbugs) sets.emplace_back("spotbugs");
  return sets;
}

Rules rules_named(std::string_view name, const Rules& available) {
  const std::string lower = lower_case(name);
  Rules named;
  std::copy_if(available.begin(), available.end(), std::back_inserter(named),
               [&](const Rule* rule) { return is_named(*rule, lower); });
  if (!named.empty()) return named;

  const auto& all = builtin_rules();
  if (std::any_of(all.begin(), all.end(), [&](const Rule& rule) { return is_named(rule, lower); })) {
    throw UsageError(fmt::format("`{}` names only rules of another command", name));
  }
  std::vector<std::string_view> known{"recommended", "spotbugs"};
  for (const Rule* rule : available) known.insert(known.end(), {rule->category, rule->id});
  throw UsageError(fmt::format("`{}` names no rule, category or set{}", name, suggestion(name, known)));
}

Rules amend_rules(const Rules& start, std::string_view list, const Rules& available) {
  tsl::robin_set<const Rule*> chosen(start.begin(), start.end());
  for (const std::string_view item : split(list, kRuleSeparators)) {
    const bool removes = item.starts_with('-');
    for (const Rule* rule : rules_named(item.substr(removes ? 1 : 0), available)) {
      if (removes) {
        chosen.erase(rule);
      } else {
        chosen.insert(rule);
      }
    }
  }
  Rules rules;
  std::copy_if(available.begin(), available.end(), std::back_inserter(rules),
               [&](const Rule* rule) { return chosen.contains(rule); });
  return rules;
}

Rules select_rules(std::string_view list, const Rules& available, const Rules& defaults) {
  Rules rules = amend_rules(trimmed(list).starts_with('-') ? defaults : Rules(), list, available);
  if (rules.empty()) throw UsageError(fmt::format("`{}` selects no rule", list));
  return rules;
}

}  // namespace jscan
