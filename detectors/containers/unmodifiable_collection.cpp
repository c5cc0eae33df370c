#include <jscan/analysis/call_site.hpp>
#include <jscan/analysis/lambdas.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kChangesUnmodifiable{"UNMODIFIABLE_COLLECTION_CHANGED"};

constexpr Trait kChanges{"changes"};
constexpr Trait kAddsElement{"adds-element"};
constexpr Trait kResizes{"resizes"};
constexpr Trait kReturnsUnmodifiable{"returns-unmodifiable"};
constexpr Trait kRefusesOnlyRealChanges{"refuses-only-real-changes"};
constexpr Trait kReturnsFixedSize{"returns-fixed-size"};
constexpr Trait kImmutable{"immutable"};
constexpr Trait kYields{"yields"};
constexpr MethodPattern kView{"java.util.Map+#keySet|values|entrySet()"};
constexpr MethodPattern kCollect{"java.util.stream.Stream+#collect(*)"};
constexpr MethodPattern kIterator{"java.lang.Iterable+#iterator|listIterator"};
constexpr MethodPattern kIteratorRemove{"java.util.Iterator+#remove()"};
constexpr int kDeepestHelper = 2;

bool is_collection(const Type& type) { return type.is_a("java.util.Collection") || type.is_a("java.util.Map"); }

// The call that made `collection`, if what it makes refuses `change`.
std::optional<ir::Call> refusing_maker(ir::Value collection, ir::Call change, const Facts& facts, int depth) {
  ir::Value value = initial_value(behind_captures(collection), facts);
  if (const auto cast = value.as<ir::Cast>()) value = cast->operand(0);
  if (const auto collecting = producer(value, kCollect)) return producer(collecting->argument(0), kReturnsUnmodifiable);
  const auto maker = value.call();
  if (!maker || maker->is_constructor() || !is_collection(maker->callee().result())) return std::nullopt;
  if (maker->has(kReturnsFixedSize))
    return change.has(kResizes) || change.matches(kIteratorRemove) ? maker : std::nullopt;
  if (maker->has(kRefusesOnlyRealChanges)) return change.has(kAddsElement) ? maker : std::nullopt;
  if (maker->has(kReturnsUnmodifiable) || maker->callee().result().has(kImmutable)) return maker;

  if (depth > 0 && !maker->is_static() && maker->has(kYields, MethodTrait::kReceiver)) {
    if (const auto behind = refusing_maker(maker->operand(0), change, facts, depth - 1)) return behind;
  }
  // A map's views cannot add, since a key alone makes no entry.
  const bool is_standard_view = maker->matches(kView) && maker->callee().owner().origin() == Class::Origin::kJdk;
  if (is_standard_view && change.matches("java.util.Collection+#add")) return maker;

  const Method* helper = depth > 0 ? maker->exact_target() : nullptr;
  if (helper == nullptr || !helper->is_input() || helper->body() == nullptr) return std::nullopt;
  const auto exit = helper->body()->nodes<ir::Return>().only();
  return exit && exit->returned() ? refusing_maker(*exit->returned(), change, facts, depth - 1) : std::nullopt;
}

std::optional<ir::Value> changed_by(ir::Call call) {
  if (call.matches(kIteratorRemove)) return receiver_behind(call.receiver(), kIterator);
  return call.has(kChanges, MethodTrait::kReceiver) ? call.receiver() : argument_with(call, kChanges);
}

void check_change(ir::Call call, Context& context) {
  const auto changed = changed_by(call);
  const auto maker = changed ? refusing_maker(*changed, call, context.facts(), kDeepestHelper) : std::nullopt;
  // A wrapper refuses by passing the call on.
  if (!maker || call.callee().name() == context.method().name() || is_tried_out(call, context.facts())) return;
  context.report(kChangesUnmodifiable, call)
      .with("collection", *changed)
      .with("callee", call.callee())
      .with("maker", maker->callee())
      .note(*maker, "made here");
}

}  // namespace

void register_unmodifiable_collection(Registry& registry) {
  registry.detector({kChangesUnmodifiable}).on(kChanges, check_change).on(kIteratorRemove, check_change);
}

}  // namespace jscan::detectors
