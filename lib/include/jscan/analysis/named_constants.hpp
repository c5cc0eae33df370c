// The constants that the inputs declare. The compiler copies each to its uses, where it looks like a literal.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <jscan/facts.hpp>

namespace jscan {

/// Use it through `facts.get`.
class NamedConstants {
 public:
  explicit NamedConstants(const Facts& facts);

  /// Is it a string or a whole number that some constant has for its value?
  bool contains(ir::Value value) const;

 private:
  std::vector<std::string_view> texts_;  ///< Sorted, as are the numbers.
  std::vector<std::int64_t> numbers_;
};

/// How many constants with that value can code in `type` name without a class? Those of the classes around it and of
/// its supertypes count, wherever they are.
std::size_t count_names_in_scope(ir::Value value, const Class& type);

/// Might two copies of this constant be written with different names? Any program has many for a small number, so only
/// those in scope count for that.
bool may_have_two_names(ir::Value value, const Facts& facts);

}  // namespace jscan
