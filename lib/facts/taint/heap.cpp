#include "facts/taint/heap.hpp"

namespace jscan::taint {
namespace {

constexpr std::size_t kMostReachable = 32;
constexpr int kDeepest = 4;

bool shows_its_fields(const Object& object) {
  return object.type != nullptr && object.type->method("toString", "()Ljava/lang/String;") != nullptr;
}

}  // namespace

const Value* Object::find(const Constant& key) const {
  const auto found = std::find_if(slots.begin(), slots.end(), [&](const Slot& slot) { return slot.key == key; });
  return found != slots.end() ? &found->value : nullptr;
}

void Object::put(const Constant& key, const Value& value, bool replaces) {
  for (Slot& slot : slots) {
    if (slot.key != key) continue;
    slot.is_cached = false;
    if (replaces) slot.value = Value::nothing();
    return slot.value.add(value);
  }
  const Slot added{key, value};
  const bool is_part = key.form == Constant::Form::kField || key.form >= Constant::Form::kKeys;
  if (!is_part && (!is_element(added) || slots.size() >= kMostSlots)) {
    rest.add(value);
    rest.constant = {};
    return;
  }
  slots.push_back(added);
  if (!replaces) slots.back().value.constant = {};
}

void Object::shuffle() {
  for (const Slot& slot : slots) {
    if (is_element(slot)) rest.add(slot.value);
  }
  std::erase_if(slots, is_element);
  rest.constant = {};
  length = kNoLength;
}

void Object::shift(std::int64_t position, int by) {
  for (Slot& slot : slots) {
    if (slot.key.is_integer() && slot.key.integer >= position) slot.key.integer += by;
  }
  length += by;
}

void Object::add(const Object& other) {
  for (Slot& slot : slots) {
    if (other.find(slot.key) == nullptr) slot.value.constant = {};
  }
  for (const Slot& slot : other.slots) {
    const auto mine = std::ranges::find(slots, slot.key, &Slot::key);
    if (mine != slots.end()) {
      mine->value.add(slot.value);
      mine->is_cached &= slot.is_cached;
    } else if (slot.is_cached) {
      slots.push_back(slot);
    } else {
      put(slot.key, slot.value, false);
    }
  }
  rest.add(other.rest);
  if (length != other.length) shuffle();
  if (type != other.type) type = nullptr;
  if (settings == nullptr) settings = other.settings;
  text = text.substr(0, std::ranges::mismatch(text, other.text).in1 - text.begin());
  is_many |= other.is_many;
  is_open |= other.is_open;
}

bool Object::covers(const Object& other) const {
  const bool is_alike = length == other.length && type == other.type && settings == other.settings &&
                        other.text.starts_with(text) && is_many >= other.is_many && is_open >= other.is_open;
  if (!is_alike || slots.size() < other.slots.size() || !rest.covers(other.rest)) return false;
  auto theirs = other.slots.begin();
  for (const Slot& slot : slots) {
    if (theirs != other.slots.end() && theirs->key == slot.key) {
      if (!slot.value.covers(theirs->value) || (slot.is_cached && !theirs->is_cached)) return false;
      ++theirs;
    } else if (slot.value.constant.is_known()) {
      return false;
    }
  }
  return theirs == other.slots.end();
}

void SharedObject::destroy() {
  node_->~Node();
  Recycler::give(node_, sizeof(Node));
}

const Object Heap::kEmpty;

void Heap::set(ObjectId id, Object object) {
  if (id >= objects_.size()) objects_.resize(id + 1U);
  objects_[id] = SharedObject(std::move(object));
}

Object& Heap::edit(ObjectId id) {
  if (!has(id) || !objects_[id].is_unique()) set(id, (*this)[id]);
  return *objects_[id].get();
}

void Heap::share(ObjectId id, const Heap& other) {
  if (!other.has(id)) return set(id, {});
  if (id >= objects_.size()) objects_.resize(id + 1U);
  objects_[id] = other.objects_[id];
}

bool Heap::add(const Heap& other) {
  bool has_changed = false;
  if (size() < other.size()) objects_.resize(other.size());
  for (std::size_t id = 0; id < other.size(); ++id) {
    const Object* mine = objects_[id].get();
    const Object* theirs = other.objects_[id].get();
    if (theirs == mine || theirs == nullptr) continue;
    if (mine == nullptr) {
      objects_[id] = other.objects_[id];
    } else {
      if (mine->covers(*theirs)) continue;
      Object joined = *mine;
      joined.add(*theirs);
      if (joined == *mine) continue;
      objects_[id] = SharedObject(std::move(joined));
    }
    has_changed = true;
  }
  return has_changed;
}

Value Heap::element(const Value& container, const Constant& key) const {
  Value found = container.taint == Taint{} ? Value::nothing() : Value{container.taint};
  const bool is_exact = Object::is_element({key, {}});
  for (const ObjectId id : container.objects) {
    const Object& object = (*this)[id];
    found.add(object.rest);
    for (const Slot& slot : object.slots) {
      if (is_exact ? slot.key == key : Object::is_element(slot)) found.add(slot.value);
    }
    if (object.is_open) found.add({});
  }
  if (!is_exact) found.constant = {};
  return found;
}

Taint Heap::keys(const Value& map) const {
  Taint all = map.taint;
  for (const ObjectId id : map.objects) {
    if (const Value* known = (*this)[id].find({.form = Constant::Form::kKeys})) all.add(known->taint);
  }
  return all;
}

Taint Heap::content(const Value& value, int depth) const {
  Taint all = value.taint;
  if (depth == 0) return all;
  for (const ObjectId id : value.objects) {
    const Object& object = (*this)[id];
    if (object.lambda) continue;
    all.add(content(object.rest, depth - 1));
    for (const Slot& slot : object.slots) {
      if (slot.key.form != Constant::Form::kField || shows_its_fields(object)) all.add(content(slot.value, depth - 1));
    }
  }
  return all;
}

template <class Filter>
Vector<ObjectId> Heap::search(std::span<const Value> roots, Filter is_taken) const {
  Vector<ObjectId> found;
  found.reserve(kMostReachable);
  const auto visit = [&](const Value& value) {
    for (const ObjectId id : value.objects) {
      if (found.size() < kMostReachable && std::find(found.begin(), found.end(), id) == found.end())
        found.push_back(id);
    }
  };
  for (const Value& root : roots) visit(root);
  std::size_t next = 0;
  for (int depth = 1; depth < kDeepest; ++depth) {
    for (const std::size_t end = found.size(); next < end; ++next) {
      const Object& object = (*this)[found[next]];
      visit(object.rest);
      for (const Slot& slot : object.slots) {
        if (is_taken(slot)) visit(slot.value);
      }
    }
  }
  return found;
}

Vector<ObjectId> Heap::reachable(std::span<const Value> roots) const {
  return search(roots, [](const Slot& /*slot*/) { return true; });
}

Vector<ObjectId> Heap::telling(std::span<const Value> roots) const {
  return search(roots,
                [&](const Slot& slot) { return !slot.is_cached || is_telling(slot.value, roots, kDeepest - 1); });
}

bool Heap::is_telling(const Value& value, std::span<const Value> roots, int depth) const {
  if (value.taint.trace != nullptr || value.taint.is_page) return true;
  for (const ObjectId id : depth > 0 ? value.objects : ObjectSet{}) {
    const Object& object = (*this)[id];
    const auto is_root = [&](const Value& root) { return root.objects.has(id); };
    const auto leads_on = [&](const Slot& slot) { return is_telling(slot.value, roots, depth - 1); };
    if (std::ranges::any_of(roots, is_root) || std::ranges::any_of(object.slots, leads_on)) return true;
    if (!object.rest.objects.has(id) && is_telling(object.rest, roots, depth - 1)) return true;
  }
  return false;
}

Taint Heap::held_by(std::span<const Value> roots) const {
  Taint all;
  for (const Value& root : roots) all.add(root.taint);
  for (const ObjectId id : reachable(roots)) {
    const Object& object = (*this)[id];
    all.add(object.rest.taint);
    for (const Slot& slot : object.slots) all.add(slot.value.taint);
  }
  return all;
}

bool Heap::refers_to(ObjectId id) const {
  const auto points = [&](const Slot& slot) { return slot.value.objects.has(id); };
  return std::any_of(objects_.begin(), objects_.end(), [&](const SharedObject& shared) {
    const Object* object = shared.get();
    return object != nullptr &&
           (object->rest.objects.has(id) || std::any_of(object->slots.begin(), object->slots.end(), points));
  });
}

}  // namespace jscan::taint
