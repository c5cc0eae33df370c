#include <jscan/analysis/call_site.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kWrongMapIterator{"WMI_WRONG_MAP_ITERATOR"};
constexpr MethodPattern kNext{"java.util.Iterator+#next()"};
constexpr MethodPattern kIterator{"java.lang.Iterable+#iterator()"};
constexpr MethodPattern kKeySet{"java.util.Map+#keySet()"};
constexpr MethodPattern kLookUp{"java.util.Map+#get(java.lang.Object)"};
constexpr Trait kWraps{"wraps-primitive"};
constexpr Trait kUnwraps{"unwraps-primitive"};

// `for (int key : map.keySet())` unboxes the key, and the look-up boxes it again.
ir::Value behind_reboxing(ir::Value key) {
  const auto boxing = producer(key, kWraps);
  const auto unboxing = boxing ? producer(boxing->argument(0), kUnwraps) : std::nullopt;
  return unboxing ? unboxing->receiver().value_or(key) : key;
}

void check_look_up(ir::Call call, Context& context) {
  const ir::Value key = behind_reboxing(call.argument(0));
  const auto loop = key.block().loop();
  if (!loop || call.is_static()) return;
  const auto iterator = receiver_behind(key, kNext);
  const auto keys = receiver_behind(iterator, kIterator);
  const auto map = receiver_behind(keys, kKeySet);
  if (!map || !is_same_place(*map, call.operand(0))) return;

  // Its look-up is an array access, which costs less than an entry.
  if (initial_value(*map, context.facts()).type().is("java.util.EnumMap")) return;
  context.report(kWrongMapIterator, call)
      .with("map", call.operand(0))
      .confidence(call.block().is_in_loop(*loop) ? Confidence::kMedium : Confidence::kLow);
}

}  // namespace

void register_key_then_lookup(Registry& registry) { registry.detector({kWrongMapIterator}).on(kLookUp, check_look_up); }

}  // namespace jscan::detectors
