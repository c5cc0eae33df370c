#include <algorithm>

#include <jscan/analysis/value_flow.hpp>
#include <jscan/detector.hpp>
#include <jscan/ir/paths.hpp>
#include <jscan/strings.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kZipSlip{"ZIP_SLIP"};

constexpr Trait kNamesEntry{"names-archive-entry"};
constexpr Trait kKeepsPath{"keeps-path"};
constexpr Trait kWritesFile{"writes-file"};
constexpr MethodPattern kStartsWith{"*#startsWith(*)"};
constexpr MethodPattern kSearch{"java.lang.String#contains|indexOf|replace|replaceAll(..)"};
constexpr MethodPattern kMatches{"*#matches|matcher|equals|relativize(*)"};

std::optional<ir::Value> path_made_from(const Arrival& arrival) {
  if (arrival.node.is<ir::Concat>()) return arrival.node.value();
  if (arrival.node.is<ir::ArrayStore>() && arrival.operand == 2) return arrival.node.operand(0);
  const auto call = arrival.node.as<ir::Call>();
  if (!call || !call->has(kKeepsPath)) return std::nullopt;
  return call->is_constructor() ? call->operand(0) : call->value();
}

// `name.startsWith("lib/")` selects entries, and lets `lib/../../x` pass.
bool may_be_check(const Arrival& arrival) {
  const auto call = arrival.node.as<ir::Call>();
  if (!call || call->argument_count() == 0) return false;
  const std::optional<std::string_view> text = call->argument(0).string();
  if (call->matches(kStartsWith)) return !text || contains(*text, "..");
  if (call->matches(kSearch)) return contains(text.value_or(""), "..") || contains(text.value_or(""), "\\.\\.");
  return call->matches(kMatches) && (call->callee().name() != "equals" || !text);
}

bool leads_to(const Arrival& earlier, ir::Value value) {
  if (const auto made = path_made_from(earlier)) return ir::Node(*made) == value;
  if (!earlier.is_followed) return false;
  if (const auto write = earlier.node.as<ir::PutField>())
    return value.field() != nullptr && value.field()->target() == write->target();
  if (const auto call = earlier.node.as<ir::Call>())
    return value.is<ir::Parameter>() && value.id() == earlier.operand && value.method().name() == call->callee().name();
  return value.is<ir::Call>() && value.as<ir::Call>()->callee().name() == earlier.node.method().name();
}

/// The arrivals by which the name got to `last`, in their order.
std::vector<Arrival> way_to(const Arrival& last, const Journey& journey) {
  std::vector<Arrival> way;
  ir::Value value = last.value();
  for (auto at = std::ranges::find(journey.arrivals, last.node, &Arrival::node); at != journey.arrivals.begin();) {
    const Arrival& earlier = *--at;
    if (std::ranges::none_of(ir::sources(value), [&](ir::Value one) { return leads_to(earlier, one); })) continue;
    way.insert(way.begin(), earlier);
    value = earlier.value();
  }
  return way;
}

void check_entry(ir::Call name, Context& context) {
  const Journey journey = journey_of(name.value(), context.facts(), path_made_from);
  const auto write = journey.find([](const Arrival& arrival) { return arrival.has(kWritesFile); });
  if (!write || !journey.is_complete || journey.find(may_be_check)) return;
  // The name may be asked for once to check it, and again to use it.
  const auto is_checked = [&](ir::Call other) {
    return other != name && other.has(kNamesEntry) && other.operand(0).same_as(name.operand(0)) &&
           journey_of(other.value(), context.facts(), path_made_from).find(may_be_check);
  };
  if (context.graph().nodes<ir::Call>().any(is_checked)) return;
  const Report report = context.report(kZipSlip, write->node).as_path();
  report.note(name, "the name is taken from the archive here");
  ir::Node shown = name;
  for (const Arrival& step : way_to(*write, journey)) {
    if (&step.node.graph() == &shown.graph() && step.node.line() == shown.line()) continue;
    shown = step.node;
    report.note(shown, path_made_from(step) ? "it becomes part of a path" : "it is passed on here");
  }
}

}  // namespace

void register_escaping_entry(Registry& registry) { registry.detector({kZipSlip}).on(kNamesEntry, check_entry); }

}  // namespace jscan::detectors
