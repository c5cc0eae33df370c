#include <jscan/analysis/call_site.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kNotFlushed{"BYTES_READ_BEFORE_FLUSH"};
constexpr RuleId kNotFlipped{"BUFFER_NOT_FLIPPED"};

constexpr Trait kHoldsBackOutput{"holds-back-output"};
constexpr Trait kTakesBytes{"takes-collected-bytes"};
constexpr Trait kWrites{"writes-without-flush"};
constexpr Trait kAllocates{"returns-empty-buffer"};
constexpr Trait kFillsBuffer{"fills-buffer"};
constexpr Trait kEmptiesBuffer{"empties-buffer"};

// Has `wrapper` been written to before `reading`, and been given to nothing else that might have flushed it?
bool holds_back(ir::Value wrapper, ir::Call creation, ir::Call reading) {
  if (are_too_many(wrapper.uses())) return false;
  bool is_written = false;
  for (const ir::Node use : wrapper.uses()) {
    if (use == creation || use.is_generated() || reading.dominates(use)) continue;
    const auto call = use.as<ir::Call>();
    if (!call || call->is_static() || call->operand(0) != wrapper || !call->has(kWrites)) return false;
    is_written = true;
  }
  // The generated `close` of a `try` that has ended.
  return is_written && !wrapper.uses().any([&](ir::Node use) {
    return use.is<ir::Call>() && use.is_generated() && use.offset() < reading.offset();
  });
}

void check_taken_bytes(ir::Call reading, Context& context) {
  if (reading.is_static()) return;
  const ir::Value sink = reading.operand(0);
  if (!sink.is<ir::New>() || are_too_many(sink.uses())) return;
  for (const ir::Node use : sink.uses()) {
    const auto creation = use.as<ir::Call>();
    if (!creation || !creation->has(kHoldsBackOutput) || !creation->operand(0).is<ir::New>()) continue;
    if (!creation->dominates(reading) || !holds_back(creation->operand(0), *creation, reading)) continue;
    context.report(kNotFlushed, reading).with("sink", sink).with("wrapper", creation->callee().owner());
    return;
  }
}

bool takes_as(Trait trait, ir::Call call, ir::Value buffer) {
  if (call.has(trait, MethodTrait::kReceiver)) return !call.is_static() && call.operand(0) == buffer;
  const auto argument = argument_with(call, trait);
  return argument && *argument == buffer;
}

void check_emptied_buffer(ir::Call reading, Context& context) {
  const auto buffer =
      reading.has(kEmptiesBuffer, MethodTrait::kReceiver) ? reading.receiver() : argument_with(reading, kEmptiesBuffer);
  if (!buffer || !buffer->is_result_of(kAllocates) || are_too_many(buffer->uses())) return;
  std::optional<ir::Call> filling;
  for (const ir::Node use : buffer->uses()) {
    if (use == reading) break;
    const auto call = use.as<ir::Call>();
    // `buffer.put(…).flip()` goes through the result.
    if (!call || !takes_as(kFillsBuffer, *call, *buffer) || (call->operand(0) == *buffer && !call->is_result_ignored()))
      return;
    if (call->dominates(reading)) filling = call;
  }
  // In a loop, a `flip` further down may come first in the next round, but the filling comes after it again.
  if (filling) context.report(kNotFlipped, reading).with("buffer", *buffer).note(*filling, "filled here");
}

}  // namespace

void register_unfinished_bytes(Registry& registry) {
  registry.detector({kNotFlushed}).on(kTakesBytes, check_taken_bytes);
  registry.detector({kNotFlipped}).on(kEmptiesBuffer, check_emptied_buffer);
}

}  // namespace jscan::detectors
