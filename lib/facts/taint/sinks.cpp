// What arrives at a sink, and whether it counts there.
#include <jscan/analysis/call_site.hpp>
#include <jscan/ir/paths.hpp>
#include <jscan/strings.hpp>

#include "facts/taint/frame.hpp"

namespace jscan::taint {
namespace {

constexpr Trait kSetsHeader{"sets-response-header"};
constexpr Trait kAsksForRoot{"asks-for-root"};
constexpr Trait kConverts{"path-converts"};
constexpr Trait kStartsPath{"starts-path"};

/// A dependency formats, logs and loads classes by its own rules, which are taken to be safe.
bool counts_in_dependencies(const Sink& sink) {
  return reports_unknown_origin(sink) || sink.hazard == Hazard::kPath || sink.hazard == Hazard::kObject ||
         sink.needs_page;
}

/// Is `method` that sink itself, or another form of it in the class that implements it?
bool implements(const Method& method, const Invocation& call, const SinkOperand& operand) {
  if (method.name() != call.callee.name() || operand.sink->needs_page) return false;
  if (method.reference().has(Trait(operand.sink->rule), operand.argument)) return true;
  return call.is_written && call.has_receiver && call.place.operand(0).is_this() && !method.is_constructor();
}

/// Is the first argument joined to more: here, or wherever the path is used?
bool names_folder(ir::Call call) {
  if (!call.has(kStartsPath)) return false;
  if (call.argument_count() == 2 && call.argument(1).type().is("java.lang.String")) return true;
  if (const auto more = variable_arguments(call); more && !more->empty()) return true;
  const ir::Value path = call.is_constructor() ? call.operand(0) : call.value();
  return std::ranges::any_of(ir::uses_behind_phis(path), [&](ir::Node use) {
    return use != call && use.is<ir::Call>() && use.as<ir::Call>()->has(kConverts) &&
           use.as<ir::Call>()->argument_count() != 0;
  });
}

}  // namespace

void Frame::reach(const Sink& sink, ir::Node place, const Taint& taint) {
  if (graph_.method().is_input()) return solver_.reach(sink, place, taint);
  if ((taint.untrusted & bit_of(sink.hazard)) == 0 || !counts_in_dependencies(sink)) return;
  const auto is_same = [&](const auto& known) { return known.first->hazard == sink.hazard; };
  if (std::ranges::none_of(outcome_.sinks, is_same)) outcome_.sinks.emplace_back(&sink, taint.known());
}

Taint Frame::arriving(const Invocation& call, const SinkOperand& operand) {
  const auto& [sink, argument] = operand;
  Taint taint =
      argument == MethodTrait::kWhole ? shown(call.place, call.arguments()) : shown(call.place, call.operand(argument));
  // A bean that was filled on the way here takes its fields into the session.
  if (const Value kept = call.operand(1); sink == &sink_of("TRUST_BOUNDARY_VIOLATION") && class_of(kept) != nullptr)
    taint.add(state_.heap.held_by({&kept, 1}));
  // Only someone outside should not choose the folder that a command runs in.
  if (argument >= 0 && std::cmp_less(argument, call.callee.parameter_count()) &&
      call.callee.parameter(argument).is("java.io.File")) {
    taint.local = taint.unknown = 0;
  }
  // A setting that names a folder for other files is no way out of one.
  if (sink->hazard == Hazard::kPath && taint.local != 0 && call.is_written &&
      names_folder(*call.place.as<ir::Call>()) &&
      (shown(call.place, call.arguments().subspan(1)).local & kPlaceHazards) == 0)
    taint.local = 0;
  if (taint.untrusted == 0) return taint;
  if (sink->hazard == Hazard::kPath) {
    const auto asks_for_root = [](ir::Call other) { return other.has(kAsksForRoot); };
    if (call.callee.has(kStartsPath) && (state_.heap.content(call.operand(0)).untrusted & kRooted) != 0 &&
        !graph_.nodes<ir::Call>().any(asks_for_root))
      taint.revive(kRooted, bit_of(Hazard::kPath));
    if (call.is_written && is_vouched_for(*call.place.as<ir::Call>())) taint.doubt(kPathHazards);
  }
  // A `URL` that was not made from the data was looked up with it.
  if (sink->hazard == Hazard::kUrl && argument == MethodTrait::kReceiver && (taint.spliced & bit_of(Hazard::kUrl)) == 0)
    taint.doubt(bit_of(Hazard::kUrl));
  // A protocol of remote calls names the classes of its objects, and a peer the patterns that it asks for.
  if ((sink == &sink_of("UNSAFE_REFLECTION") || sink->hazard == Hazard::kPattern) && !taint.is_requested)
    taint.doubt(bit_of(sink->hazard));
  return taint;
}

void Frame::check_sinks(const Invocation& call, const Model& model) {
  for (const SinkOperand& operand : model.sinks) {
    // The implementation of a sink is reported where it is called.
    if (implements(graph_.method(), call, operand)) continue;
    if (operand.sink->needs_page && !state_.heap.content(call.receiver()).is_page) continue;
    reach(*operand.sink, call.place, arriving(call, operand));
  }
  if (!model.sinks.empty() && call.callee.has(kSetsHeader) && lower_case(call.operand(0).constant.text) == "location")
    reach(sink_of("UNVALIDATED_REDIRECT"), call.place, shown(call.place, call.operand(1)));
}

}  // namespace jscan::taint
