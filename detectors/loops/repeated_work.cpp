#include <jscan/analysis/call_site.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kPreparesInLoop{"IIL_PREPARE_STATEMENT_IN_LOOP"};
constexpr RuleId kCompilesInLoop{"IIL_PATTERN_COMPILE_IN_LOOP"};
constexpr RuleId kCompilesIndirectly{"IIL_PATTERN_COMPILE_IN_LOOP_INDIRECT"};
constexpr RuleId kCountsInLoop{"IIL_ELEMENTS_GET_LENGTH_IN_LOOP"};

constexpr Trait kPrepares{"prepares-statement"};
constexpr MethodPattern kNodeCount{"org.w3c.dom.NodeList+#getLength()"};
constexpr Trait kSplits{"splits-by-regex"};
constexpr Trait kCompiles{"compiles-regex"};
constexpr Trait kRegex{"regex"};
constexpr Trait kSearchesDocument{"searches-document"};

bool is_same_in_each_round(ir::Value value, ir::Block loop) {
  if (value.is_constant() || !value.block().is_in_loop(loop)) return true;
  const auto read = value.as<ir::GetField>();
  return read && (read->is_static() || read->is_on_this());
}

// `if (cached == null) cached = …` runs once.
bool is_cached(ir::Call call) {
  return call.uses().any([](ir::Node use) {
    const auto phi = use.as<ir::Phi>();
    return use.is<ir::PutField>() || (phi && phi->operands().any([](ir::Value other) {
             return other.is<ir::Phi>() && other.block().is_loop_head();
           }));
  });
}

bool repeats_itself(ir::Call call) {
  const auto loop = call.block().loop();
  return loop && call.argument_count() > 0 && call.argument(0).string() && !is_cached(call) &&
         call.operands().all([&](ir::Value operand) { return is_same_in_each_round(operand, *loop); });
}

void check_prepare(ir::Call call, Context& context) {
  if (repeats_itself(call)) context.report(kPreparesInLoop, call).with("sql", call.argument(0));
}

// `String.split` compiles nothing for one plain or escaped character.
bool splits_without_regex(ir::Call call, std::string_view regex) {
  if (!call.has(kSplits)) return false;
  return regex.size() == 1 || (regex.size() == 2 && regex[0] == '\\' &&
                               std::string_view(".$|()[]{}^?*+\\/-").find(regex[1]) != std::string_view::npos);
}

void check_compile(ir::Call call, Context& context) {
  const auto regex = call.block().loop() ? argument_with(call, kRegex) : std::nullopt;
  if (!regex || !regex->string()) return;
  if (call.has(kCompiles)) {
    if (repeats_itself(call)) context.report(kCompilesInLoop, call).with("regex", *regex);
  } else if (!splits_without_regex(call, *regex->string())) {
    context.report(kCompilesIndirectly, call).with("regex", *regex).with("callee", call.callee());
  }
}

void check_count(ir::Call call, Context& context) {
  const auto loop = call.block().loop();
  if (!loop || call.is_static()) return;
  const ir::Value nodes = call.operand(0);
  if (nodes.is_result_of(kSearchesDocument) && !nodes.block().is_in_loop(*loop)) {
    context.report(kCountsInLoop, call).with("nodes", nodes);
  }
}

}  // namespace

void register_repeated_work(Registry& registry) {
  registry.detector({kPreparesInLoop}).on(kPrepares, check_prepare);
  registry.detector({kCompilesInLoop, kCompilesIndirectly}).on(kRegex, check_compile);
  registry.detector({kCountsInLoop}).on(kNodeCount, check_count);
}

}  // namespace jscan::detectors
