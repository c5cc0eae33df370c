#include "facts/taint/confinement.hpp"

#include <algorithm>

#include <jscan/ir/paths.hpp>

namespace jscan::taint {
namespace {

constexpr Trait kNormalises{"path-normalises"};
constexpr Trait kConverts{"path-converts"};
constexpr Trait kStarts{"data-starts"};
constexpr Trait kEquals{"data-equals"};
constexpr Trait kEscapesPath{"escapes-path"};
constexpr Trait kTouchesFile{"touches-file"};
constexpr Trait kCarriesData{"carries-data"};
constexpr std::string_view kLookUpVerbs[] = {"find", "get", "lookup"};
constexpr int kMostSteps = 7;
constexpr std::size_t kMostVisits = 200;
constexpr std::size_t kMostGuards = 12;

/// What is done with a path and with those that are made from it.
class PathUses {
 public:
  explicit PathUses(ir::Node path) { visit(path, false, 0); }

  std::vector<ir::Call> tests;     ///< Of its normal form.
  std::vector<ir::Call> accesses;  ///< To the file.

 private:
  // NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
  void visit(ir::Node path, bool is_normal, int steps) {
    if (steps == kMostSteps || ++visits_ > kMostVisits) return;
    for (const ir::Node use : ir::uses_behind_phis(path)) {
      const auto takes = [&](std::size_t position) {
        return std::ranges::any_of(ir::sources(use.operand(position)), [&](ir::Node one) { return one == path; });
      };
      if (use.is<ir::Concat>() && takes(0)) visit(use, is_normal, steps + 1);
      const std::optional<ir::Call> call = use.as<ir::Call>();
      if (!call || (call->is_constructor() && takes(0))) continue;
      const Method* helper = call->target();
      if (call->has(kStarts) || call->has(kEquals)) {
        if (is_normal && !call->is_result_ignored()) tests.push_back(*call);
      } else if (call->has(kNormalises) || call->has(kConverts)) {
        visit(call->is_constructor() ? call->operand(0) : use, is_normal || call->has(kNormalises), steps + 1);
      } else if (call->has(kTouchesFile)) {
        // Behind a phi, a refused path may have been replaced.
        if (call->operands().any([&](ir::Node operand) { return operand == path; })) accesses.push_back(*call);
      } else if (helper != nullptr && helper->is_input() && helper->body() != nullptr) {
        for (std::size_t i = 0; i < call->operand_count(); ++i) {
          if (takes(i)) visit(helper->body()->operand(i), is_normal, steps + 1);
        }
      }
    }
  }

  std::size_t visits_ = 0;
};

/// Is `edge` taken only if one of `tests` holds, or does it depend on a flag that may say so?
bool may_pass(ir::Edge edge, const std::vector<ir::Call>& tests) {
  const std::optional<ir::Condition> condition = edge.condition();
  if (!condition || condition->right.integer() != 0) return false;
  if (condition->left.is<ir::Phi>()) return true;
  return condition->relation == ir::Relation::kNotEqual &&
         std::ranges::any_of(tests, [&](ir::Node test) { return test == condition->left; });
}

/// Can the file be touched although no test has held? Tests in other methods, or that no branch takes, are trusted.
bool evades(ir::Node path, const PathUses& uses, const Facts& facts) {
  const auto is_plain = [&](ir::Call test) {
    return &test.graph() == &path.graph() && test.uses().all([](ir::Node use) { return use.is<ir::Branch>(); });
  };
  if (uses.accesses.empty() || !std::ranges::all_of(uses.tests, is_plain)) return false;
  std::vector<bool> is_seen(path.graph().block_count());
  for (std::vector<ir::Block> open{path.block()}; !open.empty();) {
    const ir::Block block = open.back();
    open.pop_back();
    if (block.nodes<ir::Call>().any([&](ir::Call call) { return std::ranges::count(uses.accesses, call) != 0; }))
      return true;
    if (block.nodes<ir::Call>().any(
            [&](ir::Call call) { return facts.likely_summary(call).has(Behaviour::kNeverReturns); }))
      continue;
    for (const ir::Edge edge : block.out()) {
      if (edge.is_dead() || edge.is_exception() || is_seen[edge.to().id()] || may_pass(edge, uses.tests)) continue;
      is_seen[edge.to().id()] = true;
      open.push_back(edge.to());
    }
  }
  return false;
}

ir::Node path_made_by(ir::Call call) { return call.is_constructor() ? ir::Node(call.operand(0)) : call; }

// It gives an object of the program's or a container's own for a name, and not the name in another form.
bool is_look_up(ir::Call call) {
  const Class* result = call.callee().result().resolved();
  const auto is_verb = [&](std::string_view verb) { return call.callee().name().starts_with(verb); };
  return !call.is_static() && result != nullptr && result->origin() != Class::Origin::kJdk &&
         !result->has(kCarriesData) && std::ranges::any_of(kLookUpVerbs, is_verb);
}

// NOLINTNEXTLINE(misc-no-recursion): a concatenation is no part of itself.
void add_names(ir::Value text, std::vector<ir::Id>& names) {
  names.push_back(text.number());
  const std::optional<ir::Call> call = text.as<ir::Call>();
  if (!text.is<ir::Concat>() && !(call && call->callee().name() == "toString")) return;
  for (const ir::Value piece : pieces_of(text)) add_names(piece, names);
}

void add_arguments(ir::Call call, std::vector<ir::Id>& names) {
  for (std::size_t i = 0; i < call.argument_count(); ++i) add_names(call.argument(i), names);
}

}  // namespace

bool is_confined(ir::Call call, const Facts& facts) {
  const ir::Node path = path_made_by(call);
  bool is_named = false;
  bool is_used = false;
  for (const ir::Node use : path.uses()) {
    if (use != call) (use.is<ir::Call>() && use.as<ir::Call>()->has(kEscapesPath) ? is_named : is_used) = true;
  }
  // `new File(text).getName()` only cuts the folders off. With a folder in front, it is meant to be a file.
  if (is_named && !is_used && !call.argument(0).is<ir::Concat>() && !call.argument(0).is_constant()) return true;
  const PathUses uses(path);
  return !uses.tests.empty() && !evades(path, uses, facts);
}

std::vector<ir::Id> vouched_names(ir::Node place, const Facts& facts, const std::function<bool(ir::Value)>& was_found) {
  std::vector<ir::Id> names;
  for (const ir::Edge guard : ir::guards(place.block(), kMostGuards)) {
    const std::optional<ir::Condition> condition = guard.condition();
    if (!condition || condition->relation != ir::Relation::kNotEqual) continue;
    for (const ir::Value tested : ir::sources(condition->left)) {
      const std::optional<ir::Call> call = tested.as<ir::Call>();
      if (!call) continue;
      if (condition->right.is_null() && is_look_up(*call) && was_found(tested)) add_arguments(*call, names);
      for (ir::Value path : condition->right.is_null() ? ir::List<ir::Value>() : call->operands()) {
        while (path.is_result_of(kNormalises) && path.is<ir::Call>()) path = path.operand(0);
        const std::optional<ir::Call> maker = path.call();
        if (maker && maker->has(kConverts) && is_confined(*maker, facts)) add_arguments(*maker, names);
      }
    }
  }
  return names;
}

std::vector<ir::Value> pieces_of(ir::Value text) {
  const std::optional<ir::Call> call = text.as<ir::Call>();
  if (!text.is<ir::Concat>() && (!call || call->argument_count() != 0)) return {};
  return {text.operands().begin(), text.operands().end()};
}

}  // namespace jscan::taint
