#include <algorithm>

#include <jscan/analysis/taint.hpp>
#include <jscan/analysis/value_flow.hpp>
#include <jscan/detector.hpp>

#include "name_words.hpp"
#include "truth.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kInsecure{"INSECURE_COOKIE"};
constexpr RuleId kReadable{"HTTPONLY_COOKIE"};

constexpr Trait kMakesCookie{"makes-cookie"};
constexpr Trait kSetsHeader{"sets-response-header"};
constexpr Trait kSendsCookie{"sends-cookie"};
constexpr MethodPattern kSetSecure{"*#setSecure(boolean)"};
constexpr MethodPattern kSetHttpOnly{"*#setHttpOnly(boolean)"};
constexpr MethodPattern kSetAttribute{"*#setAttribute(java.lang.String, java.lang.String)"};
constexpr MethodPattern kReceivedCookies{"*#getCookies()"};
constexpr MethodPattern kSetMaxAge{"*#setMaxAge(int)"};
constexpr std::string_view kScriptCookies[] = {"xsrf", "csrf", "csrftoken"};

struct Flag {
  const RuleId& rule;
  const MethodPattern& setter;
  std::string_view attribute;
};

std::optional<ir::Call> call_on_cookie(const Arrival& arrival, const MethodPattern& pattern) {
  const auto call = arrival.node.as<ir::Call>();
  return call && arrival.operand == 0 && !call->is_static() && call->matches(pattern) ? call : std::nullopt;
}

bool is_sent(const Arrival& arrival) { return arrival.has(kSendsCookie); }

bool is_deletion(const Arrival& arrival) {
  const auto call = call_on_cookie(arrival, kSetMaxAge);
  return call && call->argument(0).integer() == 0 && call->block() == arrival.value().block();
}

bool clears(const Arrival& arrival, const Flag& flag, const Facts& facts) {
  const auto call = call_on_cookie(arrival, flag.setter);
  if (!call) return false;
  // Callers that are not among the inputs may choose otherwise.
  if (call->argument(0).is<ir::Parameter>() && call->method().is_exported()) return false;
  return std::ranges::all_of(origins_of(call->argument(0), facts),
                             [](const Origin& origin) { return truth_of(origin.value) == false; }) ||
         (!truth_of(call->argument(0)) && always_passes_false(*call, facts));
}

bool may_set(const Arrival& arrival, const Flag& flag, const Facts& facts) {
  if (const auto call = call_on_cookie(arrival, kSetAttribute)) {
    return lower_case(call->argument(0).string().value_or(flag.attribute)) == flag.attribute;
  }
  return call_on_cookie(arrival, flag.setter) && !clears(arrival, flag, facts);
}

bool precedes(const Arrival& first, const Arrival& second) {
  return &first.node.graph() == &second.node.graph() && first.node != second.node && first.node.dominates(second.node);
}

// Setting the flag does nothing once the cookie is sent, or if it is cleared again before that.
bool takes_effect(const Arrival& setting, const Journey& journey, const Flag& flag, const Facts& facts) {
  const auto sent = journey.find(is_sent);
  return !sent || !(precedes(*sent, setting) || journey.find([&](const Arrival& later) {
    return precedes(setting, later) && precedes(later, *sent) && clears(later, flag, facts);
  }));
}

void check_flag(const Flag& flag, ir::Call creation, const Journey& journey, Context& context) {
  const Facts& facts = context.facts();
  const auto protects = [&](const Arrival& at) {
    return may_set(at, flag, facts) && takes_effect(at, journey, flag, facts);
  };
  if (journey.find(protects)) return;
  const auto cleared = journey.find([&](const Arrival& arrival) { return clears(arrival, flag, facts); });
  const auto sent = journey.find(is_sent);
  // Code that is out of sight may set the flag.
  const bool escapes =
      !journey.is_complete || journey.find([](const Arrival& at) { return at.escapes() && !is_sent(at); });
  if (escapes && !cleared && !sent) return;
  const Report report = context.report(flag.rule, creation);
  if (cleared) report.note(cleared->node, "the flag is cleared here");
  if (sent) report.note(sent->node, "the cookie is sent here");
  if (!cleared && (!sent || escapes)) report.confidence(Confidence::kLow);
}

void check_cookie(ir::Call creation, Context& context) {
  if (!creation.operand(0).is<ir::New>()) return;
  const Journey journey = journey_of(creation.operand(0), context.facts());
  // A cookie that deletes another holds nothing.
  if (journey.find(is_deletion)) return;
  check_flag({kInsecure, kSetSecure, "secure"}, creation, journey, context);
  // The page's script has to read a token against forged requests.
  if (NameWords(creation.argument(0).string().value_or("")).has(kScriptCookies)) return;
  check_flag({kReadable, kSetHttpOnly, "httponly"}, creation, journey, context);
}

// A cookie that came with the request may be sent back.
void check_returned(ir::Call setter, Context& context) {
  const ir::Value cookie = setter.operand(0);
  if (setter.is_static() || !cookie.is<ir::ArrayLoad>() || truth_of(setter.argument(0)) != false) return;
  const Journey journey = journey_of(cookie, context.facts());
  const auto sent = journey.find(is_sent);
  const auto deletes = [](const Arrival& arrival) {
    const auto call = call_on_cookie(arrival, kSetMaxAge);
    return call && call->argument(0).integer() == 0;
  };
  if (sent && !journey.find(deletes) && cookie.operand(0).is_result_of(kReceivedCookies))
    context.report(kInsecure, setter).note(sent->node, "the cookie is sent here");
}

void check_header(ir::Call call, Context& context) {
  if (lower_case(call.argument(0).string().value_or("")) != "set-cookie") return;
  const ir::Value header = call.argument(1);
  std::string text = lower_case(header.string().value_or(""));
  for (const ir::Value piece : header.is<ir::Concat>() ? header.operands() : ir::List<ir::Value>()) {
    // A piece that is no value may hold the flags.
    if (!piece.string() && !text.ends_with('=')) return;
    text += lower_case(piece.string().value_or("?"));
  }
  if (!contains(text, "=") || contains(text, "=;") || contains(text, "max-age=0") || text.ends_with('?')) return;
  if (!contains(text, "secure")) context.report(kInsecure, call);
  if (!contains(text, "httponly") && !NameWords(text).has(kScriptCookies)) context.report(kReadable, call);
}

}  // namespace

void register_unprotected_cookie(Registry& registry) {
  registry.detector({kInsecure, kReadable})
      .on(kMakesCookie, check_cookie)
      .on(kSetSecure, check_returned)
      .on(kSetsHeader, check_header);
}

}  // namespace jscan::detectors
