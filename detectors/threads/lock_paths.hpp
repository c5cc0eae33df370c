// The paths between the taking and the release of one lock.
#pragma once

#include <jscan/analysis/failure.hpp>

#include "locking.hpp"

namespace jscan::threads {

constexpr Trait kAcquiresLock{"acquires-lock"};
constexpr Trait kTriesLock{"tries-lock"};
constexpr Trait kReleasesLock{"releases-lock"};
constexpr Trait kLockBookkeeping{"lock-bookkeeping"};

/// What one method does with one lock.
class LockUse {
 public:
  using Kind = LockOperation::Kind;

  LockUse(ir::Call call, const Context& context)
      : lock_(Lock::of(call.operand(0), Lock::Kind::kExplicit)), facts_(context.facts()) {
    const auto all = locks_of(context).operations(call.method());
    // Each question takes time in the size of the method, so one with more operations than any real one gets none.
    constexpr std::size_t kMostOperations = 256;
    if (all.size() > kMostOperations) return;
    const auto is_taken = [&](const Lock& lock) {
      return std::any_of(all.begin(), all.end(),
                         [&](const LockOperation& other) { return takes(other) && other.lock == lock; });
    };
    for (const LockOperation& operation : all) {
      if (operation.lock.is_monitor() && !operation.lock.is_unknown()) continue;
      // A release that matches nothing by name may be that of this lock under another name.
      const bool may_be_alias = operation.kind == Kind::kRelease && !is_taken(operation.lock) &&
                                (is_vague(lock_) || is_vague(operation.lock));
      if (operation.lock == lock_ || may_be_alias || operation.kind == Kind::kTest) operations_.push_back(operation);
      const bool is_other_half = lock_.field() != nullptr && operation.lock.field() == lock_.field();
      if (is_other_half && releases(operation) && operation.node.is_copied() && !is_taken(operation.lock)) {
        wrong_release_ = operation.node;
      }
      if (operation.lock == lock_ && takes(operation)) {
        for (const ir::Edge guard : ir::guards(operation.node.block())) {
          if (guard.condition()) conditions_.push_back(*guard.condition());
        }
      }
    }
  }

  const Lock& lock() const { return lock_; }
  /// A `finally` that releases the read lock for the write lock, or the other way round.
  std::optional<ir::Node> wrong_release() const { return wrong_release_; }
  bool is_judged() const { return first(takes) != nullptr; }
  template <class Test>
  const LockOperation* first(Test test) const {
    const auto found = std::find_if(operations_.begin(), operations_.end(), test);
    return found != operations_.end() ? &*found : nullptr;
  }
  bool is(ir::Node node, Kind kind) const {
    return node.is<ir::Call>() &&
           first([&](const LockOperation& one) { return one.node == node && one.kind == kind; }) != nullptr;
  }
  static bool takes(const LockOperation& operation) {
    return operation.kind == Kind::kAcquire || operation.kind == Kind::kTry;
  }
  static bool releases(const LockOperation& operation) { return operation.kind == Kind::kRelease; }

  /// May the outcome of this test depend on whether the lock was taken? A path through it may then be impossible.
  bool tracks_lock(ir::Node node) const {
    const auto branch = node.as<ir::Branch>();
    if (!branch) return false;
    const ir::Value tested = branch->left();
    if (is(tested, Kind::kTest) || is(tested, Kind::kTry) || tested.is_result_of(kLockBookkeeping)) return true;
    if (branch->null_tested() && lock_.starts_with(Lock::of(tested))) return true;
    if (tested.is<ir::Phi>() && branch->is_equality() && branch->right().is_constant()) return true;
    return std::any_of(conditions_.begin(), conditions_.end(), [&](const ir::Condition& earlier) {
      return is_alike(earlier.left, tested) && is_alike(earlier.right, branch->right());
    });
  }

  /// Of an exception while the lock is as it was before `node`.
  Failure chance_of_failure(ir::Node node) const {
    const auto call = node.as<ir::Call>();
    if (!call) return jscan::chance_of_failure(node, facts_);
    // The calls that lead to the lock have succeeded once already.
    if (is(node, Kind::kTest) || (call->argument_count() == 0 && lock_.starts_with(Lock::of(call->value()))))
      return Failure::kNone;
    const bool is_on_lock =
        call->has(kLockBookkeeping) || call->has(kReleasesLock) || call->has(kAcquiresLock) || call->has(kTriesLock);
    if (is_on_lock) return chance_of_declared_failure(node, facts_);
    return call->is_generated() || lets_go(*call) ? Failure::kNone : jscan::chance_of_failure(node, facts_);
  }

  /// For a method that does both. One that releases first lets go of its caller's lock for a while.
  bool takes_first() const {
    const LockOperation* release = first(releases);
    return release != nullptr && release->node.id() >= first(takes)->node.id();
  }

  /// Is a lock that the method came by itself passed on, so that other code can release it?
  bool passes_on(ir::Node node) const {
    const auto call = node.as<ir::Call>();
    const bool is_own = lock_.is_local() || (lock_.field() == nullptr && !lock_.is_root());
    if (!call || !is_own || call->argument_count() == 0) return false;
    return Lock::of(call->argument(call->argument_count() - 1)).has_object_of(lock_);
  }

 private:
  // A helper that starts by releasing the lock may well fail while it does not hold it.
  bool lets_go(ir::Call call) const {
    if (call.target() == nullptr) return false;
    const auto inside = facts_.get<Locks>().operations(*call.target());
    return !inside.empty() && releases(inside.front()) && inside.front().lock.in_caller(call) == lock_;
  }

  static bool is_vague(const Lock& lock) { return lock.is_local() || lock.is_unknown(); }
  static bool is_alike(ir::Value left, ir::Value right) {
    return left.same_as(right) || (!Lock::of(left).is_local() && Lock::of(left) == Lock::of(right));
  }

  Lock lock_;
  const Facts& facts_;
  std::vector<LockOperation> operations_;
  std::vector<ir::Condition> conditions_;
  std::optional<ir::Node> wrong_release_;
};

/// Visits the nodes on the paths from some blocks. Exception edges are taken where `throws` says so.
class BlockWalk {
 public:
  explicit BlockWalk(const ir::Graph& graph) : graph_(graph), is_seen_(graph.block_count()) {}

  void start_after(ir::Node node) { pending_.emplace_back(node.block(), node.id() + 1); }
  void start_at(ir::Block block) {
    if (!is_seen_[block.id()]) pending_.emplace_back(block, block.data().first_node);
    is_seen_[block.id()] = true;
  }
  void leave(ir::Block block, bool by_exception) {
    for (const ir::Edge edge : block.out()) {
      if (edge.is_exception() == by_exception && !edge.is_dead() && edge.kind() != ir::EdgeKind::kRemote) {
        start_at(edge.to());
      }
    }
  }

  /// `passes(node)` says whether the path goes on.
  template <class Passes>
  void run(Passes passes) {
    while (!pending_.empty()) {
      const auto [block, first] = pending_.back();
      pending_.pop_back();
      if (ir::List<ir::Node>(graph_, first, block.data().end_node).all(passes)) leave(block, false);
    }
  }

 private:
  const ir::Graph& graph_;
  std::vector<bool> is_seen_;
  std::vector<std::pair<ir::Block, ir::Id>> pending_;
};

/// The edges on which a result of `tryLock` is known to be `outcome`, but for those behind an earlier test of it.
inline std::vector<ir::Edge> edges_where(ir::Node attempt, bool outcome) {
  std::vector<ir::Edge> edges;
  std::optional<ir::Node> first;
  for (const ir::Node use : attempt.uses()) {
    const auto test = use.as<ir::Branch>();
    if (!test || !test->is_equality() || test->right().integer() != 0 || (first && first->id() < use.id())) continue;
    first = use;
    edges = {outcome ? test->when_different() : test->when_equal()};
  }
  return edges;
}

}  // namespace jscan::threads
