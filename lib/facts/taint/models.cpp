#include "facts/taint/models.hpp"

#include <utility>

namespace jscan::taint {
namespace {

constexpr Trait kHoldsNoText{"holds-no-text"};
constexpr Trait kHidesArguments{"hides-arguments"};
constexpr Trait kCarriesData{"carries-data"};
constexpr Trait kBindsParameter{"binds-request-parameter"};
constexpr Trait kLeavesBinding{"leaves-binding"};
constexpr Trait kIsRequest{"is-request"};
constexpr Trait kHandlesRequests{"handles-requests"};

// Of two that a method has, the earlier counts.
constexpr std::pair<Trait, Action> kActions[] = {
    {Trait("untrusted"), Action::kSource},
    {Trait("network-data"), Action::kNetworkSource},
    {Trait("local-data"), Action::kLocalSource},
    {Trait("opens-page"), Action::kOpensPage},
    {Trait("opens-process"), Action::kOpensProcess},
    {Trait("data-cleans"), Action::kCleans},
    {Trait("data-decodes"), Action::kDecodes},
    {Trait("data-replaces"), Action::kReplaces},
    {Trait("data-replaces-pattern"), Action::kReplacesPattern},
    {Trait("data-keeps"), Action::kKeeps},
    {Trait("data-recalls"), Action::kRecalls},
    {Trait("runs-receiver"), Action::kRuns},
    {Trait("data-appends"), Action::kAppends},
    {Trait("data-prepends"), Action::kPrepends},
    {Trait("data-inserts"), Action::kInserts},
    {Trait("data-sets"), Action::kSets},
    {Trait("data-puts"), Action::kPuts},
    {Trait("data-computes"), Action::kComputes},
    {Trait("data-gets"), Action::kGets},
    {Trait("data-gets-first"), Action::kGetsFirst},
    {Trait("data-gets-last"), Action::kGetsLast},
    {Trait("data-gets-any"), Action::kGetsAny},
    {Trait("data-gets-key"), Action::kGetsKey},
    {Trait("data-removes"), Action::kRemoves},
    {Trait("data-removes-first"), Action::kRemovesFirst},
    {Trait("data-removes-last"), Action::kRemovesLast},
    {Trait("data-clears"), Action::kClears},
    {Trait("data-counts"), Action::kCounts},
    {Trait("data-copies"), Action::kCopies},
    {Trait("data-absorbs"), Action::kAbsorbs},
    {Trait("data-fills"), Action::kFills},
    {Trait("data-reorders"), Action::kReorders},
    {Trait("data-views"), Action::kViews},
    {Trait("data-shares"), Action::kShares},
    {Trait("data-clones"), Action::kClones},
    {Trait("data-iterates"), Action::kIterates},
    {Trait("data-wraps"), Action::kWraps},
    {Trait("data-pairs"), Action::kPairs},
    {Trait("data-lists-keys"), Action::kListsKeys},
    {Trait("data-lists-entries"), Action::kListsEntries},
    {Trait("data-maps"), Action::kMaps},
    {Trait("data-composes"), Action::kComposes},
    {Trait("data-equals"), Action::kTestsEquality},
    {Trait("data-listed"), Action::kTestsMembership},
    {Trait("data-ranks"), Action::kRanks},
    {Trait("data-compares"), Action::kCompares},
    {Trait("data-tests-elements"), Action::kTestsElements},
    {Trait("data-matches"), Action::kTestsPattern},
    {Trait("data-is-plain"), Action::kTestsLetters},
    {Trait("data-starts"), Action::kTestsPrefix},
    {Trait("data-finds"), Action::kFinds},
};

constexpr std::pair<Trait, Hazards> kEscapes[] = {
    {Trait("escapes-sql"), bit_of(Hazard::kSql) | kBare},
    {Trait("escapes-command"), bit_of(Hazard::kCommand)},
    {Trait("escapes-path"), kPathHazards},
    {Trait("escapes-ldap"), bit_of(Hazard::kLdap)},
    {Trait("escapes-xpath"), bit_of(Hazard::kXpath) | kQuoted},
    {Trait("escapes-markup"), bit_of(Hazard::kMarkup) | kQuoted},
    {Trait("escapes-line"), bit_of(Hazard::kLine)},
    {Trait("escapes-url"), bit_of(Hazard::kUrl)},
    {Trait("escapes-trust"), bit_of(Hazard::kTrust)},
    {Trait("escapes-code"), bit_of(Hazard::kCode)},
    {Trait("escapes-pattern"), bit_of(Hazard::kPattern)},
};

constexpr auto kSinkTraits = [] {
  std::array<std::uint32_t, std::size(kSinks)> ids{};
  for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = Trait(kSinks[i].rule).id();
  return ids;
}();

bool has_trait(const Annotation& annotation, const Method& method, Trait trait) {
  return Type::of_name(annotation.type, method.owner().loader()).has(trait);
}

}  // namespace

const Model& Models::read(const MethodRef& method) {
  Model model;
  std::size_t best = std::size(kActions);
  for (const MethodTrait& mine : method.traits()) {
    for (std::size_t i = 0; i < best; ++i) {
      if (kActions[i].first != mine.trait) continue;
      best = i;
      model.action = kActions[i].second;
      model.argument = mine.argument;
    }
    for (const auto& [trait, hazards] : kEscapes) {
      if (trait == mine.trait) model.escapes |= hazards;
    }
    for (std::size_t i = 0; i < kSinkTraits.size(); ++i) {
      if (kSinkTraits[i] == mine.trait.id()) model.sinks.push_back({&kSinks[i], mine.argument});
    }
  }
  // Hibernate's sessions are entity managers too.
  std::ranges::sort(model.sinks, std::greater(), &SinkOperand::sink);
  const auto is_same_flaw = [](const SinkOperand& one, const SinkOperand& other) {
    return one.sink->hazard == other.sink->hazard && one.argument == other.argument;
  };
  model.sinks.erase(std::unique(model.sinks.begin(), model.sinks.end(), is_same_flaw), model.sinks.end());
  if (model.escapes != 0 && model.action != Action::kSource) model.action = Action::kEscapes;
  return model.action == Action::kNone && model.sinks.empty() ? none_ : all_.emplace_back(std::move(model));
}

Models::Nature Models::nature_of(const Class& type) {
  const auto [entry, is_new] = natures_.try_emplace(&type);
  if (is_new) entry->second = {!type.has(kHoldsNoText), type.has(kCarriesData), type.has(kHidesArguments)};
  return entry->second;
}

bool takes_request(const Method& method) {
  for (std::size_t i = 0; i < method.parameter_count(); ++i) {
    if (method.parameter(i).has(kIsRequest)) return true;
  }
  return false;
}

bool handles_requests(const Method& method) {
  return std::any_of(method.annotations().begin(), method.annotations().end(), [&](const Annotation& annotation) {
    return annotation.is_visible && annotation.target == Annotation::Target::kDeclaration &&
           has_trait(annotation, method, kHandlesRequests);
  });
}

std::uint64_t bound_operands(const Method& method) {
  constexpr std::size_t kBits = 63;
  std::uint64_t bound = 0;
  std::uint64_t annotated = 0;
  const bool is_handler = handles_requests(method);
  for (const Annotation& annotation : method.annotations()) {
    if (!annotation.is_visible || annotation.target != Annotation::Target::kParameter || annotation.index >= kBits)
      continue;
    if (has_trait(annotation, method, kBindsParameter)) {
      bound |= 1ULL << annotation.index;
    } else if (is_handler && !has_trait(annotation, method, kLeavesBinding)) {
      annotated |= 1ULL << annotation.index;
    }
  }
  // A handler's plain parameters are bound too: strings by their name, and the application's classes as forms.
  for (std::size_t i = 0; is_handler && i < std::min(method.parameter_count(), kBits); ++i) {
    const Type type = method.parameter(i).is_array() ? method.parameter(i).element() : method.parameter(i);
    const Class* form = type.resolved();
    if (type.is("java.lang.String") || (form != nullptr && form->is_input() && !form->is_interface())) {
      bound |= (1ULL << i) & ~annotated;
    }
  }
  return method.is_static() ? bound : bound << 1U;
}

}  // namespace jscan::taint
