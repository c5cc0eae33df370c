#include "analysis/premises.hpp"

#include <algorithm>
#include <array>

#include <jscan/analysis/path_walk.hpp>

namespace jscan {
namespace {

using ir::Relation;

constexpr std::size_t kMostPremises = 12;
constexpr int kMostStepsBack = 96;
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

/// For a comparison of two constants, or of null with a new object.
std::optional<bool> decide_alone(const ir::Condition& condition) {
  const auto left = condition.left.integer();
  const auto right = condition.right.integer();
  if (left && right) return ir::holds(*left, condition.relation, *right);
  const bool is_object = condition.left.is<ir::View<ir::Op::kNew, ir::Op::kNewArray>>();
  if (!condition.right.is_null() || (!is_object && !condition.left.is_null())) return std::nullopt;
  return is_object == (condition.relation == Relation::kNotEqual);
}

/// Takes `edge` backwards: `later` holds after it, and the result before it. None if that cannot be.
std::optional<Premises> step_back(const Premises& later, ir::Edge edge) {
  const ir::Block block = edge.to();
  const bool is_loop = block.in().any([](ir::Edge in) { return in.is_back(); });
  const auto before = [&](ir::Value value) {
    const auto phi = value.as<ir::Phi>();
    return phi && phi->block() == block ? phi->along(edge) : value;
  };
  Premises earlier;
  for (const ir::Condition& one : later.conditions()) {
    // What a loop computes is not the same in its first round.
    const auto varies = [&](ir::Value value) { return !value.is_constant() && value.id() >= block.data().first_node; };
    if (is_loop && (varies(one.left) || varies(one.right))) continue;
    if (!earlier.admit({before(one.left), one.relation, before(one.right)})) return std::nullopt;
  }
  const std::optional<ir::Condition> own = edge.condition();
  return !own || earlier.admit(*own) ? std::optional(std::move(earlier)) : std::nullopt;
}

}  // namespace

Premises::Premises(ir::Block block) {
  for (const ir::Edge edge : ir::guards(block, kMostPremises)) add(edge);
}

void Premises::add(ir::Edge edge) {
  if (const std::optional<ir::Condition> condition = edge.condition()) conditions_.push_back(*condition);
}

bool Premises::admit(const ir::Condition& condition) {
  const std::optional<bool> holds = decide(condition);
  if (!holds && conditions_.size() < 2 * kMostPremises) conditions_.push_back(condition);
  return holds.value_or(true);
}

bool Premises::is_null(ir::Value value) const {
  return std::ranges::any_of(conditions_, [&](const ir::Condition& known) {
    return known.relation == Relation::kEqual && known.right.is_null() && known.left.same_as(value);
  });
}

std::optional<bool> Premises::decide(const ir::Condition& condition) const {
  if (const std::optional<bool> holds = decide_alone(condition)) return holds;
  unsigned possible = is_null(condition.left) && is_null(condition.right) ? kSame : kAnyOrder;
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
  taken.insert(taken.begin(), edge);
  Premises certain;
  for (const ir::Edge one : taken) {
    if (const auto condition = one.condition(); condition && !certain.admit(*condition)) return true;
  }
  // Where paths meet, each may contradict it for a reason of its own.
  std::vector<std::pair<ir::Block, Premises>> pending{{edge.from(), std::move(certain)}};
  for (int steps = 0; !pending.empty(); ++steps) {
    const auto [block, later] = std::move(pending.back());
    pending.pop_back();
    if (block.id() == 0 || steps == kMostStepsBack || later.conditions().empty()) return false;
    for (const ir::Edge in : block.in()) {
      if (in.is_dead() || in.is_back()) continue;
      if (std::optional<Premises> earlier = step_back(later, in)) pending.emplace_back(in.from(), std::move(*earlier));
    }
  }
  return true;
}

}  // namespace jscan
