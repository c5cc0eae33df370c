// Where untrusted data goes in the whole program. `docs/security.md` describes the analysis and its models.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <jscan/facts.hpp>
#include <jscan/ir.hpp>

namespace jscan {

/// What data can break out of. A sanitiser is good for some of these.
enum class Hazard : std::uint8_t {
  kSql,
  kCommand,
  kPath,
  kLdap,
  kXpath,
  kMarkup,
  kLine,
  kUrl,
  kTrust,
  kObject,
  kCode,
  kPattern,
};

/// A kind of operand that must be trusted. The trait that marks one in `rules/models/` is spelt like its rule.
struct Sink {
  std::string_view rule;
  Hazard hazard;
  bool needs_page = false;  ///< It is a sink only on a writer or a stream of an HTTP response.
};

inline constexpr Sink kSinks[] = {
    {"SQL_INJECTION_JDBC", Hazard::kSql},
    {"SQL_INJECTION_JPA", Hazard::kSql},
    {"SQL_INJECTION_JDO", Hazard::kSql},
    {"SQL_INJECTION_HIBERNATE", Hazard::kSql},
    {"SQL_INJECTION_SPRING_JDBC", Hazard::kSql},
    {"COMMAND_INJECTION", Hazard::kCommand},
    {"PATH_TRAVERSAL_IN", Hazard::kPath},
    {"PATH_TRAVERSAL_OUT", Hazard::kPath},
    {"REQUESTDISPATCHER_FILE_DISCLOSURE", Hazard::kPath},
    {"LDAP_INJECTION", Hazard::kLdap},
    {"XPATH_INJECTION", Hazard::kXpath},
    {"XSS_SERVLET", Hazard::kMarkup, true},
    {"XSS_JSP_PRINT", Hazard::kMarkup},
    {"XSS_REQUEST_PARAMETER_TO_SEND_ERROR", Hazard::kMarkup},
    {"HTTP_RESPONSE_SPLITTING", Hazard::kLine},
    {"CRLF_INJECTION_LOGS", Hazard::kLine},
    {"UNVALIDATED_REDIRECT", Hazard::kUrl},
    {"SPRING_UNVALIDATED_REDIRECT", Hazard::kUrl},
    {"URLCONNECTION_SSRF", Hazard::kUrl},
    {"TRUST_BOUNDARY_VIOLATION", Hazard::kTrust},
    {"EXTERNAL_CONFIG_CONTROL", Hazard::kTrust},
    {"OBJECT_DESERIALIZATION", Hazard::kObject},
    {"XML_DECODER", Hazard::kObject},
    {"SCRIPT_ENGINE_INJECTION", Hazard::kCode},
    {"SPEL_INJECTION", Hazard::kCode},
    {"EL_INJECTION", Hazard::kCode},
    {"GROOVY_SHELL", Hazard::kCode},
    {"MALICIOUS_XSLT", Hazard::kCode},
    {"JNDI_INJECTION", Hazard::kCode},
    {"UNSAFE_REFLECTION", Hazard::kCode},
    {"FORMAT_STRING_MANIPULATION", Hazard::kCode},
    {"REGEX_INJECTION", Hazard::kPattern},
};

/// One stop on the way from a source to a sink.
struct FlowStep {
  enum class Kind : std::uint8_t { kSource, kPassed, kReturned, kJoined, kStored, kLoaded };

  ir::Node place;
  Kind kind;
};

/// Data that reaches a sink.
struct Flow {
  /// From the least to the most alarming.
  enum class Origin : std::uint8_t {
    kUnknown,
    kLocal,    ///< The environment, a file, the console or a database.
    kSpliced,  ///< Local data that stands inside the syntax of a query, a command line or a page.
    kRemote,
  };

  const Sink* sink;
  ir::Node place;  ///< In the inputs. For a sink in a dependency, the call that leads there.
  Origin origin;
  std::vector<FlowStep> path;  ///< Starts at the source. Empty if the origin is unknown.
};

/// Ask for it with `facts.get<TaintFlows>()`.
class TaintFlows {
 public:
  explicit TaintFlows(const Facts& facts);

  /// One for each sink that is reached, in an order that depends only on the input.
  std::span<const Flow> flows() const { return flows_; }

 private:
  std::vector<Flow> flows_;
};

/// Does a method of its top-level class take a request, or does a web framework call one with the parts of a request?
bool serves_requests(const Class& type);

/// Do operations on constants make the last argument `false` on every path? It interprets code, so ask sparingly.
bool always_passes_false(ir::Call call, const Facts& facts);

/// The strings that `value` is known to be on some path: through locals, helpers, operations on constants, the
/// arguments of direct callers and `.properties` resources of the input. It interprets code, so ask sparingly.
std::vector<std::string> possible_strings(ir::Value value, const Facts& facts);

}  // namespace jscan
