#include "lock_paths.hpp"

namespace jscan::detectors {
namespace {

using namespace threads;
using Kind = LockOperation::Kind;

constexpr RuleId kUnreleased{"UL_UNRELEASED_LOCK"};
constexpr RuleId kUnreleasedOnException{"UL_UNRELEASED_LOCK_EXCEPTION_PATH"};

// Is the lock only ever taken or asked about, so that no code can release it?
bool is_never_released(ir::Node lock, int depth) {
  return lock.uses().all([&](ir::Node use) {
    const auto call = use.as<ir::Call>();
    if (!call || call->is_static() || call->operand(0).number() != lock.value().number()) return false;
    if (call->has(kAcquiresLock) || call->has(kTriesLock)) return true;
    if (!call->has(kLockBookkeeping)) return false;
    return call->kind() != ir::Kind::kReference || call->callee().name() == "newCondition" ||
           (depth > 0 && is_never_released(use, depth - 1));
  });
}

void check_never_released(ir::Call call, const LockUse& use, Context& context) {
  const Field* field = use.lock().field();
  if (field == nullptr || !field->is_private() || context.facts().may_be_used_unseen(*field)) return;
  const auto accesses = context.facts().accesses(*field);
  if (!is_made_for(*field, context.facts())) return;
  for (const ir::FieldAccess access : accesses) {
    if (!access.is_write() && !access.method().is_generated() && !is_never_released(access, 1)) return;
  }
  with_lock(context.report(kUnreleased, call), "lock", use.lock(), context.method()).label("nothing releases it");
}

// A method that keeps the lock on purpose has a partner that releases it, or tells its caller by its result.
bool hands_over(const LockUse& use, ir::Return exit, const Context& context) {
  const Field* field = use.lock().field();
  if (field != nullptr && locks_of(context).is_released_for_others(*field)) return true;
  return exit.returned() && use.lock().starts_with(Lock::of(*exit.returned())) && !exit.returned()->is_this();
}

/// The ways out of a method on which the lock that `call` took is still held.
struct Escapes {
  /// Exceptions count from the chance `least` on. Without one, none does.
  Escapes(ir::Call call, const LockUse& use, std::optional<Failure> least) {
    BlockWalk walk(call.graph());
    if (call.has(kAcquiresLock)) walk.start_after(call);
    for (const ir::Edge edge : edges_where(call, true)) walk.start_at(edge.to());
    walk.run([&](ir::Node node) {
      is_passed_on = is_passed_on || use.passes_on(node);
      if (use.is(node, Kind::kRelease) || use.tracks_lock(node) || use.passes_on(node)) return false;
      if (const auto normal = node.as<ir::Return>(); normal && !exit) exit = normal;
      if (!least || use.chance_of_failure(node) < *least) return true;
      if (node.has_handlers() && !use.is(node, Kind::kAcquire)) walk.leave(node.block(), true);
      const bool is_handled = node.is<ir::Call>() ? node.as<ir::Call>()->is_fully_handled() : node.has_handlers();
      if (!thrower && !is_handled) thrower = node;
      return true;
    });
  }

  std::optional<ir::Return> exit;
  std::optional<ir::Node> thrower;
  bool is_passed_on = false;
};

/// Can the method return after `release` without taking the lock again?
bool returns_unlocked(ir::Node release, const LockUse& use) {
  BlockWalk walk(release.graph());
  walk.start_after(release);
  bool returns = false;
  walk.run([&](ir::Node node) {
    returns = returns || node.is<ir::Return>();
    return !use.is(node, Kind::kAcquire) && !use.is(node, Kind::kTry);
  });
  return returns;
}

/// Could the method be meant to end with the lock held, for code that the scan does not see to release?
bool may_keep_on_purpose(ir::Call call, const LockUse& use, ir::Return exit) {
  // In `if (on) lock(); else unlock();` a later call releases it.
  const auto follows = [&](const LockOperation& one) { return LockUse::releases(one) && ir::reaches(call, one.node); };
  if (use.first(follows) == nullptr) return true;
  if (use.lock().field() != nullptr && use.lock().field()->is_private()) return false;
  // One that lets go only to try again, or to throw, takes the lock for its caller.
  const auto ends = [&](const LockOperation& one) { return follows(one) && returns_unlocked(one.node, use); };
  if (use.first(ends) == nullptr) return true;
  // A mistake is an early exit. It is on success, at the end or with `true`, that a lock is kept.
  const bool says_yes = exit.method().result().primitive() == 'Z' && exit.returned()->integer() == 1;
  return says_yes ||
         exit.graph().nodes<ir::Return>().all([&](ir::Return other) { return other.offset() <= exit.offset(); });
}

void check_paths(ir::Call call, const LockUse& use, Context& context) {
  const auto report = [&](const RuleId& rule, ir::Node place, bool is_likely) {
    const Report finding = with_lock(context.report(rule, call), "lock", use.lock(), context.method());
    finding.note(place,
                 place.is<ir::Return>() ? "this returns with the lock held" : "an exception here leaves the lock held");
    if (!is_likely) finding.confidence(Confidence::kLow);
  };
  if (const auto exit = Escapes(call, use, std::nullopt).exit) {
    if (!hands_over(use, *exit, context)) report(kUnreleased, *exit, !may_keep_on_purpose(call, use, *exit));
    return;
  }
  for (const Failure least : {Failure::kLikely, Failure::kUnlikely}) {
    const Escapes escapes(call, use, least);
    // Where the lock is meant to outlive the method, no `finally` could release it.
    if (least == Failure::kUnlikely && escapes.is_passed_on) return;
    const std::optional<ir::Node> place = escapes.exit ? escapes.exit : escapes.thrower;
    if (place) return report(kUnreleasedOnException, *place, least == Failure::kLikely && !place->is_copied());
  }
}

void check_acquire(ir::Call call, Context& context) {
  if (call.is_static()) return;
  const LockUse use(call, context);
  if (!use.is_judged()) return;
  if (use.first(LockUse::releases) != nullptr) {
    if (use.takes_first()) check_paths(call, use, context);
  } else if (const auto wrong = use.wrong_release()) {
    with_lock(context.report(kUnreleased, call), "lock", use.lock(), context.method())
        .note(*wrong, "this releases its other half");
  } else {
    check_never_released(call, use, context);
  }
}

}  // namespace

void register_unreleased_lock(Registry& registry) {
  registry.detector({kUnreleased, kUnreleasedOnException})
      .on(kAcquiresLock, check_acquire)
      .on(kTriesLock, check_acquire);
}

}  // namespace jscan::detectors
