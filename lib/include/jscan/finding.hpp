// What a scan reports. All text is valid UTF-8, but comes from the scanned files and may hold any character.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <jscan/rule.hpp>

namespace jscan {

class Class;
class Field;
class Method;

enum class Level : std::uint8_t { kError, kWarning, kNote };

/// Why a finding is counted but not shown. It then fails no build.
enum class Suppression : std::uint8_t { kNone, kAnnotation, kFilter, kBaseline, kUnchangedLine };

struct Location {
  std::string class_name;   ///< `com.acme.Orders$Line`
  std::string source_path;  ///< `com/acme/Orders.java`: the package's folder and the file that the class names.
  int line = 0;             ///< 0 without debug information.
  std::string file;         ///< Set by `locate_sources`: `core/src/main/java/com/acme/Orders.java`, if it was found.

  /// The best path there is.
  const std::string& path() const { return file.empty() ? source_path : file; }
};

/// One step of the reason for a finding.
struct Note {
  Location location;
  std::string text;
};

/// Something that a finding is about. Filters, baselines and SpotBugs XML work on these.
struct Part {
  enum class Kind : std::uint8_t { kClass, kMethod, kField, kLocal, kType };
  enum class Role : std::uint8_t {
    kPrimary,       ///< Where the finding is. For a field, a local or a type: the first that it names.
    kSourceMethod,  ///< The method that wrote the lambda in which the finding is.
    kCallee,
    kOther,
  };

  Kind kind = Kind::kClass;
  Role role = Role::kPrimary;
  std::string class_name;  ///< Dotted. Empty for a local and a type.
  std::string name;        ///< A member's JVM name, or a local's name (empty without debug information).
  std::string descriptor;  ///< The JVM descriptor of a member or a type.
  bool is_static = false;
  int slot = -1;  ///< A local's register.

  /// The declaration, where it was found. Valid while the `ScanResult` lives.
  const Class* declared_class = nullptr;
  const Method* declared_method = nullptr;
  const Field* declared_field = nullptr;
};

struct Finding {
  const Rule* rule = nullptr;
  Confidence confidence = Confidence::kMedium;
  std::string message;
  Location location;
  std::string label;         ///< A few words for the reported line itself; may be empty.
  int bytecode_offset = -1;  ///< -1 for a finding about a whole class or member.
  int sites = 1;  ///< How many equal findings share its line. Without line numbers, each is a finding of its own.
  std::vector<Note> notes;
  bool notes_are_path = false;  ///< The notes are steps that lead, in this order, to `location`.
  std::vector<Part> parts;      ///< The primary class comes first, then the primary method if there is one.
  std::string origin;           ///< The class file: `app.jar!/com/acme/Orders.class`.
  int release = 0;              ///< The variant of a multi-release jar, if the base class does not share the finding.

  std::optional<Level> level_override;  ///< Takes the place of the level that follows from the rank.
  Suppression suppression = Suppression::kNone;
  std::string suppressed_by;  ///< An annotation's justification, or the place of a filter's entry; may be empty.

  bool is_suppressed() const { return suppression != Suppression::kNone; }
  /// From 1, the worst, to 20, as SpotBugs ranks.
  int rank() const;
  Level level() const;
  /// Null if the finding has no such part.
  const Part* part(Part::Kind kind, Part::Role role = Part::Role::kPrimary) const;
};

}  // namespace jscan
