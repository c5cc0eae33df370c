// A search for a maximum that starts above zero.
#include <limits>

#include <jscan/detector.hpp>

#include "operands.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kSmallestAsLowest{"MIN_VALUE_AS_LOWEST"};

constexpr Trait kReturnsMaximum{"returns-maximum"};
constexpr Trait kUnwraps{"unwraps-primitive"};

bool is_smallest_positive(ir::Value value) {
  const auto real = value.real();
  return real &&
         (*real == std::numeric_limits<double>::denorm_min() || *real == std::numeric_limits<float>::denorm_min());
}

/// The `x` of `max = Math.max(max, x)`, or of `if (x > max) max = x`.
std::optional<ir::Value> candidate_in(ir::Node use, ir::Phi running) {
  const auto test = use.as<ir::Branch>();
  const bool compares = test ? !test->is_equality() : use.value().is_result_of(kReturnsMaximum);
  if (!compares || !use.block().is_in_loop(running.block())) return std::nullopt;
  const ir::Value other = use.operand(use.operand(0) == running ? 1 : 0);
  return other.is_constant() ? std::nullopt : std::optional(other);
}

/// An element of an array or a collection that the method is given may be any number. What it works out or keeps
/// itself is often a distance, a weight or a time, which is never negative.
bool is_given_number(ir::Value value) {
  if (value.is<ir::Convert>()) value = value.operand(0);
  if (!value.is<ir::ArrayLoad>()) return value.is_result_of(kUnwraps);
  while (value.is<ir::ArrayLoad>()) value = value.operand(0);
  return !value.is<ir::GetField>() && !value.is<ir::NewArray>();
}

void check_start(ir::Phi running, Context& context) {
  if (!is_floating(running) || !running.block().is_loop_head()) return;
  for (const ir::Value start : running.operands()) {
    if (!is_smallest_positive(start)) continue;
    for (const ir::Use use : running.uses()) {
      const std::optional<ir::Value> candidate = candidate_in(use, running);
      if (!candidate) continue;
      context.report(kSmallestAsLowest, start.direct())
          .with("value", start)
          .confidence(is_given_number(*candidate) ? Confidence::kMedium : Confidence::kLow);
      return;
    }
  }
}

}  // namespace

void register_smallest_as_lowest(Registry& registry) { registry.detector({kSmallestAsLowest}).on(check_start); }

}  // namespace jscan::detectors
