#include <jscan/analysis/equals_method.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kAlwaysTrue{"EQ_ALWAYS_TRUE"};
constexpr RuleId kAlwaysFalse{"EQ_ALWAYS_FALSE"};
constexpr RuleId kUnusual{"EQ_UNUSUAL"};
constexpr RuleId kShouldWorkForAll{"BC_EQUALS_METHOD_SHOULD_WORK_FOR_ALL_OBJECTS"};
constexpr RuleId kIncompatibleOperand{"EQ_CHECK_FOR_OPERAND_NOT_COMPATIBLE_WITH_THIS"};
constexpr RuleId kClassConstant{"EQ_GETCLASS_AND_CLASS_CONSTANT"};
constexpr RuleId kComparingClassNames{"EQ_COMPARING_CLASS_NAMES"};

constexpr MethodPattern kNameOfClass{"java.lang.Class#getName|getSimpleName|getCanonicalName|getTypeName()"};
constexpr MethodPattern kAnyEqualsCall{"*#equals"};

/// The first cast of the argument, if nothing before it may have tested the class and nothing catches its failure.
std::optional<ir::Cast> find_blind_cast(const ir::Graph& body) {
  const ir::Value argument = body.parameter(0);
  for (const ir::Cast cast : body.nodes<ir::Cast>()) {
    if (cast.input() != argument || cast.is_generated()) continue;
    const bool is_tested = argument.uses().any(
        [&](ir::Node use) { return use.id() < cast.id() && Inspection(argument, use).may_test_class(); });
    const bool is_caught = body.nodes<ir::Caught>().any(
        [&](ir::Caught handler) { return !handler.is_generated() && handler.covers(cast); });
    return is_tested || is_caught || is_behind_inherited_test(cast.block()) ? std::nullopt : std::optional(cast);
  }
  return std::nullopt;
}

bool has_base_class(const Class& type) {
  return type.superclass() != nullptr && !type.superclass()->is("java.lang.Object");
}

void check_untested_class(const Method& equals, Context& context) {
  const ir::Graph* body = equals_body(equals);
  if (body == nullptr) return;
  const Class& type = equals.owner();
  if (const auto constant = constant_result(equals)) {
    // Among the values of a family, it is the wildcard, the NaN or a stub, and a base class may leave the answer to its
    // subclasses. One that throws for some arguments does tell them apart.
    const bool is_in_family = type.is_anonymous() || !type.interfaces().empty() || has_base_class(type) ||
                              !context.facts().overriders(equals).empty();
    context.report(*constant != 0 ? kAlwaysTrue : kAlwaysFalse, equals)
        .with("class", type)
        .confidence(is_in_family || body->has<ir::Throw>() ? Confidence::kLow : Confidence::kHigh);
  } else if (const auto cast = find_blind_cast(*body)) {
    // A key that its outer class keeps to itself and its subclasses may never meet another class.
    const bool is_confined = type.is_nested() && !(type.is_public() && type.is_exported());
    context.report(kShouldWorkForAll, *cast)
        .with("argument", body->parameter(0))
        .with("type", cast->type())
        .confidence(is_confined ? Confidence::kLow : Confidence::kMedium);
  } else if (context.is_selected(kUnusual)) {
    const Inspection inspection(body->parameter(0));
    if (inspection.may_test_class() || inspection.compares_identity || body->has<ir::Caught>()) return;
    context.report(kUnusual, equals)
        .with("class", type)
        .confidence(only_throws(equals) ? Confidence::kLow : Confidence::kMedium);
  }
}

/// Calls `visit(comparison, other)` wherever `value` is compared, by `==` or by `equals`.
template <class Visit>
void for_each_comparison(ir::Node value, Visit visit) {
  for (const ir::Node use : value.uses()) {
    const auto call = use.as<ir::Call>();
    if (use.operand_count() != 2 || !(call ? call->matches(kAnyEqualsCall) : use.is<ir::Branch>())) continue;
    visit(use, use.operand(use.operand(0) == value ? 1 : 0));
  }
}

bool is_unrelated(const Type& tested, const Class& type) {
  return type.type().is_subtype_of(tested) == Answer::kNo && tested.is_subtype_of(type.type()) == Answer::kNo;
}

/// Does the `equals` of `other` test for `type` in turn?
bool accepts_in_turn(const Class* other, const Class& type) {
  const Method* equals = other != nullptr ? effective_equals(*other) : nullptr;
  return equals != nullptr && equals->body() != nullptr &&
         equals->body()->nodes<ir::InstanceOf>().any(
             [&](ir::InstanceOf test) { return type.type().is_subtype_of(test.type()) == Answer::kYes; });
}

/// Signs that `equals` was copied from `other`: it casts to its own class after all, or `other` has all that it uses.
bool is_copied_from(const Class& other, const ir::Graph& equals) {
  const auto casts_to_own = [&](ir::Cast cast) {
    return cast.input() == equals.parameter(0) && cast.type() == equals.method().owner().type();
  };
  const auto fits_other = [&](ir::Node use) {
    if (const auto access = use.as<ir::FieldAccess>()) return other.find_field(access->field().name()) != nullptr;
    const auto call = use.as<ir::Call>();
    return !call || !call->is_on_this() || other.find_method(call->callee().name()) != nullptr;
  };
  return equals.nodes<ir::Cast>().any(casts_to_own) || equals.operand(0).uses().all(fits_other);
}

void check_tested_class(ir::Node test, const Type& tested, bool also_tests_own, Context& context) {
  const Class& type = context.current_class();
  const Class* other = tested.resolved();
  if (!is_unrelated(tested, type) || accepts_in_turn(other, type)) return;
  // Beside a test for its own class the test is deliberate, and a subclass may implement any interface. A class may
  // also be a matcher for another one of the program.
  const bool is_mistake = !also_tests_own && other != nullptr && !other->is_interface() &&
                          (other->origin() == Class::Origin::kJdk || is_copied_from(*other, test.graph()));
  context.report(kIncompatibleOperand, test)
      .with("tested", tested)
      .with("class", type)
      .confidence(is_mistake ? Confidence::kHigh : Confidence::kLow);
}

void check_class_of_argument(ir::Call get_class, bool also_tests_own, Context& context) {
  const Class& type = context.current_class();
  for_each_comparison(get_class, [&](ir::Node comparison, ir::Value other) {
    const std::optional<Type> literal = other.class_literal();
    if (!literal) return;
    check_tested_class(comparison, *literal, also_tests_own, context);

    // With another test beside it, the comparison only picks a fast path.
    if (*literal != type.type() || type.is_final() || comparison.graph().has<ir::InstanceOf>()) return;
    const bool has_subclass = !context.facts().subtypes(type).empty();
    if (!has_subclass && type.is_private()) return;
    context.report(kClassConstant, comparison)
        .with("class", type)
        .confidence(has_subclass         ? Confidence::kHigh
                    : type.is_exported() ? Confidence::kMedium
                                         : Confidence::kLow);
  });
  for (const ir::Node use : get_class.uses()) {
    if (!use.value().is_result_of(kNameOfClass)) continue;
    for_each_comparison(use, [&](ir::Node comparison, ir::Value other) {
      if (!other.is_result_of(kNameOfClass) && !other.string()) return;
      // Without a cast that a namesake would fail, accepting one may be the purpose.
      const bool is_cast =
          comparison.graph().nodes<ir::Cast>().any([&](ir::Cast cast) { return cast.input() == get_class.operand(0); });
      context.report(kComparingClassNames, comparison)
          .with("class", type)
          .confidence(is_cast ? Confidence::kMedium : Confidence::kLow);
    });
  }
}

void check_class_tests(const Method& equals, Context& context) {
  const ir::Graph* body = equals_body(equals);
  if (body == nullptr) return;
  const ir::Value argument = body->parameter(0);
  const bool tests_own = body->nodes().any([&](ir::Node node) {
    if (const auto test = node.as<ir::InstanceOf>()) return !is_unrelated(test->type(), equals.owner());
    const auto call = node.as<ir::Call>();
    return call && (call->is_on_this() ? call->matches(kGetClassMethod) || call->matches(kEqualsMethod)
                                       : call->receiver() == argument && call->matches(kEqualsMethod));
  });

  for (const ir::Node use : argument.uses()) {
    if (const auto test = use.as<ir::InstanceOf>()) {
      check_tested_class(*test, test->type(), tests_own, context);
    } else if (const auto call = use.as<ir::Call>(); call && call->matches(kGetClassMethod)) {
      check_class_of_argument(*call, tests_own, context);
    }
  }
}

}  // namespace

void register_equals_class_test(Registry& registry) {
  registry.detector({kAlwaysTrue, kAlwaysFalse, kShouldWorkForAll, kUnusual}).on(kEqualsMethod, check_untested_class);
  registry.detector({kIncompatibleOperand, kClassConstant, kComparingClassNames}).on(kEqualsMethod, check_class_tests);
}

}  // namespace jscan::detectors
