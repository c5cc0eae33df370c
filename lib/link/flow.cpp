#include "link/flow.hpp"

#include <algorithm>

namespace jscan::linkage {
namespace {

using classfile::Instruction;
using classfile::Opcode;

// Marks what can run after `start` without an exception, taking only the steps that `may_step` allows.
template <class MayStep>
void spread(const classfile::Code& code, int start, std::vector<bool>& seen, MayStep may_step) {
  seen[start] = true;
  for (std::vector<int> pending{start}; !pending.empty();) {
    const int at = pending.back();
    pending.pop_back();
    const auto step = [&](int next) {
      if (static_cast<std::size_t>(next) >= seen.size() || seen[next] || !may_step(at, next)) return;
      seen[next] = true;
      pending.push_back(next);
    };
    const Instruction& instruction = code.instructions[at];
    if (instruction.falls_through()) step(at + 1);
    if (instruction.is_jump()) step(instruction.operand);
    if (instruction.opcode != Opcode::kLookupswitch) continue;
    for (int i = 0; i <= instruction.extra; ++i) step(code.cases[instruction.operand + i].target);
  }
}

}  // namespace

std::vector<bool> lies_behind(const classfile::Code& code, std::span<const Step> steps) {
  const auto is_listed = [&](Step step) { return std::binary_search(steps.begin(), steps.end(), step); };
  const auto is_open = [&](int at, int next) { return !is_listed({at, next}) && !is_listed({kAnywhere, next}); };
  std::vector<bool> seen(code.instructions.size());
  spread(code, 0, seen, is_open);
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (const classfile::Handler& handler : code.handlers) {
      if (seen[handler.target] || is_listed({kAnywhere, handler.target})) continue;
      const auto end = seen.begin() + handler.end;
      if (std::find(seen.begin() + handler.start, end, true) == end) continue;
      spread(code, handler.target, seen, is_open);
      has_grown = true;
    }
  }
  seen.flip();
  return seen;
}

std::vector<bool> may_be_skipped(const classfile::Code& code) {
  const int size = static_cast<int>(code.instructions.size());
  std::vector<bool> skipped(code.instructions.size());
  for (int at = 0, furthest = 0; at < size; ++at) {
    skipped[at] = at < furthest;
    const Instruction& instruction = code.instructions[at];
    if (instruction.is_return()) furthest = size;
    if (instruction.is_jump()) furthest = std::max<int>(furthest, instruction.operand);
    if (instruction.opcode != Opcode::kLookupswitch) continue;
    for (int i = 0; i <= instruction.extra; ++i)
      furthest = std::max<int>(furthest, code.cases[instruction.operand + i].target);
  }
  return skipped;
}

HandlerEnds ends_of(const classfile::Code& code, const classfile::ConstantPool& pool,
                    const classfile::Handler& handler) {
  std::vector<bool> seen(code.instructions.size());
  HandlerEnds ends;
  spread(code, handler.target, seen, [&](int at, int next) {
    // A loop that tries again has no return to find.
    ends.carries_on |= next <= handler.start;
    const Instruction& instruction = code.instructions[at];
    if (instruction.opcode != Opcode::kInvokestatic) return true;
    const classfile::MemberName callee = pool.member(instruction.operand);
    return callee.name != "exit" || callee.owner != "java/lang/System";
  });
  const Instruction& first = code.instructions[handler.target];
  for (std::size_t i = 1; i < seen.size(); ++i) {
    if (!seen[i]) continue;
    const Instruction& before = code.instructions[i - 1];
    ends.carries_on |= code.instructions[i].is_return();
    ends.rethrows |= code.instructions[i].opcode == Opcode::kAthrow && before.opcode == Opcode::kAload &&
                     first.opcode == Opcode::kAstore && before.operand == first.operand;
  }
  return ends;
}

}  // namespace jscan::linkage
