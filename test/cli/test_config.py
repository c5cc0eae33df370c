"""jscan.toml."""

from cli_support import RULE, CommandTest, as_saved_on_windows, buggy

from support import ROOT, compile_java, scratch_folder, write

ORDERS, OLD, KEPT, SIZES = "com.acme.Orders", "com.acme.old.Old", "com.acme.old.kept.Kept", "com.acme.oldgröße.Sizes"


def setUpModule() -> None:
    global CLASSES
    names = [name.rpartition(".") for name in (ORDERS, OLD, KEPT, SIZES)]
    sources = {f"{simple}.java": buggy(simple, package) for package, _, simple in names}
    CLASSES = compile_java(scratch_folder(), sources)


class Configuration(CommandTest):
    def configure(self, text: str | bytes) -> None:
        write(self.folder / "jscan.toml", text)

    def levels(self) -> dict[str, str]:
        findings = self.report(CLASSES, "--rules", RULE)["findings"]
        return {finding["location"]["class"]: finding["level"] for finding in findings}

    def test_keys_are_options_and_flags_win(self) -> None:
        self.configure(f'inputs = ["{CLASSES}"]\nfail-on = "never"\nonly = "com.acme.old.*"\njobs = 1\nquiet = true')
        self.assertEqual(self.expect(0, "--format", "json").stderr, "")
        self.assertEqual(self.classes(), [OLD, KEPT])
        self.assertEqual(self.classes("--only", ORDERS), [ORDERS])
        self.expect(1, "--fail-on", "error")
        self.expect(1, CLASSES, "--no-config")

    def test_paths_start_at_the_file(self) -> None:
        write(self.folder / "ci/größe.xml", "<FindBugsFilter><Package name='~com.acme.old.*'/></FindBugsFilter>")
        write(self.folder / "ci/settings.toml", 'exclude = ["größe.xml"]\nreport = ["gitlab=quality.json"]')
        self.assertEqual(self.classes(CLASSES, "--config", "ci/settings.toml"), [ORDERS])
        self.assertTrue((self.folder / "ci/quality.json").exists())

    def test_a_report_setting_is_not_the_baseline_commands(self) -> None:
        self.configure('format = "sarif"\noutput = "jscan.sarif"\nbaseline = "not-yet"')
        self.assertIn(RULE, self.expect(0, "baseline", CLASSES).stdout)
        self.assertFalse((self.folder / "jscan.sarif").exists())

    def test_a_scan_and_link_each_take_their_own_rules(self) -> None:
        broken = compile_java(self.folder, {"A.java": "class A extends Gone {} class Gone {}"})
        (broken / "Gone.class").unlink()
        pack = f'rule-pack = "{ROOT}/test/embed/pack"\n[levels]\nACME_SQL_IN_WEB = "note"'
        for rules, scanned, linked in (
            ('"recommended", "NP_*"', 1, 1),
            ('"recommended", "-LINK_MISSING_CLASS"', 1, 0),
            ('"LINK_*", "ACME_*"', 0, 1),
        ):
            with self.subTest(rules):
                self.configure(f"rules = [{rules}]\n{pack}")
                self.expect(scanned, CLASSES)
                self.expect(linked, "link", broken)
        self.refused("only rules of another command", "link", broken, "--rules", "NP_*")

    def test_the_narrower_level_wins(self) -> None:
        self.configure(f'[levels]\n{RULE} = "warning"\n"*" = "note"\n[packages.com.acme.old.levels]\n"NP_*" = "note"')
        self.assertEqual(self.levels(), {ORDERS: "warning", SIZES: "warning", OLD: "note", KEPT: "note"})

    def test_packages_amend_the_rules(self) -> None:
        text = f"""[packages."com.acme.old.kept"]
rules = "{RULE}"
[packages."com.acme.old.*"]
rules = ["-NP_*"]
[packages."com.acme.oldgröße"]
rules = "-CORRECTNESS"
"""
        for content in (text, as_saved_on_windows(text)):
            self.configure(content)
            self.assertEqual(self.classes(CLASSES), [ORDERS, KEPT])
        self.assertEqual(self.classes(CLASSES, "--rules", f"-{RULE}"), [KEPT])

    def test_mistakes_name_their_line(self) -> None:
        for text, message in {
            'rules = ["NP_ALWAYS_NUL"]': f"names no rule, category or set; did you mean `{RULE}`?",
            "rules = []": "jscan.toml:2: rules: `` selects no rule",
            'fail-on = "eror"': "did you mean `error`?",
            "fail-on = 1": "jscan.toml:2: fail-on: expected a string",
            'quiet = "yes"': "expected true or false",
            'config = "other.toml"': "only on the command line",
            '[levels]\nNP_ALWAYS_NUL = "note"': "jscan.toml:3: NP_ALWAYS_NUL: `NP_ALWAYS_NUL` names no rule",
            f'[levels]\n{RULE} = "warn"': "did you mean `warning`?",
            '[package."a"]': "did you mean `packages`?",
            '[packages."a"]\nrule = "*"': "jscan.toml:3: unknown key `rule`; did you mean `rules`?",
            '[packages."a".level]\n"*" = "note"': "did you mean `levels`?",
            "rules = [": "jscan.toml:2: malformed TOML",
        }.items():
            with self.subTest(text):
                self.configure(f"# Settings\n{text}")
                self.refused(message, CLASSES)
