// Conditions that an earlier test has already answered.
#include <algorithm>
#include <array>
#include <string>

#include <jscan/analysis/named_constants.hpp>
#include <jscan/analysis/ranges.hpp>
#include <jscan/detector.hpp>

#include "../arithmetic/operands.hpp"
#include "assignments.hpp"
#include "effects.hpp"
#include "operation_key.hpp"
#include "straight_line.hpp"

namespace jscan::detectors {
namespace {

using ir::Relation;

constexpr RuleId kUselessCondition{"UC_USELESS_CONDITION"};
constexpr RuleId kRepeatedCondition{"RpC_REPEATED_CONDITIONAL_TEST"};
constexpr Trait kSeesOtherThreads{"sees-other-threads"};

/// An arm of `?:` that only picks a constant is written for symmetry.
bool picks_constant(ir::Block arm) {
  const auto is_part = [](ir::Node node) { return node.is<ir::Constant>() || node.is<ir::Goto>(); };
  return !arm.nodes().empty() && arm.nodes().front().is<ir::Constant>() && arm.nodes().all(is_part);
}

/// The constant or static field, if the arm does nothing but return one.
std::optional<ir::Value> fixed_result(ir::Block arm) {
  const auto exit = arm.nodes().size() == 2 ? arm.last()->as<ir::Return>() : std::nullopt;
  const auto result = exit ? exit->returned() : std::nullopt;
  return result && *result == arm.nodes().front() && result->operand_count() == 0 ? result : std::nullopt;
}

/// Is there code that runs only if `edge` is taken? A `throw` there is a safety net, and is meant not to run.
bool guards_real_code(ir::Edge edge, const Facts& facts) {
  // `return null` is a safety net too.
  const std::optional<ir::Value> result = fixed_result(edge.to());
  const bool is_filler = picks_constant(edge.to()) || (result && result->is_null());
  return edge.to().in().only() && !is_filler && !throws_at_once(edge.to(), facts);
}

/// Does the edge lead to the code that is written right after its test, and not to an `else` or past the `if`?
bool enters_first_arm(ir::Edge edge) {
  const int start = edge.to().offset();
  return start > edge.from().offset() && edge.from().out().all([&](ir::Edge other) {
    return other.to().offset() >= start || other.to().offset() <= edge.from().offset();
  });
}

/// Is it an arm of `?:`?
bool gives_operand(ir::Block arm) {
  const auto exit = sole_exit(arm);
  return exit && exit->to().nodes<ir::Phi>().any([](ir::Phi result) {
    return std::ranges::any_of(result.direct_users(), [&](ir::Node use) {
      return use.operands().any([&](ir::Value operand) { return operand.direct() == result && operand.is_inline(); });
    });
  });
}

/// Does the known answer cut off code that was meant to run? A test that always succeeds mostly spells out the last
/// case or makes sure once more, with a fallback after it. Not so if another case follows, or if it is the first thing
/// that is done behind the test that decides it.
bool cuts_off_case(ir::Edge impossible, ir::Node earlier, const Facts& facts) {
  const ir::Branch test = *impossible.from().last()->as<ir::Branch>();
  const auto is_filler = [](ir::Edge edge) { return edge.to().in().only() && picks_constant(edge.to()); };
  if (!guards_real_code(impossible, facts) || impossible.from().out().any(is_filler)) return false;
  const auto only_leaves = [](ir::Edge edge) {
    return edge.to().nodes().size() == 1 && edge.to().last()->is<ir::Return>();
  };
  if ((only_leaves(impossible) && earlier.block().out().any(only_leaves)) || only_corrects(impossible.to(), test))
    return false;
  // A `?:` is pasted with its fallback wherever the value is needed. In a chain of them each arm is a case.
  const auto is_choice = [](ir::Edge edge) { return gives_operand(edge.to()); };
  if (is_choice(impossible) && !earlier.block().out().any(is_choice)) return false;
  const auto is_nested_in = [&](ir::Edge edge) { return enters_first_arm(edge) && edge.to() == impossible.from(); };
  const std::optional<ir::Node> next = impossible.to().last();
  const bool is_followed = next && next->is<ir::Branch>() && !next->is_generated() && !impossible.is_back();
  return enters_first_arm(impossible) || is_followed ||
         (earlier.is<ir::Branch>() && earlier.block().out().any(is_nested_in));
}

// The same test twice in a row.

bool is_same_expression(ir::Value one, ir::Value other, int depth = 6) {
  if (one.op() != other.op() || one.is_inline() != other.is_inline()) return false;
  if (!one.is_inline()) {
    const auto behind_cast = [](ir::Node read) { return read.is<ir::Cast>() ? read.operand(0).direct() : read; };
    return behind_cast(one.direct()) == behind_cast(other.direct());
  }
  if (one.is<ir::Phi>() || one.is<ir::New>() || one.is<ir::NewArray>() || depth == 0) return false;
  if (operation_key(one) != operation_key(other) || one.operand_count() > 4) return false;
  for (std::size_t i = 0; i < one.operand_count(); ++i) {
    if (!is_same_expression(one.operand(i), other.operand(i), depth - 1)) return false;
  }
  return true;
}

/// Does it ask for something that another thread may change at any time?
bool polls(ir::Node node) {
  const auto call = node.as<ir::Call>();
  if (!call) return false;
  const ir::Graph* getter = call->target() != nullptr && call->target()->is_input() ? call->target()->body() : nullptr;
  const auto reads_shared = [](ir::Node inner) {
    return is_volatile_read(inner) || (inner.is<ir::Call>() && inner.as<ir::Call>()->has(kSeesOtherThreads));
  };
  return reads_shared(node) ||
         (getter != nullptr && (getter->method().is_synchronized() || getter->nodes().any(reads_shared)));
}

/// Between the two tests, does nothing happen but the reading of values?
bool is_undisturbed(ir::Branch first, ir::Branch second, const Facts& facts) {
  for (ir::Block block = second.block(); block != first.block(); block = block.dominator()) {
    const auto disturbs = [&](ir::Node node) {
      // A getter may be overridden, but hardly by something that counts its calls.
      const auto call = node.as<ir::Call>();
      const bool is_getter = call && call->argument_count() == 0 && call->target() != nullptr &&
                             call->target()->is_input() && facts.likely_summary(*call).has(Behaviour::kPure);
      return node.is<ir::Store>() || (!is_getter && may_change_state(node, facts)) || polls(node);
    };
    if (block.nodes().any(disturbs)) return false;
  }
  return true;
}

/// The edge of an equal test from which only further tests lead to `branch`.
std::optional<ir::Edge> equal_test_before(ir::Branch branch, const Facts& facts) {
  constexpr int kMaxBlocks = 8;
  auto entry = branch.block().in().only();
  for (int step = 0; entry && !entry->is_exception() && step < kMaxBlocks; ++step, entry = entry->from().in().only()) {
    const auto last = entry->from().last();
    const auto earlier = last ? last->as<ir::Branch>() : std::nullopt;
    if (!earlier || earlier->is_generated() || earlier->is_in_assertion()) continue;
    // Other ways lead into a `finally` block too.
    if (earlier->is_copied() != branch.is_copied()) break;
    if (earlier->relation() != branch.relation() && earlier->relation() != ir::negated(branch.relation())) continue;
    if (!is_same_expression(earlier->right(), branch.right()) || !is_same_expression(earlier->left(), branch.left())) {
      continue;
    }
    return is_undisturbed(*earlier, branch, facts) ? entry : std::nullopt;
  }
  return std::nullopt;
}

/// Two constants may be names for one value, and each be listed. Small numbers have a name in any program.
bool may_list_two_names(ir::Branch branch, Context& context) {
  const auto is_named = [&](ir::Value value) {
    if (!value.is<ir::Constant>() || value.as<ir::Constant>()->is_implied()) return false;
    const bool is_distinctive = value.string() || !Range{-256, 256}.contains(value.integer().value_or(0));
    return is_distinctive ? context.facts().get<NamedConstants>().contains(value)
                          : count_names_in_scope(value, context.current_class()) > 1;
  };
  return branch.is_equality() && branch.operands().any([&](ir::Value side) {
    return is_named(side) || (side.is<ir::Call>() && side.operands().any(is_named));
  });
}

/// Are the two tests parts of one condition? Further apart, `if (a && b) { if (a) … }` compiles to the same code, and
/// only makes sure once more. But nobody makes sure that an alternative is still ruled out.
bool is_listed_twice(ir::Branch branch, ir::Edge taken) {
  const ir::Condition known = *taken.condition();
  const bool is_flag = known.left.is<ir::InstanceOf>() || known.left.type().primitive() == 'Z';
  const bool is_ruled_out =
      !known.right.is_null() && known.relation == (is_flag ? Relation::kEqual : Relation::kNotEqual);
  return is_ruled_out || taken.to() == branch.block() || taken.from().last()->line() == branch.line();
}

void check_repeated_condition(ir::Branch branch, Context& context) {
  const auto taken = branch.is_in_assertion() ? std::nullopt : equal_test_before(branch, context.facts());
  if (!taken) return;
  const ir::Branch earlier = *taken->from().last()->as<ir::Branch>();
  // With NaN both `a < b` and `a >= b` are false.
  if (is_floating(branch.left()) && branch.has(ir::storage::kNanIsGreater) != earlier.has(ir::storage::kNanIsGreater))
    return;

  const bool was_true = *taken == earlier.when_true();
  const ir::Edge impossible =
      was_true == (earlier.relation() == branch.relation()) ? branch.when_false() : branch.when_true();
  const ir::Edge not_taken = was_true ? earlier.when_false() : earlier.when_true();
  // `!a || (a && b)` and `else if (!a)` only spell out what is implied.
  const bool is_slip = (impossible.to() == not_taken.to() && is_listed_twice(branch, *taken)) ||
                       cuts_off_case(impossible, earlier, context.facts());
  context.report(kRepeatedCondition, branch)
      .with("value", branch.left())
      .note(earlier, "tested here first")
      .confidence(is_slip && !may_list_two_names(branch, context) ? Confidence::kMedium : Confidence::kLow);
}

// A comparison with a constant that the earlier ones decide.

std::string in_words(const ir::Condition& condition, std::int64_t constant) {
  if (constant == 0 && condition.left.type().primitive() == 'Z') {
    return condition.relation == Relation::kEqual ? "false" : "true";
  }
  constexpr std::array<std::string_view, 6> kWords{"", "different from ", "below ", "at least ", "above ", "at most "};
  return std::string(kWords[static_cast<std::size_t>(condition.relation)]) + std::to_string(constant);
}

bool is_tested_earlier(ir::Value value, ir::Branch branch) {
  for (const ir::Use use : value.uses_of_equals()) {
    if (use.is<ir::Branch>() || use.is<ir::Switch>()) return use.id() < branch.id();
  }
  return false;
}

/// Does the branch's relation hold, if earlier tests leave only one answer?
std::optional<bool> known_answer(ir::Branch branch, const Ranges& ranges) {
  const ir::Condition test = *branch.when_true().condition();
  const auto constant = test.right.integer();
  if (!constant) return std::nullopt;
  const bool may_hold = ranges.may_hold(test.left, test.relation, *constant, branch);
  const bool may_fail = ranges.may_hold(test.left, ir::negated(test.relation), *constant, branch);
  return may_hold != may_fail ? std::optional(may_hold) : std::nullopt;
}

/// In a `finally` block the answer may be known on each way in, and still differ between them.
bool varies_between_copies(ir::Branch branch, bool answer, const Ranges& ranges) {
  return branch.is_copied() && branch.graph().nodes<ir::Branch>().any([&](ir::Branch other) {
    return other.is_copy_of(branch) && !other.is_dead() && known_answer(other, ranges) != answer;
  });
}

/// `x != 1 || x != 2` and `x < 0 && x > 9`: whichever way the test before goes, the two lead to the same place.
bool settles_whole_condition(ir::Branch earlier, ir::Edge certain) {
  const auto entry = certain.from().in().only();
  if (!entry || entry->from() != earlier.block() || entry->is_exception()) return false;
  return (*entry == earlier.when_true() ? earlier.when_false() : earlier.when_true()).to() == certain.to();
}

/// `if (room == 0) return FULL; … if (room < 1) return FULL;`: each step guards itself, and nothing is lost.
bool repeats_guard(ir::Edge impossible, ir::Node earlier) {
  const std::optional<ir::Value> result = fixed_result(impossible.to());
  return result && earlier.block().out().any([&](ir::Edge edge) {
    const std::optional<ir::Value> first = fixed_result(edge.to());
    return first && operation_key(*first) == operation_key(*result);
  });
}

void check_useless_condition(ir::Branch branch, Context& context) {
  // An assertion is supposed to be always true.
  if (!is_integral(branch.left()) || branch.is_in_assertion()) return;
  const ir::Condition test = *branch.when_true().condition();
  const auto constant = test.right.integer();
  if (!constant || test.left.is_constant() || !is_tested_earlier(test.left, branch)) return;

  const Ranges& ranges = context.analysis<Ranges>();
  const auto holds = known_answer(branch, ranges);
  if (!holds || varies_between_copies(branch, *holds, ranges)) return;
  // What the value's type or origin decides is for other rules.
  const auto earlier = ranges.nearest_test(test.left, branch);
  if (!earlier || earlier->is_generated() || range_of(test.left).decides(test.relation, Range::exactly(*constant)))
    return;

  const ir::Edge certain = *holds ? branch.when_true() : branch.when_false();
  const ir::Edge impossible = *holds ? branch.when_false() : branch.when_true();
  const auto first = earlier->as<ir::Branch>();
  const bool settles_whole = first && settles_whole_condition(*first, certain);
  const bool matters = settles_whole || cuts_off_case(impossible, *earlier, context.facts());
  // `at >= 0 || at == -1` and a last `kind == 5 || kind == 6` name the one value that is left.
  const bool names_rest =
      first && (settles_whole || !first->is_equality()) && certain.condition()->relation == Relation::kEqual;
  // A plain repetition is the other rule's finding.
  const bool is_news =
      matters && !names_rest && !repeats_guard(impossible, *earlier) && !equal_test_before(branch, context.facts());
  context.report(kUselessCondition, branch)
      .with("value", test.left)
      .with("known", in_words(*certain.condition(), *constant))
      .note(*earlier, "already tested here")
      .confidence(is_news ? Confidence::kHigh : Confidence::kLow);
}

}  // namespace

void register_settled_condition(Registry& registry) {
  registry.detector({kRepeatedCondition}).on(check_repeated_condition);
  registry.detector({kUselessCondition}).on(check_useless_condition);
}

}  // namespace jscan::detectors
