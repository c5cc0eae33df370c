// An order that is given by a difference which does not fit an `int`.
#include <algorithm>

#include <jscan/analysis/call_site.hpp>
#include <jscan/analysis/ranges.hpp>
#include <jscan/analysis/value_flow.hpp>
#include <jscan/detector.hpp>

#include "operands.hpp"
#include "orderings.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kOverflowingComparator{"OVERFLOWING_COMPARATOR"};

constexpr Trait kSpreadsWidely{"spreads-widely"};
constexpr Trait kUnwraps{"unwraps-primitive"};

/// Counts, keys and durations mostly lie close together, whatever their type. Dates and the sizes of files do not, and
/// an order of all `Integer`s or `Long`s has to cope with any.
bool spreads_widely(ir::Value value, const Facts& facts) {
  // An `Integer` that only breaks a tie is mostly an index.
  const bool breaks_tie = value.kind() == ir::Kind::kInt && value.graph().has<ir::Branch>();
  if (value.is_result_of(kUnwraps) && value.operand(0).is<ir::Parameter>() && !breaks_tie) return true;
  if (value.kind() == ir::Kind::kInt) {
    // An identity hash, which any other class may have, is not negative on the common JVMs.
    const auto object = receiver_behind(value, "*#hashCode()");
    return object && object->type().is("java.lang.String");
  }
  return std::ranges::any_of(origins_of(value, facts),
                             [](const Origin& origin) { return origin.value.is_result_of(kSpreadsWidely); });
}

std::optional<Confidence> risk_of(ir::Value result, const Facts& facts) {
  const auto difference = (result.is<ir::Convert>() ? result.operand(0) : result).as<ir::Subtract>();
  if (!difference || difference->left().is_constant() || difference->right().is_constant()) return std::nullopt;
  if (is_floating(*difference)) return Confidence::kMedium;

  const Range exact =
      compute(ir::Operator::kSubtract, ir::Kind::kLong, range_of(difference->left()), range_of(difference->right()));
  if (Range::of_type('I').contains(exact)) return std::nullopt;
  return spreads_widely(difference->left(), facts) ? Confidence::kMedium : Confidence::kLow;
}

void check_result(ir::Return exit, Context& context) {
  const std::optional<ir::Value> returned = exit.graph().has<ir::Binary>() ? exit.returned() : std::nullopt;
  if (!returned || returned->kind() != ir::Kind::kInt || !defines_ordering(context.method(), context.facts())) return;
  for (const ir::Value result : ir::sources(*returned)) {
    if (const auto risk = risk_of(result, context.facts())) {
      context.report(kOverflowingComparator, result).confidence(*risk);
    }
  }
}

}  // namespace

void register_overflowing_comparator(Registry& registry) {
  registry.detector({kOverflowingComparator}).on(check_result);
}

}  // namespace jscan::detectors
