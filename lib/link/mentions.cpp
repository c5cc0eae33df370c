#include "link/mentions.hpp"

#include <algorithm>

#include "classfile/reader.hpp"
#include "link/names.hpp"

namespace jscan::linkage {
namespace {

using classfile::Tag;

template <class Visit>
void for_each_visible_annotation(const classfile::ClassFile& file, Visit visit) {
  const auto visit_all = [&](std::span<const Annotation> annotations) {
    for (const Annotation& annotation : annotations) {
      if (annotation.is_visible && annotation.target <= Annotation::Target::kParameter) visit(annotation);
    }
  };
  visit_all(file.annotations);
  for (const classfile::Member& field : file.fields) visit_all(field.annotations);
  for (const classfile::Member& method : file.methods) visit_all(method.annotations);
}

// Takes any text. Of `Outer<T>.Inner` it gives only `Outer`; the pool has the other.
void add_classes_in_signature(std::string_view signature, std::vector<std::string_view>& names) {
  const auto next = [&](std::string_view letters, std::size_t from) {
    const auto is_end = [&](char letter) { return std::find(letters.begin(), letters.end(), letter) != letters.end(); };
    return static_cast<std::size_t>(std::find_if(signature.begin() + from, signature.end(), is_end) -
                                    signature.begin());
  };
  bool is_in_formals = signature.starts_with('<');
  int depth = 0;
  for (std::size_t at = 0; at < signature.size();) {
    const char letter = signature[at++];
    if (letter == 'L' || letter == '.') {
      const std::size_t end = next("<;.", at);
      if (letter == 'L' && end > at) names.push_back(signature.substr(at, end - at));
      at = end;
    } else if (letter == 'T') {
      at = next(";", at);
    }
    depth += letter == '<' ? 1 : letter == '>' ? -1 : 0;
    is_in_formals = is_in_formals && depth > 0;
    // The name of a type parameter may start with any letter.
    if (is_in_formals && depth == 1 && (letter == '<' || letter == ';')) at = next(":>", at);
  }
}

}  // namespace

void add_mentions(const classfile::ClassFile& file, std::vector<std::string_view>& names) {
  const classfile::ConstantPool& pool = file.pool;
  const auto add = [&](std::string_view name) {
    if (!name.empty()) names.push_back(name);
  };
  const auto add_signature = [&](Bytes attributes) {
    if (const std::optional<Bytes> signature = classfile::find_attribute(pool, attributes, "Signature")) {
      add_classes_in_signature(pool.utf8(classfile::Reader(*signature).u2()), names);
    }
  };
  for (unsigned index = 1; index < pool.size(); ++index) {
    const Tag tag = pool.tag(index);
    if (tag == Tag::kClass) add(element_class(pool.class_name(index)));
    if (tag == Tag::kNameAndType) for_each_class_in(pool.name_and_type(index).descriptor, add);
    if (tag == Tag::kMethodType) for_each_class_in(pool.text(index, tag), add);
  }
  add_signature(file.attributes);
  for (const auto members : {file.fields, file.methods}) {
    for (const classfile::Member& member : members) {
      for_each_class_in(member.descriptor, add);
      add_signature(member.attributes);
    }
  }
  for_each_visible_annotation(file, [&](const Annotation& annotation) { add(annotation.type); });
}

void add_annotation_values(const classfile::ClassFile& file, std::vector<std::string_view>& names) {
  std::vector<std::span<const classfile::AnnotationValue>> pending;
  for_each_visible_annotation(file, [&](const Annotation& annotation) { pending.push_back(annotation.elements); });
  while (!pending.empty()) {
    const auto values = pending.back();
    pending.pop_back();
    for (const classfile::AnnotationValue& value : values) {
      if (value.tag == 'c' || value.tag == '@')
        for_each_class_in(value.text, [&](std::string_view name) { names.push_back(name); });
      pending.push_back(value.items);
    }
  }
}

}  // namespace jscan::linkage
