"""Report files are replaced whole or not at all, and a terminal gets colour."""

import json
import os
import pty
import resource
import signal
import subprocess
from typing import Any

from cli_support import RULE, CommandTest, buggy

from support import JSCAN, compile_java, make_jar, scratch_folder, write


def setUpModule() -> None:
    global CLASSES
    CLASSES = compile_java(scratch_folder(), {"Orders.java": buggy("Orders")})


class Files(CommandTest):
    def assert_only_old_report(self) -> None:
        self.assertEqual([(file.name, file.read_text()) for file in self.folder.iterdir()], [("report", "old")])

    def test_several_reports_come_from_one_scan(self) -> None:
        run = self.expect(1, CLASSES, "-o", "a.txt", "--report", "sarif=a.sarif", "--report", "json=-")
        self.assertIn(RULE, (self.folder / "a.txt").read_text())
        self.assertEqual(json.loads((self.folder / "a.sarif").read_text())["version"], "2.1.0")
        self.assertEqual(json.loads(run.stdout)["summary"]["errors"], 1)
        self.assertIn("1 error", run.stderr)

    def test_links_and_permissions_are_kept(self) -> None:
        target = write(self.folder / "kept/report", "old")
        target.chmod(0o640)
        (self.folder / "link").symlink_to("kept/report")
        self.expect(1, CLASSES, "-o", "link")
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertIn(RULE, target.read_text())
        self.assertEqual(target.stat().st_mode & 0o777, 0o640)

    def test_an_unwritable_path_costs_only_its_report(self) -> None:
        run = self.expect(2, CLASSES, "--report", "sarif=absent/a.sarif")
        self.assertIn("cannot write absent/a.sarif", run.stderr)
        self.assertIn(RULE, run.stdout)

    def test_a_full_disk(self) -> None:
        self.refused("No space left", CLASSES, "-o", "/dev/full")
        with open("/dev/full", "w") as full:
            for arguments in ([CLASSES], ["rules"]):
                run = subprocess.run([JSCAN, *arguments], stdout=full, stderr=subprocess.DEVNULL, cwd=self.folder)
                self.assertEqual(run.returncode, 2)

    def test_a_failure_halfway_leaves_the_old_report(self) -> None:
        write(self.folder / "report", "old")

        def limit_size() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

        self.refused("cannot write report", CLASSES, "-o", "report", preexec_fn=limit_size)
        self.assert_only_old_report()

    def test_an_interrupt_leaves_the_old_report(self) -> None:
        write(self.folder / "report", "old")
        work = scratch_folder()
        source = write(work / "Orders.java", buggy("Orders"))
        for name in ("first", "second"):
            os.mkfifo(work / name)
        reports = ["--format", "json", "-o", work / "first", "--report", f"json={work}/second", "--report=text=report"]
        process = subprocess.Popen([JSCAN, CLASSES, "--source-root", work, *reports], cwd=self.folder)
        # While jscan waits at the second pipe, its source becomes a third, which stops it in the middle of the text.
        (work / "first").read_text()
        source.unlink()
        os.mkfifo(source)
        (work / "second").read_text()
        with source.open("w"):
            self.assertEqual(len(list(self.folder.iterdir())), 2)
            process.terminate()
            self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assert_only_old_report()

    def test_nothing_that_is_read_is_overwritten(self) -> None:
        before = make_jar(self.folder / "app.jar", CLASSES).read_bytes()
        self.refused("would be overwritten", "app.jar", "-o", "./app.jar")
        self.refused("would be overwritten", "baseline", "app.jar", "-o", "app.jar")
        self.refused("would be overwritten", "./*", "--report", "json=app.jar")
        self.refused("would be overwritten", "deps", CLASSES, "--classpath", "app.jar", "-o", "app.jar")
        self.refused("two reports", "app.jar", "-o", "a", "--report", "json=./a")
        self.assertEqual((self.folder / "app.jar").read_bytes(), before)


class Terminal(CommandTest):
    def on_terminal(self, **variables: Any) -> bytes:
        try:
            ours, theirs = pty.openpty()
        except OSError:
            self.skipTest("this machine has no pseudo-terminals")
        environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
        subprocess.run([JSCAN, CLASSES, "--rules", RULE], stdout=theirs, cwd=self.folder, env=environment)
        os.close(theirs)
        text = b""
        while b"says more" not in text:
            text += os.read(ours, 4096)
        os.close(ours)
        return text

    def test_colour_unless_it_is_declined(self) -> None:
        self.assertRegex(self.on_terminal(), rb"(?s)\x1b\[1;31merror.* in 1 class \(\d+\.\d\d s\)")
        self.assertNotIn(b"\x1b", self.on_terminal(NO_COLOR="1"))
        self.assertNotIn(b"\x1b", self.on_terminal(TERM="dumb"))
