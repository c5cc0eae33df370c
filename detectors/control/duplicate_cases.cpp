// Cases of a switch that do the same.
#include <algorithm>
#include <vector>

#include <jscan/detector.hpp>

#include "arm.hpp"
#include "switch_layout.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kDuplicateCases{"DB_DUPLICATE_SWITCH_CLAUSES"};

/// A table of constants repeats itself by nature.
bool is_table_entry(const Arm& arm) {
  return arm.nodes().all([](ir::Node node) {
    return !does_work(node) || node.is<ir::Constant>() || node.is<ir::GetField>() || node.is<ir::Store>() ||
           node.is<ir::Return>();
  });
}

void check_cases(ir::Switch choice, Context& context) {
  // Each pattern binds a variable of its own, so its cases cannot be merged.
  if (choice.form() == ir::Switch::Form::kPattern) return;
  struct Entry {
    std::uint64_t fingerprint;
    ir::Node first;
  };
  std::vector<Entry> entries;
  const SwitchLayout layout(choice);
  for (const ir::Block start : layout.targets()) {
    const auto first = first_work(start);
    if (!first || !start.in().only() || start == choice.default_edge().to() || is_table_entry(Arm(start))) continue;
    if (const auto fingerprint = Arm(start).fingerprint()) entries.push_back({*fingerprint, *first});
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry& a, const Entry& b) { return a.fingerprint < b.fingerprint; });

  // The engine sorts findings by their place, so the order of the groups does not show.
  for (std::size_t i = 1; i < entries.size(); ++i) {
    const auto is_like_previous = [&](std::size_t at) {
      return entries[at].fingerprint == entries[at - 1].fingerprint;
    };
    if (!is_like_previous(i) || (i > 1 && is_like_previous(i - 1))) continue;
    context.report(kDuplicateCases, entries[i - 1].first).note(entries[i].first, "the same code again");
  }
}

}  // namespace

void register_duplicate_cases(Registry& registry) { registry.detector({kDuplicateCases}).on(check_cases); }

}  // namespace jscan::detectors
