"""The GitHub Action, and the Maven and Gradle set-ups of docs/ci.md."""

import json
import os
import re
import shutil
import subprocess
import textwrap
import unittest

from cli_support import RULE, CommandTest, Run, buggy, commit_all

import maven
from support import CACHE, JSCAN, ROOT, compile_java, run_tool, write

WITH_JSCAN = os.environ | {"PATH": f"{JSCAN.parent}:{os.environ['PATH']}"}
JOB = "on: push\njobs:\n  scan:\n    runs-on: ubuntu-latest\n"


def block_with(part: str) -> str:
    blocks = re.findall(r"^```\w+\n(.*?)^```", (ROOT / "docs/ci.md").read_text(), re.MULTILINE | re.DOTALL)
    return next(block for block in blocks if part in block)


def actionlint() -> str:
    """Debian has no package of it."""
    prefix = CACHE / "tools/actionlint"
    if found := shutil.which("actionlint") or shutil.which(prefix / "bin/actionlint"):
        return str(found)
    if not shutil.which("micromamba"):
        raise unittest.SkipTest("neither actionlint nor micromamba is installed")
    run_tool("micromamba", "create", "--yes", "--no-deps", "--prefix", prefix, "--channel", "conda-forge", "actionlint")
    return str(prefix / "bin/actionlint")


class Action(CommandTest):
    def scan(self, **inputs: str) -> Run:
        environment = WITH_JSCAN | {"CLASS_PATH": "", "SARIF_FILE": "", "ARGUMENTS": ""} | inputs
        script = ROOT / "packaging/action-scan"
        return subprocess.run([script], cwd=self.folder, env=environment, capture_output=True, text=True, check=False)

    def test_it_annotates_reports_and_fails(self) -> None:
        for module, name in (("the core", "Orders"), ("web", "Page")):
            compile_java(self.folder / module, {f"com/acme/{name}.java": buggy(name)})
        run = self.scan(PATHS="*/classes\n\n", SARIF_FILE="my report.sarif")
        self.assertEqual((run.returncode, len(re.findall(rf"(?m)^::\w+ .*{RULE}", run.stdout))), (1, 2), run.stderr)
        self.assertEqual(len(json.loads((self.folder / "my report.sarif").read_text())["runs"][0]["results"]), 2)

        self.assertEqual(self.scan(PATHS="web/classes", ARGUMENTS="--rules '*'\n--fail-on never").returncode, 0)
        run = self.scan(PATHS="web/classes\nabsent/classes", ARGUMENTS="--fail-on never")
        self.assertEqual(run.returncode, 2)
        self.assertIn("absent/classes", run.stderr)

    def test_actionlint_accepts_it_and_its_example(self) -> None:
        action = (ROOT / "action.yml").read_text()
        write(self.folder / "action.yml", action)
        example = block_with("/jscan@").replace("OWNER/jscan@main", "./")
        write(self.folder / ".github/workflows/example.yml", JOB + textwrap.indent(example, "    "))
        # actionlint reads steps only in a workflow.
        inputs = re.findall(r"(?m)^  (\w+):\n    description", action)
        trigger = "on:\n  workflow_call:\n    inputs:\n" + "".join(
            f"      {name}: {{type: string}}\n" for name in inputs
        )
        steps = textwrap.indent(action[action.index("  steps:") :], "  ")
        write(self.folder / ".github/workflows/steps.yml", JOB.replace("on: push\n", trigger) + steps)
        commit_all(self.folder)
        self.assertEqual(run_tool(actionlint(), cwd=self.folder), "")


class Maven(CommandTest):
    def test_a_module_gets_its_class_path_and_a_bug_fails_the_build(self) -> None:
        name = "<groupId>com.acme</groupId><artifactId>%s</artifactId><version>1</version>"
        project = "<project><modelVersion>4.0.0</modelVersion>%s</project>"
        module = project % f"<parent>{name % 'shop'}</parent><artifactId>%s</artifactId>%s"
        parent = f"""{name % "shop"}<packaging>pom</packaging>
          <modules><module>core</module><module>web</module></modules>
          <properties><maven.compiler.source>11</maven.compiler.source>
          <maven.compiler.target>11</maven.compiler.target></properties>{block_with("exec-maven-plugin")}"""
        for path, text in {
            "pom.xml": project % parent,
            "core/pom.xml": module % ("core", ""),
            "web/pom.xml": module % ("web", f"<dependencies><dependency>{name % 'core'}</dependency></dependencies>"),
            "core/src/main/java/core/Base.java": "package core; public class Base {}",
            "web/src/main/java/com/acme/Page.java": buggy("Page").replace("Page {", "Page extends core.Base {"),
        }.items():
            write(self.folder / path, text)
        run = maven.attempt("verify", cwd=self.folder, env=WITH_JSCAN)
        self.assertNotEqual(run.returncode, 0)
        self.assertRegex(run.stdout, rf"(?s)0 errors, 0 warnings.*{RULE}.*core \.+ SUCCESS.*web \.+ FAILURE")
        self.assertNotIn("missing, in", run.stdout + run.stderr)


@unittest.skipUnless(shutil.which("gradle"), "Gradle is not installed")
class Gradle(CommandTest):
    def test_a_module_gets_its_class_path_and_a_bug_fails_the_build(self) -> None:
        build = "plugins { java }\n" + block_with("tasks.check")
        for path, text in {
            "settings.gradle.kts": 'include("core", "web")',
            "core/build.gradle.kts": build,
            "web/build.gradle.kts": build + 'dependencies { implementation(project(":core")) }',
            "core/src/main/java/core/Base.java": "package core; public class Base {}",
            "web/src/main/java/com/acme/Page.java": buggy("Page").replace("Page {", "Page extends core.Base {"),
        }.items():
            write(self.folder / path, text)
        command = ["gradle", "--no-daemon", "--offline", "--continue", "check"]
        run = subprocess.run(command, cwd=self.folder, env=WITH_JSCAN, capture_output=True, text=True, check=False)
        self.assertEqual(re.findall(r"Task (\S+) FAILED", run.stdout), [":web:jscan"], run.stdout + run.stderr)
        self.assertRegex(run.stdout, rf"(?s){RULE}.*web/src/main/java/com/acme/Page.java:5")
        self.assertNotIn("missing, in", run.stdout + run.stderr)
