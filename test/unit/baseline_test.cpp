#include <jscan/baseline.hpp>

#include <algorithm>
#include <random>

#include <catch2/catch.hpp>

#include <jscan/report.hpp>

#include "support/findings.hpp"

namespace jscan::test {
namespace {

ScanResult after_baseline(const std::string& text, std::vector<Finding> findings) {
  ScanResult result = result_of(std::move(findings));
  Baseline({"old", text}).apply(result);
  return result;
}

Finding saying(Finding finding, std::string message) {
  finding.message = std::move(message);
  return finding;
}

TEST_CASE("a baseline's entries outlive the compiler's numbers", "[baseline]") {
  const std::string text =
      baseline_text(result_of({finding_in("a.B$1", "<init>", "(La/B;I)V"),
                               finding_in_lambda("a.B", "lambda$run$0", "run"), finding_in("a.B1")}));
  const ScanResult result = after_baseline(text, {finding_in("a.B$12", "<init>", "(ILa/B;)V"),
                                                  finding_in_lambda("a.B", "lambda$7", "run"), finding_in("a.B2")});
  CHECK(hidden(result) == "xx.");
  CHECK(result.fixed_count == 1);
}

TEST_CASE("of two equal findings, the one that was not there is new", "[baseline]") {
  const Finding old = finding_in("a.B", "run");
  const std::string text = baseline_text(result_of({old}));
  CHECK(hidden(after_baseline(text, {saying(old, "another"), old})) == ".x");
  CHECK(hidden(after_baseline(text, {old, old})) == "x.");
  CHECK(hidden(after_baseline(text, {saying(old, "renamed")})) == "x");
  CHECK(hidden(after_baseline(text, {finding_in("a.B", "run", "(I)V")})) == ".");
}

TEST_CASE("an entry may have more or fewer details than its finding, but no others", "[baseline]") {
  const Finding bare = finding_in("a.B", "run");
  const auto calling = [&](const char* name) {
    return with_part(bare, {Part::Kind::kMethod, Part::Role::kCallee, "a.C", name, "()V"});
  };
  const Finding both = with_part(calling("get"), {Part::Kind::kField, Part::Role::kPrimary, "a.B", "cache", "I"});
  const std::string text = baseline_text(result_of({calling("get")}));
  CHECK(hidden(after_baseline(text, {calling("put"), bare})) == ".x");
  CHECK(hidden(after_baseline(text, {both})) == "x");
  CHECK(hidden(after_baseline(text, {both, bare, calling("get")})) == "..x");
}

TEST_CASE("an entry is fixed only if the scan looked for it", "[baseline]") {
  const Baseline baseline(
      {"old", baseline_text(result_of({finding_in("a.B"), finding_in("c.D"), finding_in("a.B", "", "", kStyleRule)}))});
  ScanResult result = result_of({});
  result.rules = {&kNullRule};
  baseline.apply(result, {.only = {"a.*"}});
  CHECK(result.fixed_count == 1);
}

TEST_CASE("a malformed baseline is refused with its line", "[baseline]") {
  const std::string header = "# jscan baseline, format 1\n";
  const auto refusal = [](const std::string& text) { return Baseline({"old", text}); };
  CHECK_THROWS_WITH(refusal(""), Catch::StartsWith("old:1: not a baseline"));
  CHECK_THROWS_WITH(refusal("# jscan baseline, format 2\n"), Catch::Contains("format 1, not 2"));
  CHECK_THROWS_WITH(refusal(header + "a.B run()\n"), Catch::StartsWith("old:2: malformed entry"));
  CHECK_THROWS_WITH(refusal(header + "a.B run() A ~1 *0\n"), Catch::StartsWith("old:2: malformed entry"));
  CHECK_THROWS_WITH(refusal(header + "*2\n"), Catch::StartsWith("old:2: malformed entry"));
  CHECK_THROWS_WITH(refusal(header + "<<<<<<< HEAD\n"), Catch::StartsWith("old:2: a merge conflict"));
  CHECK_THROWS_WITH(refusal("<FindBugsFilter/>"), Catch::Contains("`BugCollection`"));
  CHECK_THROWS_WITH(refusal("<BugCollection>\n<BugInstance/></BugCollection>"), Catch::StartsWith("old:2: "));
}

TEST_CASE("a SpotBugs report counts its sites, and may name more or less than jscan", "[baseline]") {
  const std::string text = R"(<BugCollection>
    <BugInstance type="NP_SAMPLE"><Class classname="a.B"/><Method classname="a.B" name="run" signature="()V"/>
      <Field classname="a.B" name="cache"/><SourceLine/><SourceLine role="SOURCE_LINE_ANOTHER_INSTANCE"/></BugInstance>
    <BugInstance type="NP_SAMPLE"><Class classname="a.B"/>
      <Method classname="a.B" name="lambda$stop$3" signature="()V"/></BugInstance>
    <BugInstance type="NP_SAMPLE"><Class classname="a.C$1"/><Field classname="a.C$1" name="size"/></BugInstance>
  </BugCollection>)";
  const Finding run = finding_in("a.B", "run");
  const auto about = [](const char* field) {
    return with_part(finding_in("a.C$2", "get"), {Part::Kind::kField, Part::Role::kPrimary, "a.C$2", field, "I"});
  };
  const ScanResult result =
      after_baseline(text, {run, run, run, finding_in_lambda("a.B", "lambda$go$3", "go"),
                            finding_in_lambda("a.B", "lambda$0", "stop"), about("other"), about("size")});
  CHECK(hidden(result) == "xx..x.x");
  CHECK(result.fixed_count == 0);
}

TEST_CASE("either kind of baseline hides exactly as many findings as it was made from", "[baseline]") {
  const std::vector<std::string> names{"a", "b c", "#", "größe", "x$1", "x$2", "::e", "~", "%41", "A", "<b>"};
  std::mt19937 random(2);
  const auto any_finding = [&] {
    return finding_in("p." + names[random() % names.size()], names[random() % names.size()]);
  };
  for (int round = 0; round < 30; ++round) {
    std::vector<Finding> findings(random() % 60);
    std::generate(findings.begin(), findings.end(), any_finding);
    const ScanResult old = result_of(findings);
    std::shuffle(findings.begin(), findings.end(), random);
    CHECK(baseline_text(result_of(findings)) == baseline_text(old));
    findings.push_back(any_finding());
    for (const std::string& text : {baseline_text(old), report(old, {Format::kSpotBugs})}) {
      const ScanResult result = after_baseline(text, findings);
      CHECK(Tally(result).of(Suppression::kNone) == 1);
      CHECK(result.fixed_count == 0);
    }
  }
}

}  // namespace
}  // namespace jscan::test
