#include <jscan/changed_lines.hpp>

#include <catch2/catch.hpp>

#include "support/findings.hpp"

namespace jscan::test {
namespace {

// For lines 1 to 5 of a file: `+` if the diff adds it.
std::string added(const std::string& diff, const std::string& file = "src/a/B.java") {
  const ChangedLines changes({"d", diff});
  Finding finding = finding_in("a.B", "run");
  finding.location.file = file;
  std::string letters;
  for (finding.location.line = 1; finding.location.line <= 5; ++finding.location.line) {
    letters += changes.touches(finding, "/nowhere") ? '+' : '.';
  }
  return letters;
}

const std::string header = "diff --git a/src/a/B.java b/src/a/B.java\n--- a/src/a/B.java\n+++ b/src/a/B.java\n";

TEST_CASE("a diff's content is never taken for a header", "[diff]") {
  CHECK(added(header + "@@ -1,3 +1,4 @@ class B\n a\n--- x\n+++ y\n\n+@@ z\n\\ No newline at end of file\n") ==
        ".+.+.");
  CHECK(added(header + "@@ -2 +2 @@\n-a\rb\n+c\rd\n@@ -4,0 +5 @@\n+e\n") == ".+..+");
  CHECK(added(header + "@@@ -1,2 -1,2 +1,3 @@@\n  a\n- b\n++c\n +d\n") == ".++..");
  CHECK(added("diff --git a/B.java b/B.java\r--- a/B.java\r+++ b/B.java\r@@ -0,0 +1 @@\r+a\r", "B.java") == "+....");
  CHECK(added("") == ".....");
}

TEST_CASE("a diff's paths meet findings with and without sources", "[diff]") {
  const std::string hunk = "@@ -0,0 +1 @@\n+a\n";
  CHECK(added(header + hunk, "") == "+....");
  CHECK(added(header + hunk, "test/a/B.java") == ".....");
  CHECK(added(header + hunk, "core/src/a/B.java") == "+....");
  CHECK(added("--- old/src/a/B.java\t2030-01-01\n+++ new/src/a/B.java\t2030-01-02\n" + hunk) == "+....");
  CHECK(added("--- /dev/null\n+++ b/src/c/B.java\n" + hunk, "") == ".....");
}

TEST_CASE("a finding is touched through its notes", "[diff]") {
  Finding finding = finding_in("a.B", "run");
  finding.notes.push_back({finding.location, "set to null here"});
  finding.notes.back().location.line = 1;
  CHECK(ChangedLines({"d", header + "@@ -0,0 +1 @@\n+a\n"}).touches(finding, "/nowhere"));
}

TEST_CASE("what is no whole diff is refused", "[diff]") {
  CHECK_THROWS_WITH(added("fatal: bad revision\n"), Catch::StartsWith("d: not a unified diff"));
  CHECK_THROWS_WITH(added("diff --recursive old/B.java new/B.java\n0a1\n> a\n"),
                    Catch::StartsWith("d: not a unified diff"));
  CHECK_THROWS_WITH(added(header), Catch::StartsWith("d:3: "));
  CHECK_THROWS_WITH(added(header + "@@ -1,2 +1,3 @@\n a\n"), Catch::StartsWith("d:5: the diff ends"));
  CHECK_THROWS_WITH(added(header + "@@ -1,2 +1,3 @@\n a\n" + header), Catch::StartsWith("d:6: the hunk"));
  CHECK_THROWS_WITH(added(header + "@@ -1 +x @@\n"), Catch::StartsWith("d:4: malformed"));
  CHECK_THROWS_WITH(added("@@ -1 +1 @@\n"), Catch::StartsWith("d:1: a hunk without a file"));
}

}  // namespace
}  // namespace jscan::test
