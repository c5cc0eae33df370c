// Whether a test for null shows that one arrives. Many are written out of habit.
#pragma once

#include "earlier_look.hpp"
#include "null_evidence.hpp"

namespace jscan::detectors {

inline bool complains_after(ir::Edge edge, ir::Node failure, const Facts& facts) {
  const ir::Block first = edge.to();
  if (first.dominates(failure.block())) return false;
  const ir::Id end = std::min<ir::Id>(first.data().last_dominated + 1, first.id() + kLongestStretch);
  return ir::List<ir::Block>(first.graph(), first.id(), end).any([&](ir::Block one) {
    return raises_error(one, facts);
  });
}

/// In `x != null && x instanceof T` the first test is a habit, and says nothing about `x`.
inline bool only_guards_instanceof(ir::Branch branch, ir::Value tested) {
  const ir::Block next = branch.when_different().to();
  const auto test = next.nodes<ir::InstanceOf>().only();
  return test && test->input().same_as(tested) &&
         next.out().any([&](ir::Edge edge) { return edge.to() == branch.when_equal().to(); });
}

/// Did the author write code for the null, as in `if (x == null || …) { … }`? A mere guard, `x != null && …` or
/// `x == null ? "none" : …`, is often a habit.
inline bool is_provided_for(ir::Value tested, ir::Edge if_null, ir::Node failure) {
  const ir::Block block = if_null.to();
  const auto could_jump_past = [&](ir::Edge in) {
    return in.condition() && in.from().out().any([&](ir::Edge out) { return out.to().offset() > block.offset(); });
  };
  if (!block.in().only() && !block.in().any(could_jump_past)) return false;
  // Code that fails at once on a result that is null would have been noticed, so it is there for the other half.
  if (block.dominates(failure.block())) return block.in().only() || !tested.is<ir::Call>();
  // A print about a variable is mostly left over from debugging, but one about a result reports a failed search.
  return starts_with_statement(block, tested.is<ir::Call>() ? Prints::kCount : Prints::kIgnore);
}

/// `if (x == null) addError("…");`, with nothing else in the condition and no `else`: the program collects its errors,
/// and means to go on. A print or a log entry is as often left over from debugging.
inline bool is_recorded_as_error(ir::Branch test, ir::Node failure) {
  const ir::Block block = test.when_equal().to();
  const auto records = [](ir::Call call) { return call.is_unused() && call.callee().owner().is_input(); };
  return block.in().only() && !test.when_different().to().in().only() && !block.dominates(failure.block()) &&
         block.nodes<ir::Call>().any(records);
}

inline Evidence evidence_of_test(ir::Branch test, ir::Node failure, const Facts& facts) {
  const ir::Value tested = *test.null_tested();
  // A test in `finally` is there for the exception, which does not go on to the code after it.
  if (test.is_copied() && !failure.is_copied()) return {};
  // A second look at a field that was just seen to is only for safety.
  if (tested.field() != nullptr && was_examined_before(tested, facts)) return {};
  const ir::Edge if_null = test.when_equal();
  if (complains_after(if_null, failure, facts) || only_guards_instanceof(test, tested) || is_number_parser(failure))
    return {};
  // Of a field or a parameter the rest of the program tells more.
  if (tested.is<ir::View<ir::Op::kCall, ir::Op::kPhi>>() && is_recorded_as_error(test, failure)) return {true};
  return evidence_of_supply(tested, if_null, is_provided_for(tested, if_null, failure), facts);
}

/// For `if (x == null && other) return;`. The author often knows that the second half holds whenever the first does,
/// but not of two parameters that strangers pass.
inline Evidence evidence_of_two_tests(ir::Branch first, ir::Branch second, const Facts& facts) {
  const auto is_from_outside = [&](std::optional<ir::Value> value) {
    return value && value->is<ir::Parameter>() && null_supply_of(*value, facts).kind == NullSupply::Kind::kOutside;
  };
  return {is_from_outside(first.null_tested()) && is_from_outside(second.null_tested())};
}

}  // namespace jscan::detectors
