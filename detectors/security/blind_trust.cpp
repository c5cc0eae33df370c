#include <algorithm>
#include <iterator>
#include <vector>

#include <jscan/detector.hpp>

#include "name_words.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kTrustManager{"WEAK_TRUST_MANAGER"};
constexpr RuleId kHostnameVerifier{"WEAK_HOSTNAME_VERIFIER"};

constexpr MethodPattern kCheckServer{"javax.net.ssl.X509TrustManager+#checkServerTrusted"};
constexpr MethodPattern kVerify{"javax.net.ssl.HostnameVerifier+#verify(java.lang.String, javax.net.ssl.SSLSession)"};
constexpr MethodPattern kIsTrusted{"*#isTrusted(java.security.cert.X509Certificate[], java.lang.String)"};
constexpr Trait kDecidesTrust{"decides-trust"};
constexpr Trait kLogs{"logs"};
constexpr Trait kJudgesNoIssuer{"judges-no-issuer"};
constexpr std::string_view kWarningWords[] = {
    "insecure",   "unsafe",           "noop",      "no op",  "non validating", "trust all", "allow all", "accept all",
    "permissive", "trust everything", "no check",  "bogus",  "trusting",       "dummy",     "fake",      "naive",
    "blind",      "disable",          "trust any", "ignore", "empty"};
constexpr int kDeepestChoice = 2;
constexpr std::size_t kMostUses = 8;

bool may_reject(ir::Call call, const Facts& facts) {
  if (call.is_dead() || call.has(kLogs) || call.has(kJudgesNoIssuer)) return false;
  const Method* target = call.target();
  if (target == nullptr || !target->exceptions().empty()) return true;
  // What the JDK throws without declaring it is about bad arguments, unless it runs the caller's code.
  if (target->owner().origin() == Class::Origin::kJdk) {
    return call.operands().any([](ir::Value operand) { return operand.is<ir::Lambda>(); });
  }
  const Summary summary = facts.summary(call);
  return !summary.has(Behaviour::kKnown) || summary.has(Behaviour::kMayThrow);
}

bool accepts_everything(const Method& method, const Facts& facts) {
  const ir::Graph* graph = method.body();
  if (graph == nullptr || graph->nodes<ir::Throw>().any([](ir::Throw exit) { return !exit.is_dead(); })) return false;
  const bool says_yes = graph->nodes<ir::Return>().all(
      [](ir::Return exit) { return exit.is_dead() || !exit.returned() || exit.returned()->integer() == 1; });
  return says_yes && !graph->nodes<ir::Call>().any([&](ir::Call call) { return may_reject(call, facts); });
}

// A flag, or whether something was supplied. Not an option are the kind of a connection, whether there is one, and a
// field that is filled on first use.
bool tests_option(ir::Edge edge) {
  const std::optional<ir::Condition> test = edge.condition();
  if (!test) return edge.is_exception();
  if (test->right.is_null()) {
    if (test->relation == ir::Relation::kEqual) return test->left.field() == nullptr;
    return !test->left.type().is_a("java.net.URLConnection");
  }
  return !test->left.is<ir::InstanceOf>() && !test->left.operands().any([](ir::Value one) {
    return lower_case(one.string().value_or("")).starts_with("http");
  });
}

/// Does `place` run, or is the constant that it makes read, only as one choice of several?
// NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
bool is_opted_into(ir::Node place, const Facts& facts, int depth = kDeepestChoice) {
  const ir::Block block = place.block();
  if (std::ranges::any_of(ir::guards(block), tests_option) || (!block.in().empty() && block.in().all(tests_option)))
    return true;
  if (depth == 0) return false;
  const std::span<const ir::Node> callers = facts.callers(place.method());
  std::vector<ir::Node> uses(callers.begin(), callers.end());
  ir::Value made = place.is<ir::Call>() && place.as<ir::Call>()->is_constructor() ? place.operand(0) : place.value();
  for (const ir::Use use : made.uses()) {
    if (use.is<ir::ArrayStore>()) made = use.operand(0);
  }
  for (const ir::Use use : made.uses()) {
    const auto write = use.as<ir::PutField>();
    if (!write || write->target() == nullptr) continue;
    for (const ir::FieldAccess access : facts.accesses(*write->target())) {
      if (!access.is_write()) uses.push_back(access);
    }
  }
  if (uses.empty() || uses.size() > kMostUses) return false;
  for (const ir::Node use : uses) {
    if (!is_opted_into(use, facts, depth - 1)) return false;
  }
  return true;
}

bool is_made_on_request(const Class& type, const Facts& facts) {
  std::vector<ir::Node> makers;
  for (const Method& method : type.methods()) {
    if (method.is_constructor()) std::ranges::copy(facts.callers(method), std::back_inserter(makers));
  }
  std::erase_if(makers,
                [](ir::Node maker) { return maker.method().is_generated() && maker.method().is_constructor(); });
  return !makers.empty() && std::ranges::all_of(makers, [&](ir::Node maker) { return is_opted_into(maker, facts); });
}

// A library's `InsecureTrustManager` is there for users who ask for it by that name.
void qualify(const Report& report, const Method& place) {
  const Class& type = place.owner();
  const Method& outer = type.enclosing_method() != nullptr ? *type.enclosing_method() : place.source_method();
  const bool warns = NameWords(without_package(type.name())).has(kWarningWords) ||
                     (outer.is_public() && NameWords(outer.name()).has(kWarningWords));
  if (warns && type.top_level().is_public()) report.confidence(Confidence::kLow);
}

template <const RuleId& kRule>
void check_method(const Method& method, Context& context) {
  if (!accepts_everything(method, context.facts())) return;
  // The overloads for sockets and engines belong to the same decision.
  const auto is_shorter = [&](const Method& other) {
    return other.name() == method.name() && other.parameter_count() < method.parameter_count() &&
           accepts_everything(other, context.facts());
  };
  if (std::ranges::any_of(method.owner().methods(), is_shorter)) return;
  const Report report = context.report(kRule, method);
  qualify(report, method);
  // Whoever checks only the dates has chosen to accept any issuer.
  const bool checks_dates =
      method.body()->nodes<ir::Call>().any([](ir::Call call) { return call.has(kJudgesNoIssuer); });
  if (checks_dates || is_made_on_request(method.owner(), context.facts())) report.confidence(Confidence::kLow);
}

void check_strategy(const Method& method, Context& context) {
  if (method.owner().has(kDecidesTrust)) check_method<kTrustManager>(method, context);
}

void check_lambda(ir::Lambda lambda, Context& context) {
  const bool verifies_host =
      lambda.interface_method() == "verify" && lambda.interface_type().is("javax.net.ssl.HostnameVerifier");
  if (!verifies_host && !(lambda.interface_method() == "isTrusted" && lambda.interface_type().has(kDecidesTrust)))
    return;
  const Method* target = lambda.implementation().target();
  if (target == nullptr || !context.facts().overriders(*target).empty()) return;
  if (!accepts_everything(*target, context.facts())) return;
  const Report report = context.report(verifies_host ? kHostnameVerifier : kTrustManager, lambda);
  qualify(report, context.method());
  if (is_opted_into(lambda, context.facts())) report.confidence(Confidence::kLow);
}

}  // namespace

void register_blind_trust(Registry& registry) {
  registry.detector({kTrustManager, kHostnameVerifier})
      .on(kCheckServer, check_method<kTrustManager>)
      .on(kIsTrusted, check_strategy)
      .on(kVerify, check_method<kHostnameVerifier>)
      .on(check_lambda);
}

}  // namespace jscan::detectors
