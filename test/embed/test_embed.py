"""Installs the build, and uses it as docs/library.md and docs/own-rules.md say, from a copy of this folder."""

import os
import re
import shutil
import unittest
from pathlib import Path

from support import JSCAN, ROOT, compile_java, is_sanitized, jscan, make_jar, run_tool, scratch_folder, write

HERE = Path(__file__).parent
HEADERS = ROOT / "lib/include"
SOURCE = """package com.acme;
public class Orders {
  @interface SuppressFBWarnings { String[] value(); }
  int shown() { String name = null; return name.length(); }
  @SuppressFBWarnings("NP_ALWAYS_NULL") int hidden() { String name = null; return name.length(); }
  void slow() throws Exception { Thread.sleep(5000); }
  void quick() throws Exception { Thread.sleep(5); }
}
"""
# Each exception passes between the plug-in's C++ library and the command's.
THROWING = """#include <jscan/error.hpp>
#include <jscan/plugin.hpp>
static void add(jscan::UserRules& rules) {
  try {
    rules.add_pack(std::string(40, 'x'));
  } catch (const jscan::UsageError& error) {
    throw std::runtime_error(std::string("caught ") + error.what());
  }
}
const jscan::Plugin jscan_plugin{.add_rules = add};
"""


class Guide(unittest.TestCase):
    def test_it_shows_the_files_of_this_folder(self) -> None:
        guide = "".join((ROOT / "docs" / name).read_text() for name in ("library.md", "own-rules.md"))
        blocks = re.findall(r"^```(?:cpp|cmake|toml|markdown)\n(.*?)^```", guide, re.MULTILINE | re.DOTALL)
        files = [file.read_text() for file in HERE.rglob("*") if file.suffix in (".cpp", ".txt", ".toml", ".md")]
        self.assertGreater(len(blocks), 5)
        for line_group in (group for block in blocks for group in block.split("\n\n")):
            unindented = [re.sub(r"(?m)^ +", "", text) for text in (line_group, *files)]
            self.assertTrue(any(unindented[0] in text for text in unindented[1:]), line_group)


class Headers(unittest.TestCase):
    def test_they_include_only_each_other_and_the_standard_library(self) -> None:
        for header in HEADERS.rglob("*.hpp"):
            for name in re.findall(r"^\s*#\s*include\s*(\S+)", header.read_text(), re.MULTILINE):
                self.assertRegex(name, r"^<(jscan/[\w/]+\.hpp|[a-z_]+)>$", header)

    def test_each_stands_alone(self) -> None:
        """The standard headers are parsed once, so only a missing header of jscan's own shows."""
        headers = sorted(HEADERS.rglob("*.hpp"))
        standard = {line for header in headers for line in re.findall(r"#include <\w+>\n", header.read_text())}
        common = write(scratch_folder() / "standard.hpp", "".join(sorted(standard)))
        run_tool("c++", "-std=c++20", common)
        run_tool("c++", "-std=c++20", "-fsyntax-only", "-include", common, "-I", HEADERS, "-x", "c++", "-w", *headers)


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        if is_sanitized():
            raise unittest.SkipTest("a program without sanitizers cannot link this build")
        cls.folder = scratch_folder()
        cls.jar = make_jar(cls.folder / "app.jar", compile_java(cls.folder, {"com/acme/Orders.java": SOURCE}))
        run_tool("cmake", "--install", JSCAN.parent, "--prefix", cls.folder / "first")
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved")
        cls.build = cls.folder / "build"
        project = shutil.copytree(HERE, cls.folder / "embed")
        run_tool("cmake", "-G", "Ninja", "-S", project, "-B", cls.build, f"-DCMAKE_PREFIX_PATH={cls.prefix}")
        run_tool("cmake", "--build", cls.build, "--parallel", "2")

    def assert_lists_the_bug(self, program: Path) -> None:
        lines = [line for line in run_tool(program, self.jar).splitlines() if "NP_ALWAYS_NULL" in line]
        self.assertEqual([line.partition(": ")[0] for line in lines], ["com/acme/Orders.java:4"])

    def assert_finds_the_sleep(self, report: str) -> None:
        self.assertEqual(re.findall(r"sleeps for (\d+) ms", report), ["5000"])

    def refusal_of(self, source: str) -> str:
        file = write(self.folder / "faulty.cpp", source)
        run_tool("c++", "-std=c++20", "-shared", "-fPIC", "-I", HEADERS, file, "-o", self.folder / "faulty.so")
        run = jscan(self.jar, "--plugin", "faulty.so", cwd=self.folder)
        self.assertEqual(run.returncode, 2, run.stderr)
        return run.stderr

    def test_ten_lines_scan_a_jar(self) -> None:
        self.assert_lists_the_bug(self.build / "list_bugs")

    def test_the_lower_layers_serve_alone(self) -> None:
        self.assertIn("com/acme/Orders extends java/lang/Object\n", run_tool(self.build / "list_classes", self.jar))
        self.assertIn("com.acme.Orders.slow calls sleep\n", run_tool(self.build / "list_calls", self.jar))

    def test_a_program_brings_its_own_detector(self) -> None:
        self.assert_finds_the_sleep(run_tool(self.build / "own_scanner", self.jar))

    def test_pkg_config_gives_all_the_flags(self) -> None:
        environment = os.environ | {"PKG_CONFIG_PATH": str(next(self.prefix.rglob("pkgconfig")))}
        flags = run_tool("pkg-config", "--cflags", "--libs", "jscan", env=environment).split()
        run_tool("c++", "-std=c++20", HERE / "list_bugs.cpp", *flags, "-o", self.folder / "by_hand")
        self.assert_lists_the_bug(self.folder / "by_hand")

    def test_the_installed_command_loads_a_plug_in(self) -> None:
        command, plugin = self.prefix / "bin/jscan", ["--plugin", "libacme.so"]
        self.assert_finds_the_sleep(run_tool(command, self.jar, *plugin, "--fail-on", "never", cwd=self.build))
        self.assertIn("ACME_LONG_SLEEP", run_tool(command, "rules", *plugin, cwd=self.build))
        self.assertIn("the thread sleeps", run_tool(command, "explain", "ACME_LONG_SLEEP", *plugin, cwd=self.build))

    def test_a_plug_in_for_another_version_is_refused(self) -> None:
        stale = 'const char* jscan_plugin[] = {"0.0.1", nullptr};'
        self.assertRegex(self.refusal_of(stale), r"faulty.so: it was built for jscan 0\.0\.1, and this is \d")
        lacking = "namespace jscan { void gone(); } void f() { jscan::gone(); }"
        self.assertRegex(self.refusal_of(lacking), r"faulty.so: undefined symbol.*was it built for jscan \d")

    def test_what_is_no_plug_in_is_refused(self) -> None:
        self.assertIn("faulty.so: it is no plug-in", self.refusal_of(""))
        for name in ("absent.so", "app.jar"):
            run = jscan(self.jar, "--plugin", name, cwd=self.folder)
            self.assertEqual(run.returncode, 2)
            self.assertIn(f" {name}: ", run.stderr)

    def test_exceptions_pass_to_and_from_a_plug_in(self) -> None:
        self.assertIn(f"faulty.so: caught {'x' * 40}: No such file", self.refusal_of(THROWING))

    def test_the_manual_and_the_completions_are_installed(self) -> None:
        for name in ("man/man1/jscan.1", "bash-completion/completions/jscan.bash", "zsh/vendor-completions/_jscan"):
            self.assertIn("classpath", (self.prefix / "share" / name).read_text())
