// Two ways out of a test that do the same.
#include <algorithm>
#include <limits>
#include <utility>

#include <jscan/analysis/named_constants.hpp>
#include <jscan/detector.hpp>

#include "arm.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kDuplicateBranches{"DB_DUPLICATE_BRANCHES"};

bool start_alike(ir::Block one, ir::Block other) {
  const auto first = first_work(one);
  const auto second = first_work(other);
  if (first && second) return first->op() == second->op() && operation_key(*first) == operation_key(*second);
  // Reading a local takes no node, as in `c ? x : x`. Two bare jumps are no code at all.
  return !first && !second && one.nodes().empty() != other.nodes().empty();
}

/// Is it the test of an `else if`? Then the arm of the test before it comes first in the code.
bool continues_chain(ir::Branch branch) {
  ir::Block block = branch.block();
  const auto shares_exit = [&](ir::Edge edge) {
    return edge.to() == branch.when_true().to() || edge.to() == branch.when_false().to();
  };
  // Back to the first test of an `a && b`.
  for (int step = 0; step < kMaxSteps && block.in().only() && block.dominator().out().any(shares_exit); ++step) {
    block = block.dominator();
  }
  return !block.in().empty() && block.in().all([&](ir::Edge edge) {
    return edge.condition() && edge.from().out().any([&](ir::Edge other) {
      return other.condition() && other.to() != block && other.to().offset() < block.offset();
    });
  });
}

/// With `&&` or `||` in the condition, several tests lead to one of the arms.
bool is_entered_only_by_tests(ir::Block arm) {
  return arm.in().all([](ir::Edge edge) {
    const auto last = edge.from().last();
    return !edge.is_exception() && !edge.is_back() && last && last->is<ir::Branch>();
  });
}

/// Does it call, write to an object or assign a text, with no test of its own? Arms that only work out a number differ
/// in the names of their constants, and nested tests are the rows of a decision table.
bool is_plain_action(const Arm& arm) {
  if (arm.nodes().any([](ir::Node node) { return node.is<ir::Branch>(); })) return false;
  return !arm.nodes().any(does_work) || arm.nodes().any([](ir::Node node) {
    if (const auto store = node.as<ir::Store>()) return store->stored().kind() == ir::Kind::kReference;
    return node.is<ir::Call>() || node.is<ir::PutField>() || node.is<ir::ArrayStore>();
  });
}

/// `open(READ)` and `open(DEFAULT_MODE)` compile alike.
bool may_use_two_names(const Arm& arm, const Facts& facts) {
  return arm.nodes().any(
      [&](ir::Node node) { return node.is<ir::Constant>() && may_have_two_names(node.value(), facts); });
}

/// Arms that were left alike on purpose have comments that say how the cases differ. Without any, they follow the test
/// and each other closely, with a line more for each brace that stands alone.
bool has_room_for_comment(ir::Branch branch, const Arm& first, const Arm& second) {
  const auto lines_of = [](const Arm& arm) {
    std::pair span{std::numeric_limits<int>::max(), 0};
    for (const ir::Node node : arm.nodes()) {
      if (does_work(node)) span = {std::min<int>(span.first, node.line()), std::max<int>(span.second, node.line())};
    }
    return span;
  };
  const auto [start, end] = lines_of(first);
  const auto [next_start, next_end] = lines_of(second);
  if (end == 0 || next_end == 0) return false;
  const int lead = start - branch.line();
  return lead > 2 || next_start - end > (lead == 2 ? 4 : 3);
}

void check_branches(ir::Branch branch, Context& context) {
  ir::Block one = branch.when_true().to();
  ir::Block other = branch.when_false().to();
  if (one == other || (!one.in().only() && !other.in().only()) || !start_alike(one, other)) return;
  if (!is_entered_only_by_tests(one) || !is_entered_only_by_tests(other)) return;
  if (other.offset() < one.offset()) std::swap(one, other);
  const Arm arm(one);
  const auto fingerprint = arm.fingerprint();
  if (!fingerprint || fingerprint != Arm(other).fingerprint()) return;

  // An early exit or an `else if` may be there to list a case, but hardly a formula behind the method's only test.
  const bool is_whole_formula = context.graph().nodes<ir::Branch>().only() && arm.nodes().any([](ir::Node node) {
    return node.is<ir::Binary>() || node.is<ir::Concat>();
  });
  const bool leaves = arm.nodes().any([](ir::Node node) { return node.is<ir::Return>() || node.is<ir::Throw>(); });
  const bool is_doubtful = continues_chain(branch) || has_room_for_comment(branch, arm, Arm(other)) ||
                           may_use_two_names(arm, context.facts()) ||
                           (!is_whole_formula && (leaves || !is_plain_action(arm)));
  const ir::Node place = first_work(one).value_or(branch);
  context.report(kDuplicateBranches, place).confidence(is_doubtful ? Confidence::kLow : Confidence::kMedium);
}

}  // namespace

void register_duplicate_branches(Registry& registry) { registry.detector({kDuplicateBranches}).on(check_branches); }

}  // namespace jscan::detectors
