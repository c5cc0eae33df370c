// A dead store is mostly harmless, and often written on purpose. These are the signs that something is lost.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <jscan/detector.hpp>

#include "assignments.hpp"
#include "effects.hpp"

namespace jscan::detectors {
inline namespace control {

/// A method's stores, for going from one to its neighbours in the same slot in the order of the source.
class StoresBySlot {
 public:
  StoresBySlot(const ir::Graph& graph, const Facts& /*facts*/) {
    for (const ir::Store store : graph.nodes<ir::Store>()) stores_.push_back(store);
    std::stable_sort(stores_.begin(), stores_.end(), comes_before);
  }

  std::optional<ir::Store> before(ir::Store store) const {
    const auto at = std::lower_bound(stores_.begin(), stores_.end(), store, comes_before);
    return at != stores_.begin() && (at - 1)->slot() == store.slot() ? std::optional(*(at - 1)) : std::nullopt;
  }
  std::optional<ir::Store> after(ir::Store store) const {
    const auto at = std::upper_bound(stores_.begin(), stores_.end(), store, comes_before);
    return at != stores_.end() && at->slot() == store.slot() ? std::optional(*at) : std::nullopt;
  }

 private:
  static bool comes_before(ir::Store first, ir::Store second) {
    return std::pair(first.slot(), first.offset()) < std::pair(second.slot(), second.offset());
  }

  std::vector<ir::Store> stores_;
};

inline bool is_assigned_again(ir::Store store, Context& context) {
  const auto next = context.analysis<StoresBySlot>().after(store);
  return next && variable_before(*next).name == variable_of(store).name;
}

/// Does the expression, as far as it is written in place, have an operand that passes the test?
template <class Test>
bool is_made_from(ir::Value value, const Test& test, int depth = 3) {
  if (!value.is_inline() || value.is<ir::Phi>() || depth == 0) return false;
  const std::optional<ir::Call> call = value.call();
  return (call ? call->operands() : value.operands()).any([&](ir::Value operand) {
    return operand != value && (test(operand) || is_made_from(operand, test, depth - 1));
  });
}

inline bool reads_variable_of(ir::Store store, ir::Value value) {
  const auto is_own = [&](ir::Value operand) { return is_read_from_slot(operand, store.slot()); };
  return is_own(value) || is_made_from(value, is_own);
}

/// `at += 4` or `text = text.trim()`
inline bool advances_itself(ir::Store store) {
  return store.stored().is_inline() && reads_variable_of(store, store.stored());
}

inline bool needs_result(ir::Call call) {
  constexpr Trait kResultMatters{"result-matters"};
  return call.has(kResultMatters);
}

/// Worked out from something that varies. A copy, a part that is only unpacked, or an empty object is not.
inline bool is_computed(ir::Value value) {
  const auto varies = [](ir::Value operand) { return !operand.is_constant() && !operand.is<ir::NewArray>(); };
  const auto call = value.as<ir::Call>();
  const bool is_operation =
      call ? call->argument_count() != 0 || needs_result(*call) : value.is<ir::Binary>() || value.is<ir::Concat>();
  return is_operation && value.is_inline() && value.operands().any(varies);
}

/// `name = form.get("first"); name = form.get("last");`
inline bool is_overwritten_at_once(ir::Store store, Context& context) {
  constexpr Trait kUnwraps{"unwraps-primitive"};
  const ir::Value value = store.stored();
  const bool asks_variable = value.is<ir::Call>() && value.is_inline() && value.operand_count() != 0 &&
                             !value.operand(0).is_inline() && !value.is_result_of(kUnwraps);
  const auto overwrites = [&](ir::Node node) { return assigns_same_variable(store, node); };
  return (is_computed(value) || asks_variable) && is_assigned_again(store, context) &&
         find_ahead(next_step(store), overwrites);
}

/// `name = name.trim();`, or `String trimmed = name.trim();` before code that goes on with `name`. For a number that
/// is how a cursor is kept in step.
inline bool loses_changed_copy(ir::Store store) {
  const ir::Value copy = store.stored();
  if (copy.kind() != ir::Kind::kReference) return false;
  if (advances_itself(store)) return is_computed(copy) || copy.is<ir::New>();
  const auto call = copy.as<ir::Call>();
  if (!call || !copy.is_inline() || !needs_result(*call) || call->is_static()) return false;
  const ir::Value original = call->operand(0);
  const auto takes_original = [&](ir::Node use) {
    return store.dominates(use) && !(use.is<ir::Call>() && use.as<ir::Call>()->callee().owner().type() == copy.type());
  };
  return !original.is_inline() && original.type() == copy.type() && original.uses().any(takes_original);
}

/// `int allowed = Math.min(length, limit);`, where nothing else looks at `limit`.
inline bool loses_argument(ir::Store store) {
  const auto has_no_other_use = [](ir::Value operand) {
    return operand.is<ir::Parameter>() && !operand.is_this() && operand.uses().only();
  };
  return is_computed(store.stored()) && !advances_itself(store) && is_made_from(store.stored(), has_no_other_use);
}

/// `double reduced = price * 0.9; return price;`
inline bool returns_operand_instead(ir::Store store) {
  const ir::Value result = store.stored();
  const auto is_returned = [&](ir::Value operand) {
    return !operand.is_constant() && !operand.is_this() && operand.type() == result.type() &&
           operand.uses_of_equals().any([&](ir::Node use) { return use.is<ir::Return>() && store.dominates(use); });
  };
  return is_computed(result) && !advances_itself(store) && is_made_from(result, is_returned);
}

/// `if (count > most) count = most;`: the variable is tested only in order to correct it.
inline bool loses_correction(ir::Store store, const Facts& facts) {
  const auto entry = store.block().in().only();
  const auto test = entry ? entry->condition() : std::nullopt;
  if (!test || !(reads_variable_of(store, test->left) || reads_variable_of(store, test->right))) return false;
  const auto does_more = [&](ir::Node node) {
    return node != store && (node.is<ir::Store>() || node.is<ir::Return>() || may_change_state(node, facts));
  };
  const auto exit = sole_exit(store.block());
  return exit && !exit->to().in().only() && !store.block().nodes().any(does_more) && !advances_itself(store);
}

/// It was made in order to be thrown.
inline bool loses_exception(ir::Store store) {
  const ir::Value value = store.stored();
  return value.is<ir::New>() && value.is_inline() && value.type().is_a("java.lang.Throwable");
}

inline bool loses_something(ir::Store store, Context& context) {
  return is_overwritten_at_once(store, context) || loses_changed_copy(store) || loses_argument(store) ||
         returns_operand_instead(store) || loses_correction(store, context.facts()) || loses_exception(store);
}

}  // namespace control
}  // namespace jscan::detectors
