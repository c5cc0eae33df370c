"""Jars from Maven's repository, each with its dependencies in ~/.cache/jscan/jars/<artifact>-<version>/lib."""

import os
import shutil
import subprocess
import sys
import unittest
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support import CACHE, IN_CI, QUICK_JAVA, ROOT, write

CORPUS = ROOT / "test/bench/corpus.txt"
CHOICES = "a name or a tag in test/bench/corpus.txt, `all`, or group:artifact:version"
POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>jscan</groupId><artifactId>fetch</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
    <dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>
  </dependencies>
</project>
"""


@dataclass(frozen=True)
class Artifact:
    group: str
    name: str
    version: str
    tags: tuple[str, ...] = ()

    @property
    def lib(self) -> Path:
        return CACHE / "jars" / f"{self.name}-{self.version}" / "lib"

    @property
    def jar(self) -> Path:
        return self.lib / f"{self.name}-{self.version}.jar"

    @property
    def sources(self) -> Path:
        return self.lib.with_name(f"{self.name}-{self.version}-sources.jar")

    @property
    def classpath(self) -> str:
        """Its dependencies."""
        return os.pathsep.join(str(jar) for jar in sorted(self.lib.glob("*.jar")) if jar != self.jar)


def _parse(line: str) -> Artifact:
    coordinates, *tags = line.split()
    group, name, version = coordinates.split(":")
    return Artifact(group, name, version, tuple(tags))


def corpus(choices: Sequence[str]) -> list[Artifact]:
    """See CHOICES."""
    known = [_parse(line) for line in CORPUS.read_text().splitlines() if line and not line.startswith("#")]
    chosen = []
    for choice in choices:
        found = [artifact for artifact in known if choice in (artifact.name, "all", *artifact.tags)]
        if choice.count(":") == 2:
            found = [_parse(choice)]
        if not found:
            sys.exit(f"{choice} is not {CHOICES}")
        chosen += found
    return list(dict.fromkeys(chosen))


def attempt(*arguments: str | Path, **options: Any) -> "subprocess.CompletedProcess[str]":
    """Skips the test if there is no Maven, or no repository to be reached. In CI that is a failure."""
    if not shutil.which("mvn") and not IN_CI:
        raise unittest.SkipTest("Maven is not installed")
    environment = options.pop("env", os.environ)
    java_options = " ".join([*QUICK_JAVA, environment.get("MAVEN_OPTS", "")])
    command = ["mvn", "--batch-mode", *arguments]
    result = subprocess.run(
        command, env={**environment, "MAVEN_OPTS": java_options}, capture_output=True, text=True, check=False, **options
    )
    if result.returncode and any(sign in result.stdout for sign in ("Could not transfer", "No plugin found")):
        cause = f"Maven cannot reach its repository: {result.stdout[-1000:]}"
        raise AssertionError(cause) if IN_CI else unittest.SkipTest(cause)
    return result


def run(*arguments: str | Path, **options: Any) -> None:
    """An attempt that must succeed."""
    result = attempt("--quiet", *arguments, **options)
    if result.returncode:
        raise AssertionError(f"Maven failed:\n{result.stdout}{result.stderr}")


def can_fetch(name: str) -> bool:
    try:
        fetch(corpus([name])[0])
    except unittest.SkipTest:
        return False
    return True


def fetch(artifact: Artifact) -> Artifact:
    if not artifact.jar.exists():
        print(f"fetching {artifact.name} {artifact.version}", file=sys.stderr)
        pom = write(artifact.lib.with_name("pom.xml"), POM.format(artifact.group, artifact.name, artifact.version))
        partial = artifact.lib.with_name("lib.partial")
        options = [f"-DoutputDirectory={partial}", "-DincludeScope=runtime"]
        run("--file", pom, "dependency:copy-dependencies", *options)
        shutil.rmtree(artifact.lib, ignore_errors=True)
        partial.rename(artifact.lib)
    return artifact


def fetch_sources(artifact: Artifact) -> Path:
    if not artifact.sources.exists():
        print(f"fetching the sources of {artifact.name} {artifact.version}", file=sys.stderr)
        coordinates = f"{artifact.group}:{artifact.name}:{artifact.version}:jar:sources"
        options = [f"-Dartifact={coordinates}", f"-DoutputDirectory={artifact.sources.parent}"]
        run("dependency:copy", *options)
    return artifact.sources
