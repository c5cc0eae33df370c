"""What a user sees of a flow: its path, its ID, its confidence, and what dependencies, resources and packs add."""

import json
import unittest
from pathlib import Path
from typing import Any

from java_compilers import stubs
from support import compile_java, jscan, scratch_folder, write

LIBRARY = {
    "lib/Shell.java": """package lib;
public class Shell {
  public static void run(String line) throws Exception { Runtime.getRuntime().exec(new String[] {"sh", "-c", line}); }
  public static String pass(String text) { return text.trim(); }
  public static String drop(String text) { return "ls"; }
  public static native String receive();
  public static native String quote(String text);
  public static native void start(String line);
}"""
}
APPLICATION = {
    "Orders.java": """class Orders {
  void find(javax.servlet.http.HttpServletRequest request, java.sql.Statement statement) throws Exception {
    String name = request.getParameter("name");
    run(statement, "SELECT 1 FROM orders WHERE name = '" + name + "'");
  }
  private void run(java.sql.Statement statement, String query) throws Exception {
    statement.execute(query);
  }
}""",
    "Origins.java": """class Origins {
  void run(java.sql.Statement statement, String unknown) throws Exception {
    statement.execute(unknown);
    statement.execute(System.getenv("SCRIPT"));
    statement.execute("DELETE FROM users WHERE name = '" + System.getenv("USER") + "'");
  }
}""",
    "Places.java": """class Places {
  void open() throws Exception {
    new java.io.FileReader("reports/" + System.getenv("REPORT")).close();
    new java.net.URL(System.getProperty("feed")).openConnection();
  }
}""",
    "Archives.java": """class Archives {
  void unpack(java.util.zip.ZipEntry entry) throws Exception {
    String name = entry.getName();
    create("out/" + name);
  }
  private void create(String path) throws Exception {
    new java.io.FileOutputStream(path).close();
  }
}""",
    "Uses.java": """class Uses {
  void run(javax.servlet.http.HttpServletRequest request) throws Exception {
    lib.Shell.run(lib.Shell.pass(request.getParameter("a")));
    lib.Shell.run(lib.Shell.drop(request.getParameter("a")));
    lib.Shell.run(request.getParameter("b"));
    lib.Shell.start(lib.Shell.receive());
    lib.Shell.start(lib.Shell.quote(lib.Shell.receive()));
  }
}""",
    "Steps.java": """import java.util.*;
import java.util.function.UnaryOperator;
class Steps {
  public static class Keep implements UnaryOperator<String> { public String apply(String text) { return text; } }
  public static class Drop implements UnaryOperator<String> { public String apply(String text) { return "ls"; } }
  private static final Properties SETTINGS = new Properties();
  static {
    try (java.io.InputStream file = Steps.class.getClassLoader().getResourceAsStream("steps.properties")) {
      SETTINGS.load(new java.io.InputStreamReader(file));
    } catch (java.io.IOException e) { throw new IllegalStateException(e); }
  }
  static UnaryOperator<String> make(String name) throws Exception {
    return (UnaryOperator<String>) Class.forName("Steps$" + name).getConstructor().newInstance();
  }
  void run(javax.servlet.http.HttpServletRequest request, Runtime runtime) throws Exception {
    runtime.exec(make(SETTINGS.getProperty("first", "Drop")).apply(request.getParameter("a")));
    runtime.exec(make(SETTINGS.getProperty("second", "Keep")).apply(request.getParameter("a")));
    runtime.exec(make(ResourceBundle.getBundle("steps").getString("second")).apply(request.getParameter("a")));
  }
}""",
}
PACK = """[methods]
untrusted = ["lib.Shell#receive"]
escapes-command = ["lib.Shell#quote"]
"COMMAND_INJECTION.0" = ["lib.Shell#start"]
"""
TWIN = "SQL_NONCONSTANT_STRING_PASSED_TO_EXECUTE"


class Flows(unittest.TestCase):
    folder: Path
    inputs: list[str | Path]

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = scratch_folder()
        classpath = f"{compile_java(cls.folder / 'library', LIBRARY)}:{stubs()}"
        classes = compile_java(cls.folder, APPLICATION, "-cp", classpath)
        write(classes / "steps.properties", "# The steps\nfirst = Keep\nsecond: Drop\n")
        cls.inputs = [classes, "--classpath", classpath]

    def scan(self, *arguments: str | Path) -> str:
        run = jscan(*self.inputs, *arguments, cwd=self.folder)
        self.assertIn(run.returncode, (0, 1), run.stderr)
        return run.stdout

    def findings(self, name: str, *arguments: str | Path) -> list[Any]:
        findings = json.loads(self.scan("--format", "json", *arguments))["findings"]
        return [one for one in findings if one["location"]["class"] == name and one["category"] == "SECURITY"]

    def lines(self, name: str, *arguments: str | Path) -> list[int]:
        return sorted(finding["location"]["line"] for finding in self.findings(name, *arguments))

    def test_path_in_text_and_sarif(self) -> None:
        self.assertIn("untrusted data enters as", self.scan())
        results = json.loads(self.scan("--format", "sarif"))["runs"][0]["results"]
        for source in ("Orders.java", "Archives.java"):
            (result,) = (one for one in results if source in json.dumps(one["locations"]))
            steps = result["codeFlows"][0]["threadFlows"][0]["locations"]
            self.assertEqual([step["location"]["physicalLocation"]["region"]["startLine"] for step in steps], [3, 4, 7])

    def test_one_flaw_has_one_id(self) -> None:
        for rules, reported in (("*", "SQL_INJECTION_JDBC"), ("spotbugs", TWIN)):
            self.assertEqual([one["rule"] for one in self.findings("Orders", "--rules", rules)], [reported])

    def test_either_id_hides_it(self) -> None:
        for rule in ("SQL_INJECTION_JDBC", TWIN):
            match = f'<FindBugsFilter><Match><Bug pattern="{rule}"/></Match></FindBugsFilter>'
            self.assertEqual(self.lines("Orders", "--exclude", write(self.folder / "filter.xml", match)), [])
        jscan("baseline", *self.inputs, "--rules", "spotbugs", "-o", "old.txt", cwd=self.folder)
        self.assertEqual(self.lines("Orders", "--baseline", "old.txt"), [])

    def test_confidence_follows_the_origin(self) -> None:
        self.assertEqual(self.lines("Origins"), [5])
        self.assertEqual(self.lines("Origins", "--min-confidence", "low"), [3, 4, 5])

    def test_local_data_in_a_path_or_an_address_is_low(self) -> None:
        self.assertEqual(self.lines("Places"), [])
        self.assertEqual(self.lines("Places", "--min-confidence", "low"), [3, 4])

    def test_sink_in_a_dependency_is_reported_at_each_call(self) -> None:
        self.assertEqual(self.lines("Uses"), [3, 5])

    def test_pack_adds_models(self) -> None:
        write(self.folder / "pack/models/shell.toml", PACK)
        self.assertEqual(self.lines("Uses", "--rule-pack", "pack"), [3, 5, 6])

    def test_resource_chooses_the_class(self) -> None:
        self.assertEqual(self.lines("Steps"), [16])
