// A test for null shows that its author expects one, whatever a type or a default says.
#pragma once

#include <algorithm>

#include <jscan/analysis/qualifiers.hpp>
#include <jscan/analysis/value_flow.hpp>

namespace jscan::detectors {

inline bool is_tested_for_null(ir::Node value) {
  return value.uses().any([](ir::Use use) {
    const auto branch = use.as<ir::Branch>();
    return branch && branch->null_tested() && !branch->is_generated() && !branch->is_in_assertion();
  });
}

/// For a field or a method's result.
inline bool is_tested_by_readers(Slot slot, const Facts& facts) {
  constexpr std::size_t kMostReads = 256;
  if (slot.method != nullptr) return std::ranges::any_of(users_of(*slot.method, facts), is_tested_for_null);
  const std::span<const ir::FieldAccess> all = facts.accesses(*slot.field);
  return std::ranges::any_of(all.first(std::min(all.size(), kMostReads)), is_tested_for_null);
}

}  // namespace jscan::detectors
