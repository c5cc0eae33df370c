#include "filter/useless_suppressions.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include <jscan/rule_selection.hpp>

#include "engine/draft_finding.hpp"
#include "filter/java_names.hpp"
#include "support/text.hpp"

namespace jscan {
namespace {

std::string_view scope_of(const Suppressor& suppressor) {
  if (suppressor.field != nullptr) return "FIELD";
  if (suppressor.method != nullptr) return suppressor.parameter >= 0 ? "METHOD_PARAMETER" : "METHOD";
  return suppressor.is_on_package() ? "PACKAGE" : "CLASS";
}

Finding useless(const Suppressor& suppressor, const Rule& rule) {
  const Class& owner = *suppressor.owner;
  const int line = suppressor.method != nullptr ? suppressor.method->line() : owner.line();
  DraftFinding draft{{.rule = &rule, .confidence = rule.confidence, .place = {&owner, line}}};
  if (suppressor.field != nullptr) draft.name(suppressor.field);
  if (suppressor.method != nullptr) draft.name(suppressor.method);

  std::string place = fmt::format(
      "`{}`", suppressor.is_on_package() ? to_dotted(owner.package()) : short_place(Sketch(draft.sketch).spell_out()));
  if (suppressor.parameter >= 0) place = fmt::format("parameter {} of {}", suppressor.parameter + 1, place);
  const std::string& name = suppressor.name.text();
  draft.values = {{"place", place}, {"rules", name.empty() ? "every rule" : fmt::format("`{}`", name)}};
  return draft.finish().spell_out();
}

// An annotation for a rule that did not run, or for another tool's, may be doing its job elsewhere.
bool ran_all_named(const SuppressedName& name, const Rules& known, const std::set<const Rule*>& ran) {
  const auto is_named = [&](const Rule* rule) { return name.names(*rule); };
  return std::any_of(ran.begin(), ran.end(), is_named) &&
         std::none_of(known.begin(), known.end(),
                      [&](const Rule* rule) { return !ran.contains(rule) && is_named(rule); });
}

}  // namespace

void add_useless(std::span<const Suppressor* const> unused, const std::vector<std::string>& only, ScanResult& result) {
  const Rules known = scan_rules();
  const std::set<const Rule*> ran(result.rules.begin(), result.rules.end());
  std::set<std::string> reported;
  for (const Suppressor* suppressor : unused) {
    const Class& owner = *suppressor->owner;
    const Rule* rule = find_rule(fmt::format("US_USELESS_SUPPRESSION_ON_{}", scope_of(*suppressor)));
    const bool is_copy = suppressor->method != nullptr && suppressor->method->is_synthetic();
    const bool is_generated = !suppressor->is_on_package() && owner.is_generated();
    if (!ran.contains(rule) || is_copy || is_generated || !owner.is_complete() ||
        !covers_class(only, owner.dotted_name()))
      continue;
    if (ran_all_named(suppressor->name, known, ran) && reported.insert(suppressor->identity()).second) {
      result.findings.push_back(useless(*suppressor, *rule));
    }
  }
}

}  // namespace jscan
