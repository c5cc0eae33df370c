#include <jscan/analysis/nullness.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kLoadOfKnownNull{"NP_LOAD_OF_KNOWN_NULL_VALUE"};

void check_uses(ir::Branch branch, Context& context) {
  const std::optional<ir::Value> tested = branch.null_tested();
  if (!tested || tested->is_inline() || tested->is_null() || branch.is_in_assertion()) return;
  const ir::Block if_null = branch.when_equal().to();
  for (const ir::Use use : tested->uses()) {
    // Using it, or testing it again, is what other rules report.
    if (!if_null.dominates(use.block()) || use.is<ir::View<ir::Op::kPhi, ir::Op::kBranch, ir::Op::kInstanceOf>>())
      continue;
    if (const auto used = use.dereferenced(); used && used->same_as(*tested)) continue;
    if (!context.analysis<Nullness>().at(*tested, use).is_null()) continue;
    // A needless test finds no null.
    if (context.analysis<Nullness>().at(*tested, branch).is_non_null()) return;
    const Report report =
        context.report(kLoadOfKnownNull, use).with("value", *tested).note(branch, "compared with null here");
    // `if (x == null) return x;` is a common way to say `return null`.
    if (use.is<ir::Return>()) report.confidence(Confidence::kLow);
  }
}

}  // namespace

void register_known_null_load(Registry& registry) { registry.detector({kLoadOfKnownNull}).on(check_uses); }

}  // namespace jscan::detectors
