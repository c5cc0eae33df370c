// What annotations say of parameters, results and fields, in the terms of JSR 305: nicknames are resolved, and the
// defaults of the enclosing scopes are applied. All the annotations about null read as the qualifier `Nonnull`.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include <jscan/facts.hpp>

namespace jscan {

/// A field, or a method's result or parameter.
struct Slot {
  static constexpr int kWhole = -1;

  const Field* field = nullptr;
  const Method* method = nullptr;
  int parameter = kWhole;  ///< Counts as the descriptor does, with the hidden parameters of a constructor.

  static Slot of(const Field& field) { return {&field, nullptr, kWhole}; }
  static Slot of(const Method& method, int parameter = kWhole) { return {nullptr, &method, parameter}; }

  const Member& member() const { return field != nullptr ? static_cast<const Member&>(*field) : *method; }
  Type type() const;
  /// Is one of the member's annotations on this slot, or on a part of its type?
  bool bears(const Annotation& annotation) const;
};

/// Where a parameter, a field's value or a call's result comes from.
std::optional<Slot> slot_read_by(ir::Value value);
/// Where an operand of a call, a store to a field or a `return` goes.
std::optional<Slot> slot_written_by(ir::Node use, std::size_t operand);

/// Which values have the quality.
enum class When : std::uint8_t { kAlways, kUnknown, kMaybe, kNever };

struct Qualifier {
  static constexpr std::string_view kNonNull = "javax/annotation/Nonnull";

  std::string_view type;
  const classfile::AnnotationValue* value = nullptr;  ///< Its element `value`, which tells variants apart.
  When when = When::kAlways;
  bool is_default = false;  ///< It comes from an enclosing scope.
};

/// What an annotation about null says, going by its name alone.
std::optional<When> when_non_null(const Annotation& annotation);

/// Get it with `facts.get<Qualifiers>()`.
class Qualifiers {
 public:
  explicit Qualifiers(const Facts& facts);
  ~Qualifiers();
  Qualifiers(const Qualifiers&) = delete;
  Qualifiers& operator=(const Qualifiers&) = delete;

  /// Those written on the slot, then those that it inherits, then the defaults. Of each type the first counts.
  /// JSpecify's annotations are not inherited, and nothing is in null-marked code.
  std::vector<Qualifier> of(Slot slot) const;
  /// The same without the defaults.
  std::vector<Qualifier> stated(Slot slot) const;

  /// Is the nearest of JSpecify's `NullMarked` and `NullUnmarked` around it the former?
  bool is_null_marked(const Class& type) const;
  bool is_null_marked(Slot slot) const;

  /// Is JSR 305 on the class path, or does an input declare a qualifier?
  bool has_jsr305() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace jscan
