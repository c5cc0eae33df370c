#include <algorithm>
#include <unordered_set>

#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kUnresolvable{"VR_UNRESOLVABLE_REFERENCE"};

/// What has been reported for a class: once is enough.
struct Reported {
  Reported(const Class& /*type*/, const Facts& /*facts*/) {}
  std::unordered_set<const void*> subjects;
};

/// Without a JDK nothing resolves, and an older one lacks what the class's own release has added.
bool can_judge(const Class& named, const Context& context) {
  constexpr int kVersionOfRelease0 = 44;
  const int jdk = context.program().jdk_release();
  const bool is_of_jdk =
      named.origin() == Class::Origin::kJdk || named.name().starts_with("java/") || named.name().starts_with("jdk/");
  const Class& user = context.current_class();
  const int release = std::max(user.release(), user.file().major_version - kVersionOfRelease0);
  return jdk != 0 && !(is_of_jdk && release > jdk);
}

/// A whole class is mostly missing because its jar is optional, or was left off the scan's class path.
template <class Place>
void report_missing(const Class& missing, const Place& place, Context& context) {
  context.report(kUnresolvable, place).with("name", missing).confidence(Confidence::kLow);
}

template <class Reference>
void check_reference(const Reference& member, ir::Node place, Context& context) {
  const Class& owner = member.owner();
  if (member.target() != nullptr || place.is_generated() || !can_judge(owner, context)) return;

  // A missing supertype may declare the member.
  auto& reported = context.class_analysis<Reported>().subjects;
  if (owner.is_missing()) {
    if (reported.insert(&owner).second) report_missing(owner, place, context);
  } else if (owner.is_complete() && reported.insert(&member).second) {
    context.report(kUnresolvable, place).with("name", member);
  }
}

void check_call(ir::Call call, Context& context) { check_reference(call.callee(), call, context); }
void check_access(ir::FieldAccess access, Context& context) { check_reference(access.field(), access, context); }

void check_supertypes(const Class& type, Context& context) {
  if (type.is_complete()) return;
  const auto check = [&](const Class* supertype) {
    if (supertype != nullptr && supertype->is_missing() && can_judge(*supertype, context))
      report_missing(*supertype, type, context);
  };
  check(type.superclass());
  for (const Class* supertype : type.interfaces()) check(supertype);
}

}  // namespace

void register_unresolvable_reference(Registry& registry) {
  registry.detector({kUnresolvable}).on(check_supertypes).on(check_call).on(check_access);
}

}  // namespace jscan::detectors
