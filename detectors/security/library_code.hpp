#pragma once

#include <jscan/analysis/request_reach.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {

/// Away from requests a weak choice is mostly made on purpose: a protocol demands it, users ask for it, or the data is
/// the program's own. The bytecode does not tell which.
inline Report doubt_in_library(const Report& report, const Method& place, const Facts& facts) {
  return is_library_code(place, facts) ? report.confidence(Confidence::kLow) : report;
}

}  // namespace jscan::detectors
