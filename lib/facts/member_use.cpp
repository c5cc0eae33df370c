#include <algorithm>

#include <jscan/analysis/member_use.hpp>
#include <jscan/analysis/modelled_names.hpp>

#include "facts/spelled_names.hpp"

namespace jscan {
namespace {

using Chance = HiddenUses::Chance;

constexpr MethodPattern kSerializationHooks{"*#readObject|readObjectNoData|readResolve|writeObject|writeReplace"};
constexpr Trait kOnlyDocuments{"only-documents"};
constexpr Trait kOnlyDocumentsIfInvisible{"only-documents-if-invisible"};
constexpr Trait kNamesItsNamesake{"names-its-namesake"};

/// An accessor whose code now stands in its callers.
bool is_spent(const Method& method, const Facts& facts) {
  return method.is_generated() && method.is_synthetic() && method.is_static() && !method.is_initialiser() &&
         method.is_package_private() && facts.callers(method).empty() && method.owner().language() == Language::kJava;
}

bool only_documents(const Annotation& annotation, const Class& user) {
  return has_trait(annotation, kOnlyDocuments, user) ||
         (!annotation.is_visible && has_trait(annotation, kOnlyDocumentsIfInvisible, user));
}

bool has_framework_annotation(const Declaration& declaration, const Class& user) {
  return std::ranges::any_of(declaration.annotations(), [&](const Annotation& annotation) {
    return annotation.target == Annotation::Target::kDeclaration && !only_documents(annotation, user);
  });
}

bool has_native_method(const Class& type) {
  return std::any_of(type.methods().begin(), type.methods().end(),
                     [](const Method& method) { return method.is_native(); });
}

/// Code under `if (DEBUG)` leaves no trace when the constant is false.
bool has_constant_switch(const Class& type) {
  return std::any_of(type.fields().begin(), type.fields().end(),
                     [](const Field& field) { return field.descriptor() == "Z" && field.constant_index() != 0; });
}

/// A compiler gives each class a constructor. A shrinker removes it with all else that nothing calls, setters too.
bool is_shrunk(const Class& type) {
  return !type.is_interface() && !type.is_synthetic() && !type.is_anonymous() && type.language() == Language::kJava &&
         type.superclass() != nullptr && type.method("<init>") == nullptr;
}

/// What holds for all the classes of a source file or a package, found once.
class Surroundings {
 public:
  explicit Surroundings(const Facts& facts) : top_levels_(facts.program().classes().size()) {
    for (const Class* type : facts.program().classes()) {
      const bool is_native = has_native_method(*type);
      if (is_native || is_shrunk(*type)) opaque_packages_.push_back(type->package());
      if (!is_native && !has_constant_switch(*type)) continue;
      if (const Class& top = type->top_level(); top.is_input()) {
        top_levels_[top.index()] = std::max(top_levels_[top.index()], is_native ? Chance::kLikely : Chance::kSlight);
      }
    }
    std::sort(opaque_packages_.begin(), opaque_packages_.end());
  }

  Chance of(const Class& type) const {
    const Class& top = type.top_level();
    const bool is_opaque = std::binary_search(opaque_packages_.begin(), opaque_packages_.end(), type.package());
    return std::max(top.is_input() ? top_levels_[top.index()] : Chance::kLikely,
                    is_opaque ? Chance::kSlight : Chance::kNone);
  }

 private:
  std::vector<Chance> top_levels_;
  std::vector<std::string_view> opaque_packages_;  ///< With code that the class files do not show.
};

void add_words(const Declaration& declaration, const Class& user, std::vector<std::string_view>& words) {
  for (const Annotation& annotation : declaration.annotations()) {
    if (only_documents(annotation, user)) continue;
    for (const classfile::AnnotationValue& element : annotation.elements) {
      if (element.tag == 's') words.push_back(element.text);
      for (const classfile::AnnotationValue& item : element.items) words.push_back(item.text);
    }
    if (has_trait(annotation, kNamesItsNamesake, user)) words.push_back(declaration.name());
  }
}

/// A class that others use or name, though nothing constructs or extends it, is made by a framework, which may fill it
/// too.
bool is_made_unseen(const Class& type, const Facts& facts) {
  const auto is_called = [&](const Method& method) {
    return method.is_constructor() && !facts.callers(method).empty();
  };
  const auto is_outside = [&](ir::Node use) { return &use.method().owner() != &type; };
  const auto is_invoked = [&](const Method& method) {
    return std::ranges::any_of(facts.callers(method), is_outside) ||
           std::ranges::any_of(facts.overridden(method), [](const Method* above) { return above->is_input(); });
  };
  const auto is_accessed = [&](const Field& field) { return std::ranges::any_of(facts.accesses(field), is_outside); };
  return std::ranges::none_of(type.methods(), is_called) &&
         (std::ranges::any_of(type.methods(), is_invoked) || std::ranges::any_of(type.fields(), is_accessed) ||
          facts.get<SpelledNames>().include(type));
}

}  // namespace

FieldUse::FieldUse(const Field& field, const Facts& facts) {
  for (const ir::FieldAccess access : facts.accesses(field)) {
    const Class& user = access.method().owner();
    if (is_spent(access.method(), facts)) continue;
    if (&user != &field.owner() && user.package() != field.owner().package()) is_used_by_other_package = true;
    if (const auto write = access.as<ir::PutField>()) {
      if (writes++ == 0) first_write = access;
      if (write->stored().is_null()) ++null_writes;
      if (is_in_initialiser_of(access, field)) ++initialising_writes;
    } else if (reads++ == 0) {
      first_read = access;
    }
  }
}

bool is_in_initialiser_of(ir::Node node, const Field& field) {
  const Method& method = node.method();
  return method.is_initialiser() && method.is_static() == field.is_static() && &method.owner() == &field.owner();
}

bool has_framework_annotation(const Class& type) { return has_framework_annotation(type, type); }

bool has_framework_annotation(const Member& member) { return has_framework_annotation(member, member.owner()); }

HiddenUses::HiddenUses(const Class& type, const Facts& facts)
    : facts_(facts), of_all_(facts.get<Surroundings>().of(type)) {
  add_words(type, type, annotation_words_);
  for (const Field& field : type.fields()) add_words(field, type, annotation_words_);
  for (const Method& method : type.methods()) add_words(method, type, annotation_words_);
  std::sort(annotation_words_.begin(), annotation_words_.end());

  const bool is_mapped =
      has_framework_annotation(type) || !type.is_complete() ||
      std::ranges::any_of(type.fields(), [](const Field& field) { return has_framework_annotation(field); });
  const bool is_serializable = !type.is_enum() && type.is_a("java.io.Serializable");
  if (is_mapped || is_serializable) of_instance_fields_ = Chance::kSlight;
  is_made_unseen_ = !type.is_enum() && is_made_unseen(type, facts);
}

Chance HiddenUses::of(const Field& field) const {
  const auto& spelled = facts_.get<SpelledNames>();
  const bool may_be_filled = is_made_unseen_ && (!field.is_static() || spelled.include(field.owner()));
  return std::max(of_reads(field), may_be_filled ? Chance::kSlight : Chance::kNone);
}

Chance HiddenUses::of_reads(const Field& field) const {
  return std::max(of_member(field), field.is_static() ? Chance::kNone : of_instance_fields_);
}

Chance HiddenUses::of(const Method& method) const {
  return method.matches(kSerializationHooks) ? Chance::kLikely : of_member(method);
}

Chance HiddenUses::of_member(const Member& member) const {
  if (has_framework_annotation(member) || facts_.may_be_used_unseen(member) ||
      std::binary_search(annotation_words_.begin(), annotation_words_.end(), member.name())) {
    return Chance::kLikely;
  }
  // Tests and the rest of a package that is scanned in part can reach what is not private.
  const bool is_confined = member.is_private() || member.owner().is_private() || member.owner().is_local();
  const bool is_out_of_reach = is_confined && !facts_.get<SpelledNames>().include(member);
  return std::max(of_all_, is_out_of_reach ? Chance::kNone : Chance::kSlight);
}

}  // namespace jscan
