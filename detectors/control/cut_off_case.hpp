// Whether a test whose answer is known loses anything.
#pragma once

#include <algorithm>

#include <jscan/facts.hpp>

#include "assignments.hpp"
#include "effects.hpp"
#include "equal_tests.hpp"
#include "straight_line.hpp"

namespace jscan::detectors {
inline namespace control {

inline bool returns(ir::Block arm) { return arm.last() && arm.last()->is<ir::Return>(); }

/// Does the arm do nothing but jump, or return a variable, a constant or a static field?
inline bool only_leaves(ir::Block arm) {
  if (!returns(arm)) return !arm.nodes().empty() && arm.nodes().front().is<ir::Goto>();
  return arm.nodes().size() == 1 || (arm.nodes().size() == 2 && arm.nodes().front().operand_count() == 0);
}

/// Is the arm one of several cases, and no guard that is meant not to fire? It does work of its own, or it gives a
/// result in a plain list of tests that give results.
inline bool is_case(ir::Block arm, ir::Branch test, ir::Node earlier, const Facts& facts) {
  if (!only_leaves(arm)) {
    return !only_corrects(arm, test) && !throws_at_once(arm, facts) && !(arm.last() && arm.last()->is<ir::Throw>());
  }
  const ir::Node result = arm.nodes().front();
  return arm.nodes().size() == 2 && !result.value().is_null() && is_undisturbed(earlier, test, facts) &&
         earlier.block().out().any([](ir::Edge edge) { return edge.to().in().only() && returns(edge.to()); });
}

/// Does the edge lead to the code that is written right after its test, and not to an `else` or past the `if`?
inline bool enters_first_arm(ir::Edge edge) {
  const int start = edge.to().offset();
  return start > edge.from().offset() && edge.from().out().all([&](ir::Edge other) {
    return other.to().offset() >= start || other.to().offset() <= edge.from().offset();
  });
}

/// Does the edge lead to an arm of `?:`?
inline bool gives_operand(ir::Edge edge) {
  const auto exit = sole_exit(edge.to());
  return exit && exit->to().nodes<ir::Phi>().any([](ir::Phi result) {
    return std::ranges::any_of(result.direct_users(), [&](ir::Node use) {
      return use.operands().any([&](ir::Value operand) { return operand.direct() == result && operand.is_inline(); });
    });
  });
}

/// Does the known answer cut off the case that the test was written for? A test that always succeeds mostly spells out
/// the last case or makes sure once more, unless it is the first thing in the arm of the test that decides it.
inline bool cuts_off_case(ir::Edge impossible, ir::Node earlier, const Facts& facts) {
  const ir::Branch test = *impossible.from().last()->as<ir::Branch>();
  const auto entry = test.block().in().only();
  const bool follows_at_once = entry && entry->from() == earlier.block() && earlier.is<ir::Branch>();
  if (!impossible.to().in().only() || !(enters_first_arm(impossible) || (follows_at_once && enters_first_arm(*entry))))
    return false;
  // A `?:` is pasted with its fallback wherever the value is needed. In a chain of them each arm is a case.
  if (test.block().out().any(gives_operand)) {
    const auto is_own_arm = [](ir::Edge edge) { return edge.to().in().only() && gives_operand(edge); };
    return follows_at_once && earlier.block().out().any(is_own_arm);
  }
  // In `!a || b`, what is cut off is only the rest of the condition.
  const auto is_alternative = [&](ir::Edge later) {
    return later.condition() && enters_first_arm(later) &&
           test.block().out().any([&](ir::Edge edge) { return edge.to() == later.to(); });
  };
  return !impossible.to().out().any(is_alternative) && is_case(impossible.to(), test, earlier, facts);
}

}  // namespace control
}  // namespace jscan::detectors
