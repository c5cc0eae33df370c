#include <algorithm>
#include <vector>

#include <jscan/analysis/equals_method.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kEqualsUseHashCode{"HE_EQUALS_USE_HASHCODE"};
constexpr RuleId kEqualsNoHashCode{"HE_EQUALS_NO_HASHCODE"};
constexpr RuleId kInheritsEqualsUseHashCode{"HE_INHERITS_EQUALS_USE_HASHCODE"};
constexpr RuleId kHashCodeUseObjectEquals{"HE_HASHCODE_USE_OBJECT_EQUALS"};
constexpr RuleId kHashCodeNoEquals{"HE_HASHCODE_NO_EQUALS"};
constexpr Trait kEqualByContract{"equal-by-contract"};
constexpr MethodPattern kHashCodeMethod{"*#hashCode()"};

/// It keeps its argument or its answer, or accepts only objects of another class. Such a matcher is never a key.
bool is_matcher(const Method& equals) {
  const ir::Value argument = equals.body()->parameter(0);
  const auto tests_for = [&](Answer is_own) {
    return argument.uses().any([&](ir::Node use) {
      const auto test = use.as<ir::InstanceOf>();
      return test && equals.owner().type().is_subtype_of(test->type()) == is_own;
    });
  };
  return equals.body()->nodes<ir::PutField>().any([](ir::PutField write) { return write.is_on_this(); }) ||
         (tests_for(Answer::kNo) && !tests_for(Answer::kYes) && !Inspection(argument).reads_class);
}

/// Does this call of a constructor make a constant: for a static field, or on behalf of a static initialiser?
bool makes_constant(ir::Node call, const Facts& facts) {
  const auto is_in_initialiser = [](ir::Node node) { return node.method().is_static_initialiser(); };
  const auto keeps = [](ir::Node use) { return use.is<ir::PutField>() && use.as<ir::PutField>()->is_static(); };
  const auto callers = facts.callers(call.method());
  return is_in_initialiser(call) || (call.is<ir::Call>() && call.operand(0).uses().any(keeps)) ||
         (call.method().is_private() && !callers.empty() && std::ranges::all_of(callers, is_in_initialiser));
}

/// Are all objects that it accepts constants? Then no two of them need be equal.
bool compares_only_constants(const Method& equals, const Facts& facts) {
  const Class& type = equals.owner();
  const std::optional<ir::InstanceOf> test = Inspection(equals.body()->parameter(0)).instance_test;
  const auto is_for_constant = [&](ir::Node call) { return makes_constant(call, facts); };
  return (!test || test->type() == type.type()) && std::ranges::all_of(type.methods(), [&](const Method& method) {
           return !method.is_constructor() || (!method.is_exported() && !facts.callers(method).empty() &&
                                               std::ranges::all_of(facts.callers(method), is_for_constant));
         });
}

Confidence confidence_of_identity_hash(const Method& equals, const Facts& facts) {
  const Class& type = equals.owner();
  // Subclasses may bring the hash code, and an anonymous class is mostly a matcher.
  if (type.is_abstract() || type.is_anonymous() || is_matcher(equals) || compares_only_constants(equals, facts))
    return Confidence::kLow;
  return type.is_exported() ? Confidence::kHigh : Confidence::kMedium;
}

void check_lone_equals(const Method& equals, Context& context) {
  const Class& type = equals.owner();
  if (equals_body(equals) == nullptr || type.is_interface()) return;
  const Method* hash_code = effective_hash_code(type);
  if (hash_code == nullptr || &hash_code->owner() == &type || !equates_distinct_objects(&equals)) return;

  if (is_from_object(hash_code)) {
    context.report(kEqualsUseHashCode, equals)
        .with("class", type)
        .confidence(confidence_of_identity_hash(equals, context.facts()));
    return;
  }
  // The class cannot override a final method, and its subclasses must override an abstract one.
  if (hash_code->is_final() || hash_code->is_abstract() || only_calls_super(equals)) return;
  // Where an interface lays down both methods, any right `equals` fits the inherited hash code.
  if (type.has(kEqualByContract)) return;
  // An `equals` that builds on the inherited one mostly narrows it, and then the inherited hash code still fits.
  context.report(kEqualsNoHashCode, equals)
      .with("class", type)
      .with("inherited", *hash_code)
      .confidence(find_super_call(equals) ? Confidence::kLow : Confidence::kMedium);
}

void check_lone_hash_code(const Method& hash_code, Context& context) {
  const Class& type = hash_code.owner();
  if (hash_code.is_static() || hash_code.body() == nullptr || own_equals(type) != nullptr) return;
  const Method* equals = inherited_equals(type);
  if (equals == nullptr || equals->is_final() || equals->is_abstract()) return;
  if (only_calls_super(hash_code) || only_throws(hash_code)) return;

  context.report(is_from_object(equals) ? kHashCodeUseObjectEquals : kHashCodeNoEquals, hash_code)
      .with("class", type)
      .with("inherited", *equals);
}

/// The nearest named class that takes both methods from `base` as they are. Null if it is not found soon.
const Class* first_heir(const Class& base, const Facts& facts) {
  constexpr std::size_t kMostClasses = 64;
  std::vector<const Class*> bases{&base};
  std::size_t seen = 0;
  for (std::size_t next = 0; next < bases.size(); ++next) {
    for (const Class* below : facts.subtypes(*bases[next])) {
      if (++seen > kMostClasses) return nullptr;
      if (below->is_anonymous() || own_equals(*below) != nullptr || !is_from_object(effective_hash_code(*below)))
        continue;
      if (!below->is_abstract()) return below;
      bases.push_back(below);
    }
  }
  return nullptr;
}

void check_heir_of_lone_equals(const Class& type, Context& context) {
  // Where a concrete class declares the `equals`, the finding is there.
  if (type.is_abstract() || own_equals(type) != nullptr) return;
  const Method* equals = inherited_equals(type);
  if (equals == nullptr || !equals->owner().is_abstract() || !is_unhashable(type)) return;

  // One `hashCode` in the base class mends all of its heirs, so one of them speaks for the rest.
  const Class* first = first_heir(equals->owner(), context.facts());
  const bool is_repeat = first != nullptr && first != &type;
  context.report(kInheritsEqualsUseHashCode, type)
      .with("class", type)
      .with("inherited", *equals)
      .confidence(type.is_anonymous() || is_repeat || is_matcher(*equals) ? Confidence::kLow : Confidence::kMedium);
}

}  // namespace

void register_equals_without_hash_code(Registry& registry) {
  registry.detector({kEqualsUseHashCode, kEqualsNoHashCode}).on(kEqualsMethod, check_lone_equals);
  registry.detector({kHashCodeUseObjectEquals, kHashCodeNoEquals}).on(kHashCodeMethod, check_lone_hash_code);
  registry.detector({kInheritsEqualsUseHashCode}).on(check_heir_of_lone_equals);
}

}  // namespace jscan::detectors
