// A finding that points into the program instead of holding its names. It takes less memory, which counts
// while the graphs are alive, and does not point into those.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include <jscan/finding.hpp>
#include <jscan/program.hpp>

namespace jscan {

struct Sketch {
  struct Place {
    const Class* type = nullptr;
    int line = 0;
  };
  struct Step {
    Place place;
    std::string text;
  };
  struct Local {
    std::string name;
    int slot = 0;
  };
  struct TypeDescriptor {
    std::string text;
  };
  struct SourceMethod {
    const Method* method = nullptr;
  };
  /// What becomes a `Part`.
  using Subject = std::variant<const Class*, const Method*, SourceMethod, const MethodRef*, const Field*,
                               const FieldRef*, Local, TypeDescriptor>;

  /// Repeated subjects give one part, and the first of each kind is the primary one.
  Finding spell_out() &&;

  const Rule* rule = nullptr;
  Confidence confidence = Confidence::kMedium;
  bool notes_are_path = false;
  int bytecode_offset = -1;
  Place place;
  std::string message;
  std::string label;
  std::vector<Step> notes;
  std::vector<Subject> subjects;  ///< Besides the class of `place`.
};

}  // namespace jscan
