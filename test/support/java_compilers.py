"""The compiler set-ups that cases run through. What they compile is kept in build/classes, by content."""

import fcntl
import functools
import hashlib
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import maven
from java_cases import Case, CaseError
from support import CACHE, FIXTURES, QUICK_JAVA, QUICK_JVM, ROOT, run_tool, write

COMPILED = ROOT / "build/classes"
SCALAC = {
    2: ("org.scala-lang:scala-compiler:2.13.18", "scala.tools.nsc.Main"),
    3: ("org.scala-lang:scala3-compiler_3:3.3.7", "dotty.tools.dotc.Main"),
}
KOTLIN_VERSION = "2.3"
KOTLINC = CACHE / f"kotlin-{KOTLIN_VERSION}/libexec/kotlin/bin/kotlinc"


def _java(artifact: str, main_class: str) -> list[str]:
    jars = maven.fetch(maven.corpus([artifact])[0]).lib / "*"
    return ["java", *QUICK_JAVA, "-cp", str(jars), main_class]


def _kotlinc() -> str:
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "kotlin.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Tests that run side by side must not install it twice.
        if not KOTLINC.exists():
            options = ["--yes", "--quiet", "--no-deps", "--prefix", str(KOTLINC.parents[3]), "--channel", "conda-forge"]
            run_tool("micromamba", "create", *options, f"kotlin={KOTLIN_VERSION}")
    return str(KOTLINC)


@dataclass(frozen=True)
class Compiler:
    language: str
    release: int
    command: tuple[str, ...]

    @staticmethod
    def parse(text: str) -> "Compiler":
        """From `RELEASE=COMMAND`."""
        release, command = text.split("=", 1)
        return Compiler("java", int(release), tuple(shlex.split(command)))

    @property
    def tags(self) -> set[str]:
        has_locals = any(word == "-g" or (word.startswith("-g:") and "vars" in word) for word in self.command)
        return {Path(self.command[0]).name} | (set() if has_locals else {"no-locals"})

    def __str__(self) -> str:
        if self.language != "java":
            return f"{self.language} {self.release}" if self.release else self.language
        flags = [word for word in self.command[1:] if word.startswith(("--release", "-g:"))]
        return " ".join([Path(self.command[0]).name, str(self.release), *flags])

    def accepts(self, case: Case) -> bool:
        fits = case.since <= self.release <= case.until and not case.exceptions & self.tags
        return case.language == self.language and (fits or not self.release)

    def compile(self, sources: Mapping[str, str], classpath: Sequence[str]) -> Path:
        """The folder of classes. A failure names the sources by their keys."""
        key = hashlib.sha256(repr((self, sorted(sources.items()), classpath)).encode()).hexdigest()[:16]
        if (kept := COMPILED / key).exists():
            return kept
        COMPILED.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=COMPILED) as folder:
            names = {name + ".j" * (self.language == "jasmin"): text for name, text in sources.items()}
            for name, text in names.items():
                write(Path(folder, name), text)
            (classes := Path(folder, "compiled-classes")).mkdir()
            command = [*self._command(os.pathsep.join(classpath)), "-d", str(classes), *names]
            run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            output = (run.stdout + run.stderr).replace(f"{folder}/", "")
            # Jasmin reports errors with status 0.
            if run.returncode or (self.language == "jasmin" and "Found " in output):
                raise CaseError(f"{self} failed:\n{output}")
            if not kept.exists():  # Another test may have compiled the same meanwhile.
                classes.rename(kept)
        return kept

    def _command(self, classpath: str) -> list[str]:
        if self.language == "jasmin":
            return [*self.command]
        if self.language == "kotlin":
            return [_kotlinc(), *QUICK_JVM, "-no-reflect", "-nowarn", "-cp", classpath]
        if self.language == "scala":
            return [*_java(*SCALAC[self.release]), "-usejavacp", "-nowarn", "-cp", classpath]
        if self.language == "groovy":
            return [*_java("groovy", "org.codehaus.groovy.tools.FileSystemCompiler"), "-cp", classpath]
        return [*self.command, "-nowarn", "-encoding", "UTF-8", *(["-cp", classpath] if classpath else [])]


JAVAC = Compiler("java", 17, ("javac", *QUICK_JVM, "-g"))


@functools.cache
def java_setups() -> list[Compiler]:
    """Every set-up that this machine can have. The script says which it left out."""
    listing = subprocess.run([ROOT / "test/tools/compilers"], stdout=subprocess.PIPE, text=True, check=True).stdout
    return [Compiler.parse(line.removeprefix("--compiler=")) for line in listing.splitlines()]


def other_languages(cases: Sequence[Case]) -> list[Compiler]:
    """Maven fetches a compiler only if one of the cases is in its language."""
    wanted = {case.language for case in cases}
    programs = {"jasmin": "jasmin", "kotlin": "micromamba"}
    artifacts = {("scala", release): name for release, (name, _) in SCALAC.items()} | {("groovy", 0): "groovy"}
    found = [(language, 0) for language, program in programs.items() if shutil.which(program)]
    found += [compiler for compiler, name in artifacts.items() if compiler[0] in wanted and maven.can_fetch(name)]
    return [Compiler(language, release, (language,)) for language, release in found]


def stubs() -> Path:
    """The compiled stand-ins for other people's APIs."""
    folder = FIXTURES / "stubs"
    sources = {str(file.relative_to(folder)): file.read_text() for file in folder.rglob("*.java")}
    for name in [name for name in sources if name.startswith("javax/servlet/")]:
        sources[name.replace("javax", "jakarta", 1)] = sources[name].replace("javax.servlet", "jakarta.servlet")
    return Compiler("java", 8, (*JAVAC.command, "--release", "8")).compile(sources, [])
