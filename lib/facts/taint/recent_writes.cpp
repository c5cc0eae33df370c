#include "facts/taint/recent_writes.hpp"

#include <jscan/ir/paths.hpp>

namespace jscan::taint {
namespace {

constexpr Trait kKeeps{"data-keeps"};
constexpr std::size_t kMostCallers = 4;
constexpr ir::Id kFarthest = 200;  // Nodes between the write and the read.

bool is_same_holder(ir::Value one, ir::Value other) {
  const std::optional<ir::Call> first = one.as<ir::Call>();
  const std::optional<ir::Call> second = other.as<ir::Call>();
  return one.same_as(other) ||
         (first && second && !first->is_static() && !second->is_static() &&
          first->callee().name() == second->callee().name() && first->operand(0).same_as(second->operand(0)));
}

Answer writes_to(ir::Node node, ir::Node reader, const Facts& facts) {
  const std::optional<ir::GetField> read = reader.as<ir::GetField>();
  if (const auto write = node.as<ir::PutField>()) {
    if (!read || write->target() != read->target()) return Answer::kNo;
    return write->is_static() || write->is_on_this() ? Answer::kYes : Answer::kUnknown;
  }
  const std::optional<ir::Call> call = node.as<ir::Call>();
  if (!call) return Answer::kNo;
  if (!read && call->has(kKeeps)) {
    if (!call->argument(0).string()) return Answer::kUnknown;
    if (call->argument(0).string() != reader.operand(1).string()) return Answer::kNo;
    const bool is_same = &node.graph() == &reader.graph() && is_same_holder(call->operand(0), reader.operand(0));
    return is_same ? Answer::kYes : Answer::kUnknown;
  }
  bool is_own = call->target() != nullptr && call->target()->is_input();
  if (is_own && read && read->target()->is_private()) {
    is_own = &call->target()->owner().top_level() == &read->target()->owner().top_level() ||
             call->operands().any([](ir::Value operand) { return operand.is_this(); });
  }
  const bool calls_back = call->operands().any([](ir::Value operand) { return operand.is<ir::Lambda>(); });
  if (!is_own && !calls_back) return Answer::kNo;
  return facts.summary(*call).has(Behaviour::kPure) && !calls_back ? Answer::kNo : Answer::kUnknown;
}

/// Nodes come in an order in which all that may run between two lie between them, unless the later is in a loop.
std::optional<ir::Value> write_before(ir::Node place, ir::Node reader, const Facts& facts, bool& is_untouched) {
  is_untouched = false;
  for (ir::Id id = place.id(); id-- > 0;) {
    const ir::Node node(place.graph(), id);
    const Answer writes = place.id() - id > kFarthest ? Answer::kUnknown : writes_to(node, reader, facts);
    if (writes == Answer::kNo) continue;
    const bool is_last = writes == Answer::kYes && node.dominates(place) && node.block().loop() == place.block().loop();
    return is_last ? std::optional(node.operand(node.operand_count() - 1)) : std::nullopt;
  }
  is_untouched = !place.block().loop();
  return std::nullopt;
}

}  // namespace

std::vector<ir::Value> recent_writes(ir::Node reader, const Facts& facts) {
  bool is_untouched = false;
  if (const auto stored = write_before(reader, reader, facts, is_untouched)) return {*stored};
  const std::span<const ir::Node> callers = facts.callers(reader.method());
  if (!is_untouched || !reader.is<ir::GetField>() || callers.size() > kMostCallers ||
      !facts.overridden(reader.method()).empty())
    return {};
  std::vector<ir::Value> all;
  for (const ir::Node caller : callers) {
    const std::optional<ir::Call> call = caller.as<ir::Call>();
    const bool has_same_field = call && (reader.as<ir::GetField>()->is_static() || call->is_on_this());
    const auto stored = has_same_field ? write_before(caller, reader, facts, is_untouched) : std::nullopt;
    if (!stored) return {};
    all.push_back(*stored);
  }
  return all;
}

}  // namespace jscan::taint
