#include <algorithm>

#include <jscan/analysis/equals_method.hpp>
#include <jscan/analysis/inheritance.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kNoSuchElement{"IT_NO_SUCH_ELEMENT"};
constexpr RuleId kNextFromHasNext{"DMI_CALLING_NEXT_FROM_HASNEXT"};
constexpr RuleId kReusedEntry{"PZ_DONT_REUSE_ENTRY_OBJECTS_IN_ITERATORS"};

constexpr ClassName kIterator{"java.util.Iterator"};
constexpr ClassName kMapEntry{"java.util.Map$Entry"};
constexpr ClassName kNoSuchElementException{"java.util.NoSuchElementException"};
constexpr MethodPattern kNext{"java.util.Iterator+#next()"};
constexpr MethodPattern kHasNext{"java.util.Iterator+#hasNext()"};
constexpr Trait kThrowsWhenEmpty{"throws-when-empty"};

/// What the JDK's methods throw is in the models.
bool is_outside_jdk(ir::Call call) {
  return call.target() != nullptr && call.target()->owner().origin() != Class::Origin::kJdk;
}

bool may_signal_end(const ir::Graph& body) {
  return body.nodes<ir::Throw>().any([](ir::Throw exit) {
    return exit.input().type().is_a(kNoSuchElementException);
  }) || body.nodes<ir::Call>().any([](ir::Call call) {
    // A helper's loop over a collection of its own tests for the end first.
    if (call.has(kThrowsWhenEmpty)) return !call.block().loop() || call.method().owner().is_a(kIterator);
    if (call.target() == nullptr) return true;
    return is_outside_jdk(call) && call.target()->body() == nullptr && call.is_on_this();
  });
}

void check_end_of_iteration(const Method& next, Context& context) {
  if (next.is_static() || next.body() == nullptr || !next.owner().is_a(kIterator)) return;
  const Method* has_next = effective_method(next.owner(), "hasNext", "()Z");
  if (has_next != nullptr && constant_result(*has_next) == 1) return;  // It has no end.
  if (any_reached_body(next, is_outside_jdk, may_signal_end)) return;

  const bool calls_unknown_code = next.body()->nodes<ir::Call>().any(
      [](ir::Call call) { return !call.is_constructor() && call.exact_target() == nullptr; });
  context.report(kNoSuchElement, next)
      .with("method", next)
      .confidence(calls_unknown_code ? Confidence::kLow : Confidence::kMedium);
}

void check_reused_entry(const Method& next, Context& context) {
  if (!next.owner().is_a(kMapEntry) || !may_return_this(next)) return;
  context.report(kReusedEntry, next.owner()).with("class", next.owner());
}

/// Does `next()` draw from the iterator in that same field?
bool also_feeds_next(ir::Value source, const Class& type) {
  const Method* next = own_method_without_parameters(type, "next");
  if (source.field() == nullptr || next == nullptr || next->body() == nullptr) return false;
  return next->body()->nodes<ir::Call>().any([&](ir::Call call) {
    return call.matches(kNext) && !call.is_static() && call.receiver()->field() == source.field();
  });
}

/// Is the element stored, or handed to a method that may store it?
bool is_kept(ir::Call next) {
  return std::ranges::any_of(ir::uses_behind_phis(next), [&](ir::Node use) {
    const auto call = use.as<ir::Call>();
    return use.is<ir::PutField>() || use.is<ir::ArrayStore>() ||
           (call && !call->is_static() && call->operand(0) != next && !call->matches(kEqualsMethod));
  });
}

void check_has_next(const Method& has_next, Context& context) {
  if (has_next.body() == nullptr) return;
  for (const ir::Call call : has_next.body()->nodes<ir::Call>()) {
    if (!call.matches(kNext) || call.is_static() || is_super_call(call)) continue;
    // Looking ahead keeps the element, and skipping one ignores it on purpose.
    const bool is_only_tested =
        !call.uses().empty() && call.uses().all([](ir::Node use) { return use.is<ir::Branch>(); });
    if (call.is_on_this() ? !is_kept(call) : is_only_tested && also_feeds_next(*call.receiver(), has_next.owner())) {
      context.report(kNextFromHasNext, call).with("class", has_next.owner());
    }
  }
}

}  // namespace

void register_broken_iterator(Registry& registry) {
  registry.detector({kNoSuchElement}).on(kNext, check_end_of_iteration);
  registry.detector({kReusedEntry}).on(kNext, check_reused_entry);
  registry.detector({kNextFromHasNext}).on(kHasNext, check_has_next);
}

}  // namespace jscan::detectors
