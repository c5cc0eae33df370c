// What an `equals` method does with its argument.
#pragma once

#include <optional>
#include <string_view>

#include <jscan/analysis/inheritance.hpp>
#include <jscan/ir.hpp>

namespace jscan {

constexpr MethodPattern kEqualsMethod{"*#equals(java.lang.Object)"};
constexpr MethodPattern kGetClassMethod{"*#getClass()"};
constexpr std::string_view kEqualsDescriptor = "(Ljava/lang/Object;)Z";

inline const Method* own_equals(const Class& type) { return own_method(type, "equals", kEqualsDescriptor); }
inline const Method* inherited_equals(const Class& type) { return inherited_method(type, "equals", kEqualsDescriptor); }
inline const Method* effective_equals(const Class& type) { return effective_method(type, "equals", kEqualsDescriptor); }
inline const Method* effective_hash_code(const Class& type) { return effective_method(type, "hashCode", "()I"); }

/// The code of a method that matched `kEqualsMethod`, if it overrides `Object`'s.
inline const ir::Graph* equals_body(const Method& method) {
  return !method.is_static() && method.descriptor() == kEqualsDescriptor ? method.body() : nullptr;
}

/// How a method and the helpers that it calls look at one of its parameters.
class Inspection {
 public:
  explicit Inspection(ir::Value argument) { add_uses(argument, 0); }
  Inspection(ir::Value argument, ir::Node use) { add_use(argument, use, 0); }

  /// Does it, or may it, find out what class the argument has?
  bool may_test_class() const { return instance_test.has_value() || reads_class || calls_super || hands_over; }

  std::optional<ir::InstanceOf> instance_test;  ///< The one for the widest type.
  bool reads_class = false;                     ///< With `getClass`.
  bool calls_super = false;                     ///< It asks an `equals` of a superclass other than `Object`.
  bool hands_over = false;                      ///< To another object's `equals`, or to code that is out of sight.
  bool compares_identity = false;
  bool reads_state = false;

 private:
  void add_uses(ir::Value argument, int depth);
  void add_use(ir::Value argument, ir::Node use, int depth);
  void add_call(ir::Value argument, ir::Call call, int depth);
  void add_helper(ir::Value argument, ir::Call call, int depth);

  int helpers_ = 0;
  bool is_returned_ = false;  ///< By the helper that is being read.
};

/// In an `equals`: is `block` reached only with the object itself, or with one that the inherited method accepts?
bool is_behind_inherited_test(ir::Block block);

/// Is this `equals`, or overload of it, true for such objects alone?
bool only_narrows_inherited(const ir::Graph& equals);

/// Can this `equals` hold for two distinct objects? False if that is not known.
bool equates_distinct_objects(const Method* equals);

/// Does it have objects that are equal and yet hash by identity?
bool is_unhashable(const Class& type);

}  // namespace jscan
