// An exception that is made and then dropped.
#include <jscan/analysis/call_site.hpp>
#include <jscan/detector.hpp>

#include "dropped_results.hpp"
#include "result_annotations.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kExceptionNotThrown{"RV_EXCEPTION_NOT_THROWN"};

constexpr MethodPattern kSetCause{"java.lang.Throwable+#initCause"};
constexpr Trait kRecordsNextCall{"records-next-call"};

bool constructs_exception(const MethodRef& callee) {
  return callee.is_constructor() && callee.owner().is_a(kThrowable);
}

// The constructor of an exception may mark its subject as failed.
bool changes_own_argument(ir::Call creation, const Facts& facts) {
  const Summary summary = facts.summary(creation);
  for (std::size_t i = 1; i < creation.operand_count(); ++i) {
    const Class* type = creation.callee().parameter(i - 1).resolved();
    const bool is_subject = type != nullptr && type->is_input() && !type->is_enum() && !type->is_a(kThrowable);
    if (is_subject && summary.has(Effect::kModifies, i)) return true;
  }
  return false;
}

// Where an annotation speaks of a helper's result, that decides. A mock only records the call.
bool calls_builder(ir::Call call, const Facts& facts) {
  const Method* helper = call.target();
  return helper != nullptr && makes_exception(*helper, facts) &&
         result_contract(*helper, facts) == ResultContract::kNone &&
         (call.is_static() || !call.operand(0).is_result_of(kRecordsNextCall));
}

void check_dropped_exception(ir::Call call, Context& context) {
  if (!call.is_result_ignored()) return;
  const Facts& facts = context.facts();
  const bool is_new = constructs_exception(call.callee());
  // Only a test tries out the making of an exception. In any other `try` the `throw` is missing as anywhere else.
  if ((!is_new && !calls_builder(call, facts)) || is_expected_to_fail(call, facts)) return;
  const Report report = context.report(kExceptionNotThrown, call).with("callee", call.callee());
  if (!is_new) {
    report.confidence(Confidence::kMedium);
  } else if (changes_own_argument(call, facts)) {
    report.confidence(Confidence::kLow);
  }
}

// `new IOException(text).initCause(cause);`
void check_dropped_chain(ir::Call call, Context& context) {
  if (call.is_static() || !call.is_result_ignored()) return;
  const ir::Value exception = call.operand(0);
  const auto creation = exception.is<ir::New>() ? exception.call() : std::nullopt;
  if (creation && exception.uses().size() == 2)
    context.report(kExceptionNotThrown, *creation).with("callee", creation->callee());
}

// `failure.ifPresent(IllegalStateException::new)`
void check_constructor_reference(ir::Lambda reference, Context& context) {
  if (constructs_exception(reference.implementation()) && drops_result(reference))
    context.report(kExceptionNotThrown, reference).with("callee", reference.implementation());
}

}  // namespace

void register_unthrown_exception(Registry& registry) {
  registry.detector({kExceptionNotThrown})
      .on(check_dropped_exception)
      .on(kSetCause, check_dropped_chain)
      .on(check_constructor_reference);
}

}  // namespace jscan::detectors
