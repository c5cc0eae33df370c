// What the annotations in class files say about findings.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <jscan/finding.hpp>
#include <jscan/program.hpp>

#include "filter/name_pattern.hpp"

namespace jscan {

/// The dotted names of the annotations on a part's declaration. None if that was not found.
std::vector<std::string> annotation_names(const Part& part);

/// Is it `@SuppressFBWarnings`, or an annotation that SpotBugs takes for it?
bool is_suppression(const Annotation& annotation);

/// Empty if the annotation gives none.
std::string justification_of(const Annotation& annotation);

/// One string in the `value` of such an annotation, or the lack of any.
class SuppressedName {
 public:
  static std::vector<SuppressedName> all_of(const Annotation& annotation);

  /// Empty if it stands for every rule.
  const std::string& text() const { return text_; }
  bool names(const Rule& rule) const;

 private:
  SuppressedName(std::string text, std::string_view match_type);
  bool fits(std::string_view word) const;

  std::string text_;
  bool is_prefix_;
  std::optional<NamePattern> pattern_;  // For `EXACT` and `REGEX`, unless the expression is malformed.
};

}  // namespace jscan
