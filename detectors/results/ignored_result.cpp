#include <algorithm>

#include <jscan/analysis/call_site.hpp>
#include <jscan/detector.hpp>

#include "result_annotations.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kIgnored{"RV_RETURN_VALUE_IGNORED"};
constexpr RuleId kIgnoredStatus{"RV_RETURN_VALUE_IGNORED_BAD_PRACTICE"};
constexpr RuleId kIgnoredCopy{"RV_RETURN_VALUE_IGNORED_INFERRED"};
constexpr RuleId kNoSideEffect{"RV_RETURN_VALUE_IGNORED_NO_SIDE_EFFECT"};
constexpr RuleId kExceptionNotThrown{"RV_EXCEPTION_NOT_THROWN"};

constexpr ClassName kThrowable{"java.lang.Throwable"};
constexpr MethodPattern kSetCause{"java.lang.Throwable+#initCause"};
constexpr Trait kResultMatters{"result-matters"};
constexpr Trait kResultUsuallyMatters{"result-usually-matters"};
constexpr Trait kResultIsOptional{"result-is-optional"};
constexpr Trait kMayServeAsCheck{"may-serve-as-check"};
constexpr Trait kMayServeAsSignal{"may-serve-as-signal"};
constexpr Trait kChanges{"changes"};
constexpr Trait kGivesPermit{"gives-permit"};
constexpr Trait kExpectsException{"expects-exception"};
constexpr Trait kReportsStatus{"reports-status"};
constexpr Trait kReportsMinorStatus{"reports-minor-status"};
constexpr Trait kTidiesWhenRead{"tidies-when-read"};
constexpr Trait kRecordsNextCall{"records-next-call"};

struct Verdict {
  const RuleId* rule;
  Confidence confidence;
};

bool does_nothing_else(const Summary& summary) {
  return summary.has(Behaviour::kPure) && !summary.has(Behaviour::kMayThrow) && !summary.has(Behaviour::kNeverReturns);
}

std::optional<Verdict> judge_by_model(const MethodRef& callee) {
  if (callee.has(kResultMatters)) return Verdict{&kIgnored, Confidence::kHigh};
  if (callee.has(kResultUsuallyMatters)) return Verdict{&kIgnored, Confidence::kLow};
  if (callee.has(kReportsStatus)) return Verdict{&kIgnoredStatus, Confidence::kMedium};
  if (callee.has(kReportsMinorStatus)) return Verdict{&kIgnoredStatus, Confidence::kLow};
  return std::nullopt;
}

// A fluent setter and a subscription have done their work when they return an object, whatever their contract says.
bool may_work_without_result(const Method& method, const Facts& facts) {
  if (!method.result().is_reference() || method.owner().origin() == Class::Origin::kJdk) return false;
  const auto has_effect = [&](const Method* code) { return !facts.summary(*code).has(Behaviour::kPure); };
  const auto overriders = facts.overriders(method);
  if (std::ranges::any_of(overriders, has_effect)) return true;
  if (!method.is_abstract()) return has_effect(&method);
  if (!overriders.empty()) return false;
  const Class* result = method.result().resolved();
  return result == nullptr || method.owner().is_subtype_of(*result) != Answer::kNo;
}

Verdict judge_by_annotation(ResultContract contract, const Method& target, const Facts& facts) {
  // A default covers methods that are called to validate, whose callers silence the compiler's check in the source.
  const bool is_sure = contract == ResultContract::kMustBeUsed ? !may_work_without_result(target, facts)
                                                               : does_nothing_else(facts.summary(target));
  return {&kIgnored, is_sure ? Confidence::kMedium : Confidence::kLow};
}

// Like `String.trim`: it leaves its receiver alone and hands back another object of that class.
bool returns_changed_copy(const Method& method, const Facts& facts) {
  if (method.is_static() || !method.is_input() || method.body() == nullptr) return false;
  if (method.result() != method.owner().type()) return false;
  const Summary summary = facts.summary(method);
  if (!summary.has(Behaviour::kPure)) return false;
  if (summary.has(Behaviour::kReturnsFresh)) return true;
  return method.body()->nodes<ir::Return>().any(
      [](ir::Return exit) { return exit.returned() && exit.returned()->is<ir::New>(); });
}

// A helper that also logs or stores the exception may be called for that.
bool only_builds_exception(const Method& method, const Facts& facts) {
  const ir::Graph* body = method.is_input() && method.result().is_a(kThrowable) ? method.body() : nullptr;
  if (body == nullptr || body->has<ir::PutField>() || body->has<ir::Throw>() || !body->has<ir::New>()) return false;
  return body->nodes<ir::Call>().all(
      [&](ir::Call call) { return call.is_constructor() || facts.likely_summary(call).has(Behaviour::kPure); });
}

// The first use of a class runs its initialiser, and a call may be there for that alone.
bool may_initialise_class(ir::Call call, const Method& target) {
  const bool names_class = call.is_static() || call.is_constructor();
  const FieldRef* constant = !names_class && call.operand(0).operand_count() == 0 ? call.operand(0).field() : nullptr;
  if (!names_class && constant == nullptr) return false;
  const Class& owner = names_class ? target.owner() : constant->owner();
  return &owner != &call.method().owner() && owner.origin() != Class::Origin::kJdk &&
         owner.method("<clinit>") != nullptr;
}

// It stands in for work that other builds or later releases do.
bool is_placeholder(const Method& method) {
  const ir::Graph* body = method.is_input() ? method.body() : nullptr;
  if (body == nullptr || body->has<ir::Branch>()) return false;
  const auto exit = body->nodes<ir::Return>().only();
  const auto result = exit ? exit->returned() : std::nullopt;
  return result && (result->is_constant() ||
                    (result->field() != nullptr && result->operand_count() == 0 && method.parameter_count() > 0));
}

// `map.size();` before the real work makes the method fail early for null.
bool may_be_null_check(ir::Call call) {
  if (call.is_static() || !call.operand(0).is<ir::Parameter>() || call.is_on_this()) return false;
  return !call.operand(0).uses().only() && is_first_use(call.operand(0), call);
}

// An overridable method that only hands back a constant or an operand is a hook for subclasses.
bool only_reads_or_computes(const Method& method, const Facts& facts) {
  if (!does_nothing_else(facts.summary(method)) || !facts.overriders(method).empty()) return false;
  if (method.is_input()) {
    const ir::Graph* body = method.body();
    return body != nullptr && (body->has<ir::GetField>() || body->has<ir::Binary>());
  }
  return method.owner().origin() == Class::Origin::kJdk && !method.owner().is_abstract() &&
         method.parameter_count() == 0;
}

// A weak map drops its stale entries, a proxy in the inputs may connect, and an initialiser loads classes early.
bool may_have_hidden_effect(ir::Call call, const Facts& facts) {
  if (call.method().is_static_initialiser() && call.argument_count() == 0) return true;
  if (call.is_static()) return false;
  if (initial_value(call.operand(0), facts).type().has(kTidiesWhenRead)) return true;
  const Class& named = call.callee().owner();
  return named.is_interface() && named.origin() != Class::Origin::kJdk;
}

std::optional<Verdict> judge_by_code(ir::Call call, const Method& target, const Facts& facts) {
  const Summary summary = facts.summary(call);
  if (only_builds_exception(target, facts) && facts.overriders(target).empty()) {
    return Verdict{&kExceptionNotThrown, Confidence::kMedium};
  }
  if (may_initialise_class(call, target)) return std::nullopt;
  if (does_nothing_else(summary)) {
    // A helper that only hands back its operand marks or checks something.
    if (summary.operands_with(Effect::kReturns) != 0) return std::nullopt;
    // An override may do more than the contract says, such as fill a cache.
    if (target.is_input() && target.body() != nullptr && !does_nothing_else(facts.summary(target))) return std::nullopt;
    const bool is_doubtful = call.is_constructor() || call.has(kMayServeAsCheck) || may_be_null_check(call) ||
                             is_placeholder(target) || may_have_hidden_effect(call, facts);
    return Verdict{&kNoSideEffect, is_doubtful ? Confidence::kLow : Confidence::kMedium};
  }
  if (returns_changed_copy(target, facts) && facts.overriders(target).empty()) {
    return Verdict{&kIgnoredCopy, Confidence::kMedium};
  }
  if (!only_reads_or_computes(target, facts)) return std::nullopt;
  // The proxy for an entity loads it on any call.
  const bool may_be_proxy = !call.is_on_this() && !target.owner().annotations().empty();
  const bool is_doubtful =
      !target.is_input() || may_be_proxy || may_be_null_check(call) || may_have_hidden_effect(call, facts);
  return Verdict{&kNoSideEffect, is_doubtful ? Confidence::kLow : Confidence::kMedium};
}

// Waiting for a signal, or clearing one, needs no answer. A `finally` that gives the permit back does.
bool may_serve_as_signal(ir::Call call) {
  const auto gives_back = [&](ir::Call other) {
    return other.has(kGivesPermit) && other.is_copied() && is_same_place(other.operand(0), call.operand(0));
  };
  return call.has(kMayServeAsSignal) && !call.graph().nodes<ir::Call>().any(gives_back);
}

// `out.append(name).toString();` has done its work on the caller's builder.
bool ends_chain_on_parameter(ir::Call call) {
  if (!call.has(kMayServeAsCheck) || call.is_static() || !call.operand(0).is<ir::Call>()) return false;
  ir::Value link = call.operand(0);
  while (link.is<ir::Call>() && link.is_inline() && link.as<ir::Call>()->has(kChanges, MethodTrait::kReceiver))
    link = link.operand(0);
  return link.is<ir::Parameter>();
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

std::optional<Verdict> judge(ir::Call call, const Facts& facts) {
  if (call.is_constructor() && call.callee().owner().is_a(kThrowable)) {
    return Verdict{&kExceptionNotThrown, changes_own_argument(call, facts) ? Confidence::kLow : Confidence::kHigh};
  }
  const Method* target = call.target();
  const ResultContract contract = target != nullptr ? result_contract(*target, facts) : ResultContract::kNone;
  if (contract == ResultContract::kMayBeIgnored) return std::nullopt;
  if (const auto verdict = judge_by_model(call.callee())) {
    const bool is_doubtful = may_serve_as_signal(call) || ends_chain_on_parameter(call) ||
                             (call.has(kMayServeAsCheck) && may_be_null_check(call)) ||
                             (target != nullptr && may_work_without_result(*target, facts));
    return is_doubtful ? Verdict{verdict->rule, Confidence::kLow} : verdict;
  }
  if (contract != ResultContract::kNone && call.exact_target() != nullptr && is_placeholder(*call.exact_target()))
    return Verdict{&kIgnored, Confidence::kLow};
  if (contract != ResultContract::kNone) return judge_by_annotation(contract, *target, facts);
  return target != nullptr && !call.has(kResultIsOptional) ? judge_by_code(call, *target, facts) : std::nullopt;
}

bool is_called_on_purpose(ir::Call call, const Verdict& verdict, const Facts& facts) {
  if (!call.is_static() && call.operand(0).is_result_of(kRecordsNextCall)) return true;
  if (verdict.rule == &kIgnoredStatus) return false;
  // Only a test tries out the constructor of an exception. In any other `try` the `throw` is missing as anywhere else.
  return verdict.rule == &kExceptionNotThrown ? is_expected_to_fail(call, facts) : is_tried_out(call, facts);
}

void check_dropped_result(ir::Call call, Context& context) {
  if (!call.is_result_ignored()) return;
  const auto verdict = judge(call, context.facts());
  if (!verdict || is_called_on_purpose(call, *verdict, context.facts())) return;
  context.report(*verdict->rule, call).with("callee", call.callee()).confidence(verdict->confidence);
}

// `new IOException(text).initCause(cause);`
void check_dropped_chain(ir::Call call, Context& context) {
  if (call.is_static() || !call.is_result_ignored()) return;
  const ir::Value exception = call.operand(0);
  const auto creation = exception.is<ir::New>() ? exception.call() : std::nullopt;
  if (creation && exception.uses().size() == 2)
    context.report(kExceptionNotThrown, *creation).with("callee", creation->callee());
}

// `names.forEach(String::trim)`
void check_reference_as_procedure(ir::Lambda reference, Context& context) {
  const MethodRef& callee = reference.implementation();
  const bool makes_exception = callee.is_constructor() && callee.owner().is_a(kThrowable);
  if ((callee.result().is_void() && !makes_exception) || reference.body() != nullptr) return;
  const Class* type = reference.interface_type().resolved();
  const Method* implemented = type != nullptr ? type->find_method(reference.interface_method()) : nullptr;
  if (implemented == nullptr || !implemented->result().is_void() || type->has(kExpectsException)) return;

  auto verdict = makes_exception ? Verdict{&kExceptionNotThrown, Confidence::kHigh} : judge_by_model(callee);
  if (!verdict && callee.target() != nullptr &&
      result_contract(*callee.target(), context.facts()) == ResultContract::kMustBeUsed) {
    verdict = judge_by_annotation(ResultContract::kMustBeUsed, *callee.target(), context.facts());
  }
  if (verdict) context.report(*verdict->rule, reference).with("callee", callee).confidence(verdict->confidence);
}

}  // namespace

void register_ignored_result(Registry& registry) {
  registry.detector({kIgnored, kIgnoredStatus, kIgnoredCopy, kNoSideEffect, kExceptionNotThrown})
      .on(check_dropped_result)
      .on(check_reference_as_procedure);
  registry.detector({kExceptionNotThrown}).on(kSetCause, check_dropped_chain);
}

}  // namespace jscan::detectors
