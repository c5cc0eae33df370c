// What `[classes]` in `rules/models/` says of a name. No class is loaded for it, so subtypes do not count.
#pragma once

#include <string_view>
#include <vector>

#include <jscan/program.hpp>

namespace jscan {

/// `user` is the class in which the annotation stands. A model may leave its package open, as in `*.Nullable`.
bool has_trait(const Annotation& annotation, Trait trait, const Class& user);

/// Has the declaration itself such an annotation?
bool is_annotated_as(const Class& type, Trait trait);
bool is_annotated_as(const Member& member, Trait trait);

/// The dotted names that the models list under `trait`.
std::vector<std::string_view> classes_with(Trait trait, const Program& program);

}  // namespace jscan
