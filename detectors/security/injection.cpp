#include <algorithm>
#include <set>
#include <utility>

#include <jscan/analysis/taint.hpp>
#include <jscan/detector.hpp>
#include <jscan/ir/paths.hpp>

namespace jscan::detectors {
namespace {

constexpr RuleId kExecute{"SQL_NONCONSTANT_STRING_PASSED_TO_EXECUTE"};
constexpr RuleId kPrepare{"SQL_PREPARED_STATEMENT_GENERATED_FROM_NONCONSTANT_STRING"};
constexpr RuleId kServletWriter{"XSS_REQUEST_PARAMETER_TO_SERVLET_WRITER"};
constexpr RuleId kJspWriter{"XSS_REQUEST_PARAMETER_TO_JSP_WRITER"};
constexpr RuleId kCookie{"HRS_REQUEST_PARAMETER_TO_COOKIE"};
constexpr RuleId kHeader{"HRS_REQUEST_PARAMETER_TO_HTTP_HEADER"};
constexpr RuleId kAbsolutePath{"PT_ABSOLUTE_PATH_TRAVERSAL"};
constexpr RuleId kRelativePath{"PT_RELATIVE_PATH_TRAVERSAL"};
constexpr MethodPattern kSendError{"*#sendError(int, ..)"};
constexpr MethodPattern kSetContentType{"*#setContentType(java.lang.String)"};
constexpr MethodPattern kOpenBody{"*#getInputStream|getReader()"};
constexpr MethodPattern kMeasure{"*#length|isEmpty|isBlank|isNotEmpty|isNotBlank|hasText|hasLength"};
constexpr Trait kNamesRoute{"names-route"};
constexpr std::size_t kMostClasses = 5;
constexpr std::size_t kFewestRouterClasses = 3;
constexpr std::size_t kLongestShortPath = 10;

const MethodRef* callee_of(const Flow& flow) {
  const std::optional<ir::Call> call = flow.place.as<ir::Call>();
  return call ? &call->callee() : nullptr;
}

/// Does something stand before the data in the path that `flow` opens?
bool has_base_folder(const Flow& flow, const MethodRef& callee) {
  const auto is_join = [](const FlowStep& step) { return step.kind == FlowStep::Kind::kJoined; };
  const bool takes_parts = callee.parameter_count() > 1 && callee.parameter(1).is("java.lang.String");
  const bool has_more = flow.place.operand_count() == 2 && flow.place.operand(1).is<ir::NewArray>() &&
                        flow.place.operand(1).operand(0).integer() != 0;
  return takes_parts || has_more || callee.name() == "resolve" ||
         std::any_of(flow.path.begin(), flow.path.end(), is_join);
}

/// The pattern of SpotBugs that describes the same flaw.
std::optional<RuleId> spotbugs_twin(const Flow& flow) {
  const std::string_view rule = flow.sink->rule;
  if (rule == "XSS_SERVLET") return kServletWriter;
  if (rule == "XSS_JSP_PRINT") return kJspWriter;
  if (rule == "UNVALIDATED_REDIRECT") return kHeader;
  const MethodRef* callee = callee_of(flow);
  if (callee == nullptr) return std::nullopt;
  if (rule == "SQL_INJECTION_JDBC") return callee->name().starts_with("prepare") ? kPrepare : kExecute;
  if (rule == "HTTP_RESPONSE_SPLITTING") return callee->owner().name().ends_with("/Cookie") ? kCookie : kHeader;
  if (rule.starts_with("PATH_TRAVERSAL")) return has_base_folder(flow, *callee) ? kRelativePath : kAbsolutePath;
  return std::nullopt;
}

std::string_view text_of(const FlowStep& step) {
  switch (step.kind) {
    case FlowStep::Kind::kSource:
      return "untrusted data enters as {source}";
    case FlowStep::Kind::kPassed:
      return "it is passed on in this call";
    case FlowStep::Kind::kReturned:
      return "it comes back from this call";
    case FlowStep::Kind::kJoined:
      return "it becomes part of a larger value";
    case FlowStep::Kind::kStored:
      return "it is kept here";
    case FlowStep::Kind::kLoaded:
      return "it is read back here";
  }
  return {};
}

/// Does `place` run only if a call has passed a text that `place` takes, or has found something under it?
bool is_guarded(ir::Node place) {
  return std::ranges::any_of(ir::guards(place.block()), [&](ir::Edge guard) {
    const std::optional<ir::Condition> test = guard.condition();
    if (!test || !test->left.is<ir::Call>() || test->left.is_result_of(kMeasure)) return false;
    return test->left.operands().any([&](ir::Value tested) {
      return !tested.is_constant() && tested.type().is("java.lang.String") &&
             place.operands().any([&](ir::Value taken) { return taken.same_as(tested); });
    });
  });
}

/// A test that the analysis does not understand, on a long way through a framework, is mostly there to stop the data.
bool is_far_fetched(const Flow& flow) {
  if (!is_guarded(flow.place) && std::ranges::none_of(flow.path, is_guarded, &FlowStep::place)) return false;
  std::set<const Class*> classes{&flow.place.method().owner().top_level()};
  for (const FlowStep& step : flow.path) {
    if (step.place.method().is_input()) classes.insert(&step.place.method().owner().top_level());
  }
  // A router takes the request's path apart, and goes on with what its configuration has for it.
  const bool is_routed = flow.path.front().place.value().is_result_of(kNamesRoute) &&
                         flow.path.size() > kLongestShortPath && classes.size() >= kFewestRouterClasses;
  return is_routed || classes.size() > kMostClasses;
}

/// A setting that a class reads as it loads is part of the program's set-up.
bool is_set_up(const Flow& flow) {
  const auto is_at_start = [](const FlowStep& step) { return step.place.method().is_static_initialiser(); };
  return flow.origin == Flow::Origin::kSpliced && std::ranges::any_of(flow.path, is_at_start);
}

/// What is written after `sendError` does not reach the browser.
bool follows_error_page(const Flow& flow) {
  return flow.sink->rule == "XSS_SERVLET" && std::ranges::any_of(flow.path, [](const FlowStep& step) {
           return step.place.graph().nodes<ir::Call>().any([&](ir::Call call) {
             return call.matches(kSendError) && call.id() != step.place.id() && call.dominates(step.place);
           });
         });
}

/// A browser does not send a body of XML in order to show the XML that comes back.
bool answers_xml_with_xml(const Flow& flow) {
  const auto declares_xml = [](ir::Call call) {
    const std::string_view type = call.matches(kSetContentType) ? call.argument(0).string().value_or("") : "";
    return type.starts_with("text/xml") || type.starts_with("application/xml");
  };
  return flow.sink->needs_page && flow.path.front().place.value().is_result_of(kOpenBody) &&
         flow.place.graph().nodes<ir::Call>().any(declares_xml);
}

void report_flow(const Flow& flow, Context& context) {
  const MethodRef* callee = callee_of(flow);
  const RuleId own(flow.sink->rule);
  const RuleId rule = context.is_selected(own) ? own : spotbugs_twin(flow).value_or(own);
  const Report report = context.report(rule, flow.place);
  if (callee != nullptr) {
    report.with("callee", *callee);
  } else {
    report.with("callee", flow.place.method());
  }
  if (flow.origin == Flow::Origin::kUnknown) {
    report.with("source", "a value of unknown origin").confidence(Confidence::kLow);
    return;
  }
  const ir::Node source = flow.path.front().place;
  if (const auto made = source.as<ir::Call>(); made && made->is_constructor()) {
    report.with("source", made->callee());
  } else {
    report.with("source", source.value());
  }
  report.as_path();
  if (flow.origin == Flow::Origin::kLocal || is_set_up(flow) || is_far_fetched(flow) || follows_error_page(flow) ||
      answers_xml_with_xml(flow))
    report.confidence(Confidence::kLow);
  const FlowStep* shown = nullptr;
  for (const FlowStep& step : flow.path) {
    const bool is_on_same_line =
        shown != nullptr && &shown->place.graph() == &step.place.graph() && shown->place.line() == step.place.line();
    if (is_on_same_line || (shown != nullptr && !step.place.method().is_input())) continue;
    shown = &step;
    if (step.place.line() != 0) {
      report.note(step.place, text_of(step));
    } else {
      report.note(step.place.method(), text_of(step));
    }
  }
}

void check_flows(const Program& /*program*/, Context& context) {
  for (const Flow& flow : context.facts().get<TaintFlows>().flows()) report_flow(flow, context);
}

template <std::size_t... kPositions>
Detector detector_of_sinks(Registry& registry, std::index_sequence<kPositions...> /*positions*/) {
  return registry.detector({RuleId(kSinks[kPositions].rule)..., kExecute, kPrepare, kServletWriter, kJspWriter, kCookie,
                            kHeader, kAbsolutePath, kRelativePath});
}

}  // namespace

void register_injection(Registry& registry) {
  detector_of_sinks(registry, std::make_index_sequence<std::size(kSinks)>()).on(check_flows);
}

}  // namespace jscan::detectors
