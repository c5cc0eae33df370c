#include "filter/identity.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <jscan/strings.hpp>

#include "filter/java_names.hpp"

namespace jscan {
namespace {

// A compiler's number follows a `$`, or in older Kotlin the `-` of `lambda-0`.
bool starts_number(std::string_view name, std::size_t at) {
  return at > 0 && is_digit(name[at]) && (name[at - 1] == '$' || name[at - 1] == '-');
}

bool is_numbered(std::string_view name) {
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (starts_number(name, at)) return true;
  }
  return false;
}

// The rest would split a word, start a comment, or be obeyed by a terminal or a CI runner.
constexpr bool is_plain(char letter) { return letter > ' ' && letter <= '~' && !contains("%#:=~", {&letter, 1}); }

bool is_ordinary(char letter) { return (letter >= 'A' && letter <= 'z') || letter == '.'; }

}  // namespace

void append_stable_name(std::string& text, std::string_view name) {
  if (name.empty()) text += '?';
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t start = at;
    while (at < name.size() && is_ordinary(name[at])) ++at;
    text.append(name, start, at - start);
    if (at == name.size()) break;
    if (starts_number(name, at)) {
      text += '*';
      while (at < name.size() && is_digit(name[at])) ++at;
    } else if (const char letter = name[at++]; is_plain(letter)) {
      text += letter;
    } else {
      text += fmt::format("%{:02X}", static_cast<unsigned char>(letter));
    }
  }
}

void append_stable_method(std::string& text, std::string_view class_name, std::string_view name,
                          std::string_view descriptor) {
  // javac names a lambda after the method that wrote it, and ecj does not.
  if (name.starts_with("lambda$")) {
    text += "lambda";
    return;
  }
  append_stable_name(text, name);
  // Lambdas, and the constructors of local classes, also take the values that they capture.
  if (is_numbered(name) || (name == "<init>" && is_numbered(class_name))) return;
  std::string parameters;
  append_parameters(parameters, descriptor);
  append_stable_name(text, parameters);
}

void append_identity(std::string& text, const Finding& finding) {
  append_stable_name(text, finding.location.class_name);
  text += ' ';
  if (const Part* method = source_method(finding); method == nullptr) {
    text += '-';
  } else if (method->name == "<init>") {
    text += "<init>";  // A field's initialiser is in every constructor, and its lambda in any one of them.
  } else {
    append_stable_method(text, method->class_name, method->name, method->descriptor);
  }
  text += ' ';
  text += finding.rule->id;

  const auto append_detail = [&](std::string_view key, std::string_view name) {
    text += key;
    append_stable_name(text, name);
  };
  // A field `val$x` is the copy of a captured local, and is renamed with it.
  if (const Part* field = finding.part(Part::Kind::kField); field != nullptr && !field->name.starts_with("val$")) {
    append_detail(" field=", field->name);
  }
  // Compilers disagree on the class that a call names.
  if (const Part* callee = finding.part(Part::Kind::kMethod, Part::Role::kCallee)) {
    append_detail(" calls=", callee->name.starts_with("lambda$") ? "lambda" : std::string_view(callee->name));
  }
  if (const Part* type = finding.part(Part::Kind::kType)) append_detail(" type=", source_type(type->descriptor));
}

}  // namespace jscan
