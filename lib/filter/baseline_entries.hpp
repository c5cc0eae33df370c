// The two kinds of baseline, as keys that findings are looked up by.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <tsl/robin_map.h>

#include <jscan/baseline.hpp>

#include "filter/source_files.hpp"

namespace jscan {

class Baseline::Entries {
 public:
  struct Entry {
    std::string rule;
    std::string class_name;
    int sites = 1;  ///< Those of the finding that it was made from.
  };
  using Indexes = std::vector<std::uint32_t>;

  Entries() = default;
  Entries(const Entries&) = delete;
  Entries& operator=(const Entries&) = delete;
  virtual ~Entries() = default;

  /// Findings are matched in this many rounds, from the closest kind of match to the loosest.
  virtual int rounds() const = 0;
  /// What `finding` is looked up by in a round. Empty if it sits that round out.
  virtual std::string key(const Finding& finding, int round, SourceFiles& sources) const = 0;

  const std::vector<Entry>& all() const { return entries_; }

  /// Null if no entry has the key.
  const Indexes* find(const std::string& key) const {
    const auto found = indexes_.find(key);
    return found == indexes_.end() ? nullptr : &found->second;
  }

 protected:
  void add(Entry entry) { entries_.push_back(std::move(entry)); }
  /// Gives the latest entry one more key.
  void add_key(std::string key) { indexes_[std::move(key)].push_back(static_cast<std::uint32_t>(entries_.size() - 1)); }

 private:
  std::vector<Entry> entries_;
  tsl::robin_map<std::string, Indexes, std::hash<std::string>, std::equal_to<>,
                 std::allocator<std::pair<std::string, Indexes>>, true>
      indexes_;
};

std::shared_ptr<const Baseline::Entries> read_own_baseline(const TextFile& file);
std::shared_ptr<const Baseline::Entries> read_spotbugs_baseline(const TextFile& file);

}  // namespace jscan
