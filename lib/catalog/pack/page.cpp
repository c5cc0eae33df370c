#include <algorithm>
#include <array>
#include <climits>

#include "catalog/pack/readers.hpp"
#include "catalog/pack/setting.hpp"
#include "catalog/pack/syntax.hpp"

namespace jscan::catalog {
namespace {

constexpr std::string_view kFrontMatterFence = "+++";
constexpr int kLastParameter = 254;

std::span<const MethodPattern> patterns_in(const Setting& list, Storage& storage) {
  std::vector<MethodPattern> patterns;
  for (const Setting& item : list.items()) patterns.push_back(item.method_pattern(storage));
  return storage.keep(std::move(patterns));
}

std::span<const std::string_view> strings_in(const Setting& list, Storage& storage) {
  std::vector<std::string_view> strings;
  for (const Setting& item : list.items()) strings.push_back(storage.keep(item.string()));
  return storage.keep(std::move(strings));
}

void read_bounds(const Setting& list, CallMatch::Test test, CallMatch& match) {
  const std::vector<Setting> bounds = list.items();
  if (bounds.size() != 2 || bounds[0].integer() > bounds[1].integer()) {
    list.fail(ticked(list.key()) + " must be [low, high]");
  }
  match.test = test;
  match.low = bounds[0].integer();
  match.high = bounds[1].integer();
}

void read_argument(const Setting& table, CallMatch& match, Storage& storage) {
  using Test = CallMatch::Test;
  table.allow_only({"index", "is", "inside", "outside", "one_of"});
  match.argument = static_cast<int>(table.require("index").integer(0, kLastParameter));
  if (table.entries().size() != 2) table.fail("`argument` needs just one of `is`, `inside`, `outside` and `one_of`");
  if (const auto is = table.find("is"))
    match.test = is->choice({"null", "constant"}) == 0 ? Test::kNull : Test::kConstant;
  if (const auto inside = table.find("inside")) read_bounds(*inside, Test::kInside, match);
  if (const auto outside = table.find("outside")) read_bounds(*outside, Test::kOutside, match);
  if (const auto one_of = table.find("one_of")) {
    match.test = Test::kOneOf;
    match.strings = strings_in(*one_of, storage);
    if (match.strings.empty()) one_of->fail("`one_of` is empty, so nothing would match");
  }
}

CallMatch read_match(const Setting& table, Storage& storage) {
  table.allow_only({"calls", "only_in", "unless_in", "result_ignored", "argument"});
  CallMatch match{.calls = patterns_in(table.require("calls"), storage)};
  if (match.calls.empty()) table.require("calls").fail("`calls` is empty, so nothing would match");
  if (const auto only_in = table.find("only_in")) {
    match.only_in = patterns_in(*only_in, storage);
    if (match.only_in.empty()) only_in->fail("`only_in` is empty, so nothing would match");
  }
  if (const auto unless_in = table.find("unless_in")) match.unless_in = patterns_in(*unless_in, storage);
  if (const auto ignored = table.find("result_ignored")) match.result_ignored = ignored->boolean();
  if (const auto argument = table.find("argument")) read_argument(*argument, match, storage);
  return match;
}

/// The facts that filters match on, which must not differ from SpotBugs' where it has the same ID.
void read_identity(const Setting& front, const Rule* known, Rule& rule, Storage& storage) {
  const auto settle = [&](auto& field, const Setting& setting, auto value) {
    if (known != nullptr && field != value)
      setting.fail(ticked(setting.key()) + " differs from SpotBugs': leave it out");
    field = value;
  };
  if (known == nullptr) {
    if (rule.base_rank == 0) front.require("base_rank");
    rule.code = rule.id.substr(0, rule.id.find('_'));
  }
  if (const auto code = front.find("code")) settle(rule.code, *code, storage.keep(code->string()));
  if (const auto in_set = front.find("spotbugs")) settle(rule.spotbugs, *in_set, in_set->boolean());
  if (const auto rank = front.find("base_rank")) {
    settle(rule.base_rank, *rank, static_cast<int>(rank->integer(1, kMildestRank)));
  }
  if (const auto cwe = front.find("cwe")) {
    const int number = static_cast<int>(cwe->integer(0, INT_MAX));
    if (rule.cwe == 0) rule.cwe = number;
    settle(rule.cwe, *cwe, number);
  }
}

void read_behaviour(const Setting& front, Rule& rule, Storage& storage) {
  rule.message = trimmed(storage.keep(front.require("message").string()));
  if (rule.message.empty()) front.require("message").fail("`message` is empty");
  if (const auto confidence = front.find("confidence")) {
    rule.confidence = static_cast<Confidence>(confidence->choice({"high", "medium", "low"}) + 1);
  }
  if (const auto claim = front.find("claim")) rule.claim = static_cast<Claim>(claim->choice({"always", "may"}));
  if (const auto flag = front.find("covers_implicit")) rule.covers_implicit = flag->boolean();
  if (const auto flag = front.find("java_only")) rule.java_only = flag->boolean();
  if (const auto flag = front.find("recommended")) rule.recommended = flag->boolean();
  if (const auto severity = front.find("security_severity")) rule.security_severity = severity->number(0, 10);
  if (const auto aliases = front.find("aliases")) rule.aliases = strings_in(*aliases, storage);
  if (const auto tables = front.find("match")) {
    std::vector<CallMatch> matches;
    for (const Setting& table : tables->items()) matches.push_back(read_match(table, storage));
    rule.matches = storage.keep(std::move(matches));
  }
}

/// A page with a `[[match]]` has nothing else to fill its message.
void check_placeholders(const Setting& message, const Rule& rule) {
  if (rule.matches.empty()) return;
  const bool has_value = std::none_of(rule.matches.begin(), rule.matches.end(),
                                      [](const CallMatch& match) { return match.test == CallMatch::Test::kNone; });
  const std::vector<std::string_view> pieces = cells_of(rule.message, '{');
  for (const std::string_view piece : std::span(pieces).subspan(1)) {
    const std::string_view name = piece.substr(0, piece.find('}'));
    if (name == piece || !is_word(name) || name == "callee" || (name == "value" && has_value)) continue;
    message.fail("nothing fills `{" + std::string(name) + "}`: there is `{callee}`, and `{value}` with an `argument`");
  }
}

/// Where a test marker starts in a line of Java or Jasmin, or `npos`.
std::size_t find_marker(std::string_view line) {
  constexpr std::array<std::string_view, 8> kMarkers{
      "confidence:", "expect:", "expect-in-file:", "allow:", "rules:", "since:", "until:", "except:"};
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view rest = line.substr(at);
    if (!rest.starts_with("//") && !rest.starts_with("; ")) continue;
    const std::string_view comment = trimmed(rest.substr(2));
    const auto starts_comment = [&](std::string_view marker) { return comment.starts_with(marker); };
    if (std::any_of(kMarkers.begin(), kMarkers.end(), starts_comment)) return at;
  }
  return std::string_view::npos;
}

std::string without_markers(std::span<const std::string> lines) {
  std::string text;
  bool in_code = false;
  for (std::string_view line : lines) {
    if (trimmed(line).starts_with("```")) in_code = !in_code;
    if (const std::size_t marker = in_code ? find_marker(line) : std::string_view::npos; marker < line.size()) {
      line = line.substr(0, marker);
      line = line.substr(0, line.find_last_not_of(" \t") + 1);
      if (line.empty()) continue;
    }
    if (!text.empty() || !line.empty()) text.append(line).append("\n");
  }
  return text;
}

/// A page without a heading or a first paragraph makes do with its ID and its message.
void read_prose(std::span<const std::string> lines, Rule& rule, Storage& storage) {
  rule.page = storage.keep(without_markers(lines));
  const bool has_heading = rule.page.starts_with("# ");
  const std::vector<std::string_view> page_lines = cells_of(rule.page, '\n');
  rule.title = has_heading ? trimmed(page_lines[0].substr(2)) : rule.id;
  std::string summary;
  for (const std::string_view line : std::span(page_lines).subspan(has_heading ? 1 : 0)) {
    if (line.starts_with("##") || line.starts_with("```") || (line.empty() && !summary.empty())) break;
    summary.append(summary.empty() ? "" : " ").append(trimmed(line));
  }
  rule.summary = summary.empty() ? rule.message : storage.keep(std::move(summary));
  if (rule.page.empty()) rule.page = rule.summary;
}

std::string category_of(std::string folder) {
  for (char& letter : folder) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
    if (letter == '-') letter = '_';
  }
  return folder;
}

}  // namespace

Rule read_page(const Source& source, const KnownPatterns& known, Author author, Storage& storage) {
  const std::string_view id = storage.keep(source.path().stem().string());
  const std::string_view category = storage.keep(category_of(source.path().parent_path().filename().string()));
  if (!is_word(id) || !is_word(category)) {
    source.fail(1, "a rule's ID and its folder's name may have only letters, digits, `_` and `-`");
  }
  const auto found = known.find(id);
  const Rule* facts = found == known.end() ? nullptr : &found->second;
  Rule rule = facts != nullptr ? *facts : Rule{.id = id, .category = category};
  if (author == Author::kUser) {
    rule.recommended = true;
    if (facts == nullptr) rule.base_rank = kUsualRank;
  }
  if (rule.category != category) source.fail(1, "this page belongs in the folder of " + ticked(rule.category));

  const std::vector<std::string>& lines = source.lines();
  const auto open = std::find_if(lines.begin(), lines.end(), [](const std::string& line) { return !line.empty(); });
  const bool opens = open != lines.end() && *open == kFrontMatterFence;
  const auto close = opens ? std::find(open + 1, lines.end(), kFrontMatterFence) : lines.end();
  if (close == lines.end()) source.fail(1, "a page starts with TOML between two lines of `+++`");

  const Setting front = Setting::parse(source, open - lines.begin() + 1, close - lines.begin());
  front.allow_only({"message", "confidence", "claim", "covers_implicit", "java_only", "recommended", "spotbugs", "code",
                    "cwe", "base_rank", "security_severity", "aliases", "match"});
  read_behaviour(front, rule, storage);
  if (author == Author::kUser) check_placeholders(front.require("message"), rule);
  read_identity(front, facts, rule, storage);
  read_prose({close + 1, lines.end()}, rule, storage);
  return rule;
}

}  // namespace jscan::catalog
