#include <algorithm>
#include <mutex>

#include <jscan/analysis/modelled_names.hpp>
#include <jscan/analysis/mutability.hpp>

#include "facts/receiver_changes.hpp"
#include "facts/unmodifiable.hpp"

namespace jscan {
namespace {

constexpr Trait kMutable{"mutable"};
constexpr Trait kImmutable{"immutable"};
constexpr Trait kDeclaresImmutable{"declares-immutable"};
constexpr int kMostSupertypes = 32;

bool is_from_jdk(const Class& type) { return type.origin() == Class::Origin::kJdk; }

bool is_declared_immutable(const Class& type) {
  return type.is_enum() || type.has(kImmutable) || is_annotated_as(type, kDeclaresImmutable);
}

}  // namespace

struct Mutability::State {
  explicit State(const Facts& facts) : receivers(facts) {}

  bool declares_mutator(const Class& declaring, const Class& type) {
    for (const Field& field : declaring.fields()) {
      if (field.is_public() && !field.is_static() && !field.is_final()) return true;
    }
    for (const Method& method : declaring.methods()) {
      if (!method.is_public() || method.is_static() || method.is_initialiser()) continue;
      const bool is_inherited = &declaring == &type || type.find_method(method.name(), method.descriptor()) == &method;
      if (is_inherited && receivers.changes(method)) return true;
    }
    return false;
  }

  bool is_mutable(const Class& type) {
    if (is_declared_immutable(type)) return false;
    if (is_from_jdk(type) || type.is_interface()) {
      if (type.has(kMutable)) return true;
      if (is_from_jdk(type)) return false;
    }
    int budget = kMostSupertypes;
    for (const Class* at = &type; at != nullptr && budget-- > 0; at = at->superclass()) {
      // A skeleton such as `AbstractList` changes only through the methods that its subclass supplies.
      if (is_from_jdk(*at)) {
        if (!at->is_abstract() && at->has(kMutable)) return true;
        break;
      }
      if (declares_mutator(*at, type)) return true;
    }
    for (const Class* declaring : type.all_interfaces()) {
      if (budget-- > 0 && !is_from_jdk(*declaring) && declares_mutator(*declaring, type)) return true;
    }
    return false;
  }

  std::mutex lock;
  ReceiverChanges receivers;
  tsl::robin_map<const Class*, bool> classes;
  tsl::robin_map<const Field*, bool> fields;
};

Mutability::Mutability(const Facts& facts) : facts_(facts), state_(std::make_unique<State>(facts)) {}
Mutability::~Mutability() = default;

bool Mutability::is_mutable(const Type& type) const {
  const Class* declaration = type.resolved();
  if (declaration == nullptr) return type.is_array();
  const std::scoped_lock held(state_->lock);
  if (const auto known = state_->classes.find(declaration); known != state_->classes.end()) return known->second;
  const bool answer = state_->is_mutable(*declaration);
  state_->classes.emplace(declaration, answer);
  return answer;
}

bool Mutability::changes_receiver(const Method& method) const {
  const std::scoped_lock held(state_->lock);
  return state_->receivers.changes(method);
}

bool Mutability::changes_receiver(ir::Call call) const {
  const Method* target = call.target();
  if (target == nullptr || is_from_jdk(target->owner())) return changes_by_contract(call.callee());
  return changes_receiver(*target);
}

bool Mutability::is_unmodifiable(ir::Value value) const { return has_unmodifiable_origins(value, facts_, *this); }

bool Mutability::is_unmodifiable(const Field& field) const {
  std::unique_lock held(state_->lock);
  if (const auto known = state_->fields.find(&field); known != state_->fields.end()) return known->second;
  held.unlock();
  const bool answer = has_unmodifiable_origins(field, facts_, *this);
  held.lock();
  state_->fields.emplace(&field, answer);
  return answer;
}

}  // namespace jscan
