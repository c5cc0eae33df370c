#include "facts/annotation_meaning.hpp"

#include "program/loader.hpp"

namespace jscan {
namespace {

using classfile::AnnotationValue;

When when_in(const Annotation& annotation) {
  const AnnotationValue* element = annotation.element("when");
  const std::string_view when = element != nullptr ? element->text : std::string_view();
  return when == "NEVER"     ? When::kNever
         : when == "MAYBE"   ? When::kMaybe
         : when == "UNKNOWN" ? When::kUnknown
                             : When::kAlways;
}

const Class* class_of(const Annotation& annotation, const Loader& loader) {
  return annotation.type.starts_with("java/") ? nullptr : loader.find(annotation.type);
}

std::span<const AnnotationValue> items_of(const AnnotationValue* value) {
  if (value == nullptr) return {};
  return value->tag == '[' ? value->items : std::span(value, 1);
}

/// The slots among the constants of `ElementType`, or of Eclipse's `DefaultLocation`.
unsigned slots_named(const AnnotationValue* value) {
  unsigned slots = 0;
  for (const AnnotationValue& item : items_of(value)) {
    if (item.text == "FIELD") slots |= AnnotatedScope::kFields;
    if (item.text == "METHOD" || item.text == "RETURN_TYPE") slots |= AnnotatedScope::kResults;
    if (item.text == "PARAMETER") slots |= AnnotatedScope::kParameters;
  }
  return slots;
}

/// For FindBugs' `DefaultAnnotation` and its kin, which list annotations' classes.
unsigned slots_of_listed_default(std::string_view name) {
  if (name == "DefaultAnnotation") return AnnotatedScope::kAllSlots;
  if (name == "DefaultAnnotationForFields") return AnnotatedScope::kFields;
  if (name == "DefaultAnnotationForMethods") return AnnotatedScope::kResults;
  return name == "DefaultAnnotationForParameters" ? AnnotatedScope::kParameters : 0;
}

void add_defaults(const Annotation& annotation, const Loader& loader, std::vector<AnnotatedScope::Default>& defaults) {
  const auto add_non_null = [&](When when, unsigned slots) {
    defaults.push_back({{Qualifier::kNonNull, nullptr, when, true}, slots});
  };
  const auto add_meaning = [&](const Annotation& meant, unsigned slots) {
    std::vector<Qualifier> found;
    add_qualifiers(meant, loader, found);
    for (const Qualifier& one : found) defaults.push_back({{one.type, one.value, one.when, true}, slots});
  };
  const std::string_view name = annotation.simple_name();
  if (name == "ParametersAreNonnullByDefault") return add_non_null(When::kAlways, AnnotatedScope::kParameters);
  if (name == "ParametersAreNullableByDefault") return add_non_null(When::kUnknown, AnnotatedScope::kParameters);
  if (name == "ReturnValuesAreNonnullByDefault") return add_non_null(When::kAlways, AnnotatedScope::kResults);
  if (annotation.is("org.eclipse.jdt.annotation.NonNullByDefault")) {
    const AnnotationValue* value = annotation.element("value");
    const bool is_everywhere = value == nullptr || (value->tag == 'Z' && value->number != 0);
    add_non_null(When::kAlways, is_everywhere ? AnnotatedScope::kAllSlots : slots_named(value));
    return add_non_null(When::kUnknown, AnnotatedScope::kAllSlots);  // It cancels the defaults further out.
  }
  if (const unsigned slots = slots_of_listed_default(name)) {
    for (const AnnotationValue& item : items_of(annotation.element("value"))) {
      if (item.tag != 'c' || item.text.size() < 3) continue;
      Annotation listed;
      listed.type = item.text.substr(1, item.text.size() - 2);
      add_meaning(listed, slots);
    }
    return;
  }
  const Class* type = class_of(annotation, loader);
  const Annotation* reach = type != nullptr ? type->annotation("javax.annotation.meta.TypeQualifierDefault") : nullptr;
  if (reach == nullptr) return;
  for (const Annotation& meant : type->annotations()) add_meaning(meant, slots_named(reach->element("value")));
}

/// Adds the annotation if it is a qualifier itself. Otherwise gives its class, if that was found.
const Class* add_if_qualifier(const Annotation& annotation, const Loader& loader, std::vector<Qualifier>& found) {
  if (const std::optional<When> when = when_non_null(annotation)) {
    found.push_back({Qualifier::kNonNull, nullptr, *when});
    return nullptr;
  }
  const Class* type = class_of(annotation, loader);
  if (type == nullptr || !is_qualifier(*type)) return type;
  found.push_back({annotation.type, annotation.element("value"), when_in(annotation)});
  return nullptr;
}

}  // namespace

// Dozens of libraries declare these, and many more copy them, so the package matters only for the exceptions.
std::optional<When> when_non_null(const Annotation& annotation) {
  if (annotation.type == "org/jspecify/annotations/Nullable") return When::kMaybe;
  const std::string_view name = annotation.simple_name();
  if (name == "Nullable") {
    // Thrift puts its own on every field, required or not.
    const bool is_undecided = annotation.is("javax.annotation.Nullable") ||
                              annotation.is("edu.umd.cs.findbugs.annotations.Nullable") ||
                              annotation.type.ends_with("thrift/annotation/Nullable");
    return is_undecided ? When::kUnknown : When::kMaybe;
  }
  if (name == "NonNull" || name == "Nonnull" || name == "NonNullDecl") return when_in(annotation);
  // That of Bean Validation is about input that has yet to be checked.
  if (name == "NotNull" && annotation.type.ends_with("jetbrains/annotations/NotNull")) return When::kAlways;
  if (name == "CheckForNull" || name == "NullableDecl" || name == "NullAllowed" || name == "PossiblyNull")
    return When::kMaybe;
  if (name == "PolyNull" || name == "MonotonicNonNull" || name == "UnknownNullness" || name == "UnknownNullability")
    return When::kUnknown;
  return std::nullopt;
}

bool is_from_jspecify(const Annotation& annotation) { return annotation.type.starts_with("org/jspecify/"); }

bool is_qualifier(const Class& annotation_type) {
  return annotation_type.annotation("javax.annotation.meta.TypeQualifier") != nullptr;
}

void add_qualifiers(const Annotation& annotation, const Loader& loader, std::vector<Qualifier>& found) {
  const Class* type = add_if_qualifier(annotation, loader, found);
  if (type == nullptr || type->annotation("javax.annotation.meta.TypeQualifierNickname") == nullptr) return;
  for (const Annotation& meant : type->annotations()) add_if_qualifier(meant, loader, found);
}

std::optional<bool> null_marking_in(std::span<const Annotation> annotations) {
  bool is_marked = false;
  bool is_unmarked = false;
  for (const Annotation& annotation : annotations) {
    if (annotation.target != Annotation::Target::kDeclaration) continue;
    is_marked |= annotation.type == "org/jspecify/annotations/NullMarked";
    is_unmarked |= annotation.type == "org/jspecify/annotations/NullUnmarked";
  }
  // Both together count as neither.
  return is_marked != is_unmarked ? std::optional(is_marked) : std::nullopt;
}

void AnnotatedScope::add(std::span<const Annotation> annotations, const Loader& loader) {
  if (!is_null_marked) is_null_marked = null_marking_in(annotations);
  for (const Annotation& annotation : annotations) {
    if (annotation.target == Annotation::Target::kDeclaration && !is_from_jspecify(annotation))
      add_defaults(annotation, loader, defaults);
  }
}

void AnnotatedScope::add(const AnnotatedScope& outer) {
  if (!is_null_marked) is_null_marked = outer.is_null_marked;
  defaults.insert(defaults.end(), outer.defaults.begin(), outer.defaults.end());
}

}  // namespace jscan
