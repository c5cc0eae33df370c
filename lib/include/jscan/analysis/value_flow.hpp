// Where one value comes from and where it goes, across the methods and fields of the inputs. A field stands for that
// field of every object. Each question takes a bounded number of steps.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <jscan/facts.hpp>
#include <jscan/ir.hpp>

namespace jscan {

/// The calls and lambdas that may run `method`. None if there are too many.
std::vector<ir::Node> users_of(const Method& method, const Facts& facts);

struct Origin {
  ir::Value value;
  /// It is a default: its field or table may as well hold something else, or a helper falls back on it.
  bool is_replaceable = false;
  std::optional<ir::Node> entered_by = std::nullopt;  ///< The call that gives it, if it lies in a helper.
};

/// What `value` may be, behind phis, parameters, fields, arrays written in place and helpers' results. Null is left
/// out. Where the search cannot go on, as at a parameter that nothing passes, that value is the origin.
std::vector<Origin> origins_of(ir::Value value, const Facts& facts);

/// A node that takes a value as one of its operands.
struct Arrival {
  ir::Node node;
  std::size_t operand;
  bool is_followed = false;  ///< What becomes of the value from here is part of the journey.

  ir::Value value() const { return node.operand(operand); }
  /// Is `node` a call whose callee has `trait` on this very operand?
  bool has(Trait trait) const;
  /// Does the value get out of sight here: into an array, a second field, or code that is no input?
  bool escapes() const;
};

struct Journey {
  std::vector<Arrival> arrivals;  ///< Nearest first.
  bool is_complete = true;        ///< False if the steps ran out.

  template <class Test>
  std::optional<Arrival> find(Test test) const {
    for (const Arrival& arrival : arrivals) {
      if (test(arrival)) return arrival;
    }
    return std::nullopt;
  }
};

/// The value, if any, that stands for the one that arrives from there on, such as a string that is made of it.
using Successor = std::optional<ir::Value> (*)(const Arrival& arrival);

/// The uses of `value` behind phis, and in the helpers, lambdas, callers and readers of fields that it gets to.
Journey journey_of(ir::Value value, const Facts& facts, Successor successor = nullptr);

}  // namespace jscan
