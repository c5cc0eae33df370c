"""A project of two modules, built by Maven, through the life of a pull request."""

import json
import shutil

from cli_support import RULE, CommandTest, commit_all, git, line_of

import maven
from support import write

VERIFY = "com.github.spotbugs:spotbugs-maven-plugin:4.9.8.2:verify"
COORDINATES = "<groupId>com.acme</groupId><artifactId>shop</artifactId><version>1</version>"
PARENT = f"""<project><modelVersion>4.0.0</modelVersion>{COORDINATES}<packaging>pom</packaging>
  <modules><module>core</module><module>web</module></modules>
  <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties>
</project>"""
MODULE = (
    f"<project><modelVersion>4.0.0</modelVersion><parent>{COORDINATES}</parent><artifactId>%s</artifactId></project>"
)
ORDERS = """package com.acme;
import java.util.function.IntSupplier;
public class Orders {
  public IntSupplier total() {
    return () -> {
      String missing = null;
      return missing.length();
    };
  }
}
"""
SETTINGS = """package com.acme;
class Settings {
  int size(boolean strict) {
    String name = null;
    // more
    return name.length();
  }
}
"""
CORE, WEB = "core/src/main/java/com/acme", "web/src/main/java/com/acme"


class PullRequest(CommandTest):
    def build(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            write(self.folder / name, text)
        for classes in self.folder.glob("*/target"):
            shutil.rmtree(classes)
        maven.run("compile", cwd=self.folder)

    def test_only_the_new_bug_fails(self) -> None:
        inputs = ["core/target/classes", "web/target/classes"]
        write(self.folder / ".gitignore", "target\n")
        poms = {"pom.xml": PARENT, "core/pom.xml": MODULE % "core", "web/pom.xml": MODULE % "web"}
        self.build(
            poms | {f"{CORE}/Orders.java": ORDERS, f"{CORE}/Settings.java": SETTINGS, f"{WEB}/Settings.java": SETTINGS}
        )
        commit_all(self.folder)
        self.assertEqual(
            self.places(*inputs), [f"{CORE}/Orders.java:7", f"{CORE}/Settings.java:6", f"{WEB}/Settings.java:6"]
        )

        self.expect(0, "baseline", *inputs, "-o", "jscan.baseline")
        write(self.folder / "jscan.toml", 'baseline = "jscan.baseline"\nfail-on = "note"\n')
        self.expect(0, *inputs)

        earlier = "  public Runnable first() {\n    return () -> {};\n  }\n  public IntSupplier total"
        refactored = ORDERS.replace("missing", "absent").replace("  public IntSupplier total", earlier)
        self.build({f"{CORE}/Orders.java": refactored, f"{WEB}/Settings.java": "// Moved.\n\n" + SETTINGS})
        self.assertNotIn("fixed", self.expect(0, *inputs).stdout)
        commit_all(self.folder)

        broken = "// Moved.\n\n" + SETTINGS.replace("// more", "if (strict) return name.length() + 1;")
        self.build({f"{WEB}/Settings.java": broken})
        path, line = f"{WEB}/Settings.java", line_of(broken, "if (strict)")
        run = self.expect(1, *inputs, "--format", "sarif", "--report", "spotbugs=web/target/spotbugsXml.xml")
        (result,) = json.loads(run.stdout)["runs"][0]["results"]
        place = result["locations"][0]["physicalLocation"]
        self.assertEqual((place["artifactLocation"]["uri"], place["region"]["startLine"]), (path, line))
        diff = git(self.folder, "diff")
        self.assertEqual(self.places(*inputs, "--no-config", "--changed-lines", "-", input=diff), [f"{path}:{line}"])

        verdict = maven.attempt("--projects", "web", VERIFY, cwd=self.folder)
        self.assertNotEqual(verdict.returncode, 0, verdict.stdout)
        self.assertRegex(verdict.stdout, rf"`name`.*com\.acme\.Settings.*At Settings.java:\[line {line}\] {RULE}")
