// The spelling of names, patterns and traits. `MethodPattern` itself trusts its text.
#pragma once

#include <optional>
#include <string_view>

#include <jscan/names.hpp>

namespace jscan::catalog {

constexpr int kMildestRank = 20;
/// For a user's rule that names none. Its findings are warnings, and so fail a build.
constexpr int kUsualRank = 10;

/// ASCII letters, digits, `_` and `-`: a rule's ID, a category or a trait.
bool is_word(std::string_view text);

/// `java.util.Map$Entry`
bool is_class_name(std::string_view text);

/// What is wrong with a method pattern; empty if nothing is.
std::string_view fault_in_pattern(std::string_view text);

/// `pure`, `closes.receiver` or `closes.0`.
std::optional<MethodTrait> parse_method_trait(std::string_view text);

}  // namespace jscan::catalog
