// Cuts pieces out of a generic signature (JVMS 4.7.9.1), at a small part of the cost of parsing it. A malformed one
// gives pieces that mean nothing.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include <jscan/analysis/qualifiers.hpp>

namespace jscan {

/// The slot's type in its member's signature; empty if there is none.
std::string_view signature_of(Slot slot);

/// The name, if `type` is a type variable.
std::string_view variable_in(std::string_view type);

struct TypeParameter {
  std::size_t position = 0;
  std::string_view bounding_variable;  ///< The `T` of `U extends T`, or nothing.
};

/// Among those that the signature of a class or a method declares.
std::optional<TypeParameter> find_type_parameter(std::string_view signature, std::string_view name);

}  // namespace jscan
