#include <jscan/analysis/path_walk.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kEqualsNull{"NP_EQUALS_SHOULD_HANDLE_NULL_ARGUMENT"};

void check_equals(const Method& method, Context& context) {
  const ir::Graph* graph = method.body();
  if (method.is_static() || graph == nullptr || !context.facts().summary(method).has(Effect::kDereferences, 1)) return;
  const PathEnds ends = context.analysis<PathWalk>().if_null(graph->parameter(0));
  if (ends.failures.empty()) return;
  const Report report = context.report(kEqualsNull, ends.failures.front().node).with("method", method);
  // A key that its outer class keeps to itself may never meet null.
  if (method.owner().is_nested() && !method.owner().is_exported()) report.confidence(Confidence::kLow);
}

}  // namespace

void register_equals_fails_on_null(Registry& registry) {
  registry.detector({kEqualsNull}).on("*#equals(java.lang.Object)", check_equals);
}

}  // namespace jscan::detectors
