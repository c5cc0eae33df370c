#include "engine/declarative.hpp"

#include <algorithm>

#include <jscan/analysis/lambdas.hpp>

namespace jscan {
namespace {

bool is_exempt(const CallMatch& match, const Method& caller) {
  const auto is_among = [&](std::span<const MethodPattern> patterns) {
    return std::any_of(patterns.begin(), patterns.end(),
                       [&](const MethodPattern& pattern) { return caller.source_method().matches(pattern); });
  };
  return is_among(match.unless_in) || (!match.only_in.empty() && !is_among(match.only_in));
}

bool passes(const CallMatch& match, ir::Value argument) {
  const std::optional<std::int64_t> integer = argument.integer();
  const bool is_inside = integer && *integer >= match.low && *integer <= match.high;
  switch (match.test) {
    case CallMatch::Test::kNone:
      return true;
    case CallMatch::Test::kNull:
      return argument.is_null();
    case CallMatch::Test::kConstant:
      return argument.is_constant() && !argument.is_null();
    case CallMatch::Test::kInside:
      return is_inside;
    case CallMatch::Test::kOutside:
      return integer && !is_inside;
    case CallMatch::Test::kOneOf:
      return std::find(match.strings.begin(), match.strings.end(), argument.string()) != match.strings.end();
  }
  return false;
}

}  // namespace

void check_match(const Rule& rule, const CallMatch& match, ir::Call call, Context& context) {
  const bool has_test = match.test != CallMatch::Test::kNone;
  const auto position = static_cast<std::size_t>(match.argument);
  if (has_test && (position >= call.argument_count() || !passes(match, behind_captures(call.argument(position)))))
    return;
  if ((match.result_ignored && !call.is_result_ignored()) || is_exempt(match, call.method())) return;

  const Report report = context.report(RuleId(rule.id), call).with("callee", call.callee());
  if (has_test) report.with("value", call.argument(position));
}

void check_match(const Rule& rule, const CallMatch& match, ir::Lambda reference, Context& context) {
  if (match.test != CallMatch::Test::kNone || match.result_ignored || is_exempt(match, reference.method())) return;
  context.report(RuleId(rule.id), reference).with("callee", reference.implementation());
}

}  // namespace jscan
