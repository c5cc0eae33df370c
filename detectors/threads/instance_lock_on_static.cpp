#include "locking.hpp"

namespace jscan::detectors {
namespace {

using namespace threads;

constexpr RuleId kInstanceLock{"SSD_DO_NOT_USE_INSTANCE_LOCK_ON_SHARED_STATIC_DATA"};

// A field of the instance may still hold a lock that all instances share.
bool is_per_instance(const Lock& lock, const Facts& facts) {
  return lock.starts_at_operand(0) &&
         (lock.is_root() || (lock.field() != nullptr && is_made_for(*lock.field(), facts)));
}

// One instance's lock is as good as the class's.
struct HasOneInstance {
  HasOneInstance(const Class& type, const Facts& facts) {
    std::size_t count = 0;
    for (const Method& method : type.methods()) {
      if (!method.is_constructor() || method.is_synthetic()) continue;
      if (!method.is_private()) return;
      count += facts.callers(method).size();
    }
    holds = count <= 1;
  }
  bool holds = false;
};

// A plain write often stands under a lock that is there for other fields.
bool may_guard_instance(const ir::Graph& graph, const Context& context) {
  if (graph.node_count() > kMostNodes) return true;
  return graph.nodes<ir::FieldAccess>().any([&](ir::FieldAccess access) {
    return !access.is_static() && locks_of(context).is_locked(access);
  }) || graph.nodes<ir::Call>().any([&](ir::Call call) {
    return call.is_on_this() && locks_of(context).is_locked(call);
  });
}

void check_write(ir::PutField write, Context& context) {
  const Method& method = context.method();
  if (!write.is_static() || write.target() == nullptr || method.is_static()) return;
  if (!locks_of(context).is_locked(write)) return;
  const std::vector<Lock> held = locks_of(context).held_at(write);
  if (!std::all_of(held.begin(), held.end(),
                   [&](const Lock& lock) { return is_per_instance(lock, context.facts()); })) {
    return;
  }
  const bool is_update = read_behind_update(*write.as<ir::FieldAccess>(), write.stored()).has_value();
  if (context.class_analysis<HasOneInstance>().holds) return;
  // One write to a volatile field needs no lock.
  const bool is_likely = is_update || (!write.target()->is_volatile() && !may_guard_instance(write.graph(), context));
  with_lock(context.report(kInstanceLock, write).with("field", write.field()), "lock", held.front(), method)
      .confidence(is_likely ? Confidence::kMedium : Confidence::kLow);
}

}  // namespace

void register_instance_lock_on_static(Registry& registry) { registry.detector({kInstanceLock}).on(check_write); }

}  // namespace jscan::detectors
