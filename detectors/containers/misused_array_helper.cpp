#include <jscan/analysis/call_site.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kCopyMismatch{"ARRAY_COPY_TYPE_MISMATCH"};
constexpr RuleId kShallow{"NESTED_ARRAY_SHALLOW"};
constexpr RuleId kSharedFiller{"ARRAY_FILL_SHARES_ELEMENT"};

constexpr MethodPattern kCopy{"java.lang.System#arraycopy(*, int, *, int, int)"};
constexpr MethodPattern kOneLevel{"java.util.Arrays#equals|hashCode|toString(java.lang.Object[], ..)"};
constexpr MethodPattern kFill{"java.util.Arrays#fill(java.lang.Object[], ..)"};
constexpr Trait kContainer{"container"};

// Arrays are `Object`, `Cloneable` and `Serializable`, and nothing else.
bool is_never_array(const Type& type) {
  return type.is_class() && !type.is("java.lang.Object") && !type.is("java.lang.Cloneable") &&
         !type.is("java.io.Serializable");
}

void check_copy(ir::Call call, Context& context) {
  const Type from = call.argument(0).type();
  const Type to = call.argument(2).type();
  const bool elements_differ =
      from.is_array() && to.is_array() && from.element().primitive() != to.element().primitive();
  if (!elements_differ && !is_never_array(from) && !is_never_array(to)) return;
  if (from.is_known() && to.is_known() && !is_expected_to_fail(call, context.facts()))
    context.report(kCopyMismatch, call).with("from", from).with("to", to);
}

void check_depth(ir::Call call, Context& context) {
  const bool has_comparator = call.argument_count() > 2;
  if (!has_comparator && call.argument(0).type().dimensions() > 1)
    context.report(kShallow, call).with("array", call.argument(0)).with("callee", call.callee());
}

void check_filler(ir::Call call, Context& context) {
  const ir::Value filler = call.argument(call.argument_count() - 1);
  if (!filler.is_inline()) return;
  const auto row = filler.as<ir::NewArray>();
  // An empty array cannot change, so sharing it is harmless.
  if (row ? row->length().integer() == 0 : !filler.is<ir::New>() || !filler.type().has(kContainer)) return;
  // `{-1, -1}` is a value that says "none yet", and gets replaced whole.
  const bool is_marker = filler.uses().any([](ir::Node use) { return use.is<ir::ArrayStore>(); });
  context.report(kSharedFiller, call)
      .with("array", call.argument(0))
      .with("type", filler.type())
      .confidence(is_marker ? Confidence::kLow : Confidence::kMedium);
}

}  // namespace

void register_misused_array_helper(Registry& registry) {
  registry.detector({kCopyMismatch}).on(kCopy, check_copy);
  registry.detector({kShallow}).on(kOneLevel, check_depth);
  registry.detector({kSharedFiller}).on(kFill, check_filler);
}

}  // namespace jscan::detectors
