// What the rules about unused members share.
#pragma once

#include <optional>

#include <jscan/analysis/member_use.hpp>
#include <jscan/detector.hpp>

namespace jscan::detectors {

/// How sure a finding is that such a chance of hidden uses would make false. None if it probably is false.
inline std::optional<Confidence> confidence_despite(HiddenUses::Chance chance) {
  if (chance == HiddenUses::Chance::kLikely) return std::nullopt;
  return chance == HiddenUses::Chance::kNone ? Confidence::kMedium : Confidence::kLow;
}

/// How sure it is that the scan sees every use of a member of the current class. None if it probably does not.
template <class FieldOrMethod>
std::optional<Confidence> sees_all_uses(const FieldOrMethod& member, Context& context) {
  return confidence_despite(context.class_analysis<HiddenUses>().of(member));
}

inline bool is_public_or_protected(const Field& field) { return field.is_public() || field.is_protected(); }

}  // namespace jscan::detectors
