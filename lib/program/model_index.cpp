#include "program/model_index.hpp"

#include <algorithm>

namespace jscan {

ModelIndex::ModelIndex() { add(catalog::method_models(), catalog::class_models()); }

void ModelIndex::add(std::span<const catalog::MethodModel> methods, std::span<const catalog::ClassModel> classes) {
  for (const catalog::MethodModel& model : methods) methods_.add(model.methods, model.trait);
  for (const catalog::ClassModel& model : classes) classes_.push_back({model.trait.id(), &model});
  std::sort(classes_.begin(), classes_.end(), [](ClassRow left, ClassRow right) { return left.trait < right.trait; });
}

std::span<const MethodTrait> ModelIndex::traits_of(const MethodRef& method, Arena& arena) const {
  std::vector<MethodTrait> traits;
  methods_.for_each_match(method, [&](const MethodTrait& trait) { traits.push_back(trait); });
  return arena.copy(traits);
}

bool ModelIndex::has(const Class& type, Trait trait) const {
  auto row =
      std::partition_point(classes_.begin(), classes_.end(), [&](ClassRow one) { return one.trait < trait.id(); });
  for (; row != classes_.end() && row->trait == trait.id(); ++row) {
    if (row->model->takes_in_subtypes ? type.is_a(row->model->name) : type.is(row->model->name)) return true;
  }
  return false;
}

std::span<const ModelIndex::ClassRow> ModelIndex::classes_with(Trait trait) const {
  return {std::ranges::lower_bound(classes_, trait.id(), {}, &ClassRow::trait),
          std::ranges::upper_bound(classes_, trait.id(), {}, &ClassRow::trait)};
}

}  // namespace jscan
