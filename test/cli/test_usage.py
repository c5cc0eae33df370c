"""Options, subcommands and exit statuses. A gate never passes by accident."""

import json
import os
import re
import resource
import shutil

from cli_support import RULE, CommandTest, as_saved_on_windows, buggy

from support import ROOT, compile_java, is_sanitized, make_jar, scratch_folder, write

SOURCES = {
    "com/acme/Orders.java": buggy("Orders"),
    "com/acme/tax/Rates.java": buggy("Rates", "com.acme.tax"),
    "com/acme/Clean.java": "package com.acme; public class Clean extends org.lib.Base {}",
    "org/lib/Base.java": "package org.lib; public class Base {}",
}


def setUpModule() -> None:
    global CLASSES, LIBRARY
    folder = scratch_folder()
    CLASSES = compile_java(folder, SOURCES)
    (folder / "lib").mkdir()
    shutil.move(CLASSES / "org", folder / "base/org")
    LIBRARY = make_jar(folder / "lib/base.jar", folder / "base")


class Gate(CommandTest):
    def test_findings_fail_from_their_level(self) -> None:
        self.expect(1, CLASSES)
        self.expect(1, CLASSES, "--fail-on", "error")
        self.assertIn(RULE, self.expect(0, CLASSES, "--fail-on", "never").stdout)
        self.expect(0, CLASSES, "--only", "com.acme.Clean")
        write(self.folder / "jscan.toml", '[levels]\n"*" = "note"')
        self.expect(0, CLASSES)
        self.expect(1, CLASSES, "--fail-on", "note")

    def test_an_input_without_classes(self) -> None:
        (self.folder / "empty").mkdir()
        self.refused("empty", "empty", "--fail-on", "never")
        self.refused("empty", CLASSES, "empty", "--fail-on", "never")
        self.refused("absent.jar", "absent.jar")
        self.refused("no input")
        self.refused("no input", "empty/*")

    def test_an_only_that_selects_nothing(self) -> None:
        self.refused("org.other", CLASSES, "--only", "org.other.*")
        self.refused("--only", CLASSES, "--only", "")

    def test_rules_that_select_nothing(self) -> None:
        self.refused("selects no rule", CLASSES, "--rules", f"{RULE},-NP_*")
        self.refused("selects no rule", CLASSES, "--rules", "")
        self.refused("`ZZ_*` names no rule", CLASSES, "--rules", f"{RULE},ZZ_*")
        self.refused(f"did you mean `{RULE}`?", CLASSES, "--rules", "NP_ALWAYS_NUL")
        self.refused("did you mean `recommended`?", CLASSES, "--rules", "recomended")

    def test_missing_and_malformed_files(self) -> None:
        write(self.folder / "junk", "<Half\n")
        write(self.folder / "wide", "<FindBugsFilter/>".encode("utf-16"))
        for option in ("--exclude", "--include", "--baseline", "--config", "--changed-lines"):
            with self.subTest(option):
                self.refused("absent: No such file", CLASSES, option, "absent")
                self.refused("junk", CLASSES, option, "junk")
                self.refused("Is a directory", CLASSES, option, ".")
                self.refused("UTF-16", CLASSES, option, "wide")
                self.refused("the path is empty", CLASSES, option, "")
        self.refused("absent", CLASSES, "--source-root", "absent")
        self.refused("absent", CLASSES, "--jdk", "absent")

    def test_an_unknown_key(self) -> None:
        write(self.folder / "jscan.toml", '\nfail_on = "never"')
        self.refused("jscan.toml:2: unknown key `fail_on`; did you mean `fail-on`?", CLASSES)

    def test_an_exclude_entry_without_a_condition(self) -> None:
        write(self.folder / "all.xml", "<FindBugsFilter>\n<Match><Clazz name='a'/></Match></FindBugsFilter>")
        self.refused("all.xml:2: this entry has no condition", CLASSES, "--exclude", "all.xml")
        self.refused("did you mean `Class`?", CLASSES, "--exclude", "all.xml")

    def test_damage_fails_whatever_else_is_asked(self) -> None:
        write(self.folder / "Cut.class", (CLASSES / "com/acme/Clean.class").read_bytes()[:40])
        run = self.expect(2, CLASSES, "Cut.class", "--fail-on", "never", "--quiet")
        self.assertIn("Cut.class", run.stderr)
        self.assertIn(RULE, run.stdout)
        self.assertIn("incomplete", run.stdout)
        self.expect(2, "baseline", CLASSES, "Cut.class")

    def test_a_missing_dependency_is_one_warning(self) -> None:
        warnings = self.expect(0, CLASSES, "--only", "com.acme.Clean").stderr.splitlines()
        self.assertEqual(len(warnings), 1)
        self.assertIn("1 class is missing, in org.lib", warnings[0])


class Options(CommandTest):
    def test_mistakes_get_suggestions(self) -> None:
        self.refused("did you mean `--classpath`?", CLASSES, "--clasplath", "x")
        self.refused("did you mean `--output`?", CLASSES, "-output", "x")
        self.refused("did you mean `sarif`?", CLASSES, "--format", "serif")
        self.refused("did you mean `sarif`?", CLASSES, "--report", "serif=x")
        self.refused("did you mean `explain`?", "explian", RULE)
        self.refused(f"did you mean `{RULE}`?", "explain", "NP_ALWAYS_NUL")
        self.refused("must come before", "-q", "baseline", CLASSES)
        self.refused("--jobs: `many` is not a number", CLASSES, "-j", "many")
        self.refused("--format needs a value", CLASSES, "--format")

    def test_class_path_forms(self) -> None:
        write(self.folder / "list", as_saved_on_windows(f"\n  {LIBRARY}  \n"))
        for entry in (LIBRARY, f"{LIBRARY.parent}/*", "@list", f":{LIBRARY}:"):
            self.assertEqual(self.report(CLASSES, "--classpath", entry)["missing_classes"], [], entry)
        self.refused("absent", CLASSES, "--classpath", "absent/*")

    def test_inputs_may_stand_anywhere(self) -> None:
        orders, rates = CLASSES / "com/acme/Orders.class", CLASSES / "com/acme/tax/Rates.class"
        write(self.folder / "list", f"{orders}\n{rates}\n")
        shutil.copy(rates, self.folder / "-odd.class")
        both = ["com.acme.Orders", "com.acme.tax.Rates"]
        self.assertEqual(self.classes("--classpath", LIBRARY, orders, "-j2", rates), both)
        self.assertEqual(self.classes("@list"), both)
        self.assertEqual(self.classes("--color", orders, "--", "-odd.class"), both)

    def test_only_takes_in_subpackages(self) -> None:
        self.assertEqual(self.classes(CLASSES, "--only", "com.acme.*"), ["com.acme.Orders", "com.acme.tax.Rates"])
        self.assertEqual(self.classes(CLASSES, "--only", "com.acme.tax.*"), ["com.acme.tax.Rates"])

    def test_rule_lists(self) -> None:
        for rules, found in (("correctness", 2), ("NP_*", 2), ("spotbugs", 2), (f"-{RULE}", 0), (f"*, -{RULE}", 0)):
            self.assertEqual(len(self.classes(CLASSES, "--rules", rules)), found, rules)

    def test_without_a_jdk_it_says_so_once_and_scans_on(self) -> None:
        run = self.expect(1, CLASSES, "--classpath", LIBRARY, env={"PATH": str(self.folder)})
        self.assertEqual(len(run.stderr.splitlines()), 1, run.stderr)
        self.assertIn("no JDK", run.stderr)

    def test_messages_and_timings_go_to_standard_error(self) -> None:
        self.assertEqual(self.expect(1, CLASSES, "-q", "--format", "json").stderr, "")
        run = self.expect(1, CLASSES, "-v", "--timings", "--format", "json")
        self.assertEqual(json.loads(run.stdout)["missing_classes"], ["org.lib.Base"])
        for part in ("missing: org.lib.Base", "select", "report", "total", "Detectors"):
            self.assertIn(part, run.stderr)

    def test_threads_that_the_system_refuses_are_done_without(self) -> None:
        def leave_room_for_two_stacks() -> None:
            resource.setrlimit(resource.RLIMIT_STACK, (1 << 30, 1 << 30))
            resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))

        if is_sanitized():
            self.skipTest("sanitizers need more addresses")
        self.assertIn(
            RULE, self.expect(1, CLASSES, "-j", "8", preexec_fn=leave_room_for_two_stacks, timeout=300).stdout
        )

    def test_colour_on_request(self) -> None:
        self.assertNotIn("\x1b", self.expect(1, CLASSES).stdout)
        self.assertIn("\x1b[", self.expect(1, CLASSES, "--color", "always", env=os.environ | {"NO_COLOR": "1"}).stdout)


class Subcommands(CommandTest):
    def test_rules(self) -> None:
        rules = {rule["id"]: rule for rule in json.loads(self.expect(0, "rules", "--format", "json").stdout)}
        self.assertEqual((rules[RULE]["category"], rules[RULE]["sets"]), ("CORRECTNESS", ["recommended", "spotbugs"]))
        self.assertEqual([line.split()[0] for line in self.expect(0, "rules").stdout.splitlines()], list(rules))

    def test_explain(self) -> None:
        self.assertIn("## Example", self.expect(0, "explain", RULE.lower()).stdout)

    def test_dump_ir(self) -> None:
        self.assertIn("length", self.expect(0, "dump-ir", CLASSES, "--method", "Orders.size").stdout)
        self.assertIn("digraph", self.expect(0, "dump-ir", CLASSES, "--method", "size", "--format", "graphviz").stdout)
        self.refused("absent", "dump-ir", CLASSES, "--method", "absent")

    def test_version(self) -> None:
        self.assertRegex(self.expect(0, "--version").stdout, r"^jscan \d+\.\d+\.\d+\n$")

    def test_the_manual_has_every_option_of_the_help(self) -> None:
        manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
        commands = self.expect(0, "--help").stdout.split("Commands")[1].split("\n\n")[0]
        for command in re.findall(r"^  (\S+)", commands, re.MULTILINE):
            text = self.expect(0, command, "--help").stdout
            self.assertIn("Examples:", text)
            for option in re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", text, re.MULTILINE):
                self.assertTrue(option in manual, f"{command} {option}")
