// Arithmetic whose result is known without it.
#include <jscan/analysis/named_constants.hpp>
#include <jscan/detector.hpp>

#include "operands.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kRemainderByOne{"INT_BAD_REM_BY_1"};
constexpr RuleId kVacuousBitOperation{"INT_VACUOUS_BIT_OPERATION"};
constexpr RuleId kInvalidMinMax{"DM_INVALID_MIN_MAX"};
constexpr RuleId kFractionToInt{"RV_01_TO_INT"};
constexpr RuleId kUnnecessaryMath{"UM_UNNECESSARY_MATH"};

constexpr Trait kReturnsMinimum{"returns-minimum"};
constexpr Trait kReturnsMaximum{"returns-maximum"};
constexpr Trait kReturnsRandomFraction{"returns-random-fraction"};
constexpr Trait kReturnsBelowArgument{"returns-below-argument"};
constexpr Trait kTrivialForConstant{"trivial-for-constant"};
constexpr Trait kTrivialForZero{"trivial-for-zero"};
constexpr Trait kTrivialForOne{"trivial-for-one"};

void check_remainder_by_one(ir::Remainder remainder, Context& context) {
  if (remainder.right().integer() != 1 || !is_literal(remainder.right())) return;
  const Report report = context.report(kRemainderByOne, remainder).with("value", remainder.left());
  // The 1 may be a setting: a named constant, or the interval at which a loop reports.
  const bool counts_rounds = remainder.left().is<ir::Phi>() && remainder.left().block().is_loop_head();
  if (counts_rounds || count_names_in_scope(remainder.right(), context.current_class()) != 0)
    report.confidence(Confidence::kLow);
}

void check_neutral_bits(ir::BinaryOf<ir::Operator::kAnd, ir::Operator::kOr, ir::Operator::kXor> binary,
                        Context& context) {
  const std::int64_t neutral = binary.is<ir::And>() ? -1 : 0;
  for (const std::size_t side : {0, 1}) {
    if (binary.operand(side).integer() != neutral || !is_literal(binary.operand(side))) continue;
    // A flag or a tag that happens to be 0 is often named for clarity.
    context.report(kVacuousBitOperation, binary)
        .with("value", binary.operand(1 - side))
        .with("operator", ir::symbol(binary.operation()))
        .with("constant", neutral)
        .confidence(neutral == 0 ? Confidence::kLow : Confidence::kMedium);
    return;
  }
}

std::optional<WithConstant> bound_of(ir::Call call) {
  return call.argument_count() == 2 ? split_constant(call.argument(0), call.argument(1)) : std::nullopt;
}

bool is_below(ir::Value first, ir::Value second) {
  if (first.integer() && second.integer()) return *first.integer() < *second.integer();
  return first.real() && second.real() && *first.real() < *second.real();
}

void check_crossed_bounds(ir::Call call, Context& context) {
  const auto outer = bound_of(call);
  const bool is_minimum = call.has(kReturnsMinimum);
  if (!outer || !outer->varying.is_result_of(is_minimum ? kReturnsMaximum : kReturnsMinimum)) return;
  const auto inner = bound_of(*outer->varying.call());
  if (!inner) return;
  if (is_minimum ? is_below(outer->constant, inner->constant) : is_below(inner->constant, outer->constant)) {
    context.report(kInvalidMinMax, call).with("value", inner->varying).with("bound", outer->constant);
  }
}

void check_truncated_fraction(ir::Call call, Context& context) {
  for (const ir::Use use : call.uses()) {
    if (use.is<ir::Convert>() && is_integral(use)) context.report(kFractionToInt, use).with("callee", call.callee());
  }
}

void check_random_below_one(ir::Call call, Context& context) {
  if (call.argument_count() != 1 || call.argument(0).integer() != 1 || !is_literal(call.argument(0))) return;
  context.report(kFractionToInt, call).with("callee", call.callee()).confidence(Confidence::kMedium);
}

void check_math_on_constant(ir::Call call, Context& context) {
  // A class is initialised once, and the call may say more than its result would.
  if (call.argument_count() != 1 || !is_literal(call.argument(0)) || context.method().is_static_initialiser()) return;
  const auto argument = call.argument(0).real();
  if (call.has(kTrivialForConstant) || argument == 0.0 || (argument == 1.0 && call.has(kTrivialForOne))) {
    context.report(kUnnecessaryMath, call).with("callee", call.callee()).with("value", call.argument(0));
  }
}

}  // namespace

void register_foregone_result(Registry& registry) {
  registry.detector({kRemainderByOne}).on(check_remainder_by_one);
  registry.detector({kVacuousBitOperation}).on(check_neutral_bits);
  registry.detector({kInvalidMinMax})
      .on(kReturnsMinimum, check_crossed_bounds)
      .on(kReturnsMaximum, check_crossed_bounds);
  registry.detector({kFractionToInt})
      .on(kReturnsRandomFraction, check_truncated_fraction)
      .on(kReturnsBelowArgument, check_random_below_one);
  registry.detector({kUnnecessaryMath})
      .on(kTrivialForConstant, check_math_on_constant)
      .on(kTrivialForZero, check_math_on_constant);
}

}  // namespace jscan::detectors
