// Runs the detectors over the inputs.
#pragma once

#include <vector>

#include <jscan/scan.hpp>

#include "engine/registry.hpp"
#include "engine/sketch.hpp"

namespace jscan {

struct Detections {
  std::vector<std::vector<Sketch>> batches;  ///< For `merge_findings`.
  std::vector<Timing> timings;               ///< Of each detector, if the options ask for that.
};

/// `is_reported` has an entry for each input class.
Detections run_detectors(const Facts& facts, const Registry::State& registry, const std::vector<bool>& is_reported,
                         const ScanOptions& options);

}  // namespace jscan
