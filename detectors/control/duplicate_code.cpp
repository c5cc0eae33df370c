// Branches and cases that do the same.
#include <algorithm>
#include <array>
#include <limits>
#include <utility>
#include <vector>

#include <jscan/analysis/named_constants.hpp>
#include <jscan/detector.hpp>

#include "operation_key.hpp"
#include "straight_line.hpp"
#include "switch_layout.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kDuplicateBranches{"DB_DUPLICATE_BRANCHES"};
constexpr RuleId kDuplicateCases{"DB_DUPLICATE_SWITCH_CLAUSES"};

bool does_work(ir::Node node) { return node.is<ir::Node>() && !node.is<ir::Goto>(); }

std::optional<ir::Node> first_work(ir::Block block) {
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

bool start_alike(ir::Block one, ir::Block other) {
  const auto first = first_work(one);
  const auto second = first_work(other);
  if (first && second) return first->op() == second->op() && operation_key(*first) == operation_key(*second);
  // Reading a local takes no node, as in `c ? x : x`. Two bare jumps are no code at all.
  return !first && !second && one.nodes().empty() != other.nodes().empty();
}

/// Is it the test of an `else if`? Then the arm of the test before it comes first in the code.
bool continues_chain(ir::Branch branch) {
  ir::Block block = branch.block();
  const auto shares_exit = [&](ir::Edge edge) {
    return edge.to() == branch.when_true().to() || edge.to() == branch.when_false().to();
  };
  // Back to the first test of an `a && b`.
  for (int step = 0; step < kMaxSteps && block.in().only() && block.dominator().out().any(shares_exit); ++step) {
    block = block.dominator();
  }
  return !block.in().empty() && block.in().all([&](ir::Edge edge) {
    return edge.condition() && edge.from().out().any([&](ir::Edge other) {
      return other.condition() && other.to() != block && other.to().offset() < block.offset();
    });
  });
}

/// With `&&` or `||` in the condition, several tests lead to one of the arms.
bool is_entered_only_by_tests(ir::Block arm) {
  return arm.in().all([](ir::Edge edge) {
    const auto last = edge.from().last();
    return !edge.is_exception() && !edge.is_back() && last && last->is<ir::Branch>();
  });
}

/// Two named constants may be equal by chance, and `upper ? ")" : ")"` is written like its neighbours.
bool only_picks_constant(const Arm& arm) {
  return arm.nodes().all(
      [](ir::Node node) { return node.is<ir::Constant>() || node.is<ir::Store>() || !does_work(node); });
}

bool assigns_literal_text(const Arm& arm, const Facts& facts) {
  return arm.nodes().any([&](ir::Node node) {
    const auto store = node.as<ir::Store>();
    return store && store->stored().string() && !facts.get<NamedConstants>().contains(store->stored());
  });
}

/// `open(READ)` and `open(DEFAULT_MODE)` compile alike.
bool may_use_two_names(const Arm& arm, const Class& type) {
  return arm.nodes().any([&](ir::Node node) {
    const auto constant = node.as<ir::Constant>();
    return constant && !constant->is_implied() && count_names_in_scope(node.value(), type) > 1;
  });
}

/// Arms that were left alike on purpose have comments that say how the cases differ. Without any, they follow the test
/// and each other closely, with a line more for each brace that stands alone.
bool has_room_for_comment(ir::Branch branch, const Arm& first, const Arm& second) {
  const auto lines_of = [](const Arm& arm) {
    std::pair span{std::numeric_limits<int>::max(), 0};
    for (const ir::Node node : arm.nodes()) {
      if (does_work(node)) span = {std::min<int>(span.first, node.line()), std::max<int>(span.second, node.line())};
    }
    return span;
  };
  const auto [start, end] = lines_of(first);
  const auto [next_start, next_end] = lines_of(second);
  if (end == 0 || next_end == 0) return false;
  const int lead = start - branch.line();
  return lead > 2 || next_start - end > (lead == 2 ? 4 : 3);
}

void check_branches(ir::Branch branch, Context& context) {
  ir::Block one = branch.when_true().to();
  ir::Block other = branch.when_false().to();
  if (one == other || (!one.in().only() && !other.in().only()) || !start_alike(one, other)) return;
  if (!is_entered_only_by_tests(one) || !is_entered_only_by_tests(other)) return;
  if (other.offset() < one.offset()) std::swap(one, other);
  const Arm arm(one);
  const auto fingerprint = arm.fingerprint();
  if (!fingerprint || fingerprint != Arm(other).fingerprint()) return;

  // An early exit or an `else if` may be there to list a case, but hardly a formula behind the method's only test.
  const bool is_whole_formula = context.graph().nodes<ir::Branch>().only() && arm.nodes().any([](ir::Node node) {
    return node.is<ir::Binary>() || node.is<ir::Concat>();
  });
  const bool leaves = arm.nodes().any([](ir::Node node) { return node.is<ir::Return>() || node.is<ir::Throw>(); });
  const bool is_doubtful = continues_chain(branch) || has_room_for_comment(branch, arm, Arm(other)) ||
                           may_use_two_names(arm, context.current_class()) || (leaves && !is_whole_formula) ||
                           (first_work(one) && only_picks_constant(arm) && !assigns_literal_text(arm, context.facts()));
  const ir::Node place = first_work(one).value_or(branch);
  context.report(kDuplicateBranches, place).confidence(is_doubtful ? Confidence::kLow : Confidence::kMedium);
}

/// A table of constants repeats itself by nature.
bool is_table_entry(const Arm& arm) {
  return arm.nodes().all([](ir::Node node) {
    return !does_work(node) || node.is<ir::Constant>() || node.is<ir::GetField>() || node.is<ir::Store>() ||
           node.is<ir::Return>();
  });
}

void check_cases(ir::Switch choice, Context& context) {
  // Each pattern binds a variable of its own, so its cases cannot be merged.
  if (choice.form() == ir::Switch::Form::kPattern) return;
  struct Entry {
    std::uint64_t fingerprint;
    ir::Node first;
  };
  std::vector<Entry> entries;
  const SwitchLayout layout(choice);
  for (const ir::Block start : layout.targets()) {
    const auto first = first_work(start);
    if (!first || !start.in().only() || start == choice.default_edge().to() || is_table_entry(Arm(start))) continue;
    if (const auto fingerprint = Arm(start).fingerprint()) entries.push_back({*fingerprint, *first});
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry& a, const Entry& b) { return a.fingerprint < b.fingerprint; });

  // The engine sorts findings by their place, so the order of the groups does not show.
  for (std::size_t i = 1; i < entries.size(); ++i) {
    const auto is_like_previous = [&](std::size_t at) {
      return entries[at].fingerprint == entries[at - 1].fingerprint;
    };
    if (!is_like_previous(i) || (i > 1 && is_like_previous(i - 1))) continue;
    context.report(kDuplicateCases, entries[i - 1].first).note(entries[i].first, "the same code again");
  }
}

}  // namespace

void register_duplicate_code(Registry& registry) {
  registry.detector({kDuplicateBranches}).on(check_branches);
  registry.detector({kDuplicateCases}).on(check_cases);
}

}  // namespace jscan::detectors
