#pragma once

#include <string_view>

#include <jscan/analysis/value_flow.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {

/// Reports `call` for a constant that reaches it. One that a setting can replace is only a default.
inline Report report_constant(const RuleId& rule, ir::Call call, const Origin& origin, Context& context) {
  const Report report = context.report(rule, call).with("callee", call.callee());
  const bool is_elsewhere = &origin.value.graph() != &call.graph() || origin.value.line() != call.line();
  if (is_elsewhere && origin.value.line() != 0) report.note(origin.value, "the value comes from here");
  return origin.is_replaceable ? report.confidence(Confidence::kLow) : report;
}

}  // namespace jscan::detectors
