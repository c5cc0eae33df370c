#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <type_traits>

namespace jscan::taint {

/// Stands for a method and the shape of its operands: a 128-bit digest, which two contexts all but never share.
class ContextKey {
 public:
  struct Hash {
    std::size_t operator()(const ContextKey& key) const noexcept { return key.low_; }
  };

  template <class... Scalars>
  void add(Scalars... scalars) {
    (mix(word_of(scalars)), ...);
  }
  void add_text(std::string_view text) { mix(text.empty() ? 0 : std::hash<std::string_view>()(text)); }

  bool operator==(const ContextKey&) const = default;

 private:
  template <class Scalar>
  static std::uint64_t word_of(Scalar scalar) {
    if constexpr (std::is_pointer_v<Scalar>) {
      return std::bit_cast<std::uintptr_t>(scalar);
    } else {
      return static_cast<std::uint64_t>(scalar);
    }
  }
  void mix(std::uint64_t word) {
    low_ = std::rotl((low_ ^ word) * 0x9E3779B97F4A7C15U, 29);
    high_ = std::rotl((high_ + low_) * 0xC2B2AE3D27D4EB4FU, 31);
  }

  std::uint64_t low_ = 1;
  std::uint64_t high_ = 0;
};

}  // namespace jscan::taint
