#include <algorithm>
#include <string>

#include <jscan/analysis/call_site.hpp>
#include <jscan/analysis/regex_syntax.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kMissingGroup{"MISSING_REGEX_GROUP"};
constexpr RuleId kNotRun{"MATCHER_NOT_RUN"};
constexpr RuleId kBadReplacement{"BAD_REPLACEMENT_STRING"};

constexpr Trait kNeedsMatch{"needs-match"};
constexpr MethodPattern kNewMatcher{"java.util.regex.Pattern#matcher"};
constexpr Trait kCompiles{"compiles-regex"};
constexpr MethodPattern kUsePattern{"java.util.regex.Matcher#usePattern"};
constexpr MethodPattern kGroupCount{"java.util.regex.Matcher#groupCount"};
constexpr Trait kReplacement{"replacement"};

// The groups of the pattern that `call` works with, if they are known.
std::optional<RegexSyntax> groups_of(ir::Call call, const Facts& facts) {
  std::optional<std::string_view> regex;
  if (call.callee().owner().is("java.lang.String")) {
    regex = call.argument(0).string();
  } else if (const auto pattern = receiver_behind(call.receiver(), kNewMatcher)) {
    const auto compiling = producer(initial_value(*pattern, facts), kCompiles);
    const bool is_plain =
        compiling && (compiling->argument_count() == 1 || keeps_regex_syntax(compiling->argument(1).integer()));
    const auto swaps_pattern = [](ir::Node use) {
      return use.is<ir::Call>() && use.as<ir::Call>()->matches(kUsePattern);
    };
    if (is_plain && !are_too_many(call.operand(0).uses()) && !call.operand(0).uses().any(swaps_pattern))
      regex = compiling->argument(0).string();
  }
  if (!regex) return std::nullopt;
  RegexSyntax syntax = parse_regex(*regex);
  return syntax.is_complete ? std::optional(std::move(syntax)) : std::nullopt;
}

bool lacks_name(const RegexSyntax& groups, std::string_view name) {
  return std::find(groups.group_names.begin(), groups.group_names.end(), name) == groups.group_names.end();
}

void report_missing(std::string_view group, ir::Call call, Context& context) {
  if (!is_expected_to_fail(call, context.facts()))
    context.report(kMissingGroup, call).with("group", group).with("callee", call.callee());
}

// Code that serves several patterns asks how many groups there are.
bool asks_for_count(ir::Value matcher) {
  return matcher.uses().any(
      [](ir::Node use) { return use.is<ir::Call>() && use.as<ir::Call>()->matches(kGroupCount); });
}

void check_group(ir::Call call, Context& context) {
  if (call.is_static() || !call.operand(0).is_result_of(kNewMatcher)) return;
  const ir::Value matcher = call.operand(0);
  if (is_first_use(matcher, call) && !is_expected_to_fail(call, context.facts()))
    context.report(kNotRun, call).with("matcher", matcher).with("callee", call.callee());

  const auto groups =
      call.argument_count() == 1 && call.argument(0).is_constant() ? groups_of(call, context.facts()) : std::nullopt;
  if (!groups) return;
  const auto number = call.argument(0).integer();
  const auto name = call.argument(0).string();
  if (number && *number > static_cast<std::int64_t>(groups->group_count) && !asks_for_count(matcher))
    report_missing(std::to_string(*number), call, context);
  if (name && lacks_name(*groups, *name)) report_missing(*name, call, context);
}

void check_replacement(ir::Call call, Context& context) {
  const auto value = argument_with(call, kReplacement);
  const auto text = value ? value->string() : std::nullopt;
  if (!text || text->find_first_of("\\$") == std::string_view::npos) return;
  const auto groups = groups_of(call, context.facts());
  for (std::size_t at = 0; at < text->size(); ++at) {
    const char mark = (*text)[at];
    if (mark != '\\' && mark != '$') continue;
    const std::string_view rest = text->substr(++at);
    const bool is_numbered = mark == '$' && !rest.empty() && rest[0] >= '0' && rest[0] <= '9';
    const std::size_t name_end = mark == '$' && rest.starts_with('{') ? rest.find('}') : std::string_view::npos;
    if (rest.empty() || (mark == '$' && !is_numbered && name_end == std::string_view::npos)) {
      if (!is_expected_to_fail(call, context.facts()))
        context.report(kBadReplacement, call).with("text", *value).with("mark", std::string_view(&mark, 1));
      return;
    }
    if (!groups || mark != '$') continue;
    // Only the first digit has to name a group; further ones are text if they do not.
    const std::string_view group = is_numbered ? rest.substr(0, 1) : rest.substr(1, name_end - 1);
    if (is_numbered ? static_cast<std::size_t>(rest[0] - '0') > groups->group_count : lacks_name(*groups, group)) {
      report_missing(group, call, context);
      return;
    }
  }
}

}  // namespace

void register_misused_matcher(Registry& registry) {
  registry.detector({kMissingGroup, kNotRun}).on(kNeedsMatch, check_group);
  registry.detector({kMissingGroup, kBadReplacement}).on(kReplacement, check_replacement);
}

}  // namespace jscan::detectors
