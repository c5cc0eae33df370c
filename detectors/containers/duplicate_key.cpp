#include <map>
#include <set>
#include <tuple>
#include <vector>

#include <jscan/analysis/call_site.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kDuplicateKey{"DUPLICATE_KEY_IN_FACTORY"};
constexpr RuleId kEntryOverwritten{"MAP_ENTRY_OVERWRITTEN"};

constexpr Trait kTakesDistinctElements{"takes-distinct-elements"};
constexpr Trait kTakesPairs{"takes-keys-and-values"};
constexpr MethodPattern kTakesEntries{"java.util.Map#ofEntries"};
constexpr MethodPattern kPut{"java.util.Map+#put(*, *)"};
constexpr std::size_t kMostSlips = 4;

/// Equal for values that are certainly equal.
using Identity = std::tuple<char, std::string_view, std::string_view, std::int64_t>;

Identity identity_of(ir::Value value) {
  if (const auto text = value.string()) return {'s', *text, {}, 0};
  const FieldRef* field = value.field();
  if (field != nullptr && field->target() != nullptr && field->target()->is_static() && field->target()->is_final()) {
    return {'f', field->target()->owner().name(), field->name(), 0};
  }
  if (const auto type = value.class_literal(); type && type->is_class()) return {'c', type->class_name(), {}, 0};
  const auto boxing = producer(value, Trait("wraps-primitive"));
  if (const auto number = boxing ? boxing->argument(0).integer() : std::nullopt)
    return {'n', boxing->callee().owner().name(), {}, *number};
  return {'v', {}, {}, value.number()};
}

// A boxed constant reads better as the constant.
ir::Value shown(ir::Value key) {
  const auto boxing = producer(key, Trait("wraps-primitive"));
  return boxing ? boxing->argument(0) : key;
}

void check_distinct(const std::vector<ir::Value>& keys, ir::Call call, Context& context) {
  std::set<Identity> seen;
  for (const ir::Value key : keys) {
    if (seen.insert(identity_of(key)).second) continue;
    if (!is_expected_to_fail(call, context.facts()))
      context.report(kDuplicateKey, call).with("key", shown(key)).with("callee", call.callee());
    return;
  }
}

std::vector<ir::Value> every_nth_argument(ir::Call call, std::size_t step) {
  std::vector<ir::Value> arguments;
  for (std::size_t at = 0; at < call.argument_count(); at += step) arguments.push_back(call.argument(at));
  return arguments;
}

void check_elements(ir::Call call, Context& context) {
  const bool is_array = call.argument_count() == 1 && call.callee().parameter(0).is_array();
  const auto elements = is_array ? variable_arguments(call) : every_nth_argument(call, 1);
  if (elements) check_distinct(*elements, call, context);
}

void check_pairs(ir::Call call, Context& context) { check_distinct(every_nth_argument(call, 2), call, context); }

void check_entries(ir::Call call, Context& context) {
  std::vector<ir::Value> keys;
  for (const ir::Value entry : variable_arguments(call).value_or(std::vector<ir::Value>())) {
    if (const auto made = producer(entry, "java.util.Map#entry(*, *)")) keys.push_back(made->argument(0));
  }
  check_distinct(keys, call, context);
}

// Might the call read `map`, which it is not given?
bool may_look_at_map(ir::Call call) {
  return call.callee().owner().origin() != Class::Origin::kJdk && !call.is_constructor();
}

/// For each `put` that replaces what an earlier one of its block stored unseen: that earlier one.
struct Overwrites {
  Overwrites(const ir::Graph& graph, const Facts& /*facts*/) {
    std::map<Identity, ir::Call> stored;  // The puts on one map, in one block.
    for (const ir::Call call : graph.nodes<ir::Call>()) {
      const bool is_put = call.matches(kPut) && !call.is_static() && call.is_result_ignored() && !may_look_at_map(call);
      if (!stored.empty() && ends_run(call, is_put, stored.begin()->second)) stored.clear();
      if (!is_put) continue;
      const auto [earlier, is_new] = stored.emplace(identity_of(call.argument(0)), call);
      if (!is_new) replaced.emplace(call.id(), earlier->second);
    }
  }

  static bool ends_run(ir::Call call, bool is_put, ir::Call earlier) {
    const ir::Value map = earlier.operand(0);
    if (is_put) return call.block() != earlier.block() || !is_same_map(call.operand(0), map);
    return may_look_at_map(call) || call.operands().any([&](ir::Value operand) { return is_same_place(operand, map); });
  }

  // A field that is not final may have been given another map in between.
  static bool is_same_map(ir::Value left, ir::Value right) {
    const Field* field = left.field() != nullptr ? left.field()->target() : nullptr;
    return left.same_as(right) || (field != nullptr && field->is_final() && is_same_place(left, right));
  }

  std::map<ir::Id, ir::Call> replaced;
};

void check_put(ir::Call call, Context& context) {
  const auto& replaced = context.analysis<Overwrites>().replaced;
  const auto earlier = replaced.find(call.id());
  if (earlier == replaced.end()) return;
  // Behind the interface there may be a map that keeps every value.
  const Class* type = initial_value(call.operand(0), context.facts()).type().resolved();
  const Method* put = type != nullptr ? type->find_method("put", call.callee().descriptor()) : nullptr;
  if (put != nullptr && put->owner().origin() != Class::Origin::kJdk) return;
  const bool is_harmless = identity_of(earlier->second.argument(1)) == identity_of(call.argument(1));
  // Many in one method are a table taken from elsewhere, in which the last entry is meant to win.
  const bool is_habit = replaced.size() > kMostSlips;
  context.report(kEntryOverwritten, call)
      .with("key", shown(call.argument(0)))
      .with("map", call.operand(0))
      .note(earlier->second, "the first value is put here")
      .confidence(is_harmless || is_habit ? Confidence::kLow : Confidence::kMedium);
}

}  // namespace

void register_duplicate_key(Registry& registry) {
  registry.detector({kDuplicateKey})
      .on(kTakesDistinctElements, check_elements)
      .on(kTakesPairs, check_pairs)
      .on(kTakesEntries, check_entries);
  registry.detector({kEntryOverwritten}).on(kPut, check_put);
}

}  // namespace jscan::detectors
