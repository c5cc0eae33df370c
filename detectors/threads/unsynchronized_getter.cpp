#include "locking.hpp"

namespace jscan::detectors {
namespace {

using namespace threads;

constexpr RuleId kUnsynchronizedGetter{"UG_SYNC_SET_UNSYNC_GET"};
constexpr Trait kNotThreadSafe{"not-thread-safe"};

/// Does `access` set its field, or change the array or the container in it, in a way that needs a lock?
bool needs_lock(ir::FieldAccess access, const Facts& facts) {
  if (access.target() == nullptr) return false;
  if (access.is_write()) return !access.target()->is_volatile();
  const auto is_unsafe = [](const Type& type) { return type.has(kNotThreadSafe); };
  return access.uses().any([&](ir::Node use) { return changes(use, access.value(), facts); }) &&
         (access.field().type().is_array() || is_always_new(access.value(), facts, is_unsafe));
}

void check_setter(const Method& setter, Context& context) {
  if (!setter.is_synchronized() || !setter.name().starts_with("set") || setter.body() == nullptr) return;
  const std::string property(setter.name().substr(3));
  const Method* getter = setter.owner().method("get" + property);
  if (getter == nullptr) getter = setter.owner().method("is" + property);
  if (getter == nullptr || getter->body() == nullptr) return;

  for (const ir::FieldAccess change : setter.body()->nodes<ir::FieldAccess>()) {
    if (!needs_lock(change, context.facts())) continue;
    for (const ir::GetField read : getter->body()->nodes<ir::GetField>()) {
      if (read.target() != change.target() || locks_of(context).is_locked(read)) continue;
      context.report(kUnsynchronizedGetter, *getter).with("field", *change.target()).with("setter", setter);
      return;
    }
  }
}

}  // namespace

void register_unsynchronized_getter(Registry& registry) { registry.detector({kUnsynchronizedGetter}).on(check_setter); }

}  // namespace jscan::detectors
