// The findings of the `US_` rules.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <jscan/scan.hpp>

#include "filter/suppressor.hpp"

namespace jscan {

/// Adds a finding for each of `unused` that had its chance to hide one. `only` is `ProgramOptions::only`.
void add_useless(std::span<const Suppressor* const> unused, const std::vector<std::string>& only, ScanResult& result);

}  // namespace jscan
