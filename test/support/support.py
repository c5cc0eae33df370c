"""What the Python tests share: paths, a scratch folder, javac, jars, and running jscan."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
JSCAN = Path(os.environ.get("JSCAN", ROOT / "build/jscan")).resolve()
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "jscan")
IN_CI = bool(os.environ.get("CI"))
QUICK_JAVA = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")  # For `java` itself.
QUICK_JVM = tuple(f"-J{flag}" for flag in QUICK_JAVA)  # For the JDK's other tools.


def java_home() -> Path:
    """The JDK whose javac is on PATH."""
    return Path(shutil.which("javac") or "javac").resolve(strict=True).parents[1]


def is_sanitized() -> bool:
    cache = JSCAN.with_name("CMakeCache.txt")
    return cache.exists() and bool(re.search(r"JSCAN_SANITIZE:STRING=\S", cache.read_text()))


def needs(program: str) -> Callable[[Any], Any]:
    """Skips a test without a program that `./dev test` installs. In CI the test runs anyway, and fails."""
    return unittest.skipUnless(IN_CI or shutil.which(program), f"{program} is not installed")


def shared_data(name: str) -> Path:
    """A file or folder in ../shared/data, which holds other people's work. Skips the test if it is absent."""
    path = ROOT.parent / "shared/data" / name
    if not path.exists():
        raise unittest.SkipTest(f"{path} is absent")
    return path


def scratch_folder() -> Path:
    """A new folder that lasts until the tests of this file have run."""
    return Path(unittest.enterModuleContext(tempfile.TemporaryDirectory(prefix="jscan-test-"))).resolve()


def write(path: Path, content: str | bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def run_tool(*command: str | Path, **options: Any) -> str:
    """The standard output of a command that must succeed."""
    run = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if run.returncode:
        raise AssertionError(f"{command[0]} failed with status {run.returncode}:\n{run.stdout}{run.stderr}")
    return str(run.stdout)


def compile_java(folder: Path, sources: Mapping[str, str], *flags: str | Path) -> Path:
    """Writes {"pkg/A.java": text} to folder/src and compiles it, with -g unless `flags` says otherwise.

    Returns folder/classes.
    """
    files = [write(folder / "src" / name, text) for name, text in sources.items()]
    classes = folder / "classes"
    debug = [] if any(str(flag).startswith("-g") for flag in flags) else ["-g"]
    run_tool("javac", *QUICK_JVM, *debug, "-nowarn", "-proc:none", "-encoding", "UTF-8", "-d", classes, *flags, *files)
    return classes


def make_jar(path: Path, folder: Path) -> Path:
    """Packs every file below `folder`."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as jar:
        for file in sorted(folder.rglob("*")):
            jar.write(file, file.relative_to(folder))
    return path


def jscan(*arguments: str | Path, **options: Any) -> "subprocess.CompletedProcess[str]":
    """Runs the program under test. `options` go to subprocess.run: cwd, env, input."""
    return subprocess.run([JSCAN, *arguments], capture_output=True, encoding="utf-8", check=False, **options)
