// Whether a test whose answer is known loses anything.
#pragma once

#include <algorithm>
#include <optional>

#include <jscan/facts.hpp>

#include "assignments.hpp"
#include "effects.hpp"
#include "equal_tests.hpp"
#include "operation_key.hpp"
#include "straight_line.hpp"

namespace jscan::detectors {
inline namespace control {

/// If the arm does nothing but return: the constant or static field that it gives, or else the `return` itself.
inline std::optional<ir::Node> fixed_exit(ir::Block arm) {
  if (!arm.last() || !arm.last()->is<ir::Return>()) return std::nullopt;
  const ir::Node first = arm.nodes().front();
  const bool is_fixed = arm.nodes().size() == 2 && first.operand_count() == 0 &&
                        arm.last()->operands().any([&](ir::Value result) { return result == first; });
  return is_fixed || arm.nodes().size() == 1 ? std::optional(first) : std::nullopt;
}

/// `if (room == 0) return FULL; … if (room < 1) return FULL;`: each step guards itself. In a plain list of tests that
/// give one result, another test was meant.
inline bool repeats_guard(ir::Node exit, ir::Branch test, ir::Node earlier, const Facts& facts) {
  const auto leaves_alike = [&](ir::Edge edge) {
    const std::optional<ir::Node> other = fixed_exit(edge.to());
    return other && operation_key(*other) == operation_key(exit);
  };
  return earlier.block().out().any(leaves_alike) && (exit.is<ir::Return>() || !is_undisturbed(earlier, test, facts));
}

/// Such code is meant not to run: a `throw`, `return null`, a correction, or a guard once more.
inline bool is_safety_net(ir::Block arm, ir::Branch test, ir::Node earlier, const Facts& facts) {
  if (const std::optional<ir::Node> exit = fixed_exit(arm))
    return (exit->is<ir::Constant>() && exit->value().is_null()) || repeats_guard(*exit, test, earlier, facts);
  return only_corrects(arm, test) || throws_at_once(arm, facts);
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

/// Does the known answer cut off code that was meant to run? A test that always succeeds mostly spells out the last
/// case or makes sure once more, with a fallback after it. Not so if another case follows, or if it is the first thing
/// that is done behind the test that decides it.
inline bool cuts_off_case(ir::Edge impossible, ir::Node earlier, const Facts& facts) {
  const ir::Branch test = *impossible.from().last()->as<ir::Branch>();
  if (!impossible.to().in().only() || is_safety_net(impossible.to(), test, earlier, facts)) return false;
  const auto entry = test.block().in().only();
  const bool follows_at_once = entry && entry->from() == earlier.block() && earlier.is<ir::Branch>();
  // A `?:` is pasted with its fallback wherever the value is needed. In a chain of them each arm is a case.
  const auto is_own_arm = [](ir::Edge edge) { return edge.to().in().only() && gives_operand(edge); };
  if (test.block().out().any(gives_operand) && !(follows_at_once && earlier.block().out().any(is_own_arm)))
    return false;
  const std::optional<ir::Node> next = impossible.to().last();
  const bool is_followed = next && next->is<ir::Branch>() && !next->is_generated() && !impossible.is_back();
  return enters_first_arm(impossible) || is_followed || (follows_at_once && enters_first_arm(*entry));
}

}  // namespace control
}  // namespace jscan::detectors
