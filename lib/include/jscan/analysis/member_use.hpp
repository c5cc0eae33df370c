// How the inputs use a field, and whether code that the scan cannot see may use a member too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <jscan/facts.hpp>

namespace jscan {

/// What the inputs do with one field. It takes time in the number of accesses.
struct FieldUse {
  FieldUse(const Field& field, const Facts& facts);

  std::size_t reads = 0;
  std::size_t writes = 0;
  std::size_t null_writes = 0;
  /// Those in its own class's constructors or, for a static field, in the static initialiser.
  std::size_t initialising_writes = 0;
  bool is_used_by_other_package = false;
  std::optional<ir::FieldAccess> first_read;
  std::optional<ir::FieldAccess> first_write;
};

/// Does it stand in a constructor of the field's class or, for a static field, in the static initialiser?
bool is_in_initialiser_of(ir::Node node, const Field& field);

/// Has it an annotation by which a framework may find it? Those that only document are no such sign.
bool has_framework_annotation(const Class& type);
bool has_framework_annotation(const Member& member);

/// For the members of one class: might they be used by reflection, native code or code that the compiler left out?
class HiddenUses {
 public:
  enum class Chance : std::uint8_t { kNone, kSlight, kLikely };

  HiddenUses(const Class& type, const Facts& facts);

  Chance of(const Field& field) const;
  Chance of(const Method& method) const;
  /// Of reads alone. What makes an object unseen may fill its fields, but has no reason to read them.
  Chance of_reads(const Field& field) const;

 private:
  Chance of_member(const Member& member) const;

  const Facts& facts_;
  std::vector<std::string_view> annotation_words_;  ///< Sorted.
  Chance of_all_ = Chance::kNone;
  Chance of_instance_fields_ = Chance::kNone;
  bool is_made_unseen_ = false;
};

}  // namespace jscan
