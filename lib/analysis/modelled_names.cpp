#include <algorithm>

#include <jscan/analysis/modelled_names.hpp>

#include "program/state.hpp"

namespace jscan {
namespace {

bool is_annotated_as(const Declaration& declaration, Trait trait, const Class& user) {
  return std::ranges::any_of(declaration.annotations(), [&](const Annotation& annotation) {
    return annotation.target == Annotation::Target::kDeclaration && has_trait(annotation, trait, user);
  });
}

}  // namespace

bool has_trait(const Annotation& annotation, Trait trait, const Class& user) {
  const std::string_view simple_name = annotation.simple_name();
  return std::ranges::any_of(user.loader().program().models.classes_with(trait), [&](ModelIndex::ClassRow row) {
    const ClassName& name = row.model->name;
    return name.text().starts_with("*.") ? name.text().substr(2) == simple_name : annotation.is(name);
  });
}

bool is_annotated_as(const Class& type, Trait trait) { return is_annotated_as(type, trait, type); }

bool is_annotated_as(const Member& member, Trait trait) { return is_annotated_as(member, trait, member.owner()); }

std::vector<std::string_view> classes_with(Trait trait, const Program& program) {
  std::vector<std::string_view> names;
  for (const ModelIndex::ClassRow row : program.state().models.classes_with(trait))
    names.push_back(row.model->name.text());
  return names;
}

}  // namespace jscan
