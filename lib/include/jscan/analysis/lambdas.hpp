// What the place where a lambda or a method reference is made says about it.
#pragma once

#include <cstddef>
#include <optional>

#include <jscan/ir.hpp>

namespace jscan {

/// Its interface, or one that a cast adds, is `Serializable`.
bool is_serializable_lambda(ir::Lambda lambda);

/// For a variable that a lambda's body captures: what it holds where the lambda is made.
std::optional<ir::Value> captured_value(ir::Value value);

/// `value`, or what it captures through however many lambdas.
ir::Value behind_captures(ir::Value value);

/// The type of the operand at `position` in the calls that a method reference makes. It is that of what the reference
/// captures or else of what its interface passes, as exact as the type arguments make that.
Type operand_type(ir::Lambda reference, std::size_t position);

}  // namespace jscan
