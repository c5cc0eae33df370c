#pragma once

#include <cstdint>

#include <jscan/analysis/value_flow.hpp>

namespace jscan::detectors {

/// Is `part`, a cipher or its parameters, set up to decrypt and never to encrypt?
inline bool only_decrypts(ir::Value part, const Facts& facts) {
  static constexpr MethodPattern kInitCipher{"javax.crypto.Cipher#init(int, ..)"};
  constexpr std::int64_t kDecryptMode = 2;
  constexpr std::int64_t kUnwrapMode = 4;
  bool decrypts = false;
  for (const Arrival& arrival : journey_of(part, facts).arrivals) {
    const auto call = arrival.node.as<ir::Call>();
    if (!call || !call->matches(kInitCipher)) continue;
    const std::int64_t mode = call->argument(0).integer().value_or(0);
    if (mode != kDecryptMode && mode != kUnwrapMode) return false;
    decrypts = true;
  }
  return decrypts;
}

}  // namespace jscan::detectors
