#include <algorithm>

#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kAmbiguousInvocation{"IA_AMBIGUOUS_INVOCATION_OF_INHERITED_OR_OUTER_METHOD"};

/// The method of an enclosing class that the same name and arguments would reach, were `inherited` not there.
const Method* rival_in_outer_class(const Method& inherited, const Class& inner) {
  constexpr int kMaxNesting = 8;
  const Class* scope = &inner;
  for (int level = 0; level < kMaxNesting && scope->is_inner(); ++level) {
    scope = scope->outer();
    if (scope == nullptr || inner.inherits_from(*scope)) break;
    const Method* rival = scope->method(inherited.name(), inherited.descriptor());
    if (rival != nullptr && !rival->is_generated()) return rival;
  }
  return nullptr;
}

/// Nobody expects the outer object's `toString`, or its `size` in a JDK collection.
bool is_plainly_own(const Method& inherited, const Method& rival, const Facts& facts) {
  const auto is_of_jdk = [](const Method* method) { return method->owner().origin() == Class::Origin::kJdk; };
  const Class& owner = inherited.owner();
  return is_of_jdk(&inherited) && (owner.is_a("java.util.Collection") || owner.is_a("java.util.Map") ||
                                   std::ranges::any_of(facts.overridden(rival), is_of_jdk));
}

void check_inherited_calls(const Class& type, Context& context) {
  if (!type.is_inner()) return;
  for (const Method& method : type.methods()) {
    if (method.body() == nullptr) continue;
    for (const ir::Call call : method.body()->nodes<ir::Call>()) {
      const Method* target = call.target();
      if (call.dispatch() != ir::Call::Dispatch::kVirtual || !call.is_on_this() || target == nullptr) continue;
      const Method* rival = &target->owner() != &type ? rival_in_outer_class(*target, type) : nullptr;
      if (rival == nullptr || is_plainly_own(*target, *rival, context.facts())) continue;
      context.report(kAmbiguousInvocation, call).with("inherited", *target).with("outer", *rival);
    }
  }
}

}  // namespace

void register_ambiguous_invocation(Registry& registry) {
  registry.detector({kAmbiguousInvocation}).on(check_inherited_calls);
}

}  // namespace jscan::detectors
