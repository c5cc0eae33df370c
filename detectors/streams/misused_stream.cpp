#include <jscan/analysis/call_site.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kUsedTwice{"EXHAUSTED_STREAM_USED"};
constexpr RuleId kNeverRun{"LAZY_PIPELINE_NEVER_RUN"};
constexpr RuleId kNeverEnds{"UNBOUNDED_STREAM_DRAINED"};
constexpr RuleId kNeverClosed{"UNCLOSED_FILES_STREAM"};

constexpr Trait kStep{"stream-step"};
constexpr Trait kEnd{"stream-end"};
constexpr Trait kSetting{"stream-setting"};
constexpr Trait kMayCut{"may-cut-stream"};
constexpr Trait kDrains{"drains-stream"};
constexpr Trait kEndless{"returns-endless-stream"};
constexpr Trait kHoldsFile{"returns-stream-of-open-file"};
constexpr Trait kClosesWhenDrained{"closes-files-when-drained"};
constexpr Trait kVisitsAll{"visits-whole-stream"};
constexpr int kLongestPipeline = 64;

bool consumes(ir::Node node, ir::Node stream) {
  const auto call = node.as<ir::Call>();
  return call && !call->is_static() && call->operand(0) == stream && (call->has(kStep) || call->has(kEnd));
}

bool runs_in_every_round(ir::Call call, ir::Block loop) {
  return loop.in().all([&](ir::Edge edge) { return !edge.is_back() || call.block().dominates(edge.from()); });
}

void check_reuse(ir::Call call, Context& context) {
  if (call.is_static()) return;
  const ir::Value stream = call.operand(0);
  if (stream.is_this() || stream.is_inline()) return;
  std::optional<ir::Node> first;
  for (const ir::Node use : stream.uses()) {
    if (!consumes(use, stream)) continue;
    first = use;
    break;
  }
  const auto loop = call.block().loop();
  const bool repeats = loop && !stream.block().is_in_loop(*loop) && runs_in_every_round(call, *loop);
  const bool follows = first && *first != call && first->dominates(call);
  if (!(follows || repeats) || is_expected_to_fail(call, context.facts())) return;
  const Report report = context.report(kUsedTwice, call).with("stream", stream);
  if (follows) report.note(*first, "first used here");
}

void check_step(ir::Call call, Context& context) {
  if (call.uses().empty() && !is_tried_out(call, context.facts()))
    context.report(kNeverRun, call).with("callee", call.callee());
}

void check_drain(ir::Call call, Context& context) {
  auto earlier = call.is_static() ? std::nullopt : call.operand(0).as<ir::Call>();
  for (int length = 0; earlier && length < kLongestPipeline; ++length) {
    if (earlier->has(kEndless)) {
      if (!is_tried_out(call, context.facts()))
        context.report(kNeverEnds, call).with("source", earlier->callee()).with("callee", call.callee());
      return;
    }
    if (earlier->is_static() || earlier->has(kMayCut) || !(earlier->has(kStep) || earlier->has(kSetting))) return;
    earlier = earlier->operand(0).as<ir::Call>();
  }
}

// Closing any stage closes the file, and whoever is given a stage may do that.
void check_closed(ir::Call opening, Context& context) {
  ir::Call stage = opening;
  bool is_drained = false;
  bool is_cut = false;
  for (int length = 0; length < kLongestPipeline; ++length) {
    const auto use = stage.uses().only();
    const auto next = use ? use->as<ir::Call>() : std::nullopt;
    if (!next || next->is_static() || next->operand(0) != stage) return;
    is_cut = is_cut || next->has(kMayCut);
    is_drained = is_drained || (!is_cut && (next->has(kDrains) || next->has(kVisitsAll)));
    if (next->has(kEnd)) {
      // A walk closes each directory as it leaves it, so only an exception can leave one open.
      context.report(kNeverClosed, opening)
          .with("callee", opening.callee())
          .confidence(is_drained && opening.has(kClosesWhenDrained) ? Confidence::kLow : Confidence::kMedium);
      return;
    }
    if (!next->has(kStep) && !next->has(kSetting)) return;
    stage = *next;
  }
}

}  // namespace

void register_misused_stream(Registry& registry) {
  registry.detector({kUsedTwice}).on(kStep, check_reuse).on(kEnd, check_reuse);
  registry.detector({kNeverRun}).on(kStep, check_step);
  registry.detector({kNeverEnds}).on(kDrains, check_drain);
  registry.detector({kNeverClosed}).on(kHoldsFile, check_closed);
}

}  // namespace jscan::detectors
