// The lock that a field's `@GuardedBy` names.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include <jscan/detector.hpp>

namespace jscan::threads {

// Error Prone's annotation is left out: its compiler enforces it, and class files do not keep the exemptions.
constexpr std::array<ClassName, 4> kGuardedBy{"net.jcip.annotations.GuardedBy", "javax.annotation.concurrent.GuardedBy",
                                              "org.apache.http.annotation.GuardedBy", "androidx.annotation.GuardedBy"};

inline std::optional<std::string_view> declared_guard(const Field& field) {
  if (field.annotations().empty()) return std::nullopt;
  for (const ClassName& name : kGuardedBy) {
    const Annotation* annotation = field.annotation(name);
    const auto* value = annotation != nullptr ? annotation->element("value") : nullptr;
    if (value != nullptr && value->tag == 's') return value->text;
  }
  return std::nullopt;
}

}  // namespace jscan::threads
