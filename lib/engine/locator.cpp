#include "engine/locator.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace jscan {

template <class Declared>
int Locator::line_of(const Declared& declared) {
  auto [entry, is_new] = lines_.try_emplace(&declared, 0);
  return is_new ? entry.value() = declared.line() : entry->second;
}

Sketch::Place Locator::of(const Class& type) { return {&type, line_of(type)}; }

Sketch::Place Locator::of(const Method& method) {
  const int line = line_of(method);
  return line != 0 ? Sketch::Place{&method.owner(), line} : of(method.owner());
}

Sketch::Place Locator::of(ir::Node node) {
  return node.line() != 0 ? Sketch::Place{&node.method().owner(), node.line()} : of(node.method());
}

// A field has no line of its own. Its initialiser has the right one, and another access is at least near.
Sketch::Place Locator::of(const Field& field) {
  std::optional<std::pair<int, int>> best;
  for (const ir::FieldAccess access : facts_.accesses(field)) {
    if (&access.method().owner() != &field.owner() || access.line() == 0 || access.method().is_synthetic()) continue;
    const std::pair rank(!access.is_write() ? 2 : access.method().is_initialiser() ? 0 : 1, access.line());
    best = std::min(best.value_or(rank), rank);
  }
  return best ? Sketch::Place{&field.owner(), best->second} : of(field.owner());
}

}  // namespace jscan
