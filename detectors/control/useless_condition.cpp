// A comparison with a constant that earlier ones decide.
#include <array>
#include <string>

#include <jscan/analysis/ranges.hpp>
#include <jscan/detector.hpp>

#include "../arithmetic/operands.hpp"
#include "cut_off_case.hpp"
#include "equal_tests.hpp"

namespace jscan::detectors {
namespace {

using ir::Relation;

constexpr RuleId kUselessCondition{"UC_USELESS_CONDITION"};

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

/// Far down a method, a test is often a precaution, or part of a template that is pasted whatever came before.
bool is_far_from(ir::Node earlier, ir::Branch branch, const Facts& facts) {
  constexpr int kMostLines = 16;
  return branch.line() - earlier.line() > kMostLines && !is_undisturbed(earlier, branch, facts);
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
  const bool matters = settles_whole || (cuts_off_case(impossible, *earlier, context.facts()) &&
                                         !is_far_from(*earlier, branch, context.facts()));
  // `at >= 0 || at == -1` and a last `kind == 5 || kind == 6` name the one value that is left.
  const bool names_rest =
      first && (settles_whole || !first->is_equality()) && certain.condition()->relation == Relation::kEqual;
  // A plain repetition is the other rule's finding.
  const bool is_news = matters && !names_rest && !equal_test_before(branch, context.facts());
  context.report(kUselessCondition, branch)
      .with("value", test.left)
      .with("known", in_words(*certain.condition(), *constant))
      .note(*earlier, "already tested here")
      .confidence(is_news ? Confidence::kHigh : Confidence::kLow);
}

}  // namespace

void register_useless_condition(Registry& registry) {
  registry.detector({kUselessCondition}).on(check_useless_condition);
}

}  // namespace jscan::detectors
