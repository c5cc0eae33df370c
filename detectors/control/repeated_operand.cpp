// A variable on both sides of an operation that is pointless for equal operands.
#include <jscan/detector.hpp>

#include "../arithmetic/operands.hpp"
#include "assignments.hpp"
#include "operation_key.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kLocalComparison{"SA_LOCAL_SELF_COMPARISON"};
constexpr RuleId kFieldComparison{"SA_FIELD_SELF_COMPARISON"};
constexpr RuleId kLocalComputation{"SA_LOCAL_SELF_COMPUTATION"};
constexpr RuleId kFieldComputation{"SA_FIELD_SELF_COMPUTATION"};

constexpr Trait kTestsOperandsEqual{"tests-operands-equal"};
constexpr Trait kReturnsOrdering{"returns-ordering"};
constexpr Trait kUnwraps{"unwraps-primitive"};

using PointlessOnEquals = ir::BinaryOf<ir::Operator::kSubtract, ir::Operator::kDivide, ir::Operator::kRemainder,
                                       ir::Operator::kAnd, ir::Operator::kOr, ir::Operator::kXor>;

/// The local or field that both operands name, perhaps behind the same conversion, unboxing or `length`.
/// Two variables that happen to hold one value do not count.
std::optional<ir::Value> repeated_variable(ir::Value left, ir::Value right, int depth = 3) {
  if (left.op() != right.op() || depth == 0) return std::nullopt;
  if (!left.is_inline() || !right.is_inline()) {
    if (left != right) return std::nullopt;
    if (left.direct() == right.direct()) return left;
    const auto variable = left.variable();
    return variable && is_read_from_slot(right, variable->slot) ? std::optional(left) : std::nullopt;
  }
  if (left == right || left.number() != right.number() || operation_key(left) != operation_key(right)) return {};
  if (left.is<ir::GetField>()) return is_same_field(left, right) ? std::optional(left) : std::nullopt;
  if (left.operand_count() != 1) return std::nullopt;
  return repeated_variable(left.operand(0), right.operand(0), depth - 1);
}

/// What the message names: for `box.width() - box.width()` that is the width, and not the box.
ir::Value shown(ir::Value operand, ir::Value variable) {
  const bool is_property = operand.is<ir::Call>() && operand.is_inline() && !operand.is_result_of(kUnwraps);
  return is_property ? operand : variable;
}

void report_self_comparison(ir::Node place, ir::Value variable, Context& context) {
  context.report(variable.is_inline() ? kFieldComparison : kLocalComparison, place)
      .with("value", shown(place.operand(place.operand_count() - 1), variable));
}

void check_comparison(ir::Branch branch, Context& context) {
  // NaN differs from itself, and this is a way to test for it.
  if (is_floating(branch.left()) && branch.is_equality()) return;
  if (const auto variable = repeated_variable(branch.left(), branch.right())) {
    report_self_comparison(branch, *variable, context);
  }
}

void check_comparing_call(ir::Call call, Context& context) {
  const std::size_t count = call.operand_count();
  const auto variable = count >= 2 ? repeated_variable(call.operand(count - 2), call.operand(count - 1)) : std::nullopt;
  // A test passes the result to an assertion, and a sorted collection drops it once the key has proved comparable.
  if (variable && call.uses().any([](ir::Node use) { return !use.is<ir::Call>(); })) {
    report_self_comparison(call, *variable, context);
  }
}

void check_computation(PointlessOnEquals binary, Context& context) {
  // `x - x` tells infinities from finite numbers.
  const auto variable = is_floating(binary.left()) ? std::nullopt : repeated_variable(binary.left(), binary.right());
  if (!variable) return;
  context.report(variable->is_inline() ? kFieldComputation : kLocalComputation, binary)
      .with("value", shown(binary.left(), *variable))
      .with("operator", ir::symbol(binary.operation()));
}

}  // namespace

void register_repeated_operand(Registry& registry) {
  registry.detector({kLocalComparison, kFieldComparison})
      .on(check_comparison)
      .on(kTestsOperandsEqual, check_comparing_call)
      .on(kReturnsOrdering, check_comparing_call);
  registry.detector({kLocalComputation, kFieldComputation}).on(check_computation);
}

}  // namespace jscan::detectors
