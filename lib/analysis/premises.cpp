#include "analysis/premises.hpp"

#include <array>

#include <jscan/analysis/path_walk.hpp>

namespace jscan {
namespace {

using ir::Relation;

constexpr std::size_t kMostPremises = 12;
constexpr unsigned kBelow = 1, kSame = 2, kAbove = 4, kAnyOrder = 7;

unsigned orders_in(Relation relation) {
  constexpr std::array kOrders{kSame, kBelow | kAbove, kBelow, kSame | kAbove, kAbove, kBelow | kSame};
  return kOrders[static_cast<std::size_t>(relation)];
}

/// How `x` can compare with `other`, given `x relation known`.
unsigned orders_with(Relation relation, std::int64_t known, std::int64_t other) {
  const unsigned given = orders_in(relation);
  if (known == other) return given;
  const unsigned towards = known < other ? kAbove : kBelow;
  return (given & towards) != 0 ? kAnyOrder : kAnyOrder & ~towards & ~kSame;
}

}  // namespace

Premises::Premises(ir::Block block) {
  for (const ir::Edge edge : ir::guards(block, kMostPremises)) add(edge);
}

void Premises::add(ir::Edge edge) {
  if (const std::optional<ir::Condition> condition = edge.condition()) conditions_.push_back(*condition);
}

std::optional<bool> Premises::decide(const ir::Condition& condition) const {
  unsigned possible = condition.left.is_null() && condition.right.is_null() ? kSame : kAnyOrder;
  for (const ir::Condition& known : conditions_) {
    if (known.left.same_as(condition.right) && known.right.same_as(condition.left)) {
      possible &= orders_in(mirrored(known.relation));
    } else if (!known.left.same_as(condition.left)) {
      continue;
    } else if (known.right.same_as(condition.right)) {
      possible &= orders_in(known.relation);
    } else if (const auto bound = known.right.integer(), other = condition.right.integer(); bound && other) {
      possible &= orders_with(known.relation, *bound, *other);
    }
  }
  if ((possible & orders_in(condition.relation)) == 0) return false;
  if ((possible & ~orders_in(condition.relation)) == 0) return true;
  return std::nullopt;
}

bool is_contradictory(ir::Edge edge) {
  std::vector<ir::Edge> taken = ir::guards(edge.from(), kMostPremises);
  taken.push_back(edge);
  Premises premises;
  for (const ir::Edge one : taken) {
    const std::optional<ir::Condition> condition = one.condition();
    if (condition && !premises.decide(*condition).value_or(true)) return true;
    premises.add(one);
  }
  return false;
}

}  // namespace jscan
