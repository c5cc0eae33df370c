#include <algorithm>
#include <optional>

#include <jscan/analysis/named_constants.hpp>

namespace jscan {
namespace {

using classfile::Tag;

std::optional<std::int64_t> number_in(const Field& field) {
  const classfile::ConstantPool& pool = field.owner().file().pool;
  const unsigned index = field.descriptor() != "Z" ? field.constant_index() : 0;
  const bool is_whole = pool.tag(index) == Tag::kInteger || pool.tag(index) == Tag::kLong;
  return is_whole ? std::optional(pool.integer(index)) : std::nullopt;
}

std::optional<std::string_view> text_in(const Field& field) {
  const classfile::ConstantPool& pool = field.owner().file().pool;
  const unsigned index = field.constant_index();
  return pool.tag(index) == Tag::kString ? std::optional(pool.text(index, Tag::kString)) : std::nullopt;
}

}  // namespace

NamedConstants::NamedConstants(const Facts& facts) {
  for (const Class* type : facts.program().classes()) {
    for (const Field& field : type->fields()) {
      if (field.constant_index() == 0) continue;
      if (const auto text = text_in(field)) texts_.push_back(*text);
      if (const auto number = number_in(field)) numbers_.push_back(*number);
    }
  }
  std::sort(texts_.begin(), texts_.end());
  std::sort(numbers_.begin(), numbers_.end());
}

bool NamedConstants::contains(ir::Value value) const {
  if (const auto text = value.string()) return std::binary_search(texts_.begin(), texts_.end(), *text);
  const auto number = value.integer();
  return number && std::binary_search(numbers_.begin(), numbers_.end(), *number);
}

std::size_t count_names_in_scope(ir::Value value, const Class& type) {
  constexpr std::size_t kMostClasses = 32;
  const auto text = value.string();
  const auto number = value.integer();
  if (!text && !number) return 0;
  const auto has_value = [&](const Field& field) { return text ? text_in(field) == text : number_in(field) == number; };

  std::vector<const Class*> scope{&type};
  const auto add = [&](const Class* other) {
    if (other != nullptr && scope.size() < kMostClasses && std::ranges::find(scope, other) == scope.end()) {
      scope.push_back(other);
    }
  };
  std::size_t count = 0;
  for (std::size_t next = 0; next < scope.size();) {
    const Class& current = *scope[next++];
    count += static_cast<std::size_t>(std::ranges::count_if(current.fields(), has_value));
    add(current.outer());
    add(current.superclass());
    for (const Class* implemented : current.interfaces()) add(implemented);
  }
  return count;
}

bool may_have_two_names(ir::Value value, const Facts& facts) {
  constexpr std::int64_t kLargestCommon = 256;
  if (!value.is<ir::Constant>() || value.as<ir::Constant>()->is_implied()) return false;
  const std::int64_t number = value.integer().value_or(0);
  const bool is_distinctive = value.string() || number < -kLargestCommon || number > kLargestCommon;
  return (is_distinctive && facts.get<NamedConstants>().contains(value)) ||
         count_names_in_scope(value, value.method().owner()) > 1;
}

}  // namespace jscan
