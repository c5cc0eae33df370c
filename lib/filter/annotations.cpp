#include "filter/annotations.hpp"

#include <algorithm>

#include <jscan/error.hpp>
#include <jscan/strings.hpp>

#include "support/text.hpp"

namespace jscan {
namespace {

std::string_view text_of(const Annotation& annotation, std::string_view element) {
  const classfile::AnnotationValue* value = annotation.element(element);
  return value == nullptr ? std::string_view() : value->text;
}

}  // namespace

std::vector<std::string> annotation_names(const Part& part) {
  const Declaration* declaration = part.declared_class;
  if (part.kind == Part::Kind::kMethod) declaration = part.declared_method;
  if (part.kind == Part::Kind::kField) declaration = part.declared_field;
  std::vector<std::string> names;
  if (declaration == nullptr || part.kind > Part::Kind::kField) return names;
  for (const Annotation& annotation : declaration->annotations()) {
    if (annotation.target == Annotation::Target::kDeclaration) names.push_back(to_dotted(annotation.type));
  }
  return names;
}

bool is_suppression(const Annotation& annotation) {
  return (annotation.target == Annotation::Target::kDeclaration ||
          annotation.target == Annotation::Target::kParameter) &&
         (annotation.type.ends_with("SuppressFBWarnings") || annotation.type.ends_with("SuppressWarnings"));
}

std::string justification_of(const Annotation& annotation) { return to_utf8(text_of(annotation, "justification")); }

std::vector<SuppressedName> SuppressedName::all_of(const Annotation& annotation) {
  const std::string_view match_type = text_of(annotation, "matchType");
  std::vector<SuppressedName> names;
  if (const classfile::AnnotationValue* value = annotation.element("value")) {
    for (const auto& item : value->tag == '[' ? value->items : std::span(value, 1)) {
      names.push_back({to_utf8(item.text), match_type});
    }
  }
  if (names.empty()) names.push_back({"", ""});
  return names;
}

SuppressedName::SuppressedName(std::string text, std::string_view match_type)
    : text_(std::move(text)), is_prefix_(match_type != "EXACT" && match_type != "REGEX") {
  try {
    if (!is_prefix_) pattern_ = match_type == "REGEX" ? NamePattern::regex(text_) : NamePattern::exact(text_);
  } catch (const InputError&) {
    // It names no rule, so the findings that it was meant for stay in sight.
  }
}

bool SuppressedName::names(const Rule& rule) const {
  const auto names_id = [&](std::string_view id) { return is_prefix_ ? id.starts_with(text_) : fits(id); };
  const auto names_group = [&](std::string_view group) {
    return is_prefix_ ? equals_ignoring_case(text_, group) : fits(group);
  };
  return names_id(rule.id) || names_group(rule.category) || names_group(rule.code) ||
         std::any_of(rule.aliases.begin(), rule.aliases.end(), names_id);
}

bool SuppressedName::fits(std::string_view word) const {
  try {
    return pattern_ && pattern_->matches(word);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace jscan
