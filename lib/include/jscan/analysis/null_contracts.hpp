// What declarations promise about null: JSpecify 1.0, JSR 305 with its defaults, and their many relatives, Kotlin's
// among them. Where erasure leaves the answer open, nothing is promised.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <jscan/analysis/qualifiers.hpp>
#include <jscan/facts.hpp>

namespace jscan {

enum class Nullability : std::uint8_t {
  kUnspecified,
  kNonNull,
  kNullable,    ///< It has to be tested before use.
  kTolerant,    ///< Null is allowed, but whether a test is needed depends, as with JSR 305's own `Nullable`.
  kParametric,  ///< A type variable that may or may not admit null: its values may be null, but null is none of them.
};

struct NullContract {
  Nullability nullability = Nullability::kUnspecified;
  bool is_default = false;  ///< It comes from an enclosing scope.
  bool is_derived = false;  ///< It comes from a type argument or an array's type, which an unchecked cast may belie.

  bool is(Nullability other) const { return nullability == other; }
  bool allows_null() const { return is(Nullability::kNullable) || is(Nullability::kTolerant); }
};

/// Does an annotation on the slot itself, known by its name, allow null? A quick test for what `declared` may say.
bool is_annotated_nullable(Slot slot);

/// It is cheap to make. A lambda's parameters and result are those of the method it implements.
class NullContracts {
 public:
  explicit NullContracts(const Facts& facts);

  /// As the code of its own class sees it.
  NullContract declared(Slot slot) const;
  /// With the type arguments that `heir` gives to the slot's class.
  NullContract inherited(Slot slot, const Class& heir) const;
  /// Of a parameter, a field's value, a call's result or an array's element.
  NullContract of(ir::Value value) const;
  /// Of the parameter, field or result that the operand becomes.
  NullContract required(ir::Node use, std::size_t operand) const;

  /// The method's values of which `of` may say that they can be null, at a small part of its cost.
  std::vector<ir::Value> that_may_admit_null(const ir::Graph& graph) const;
  /// False for code in a language whose compiler enforces the contracts itself, or knows nothing of them.
  static bool bind(const Method& method) { return method.owner().language() == Language::kJava; }

 private:
  class Memo;

  const Facts& facts_;
  const Memo& memo_;
  const Qualifiers& qualifiers_;
};

}  // namespace jscan
