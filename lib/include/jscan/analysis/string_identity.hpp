// Whether a string may be the very same object as an equal one.
#pragma once

#include <string_view>
#include <unordered_set>

#include <jscan/facts.hpp>
#include <jscan/ir.hpp>

namespace jscan {

/// Is it certainly a literal or interned? Also where a field or the parameter of a private method gets nothing else.
bool is_interned(ir::Value value, const Facts& facts);

/// Is it computed or read on every path in its method, and so identical to no other string?
bool is_new_text(ir::Value value);

/// The literals that the inputs pass, store or return, so that a variable may hold that very object.
/// Use it through `facts.get`.
class CirculatingStrings {
 public:
  explicit CirculatingStrings(const Facts& facts);

  bool contains(std::string_view text) const { return texts_.contains(text); }
  /// Do the inputs intern strings themselves, as a parser's table of symbols does?
  bool are_interned() const { return are_interned_; }

 private:
  std::unordered_set<std::string_view> texts_;
  bool are_interned_ = false;
};

}  // namespace jscan
