#include "locking.hpp"

namespace jscan::detectors {
namespace {

using namespace threads;

constexpr RuleId kCalendarField{"STCAL_STATIC_CALENDAR_INSTANCE"};
constexpr RuleId kFormatField{"STCAL_STATIC_SIMPLE_DATE_FORMAT_INSTANCE"};
constexpr RuleId kCalendarCall{"STCAL_INVOKE_ON_STATIC_CALENDAR_INSTANCE"};
constexpr RuleId kFormatCall{"STCAL_INVOKE_ON_STATIC_DATE_FORMAT_INSTANCE"};
constexpr ClassName kCalendar{"java.util.Calendar"};
constexpr ClassName kDateFormat{"java.text.DateFormat"};
constexpr Trait kChangesState{"changes-date-state"};
constexpr MethodPattern kOnlyReads{"*#clone|equals|hashCode|getClass|getTimeZone|toPattern|isLenient"};

// A subclass from elsewhere may have been written to be shared.
bool is_of_jdk(const Type& type) {
  return type.resolved() != nullptr && type.resolved()->origin() == Class::Origin::kJdk;
}

// A call on the object, or a reference to one of its methods.
bool is_unlocked_use(ir::Node use, ir::Value object, const Context& context) {
  if (use.operand_count() == 0 || !use.operand(0).same_as(object)) return false;
  if (const auto lambda = use.as<ir::Lambda>()) {
    if (lambda->body() != nullptr || lambda->implementation().matches(kOnlyReads)) return false;
  } else if (const auto call = use.as<ir::Call>(); !call || call->is_static() || call->matches(kOnlyReads)) {
    return false;
  }
  return !locks_of(context).is_locked(use);
}

bool may_change(ir::Node use) {
  return use.is<ir::Lambda>() || (use.is<ir::Call>() && use.as<ir::Call>()->has(kChangesState));
}

void check_field(const Field& field, Context& context) {
  if (!field.is_static() || !field.descriptor().starts_with("Ljava/")) return;
  const bool is_calendar = field.type().is_a(kCalendar);
  if (!is_calendar && !field.type().is_a(kDateFormat)) return;
  const auto accesses = context.facts().accesses(field);
  for (const ir::FieldAccess access : accesses) {
    const auto write = access.as<ir::PutField>();
    if (write && write->stored().is<ir::New>() && !is_of_jdk(write->stored().type())) return;
  }

  // Reading is safe while nothing changes it.
  const bool is_changed = std::any_of(accesses.begin(), accesses.end(), [&](ir::FieldAccess access) {
    return is_shared(access, context.facts()) && access.uses().any(may_change);
  });
  bool is_used_unlocked = false;
  for (const ir::FieldAccess access : accesses) {
    if (access.is_write() || !is_shared(access, context.facts())) continue;
    for (const ir::Node use : access.uses()) {
      if (!is_unlocked_use(use, access.value(), context)) continue;
      const bool is_likely = is_changed && !may_run_alone(use.method(), context);
      context.report(is_calendar ? kCalendarCall : kFormatCall, use)
          .with("field", field)
          .confidence(is_likely ? Confidence::kMedium : Confidence::kLow);
      is_used_unlocked = true;
    }
  }
  if (field.is_exported() || (is_used_unlocked && !field.is_private())) {
    context.report(is_calendar ? kCalendarField : kFormatField, field).with("field", field);
  }
}

}  // namespace

void register_shared_calendar(Registry& registry) {
  registry.detector({kCalendarField, kFormatField, kCalendarCall, kFormatCall}).on(check_field);
}

}  // namespace jscan::detectors
