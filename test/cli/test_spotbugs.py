"""SpotBugs itself reads jscan's XML, and its filters and reports mean the same to both tools."""

import xml.etree.ElementTree as ET
from pathlib import Path

from cli_support import RULE, CommandTest
from hostile import hostile_classes

import maven
from scanners import SPOTBUGS
from support import QUICK_JAVA, compile_java, run_tool, write

SOURCE = """package com.acme;
import java.util.*;
import java.util.function.*;
public class Orders {
  public int Count;
  public int[] ids() { return Count > 0 ? new int[Count] : null; }
  public int total(String customer, Map.Entry<?, ?>[] lines) {
    if (customer == null) System.out.println(lines.length);
    return customer.length();
  }
  public IntSupplier later() { return () -> { String missing = null; return missing.length(); }; }
  public Object inner() { return new Object() { public int hashCode() { String no = null; return no.length(); } }; }
}
"""
FILTER = r"""<FindBugsFilter>
  <Match><Field name="Count" type="int"/></Match>
  <Match><Method name="ids" params="" returns="int[]"/></Match>
  <Match><Package name="com.acme.*"/><Local name="customer"/><Not><Rank value="15"/></Not></Match>
  <FindBugsFilter><Match><Class name="~.*\$\d+"/><Bug code="NP"/></Match></FindBugsFilter>
</FindBugsFilter>"""


def bugs(report: Path) -> list[tuple[str, str, str]]:
    found = ET.parse(report).findall("BugInstance")
    return sorted((bug.attrib["type"], bug.attrib["instanceHash"], bug.attrib["rank"]) for bug in found)


class SpotBugs(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.inputs = [compile_java(self.folder, {"com/acme/Orders.java": SOURCE})]

    def spotbugs(self, tool: str, *arguments: str | Path) -> None:
        jvm = ["java", *QUICK_JAVA, "-cp", str(maven.fetch(SPOTBUGS).lib / "*")]
        run_tool(*jvm, f"edu.umd.cs.findbugs.{tool}", *arguments, cwd=self.folder)

    def test_its_reader_gets_the_same_hashes_and_its_filter_the_same_findings(self) -> None:
        write(self.folder / "filter.xml", FILTER)
        scan = [
            *self.inputs,
            hostile_classes(self.folder / "h"),
            "--rules",
            "NP_*,PZLA_*,NM_FIELD_*",
            "--min-confidence=low",
        ]
        self.expect(1, *scan, "--format", "spotbugs", "-o", "all.xml")
        self.expect(1, *scan, "--format", "spotbugs", "-o", "ours.xml", "--exclude", "filter.xml")
        self.spotbugs("workflow.Filter", "-withMessages", "-exclude", "filter.xml", "all.xml", "theirs.xml")
        self.assertEqual(bugs(self.folder / "theirs.xml"), bugs(self.folder / "ours.xml"))
        self.assertEqual(len(bugs(self.folder / "all.xml")) - len(bugs(self.folder / "ours.xml")), 4)

    def test_its_report_is_a_baseline(self) -> None:
        self.spotbugs("FindBugs2", "-low", "-xml=theirs.xml", *self.inputs)
        rules = f"{RULE},NP_NULL_ON_SOME_PATH,PZLA_*,NM_FIELD_*"
        summary = self.report(*self.inputs, "--rules", rules, "--min-confidence=low", "--baseline=theirs.xml")[
            "summary"
        ]
        self.assertEqual([summary[key] for key in ("errors", "warnings", "notes", "baselined")], [0, 0, 0, 5])
