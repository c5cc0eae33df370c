#include "lock_paths.hpp"

namespace jscan::detectors {
namespace {

using namespace threads;
using Kind = LockOperation::Kind;

constexpr RuleId kNotAcquired{"CWO_CLOSED_WITHOUT_OPENED"};

/// Does a path lead to `release` without the lock, if exceptions count from the chance `least` on?
bool is_reached_unlocked(ir::Call release, const LockUse& use, Failure least) {
  BlockWalk walk(release.graph());
  walk.start_at(release.graph().entry());
  bool is_reached = false;
  walk.run([&](ir::Node node) {
    is_reached = is_reached || node == release;
    if (use.is(node, Kind::kRelease) || use.tracks_lock(node)) return false;
    if (node.has_handlers() && use.chance_of_failure(node) >= least) walk.leave(node.block(), true);
    if (!use.is(node, Kind::kTry)) return !use.is(node, Kind::kAcquire);
    for (const ir::Edge edge : edges_where(node, false)) walk.start_at(edge.to());
    return node.is_unused();
  });
  return is_reached;
}

/// A `catch` around the release alone shows that the author expects it to fail.
bool expects_failure(ir::Call release, ir::Node taking) {
  return release.has_handlers() && release.block().out().any([&](ir::Edge edge) {
    return edge.is_exception() && edge.to().nodes<ir::Caught>().any([&](ir::Caught caught) {
      return !caught.is_generated() && !caught.covers(taking);
    });
  });
}

void check_release(ir::Call call, Context& context) {
  if (call.is_static()) return;
  const Locks& locks = locks_of(context);
  const Lock lock = Lock::of(call.operand(0), Lock::Kind::kExplicit);
  if (contains(locks.held_at(call), lock) || !locks.held_on_entry(context.method()).empty()) return;
  const LockUse use(call, context);
  if (!use.is_judged() || !use.takes_first() || !is_reached_unlocked(call, use, Failure::kUnlikely)) return;

  const ir::Node taking = use.first(LockUse::takes)->node;
  const bool is_likely = is_reached_unlocked(call, use, Failure::kLikely) && !expects_failure(call, taking);
  with_lock(context.report(kNotAcquired, call), "lock", lock, context.method())
      .note(taking, "it is taken here, if this is reached and succeeds")
      .confidence(is_likely ? Confidence::kMedium : Confidence::kLow);
}

}  // namespace

void register_stray_unlock(Registry& registry) { registry.detector({kNotAcquired}).on(kReleasesLock, check_release); }

}  // namespace jscan::detectors
