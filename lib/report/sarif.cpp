// SARIF 2.1.0, with the properties that GitHub code scanning reads and within the limits that it sets.
#include <algorithm>
#include <span>

#include <fmt/core.h>

#include <jscan/spelling.hpp>
#include <jscan/strings.hpp>

#include "filter/java_names.hpp"
#include "report/fingerprints.hpp"
#include "report/json_writer.hpp"

namespace jscan {
namespace {

constexpr std::string_view kSchema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
constexpr std::size_t kLongestDescription = 1024;
constexpr std::size_t kMostNotes = 100;
constexpr std::size_t kMostLinks = 5;

std::string uri_of(std::string_view path) {
  const auto is_unreserved = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= '-' && letter <= '9') || (letter >= 'A' && letter <= 'Z') ||
           letter == '_' || letter == '~' || letter == '$';
  };
  if (!path.starts_with('/') && std::all_of(path.begin(), path.end(), is_unreserved)) return std::string(path);
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char letter : path) {
    uri += is_unreserved(letter) ? std::string(1, letter) : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return uri;
}

// In a SARIF message, `[text](target)` is a link.
std::string without_links(std::string text, bool is_link_text = false) {
  if (is_link_text ? text.find_first_of("[]\\") == std::string::npos : !contains(text, "](")) return text;
  std::string escaped;
  for (const char letter : text) {
    if (letter == '[' || letter == ']' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string_view precision_of(const Rule& rule) {
  constexpr std::array<std::string_view, 3> kPrecisions{"very-high", "high", "medium"};
  return kPrecisions.at(static_cast<std::size_t>(rule.confidence) - 1);
}

// GitHub's bands are: high from 7, medium from 4, and low below that.
double security_severity_of(const Rule& rule, Level level) {
  constexpr std::array kByLevel{7.5, 5.0, 2.5};
  if (rule.security_severity > 0 || rule.category != "SECURITY") return rule.security_severity;
  return kByLevel.at(static_cast<std::size_t>(level));
}

class SarifWriter {
 public:
  SarifWriter(const Report& report, Output& out)
      : result_(report.result),
        findings_(report.findings),
        fingerprints_(report.result),
        line_hashes_(report.result.repository),
        json_(out) {
    if (findings_.size() > kSarifResultLimit) {
      left_out_ = findings_.size() - kSarifResultLimit;
      findings_ = worst_first(std::move(findings_));
      findings_.resize(kSarifResultLimit);
      std::sort(findings_.begin(), findings_.end());
    }
    rules_ = rules_of(findings_);
  }

  void write() {
    json_.object([&] {
      json_.field("$schema", kSchema);
      json_.field("version", "2.1.0");
      json_.key("runs").array([&] { json_.object([&] { write_run(); }); });
    });
  }

 private:
  void write_run() {
    json_.key("tool").object([&] {
      json_.key("driver").object([&] {
        json_.field("name", "jscan");
        json_.field("version", version());
        json_.field("semanticVersion", version());
        json_.key("rules").rows(rules_, [&](const Rule* rule) { write_rule(*rule); });
      });
    });
    json_.key("invocations").array([&] { json_.object([&] { write_invocation(); }); });
    json_.key("results").rows(findings_, [&](const Finding* finding) { write_result(*finding); });
  }

  void write_rule(const Rule& rule) {
    const Level level = Finding{.rule = &rule, .confidence = rule.confidence}.level();
    json_.field("id", rule.id);
    write_text("shortDescription", rule.title.substr(0, kLongestDescription));
    write_text("fullDescription", rule.summary.substr(0, kLongestDescription));
    json_.key("help").object([&] {
      json_.field("text", rule.summary);
      json_.field("markdown", rule.page);
    });
    json_.key("defaultConfiguration").object([&] { json_.field("level", name_of(level)); });
    json_.key("properties").object([&] {
      json_.key("tags").array([&] {
        json_.value(lower_case(rule.category));
        if (rule.cwe != 0) json_.value(fmt::format("external/cwe/cwe-{:03}", rule.cwe));
      });
      json_.field("precision", precision_of(rule));
      json_.field("problem.severity", level == Level::kNote ? "recommendation" : name_of(level));
      if (const double score = security_severity_of(rule, level); score > 0) {
        json_.field("security-severity", fmt::format("{:.1f}", score));
      }
    });
  }

  void write_invocation() {
    const auto notify = [&](std::string_view level, const std::string& text) {
      json_.object([&] {
        json_.field("level", level);
        write_text("message", without_links(text));
      });
    };
    json_.key("executionSuccessful").boolean(result_.problems.empty());
    json_.key("toolExecutionNotifications").array([&] {
      for (const Problem& problem : result_.problems) notify("error", problem.place + ": " + problem.cause);
      if (const std::size_t count = result_.missing_classes.size()) {
        notify("warning", counted(count, "class", "classes") + " not found on the class path");
      }
      if (left_out_ > 0) {
        notify("warning", fmt::format("{} left out, to stay within {} results", counted(left_out_, "lesser finding"),
                                      kSarifResultLimit));
      }
    });
  }

  void write_result(const Finding& finding) {
    const auto rule = std::partition_point(rules_.begin(), rules_.end(),
                                           [&](const Rule* other) { return other->id < finding.rule->id; });
    const std::span<const Note> notes(finding.notes.data(), std::min(finding.notes.size(), kMostNotes));
    json_.field("ruleId", finding.rule->id);
    json_.field("ruleIndex", rule - rules_.begin());
    json_.field("level", name_of(finding.level()));
    write_text("message", linked_message(finding));
    json_.key("locations").array([&] {
      json_.object([&] {
        write_physical_location(finding.location);
        write_logical_location(finding);
      });
    });
    if (!notes.empty() && finding.notes_are_path) write_code_flow(finding, notes);
    if (!notes.empty() && !finding.notes_are_path) {
      json_.key("relatedLocations").objects(notes, [&](const Note& note) {
        json_.field("id", &note - notes.data() + 1);
        write_step(note.location, note.text);
      });
    }
    json_.key("partialFingerprints").object([&] {
      json_.field("jscan/v1", fingerprints_.of(finding));
      const std::string line_hash = line_hashes_.of(finding.location);
      if (!line_hash.empty()) json_.field("primaryLocationLineHash", line_hash);
    });
    if (finding.is_suppressed()) write_suppression(finding);
    json_.key("properties").object([&] {
      json_.field("confidence", name_of(finding.confidence));
      json_.field("rank", finding.rank());
      if (finding.release != 0) json_.field("release", finding.release);
    });
  }

  // GitHub shows a related location only if the message links it.
  static std::string linked_message(const Finding& finding) {
    std::string text = without_links(full_message(finding));
    const std::size_t links = finding.notes_are_path ? 0 : std::min(finding.notes.size(), kMostLinks);
    for (std::size_t i = 0; i < links; ++i) {
      text += i == 0 ? ". See: [" : ", [";
      text += without_links(finding.notes[i].text, true);
      text += "](" + std::to_string(i + 1) + ')';
    }
    return text;
  }

  // One line and never a range: a pull request shows an alert only if all its lines are in the diff.
  void write_physical_location(const Location& location) {
    json_.key("physicalLocation").object([&] {
      json_.key("artifactLocation").object([&] { json_.field("uri", uri_of(location.path())); });
      json_.key("region").object([&] {
        json_.field("startLine", std::max(location.line, 1));
        json_.field("endLine", std::max(location.line, 1));
      });
    });
  }

  void write_logical_location(const Finding& finding) {
    const Part* method = source_method(finding);
    const Part* member = method != nullptr ? method : finding.part(Part::Kind::kField);
    json_.key("logicalLocations").array([&] {
      json_.object([&] {
        json_.field("fullyQualifiedName", member != nullptr ? qualified_name(*member) : finding.location.class_name);
        json_.field("kind", method != nullptr ? "function" : member != nullptr ? "member" : "type");
      });
    });
  }

  void write_step(const Location& location, const std::string& text) {
    write_physical_location(location);
    write_text("message", without_links(text));
  }

  void write_code_flow(const Finding& finding, std::span<const Note> notes) {
    const auto step = [&](const Location& location, const std::string& text) {
      json_.object([&] { json_.key("location").object([&] { write_step(location, text); }); });
    };
    const auto thread_flow = [&] {
      json_.key("locations").array([&] {
        for (const Note& note : notes) step(note.location, note.text);
        step(finding.location, finding.label.empty() ? finding.message : finding.label);
      });
    };
    json_.key("codeFlows").array([&] {
      json_.object([&] { json_.key("threadFlows").array([&] { json_.object(thread_flow); }); });
    });
  }

  void write_suppression(const Finding& finding) {
    json_.key("suppressions").array([&] {
      json_.object([&] {
        json_.field("kind", finding.suppression == Suppression::kAnnotation ? "inSource" : "external");
        json_.field("status", "accepted");
        json_.field("justification",
                    finding.suppressed_by.empty() ? name_of(finding.suppression) : finding.suppressed_by);
      });
    });
  }

  void write_text(std::string_view key, std::string_view text) {
    json_.key(key).object([&] { json_.field("text", text); });
  }

  const ScanResult& result_;
  Findings findings_;
  std::size_t left_out_ = 0;
  std::vector<const Rule*> rules_;
  Fingerprints fingerprints_;
  LineHashes line_hashes_;
  JsonWriter json_;
};

}  // namespace

void write_sarif(const Report& report, Output& out) {
  SarifWriter(report, out).write();
  out << '\n';
}

}  // namespace jscan
