#include "facts/spelled_names.hpp"

#include <algorithm>

#include <jscan/error.hpp>

namespace jscan {
namespace {

using classfile::Tag;

bool may_be_name(std::string_view text) {
  constexpr std::size_t kLongestName = 200;
  return text.size() <= kLongestName && text.find(' ') == std::string_view::npos;
}

bool refers_to(const Class& user, const Class& used) {
  const classfile::ConstantPool& pool = user.file().pool;
  try {
    for (unsigned index = 1; index < pool.size(); ++index) {
      if (pool.tag(index) == Tag::kClass && pool.class_name(index) == used.name()) return true;
    }
  } catch (const InputError&) {
    return true;
  }
  return false;
}

}  // namespace

SpelledNames::SpelledNames(const Facts& facts) {
  for (const Class* type : facts.program().classes()) {
    const classfile::ConstantPool& pool = type->file().pool;
    try {
      for (unsigned index = 1; index < pool.size(); ++index) {
        if (pool.tag(index) != Tag::kString) continue;
        const std::string_view text = pool.text(index, Tag::kString);
        if (may_be_name(text)) spellings_.push_back({hash_of(text, true), type});
      }
    } catch (const InputError&) {
      continue;  // The damage is reported where the class's code is read.
    }
  }
  std::ranges::stable_sort(spellings_, {}, &Spelling::hash);
}

std::span<const SpelledNames::Spelling> SpelledNames::first_of(std::uint64_t hash) const {
  constexpr std::size_t kMostHolders = 16;
  const std::span<const Spelling> all(std::ranges::lower_bound(spellings_, hash, {}, &Spelling::hash),
                                      std::ranges::upper_bound(spellings_, hash, {}, &Spelling::hash));
  return all.first(std::min(all.size(), kMostHolders));
}

bool SpelledNames::include(const Class& type) const {
  return std::ranges::any_of(first_of(type.name_hash()),
                             [&](const Spelling& one) { return &one.holder->top_level() != &type.top_level(); });
}

bool SpelledNames::include(const Member& member) const {
  return std::ranges::any_of(first_of(member.name_hash()), [&](const Spelling& one) {
    return &one.holder->top_level() != &member.owner().top_level() && refers_to(*one.holder, member.owner());
  });
}

}  // namespace jscan
