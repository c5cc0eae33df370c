#include <algorithm>

#include <jscan/scan.hpp>
#include <jscan/selection.hpp>

#include "engine/engine.hpp"
#include "engine/merge.hpp"
#include "ir/bodies.hpp"
#include "program/generated.hpp"
#include "program/state.hpp"
#include "scan/class_selection.hpp"
#include "scan/user_detectors.hpp"

namespace jscan {
namespace {

Rules rules_of(const ScanOptions& options) {
  if (!options.rules.empty()) return options.rules;
  Rules rules = scan_rules();
  if (options.user_rules) {
    rules.insert(rules.end(), options.user_rules->rules().begin(), options.user_rules->rules().end());
  }
  std::erase_if(rules, [](const Rule* rule) { return !rule->recommended; });
  return rules;
}

}  // namespace

ScanResult scan(const ScanOptions& options) {
  if (options.inputs.empty() && options.in_memory.empty()) throw UsageError("there is no input to scan");
  ScanResult result;
  result.rules = rules_of(options);

  Timing reading{"read", 0, 0, "classes"};
  {
    const Stopwatch stopwatch(reading.seconds);
    result.program = Program::open(options);
  }
  const Program& program = *result.program;
  Program::State& state = program.state();
  reading.count = program.classes().size();
  state.phases.push_back(reading);
  state.on_progress = options.on_progress;
  state.stop = options.stop;

  std::vector<bool> is_reported = select_classes(program, options.only);
  result.generated_count = leave_out_generated(program, is_reported);
  result.class_count = static_cast<std::size_t>(std::count(is_reported.begin(), is_reported.end(), true));
  for (const Class* type : program.classes()) {
    if (type->is_generated() && !holds_inlined_lambda(*type)) is_reported[type->index()] = false;
  }

  auto facts = std::make_unique<const Facts>(program);
  state.timed("detect", result.rules.size(), "rules", [&] {
    Registry::State subscriptions(result.rules);
    Registry registry(subscriptions);
    register_builtin_detectors(registry);
    if (options.user_rules) register_user_detectors(*options.user_rules, subscriptions);
    Detections detections = run_detectors(*facts, subscriptions, is_reported, options);
    // Half of the memory is free before the findings are merged, selected and written.
    facts.reset();
    Bodies::release_inputs(state);
    result.findings = merge_findings(std::move(detections.batches), *state.workers);
    result.detectors = std::move(detections.timings);
  });

  state.on_progress = nullptr;
  state.stop = {};
  result.problems = program.problems();
  result.missing_classes = program.missing_classes();
  result.phases.assign(state.phases.begin(), state.phases.end());
  return result;
}

ScanResult find_bugs(ScanOptions options) {
  if (!options.jdk_home) options.jdk_home = find_jdk_home();
  const Confidence least = options.min_confidence;
  options.rules = rules_of(options);
  options.min_confidence = scan_options({}, {.policy = {options.rules, least}}).min_confidence;
  ScanResult result = scan(options);
  apply_annotations(result, options.only);
  std::erase_if(result.findings,
                [&](const Finding& finding) { return finding.is_suppressed() || finding.confidence > least; });
  return result;
}

}  // namespace jscan
