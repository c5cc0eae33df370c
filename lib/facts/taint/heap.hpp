// The objects that one method knows at one point.
#pragma once

#include <optional>
#include <span>
#include <utility>

#include "facts/taint/properties.hpp"
#include "facts/taint/recycling.hpp"
#include "facts/taint/value.hpp"

namespace jscan::taint {

struct Cell;

struct Slot {
  Constant key;
  Value value;
  bool is_cached = false;  ///< The field was only read, so reading it anew would give the like.
  bool operator==(const Slot&) const = default;
};

struct Object {
  static constexpr int kNoLength = -1;
  static constexpr std::size_t kMostSlots = 48;

  const Class* type = nullptr;           ///< Its exact class, if that is known.
  std::optional<ir::Lambda> lambda;      ///< Then the slots hold what it captured.
  Cell* home = nullptr;                  ///< The long-lived place that it was read from.
  const Properties* settings = nullptr;  ///< The resource that it was loaded from.
  std::string_view text;  ///< How a builder's text starts, with `kUnknownPiece` for what is not constant.
  Vector<Slot> slots;
  Value rest = Value::nothing();  ///< What it holds under keys that are not known.
  int length = kNoLength;         ///< Of an array, a list or a builder whose positions are all known.
  bool is_many = false;           ///< It stands for several objects, so a write replaces nothing.
  bool is_open = false;           ///< Code that was not followed may have written its fields.
  bool is_shared = false;         ///< It outlives the request, as a servlet does.

  static bool is_element(const Slot& slot) {
    return slot.key.is_integer() || slot.key.is_string() || slot.key.form == Constant::Form::kEnum;
  }

  const Value* find(const Constant& key) const;
  /// With an unknown key, or too many keys, it goes to `rest`.
  void put(const Constant& key, const Value& value, bool replaces);
  /// Forgets which element is where.
  void shuffle();
  /// Moves the elements from `position` on.
  void shift(std::int64_t position, int by);
  void add(const Object& other);
  /// If so, `add` would change nothing.
  bool covers(const Object& other) const;
  bool operator==(const Object&) const = default;
};

/// A counted reference. One thread owns all of them, so the count need not be atomic as that of `std::shared_ptr` is.
class SharedObject {
 public:
  SharedObject() = default;
  explicit SharedObject(Object object) : node_(new (Recycler::take(sizeof(Node))) Node{std::move(object)}) {}
  SharedObject(const SharedObject& other) : node_(other.node_) {
    if (node_ != nullptr) ++node_->count;
  }
  SharedObject(SharedObject&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  SharedObject& operator=(SharedObject other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~SharedObject() {
    if (node_ != nullptr && --node_->count == 0) destroy();
  }

  Object* get() const { return node_ != nullptr ? &node_->object : nullptr; }
  bool is_unique() const { return node_ != nullptr && node_->count == 1; }

 private:
  struct Node {
    Object object;
    int count = 1;
  };

  void destroy();

  Node* node_ = nullptr;
};

/// Copies share the objects that neither has changed.
class Heap {
 public:
  /// An object that this path has not made is empty.
  const Object& operator[](ObjectId id) const { return has(id) ? *objects_[id].get() : kEmpty; }
  bool has(ObjectId id) const { return id < objects_.size() && objects_[id].get() != nullptr; }
  std::size_t size() const { return objects_.size(); }
  void set(ObjectId id, Object object);
  Object& edit(ObjectId id);
  /// Takes that one object from `other`.
  void share(ObjectId id, const Heap& other);
  /// Did that change anything?
  bool add(const Heap& other);

  /// What `container` holds under `key`, or under any key if that is not known. It may be nothing.
  Value element(const Value& container, const Constant& key = {}) const;
  /// The data of a map's keys.
  Taint keys(const Value& map) const;
  /// All that may show when `value` is turned into text or bytes.
  Taint content(const Value& value, int depth = 3) const;
  /// The first few objects that `roots` lead to, nearest first.
  Vector<ObjectId> reachable(std::span<const Value> roots) const;
  /// The same without the cached fields that lead to no data and to no root.
  Vector<ObjectId> telling(std::span<const Value> roots) const;
  /// The data in all that `roots` lead to, fields included.
  Taint held_by(std::span<const Value> roots) const;
  /// Does another object point to this one?
  bool refers_to(ObjectId id) const;

 private:
  template <class Filter>
  Vector<ObjectId> search(std::span<const Value> roots, Filter is_taken) const;
  bool is_telling(const Value& value, std::span<const Value> roots, int depth) const;

  static const Object kEmpty;

  Vector<SharedObject> objects_;
};

}  // namespace jscan::taint
