#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace jscan::detectors {

/// What `length()` gives for a constant. In modified UTF-8 each `char` has one byte that is no continuation.
inline std::int64_t length_in_chars(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; });
}

}  // namespace jscan::detectors
