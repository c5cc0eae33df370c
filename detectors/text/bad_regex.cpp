#include <algorithm>

#include <jscan/analysis/call_site.hpp>
#include <jscan/analysis/regex_syntax.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kBadSyntax{"RE_BAD_SYNTAX_FOR_REGULAR_EXPRESSION"};
constexpr RuleId kSeparatorAsRegex{"RE_CANT_USE_FILE_SEPARATOR_AS_REGULAR_EXPRESSION"};
constexpr RuleId kUnintendedPattern{"RE_POSSIBLE_UNINTENDED_PATTERN"};

constexpr Trait kRegex{"regex"};
constexpr MethodPattern kWithFlags{"java.util.regex.Pattern#compile(java.lang.String, int)"};
constexpr Trait kSplits{"splits-by-regex"};
constexpr Trait kReplacesAll{"replaces-all-matches"};
constexpr Trait kReplacesFirst{"replaces-first-match"};
constexpr MethodPattern kSystemProperty{"java.lang.System#getProperty(java.lang.String)"};

bool is_file_separator(ir::Value value) {
  if (value.field() != nullptr) return value.field()->is("java.io.File", "separator");
  const auto lookup = producer(value, kSystemProperty);
  return (lookup && lookup->argument(0).string() == "file.separator") ||
         value.is_result_of("java.nio.file.FileSystem+#getSeparator()");
}

// Code that knows of the backslash tests the separator or the system first.
bool is_chosen_by_platform(ir::Call call) {
  for (const ir::Edge guard : ir::guards(call.block())) {
    const auto condition = guard.condition();
    if (!condition) continue;
    const FieldRef* field = condition->left.field();
    const auto test = condition->left.as<ir::Call>();
    if (field != nullptr && field->is("java.io.File", "separatorChar")) return true;
    if (test && test->matches("java.lang.String#equals") && test->operands().any(is_file_separator)) return true;
  }
  return false;
}

// Android has another engine, which knows other names.
bool depends_on_runtime(ir::Call call) {
  return std::ranges::any_of(ir::guards(call.block()), [](ir::Edge guard) {
    const auto condition = guard.condition();
    return condition && condition->left.is<ir::Call>() && condition->left.operands().any([](ir::Value operand) {
      const auto lookup = producer(operand, kSystemProperty);
      return lookup && lookup->argument(0).string().value_or("").starts_with("java.");
    });
  });
}

// `password.replaceAll(".", "*")` means every character.
bool masks_text(ir::Call call) {
  const auto replacement = call.argument_count() == 2 ? call.argument(1).string() : std::nullopt;
  if (!replacement) return false;
  return (replacement->size() == 1 &&
          std::string_view("*xX#?- ").find(replacement->front()) != std::string_view::npos) ||
         replacement->find("$0") != std::string_view::npos;
}

bool is_meant_literally(std::string_view regex, ir::Call call) {
  if (regex == "|") return call.has(kSplits) || call.has(kReplacesAll) || call.has(kReplacesFirst);
  if (regex != ".") return false;
  // `replaceFirst(".", "")` drops the first character, and a computed replacement may be made from that.
  if (call.has(kReplacesFirst)) return !call.argument(1).string().value_or("").empty() && !masks_text(call);
  return call.has(kSplits) || (call.has(kReplacesAll) && !masks_text(call));
}

void check_regex(ir::Call call, Context& context) {
  const auto regex = argument_with(call, kRegex);
  if (!regex || (call.matches(kWithFlags) && !keeps_regex_syntax(call.argument(1).integer()))) return;

  if (is_file_separator(initial_value(*regex, context.facts())) && !is_chosen_by_platform(call)) {
    context.report(kSeparatorAsRegex, call).with("callee", call.callee());
  }
  for (const PassedString& passed : passed_strings(call, *regex, context.facts())) {
    if (is_meant_literally(passed.text, call)) {
      context.report(kUnintendedPattern, passed.call).with("regex", passed.text).with("callee", passed.call.callee());
      continue;
    }
    // A helper that catches the exception tells whether a pattern is valid.
    if (passed.call != call && call.has_handlers()) return;
    const std::string_view error = parse_regex(passed.text).error;
    if (error.empty() || is_expected_to_fail(passed.call, context.facts())) continue;
    const Report report = context.report(kBadSyntax, passed.call).with("regex", passed.value).with("error", error);
    if (depends_on_runtime(passed.call)) report.confidence(Confidence::kLow);
  }
}

}  // namespace

void register_bad_regex(Registry& registry) {
  registry.detector({kBadSyntax, kSeparatorAsRegex, kUnintendedPattern}).on(kRegex, check_regex);
}

}  // namespace jscan::detectors
