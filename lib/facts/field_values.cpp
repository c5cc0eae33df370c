#include <utility>

#include <jscan/analysis/field_values.hpp>

namespace jscan {

std::vector<ir::Value> stored_values(const Field& field, const Facts& facts) {
  constexpr std::size_t kMostAccesses = 256;
  std::vector<ir::Value> values;
  const std::span<const ir::FieldAccess> accesses = facts.accesses(field);
  if (accesses.size() > kMostAccesses) return values;
  for (const ir::FieldAccess access : accesses) {
    const auto write = access.as<ir::PutField>();
    if (write && !write->stored().is_null()) values.push_back(write->stored());
  }
  return values;
}

bool is_tested_for_null(ir::Value value, const Facts& facts) {
  return value.uses_of_equals().any([&](ir::Node use) {
    if (use.is<ir::Branch>() || use.is<ir::InstanceOf>()) return true;
    const auto call = use.as<ir::Call>();
    if (!call) return false;
    const Summary summary = facts.likely_summary(*call);
    for (std::size_t i = 0; i < call->operand_count(); ++i) {
      const bool answers = summary.has(Effect::kTrueIfNull, i) || summary.has(Effect::kFalseIfNull, i) ||
                           (summary.has(Effect::kRejectsNull, i) && !summary.has(Effect::kDereferences, i));
      if (answers && call->operand(i).same_as(value)) return true;
    }
    return false;
  });
}

std::optional<ir::Node> first_dereference(ir::Value value) {
  for (const ir::Node use : value.uses_of_equals()) {
    if (const auto operand = use.dereferenced(); operand && operand->same_as(value) && !use.is_dead()) return use;
  }
  return std::nullopt;
}

std::optional<ir::Node> unguarded_dereference(std::span<const ir::FieldAccess> accesses, const Facts& facts) {
  std::optional<ir::Node> first;
  ir::Id seen = ir::kNoId;
  for (const ir::FieldAccess access : accesses) {
    if (!access.is_write() && std::exchange(seen, access.value().number()) == access.value().number()) continue;
    if (access.is_write() ? !first && !access.as<ir::PutField>()->stored().is_null()
                          : is_tested_for_null(access.value(), facts)) {
      return std::nullopt;
    }
    if (first || access.is_write()) continue;
    first = first_dereference(access.value());
    // A finding at the access of another field would name that field first.
    if (first && first->is<ir::FieldAccess>()) first = access;
  }
  return first;
}

}  // namespace jscan
