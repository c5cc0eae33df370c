#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include <jscan/ir.hpp>

#include "operation_key.hpp"
#include "straight_line.hpp"

namespace jscan::detectors {
inline namespace control {

inline bool does_work(ir::Node node) { return node.is<ir::Node>() && !node.is<ir::Goto>(); }

inline std::optional<ir::Node> first_work(ir::Block block) {
  const auto first = first_node(block);
  return first && does_work(*first) ? first : std::nullopt;
}

/// The code that only one way out of a branch or a switch leads to. Jumps do not count, since one arm has to jump
/// over the other.
class Arm {
 public:
  static constexpr ir::Id kMaxNodes = 512;

  explicit Arm(ir::Block start)
      : start_(start),
        first_(start.data().first_node),
        end_(ir::Block(start.graph(), start.data().last_dominated).data().end_node) {}

  ir::List<ir::Node> nodes() const { return {start_.graph(), first_, end_}; }

  /// Equal for arms that do the same, and go on at the same place with the same values. None for a very long one.
  std::optional<std::uint64_t> fingerprint() const {
    if (end_ - first_ > kMaxNodes || start_.data().last_dominated - start_.id() > kMaxNodes) return std::nullopt;
    Ranks ranks;
    std::uint16_t count = 0;
    for (ir::Id id = first_; id < end_; ++id) {
      ranks[id - first_] = count;
      count += does_work({start_.graph(), id}) ? 1 : 0;
    }

    Digest digest;
    for (ir::Id id = start_.id(); id <= start_.data().last_dominated; ++id) {
      const ir::Block block(start_.graph(), id);
      for (const ir::Node node : block.nodes()) {
        if (!does_work(node)) continue;
        digest.add(operation_key(node));
        for (const ir::Value operand : node.operands()) digest.add(key_of(operand.direct(), ranks));
      }
      if (block != start_ && !block.nodes().any(does_work)) continue;
      for (const ir::Edge edge : block.out()) add_destination(edge, ranks, digest);
    }
    return digest.value();
  }

 private:
  /// The position of each of its nodes among those that do work.
  using Ranks = std::array<std::uint16_t, kMaxNodes>;

  std::uint64_t key_of(ir::Node node, const Ranks& ranks) const {
    return node.id() >= first_ && node.id() < end_ ? ranks[node.id() - first_] : std::uint64_t{kMaxNodes} + node.id();
  }

  void add_destination(ir::Edge edge, const Ranks& ranks, Digest& digest) const {
    while (start_.dominates(edge.to()) && !edge.is_back() && !edge.to().nodes().any(does_work)) {
      const auto next = sole_exit(edge.to());
      if (!next) break;
      edge = *next;
    }
    const ir::Block to = edge.to();
    const bool stays = start_.dominates(to) && !to.nodes().empty();
    digest.add(stays ? key_of(to.nodes().front(), ranks) : ~std::uint64_t{to.id()});
    for (const ir::Node node : to.nodes()) {
      if (!node.is<ir::Phi>()) break;
      digest.add(key_of(node.as<ir::Phi>()->along(edge).direct(), ranks));
    }
  }

  ir::Block start_;
  ir::Id first_;
  ir::Id end_;
};

}  // namespace control
}  // namespace jscan::detectors
