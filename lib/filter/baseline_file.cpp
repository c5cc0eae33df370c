// jscan's own baseline: a header, and a line for each finding with its identity and a hint.
#include <algorithm>

#include <fmt/core.h>

#include <jscan/strings.hpp>

#include "filter/baseline_entries.hpp"
#include "filter/identity.hpp"

namespace jscan {
namespace {

constexpr std::string_view kHeader = "# jscan baseline, format ";
constexpr std::string_view kFormat = "1";
constexpr std::size_t kLeadingWords = 3;  // The class, the method and the rule.

// A hint only tells which of several equal findings an entry stands for. A finding whose hint changed still matches.
std::string hint_of(const Finding& finding, SourceFiles& sources) {
  std::string text(sources.line(finding.location).value_or(finding.message));
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\t'; });
  return fmt::format(" ~{:04x}", hash_of(text) & 0xFFFFU);
}

bool is_rule_id(std::string_view word) {
  return word.front() >= 'A' && word.front() <= 'Z' && std::none_of(word.begin(), word.end(), [](char letter) {
           return (letter >= 'a' && letter <= 'z') || letter == '(' || letter == '=';
         });
}

bool is_detail(std::string_view word) {
  return word.starts_with("field=") || word.starts_with("calls=") || word.starts_with("type=");
}

// A finding names the field or the call behind a value only if the value has no variable's name, which depends on
// `-g`. So in the end an entry also matches a finding with some of its details left out, and the other way round.
constexpr std::size_t kMostDetails = 3;
constexpr std::string_view kWithFewerDetails = "#";

// The words without the details whose bits are set in `left_out`. Empty if there are not that many.
std::string identity_of(const std::vector<std::string_view>& words, unsigned left_out = 0) {
  std::string identity;
  if (left_out >> (words.size() - kLeadingWords) != 0) return identity;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i >= kLeadingWords && (left_out >> (i - kLeadingWords) & 1U) != 0) continue;
    identity.append(i == 0 ? "" : " ").append(words[i]);
  }
  return identity;
}

class OwnEntries final : public Baseline::Entries {
 public:
  explicit OwnEntries(const TextFile& file) {
    bool has_header = false;
    std::size_t number = 0;
    const auto failure = [&](std::string_view cause) {
      return UsageError(fmt::format("{}:{}: {}", file.name, std::max<std::size_t>(number, 1), cause));
    };
    const std::string no_header =
        fmt::format("not a baseline: it is no SpotBugs XML report, and does not start with `{}{}`", kHeader, kFormat);
    for (const std::string_view raw : lines_of(file.text)) {
      ++number;
      const std::string_view line = trimmed(raw);
      if (line.starts_with(kHeader)) {
        const std::string_view format = line.substr(kHeader.size());
        if (format != kFormat) {
          throw failure(fmt::format("this jscan reads baselines of format {}, not {}", kFormat, format));
        }
        has_header = true;
      } else if (line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>") || line.starts_with("=======")) {
        throw failure("a merge conflict; keep the entries of both sides");
      } else if (!line.empty() && !line.starts_with('#')) {
        if (!has_header) throw failure(no_header);
        if (!read_entry(line)) throw failure("malformed entry; expected a class, a method or `-`, and a rule");
      }
    }
    if (!has_header) throw failure(no_header);
  }

  int rounds() const override { return kFirstWithout + (1 << kMostDetails) - 1; }

  std::string key(const Finding& finding, int round, SourceFiles& sources) const override {
    std::string identity;
    append_identity(identity, finding);
    if (round == kHinted) return find(identity) != nullptr ? identity + hint_of(finding, sources) : "";
    if (round == kEqual) return identity;
    if (round == kFewer) return identity.append(kWithFewerDetails);
    return identity_of(split(identity, " "), static_cast<unsigned>(round - kFirstWithout + 1));
  }

 private:
  enum Round { kHinted, kEqual, kFewer, kFirstWithout };

  bool read_entry(std::string_view line) {
    std::vector<std::string_view> words = split(line, " \t");
    const auto is_comment = [](std::string_view word) { return word.starts_with('#'); };
    words.erase(std::find_if(words.begin(), words.end(), is_comment), words.end());
    const auto take_last = [&](char mark) {
      const std::string_view word = !words.empty() && words.back().starts_with(mark) ? words.back() : "";
      if (!word.empty()) words.pop_back();
      return word;
    };
    const std::string_view times = take_last('*');
    const std::string_view hint = take_last('~');
    const int sites = times.empty() ? 1 : parse_number(times.substr(1)).value_or(0);
    if (sites < 1 || words.size() < kLeadingWords || words.size() > kLeadingWords + kMostDetails ||
        !is_rule_id(words[2]) || !std::all_of(words.begin() + kLeadingWords, words.end(), is_detail)) {
      return false;
    }

    if (words[1].starts_with("<init>(")) words[1] = "<init>";  // As in `append_identity`.
    std::string identity = identity_of(words);
    add({std::string(words[2]), std::string(words[0]), sites});
    if (!hint.empty()) add_key(fmt::format("{} {}", identity, hint));
    add_key(std::move(identity));
    for (unsigned left_out = 1; left_out < 1U << (words.size() - kLeadingWords); ++left_out) {
      add_key(identity_of(words, left_out).append(kWithFewerDetails));
    }
    return true;
  }
};

}  // namespace

std::shared_ptr<const Baseline::Entries> read_own_baseline(const TextFile& file) {
  return std::make_shared<OwnEntries>(file);
}

std::string baseline_text(const ScanResult& result) {
  SourceFiles sources(result.repository);
  std::vector<std::string> lines;
  for (const Finding& finding : result.findings) {
    if (finding.is_suppressed()) continue;
    append_identity(lines.emplace_back(), finding);
    lines.back() += hint_of(finding, sources);
    if (finding.sites > 1) lines.back() += fmt::format(" *{}", finding.sites);
  }
  std::sort(lines.begin(), lines.end());
  std::string text = fmt::format("{}{}\n", kHeader, kFormat);
  for (const std::string& line : lines) text.append(line).append("\n");
  return text;
}

}  // namespace jscan
