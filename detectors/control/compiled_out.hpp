#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <unordered_set>

#include <jscan/facts.hpp>

namespace jscan::detectors {
inline namespace control {

/// The compiler drops the body of `if (DEBUG)`. What is left is the constant's own declaration and, if that is in
/// another class, a bare mention of that class.
class CompiledOutCode {
 public:
  CompiledOutCode(const Class& type, const Facts& facts) {
    using classfile::Tag;
    const std::unordered_set<std::string_view>& owners = facts.get<Switches>().owners;
    const classfile::ConstantPool& pool = type.file().pool;
    std::unordered_set<std::string_view> mentioned;
    for (unsigned index = 1; index < pool.size(); ++index) {
      if (pool.tag(index) == Tag::kClass && owners.contains(pool.class_name(index)))
        mentioned.insert(pool.class_name(index));
    }
    for (unsigned index = 1; index < pool.size() && !mentioned.empty(); ++index) {
      if (pool.tag(index) >= Tag::kField && pool.tag(index) <= Tag::kInterfaceMethod)
        mentioned.erase(pool.member(index).owner);
    }
    const std::array near{&type, &type.top_level(), type.superclass()};
    is_likely_ = !mentioned.empty() || std::ranges::any_of(near, [&](const Class* one) {
      return one != nullptr && owners.contains(one->name());
    });
  }

  bool is_likely() const { return is_likely_; }

 private:
  /// The inputs that declare a constant `false`.
  struct Switches {
    explicit Switches(const Facts& facts) {
      for (const Class* type : facts.program().classes()) {
        if (std::ranges::any_of(type->fields(), is_false_constant)) owners.insert(type->name());
      }
    }
    std::unordered_set<std::string_view> owners;
  };

  static bool is_false_constant(const Field& field) {
    const classfile::ConstantPool& pool = field.owner().file().pool;
    const unsigned index = field.descriptor() == "Z" ? field.constant_index() : 0;
    return pool.tag(index) == classfile::Tag::kInteger && pool.integer(index) == 0;
  }

  bool is_likely_;
};

}  // namespace control
}  // namespace jscan::detectors
