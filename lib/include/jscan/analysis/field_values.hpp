// What the inputs store in a field, and what their methods do with what they read from it.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <jscan/facts.hpp>

namespace jscan {

/// The field that `value` was read from, if that was found.
inline const Field* field_behind(ir::Value value) {
  return value.field() != nullptr ? value.field()->target() : nullptr;
}

/// What the inputs store in it, null aside. Empty too for a field with hundreds of accesses.
std::vector<ir::Value> stored_values(const Field& field, const Facts& facts);

/// Does a branch or a call that answers for null look at this value or an equal one?
bool is_tested_for_null(ir::Value value, const Facts& facts);

/// The first live node that fails if the value is null.
std::optional<ir::Node> first_dereference(ir::Value value);

/// Among one method's accesses to a field: where it is first dereferenced, unless the method tests or sets it.
std::optional<ir::Node> unguarded_dereference(std::span<const ir::FieldAccess> accesses, const Facts& facts);

/// Calls `visit` with the accesses of each method in turn.
template <class Visit>
void for_each_method(std::span<const ir::FieldAccess> accesses, Visit visit) {
  while (!accesses.empty()) {
    std::size_t count = 1;
    while (count < accesses.size() && &accesses[count].graph() == &accesses[0].graph()) ++count;
    visit(accesses.first(count));
    accesses = accesses.subspan(count);
  }
}

}  // namespace jscan
