#include <algorithm>

#include <jscan/analysis/call_site.hpp>
#include <jscan/detector.hpp>

#include "string_length.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kCaseMismatch{"CASE_MISMATCH_NEVER_MATCHES"};
constexpr RuleId kLengthMismatch{"SUBSTRING_LENGTH_MISMATCH"};
constexpr RuleId kLookupForParsing{"PROPERTY_LOOKUP_FOR_PARSING"};

constexpr Trait kComparesText{"compares-text"};
constexpr Trait kSearchesText{"searches-text"};
constexpr Trait kShortens{"shortens-text"};
constexpr Trait kToLowerCase{"returns-lower-case"};
constexpr Trait kToUpperCase{"returns-upper-case"};
constexpr MethodPattern kSubstring{"java.lang.String#substring(int, int)"};
constexpr Trait kReadsPropertyAsValue{"reads-property-as-value"};
constexpr Trait kReturnsSetting{"returns-setting"};

// Does `constant` have a letter that the conversion which gave `text` leaves none of?
bool has_other_case(ir::Value text, std::string_view constant) {
  const ir::Value converted = text.is_result_of(kShortens) ? text.operand(0) : text;
  const bool is_lower = converted.is_result_of(kToLowerCase);
  if (!is_lower && !converted.is_result_of(kToUpperCase)) return false;
  return std::any_of(constant.begin(), constant.end(), [&](char letter) {
    return is_lower ? letter >= 'A' && letter <= 'Z' : letter >= 'a' && letter <= 'z';
  });
}

void check_case(ir::Value text, ir::Value constant, ir::Call call, Context& context) {
  const auto letters = constant.string();
  if (letters && has_other_case(text, *letters))
    context.report(kCaseMismatch, call).with("text", text).with("constant", *letters);
}

std::optional<std::int64_t> length_of_substring(ir::Value text) {
  const auto cut = producer(text, kSubstring);
  if (!cut) return std::nullopt;
  const auto start = cut->argument(0).integer();
  const auto end = cut->argument(1).integer();
  if (start && end) return *end - *start;
  const auto sum = cut->argument(1).as<ir::Add>();
  return sum && sum->left().same_as(cut->argument(0)) ? sum->right().integer() : std::nullopt;
}

void check_length(ir::Value text, ir::Value constant, ir::Call call, Context& context) {
  const auto letters = constant.string();
  const auto length = letters ? length_of_substring(text) : std::nullopt;
  if (length && length_in_chars(*letters) != *length)
    context.report(kLengthMismatch, call).with("length", *length).with("constant", constant);
}

void check_equality(ir::Call call, Context& context) {
  if (call.is_static()) return;
  for (const std::size_t side : {0U, 1U}) {
    check_length(call.operand(side), call.operand(1 - side), call, context);
    if (call.callee().name() != "equalsIgnoreCase")
      check_case(call.operand(side), call.operand(1 - side), call, context);
  }
}

void check_search(ir::Call call, Context& context) { check_case(call.operand(0), call.argument(0), call, context); }

void check_labels(ir::Switch choice, Context& context) {
  if (choice.form() != ir::Switch::Form::kString) return;
  for (const ir::Case& label : choice.cases()) {
    if (!has_other_case(choice.selector(), label.name)) continue;
    context.report(kCaseMismatch, choice).with("text", choice.selector()).with("constant", label.name);
    return;
  }
}

void check_property_name(ir::Call call, Context& context) {
  const ir::Value name = call.argument(0);
  const auto text = name.string();
  const bool is_value = text ? *text == "true" || *text == "false" ||
                                   (!text->empty() && text->find_first_not_of("-0123456789") == std::string_view::npos)
                             : name.is_result_of(kReturnsSetting);
  if (is_value) context.report(kLookupForParsing, call).with("callee", call.callee()).with("value", name);
}

}  // namespace

void register_impossible_text(Registry& registry) {
  registry.detector({kCaseMismatch, kLengthMismatch}).on(kComparesText, check_equality);
  registry.detector({kCaseMismatch}).on(kSearchesText, check_search).on(check_labels);
  registry.detector({kLookupForParsing}).on(kReadsPropertyAsValue, check_property_name);
}

}  // namespace jscan::detectors
