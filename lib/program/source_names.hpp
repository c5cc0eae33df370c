// The names that the source gave to what a compiler renames.
#pragma once

#include <string_view>

#include <jscan/program.hpp>

namespace jscan {

/// Of a local variable in `place`.
std::string_view source_name(std::string_view variable, const Class& place);
std::string_view source_name(const Field& field);

}  // namespace jscan
