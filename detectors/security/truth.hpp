#pragma once

#include <optional>

#include <jscan/ir.hpp>

namespace jscan::detectors {

/// The constant truth value that `value` is, boxed or not.
inline std::optional<bool> truth_of(ir::Value value) {
  static constexpr MethodPattern kBoxing{"java.lang.Boolean#valueOf|booleanValue"};
  if (value.is<ir::Call>() && value.is_result_of(kBoxing)) value = value.operand(0);
  if (value.field() != nullptr && value.field()->owner().is("java.lang.Boolean"))
    return value.field()->name() == "TRUE";
  return value.integer() ? std::optional(value.integer() != 0) : std::nullopt;
}

}  // namespace jscan::detectors
