// What one annotation means: the qualifiers that it stands for, and the defaults that it sets.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <jscan/analysis/qualifiers.hpp>

namespace jscan {

/// What holds inside a module, a package, a class or a method.
struct AnnotatedScope {
  static constexpr unsigned kFields = 1, kResults = 2, kParameters = 4, kAllSlots = 7;

  struct Default {
    Qualifier qualifier;
    unsigned slots;
  };

  /// Both add what lies further out, which counts only where nothing nearer speaks.
  void add(std::span<const Annotation> annotations, const Loader& loader);
  void add(const AnnotatedScope& outer);

  std::optional<bool> is_null_marked;
  std::vector<Default> defaults;  ///< The nearest first.
};

void add_qualifiers(const Annotation& annotation, const Loader& loader, std::vector<Qualifier>& found);

/// True for `NullMarked`, and false for `NullUnmarked`.
std::optional<bool> null_marking_in(std::span<const Annotation> annotations);

bool is_from_jspecify(const Annotation& annotation);
bool is_qualifier(const Class& annotation_type);

}  // namespace jscan
