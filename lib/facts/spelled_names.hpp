// The names that the inputs hold as strings, by which one class may reach another through reflection.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <jscan/facts.hpp>

namespace jscan {

/// Use it through `facts.get`. What a top-level class spells of itself is left to `UnseenUses`.
class SpelledNames {
 public:
  explicit SpelledNames(const Facts& facts);

  /// Does a class outside its top-level class hold its full name?
  bool include(const Class& type) const;
  /// Does such a class hold its name, and also refer to its owner?
  bool include(const Member& member) const;

 private:
  struct Spelling {
    std::uint64_t hash;  ///< With slashes for dots.
    const Class* holder;
  };

  std::span<const Spelling> first_of(std::uint64_t hash) const;

  std::vector<Spelling> spellings_;  ///< Sorted by hash, and then in the order of the classes.
};

}  // namespace jscan
