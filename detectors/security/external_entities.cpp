#include <algorithm>

#include <jscan/analysis/call_site.hpp>
#include <jscan/analysis/value_flow.hpp>
#include <jscan/detector.hpp>
#include <jscan/ir/paths.hpp>

#include "truth.hpp"

namespace jscan::detectors {
namespace {

// The trait that marks the document among a call's arguments is spelt like the rule.
constexpr RuleId kDocument{"XXE_DOCUMENT"};
constexpr RuleId kSaxParser{"XXE_SAXPARSER"};
constexpr RuleId kXmlReader{"XXE_XMLREADER"};
constexpr RuleId kStreamReader{"XXE_XMLSTREAMREADER"};
constexpr RuleId kXpath{"XXE_XPATH"};
constexpr RuleId kTransformed{"XXE_DTD_TRANSFORM_FACTORY"};
constexpr RuleId kStylesheet{"XXE_XSLT_TRANSFORM_FACTORY"};
constexpr RuleId kSchema{"XXE_SCHEMA_FACTORY"};
constexpr RuleId kValidator{"XXE_VALIDATOR"};

constexpr Trait kMakesFactory{"makes-xml-factory"};
constexpr Trait kMakesParser{"makes-xml-parser"};
constexpr Trait kSetsOption{"sets-xml-option"};
constexpr Trait kSetsResolver{"sets-xml-resolver"};
constexpr Trait kOpensOwnFile{"opens-own-file"};
constexpr Trait kOpensAddress{"opens-address"};
constexpr Trait kMakesAddress{"makes-address"};
constexpr Trait kWritesXml{"writes-xml"};
constexpr Trait kReadsDeclaration{"reads-xml-declaration"};
constexpr Trait kHoldsXmlText{"holds-xml-text"};
constexpr int kDeepest = 4;
constexpr std::size_t kMostDocuments = 8;

/// An option that keeps external entities out. One without a value takes a list of protocols.
struct Safeguard {
  std::string_view suffix;
  std::optional<bool> value;
};

constexpr Safeguard kSafeguards[] = {
    {"/disallow-doctype-decl", true},         {"/secure-processing", true}, {"/external-general-entities", false},
    {".isSupportingExternalEntities", false}, {".supportDTD", false},       {"/accessExternalDTD", std::nullopt},
    {"jdk.xml.dtd.support", std::nullopt},
};

bool may_harden(ir::Call setter, const Facts& facts) {
  const std::optional<bool> truth = truth_of(setter.argument(1));
  const std::optional<std::string_view> text = setter.argument(1).string();
  return std::ranges::any_of(origins_of(setter.argument(0), facts), [&](const Origin& option) {
    const std::optional<std::string_view> name = option.value.string();
    return !name || std::ranges::any_of(kSafeguards, [&](const Safeguard& safeguard) {
      if (!name->ends_with(safeguard.suffix)) return false;
      return safeguard.value ? truth.value_or(*safeguard.value) == *safeguard.value : text != "all" && text != "allow";
    });
  });
}

bool may_be_hardened(ir::Value object, ir::Call use, const Facts& facts) {
  const Journey journey = journey_of(object, facts);
  return !journey.is_complete || journey.find([&](const Arrival& arrival) {
    // An option that is set afterwards comes too late.
    const bool is_late = &arrival.node.graph() == &use.graph() && use.dominates(arrival.node);
    if (is_late) return false;
    if (arrival.escapes() || arrival.has(kSetsResolver)) return true;
    return arrival.has(kSetsOption) && may_harden(*arrival.node.as<ir::Call>(), facts);
  });
}

/// The call that made the factory behind the receiver of `use`, if nothing on the way from there is hardened.
std::optional<ir::Call> open_factory(ir::Call use, const Facts& facts, int depth = 0) {
  const std::vector<Origin> origins = origins_of(use.operand(0), facts);
  const auto maker = origins.size() == 1 && depth < kDeepest ? origins[0].value.as<ir::Call>() : std::nullopt;
  if (!maker || !(maker->has(kMakesFactory) || maker->has(kMakesParser))) return std::nullopt;
  if (may_be_hardened(origins[0].value, use, facts)) return std::nullopt;
  return maker->has(kMakesFactory) ? maker : open_factory(*maker, facts, depth + 1);
}

bool resolves_entities(ir::Value handler, const Facts& facts) {
  return std::ranges::any_of(origins_of(handler, facts), [](const Origin& origin) {
    const Class* type = origin.value.type().resolved();
    const Method* resolver = type != nullptr ? type->find_method("resolveEntity") : nullptr;
    return resolver == nullptr || resolver->owner().origin() != Class::Origin::kJdk;
  });
}

/// A `Source` may be a tree that is parsed already, or bring a parser of its own.
bool is_text(ir::Value source, ir::Call use, const Facts& facts) {
  const auto shows_other_kind = [&](ir::Edge guard) {
    const std::optional<ir::Condition> condition = guard.condition();
    const auto test = condition ? condition->left.as<ir::InstanceOf>() : std::nullopt;
    return test && condition->relation == ir::Relation::kNotEqual && test->operand(0).same_as(source) &&
           !test->type().has(kHoldsXmlText);
  };
  return std::ranges::none_of(ir::guards(use.block()), shows_other_kind) &&
         std::ranges::any_of(origins_of(source, facts),
                             [](const Origin& origin) { return origin.value.type().has(kHoldsXmlText); });
}

/// A `URL` that is not seen to be made from text mostly stands for a resource of the class path.
bool is_remote(ir::Value address, const Facts& facts, int depth = 0) {
  return address.type().is_a("java.net.HttpURLConnection") ||
         std::ranges::any_of(origins_of(address, facts), [&](const Origin& origin) {
           const auto call = origin.value.call();
           if (call && call->has(kOpensAddress))
             return depth < kDeepest && is_remote(call->operand(0), facts, depth + 1);
           return call && call->has(kMakesAddress);
         });
}

/// Is it a literal, a resource or a file, and so likely to be the program's own?
bool is_own(ir::Value document, const Facts& facts, int depth = 0) {
  const std::vector<Origin> origins = origins_of(document, facts);
  return origins.size() <= kMostDocuments && std::ranges::all_of(origins, [&](const Origin& origin) {
           const ir::Value value = origin.value;
           if (value.is_constant() || value.type().is("java.io.File")) return true;
           // Nothing calls it.
           if (value.is<ir::Parameter>()) return value.method().is_private() && !value.method().is_lambda_body();
           const auto call = value.call();
           if (!call || call->has(kOpensOwnFile)) return call.has_value();
           if (call->has(kOpensAddress)) return !is_remote(call->operand(0), facts);
           const bool wraps = call->is_constructor() && call->argument_count() > 0 && depth < kDeepest;
           return wraps && is_own(call->argument(0), facts, depth + 1);
         });
}

bool writes_document(const ir::Graph& graph) {
  return graph.nodes<ir::Call>().any([](ir::Call call) { return call.has(kWritesXml); }) ||
         graph.nodes<ir::Constant>().any(
             [](ir::Constant literal) { return literal.value().string().value_or("").starts_with("<?xml"); });
}

// A reader of a stream looks no further than the declaration until it is told to.
bool reads_only_declaration(ir::Call call) {
  return !call.uses().empty() &&
         call.uses().all([](ir::Node use) { return use.is<ir::Call>() && use.as<ir::Call>()->has(kReadsDeclaration); });
}

template <const RuleId& kRule>
void check_parse(ir::Call call, Context& context) {
  const Facts& facts = context.facts();
  const auto document = argument_with(call, Trait(kRule.text()));
  if (!document || call.is_static() || reads_only_declaration(call)) return;
  if (call.callee().parameter(0).is("javax.xml.transform.Source") && !is_text(*document, call, facts)) return;
  if (&kRule == &kSaxParser && resolves_entities(call.argument(1), facts)) return;
  // XPath parses with a parser of its own, which cannot be configured.
  const auto factory = &kRule == &kXpath ? std::nullopt : open_factory(call, facts);
  if (!factory && &kRule != &kXpath) return;
  const Report report = context.report(kRule, call).with("callee", call.callee());
  if (factory) report.note(*factory, "made here, and never told to refuse them");
  if (is_own(*document, facts) || writes_document(call.graph())) report.confidence(Confidence::kLow);
}

template <const RuleId&... kRules>
void subscribe(Registry& registry) {
  (registry.detector({kRules}).on(Trait(kRules.text()), check_parse<kRules>), ...);
}

}  // namespace

void register_external_entities(Registry& registry) {
  subscribe<kDocument, kSaxParser, kXmlReader, kStreamReader, kXpath, kTransformed, kStylesheet, kSchema, kValidator>(
      registry);
}

}  // namespace jscan::detectors
