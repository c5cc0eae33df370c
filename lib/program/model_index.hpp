// Finds the models that apply to a method or a class.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <jscan/program.hpp>

#include "catalog/models.hpp"
#include "program/pattern_index.hpp"

namespace jscan {

class ModelIndex {
 public:
  struct ClassRow {
    std::uint32_t trait;
    const catalog::ClassModel* model;
  };

  ModelIndex();

  /// Only before any class is read. The models must outlive the index.
  void add(std::span<const catalog::MethodModel> methods, std::span<const catalog::ClassModel> classes);

  std::span<const MethodTrait> traits_of(const MethodRef& method, Arena& arena) const;
  bool has(const Class& type, Trait trait) const;
  std::span<const ClassRow> classes_with(Trait trait) const;

 private:
  PatternIndex<MethodTrait> methods_;
  std::vector<ClassRow> classes_;  ///< Sorted by trait.
};

}  // namespace jscan
