"""--rule-pack, with the pack that docs/own-rules.md shows."""

from pathlib import Path

from cli_support import CommandTest, as_saved_on_windows

from support import ROOT, compile_java, scratch_folder, write

PACK = ROOT / "test/embed/pack"
RULE = "ACME_SQL_IN_WEB"
PAGE = f"architecture/{RULE}.md"
CALLER = """package %s;
public class Page {
  void direct(java.sql.Connection connection) throws Exception { connection.commit(); }
  Runnable inLambda(java.sql.Date date) { return () -> date.setTime(0); }
  void other(com.acme.Money money) { money.plus(1); }
}
"""
MONEY = "package com.acme; public interface Money { Money plus(int cents); }"
PACKAGES = ["com/acme/web", "com/acme/web/admin", "com/acme/webhooks", "com/acme/store"]
SHOP = """abstract class Shop {
  abstract String find();
  String asked() { return toString(); }
  void run(String sql) {}
  String quote(String text) { return "'" + text + "'"; }
  int unchecked() { return find().length(); }
  void raw() { run("select " + asked()); }
  void quoted() { run("select " + quote(asked())); }
}
"""
SHOP_MODELS = """[methods]
nullable-result = ["Shop#find"]
untrusted = ["Shop#asked"]
"SQL_INJECTION_JDBC.0" = ["Shop#run"]
escapes-sql = ["Shop#quote"]
"""


def calls_in(*packages: str) -> list[str]:
    return sorted(f"{package}/Page.java:{line}" for package in packages for line in (3, 4))


class RulePacks(CommandTest):
    @classmethod
    def setUpClass(cls) -> None:
        sources = {f"{package}/Page.java": CALLER % package.replace("/", ".") for package in PACKAGES}
        cls.input = compile_java(scratch_folder(), sources | {"com/acme/Money.java": MONEY})

    def pack(self, match: str, name: str = PAGE) -> Path:
        write(self.folder / "pack" / name, f'+++\nmessage = "m"\n[[match]]\n{match}\n+++\n')
        return Path("pack")

    def test_a_package_takes_in_those_below_it_and_no_namesake(self) -> None:
        self.assertEqual(self.places(self.input, "--rule-pack", PACK, rules=RULE), calls_in(*PACKAGES[:2]))

    def test_unless_in_narrows_only_in(self) -> None:
        pack = self.pack('calls = ["java.sql.*#*"]\nonly_in = ["com.acme.*#*"]\nunless_in = ["com.acme.web.*#*"]')
        self.assertEqual(self.places(self.input, "--rule-pack", pack, rules=RULE), calls_in(*PACKAGES[2:]))

    def test_its_rules_run_by_default_and_fail_the_build(self) -> None:
        self.expect(0, self.input)
        self.assertIn("the web layer calls `commit()`", self.expect(1, self.input, "--rule-pack", PACK).stdout)

    def test_its_models_serve_the_built_in_rules(self) -> None:
        self.assertEqual(self.places(self.input, rules="RV_*"), [])
        expected = sorted(f"{package}/Page.java:5" for package in PACKAGES)
        self.assertEqual(self.places(self.input, "--rule-pack", PACK, rules="RV_*"), expected)

    def test_every_command_takes_it_from_the_configuration(self) -> None:
        write(self.folder / "pack" / PAGE, as_saved_on_windows((PACK / PAGE).read_text()))
        write(self.folder / "jscan.toml", f'rule-pack = "pack"\n[levels]\n{RULE} = "error"\n')
        self.assertIn(RULE, self.expect(0, "rules", "--rules", "ARCHITECTURE").stdout)
        self.assertIn("# SQL in the web layer", self.expect(0, "explain", RULE).stdout)
        self.assertIn("4 errors", self.expect(1, self.input).stdout)
        self.expect(0, "baseline", self.input, "-o", "old")
        self.expect(0, self.input, "--baseline", "old")

    def test_every_format_has_its_findings(self) -> None:
        for name in ("sarif", "json", "spotbugs", "gitlab", "github", "html"):
            self.assertIn(RULE, self.expect(1, self.input, "--rule-pack", PACK, "--format", name).stdout)

    def test_a_mistake_is_named_with_file_and_line(self) -> None:
        for match, message in {
            'calls = ["java.sql.*"]': ":4: `java.sql.*` is no method pattern",
            'calls = ["java.*+#a"]': ":4: `java.*+#a` is no method pattern",
            'calls = ["a.B#c\u00a0"]': ":4: `a.B#c\u00a0` is no method pattern: it has a space",
            'calls = ["a.B#c"]\nonly_in = []': ":5: `only_in` is empty",
            'calls = ["a.B#c"]\nonly-in = ["a.*#*"]': ":5: ",
        }.items():
            self.refused(f"pack/{PAGE}{message}", self.input, "--rule-pack", self.pack(match))

    def test_each_faulty_file_gets_a_line(self) -> None:
        for name in ("x/A.md", "x/B.md"):
            write(self.folder / "pack" / name, "# No settings")
        lines = self.expect(2, self.input, "--rule-pack", "pack").stderr.splitlines()
        self.assertEqual([line.split()[2] for line in lines], ["pack/x/A.md:1:", "pack/x/B.md:1:"])

    def test_a_placeholder_that_nothing_fills_is_refused(self) -> None:
        page = '+++\nmessage = "%s"\nmatch = [{ calls = ["a.B#c"]%s }]\n+++\n'
        for name in ("{calee}", "{value}"):
            write(self.folder / "pack" / PAGE, page % (name, ""))
            self.refused(f"pack/{PAGE}:2: nothing fills `{name}`", self.input, "--rule-pack", "pack")
        write(self.folder / "pack" / PAGE, page % ("{value}, {} or {", ', argument = { index = 0, is = "null" }'))
        self.expect(0, self.input, "--rule-pack", "pack")

    def test_a_trait_that_nothing_reads_is_refused(self) -> None:
        for model in ('[methods]\nresult-matter = ["a.B#c"]', '[classes]\nresult-matters = ["a.B"]'):
            write(self.folder / "pack/models/a.toml", model)
            self.refused("pack/models/a.toml:2: `result-matter", self.input, "--rule-pack", "pack")
        write(self.folder / "pack/models/a.toml", '[methods]\n"x-audited.0" = ["a.B#c"]')
        self.expect(0, self.input, "--rule-pack", "pack")

    def test_the_traits_that_the_guide_lists_have_their_effect(self) -> None:
        classes = compile_java(self.folder, {"Shop.java": SHOP})
        write(self.folder / "pack/models/shop.toml", SHOP_MODELS)
        self.assertEqual(self.places(classes, rules="NP_*,SQL_INJECTION_*"), [])
        self.assertEqual(self.places(classes, "--rule-pack", "pack", rules="NP_*"), ["src/Shop.java:6"])
        self.assertEqual(self.places(classes, "--rule-pack", "pack", rules="SQL_INJECTION_*"), ["src/Shop.java:7"])

    def test_a_package_takes_in_what_is_inherited_from_it(self) -> None:
        source = (
            "package com.acme.web; class Day extends java.sql.SQLException { Object f() { return getSQLState(); } }"
        )
        classes = compile_java(self.folder, {"com/acme/web/Day.java": source})
        self.assertIn("getSQLState()", self.expect(1, classes, "--rule-pack", PACK).stdout)

    def test_a_page_in_another_encoding_is_refused(self) -> None:
        for encoding, message in (("latin-1", ":6: this is not UTF-8"), ("utf-16", ": the file is in UTF-16")):
            write(self.folder / "pack" / PAGE, ((PACK / PAGE).read_text() + "Café\n").encode(encoding))
            self.refused(f"pack/{PAGE}{message}", self.input, "--rule-pack", "pack")

    def test_an_id_must_be_new(self) -> None:
        pack = self.pack('calls = ["a.B#c"]')
        self.refused(f"pack/{PAGE}:1: another rule", self.input, "--rule-pack", PACK, "--rule-pack", pack)
        self.pack('calls = ["a.B#c"]', "style/NP_ALWAYS_NULL.md")
        self.refused("pack/style/NP_ALWAYS_NULL.md:1: a built-in rule", self.input, "--rule-pack", pack)

    def test_a_pack_that_can_find_nothing_is_refused(self) -> None:
        self.refused("absent: No such file", self.input, "--rule-pack", "absent")
        self.refused("it holds no", self.input, "--rule-pack", ".")
        write(self.folder / "pack" / PAGE, '+++\nmessage = "m"\n+++\n')
        self.refused(
            f"pack/{PAGE}:1: the rule `{RULE}` has neither a `[[match]]` nor a detector",
            self.input,
            "--rule-pack",
            "pack",
        )

    def test_a_configuration_cannot_load_a_plug_in(self) -> None:
        write(self.folder / "jscan.toml", 'plugin = "libacme.so"\n')
        self.refused("jscan.toml:1: plugin: this can be given only on the command line", self.input)
