#include <vector>

#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kSpin{"SP_SPIN_ON_FIELD"};
constexpr RuleId kVolatileArray{"VO_VOLATILE_REFERENCE_TO_ARRAY"};
constexpr Trait kOnlyPauses{"only-pauses"};

// Such a node neither changes anything nor makes another thread's writes visible.
bool is_idle(ir::Node node) {
  if (const auto read = node.as<ir::GetField>()) return read->target() != nullptr && !read->target()->is_volatile();
  if (const auto call = node.as<ir::Call>()) return call->has(kOnlyPauses);
  using ir::Op;
  if (node.is<ir::Store>()) return node.operand(0).is<ir::Caught>();
  return node.is<ir::View<Op::kConstant, Op::kBranch, Op::kGoto, Op::kBinary, Op::kConvert, Op::kCaught>>();
}

// A loop with a branch for each state, in a method that moves on to the next, is idle only for a state that it never
// has.
bool dispatches_on_state(ir::GetField read) {
  const auto same_field = [&](ir::FieldAccess other) { return other.target() == read.target(); };
  const auto accesses = read.graph().nodes<ir::FieldAccess>();
  return accesses.any([&](ir::FieldAccess other) { return same_field(other) && other.is_write(); }) &&
         accesses.any([&](ir::FieldAccess other) {
           return same_field(other) && other.id() != read.id() && other.block().is_in_loop(*read.block().loop());
         });
}

void check_loops(const ir::Graph& graph, Context& context) {
  if (!graph.has<ir::GetField>() || !graph.has<ir::Branch>()) return;
  if (!graph.blocks().any([](ir::Block block) { return block.is_loop_head() && block.nodes().all(is_idle); })) return;

  std::vector<bool> is_done(graph.block_count());
  for (const ir::Block block : graph.blocks()) {
    if (block.is_loop_head() && block.outer_loop()) is_done[block.outer_loop()->id()] = true;
    if (block.loop() && !block.nodes().all(is_idle)) is_done[block.loop()->id()] = true;
  }
  for (const ir::GetField read : graph.nodes<ir::GetField>()) {
    const auto loop = read.block().loop();
    if (!loop || is_done[loop->id()] || read.target()->is_final()) continue;
    if (!read.uses().any([](ir::Node use) { return use.is<ir::Branch>() || use.is<ir::Binary>(); })) continue;
    context.report(kSpin, read)
        .with("field", read.field())
        .confidence(dispatches_on_state(read) ? Confidence::kLow : Confidence::kMedium);
    is_done[loop->id()] = true;
  }
}

void check_array_field(const Field& field, Context& context) {
  if (!field.is_volatile() || !field.descriptor().starts_with('[')) return;
  const Report report = context.report(kVolatileArray, field).with("field", field);
  // An array that is only ever replaced as a whole is safe.
  for (const ir::FieldAccess access : context.facts().accesses(field)) {
    if (access.is_write() || access.method().is_initialiser()) continue;
    for (const ir::Node use : access.uses()) {
      if (!use.is<ir::ArrayStore>() || !use.operand(0).same_as(access.value())) continue;
      report.note(use, "this write is not volatile").confidence(Confidence::kMedium);
      return;
    }
  }
}

}  // namespace

void register_invisible_write(Registry& registry) {
  registry.detector({kSpin}).on(check_loops);
  registry.detector({kVolatileArray}).on(check_array_field);
}

}  // namespace jscan::detectors
