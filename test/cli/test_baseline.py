"""Baselines, across refactorings and compilers."""

from pathlib import Path

from cli_support import RULE, CommandTest, as_saved_on_windows, commit_all, git, line_of

from java_compilers import JAVAC, Compiler
from support import needs, scratch_folder, write

BEFORE = """package com.acme;
import java.util.function.*;
public class Orders {
  IntSupplier field = () -> { String missing = null; return missing.length(); };
  Orders() {}
  Orders(int unused) {}
  int größe() {
    String missing = null;
    return missing.length();
  }
  IntSupplier lambda(int captured) {
    return () -> { String missing = null; return missing.length() + captured; };
  }
  Object anonymous(int captured) {
    return new Object() {
      @Override public int hashCode() { String missing = null; return missing.length() + captured; }
    };
  }
}
"""
EARLIER = """
  Runnable first() { return () -> {}; }
  Object second() { return new Object() {}; }
  int größe"""
AFTER = BEFORE.replace("missing", "absent").replace("captured", "held").replace("\n  int größe", EARLIER)
SECOND_BUG = BEFORE.replace(
    "größe() {\n", "größe() {\n    if (field == null) { String no = null; return no.length(); }\n"
)
ON_ONE_LINE = """package com.acme;
public class Orders {
  { String none = null; if (hashCode() > 0) none.length(); }
  Orders() {}
  Orders(int unused) {}
  int size(int kind) {
    String none = null;
    /* more */
    if (kind == 1) return none.length(); else return none.length();
  }
}
"""
NO_DEBUG = Compiler("java", 17, (*JAVAC.command[:-1], "-g:none"))
ECJ = Compiler("java", 8, ("ecj", "-1.8", "-g", "-proc:none"))


def compiled(source: str, compiler: Compiler = JAVAC) -> Path:
    return compiler.compile({"com/acme/Orders.java": source}, [])


class Baselines(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.text = self.expect(0, "baseline", compiled(BEFORE), "--rules", RULE).stdout
        write(self.folder / "old", self.text)

    def assert_nothing_new_or_fixed(self, classes: Path) -> None:
        summary = self.report(classes, "--rules", RULE, "--baseline", "old")["summary"]
        self.assertEqual((summary["errors"], summary["baselined"], summary["fixed"]), (0, 4, 0), self.text)

    def test_it_is_sorted_text_with_a_version(self) -> None:
        header, *entries = self.text.splitlines()
        self.assertEqual(header, "# jscan baseline, format 1")
        self.assertEqual((len(entries), entries), (4, sorted(entries)))

    def test_entries_survive_a_refactoring(self) -> None:
        self.assert_nothing_new_or_fixed(compiled(AFTER))

    def test_entries_survive_a_build_without_debug_information(self) -> None:
        self.assert_nothing_new_or_fixed(compiled(AFTER, NO_DEBUG))

    @needs("ecj")
    def test_entries_survive_another_compiler(self) -> None:
        self.assert_nothing_new_or_fixed(compiled(AFTER, ECJ))

    def test_a_file_saved_on_windows_is_the_same(self) -> None:
        write(
            self.folder / "old",
            as_saved_on_windows(self.text.replace("\n", "  # accepted\n\n").replace("  # accepted", "", 1)),
        )
        self.assert_nothing_new_or_fixed(compiled(BEFORE))

    def test_a_second_equal_bug_is_new(self) -> None:
        places = self.places(compiled(SECOND_BUG), "--baseline", "old")
        self.assertEqual(places, [f"com/acme/Orders.java:{line_of(SECOND_BUG, 'no.length')}"])

    def test_equal_bugs_that_share_a_line_stay_hidden_apart(self) -> None:
        self.expect(0, "baseline", compiled(ON_ONE_LINE), "--rules", RULE, "-o", "old")
        self.assertEqual(len((self.folder / "old").read_text().splitlines()), 3)
        for classes in (
            compiled(ON_ONE_LINE, NO_DEBUG),
            compiled(ON_ONE_LINE.replace(" else ", "\n else ")),
            compiled(ON_ONE_LINE.replace("Orders() {}", "Orders(long first) {} Orders() {}")),
        ):
            self.assertEqual(self.places(classes, "--baseline", "old"), [])
        third = ON_ONE_LINE.replace("/* more */", "if (kind == 2) return none.length();")
        self.assertEqual(self.places(compiled(third), "--baseline", "old"), ["com/acme/Orders.java:8"])
        self.assertEqual(len(self.places(compiled(third, NO_DEBUG), "--baseline", "old")), 1)

    def test_the_summary_counts_what_is_fixed(self) -> None:
        fixed = compiled(BEFORE.replace("null", '""', 1))
        run = self.expect(0, fixed, "--rules", RULE, "--baseline", "old")
        self.assertIn("3 in the baseline, 1 fixed", run.stdout)
        self.assertNotIn(RULE, run.stdout)
        shown = self.expect(0, fixed, "--rules", RULE, "--baseline", "old", "--show-suppressed").stdout
        self.assertEqual(shown.count("suppressed (baseline)"), 3)

    def test_an_xml_report_serves_as_well(self) -> None:
        self.expect(1, compiled(BEFORE), "--rules", RULE, "--format", "spotbugs", "-o", "old")
        self.assert_nothing_new_or_fixed(compiled(AFTER))
        same_lines = BEFORE.replace(
            "größe() {", "größe() { if (field == null) { String no = null; return no.length(); }"
        )
        places = self.places(compiled(same_lines), "--baseline", "old")
        self.assertEqual(places, [f"com/acme/Orders.java:{line_of(same_lines, 'no.length')}"])

    def test_branches_merge(self) -> None:
        lines = self.text.splitlines(keepends=True)
        repository = scratch_folder()
        write(repository / "old", self.text)
        commit_all(repository)
        git(repository, "branch", "other")
        for branch, fixed in (("other", 1), ("-", 4)):
            git(repository, "checkout", "--quiet", branch)
            write(repository / "old", "".join(lines[:fixed] + lines[fixed + 1 :]))
            commit_all(repository)
        git(repository, "merge", "--no-edit", "other")
        self.assertEqual(len(self.places(compiled(BEFORE), "--baseline", repository / "old")), 2)
