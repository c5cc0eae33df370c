// Questions about the paths through a method's instructions.
#pragma once

#include <span>
#include <vector>

#include <jscan/bytecode.hpp>

namespace jscan::linkage {

constexpr int kAnywhere = -1;

struct Step {
  int from;  ///< An instruction, or `kAnywhere`.
  int to;

  friend auto operator<=>(const Step&, const Step&) = default;
};

/// For each instruction, whether every path to it takes one of `steps`, which are sorted.
std::vector<bool> lies_behind(const classfile::Code& code, std::span<const Step> steps);

/// Which instructions a jump leaps over, or a return comes before.
std::vector<bool> may_be_skipped(const classfile::Code& code);

/// How the paths through a handler end.
struct HandlerEnds {
  bool carries_on = false;
  bool rethrows = false;  ///< The very exception that it caught.
};

HandlerEnds ends_of(const classfile::Code& code, const classfile::ConstantPool& pool,
                    const classfile::Handler& handler);

}  // namespace jscan::linkage
