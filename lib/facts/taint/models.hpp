// The traits of `rules/models/taint_*.toml`, read once for each method that is called.
#pragma once

#include <cstdint>
#include <deque>
#include <unordered_map>
#include <vector>

#include "facts/taint/value.hpp"

namespace jscan::taint {

/// What a library method does with data. `rules/models/taint_flow.toml` explains each.
enum class Action : std::uint8_t {
  kNone,
  kSource,
  kLocalSource,
  kNetworkSource,
  kOpensPage,
  kOpensProcess,
  kCleans,
  kEscapes,
  kDecodes,
  kReplaces,
  kReplacesPattern,
  kKeeps,
  kRecalls,
  kRuns,
  // From here on, the actions of containers.
  kAppends,
  kPrepends,
  kInserts,
  kSets,
  kPuts,
  kComputes,
  kGets,
  kGetsFirst,
  kGetsLast,
  kGetsAny,
  kGetsKey,
  kRemoves,
  kRemovesFirst,
  kRemovesLast,
  kClears,
  kCounts,
  kCopies,
  kAbsorbs,
  kFills,
  kReorders,
  kViews,
  kShares,
  kClones,
  kWraps,
  kIterates,
  kPairs,
  kListsKeys,
  kListsEntries,
  kMaps,
  kComposes,
  // From here on, tests.
  kTestsEquality,
  kTestsMembership,
  kRanks,
  kCompares,
  kTestsElements,
  kTestsPattern,
  kTestsLetters,
  kTestsPrefix,
  kFinds,
};

constexpr bool is_test(Action action) { return action >= Action::kTestsEquality; }
constexpr bool is_of_containers(Action action) { return action >= Action::kAppends && !is_test(action); }

struct SinkOperand {
  const Sink* sink;
  int argument;  ///< As in `MethodTrait`; `kWhole` is every argument.
};

struct Model {
  Action action = Action::kNone;
  int argument = MethodTrait::kWhole;  ///< The operand that the action's trait names.
  Hazards escapes = 0;
  std::vector<SinkOperand> sinks;
};

class Models {
 public:
  const Model& of(const MethodRef& method) {
    if (method.traits().empty()) return none_;
    if (method.id() >= known_.size()) known_.resize(method.id() + 1);
    if (known_[method.id()] == nullptr) known_[method.id()] = &read(method);
    return *known_[method.id()];
  }

  /// False for numbers, truth values, enums and the like, which can break out of nothing.
  bool can_hold_data(const Type& type) {
    if (!type.is_class()) return !type.is_known() || type.is_array();
    return type.resolved() == nullptr || nature_of(*type.resolved()).holds_text;
  }
  /// Do this class's methods compute their results from their operands alone?
  bool carries_data(const Class& type) { return nature_of(type).carries_data; }
  /// Does an argument name what to fetch, and form no part of what is fetched?
  bool hides_arguments(const Class& type) { return nature_of(type).hides_arguments; }

 private:
  struct Nature {
    bool holds_text;
    bool carries_data;
    bool hides_arguments;
  };

  const Model& read(const MethodRef& method);
  Nature nature_of(const Class& type);

  Model none_;
  std::deque<Model> all_;
  std::vector<const Model*> known_;
  std::unordered_map<const Class*, Nature> natures_;
};

constexpr const Sink& sink_of(std::string_view rule) {
  return *std::find_if(std::begin(kSinks), std::end(kSinks), [&](const Sink& sink) { return sink.rule == rule; });
}

/// Is one of its parameters a request?
bool takes_request(const Method& method);

/// Does a web framework call it with a request, and send its result back?
bool handles_requests(const Method& method);

/// The operands of `method` that a web framework fills from the request, one bit for each.
std::uint64_t bound_operands(const Method& method);

}  // namespace jscan::taint
