// A test for null shows that its author expects one, whatever a type or a default says.
#pragma once

#include <algorithm>

#include <jscan/analysis/null_contracts.hpp>
#include <jscan/analysis/value_flow.hpp>

namespace jscan::detectors {

constexpr Trait kLogs{"logs"};
constexpr Trait kTakesNull{"takes-null"};

inline bool is_null_test(ir::Node node) {
  const auto branch = node.as<ir::Branch>();
  return branch && branch->null_tested() && !branch->is_generated() && !branch->is_in_assertion();
}

inline bool is_tested_for_null(ir::Node value) { return value.uses().any(is_null_test); }

/// Does `value` get to a test, or to a place that is declared to take null? So it may where it gets out of sight, other
/// than in the JDK or a log.
inline bool meets_provision_for_null(ir::Value value, const Facts& facts) {
  const NullContracts contracts(facts);
  const auto provides = [&](const Arrival& arrival) {
    const auto call = arrival.node.as<ir::Call>();
    const bool is_only_shown = call && (call->callee().owner().origin() == Class::Origin::kJdk || call->has(kLogs));
    return is_null_test(arrival.node) || arrival.has(kTakesNull) || (arrival.escapes() && !is_only_shown) ||
           contracts.required(arrival.node, arrival.operand).allows_null();
  };
  const Journey journey = journey_of(value, facts);
  return !journey.is_complete || journey.find(provides);
}

/// Does the code that reads a field or a result, or that receives an argument, expect a null from there?
inline bool expects_null(Slot slot, const Facts& facts) {
  constexpr std::size_t kMostReaders = 32;
  std::vector<ir::Node> readers;
  if (slot.field != nullptr) {
    readers.assign(facts.accesses(*slot.field).begin(), facts.accesses(*slot.field).end());
  } else if (slot.parameter == Slot::kWhole) {
    readers = users_of(*slot.method, facts);
  } else {
    std::vector<const Method*> bodies{slot.method};
    bodies.insert(bodies.end(), facts.overriders(*slot.method).begin(), facts.overriders(*slot.method).end());
    for (const Method* one : bodies) {
      if (one->body() != nullptr) readers.push_back(one->body()->parameter(static_cast<std::size_t>(slot.parameter)));
    }
  }
  std::erase_if(readers, [](ir::Node one) { return one.is<ir::View<ir::Op::kPutField, ir::Op::kLambda>>(); });
  const auto is_provided_for = [&](ir::Node one) { return meets_provision_for_null(one.value(), facts); };
  return std::ranges::any_of(readers, is_tested_for_null) ||
         std::ranges::any_of(std::span(readers).first(std::min(readers.size(), kMostReaders)), is_provided_for);
}

}  // namespace jscan::detectors
