#include <algorithm>

#include <jscan/detector.hpp>
#include <jscan/ir/nearby.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kNarrowedBeforeCheck{"EOS_BAD_END_OF_STREAM_CHECK"};
constexpr Trait kReadsOne{"reads-one"};

bool tests_for_end(ir::Node use) {
  const auto branch = use.as<ir::Branch>();
  const std::optional<ir::Condition> condition = branch ? branch->when_true().condition() : std::nullopt;
  return condition && condition->right.integer() == -1;
}

void check_read(ir::Call read, Context& context) {
  // A test of the `int` itself has found the end already.
  if (read.uses().any([](ir::Use use) { return use.is<ir::Branch>(); })) return;
  for (const ir::Use use : read.uses()) {
    const auto narrowed = use.as<ir::Convert>();
    if (!narrowed || (narrowed->target() != 'B' && narrowed->target() != 'C')) continue;
    const bool is_byte = narrowed->target() == 'B';
    const std::vector<ir::Node> uses = ir::few_uses_behind_phis(*narrowed).value_or(std::vector<ir::Node>());
    // A byte that selects a case is one of a few tags, and 0xFF is seldom among them.
    const bool is_tag =
        is_byte && std::any_of(uses.begin(), uses.end(), [](ir::Node one) { return one.is<ir::Switch>(); });
    for (const ir::Node test : uses) {
      if (!tests_for_end(test)) continue;
      context.report(kNarrowedBeforeCheck, test)
          .with("callee", read.callee())
          .with("type", Type::of_primitive(narrowed->target()))
          .with("consequence", is_byte ? "the byte 0xFF looks like the end" : "the end is never seen")
          .confidence(is_tag ? Confidence::kLow : Confidence::kMedium);
    }
  }
}

}  // namespace

void register_narrowed_end_of_stream(Registry& registry) {
  registry.detector({kNarrowedBeforeCheck}).on(kReadsOne, check_read);
}

}  // namespace jscan::detectors
