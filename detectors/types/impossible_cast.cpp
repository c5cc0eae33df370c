#include <algorithm>

#include <jscan/analysis/lambdas.hpp>
#include <jscan/analysis/types.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kImpossibleCast{"BC_IMPOSSIBLE_CAST"};
constexpr RuleId kImpossibleDowncast{"BC_IMPOSSIBLE_DOWNCAST"};
constexpr RuleId kDowncastOfToArray{"BC_IMPOSSIBLE_DOWNCAST_OF_TOARRAY"};
constexpr RuleId kImpossibleTest{"BC_IMPOSSIBLE_INSTANCEOF"};
constexpr RuleId kVacuousTest{"BC_VACUOUS_INSTANCEOF"};
constexpr RuleId kSuperfluousTest{"SIO_SUPERFLUOUS_INSTANCEOF"};
constexpr Trait kReturnsObjectArray{"returns-object-array"};
constexpr MethodPattern kIsInstance{"java.lang.Class#isInstance(java.lang.Object)"};
constexpr MethodPattern kAsList{"java.util.Arrays#asList"};

Report report(const RuleId& rule, ir::Node place, const TypeBound& actual, const Type& wanted, Context& context) {
  const Report finding =
      context.report(rule, place).with("actual", actual.type).with("wanted", wanted).with("value", place.operand(0));
  return actual.reason ? finding.note(*actual.reason, "this shows its type") : finding;
}

// Such a cast is never reached, and the test is what is wrong.
bool is_tested_first(ir::Cast cast) {
  const std::vector<ir::InstanceOf> tests = passed_type_tests(cast.input(), cast);
  return std::any_of(tests.begin(), tests.end(),
                     [&](ir::InstanceOf test) { return test.type().is_subtype_of(cast.type()) == Answer::kYes; });
}

void check_to_array(ir::Cast cast, ir::Call source, Context& context) {
  if (!cast.type().is_array() || is_object(cast.type().element()) || is_tested_first(cast)) return;
  if (cast.type().element().is_primitive()) {
    report(kImpossibleCast, cast, {source.callee().result()}, cast.type(), context);
    return;
  }
  const Report finding = context.report(kDowncastOfToArray, cast).with("wanted", cast.type());

  // On Java 8 a list from `Arrays.asList` keeps its array's type, as may a collection of the program's own.
  const bool is_own = source.target() != nullptr && source.target()->is_input();
  if (is_own || source.operand(0).is_result_of(kAsList)) finding.confidence(Confidence::kLow);
}

/// `Arrays.asList` returns a class of its own, which only shares its name with `java.util.ArrayList`.
std::optional<TypeBound> as_view_of_array(ir::Value value, const Program& program) {
  const Class* view = value.is_result_of(kAsList) ? program.find("java/util/Arrays$ArrayList") : nullptr;
  return view != nullptr ? std::optional(TypeBound{view->type(), true}) : std::nullopt;
}

void check_cast(ir::Cast cast, Context& context) {
  const ir::Value value = cast.input();
  if (const auto source = value.as<ir::Call>(); source && source->has(kReturnsObjectArray) && !source->is_static()) {
    check_to_array(cast, *source, context);
    return;
  }
  const TypeBound actual = as_view_of_array(value, context.program()).value_or(type_at(value, cast));
  if (!are_disjoint(actual, {cast.type()}) || is_tested_first(cast)) return;
  const bool is_downcast = cast.type().is_subtype_of(actual.type) == Answer::kYes;
  report(is_downcast ? kImpossibleDowncast : kImpossibleCast, cast, actual, cast.type(), context);
}

/// What a helper happens to return today is not something that its caller should count on.
bool rests_on_helper(const TypeBound& bound) { return bound.reason && bound.reason->is<ir::Return>(); }

void check_test(ir::InstanceOf test, Context& context) {
  const ir::Value value = test.input();
  const TypeBound actual = type_at(value, test);
  if (actual.type.is_null()) return;

  if (are_disjoint(actual, {test.type()})) {
    const Report finding = report(kImpossibleTest, test, actual, test.type(), context);
    if (rests_on_helper(actual)) finding.confidence(Confidence::kLow);
    return;
  }
  if (rests_on_helper(actual) || actual.type.is_subtype_of(test.type()) != Answer::kYes) return;
  report(kVacuousTest, test, actual, test.type(), context);

  const Type declared =
      value.direct().is<ir::Parameter>() ? value.type() : value.variable().value_or(ir::Variable()).type;
  if (declared.is_subtype_of(test.type()) == Answer::kYes) {
    report(kSuperfluousTest, test, {declared}, test.type(), context);
  }
}

/// `place` is a call of `isInstance` or a reference to it, and its first operand the class.
std::optional<Report> check_reflective_test(ir::Node place, const TypeBound& actual, Context& context) {
  const std::optional<Type> wanted = place.operand(0).class_literal();
  if (!wanted || !are_disjoint(actual, {*wanted})) return std::nullopt;
  const Report finding = context.report(kImpossibleTest, place).with("actual", actual.type).with("wanted", *wanted);
  return rests_on_helper(actual) ? finding.confidence(Confidence::kLow) : finding;
}

void check_is_instance(ir::Call call, Context& context) {
  if (call.is_static()) return;
  if (const auto finding = check_reflective_test(call, type_at(call.argument(0), call), context))
    finding->with("value", call.argument(0));
}

void check_reference(ir::Lambda reference, Context& context) {
  if (reference.operand_count() != 1 || !reference.implementation().matches(kIsInstance)) return;
  if (const auto finding = check_reflective_test(reference, {operand_type(reference, 1)}, context))
    finding->with("value", "the argument");
}

}  // namespace

void register_impossible_cast(Registry& registry) {
  registry.detector({kImpossibleCast, kImpossibleDowncast, kDowncastOfToArray}).on(check_cast);
  registry.detector({kImpossibleTest, kVacuousTest, kSuperfluousTest}).on(check_test);
  registry.detector({kImpossibleTest}).on(kIsInstance, check_is_instance).on(check_reference);
}

}  // namespace jscan::detectors
