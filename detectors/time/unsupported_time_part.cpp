#include <algorithm>
#include <array>

#include <jscan/analysis/call_site.hpp>
#include <jscan/detector.hpp>

#include "date_letters.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kUnsupportedField{"TIME_UNSUPPORTED_FIELD"};
constexpr RuleId kUnsupportedUnit{"TIME_UNSUPPORTED_UNIT"};
constexpr RuleId kUnsupportedFormat{"TIME_UNSUPPORTED_FORMAT"};

constexpr Trait kTakesField{"takes-time-field"};
constexpr MethodPattern kConversion{"java.time.temporal.TemporalAccessor+#from(java.time.temporal.TemporalAccessor)"};
constexpr Trait kTimeUnit{"time-unit"};
constexpr Trait kMeasuresDistance{"measures-time-between"};
constexpr Trait kAddsAmount{"adds-time-amount"};
constexpr MethodPattern kPartOfDuration{"java.time.Duration#get"};
constexpr MethodPattern kPartOfPeriod{"java.time.Period#get"};
constexpr MethodPattern kOfPattern{"java.time.format.DateTimeFormatter#ofPattern(java.lang.String, ..)"};
constexpr Trait kFormatsSelf{"formats-own-time"};
constexpr Trait kFormatsOther{"formats-given-time"};

/// A class of which `rules/models/time.toml` lists all that it tells and counts.
constexpr Trait kTimeValue{"time-value"};

/// The trait of the classes that support any of `names`, which has a blank on either side of each.
struct Need {
  std::string_view names;
  Trait trait;
};

constexpr std::array kFields{
    Need{" NANO_OF_SECOND MICRO_OF_SECOND MILLI_OF_SECOND ", Trait("tells-fraction")},
    Need{" NANO_OF_DAY MICRO_OF_DAY MILLI_OF_DAY SECOND_OF_MINUTE SECOND_OF_DAY MINUTE_OF_HOUR MINUTE_OF_DAY "
         "HOUR_OF_AMPM"
         " CLOCK_HOUR_OF_AMPM HOUR_OF_DAY CLOCK_HOUR_OF_DAY AMPM_OF_DAY H h K k m s a A N ",
         Trait("tells-time")},
    Need{" DAY_OF_WEEK ALIGNED_DAY_OF_WEEK_IN_MONTH ALIGNED_DAY_OF_WEEK_IN_YEAR DAY_OF_MONTH DAY_OF_YEAR EPOCH_DAY"
         " ALIGNED_WEEK_OF_MONTH ALIGNED_WEEK_OF_YEAR d D E ",
         Trait("tells-day")},
    Need{" MONTH_OF_YEAR PROLEPTIC_MONTH M L ", Trait("tells-month")},
    Need{" YEAR_OF_ERA YEAR ERA y u G ", Trait("tells-year")},
    Need{" INSTANT_SECONDS ", Trait("tells-instant")},
    Need{" OFFSET_SECONDS X x Z O z V ", Trait("tells-offset")},
};

constexpr Trait kCountsTime{"counts-time"};
constexpr Trait kCountsDays{"counts-days"};
constexpr Trait kCountsWeeks{"counts-weeks"};
constexpr Trait kCountsMonths{"counts-months"};
constexpr Trait kCountsYears{"counts-years"};
constexpr std::array kUnits{
    Need{" NANOS MICROS MILLIS SECONDS MINUTES HOURS HALF_DAYS ", kCountsTime},
    Need{" DAYS ", kCountsDays},
    Need{" WEEKS ", kCountsWeeks},
    Need{" MONTHS ", kCountsMonths},
    Need{" YEARS DECADES CENTURIES MILLENNIA ERAS ", kCountsYears},
    Need{" FOREVER ", Trait("counts-forever")},
};

/// The unit in which the amounts from a factory are added.
struct Amount {
  Trait factory;
  std::string_view unit;
};

constexpr std::array kAmounts{
    Amount{Trait("returns-amount-in-seconds"), "SECONDS"},
    Amount{Trait("returns-amount-in-days"), "DAYS"},
    Amount{Trait("returns-amount-in-months"), "MONTHS"},
    Amount{Trait("returns-amount-in-years"), "YEARS"},
};

bool lists(std::string_view names, std::string_view name) {
  return names.find(' ' + std::string(name) + ' ') != std::string_view::npos;
}

template <std::size_t kCount>
bool lacks(const Type& type, const std::array<Need, kCount>& needs, std::string_view name) {
  return type.has(kTimeValue) && std::any_of(needs.begin(), needs.end(), [&](const Need& need) {
           return lists(need.names, name) && !type.has(need.trait);
         });
}

// The name of the enum's constant; empty for any other value.
std::string_view constant_of(const ClassName& enumeration, ir::Value value, const Facts& facts) {
  const FieldRef* field = initial_value(value, facts).field();
  return field != nullptr && field->owner().is(enumeration) ? field->name() : std::string_view();
}

void report_missing(const RuleId& rule, const Type& type, std::string_view part, ir::Call call, Context& context) {
  if (!is_expected_to_fail(call, context.facts()))
    context.report(rule, call).with("type", type).with("part", part).with("callee", call.callee());
}

void check_field(ir::Call call, Context& context) {
  const std::string_view field = constant_of("java.time.temporal.ChronoField", call.argument(0), context.facts());
  const Type type = call.operand(0).type();
  if (lacks(type, kFields, field)) report_missing(kUnsupportedField, type, field, call, context);
}

// `LocalDate.from(instant)` needs all that a `LocalDate` tells.
void check_conversion(ir::Call call, Context& context) {
  if (!call.is_static() || !call.callee().result().has(kTimeValue)) return;
  const Type from = call.argument(0).type();
  if (!from.has(kTimeValue)) return;
  for (const Need& need : kFields) {
    if (!call.callee().result().has(need.trait) || from.has(need.trait)) continue;
    const std::string_view names = need.names.substr(1);
    return report_missing(kUnsupportedField, from, names.substr(0, names.find(' ')), call, context);
  }
}

bool refuses_unit(ir::Call call, const Type& type, std::string_view unit) {
  if (call.matches(kPartOfDuration)) return !lists(" NANOS SECONDS ", unit);
  if (call.matches(kPartOfPeriod)) return !lists(" DAYS MONTHS YEARS ", unit);
  if (call.callee().name() == "truncatedTo") return unit != "DAYS" && !lists(kUnits[0].names, unit);
  return lacks(type, kUnits, unit);
}

void check_unit(ir::Call call, Context& context) {
  const auto value = argument_with(call, kTimeUnit);
  const std::string_view unit = value ? constant_of("java.time.temporal.ChronoUnit", *value, context.facts()) : "";
  const Type type = call.is_static() ? call.callee().result() : call.operand(0).type();
  if (!unit.empty() && type.has(kTimeValue) && refuses_unit(call, type, unit))
    report_missing(kUnsupportedUnit, type, unit, call, context);
}

void check_distance(ir::Call call, Context& context) {
  if (call.argument_count() != 2) return;
  const std::string_view unit =
      call.is_static() ? "SECONDS" : constant_of("java.time.temporal.ChronoUnit", call.operand(0), context.facts());
  const Type type = call.argument(0).type();
  if (lacks(type, kUnits, unit)) report_missing(kUnsupportedUnit, type, unit, call, context);
}

// An amount of zero adds nothing, and so asks for no unit.
void check_amount(ir::Call call, Context& context) {
  const auto made = initial_value(call.argument(0), context.facts()).call();
  if (!made || !made->is_static() || made->argument_count() != 1 || made->argument(0).integer() == 0) return;
  const auto* const amount = std::ranges::find_if(kAmounts, [&](const Amount& one) { return made->has(one.factory); });
  if (amount == kAmounts.end()) return;
  const Type type = call.operand(0).type();
  const std::string_view unit = amount->unit;
  if (lacks(type, kUnits, unit)) report_missing(kUnsupportedUnit, type, unit, call, context);
}

void check_formatted(ir::Call call, Context& context) {
  if (call.is_static()) return;
  const bool formats_self = call.has(kFormatsSelf);
  const ir::Value formatter = initial_value(call.operand(formats_self ? 1 : 0), context.facts());
  const auto made = producer(formatter, kOfPattern);
  const auto pattern = made ? made->argument(0).string() : std::nullopt;
  if (!pattern) return;
  const DateLetters letters(*pattern);
  const Type type = call.operand(formats_self ? 0 : 1).type();
  for (const std::string_view run : letters.runs()) {
    if (letters.has_optional_section() || !lacks(type, kFields, run.substr(0, 1))) continue;
    report_missing(kUnsupportedFormat, type, run, call, context);
    return;
  }
}

}  // namespace

void register_unsupported_time_part(Registry& registry) {
  registry.detector({kUnsupportedField}).on(kTakesField, check_field).on(kConversion, check_conversion);
  registry.detector({kUnsupportedUnit})
      .on(kTimeUnit, check_unit)
      .on(kMeasuresDistance, check_distance)
      .on(kAddsAmount, check_amount);
  registry.detector({kUnsupportedFormat}).on(kFormatsSelf, check_formatted).on(kFormatsOther, check_formatted);
}

}  // namespace jscan::detectors
