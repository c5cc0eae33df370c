"""Code that a compiler, an annotation processor or another tool wrote is not reported."""

import json
import unittest

from cli_support import RULE, CommandTest, buggy

import maven
from java_cases import read_case
from scanners import jscan_scanner
from support import FIXTURES, QUICK_JVM, compile_java, run_tool, scratch_folder, write

LOMBOK = maven.Artifact("org.projectlombok", "lombok", "1.18.42")
BUG = "int size() { String missing = null; return missing.length(); }"


class Lombok(unittest.TestCase):
    def test_only_written_code_is_reported_with_and_without_the_annotation(self) -> None:
        folder = scratch_folder()
        text = (FIXTURES / "lombok/Members.java").read_text()
        sources = []
        for package, setting in (("marked", "true"), ("unmarked", "false")):
            write(folder / package / "lombok.config", f"lombok.addLombokGeneratedAnnotation = {setting}\n")
            sources.append(write(folder / package / "Members.java", f"package {package}; {text}"))
        jar = maven.fetch(LOMBOK).jar
        run_tool("javac", *QUICK_JVM, "-g", "-processorpath", jar, "-cp", jar, "-d", folder / "classes", *sources)

        findings = jscan_scanner().scan(folder / "classes", "")
        for source in sources:
            package = source.parent.name
            with self.subTest(package):
                is_marked = b"lombok/Generated" in (folder / "classes" / package / "Members$Account.class").read_bytes()
                self.assertEqual(is_marked, package == "marked")
                own = [finding for finding in findings if finding.source == f"{package}/Members.java"]
                self.assertEqual(read_case(source).faults(own), [])


class OtherLanguages(CommandTest):
    def test_what_the_optimiser_of_scala_leaves_is_silent_and_a_real_bug_is_named_as_in_the_source(self) -> None:
        jar = maven.fetch(maven.corpus(["scala-library"])[0]).jar
        rules = "NP_ALWAYS_NULL,NP_NULL_ON_SOME_PATH,RCN_*,RV_RETURN_VALUE_IGNORED,EC_UNRELATED_TYPES,BIT_AND"
        findings = self.report(jar, "--rules", rules, "--min-confidence", "low")["findings"]
        (only,) = [one for one in findings if one["location"]["path"].endswith((".scala", "BoxesRunTime.java"))]
        self.assertEqual((only["rule"], only["location"]["class"]), ("BIT_AND", "scala.collection.mutable.LongMap"))
        self.assertIn("`extraKeys`", only["message"])

    def test_kotlin_without_metadata_is_known_by_its_intrinsics(self) -> None:
        method = "boolean same(String a, String b) { %s return a.trim() == b.trim(); }"
        sources = {
            "Intrinsics.java": "package kotlin.jvm.internal; public class Intrinsics { public static void check() {} }",
            "Shrunk.java": "class Shrunk { " + method % "kotlin.jvm.internal.Intrinsics.check();" + " }",
            "Plain.java": "class Plain { " + method % "" + " }",
        }
        classes = compile_java(self.folder, sources, "-g:none")
        findings = self.report(classes, "--rules", "ES_*", "--min-confidence", "low")["findings"]
        self.assertEqual([one["location"]["class"] for one in findings], ["Plain"])


class MarkedClasses(CommandTest):
    def test_they_are_left_out_and_counted_with_the_classes_in_them(self) -> None:
        sources = {
            "Generated.java": "@interface Generated {}",
            "Stub.java": f"@Generated class Stub {{ {BUG} static class Part {{ {BUG} }} }}",
            "Written.java": buggy("Written"),
            "Column.java": f"class Column {{ @org.hibernate.annotations.Generated {BUG} }}",
            "hibernate/Generated.java": "package org.hibernate.annotations; public @interface Generated {}",
        }
        classes = compile_java(self.folder, sources)

        report = json.loads(self.expect(1, classes, "--rules", RULE, "--format", "json").stdout)
        self.assertEqual({one["location"]["class"] for one in report["findings"]}, {"Column", "com.acme.Written"})
        self.assertEqual((report["summary"]["classes"], report["summary"]["generated_classes"]), (4, 2))
        run = self.expect(1, classes, "--rules", RULE)
        self.assertIn("2 generated classes left out", run.stdout + run.stderr)
        run = self.expect(1, classes, "--rules", RULE, "--only", "com.acme.*")
        self.assertNotIn("generated", run.stdout + run.stderr)
