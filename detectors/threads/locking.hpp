// What the detectors of this family have in common.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <jscan/analysis/locks.hpp>
#include <jscan/analysis/sharing.hpp>
#include <jscan/detector.hpp>

namespace jscan::threads {

/// A question that is asked at each use of a field or method gives up on one with more uses, to stay linear.
constexpr std::size_t kMostAccesses = 512;

/// The same where each caller leads to further ones.
constexpr std::size_t kMostCallers = 16;

/// The same for the nodes of a method, which a question asked at each call looks through.
constexpr ir::Id kMostNodes = 4096;

inline const Locks& locks_of(const Context& context) { return context.facts().get<Locks>(); }

inline bool contains(const std::vector<Lock>& locks, const Lock& lock) {
  return std::find(locks.begin(), locks.end(), lock) != locks.end();
}

/// Does a call of `method` that the scan sees hold a lock? Then that lock may be what its users rely on.
inline bool has_locked_caller(const Method& method, const Context& context) {
  const auto callers = context.facts().callers(method);
  return callers.size() <= kMostAccesses &&
         std::any_of(callers.begin(), callers.end(), [&](ir::Node site) { return locks_of(context).is_locked(site); });
}

/// Is it a class of `java.util.concurrent`, or of a package below that?
inline bool is_concurrent(const Type& type) {
  return type.is_class() && type.class_name().starts_with("java/util/concurrent/");
}

/// `is_user_interface`, for `class_analysis`.
struct UserInterface {
  UserInterface(const Class& type, const Facts& /*facts*/) : holds(is_user_interface(type.top_level())) {}
  bool holds;
};

/// Fills `{name}` with a lock of `method`.
inline Report with_lock(Report report, std::string_view name, const Lock& lock, const Method& method) {
  if (lock.field() != nullptr && !lock.field()->is_synthetic()) return report.with(name, *lock.field());
  if (lock.is_static() && lock.is_root()) return report.with(name, *lock.root_class());
  const bool is_this = lock.starts_at_operand(0) && lock.is_root() && !method.is_static();
  return report.with(name, is_this ? "`this`" : "a lock");
}

/// The declaration of the field that `value` was read from, perhaps by a getter. Null if there is none.
inline const Field* field_behind(ir::Value value) {
  const auto read = field_read_behind(value);
  return read ? read->target() : nullptr;
}

/// Was `value` read from the field that `write` sets, of the same object?
inline bool is_read_of(ir::Value value, ir::FieldAccess write) {
  if (write.target() == nullptr || field_behind(value) != write.target()) return false;
  return write.is_static() || Lock::of(value) == Lock::of(*write.object()).then(*write.target());
}

/// The read of the same field that the stored value is computed from.
inline std::optional<ir::Value> read_behind_update(ir::FieldAccess write, ir::Value stored, int depth = 3) {
  if (is_read_of(stored, write)) return stored;
  if (depth == 0 || !stored.is<ir::View<ir::Op::kBinary, ir::Op::kConvert, ir::Op::kNegate>>()) return std::nullopt;
  for (const ir::Value operand : stored.operands()) {
    if (const auto read = read_behind_update(write, operand, depth - 1)) return read;
  }
  return std::nullopt;
}

/// Is every origin of `value` an object that `new` made, of a type that passes `test`?
template <class Test>
bool is_always_new(ir::Value value, const Facts& facts, Test test) {
  const std::vector<ir::Value> made = origins(value, facts);
  return !made.empty() && std::all_of(made.begin(), made.end(),
                                      [&](ir::Value origin) { return origin.is<ir::New>() && test(origin.type()); });
}

/// Does the field only ever hold objects that `new` made for it?
inline bool is_made_for(const Field& field, const Facts& facts) {
  const auto accesses = facts.accesses(field);
  return field.is_input() && accesses.size() <= kMostAccesses &&
         std::all_of(accesses.begin(), accesses.end(), [](ir::FieldAccess access) {
           return !access.is_write() || access.as<ir::PutField>()->stored().is<ir::New>();
         });
}

/// Does `access` hold the monitor of its object, or a lock that was made for that object? Any other lock says nothing
/// of how the object is meant to be used.
inline bool holds_own_lock(ir::FieldAccess access, const Context& context) {
  if (!locks_of(context).is_locked(access)) return false;
  if (access.is_static()) return true;
  const Lock object = Lock::of(*access.object());
  const std::vector<Lock> held = locks_of(context).held_at(access);
  return std::any_of(held.begin(), held.end(), [&](const Lock& lock) {
    return lock.has_object_of(object) ||
           (lock.starts_with(object) && lock.field() != nullptr && is_made_for(*lock.field(), context.facts()));
  });
}

/// A library calls such a method from within its own, under whatever lock their caller holds.
inline bool is_hook(const Method& method, const Facts& facts) {
  const auto above = facts.overridden(method);
  return !above.empty() && !above.front()->is_input() && above.front()->is_protected();
}

/// Is `use` there to change `object`: a write to a field or an element of it, or a call on it for its effect?
inline bool changes(ir::Node use, ir::Value object, const Facts& facts) {
  constexpr Trait kChangesContainer{"changes-container"};
  if (use.operand_count() == 0 || !use.operand(0).same_as(object)) return false;
  if (const auto write = use.as<ir::PutField>()) return !write->is_static();
  const auto call = use.as<ir::Call>();
  if (!call) return use.is<ir::ArrayStore>();
  if (call->is_static() || call->is_constructor()) return false;
  if (call->has(kChangesContainer)) return true;
  const Summary summary = facts.likely_summary(*call);
  if (summary.has(Effect::kCloses, 0)) return false;
  return call->is_unused() && !summary.has(Behaviour::kPure) && summary.may(Effect::kModifies, 0);
}

/// The body of the thread that makes `access`, if the field belongs to the state that the thread was given: it is of
/// the same top-level class, and its object is none that the method came by itself.
inline const Method* thread_sharing(ir::FieldAccess access, const Facts& facts) {
  if (access.target() == nullptr || &access.target()->owner().top_level() != &access.method().owner().top_level()) {
    return nullptr;
  }
  if (!access.is_static() && !access.is_on_this() && Lock::of(*access.object()).is_local()) return nullptr;
  const Method* body = thread_body_behind(access.method(), facts);
  if (body == nullptr || access.is_static() || body->is_lambda_body() || body->owner().is_anonymous()) return body;
  // The objects of other classes that a task class works with are mostly its own.
  const Class& holder = access.target()->owner();
  return body->owner().inherits_from(holder) || body->owner().outer() == &holder ? body : nullptr;
}

/// Of the accesses seen so far, the one that comes first in its class's source.
class FirstAccess {
 public:
  void offer(ir::FieldAccess access) {
    if (!first_ || (&access.method().owner() == &(*first_).method().owner() && access.line() < first_->line())) {
      first_ = access;
    }
  }
  explicit operator bool() const { return first_.has_value(); }
  ir::FieldAccess operator*() const { return *first_; }

 private:
  std::optional<ir::FieldAccess> first_;
};

}  // namespace jscan::threads
