// Does the path on which a value is null ever run? The graph says only that it could. A finding is a default one where
// the program gives evidence, and has low confidence where the answer lies in what the author knows.
#pragma once

#include <algorithm>

#include <jscan/analysis/call_site.hpp>
#include <jscan/analysis/failure.hpp>
#include <jscan/analysis/inheritance.hpp>
#include <jscan/analysis/null_supply.hpp>

#include "earlier_look.hpp"
#include "null_failure.hpp"

namespace jscan::detectors {

constexpr Trait kEverydayFailure{"everyday-failure"};
constexpr int kLongestStretch = 16;

struct Evidence {
  bool is_enough = false;
  std::optional<ir::Node> origin = std::nullopt;  ///< A call that passes the null.
};

/// The handler that every path from `source` to `block` passes.
inline std::optional<ir::Block> handler_between(ir::Node source, ir::Block block) {
  constexpr int kFurthestHandler = 64;
  for (int steps = 0; steps < kFurthestHandler && block.id() > source.block().id();
       ++steps, block = block.dominator()) {
    if (block.is_handler()) return block;
  }
  return std::nullopt;
}

inline bool is_after_exception(ir::Block block, ir::Node source) { return handler_between(source, block).has_value(); }

inline bool is_only_remotely_reached(ir::Block block, ir::Node source) {
  const std::optional<ir::Block> handler = handler_between(source, block);
  return handler && handler->in().all([](ir::Edge edge) { return edge.kind() == ir::EdgeKind::kRemote; });
}

/// A missing `default`, or the missing `else` of a chain of tests on one value: often the author knows better.
inline bool is_leftover_case(ir::Edge edge) {
  if (edge.kind() == ir::EdgeKind::kDefault) return true;
  const std::vector<ir::Edge> before = ir::guards(edge.from(), 1);
  const auto last = edge.condition();
  const auto previous = before.empty() ? std::nullopt : before.front().condition();
  if (!last || !previous || edge.to().in().size() < 3) return false;
  const auto subject = [](ir::Value tested) {
    return tested.operand_count() > 0 && !tested.is<ir::Phi>() ? tested.operand(0) : tested;
  };
  return last->left.op() == previous->left.op() &&
         (subject(last->left).same_as(subject(previous->left)) || last->left.is<ir::Call>());
}

/// Whoever calls a method that is not private may pass any number.
inline bool tests_open_number(ir::Edge edge) {
  const auto test = edge.kind() != ir::EdgeKind::kDefault ? edge.condition() : std::nullopt;
  return test && test->left.is<ir::Parameter>() && test->left.kind() != ir::Kind::kReference &&
         !test->left.method().is_private();
}

inline bool covers_every_constant(ir::Edge edge) {
  const auto choice = edge.kind() == ir::EdgeKind::kDefault ? edge.from().nodes<ir::Switch>().only() : std::nullopt;
  const Class* type =
      choice && choice->form() == ir::Switch::Form::kEnum ? choice->selector().type().resolved() : nullptr;
  if (type == nullptr) return false;
  const auto constants = std::count_if(type->fields().begin(), type->fields().end(),
                                       [](const Field& field) { return field.is_enum_constant(); });
  const auto cases = std::count_if(choice->cases().begin(), choice->cases().end(),
                                   [&](const ir::Case& label) { return choice->edge_of(label) != edge; });
  return cases >= constants;
}

/// `if (x == null) error("…")`: a helper that is called just then, and can throw, is there to do so.
inline bool raises_error(ir::Block block, const Facts& facts) {
  const auto may_throw = [&](ir::Call call) {
    const Method* target = call.target();
    if (target == nullptr || target->owner().origin() == Class::Origin::kJdk || call.has(kLogs)) return false;
    if (!call.is_unused() || call.is_constructor()) return false;
    return facts.likely_summary(call).has(Behaviour::kMayThrow) || !target->exceptions().empty();
  };
  return block.nodes<ir::Call>().any([&](ir::Call call) {
    // Overloads often pass their arguments on to the one that throws.
    const auto is_overload = [&](ir::Call inner) { return inner.callee().name() == call.callee().name(); };
    const auto throws_through_overload = [&](const ir::Graph& body) {
      return body.nodes<ir::Call>().any([&](ir::Call inner) { return is_overload(inner) && may_throw(inner); });
    };
    return may_throw(call) || (call.target() != nullptr && call.target()->is_input() &&
                               any_reached_body(*call.target(), is_overload, throws_through_overload));
  });
}

inline bool complains_after(ir::Edge edge, ir::Node failure, const Facts& facts) {
  const ir::Block first = edge.to();
  if (first.dominates(failure.block())) return false;
  const ir::Id end = std::min<ir::Id>(first.data().last_dominated + 1, first.id() + kLongestStretch);
  return ir::List<ir::Block>(first.graph(), first.id(), end).any([&](ir::Block one) {
    return raises_error(one, facts);
  });
}

inline bool complains_before(ir::Edge edge, const Facts& facts) {
  const ir::Block meeting = edge.to();
  for (int steps = 0; steps < kLongestStretch && !edge.is_exception() && !edge.from().dominates(meeting); ++steps) {
    if (raises_error(edge.from(), facts)) return true;
    const std::optional<ir::Edge> earlier = edge.from().in().only();
    if (!earlier || earlier->kind() != ir::EdgeKind::kNext) break;
    edge = *earlier;
  }
  return false;
}

/// `(a == null && b != null) || (a != null && b == null)` leaves out two nulls, which earlier code has dealt with.
inline bool is_one_of_crossed_tests(ir::Branch branch, ir::Value tested) {
  const auto is_tested_twice = [](ir::Value value) {
    const auto is_test = [](ir::Node use) { return use.is<ir::Branch>() && use.as<ir::Branch>()->null_tested(); };
    const ir::List<ir::Use> uses = value.uses_of_equals();
    return std::count_if(uses.begin(), uses.end(), is_test) > 1;
  };
  const auto tests_partner = [&](ir::Block block) {
    const auto other = block.last() ? block.last()->as<ir::Branch>() : std::nullopt;
    const auto partner = other && other->line() == branch.line() ? other->null_tested() : std::nullopt;
    return partner && !partner->same_as(tested) && is_tested_twice(*partner);
  };
  return is_tested_twice(tested) && (branch.block().in().any([&](ir::Edge in) { return tests_partner(in.from()); }) ||
                                     branch.block().out().any([&](ir::Edge out) { return tests_partner(out.to()); }));
}

/// In `x != null && x instanceof T` the first test is a habit, and says nothing about `x`.
inline bool only_guards_instanceof(ir::Branch branch, ir::Value tested) {
  const ir::Block next = branch.when_different().to();
  const auto test = next.nodes<ir::InstanceOf>().only();
  return test && test->input().same_as(tested) &&
         next.out().any([&](ir::Edge edge) { return edge.to() == branch.when_equal().to(); });
}

/// Is there an assignment, or a call for its effect, before the code from `block` on branches or meets other paths?
inline bool starts_with_statement(ir::Block block) {
  const auto is_statement = [](ir::Node node) {
    if (node.is_generated() || (node.is<ir::Store>() && node.operand(0).is<ir::Caught>())) return false;
    return node.is<ir::View<ir::Op::kStore, ir::Op::kPutField>>() || (node.is<ir::Call>() && node.is_unused());
  };
  for (int steps = 0; steps < kLongestStretch; ++steps) {
    if (block.nodes().any(is_statement)) return true;
    if (block.out().empty() || block.out().front().kind() != ir::EdgeKind::kNext) break;
    block = block.out().front().to();
    if (!block.in().only()) break;
  }
  return false;
}

/// Did the author write code for the null, as in `if (x == null || …) { … }`? A mere guard, `x != null && …` or
/// `x == null ? "none" : …`, is often a habit.
inline bool is_provided_for(ir::Edge if_null, ir::Node failure) {
  const ir::Block block = if_null.to();
  const auto could_jump_past = [&](ir::Edge in) {
    return in.condition() && in.from().out().any([&](ir::Edge out) { return out.to().offset() > block.offset(); });
  };
  if (!block.in().only() && !block.in().any(could_jump_past)) return false;
  return block.dominates(failure.block()) || starts_with_statement(block);
}

/// `if (x == null) log("…");`, with nothing else in the condition and no `else`.
inline bool is_reported_and_ignored(ir::Branch test, ir::Node failure) {
  const ir::Block block = test.when_equal().to();
  // What a library does about an error is up to its configuration.
  const auto only_reports = [](ir::Call call) {
    return call.is_unused() && (call.has(kLogs) || call.callee().owner().origin() == Class::Origin::kJdk ||
                                call.callee().owner().is_input());
  };
  return block.in().only() && !test.when_different().to().in().only() && !block.dominates(failure.block()) &&
         block.nodes<ir::Call>().any(only_reports);
}

/// Behind a mere guard, what is null at other times or for other callers proves too little.
inline Evidence evidence_of_supply(ir::Value tested, bool is_provided_for, const Facts& facts) {
  using Kind = NullSupply::Kind;
  const NullSupply supply = null_supply_of(tested, facts);
  const bool is_certain = supply.kind == Kind::kPassed || supply.kind == Kind::kOutside;
  return {is_certain || (is_provided_for && supply.kind != Kind::kNone), supply.origin};
}

inline Evidence evidence_of_test(ir::Branch test, ir::Node failure, const Facts& facts) {
  const ir::Value tested = *test.null_tested();
  // A test in `finally` is there for the exception, which does not go on to the code after it.
  if (test.is_copied() && !failure.is_copied()) return {};
  // A second look at a field that was just seen to is only for safety.
  if (tested.field() != nullptr && was_examined_before(tested, facts)) return {};
  if (complains_after(test.when_equal(), failure, facts) || is_one_of_crossed_tests(test, tested) ||
      only_guards_instanceof(test, tested))
    return {};
  if (is_reported_and_ignored(test, failure)) return {true, null_supply_of(tested, facts).origin};
  return evidence_of_supply(tested, is_provided_for(test.when_equal(), failure), facts);
}

/// For `if (x == null && other) return;`. The author often knows that the second half holds whenever the first does,
/// but not of two parameters that strangers pass.
inline Evidence evidence_of_two_tests(ir::Branch first, ir::Branch second, const Facts& facts) {
  const auto is_from_outside = [&](std::optional<ir::Value> value) {
    return value && value->is<ir::Parameter>() && null_supply_of(*value, facts).kind == NullSupply::Kind::kOutside;
  };
  return {is_from_outside(first.null_tested()) && is_from_outside(second.null_tested()) &&
          !is_one_of_crossed_tests(first, *first.null_tested())};
}

/// The call that fails, if `edge` is that of an exception.
inline std::optional<ir::Call> thrower_on(ir::Edge edge) {
  return edge.is_exception() && edge.from().last() ? edge.from().last()->as<ir::Call>() : std::nullopt;
}

/// Is the exception a `throw`, or one that the callee declares and that `fits`? If it is unchecked, the `catch` has to
/// name it.
template <class Fits>
bool is_announced(ir::Edge edge, Fits fits) {
  const std::optional<ir::Call> call = thrower_on(edge);
  if (edge.kind() == ir::EdgeKind::kThrown) return true;
  if (!call || call->target() == nullptr || edge.kind() == ir::EdgeKind::kRemote) return false;
  // `Object.clone` does not fail in a `Cloneable` class.
  if (call->matches("*#clone()") && call->is_on_this() && call->method().owner().is_a("java.lang.Cloneable"))
    return false;
  const std::vector<Type> caught = edge.to().nodes<ir::Caught>().front().types();
  return std::ranges::any_of(call->target()->exceptions(), [&](const Type& declared) {
    return fits(declared) &&
           (edge.kind() == ir::EdgeKind::kDeclared || std::ranges::find(caught, declared) != caught.end());
  });
}

/// A handler or a `finally` block that fails on the exception that it is there for is a mistake. One that goes on to
/// the code after it often stands for "cannot happen", above all if it is empty or names an exception of the program's.
inline bool does_exception_occur(ir::Edge edge, ir::Block handler, ir::Node failure, const Facts& facts) {
  const bool fails_itself = handler.dominates(failure.block()) || failure.is_copied();
  const bool reacts = starts_with_statement(handler);
  const auto is_everyday = [](const Type& type) { return type.has(kEverydayFailure); };
  const auto is_any = [](const Type& /*type*/) { return true; };
  const auto occurs = [&](ir::Edge one) {
    if (fails_itself) return is_announced(one, is_any);
    if (reacts && is_announced(one, is_everyday)) return true;
    const std::optional<ir::Call> call = thrower_on(one);
    if (!call) return false;
    // The author may know that a stream is in memory, but not that a file opens.
    const bool opens =
        call->callee().owner().origin() == Class::Origin::kJdk && (call->is_static() || call->is_constructor());
    const bool is_likely =
        reacts ? is_under_catch_all(*call) && is_announced(one, is_any) : opens && is_announced(one, is_everyday);
    return is_likely && chance_of_declared_failure(*call, facts) == Failure::kLikely;
  };
  return edge.is_exception() ? occurs(edge) : handler.in().any(occurs);
}

/// For the branch that leaves a variable null.
inline Evidence evidence_of_decision(ir::Edge decision, ir::Phi variable, bool is_unfilled_argument,
                                     const Facts& facts) {
  // A search that is known to succeed.
  if (const auto loop = decision.from().loop(); loop && !variable.block().is_in_loop(*loop)) return {};
  const std::optional<ir::Condition> condition = decision.condition();
  if (!condition) return {true};
  if (condition->right.is_null() && condition->relation == ir::Relation::kEqual)
    return evidence_of_supply(condition->left, false, facts);
  // The author knows which classes there are, but not that `… ? number : null` unboxes the null.
  const auto is_unboxing = [&](ir::Use use) {
    return use.dereferenced() && use.operand(0).id() == variable.id() && use.operand(0).is_inline();
  };
  if (const auto test = condition->left.as<ir::InstanceOf>(); test && !variable.uses().any(is_unboxing))
    return {null_supply_of(test->input(), facts).kind == NullSupply::Kind::kOutside};
  // Code that collects arguments from its input knows which parts are always there.
  return {!is_unfilled_argument || !condition->left.is<ir::View<ir::Op::kCall, ir::Op::kPhi>>()};
}

/// For the constant `null`, which becomes the value of `variable` on `edge`.
inline Evidence evidence_of_constant(ir::Value null, ir::Phi variable, ir::Edge edge, ir::Node failure,
                                     const Facts& facts) {
  if (complains_before(edge, facts)) return {};
  if (const auto handler = edge.is_exception() ? edge.to() : handler_between(null, edge.from()))
    return {does_exception_occur(edge, *handler, failure, facts)};
  const auto call = failure.as<ir::Call>();
  const bool is_unfilled_argument = null.dominates(variable) && call && call->argument_count() > 1 &&
                                    (call->is_static() || !call->operand(0).same_as(variable.value()));
  const auto is_decided_earlier = [&] {
    return edge.kind() == ir::EdgeKind::kNext && !edge.from().dominates(variable.block());
  };
  for (int steps = 0; steps < kLongestStretch && is_decided_earlier() && edge.from().in().only(); ++steps)
    edge = edge.from().in().front();
  if (!is_decided_earlier()) return evidence_of_decision(edge, variable, is_unfilled_argument, facts);
  for (const ir::Edge one : edge.from().in()) {
    if (const Evidence evidence = evidence_of_decision(one, variable, is_unfilled_argument, facts); evidence.is_enough)
      return evidence;
  }
  return {};
}

/// `try { in.close(); } catch (Exception e) { … }` puts up with a null.
inline bool is_tolerated(ir::Node failure, const Facts& facts) {
  const auto call = failure.as<ir::Call>();
  return call && call->is_unused() && is_under_catch_all(*call) && is_tried_out(*call, facts);
}

/// A method of the program's own may be told by another argument not to run the lambda.
inline bool may_never_run(ir::Node failure) {
  return failure.is<ir::Lambda>() && failure.uses().any([](ir::Node use) {
    const auto call = use.as<ir::Call>();
    return call && call->callee().owner().origin() != Class::Origin::kJdk && call->argument_count() > 1;
  });
}

}  // namespace jscan::detectors
