#include "engine/sketch.hpp"

#include <utility>

#include "support/text.hpp"

namespace jscan {
namespace {

template <class Named>
Part member_part(Part::Kind kind, const Named& member) {
  Part part{kind, Part::Role::kOther, member.owner().dotted_name(), to_utf8(member.name()),
            to_utf8(member.descriptor())};
  if (!member.owner().is_missing()) part.declared_class = &member.owner();
  return part;
}

Part part_of(const Class* type) {
  Part part{Part::Kind::kClass, Part::Role::kOther, type->dotted_name()};
  if (!type->is_missing()) part.declared_class = type;
  return part;
}

Part part_of(const Method* method) {
  Part part = member_part(Part::Kind::kMethod, *method);
  part.is_static = method->is_static();
  part.declared_method = method;
  return part;
}

Part part_of(Sketch::SourceMethod source) {
  Part part = part_of(source.method);
  part.role = Part::Role::kSourceMethod;
  return part;
}

Part part_of(const MethodRef* callee) {
  Part part = member_part(Part::Kind::kMethod, *callee);
  part.role = Part::Role::kCallee;
  part.declared_method = callee->target();
  part.is_static = callee->target() != nullptr && callee->target()->is_static();
  return part;
}

Part part_of(const Field* field) {
  Part part = member_part(Part::Kind::kField, *field);
  part.is_static = field->is_static();
  part.declared_field = field;
  return part;
}

Part part_of(const FieldRef* field) {
  return field->target() != nullptr ? part_of(field->target()) : member_part(Part::Kind::kField, *field);
}

Part part_of(const Sketch::Local& local) {
  Part part{Part::Kind::kLocal, Part::Role::kOther, {}, to_utf8(local.name)};
  part.slot = local.slot;
  return part;
}

Part part_of(const Sketch::TypeDescriptor& type) {
  return {Part::Kind::kType, Part::Role::kOther, {}, {}, to_utf8(type.text)};
}

void add_part(std::vector<Part>& parts, Part part) {
  bool is_first = true;
  for (const Part& known : parts) {
    if (known.kind != part.kind) continue;
    is_first = false;
    const bool is_same = known.class_name == part.class_name && known.name == part.name &&
                         known.descriptor == part.descriptor && known.slot == part.slot;
    if (is_same && (part.role != Part::Role::kCallee || known.role == part.role)) return;
  }
  if (is_first && part.role == Part::Role::kOther) part.role = Part::Role::kPrimary;
  // The primary method follows the primary class.
  const bool is_primary_method = part.kind == Part::Kind::kMethod && part.role == Part::Role::kPrimary;
  parts.insert(is_primary_method ? parts.begin() + 1 : parts.end(), std::move(part));
}

Location location_of(Sketch::Place place) { return {place.type->dotted_name(), place.type->source_path(), place.line}; }

}  // namespace

Finding Sketch::spell_out() && {
  Finding finding{.rule = rule,
                  .confidence = confidence,
                  .message = std::move(message),
                  .location = location_of(place),
                  .label = std::move(label),
                  .bytecode_offset = bytecode_offset,
                  .notes_are_path = notes_are_path,
                  .origin = to_utf8(place.type->location()),
                  .release = place.type->release()};
  finding.notes.reserve(notes.size());
  for (Step& note : notes) finding.notes.push_back({location_of(note.place), std::move(note.text)});
  finding.parts.reserve(subjects.size() + 1);
  add_part(finding.parts, part_of(place.type));
  for (const Subject& subject : subjects) {
    add_part(finding.parts, std::visit([](const auto& one) { return part_of(one); }, subject));
  }
  return finding;
}

}  // namespace jscan
