#include <algorithm>

#include <jscan/analysis/call_site.hpp>
#include <jscan/analysis/known_values.hpp>
#include <jscan/analysis/taint.hpp>

#include "decryption.hpp"
#include "name_words.hpp"
#include "origin_note.hpp"

namespace jscan::detectors {
namespace {

constexpr RuleId kMd5{"WEAK_MESSAGE_DIGEST_MD5"};
constexpr RuleId kSha1{"WEAK_MESSAGE_DIGEST_SHA1"};
constexpr RuleId kDes{"DES_USAGE"};
constexpr RuleId kTripleDes{"TDES_USAGE"};
constexpr RuleId kWeakCipher{"WEAK_CIPHER"};
constexpr RuleId kEcb{"ECB_MODE"};
constexpr RuleId kPaddingOracle{"PADDING_ORACLE"};
constexpr RuleId kIntegrity{"CIPHER_INTEGRITY"};
constexpr RuleId kRawRsa{"RSA_NO_PADDING"};
constexpr RuleId kOldProtocol{"SSL_CONTEXT"};

constexpr Trait kNamesDigest{"names-digest"};
constexpr Trait kNamesCipher{"names-cipher"};
constexpr Trait kNamesKeyCipher{"names-key-cipher"};
constexpr Trait kNamesProtocol{"names-tls-protocol"};
constexpr Trait kTakesKey{"takes-key"};
constexpr Trait kUsesMd5{"digests-with-md5"};
constexpr Trait kUsesSha1{"digests-with-sha1"};
constexpr Trait kAuthenticates{"authenticates-message"};

constexpr std::string_view kMd5Names[] = {"md2", "md4", "md5", "1.2.840.113549.2.2", "1.2.840.113549.2.5"};
constexpr std::string_view kSha1Names[] = {"sha", "sha1", "sha-1", "1.3.14.3.2.26"};
constexpr std::string_view kDigestWords[] = {"md 2", "md 4", "md 5", "sha 1"};
constexpr std::string_view kTripleDesNames[] = {"desede", "desedewrap", "tripledes", "3des"};
constexpr std::string_view kWeakCipherNames[] = {"rc2", "rc4", "arcfour", "arc4", "blowfish"};
constexpr std::string_view kUnauthenticatedModes[] = {"ecb", "cbc", "pcbc", "ctr", "cts", "cfb", "ofb"};
constexpr std::string_view kOldProtocols[] = {"ssl", "sslv2", "sslv3", "tlsv1", "tlsv1.1"};
// Uses that need no strength, and protocols that leave no choice.
constexpr std::string_view kExcuses[] = {"checksum",
                                         "checksums",
                                         "etag",
                                         "e tag",
                                         "uuid",
                                         "fingerprint",
                                         "thumbprint",
                                         "cache",
                                         "serial version",
                                         "consistent hashing",
                                         "legacy",
                                         "websocket",
                                         "web socket",
                                         "handshake",
                                         "digest auth",
                                         "digest md 5",
                                         "ketama",
                                         "digest scheme",
                                         "digest authenticator"};
constexpr std::string_view kCipherWords[] = {"des", "triple", "rc 2", "rc 4", "arc 4", "arcfour", "blowfish"};
// What the answer to a protocol's challenge is made from, and what a mere name is kept in.
constexpr std::string_view kProtocolVariables[] = {"challenge", "nonce", "scramble", "seed", "uid", "uuid"};
constexpr std::string_view kGuardWords[] = {"password",   "passwords", "passwd", "pwd",      "secret",
                                            "credential", "token",     "sign",   "signature"};
constexpr std::string_view kSignatureWords[] = {"signature"};
constexpr std::string_view kIdentifierPrefix = "oid.";
constexpr int kDeepestHelper = 2;
constexpr std::size_t kMostCallers = 16;
constexpr std::size_t kShortestMenu = 3;
constexpr MethodPattern kRandomId{"java.util.UUID#randomUUID()"};
constexpr MethodPattern kHostId{"java.rmi.server.UID#new()"};
constexpr MethodPattern kStartVerifying{"java.security.Signature#initVerify"};
constexpr MethodPattern kStartSigning{"java.security.Signature#initSign"};
constexpr MethodPattern kAskKey{"java.security.Key+#getAlgorithm()"};
constexpr MethodPattern kEncode{"java.lang.String#getBytes"};

bool is_among(std::string_view name, Phrases names) { return std::ranges::find(names, name) != names.end(); }

bool is_excused(const Method& method) { return is_named_for(method, kExcuses) || serves_format(method); }

bool handles_password(const ir::Graph& graph) {
  return graph.nodes<ir::Parameter>().any(
      [](ir::Parameter parameter) { return NameWords(parameter.variable().name).has(kPasswordWords); });
}

// `md5Hex()`, `Sha1Hasher` and `RsaSignature implements Signer` offer the algorithm to callers who ask for it.
bool offers_digest(const ir::Graph& graph) {
  const Method& method = graph.method().source_method();
  const NameWords owner(method.owner().top_level().simple_name());
  return owner.starts_with(kDigestWords) || (owner.has(kSignatureWords) && !method.owner().interfaces().empty()) ||
         (NameWords(method.name()).has(kDigestWords) && !handles_password(graph));
}

// There a weak algorithm mostly protects what a stranger sends or gets.
// NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
bool works_for_requests(const Method& method, const Facts& facts, int depth = kDeepestHelper) {
  if (serves_requests(method.owner())) return true;
  if (depth == 0 || facts.callers(method).size() > kMostCallers) return false;
  for (const ir::Node call : facts.callers(method)) {
    if (!is_excused(call.method()) && works_for_requests(call.method(), facts, depth - 1)) return true;
  }
  return false;
}

// Most other hashes name or compare things, or belong to a format that leaves no choice.
bool guards_something(const ir::Graph& graph) {
  const auto hashes_literal = [](ir::Call call) { return call.matches(kEncode) && call.operand(0).is_constant(); };
  const auto is_secret = [](ir::Store store) { return NameWords(store.variable().name).has(kGuardWords); };
  return handles_password(graph) || is_named_for(graph.method(), kPasswordWords) ||
         NameWords(graph.method().source_method().name()).has(kGuardWords) || graph.nodes<ir::Store>().any(is_secret) ||
         graph.nodes<ir::Call>().any(hashes_literal);
}

// Whoever reads a format must derive its key, and check its signatures, as the writer did.
bool follows_format(const ir::Graph& graph) {
  return graph.nodes<ir::Call>().any([](ir::Call call) { return call.has(kTakesKey, 0); }) ||
         (graph.nodes<ir::Call>().any([](ir::Call call) { return call.matches(kStartVerifying); }) &&
          !graph.nodes<ir::Call>().any([](ir::Call call) { return call.matches(kStartSigning); }));
}

// A hash that is cut down to a number spreads keys, and one of a challenge is what the peer expects.
bool has_other_purpose(const ir::Graph& graph) {
  const Type result = graph.method().result();
  const bool is_number = result.is_primitive() && (result.primitive() == 'I' || result.primitive() == 'J');
  const auto is_telling = [](const ir::Variable& variable) { return NameWords(variable.name).has(kProtocolVariables); };
  const bool makes_id =
      graph.nodes<ir::Call>().any([](ir::Call call) { return call.matches(kRandomId) || call.matches(kHostId); });
  return follows_format(graph) || (makes_id && !handles_password(graph)) || (is_number && !handles_password(graph)) ||
         graph.nodes<ir::Parameter>().any([&](ir::Parameter one) { return is_telling(one.variable()); }) ||
         graph.nodes<ir::Store>().any([&](ir::Store one) { return is_telling(one.variable()); });
}

// `BlowfishCbc implements Cipher` is one of several that users choose from.
bool offers_cipher(const Class& type) {
  const bool has_supertype =
      !type.interfaces().empty() || (type.superclass() != nullptr && type.superclass()->is_input());
  return has_supertype && NameWords(type.simple_name()).starts_with(kCipherWords);
}

void report_algorithm(const RuleId& rule, ir::Call call, const KnownString& name, bool is_doubtful, Context& context) {
  const Report report = report_constant(rule, call, name.origin, context).with("algorithm", name.text);
  if (is_doubtful || is_excused(call.method()) || is_excused(name.origin.value.method())) {
    report.confidence(Confidence::kLow);
  }
}

/// The names that the argument with `trait` may be, those first that nothing can replace.
std::vector<KnownString> names_given(ir::Call call, Trait trait, const Facts& facts) {
  const auto argument = argument_with(call, trait);
  std::vector<KnownString> names = argument ? known_strings(*argument, facts) : std::vector<KnownString>{};
  // Code that supports a whole menu of algorithms leaves the choice to others.
  for (KnownString& name : names) name.origin.is_replaceable |= names.size() >= kShortestMenu;
  std::stable_partition(names.begin(), names.end(),
                        [](const KnownString& name) { return !name.origin.is_replaceable; });
  return names;
}

bool needs_strength(ir::Call call, const KnownString& digest, const Facts& facts) {
  if (works_for_requests(call.method(), facts)) return true;
  const ir::Graph& graph = call.graph();
  if (offers_digest(graph) || offers_digest(digest.origin.value.graph()) || has_other_purpose(graph)) return false;
  return contains(lower_case(digest.text), "with") || guards_something(graph);
}

// A signature's name, such as `SHA1withRSA`, starts with that of its digest.
void report_digest(const RuleId& rule, Phrases weak, ir::Call call, std::span<const KnownString> names,
                   Context& context) {
  for (const KnownString& name : names) {
    const std::string lower = lower_case(name.text);
    std::string_view digest = trimmed(std::string_view(lower).substr(0, lower.find("with")));
    if (digest.starts_with(kIdentifierPrefix)) digest.remove_prefix(kIdentifierPrefix.size());
    if (!is_among(digest, weak)) continue;
    return report_algorithm(rule, call, name, !needs_strength(call, name, context.facts()), context);
  }
}

void check_digest(ir::Call call, Context& context) {
  const std::vector<KnownString> names = names_given(call, kNamesDigest, context.facts());
  report_digest(kMd5, kMd5Names, call, names, context);
  report_digest(kSha1, kSha1Names, call, names, context);
}

template <const RuleId& kRule>
void check_digest_helper(ir::Call call, Context& context) {
  if (&call.callee().owner() == &context.current_class().top_level()) return;
  const std::string algorithm = &kRule == &kSha1 ? "SHA-1" : contains(call.callee().name(), "2") ? "MD2" : "MD5";
  const KnownString name{algorithm, {call.value()}};
  report_algorithm(kRule, call, name, !needs_strength(call, name, context.facts()), context);
}

// A name for encryption with a password, such as `PBEWithMD5AndDES` or `PBEWithSHA1AndRC4_128`, ends with its cipher.
std::optional<RuleId> rule_against(std::string_view cipher) {
  if (const std::size_t last = cipher.rfind("and"); cipher.starts_with("pbewith") && last != std::string_view::npos) {
    cipher = cipher.substr(last + 3, cipher.find('_', last) - last - 3);
  }
  if (cipher == "des") return kDes;
  if (is_among(cipher, kTripleDesNames)) return kTripleDes;
  return is_among(cipher, kWeakCipherNames) ? std::optional(kWeakCipher) : std::nullopt;
}

bool calls_any(const Class& type, Trait trait, int argument) {
  return std::ranges::any_of(type.methods(), [&](const Method& method) {
    return method.body() != nullptr &&
           method.body()->nodes<ir::Call>().any([&](ir::Call call) { return call.has(trait, argument); });
  });
}

/// What a class does with cryptography beside the call at hand.
struct Company {
  Company(const Class& type, const Facts& /*facts*/)
      : has_cipher(calls_any(type, kNamesCipher, 0)), has_mac(calls_any(type, kAuthenticates, MethodTrait::kWhole)) {}

  bool has_cipher;
  bool has_mac;
};

std::vector<RuleId> rules_against(std::string_view transformation, bool has_mac) {
  const std::vector<std::string_view> parts = split(transformation, "/");
  if (parts.empty()) return {};
  const std::string_view cipher = parts[0];
  const std::string_view padding = parts.size() > 2 ? parts[2] : "";
  // RSA encrypts one block, so its mode means nothing.
  if (cipher == "rsa") return padding == "nopadding" ? std::vector{kRawRsa} : std::vector<RuleId>{};
  std::vector<RuleId> rules;
  if (const auto rule = rule_against(cipher)) rules.push_back(*rule);
  const bool is_block_cipher = cipher == "aes" || cipher.starts_with("aes_") || cipher == "des" || cipher == "desede" ||
                               cipher == "tripledes" || cipher == "blowfish" || cipher == "rc2" || cipher == "sm4";
  if (!is_block_cipher) return rules;
  const std::string_view mode = parts.size() > 1 ? parts[1].substr(0, parts[1].find_first_of("0123456789")) : "ecb";
  if (mode == "ecb") rules.push_back(kEcb);
  if (has_mac) return rules;
  if (mode == "cbc" && !padding.empty() && padding != "nopadding") rules.push_back(kPaddingOracle);
  if (is_among(mode, kUnauthenticatedModes)) rules.push_back(kIntegrity);
  return rules;
}

// Whoever decrypts has to use the cipher that the sender chose.
bool has_no_choice(ir::Call maker, Context& context) {
  return !serves_requests(context.current_class()) && only_decrypts(maker.value(), context.facts());
}

void check_cipher(ir::Call call, Context& context) {
  std::vector<RuleId> reported;
  for (const KnownString& name : names_given(call, kNamesCipher, context.facts())) {
    const std::string transformation = lower_case(name.text);
    for (const RuleId& rule : rules_against(transformation, context.class_analysis<Company>().has_mac)) {
      if (std::ranges::find(reported, rule) != reported.end()) continue;
      reported.push_back(rule);
      // Without padding, ECB is how code gets at the bare block function, to build another mode from it.
      const bool is_bare =
          rule == kEcb && transformation.ends_with("/nopadding") && !serves_requests(context.current_class());
      report_algorithm(rule, call, name,
                       is_bare || offers_cipher(context.current_class()) || has_no_choice(call, context), context);
    }
  }
}

void check_key_generator(ir::Call call, Context& context) {
  // The flaw is reported once, where the key is used, unless the cipher there is simply the key's own.
  const bool is_asked = context.graph().nodes<ir::Call>().any([](ir::Call other) { return other.matches(kAskKey); });
  if (context.class_analysis<Company>().has_cipher && !is_asked) return;
  for (const KnownString& name : names_given(call, kNamesKeyCipher, context.facts())) {
    if (const auto rule = rule_against(lower_case(name.text)))
      return report_algorithm(*rule, call, name, false, context);
  }
}

void check_protocol(ir::Call call, Context& context) {
  const std::vector<KnownString> names = names_given(call, kNamesProtocol, context.facts());
  const auto is_old = [](const KnownString& name) { return is_among(lower_case(name.text), kOldProtocols); };
  const auto old = std::ranges::find_if(names, is_old);
  if (old == names.end()) return;
  // The JDK's own provider takes `SSL` to mean `TLS`. Beside a newer protocol, an old one is a last resort.
  report_algorithm(kOldProtocol, call, *old, lower_case(old->text) == "ssl" || !std::ranges::all_of(names, is_old),
                   context);
}

}  // namespace

void register_weak_algorithm(Registry& registry) {
  registry.detector({kMd5, kSha1})
      .on(kNamesDigest, check_digest)
      .on(kUsesMd5, check_digest_helper<kMd5>)
      .on(kUsesSha1, check_digest_helper<kSha1>);
  registry.detector({kDes, kTripleDes, kWeakCipher, kEcb, kPaddingOracle, kIntegrity, kRawRsa})
      .on(kNamesCipher, check_cipher)
      .on(kNamesKeyCipher, check_key_generator);
  registry.detector({kOldProtocol}).on(kNamesProtocol, check_protocol);
}

}  // namespace jscan::detectors
