#include <algorithm>

#include <jscan/analysis/inheritance.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kEmpty{"FI_EMPTY"};
constexpr RuleId kNullifySuper{"FI_NULLIFY_SUPER"};
constexpr RuleId kUseless{"FI_USELESS"};
constexpr RuleId kMissingSuperCall{"FI_MISSING_SUPER_CALL"};
constexpr RuleId kPublic{"FI_PUBLIC_SHOULD_BE_PROTECTED"};
constexpr RuleId kNullsFields{"FI_FINALIZER_NULLS_FIELDS"};
constexpr RuleId kOnlyNullsFields{"FI_FINALIZER_ONLY_NULLS_FIELDS"};
constexpr RuleId kExplicitInvocation{"FI_EXPLICIT_INVOCATION"};

constexpr MethodPattern kFinalize{"*#finalize()"};

bool is_finalizer(const Method& method) {
  return method.matches(kFinalize) && !method.is_static() && method.result().is_void() &&
         !method.owner().is_interface();
}

const Method* inherited_finalizer(const Class& type) { return inherited_method(type, "finalize", "()V"); }

bool has_work(const Method* finalizer) {
  for (std::size_t level = 0; level < Superclasses::kMaxLevels; ++level) {
    if (finalizer == nullptr || is_from_object(finalizer) || !only_calls_super(*finalizer)) break;
    finalizer = inherited_finalizer(finalizer->owner());
  }
  return finalizer != nullptr && !is_from_object(finalizer) && finalizer->body() != nullptr &&
         !does_nothing(*finalizer);
}

void check_chain(const Method& finalizer, Context& context) {
  if (!is_finalizer(finalizer) || finalizer.body() == nullptr) return;
  const Method* inherited = inherited_finalizer(finalizer.owner());
  const auto report = [&](const RuleId& rule) {
    return context.report(rule, finalizer).with("class", finalizer.owner());
  };

  if (finalizer.is_public()) {
    // An override cannot narrow the access.
    report(kPublic).confidence(inherited != nullptr && inherited->is_public() ? Confidence::kLow : Confidence::kMedium);
  }
  if (inherited == nullptr || inherited->is_abstract()) return;
  if (has_work(inherited) && !find_super_call(finalizer)) {
    report(does_nothing(finalizer) ? kNullifySuper : kMissingSuperCall).with("inherited", *inherited);
    return;
  }
  // A final one keeps subclasses from reviving an object whose constructor threw. A deprecated one is kept for them.
  if (finalizer.is_final() || finalizer.attribute("Deprecated")) return;
  // It may switch off the finalizer that a library's class has in another release.
  const auto is_library = [](const Class* above) { return !above->is_input() && above->superclass() != nullptr; };
  if (does_nothing(finalizer))
    report(kEmpty).confidence(std::ranges::any_of(Superclasses(finalizer.owner()), is_library) ? Confidence::kLow
                                                                                               : Confidence::kMedium);
  // Where the inherited one has work, the objects are finalized in any case.
  if (only_calls_super(finalizer))
    report(kUseless).confidence(has_work(inherited) ? Confidence::kLow : Confidence::kMedium);
}

bool nulls_own_field(ir::PutField write) { return write.is_on_this() && write.stored().is_null(); }

void check_nulled_fields(const Method& finalizer, Context& context) {
  const ir::Graph* body = finalizer.body();
  if (!is_finalizer(finalizer) || body == nullptr || !body->nodes<ir::PutField>().any(nulls_own_field)) return;

  if (body->nodes<ir::PutField>().all(nulls_own_field) && body->nodes<ir::Call>().all(is_super_call) &&
      !body->has<ir::ArrayStore>()) {
    context.report(kOnlyNullsFields, finalizer).with("class", finalizer.owner());
  }
  for (const ir::PutField write : body->nodes<ir::PutField>()) {
    if (nulls_own_field(write)) context.report(kNullsFields, write).with("field", write.field());
  }
}

void check_invocation(ir::Call call, Context& context) {
  if (call.is_static() || !call.callee().result().is_void()) return;
  const Method& caller = context.method().source_method();
  if (is_super_call(call) && is_finalizer(caller)) return;
  // A helper may continue the chain for the finalizer.
  const Method* own = own_method(caller.owner(), "finalize", "()V");
  if (own != nullptr && is_super_call(call) && find_super_call(*own) == call) return;
  // A class that calls its own finalizer, or makes it public, has written it to serve as `close` too.
  const bool is_offered = call.is_on_this() || (call.target() != nullptr && call.target()->is_public());
  context.report(kExplicitInvocation, call)
      .with("method", call.callee())
      .confidence(is_offered ? Confidence::kLow : Confidence::kMedium);
}

}  // namespace

void register_misused_finalizer(Registry& registry) {
  registry.detector({kEmpty, kNullifySuper, kUseless, kMissingSuperCall, kPublic}).on(kFinalize, check_chain);
  registry.detector({kNullsFields, kOnlyNullsFields}).on(kFinalize, check_nulled_fields);
  registry.detector({kExplicitInvocation}).on(kFinalize, check_invocation);
}

}  // namespace jscan::detectors
