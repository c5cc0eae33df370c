// A constant null argument where the callee is not certain, or rejects null with a check of its own. A callee that
// certainly dereferences it, or is declared not to take it, is found with the other dereferences.
#include <algorithm>

#include <jscan/analysis/nullness.hpp>
#include <jscan/ir/nearby.hpp>

#include "null_failure.hpp"

namespace jscan::detectors {
namespace {

/// The calls that hand a null on, through methods that could be overridden, until it fails in each known one.
// NOLINTBEGIN(misc-no-recursion): `kMostWalks` limits it.
class Relays final : public NullSinks {
 public:
  explicit Relays(const Facts& facts) : facts_(facts) {}

  bool refuses(ir::Node use, std::size_t operand) const override {
    const auto call = use.as<ir::Call>();
    if (!call || call->target() == nullptr || !call->target()->is_input()) return false;
    const std::vector<const Method*> targets = facts_.targets(*call);
    return !targets.empty() && std::ranges::all_of(targets, [&](const Method* one) { return fails(*one, operand); });
  }

  bool fails(const Method& method, std::size_t operand) const {
    if (facts_.summary(method).has(Effect::kDereferences, operand)) return true;
    if (method.body() == nullptr || --walks_left_ < 0) return false;
    const ir::Value parameter = method.body()->operand(operand);
    if (is_tested_for_null(parameter) || !parameter.uses().any([](ir::Use use) { return use.is<ir::Call>(); }))
      return false;
    const PathEnds ends = PathWalk(*method.body(), facts_).if_null_after(parameter, parameter, *this);
    return ends.always_fails() && std::ranges::none_of(ends.failures, is_caught, &PathEnds::Failure::node);
  }

 private:
  static constexpr int kMostWalks = 8;

  const Facts& facts_;
  mutable int walks_left_ = kMostWalks;
};
// NOLINTEND(misc-no-recursion)

/// A constant such as `Strategy.INSTANCE` has one class, and a method that only throws is not meant to be reached.
std::vector<const Method*> likely_targets(ir::Call call, const Facts& facts) {
  std::vector<const Method*> targets = facts.targets(call);
  const ir::Value receiver = initial_value(call.operand(0), facts);
  const Class* type = receiver.has_exact_type() ? receiver.type().resolved() : nullptr;
  const Method* only = type != nullptr ? type->find_method(call.callee().name(), call.callee().descriptor()) : nullptr;
  std::erase_if(targets, [&](const Method* target) {
    return (only != nullptr && target != only) || facts.summary(*target).has(Behaviour::kNeverReturns);
  });
  return targets;
}

void check_argument(ir::Call call, std::size_t operand, Context& context) {
  const Facts& facts = context.facts();
  const Summary certain = facts.summary(call);
  // A test passes null on purpose: in a `try`, or in a lambda as for `assertThrows`.
  if (certain.has(Effect::kDereferences, operand) || is_caught(call) || call.method().is_lambda_body()) return;
  if (NullContracts::bind(call.method()) && NullContracts(facts).required(call, operand).is(Nullability::kNonNull))
    return;
  const bool is_literal = call.operand(operand).is_inline();
  if (!is_literal && call.block().id() != 0 && call.block().in().all(is_contradictory)) return;
  if (certain.has(Effect::kRejectsNull, operand)) {
    // A checker or a private helper that is handed a literal null is a way to throw.
    if (call.target() != nullptr && call.target()->is_private() && !call.is_constructor()) return;
    // So is any procedure or parser that is handed it where a test has just found a null.
    const bool is_procedure =
        call.kind() == ir::Kind::kVoid && !call.is_constructor() && call.callee().owner().is_input();
    if ((is_procedure || is_number_parser(call)) && follows_test_that_found_null(call)) return;
    if (is_literal ? certain.has(Effect::kReturns, operand) && !call.has(kForbidsNull) : call.is_copied()) return;
    report_null_argument(context, rule_for_null_argument(call), call, operand);
    return;
  }
  if (call.exact_target() != nullptr) {
    if (is_literal && Relays(facts).refuses(call, operand))
      report_null_argument(context, rule_for_null_argument(call), call, operand);
    return;
  }

  const std::vector<const Method*> targets = likely_targets(call, facts);
  const auto is_dangerous = [&](const Method* target) {
    return is_literal && target->is_input() ? Relays(facts).fails(*target, operand)
                                            : facts.summary(*target).has(Effect::kDereferences, operand);
  };
  const auto dangerous = std::find_if(targets.begin(), targets.end(), is_dangerous);
  if (dangerous == targets.end()) return;
  const bool are_all = std::all_of(targets.begin(), targets.end(), is_dangerous);
  // The known implementations of a library's interface are only a few of them.
  if (!call.target()->is_input() && *dangerous != call.target()) return;
  // A variable that is null may stand for "none" where the receiver is known to allow that.
  if (!is_literal && !are_all) return;
  // An implementation for one type argument says nothing of those for others, which are often lambdas.
  const bool is_generic = (*dangerous)->descriptor() != call.target()->descriptor() && call.target()->is_abstract();
  const bool is_certain = are_all && !is_generic && (is_literal || !call.is_copied());
  const Report report =
      report_null_argument(context, is_certain ? kAllTargetsDangerous : kNullParamDeref, call, operand);
  if (!is_certain) report.confidence(Confidence::kLow);
  if ((*dangerous)->is_input()) report.note(**dangerous, "this implementation uses it");
}

void check_constant(ir::Constant constant, Context& context) {
  if (constant.form() != ir::Constant::Form::kNull || constant.is_implied()) return;
  for (const ir::Use use : constant.uses()) {
    const auto call = use.as<ir::Call>();
    for (std::size_t i = call && !call->is_static() ? 1 : 0; call && i < use.operand_count(); ++i) {
      if (use.operand(i).id() == constant.id()) check_argument(*call, i, context);
    }
  }
}

}  // namespace

void register_null_argument(Registry& registry) {
  registry.detector({kNullParamDeref, kAllTargetsDangerous, kNullParamDerefNonvirtual, kNonnullParamViolation})
      .on(check_constant);
}

}  // namespace jscan::detectors
