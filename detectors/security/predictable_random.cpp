#include <algorithm>

#include <jscan/analysis/call_site.hpp>
#include <jscan/analysis/taint.hpp>
#include <jscan/analysis/value_flow.hpp>
#include <jscan/detector.hpp>
#include <jscan/ir/paths.hpp>

#include "name_words.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kPredictable{"PREDICTABLE_RANDOM"};

constexpr Trait kDrawsPredictably{"draws-predictably"};
constexpr Trait kDrawsFrom{"draws-from"};
constexpr Trait kPredictableGenerator{"predictable-generator"};
constexpr Trait kSetsHeader{"sets-response-header"};
constexpr MethodPattern kCollect{"java.util.stream.BaseStream+#collect"};
constexpr Trait kSpellsNumbers{"spells-numbers"};
constexpr Trait kSecretOperands[] = {Trait("takes-secret"), Trait("takes-key"), Trait("takes-iv"), Trait("takes-salt"),
                                     Trait("takes-password")};
constexpr std::string_view kSecretWords[] = {
    "token",      "password",  "passwd",          "passphrase",        "secret",    "nonce",      "salt",
    "otp",        "csrf",      "session id",      "session key",       "api key",   "secret key", "private key",
    "access key", "auth code", "activation code", "verification code", "reset code"};
constexpr std::string_view kWordsOfNumbers[] = {"token", "salt", "nonce"};
constexpr std::string_view kWordsOfTexts[] = {"nonce"};

bool spells_numbers(const Type& type) {
  return type.is_array() ? type.element().is_primitive()
                         : (type.is_primitive() && type.primitive() != 'Z') || type.has(kSpellsNumbers);
}

// A number lives on in arithmetic, text and bytes. An object that it merely picks from a list is no secret.
std::optional<ir::Value> made_from(const Arrival& arrival) {
  const ir::Node node = arrival.node;
  if (node.is<ir::Binary>() || node.is<ir::Negate>() || node.is<ir::Convert>() || node.is<ir::Concat>()) {
    return node.value();
  }
  if (node.is<ir::ArrayLoad>() && node.kind() != ir::Kind::kReference) return node.value();
  if (node.is<ir::ArrayStore>() && arrival.operand == 2) return node.operand(0);
  const auto call = node.as<ir::Call>();
  if (!call || call->has(kDrawsFrom, MethodTrait::kReceiver)) return std::nullopt;
  const Type& result = call->callee().result();
  const bool fills_receiver = !call->is_static() && arrival.operand > 0 &&
                              (call->is_constructor() || !call->operand(0).type().is("java.lang.String")) &&
                              (result.is_void() || result == call->callee().owner().type());
  if (fills_receiver) return spells_numbers(call->operand(0).type()) ? call->receiver() : std::nullopt;
  return (spells_numbers(result) || call->matches(kCollect)) && !arrival.is_followed ? std::optional(node.value())
                                                                                     : std::nullopt;
}

// Away from requests, a nonce, or a number that is called a token or a salt, mostly tells apart messages or hashes.
bool names_secret(std::string_view name, const Type& type, const Method& place) {
  const NameWords words(name);
  if (!words.ends_with(kSecretWords)) return false;
  const bool is_number = type.is_primitive() || type.is_a("java.lang.Number");
  const bool is_vague =
      is_number ? words.ends_with(kWordsOfNumbers) : !type.is_array() && words.ends_with(kWordsOfTexts);
  return !is_vague || serves_requests(place.owner());
}

/// The name that the value is sent under: that of a header, or of a parameter as in `"/reset?token=" + value`.
std::string_view label_of(const Arrival& arrival) {
  const auto call = arrival.node.as<ir::Call>();
  if (call && call->has(kSetsHeader)) return call->argument(0).string().value_or("");
  if (!arrival.node.is<ir::Concat>() || arrival.operand == 0) return {};
  const std::string_view before = arrival.node.operand(arrival.operand - 1).string().value_or("");
  return before.ends_with('=') && before.find_first_of("?&") != std::string_view::npos ? before : "";
}

bool is_secret(const Arrival& arrival) {
  const Method& method = arrival.node.method();
  const std::string_view label = label_of(arrival);
  if (lower_case(label) == "set-cookie" || names_secret(label, arrival.value().type(), method)) return true;
  if (std::ranges::any_of(kSecretOperands, [&](Trait trait) { return arrival.has(trait); })) return true;
  const auto write = arrival.node.as<ir::PutField>();
  if (write && names_secret(write->field().name(), write->field().type(), method)) return true;
  if (arrival.node.is<ir::Return>() && names_secret(method.name(), method.result(), method)) return true;
  const auto variable = arrival.value().variable();
  return variable && names_secret(variable->name, variable->type, method);
}

std::optional<Arrival> secret_made_by(ir::Call draw, const Facts& facts) {
  std::vector<Origin> drawn{{draw.is_constructor() ? draw.operand(0) : draw.value()}};
  const bool fills_array = !draw.is_constructor() && draw.callee().result().is_void() && draw.argument_count() > 0;
  if (fills_array) drawn = origins_of(draw.argument(0), facts);
  for (const Origin& origin : drawn) {
    if (const auto secret = journey_of(origin.value, facts, made_from).find(is_secret)) return secret;
  }
  return std::nullopt;
}

// A variable of type `Random` may hold a `SecureRandom`, so it takes the object's own class to tell.
bool is_predictable(ir::Value generator) {
  return generator.type().has(kPredictableGenerator) &&
         (generator.is<ir::New>() || !generator.type().is("java.util.Random"));
}

/// Is it what is left on a platform that has no secure generator?
bool is_last_resort(ir::Call draw) {
  const auto is_secure = [](ir::Value generator) { return !generator.is_null() && !is_predictable(generator); };
  if (!draw.is_static() && draw.operand(0).is<ir::Phi>() &&
      std::ranges::any_of(ir::sources(draw.operand(0)), is_secure))
    return true;
  return draw.graph().nodes<ir::Call>().any([&](ir::Call secure) {
    return secure.callee().owner().is("java.security.SecureRandom") && secure.block().out().any([&](ir::Edge edge) {
      return edge.is_exception() && edge.to().dominates(draw.block());
    });
  });
}

/// Is its class the `RandomKeys` that users may choose beside a `SecureRandomKeys`?
bool has_secure_twin(const Class& type, const Program& program) {
  const std::string_view name = without_package(type.name());
  const std::string_view package = type.name().substr(0, type.name().size() - name.size());
  return name.starts_with("Random") && program.find(std::string(package) + "Secure" + std::string(name)) != nullptr;
}

void check_draw(ir::Call draw, Context& context) {
  const Report report = context.report(kPredictable, draw).with("callee", draw.callee());
  if (const auto secret = secret_made_by(draw, context.facts())) {
    report.note(secret->node, "here it serves as a secret");
    if (is_last_resort(draw) || has_secure_twin(context.current_class(), context.facts().program()))
      report.confidence(Confidence::kLow);
  } else {
    report.confidence(Confidence::kLow);
  }
}

void check_generator(ir::Call draw, Context& context) {
  const auto generator =
      draw.has(kDrawsFrom, MethodTrait::kReceiver) ? draw.receiver() : argument_with(draw, kDrawsFrom);
  if (!generator || generator->type().is_a("java.security.SecureRandom")) return;
  const std::vector<Origin> origins = origins_of(*generator, context.facts());
  const auto is_secure = [](const Origin& origin) {
    return origin.is_replaceable && origin.value.type().is_a("java.security.SecureRandom");
  };
  // A field that is given both kinds holds the weak one as a last resort.
  if (std::ranges::any_of(origins, is_secure)) return;
  if (is_predictable(*generator) || std::ranges::any_of(origins, is_predictable, &Origin::value)) {
    check_draw(draw, context);
  }
}

}  // namespace

void register_predictable_random(Registry& registry) {
  registry.detector({kPredictable}).on(kDrawsPredictably, check_draw).on(kDrawsFrom, check_generator);
}

}  // namespace jscan::detectors
