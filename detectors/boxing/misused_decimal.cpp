#include <cstdlib>

#include <jscan/analysis/call_site.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kScaleSensitive{"BIG_DECIMAL_EQUALS"};
constexpr RuleId kUnrounded{"BIG_DECIMAL_DIVIDE_UNROUNDED"};

constexpr MethodPattern kEquals{"java.math.BigDecimal#equals(*)"};
constexpr Trait kFixesScale{"fixes-scale"};
constexpr Trait kMakesDecimal{"makes-decimal"};
constexpr MethodPattern kExactDivision{"java.math.BigDecimal#divide(java.math.BigDecimal)"};

bool is_named_number(ir::Value value) {
  return value.field() != nullptr && value.field()->owner().is("java.math.BigDecimal");
}

void check_equals(ir::Call call, Context& context) {
  const auto has_fixed_scale = [](ir::Value value) { return value.is_result_of(kFixesScale); };
  if (call.is_static() || !call.operands().any(is_named_number) || call.operands().any(has_fixed_scale)) return;
  const bool is_on_constant = is_named_number(call.operand(0));
  context.report(kScaleSensitive, call)
      .with("value", call.operand(is_on_constant ? 1 : 0))
      .with("constant", call.operand(is_on_constant ? 0 : 1));
}

// The digits of a constant as a whole number, if they fit.
std::optional<std::int64_t> digits_of(ir::Value decimal) {
  constexpr std::size_t kMostDigits = 18;
  const auto made = producer(decimal, kMakesDecimal);
  if (!made) return std::nullopt;
  const auto text = made->argument(0).string();
  if (!text) return made->argument(0).integer();
  if (text->size() > kMostDigits || text->find_first_not_of("-.0123456789") != std::string_view::npos)
    return std::nullopt;
  std::int64_t digits = 0;
  for (const char digit : *text) {
    if (digit >= '0') digits = digits * 10 + (digit - '0');
  }
  return digits;
}

// Only the factors of ten give a quotient with an end.
bool always_terminates(std::int64_t divisor) {
  for (const int factor : {2, 5}) {
    while (divisor != 0 && divisor % factor == 0) divisor /= factor;
  }
  return divisor == 1 || divisor == -1;
}

void check_division(ir::Call call, Context& context) {
  const ir::Value divisor = initial_value(call.argument(0), context.facts());
  const auto digits = digits_of(divisor);
  if (is_named_number(divisor) || (digits && always_terminates(*digits)) || is_tried_out(call, context.facts())) return;
  context.report(kUnrounded, call)
      .with("divisor", call.argument(0))
      .confidence(digits ? Confidence::kMedium : Confidence::kLow);
}

}  // namespace

void register_misused_decimal(Registry& registry) {
  registry.detector({kScaleSensitive}).on(kEquals, check_equals);
  registry.detector({kUnrounded}).on(kExactDivision, check_division);
}

}  // namespace jscan::detectors
