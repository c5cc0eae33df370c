#include <jscan/baseline.hpp>

#include <algorithm>

#include <tsl/robin_set.h>

#include <jscan/changed_lines.hpp>
#include <jscan/strings.hpp>

#include "filter/baseline_entries.hpp"
#include "filter/java_names.hpp"

namespace jscan {
namespace {

// Hands out each site of each entry once.
class Ledger {
 public:
  Ledger(const Baseline::Entries& entries, const std::string& repository)
      : entries_(entries), sources_(repository), taken_(entries.all().size()) {}

  void match(std::vector<Finding*> findings) {
    for (int round = 0; round < entries_.rounds(); ++round) {
      std::erase_if(findings, [&](Finding* finding) {
        if (!take(*finding, round)) return false;
        if (!finding->is_suppressed()) finding->suppression = Suppression::kBaseline;
        return true;
      });
    }
    for (Finding* finding : findings) {
      if (take_alias(*finding) && !finding->is_suppressed()) finding->suppression = Suppression::kBaseline;
    }
  }

  bool is_taken(std::size_t index) const { return taken_[index] > 0; }

 private:
  // The baseline may have been made with another rule that describes the same flaw.
  bool take_alias(const Finding& finding) {
    for (const std::string_view alias : finding.rule->aliases) {
      Finding twin = finding;
      twin.rule = find_rule(alias);
      for (int round = 0; twin.rule != nullptr && round < entries_.rounds(); ++round) {
        if (take(twin, round)) return true;
      }
    }
    return false;
  }

  bool take(const Finding& finding, int round) {
    const Baseline::Entries::Indexes* indexes = entries_.find(entries_.key(finding, round, sources_));
    if (indexes == nullptr) return false;
    std::size_t& next = cursors_[indexes];
    while (next < indexes->size() && is_used_up((*indexes)[next])) ++next;
    const auto has_room = [&](std::size_t index) {
      return taken_[index] == 0 || taken_[index] + finding.sites <= entries_.all()[index].sites;
    };
    const auto found = std::find_if(indexes->begin() + static_cast<std::ptrdiff_t>(next), indexes->end(), has_room);
    if (found == indexes->end()) return false;
    taken_[*found] += finding.sites;
    return true;
  }

  bool is_used_up(std::size_t index) const { return taken_[index] >= entries_.all()[index].sites; }

  const Baseline::Entries& entries_;
  SourceFiles sources_;
  std::vector<int> taken_;
  tsl::robin_map<const Baseline::Entries::Indexes*, std::size_t> cursors_;
};

}  // namespace

Baseline::Baseline(const TextFile& file) {
  const std::string_view text = trimmed(without_byte_order_mark(file.text));
  const bool is_xml = text.starts_with('<') && !text.starts_with("<<");
  entries_ = is_xml ? read_spotbugs_baseline(file) : read_own_baseline(file);
}

void Baseline::apply(ScanResult& result, const BaselineContext& context) const {
  std::vector<Finding*> shown;
  std::vector<Finding*> suppressed;
  for (Finding& finding : result.findings) (finding.is_suppressed() ? suppressed : shown).push_back(&finding);
  // A finding of several sites is the likeliest owner of an entry of several.
  std::stable_partition(shown.begin(), shown.end(), [](const Finding* finding) { return finding->sites > 1; });
  if (context.changes != nullptr) {
    std::stable_partition(shown.begin(), shown.end(), [&](const Finding* finding) {
      return !context.changes->touches(*finding, result.repository);
    });
  }
  Ledger ledger(*entries_, result.repository);
  ledger.match(std::move(shown));
  ledger.match(std::move(suppressed));  // Hidden is not fixed.

  tsl::robin_set<std::string_view> rules;
  for (const Rule* rule : result.rules) rules.insert(rule->id);
  const auto was_sought = [&](const Entries::Entry& entry) {
    return rules.contains(entry.rule) && covers_class(context.only, entry.class_name);
  };
  result.fixed_count = 0;
  for (std::size_t index = 0; index < entries_->all().size(); ++index) {
    if (!ledger.is_taken(index) && was_sought(entries_->all()[index])) ++result.fixed_count;
  }
}

}  // namespace jscan
