"""The real libraries behind the security models, without their dependencies."""

import hashlib
from pathlib import Path

import maven
from support import CACHE, write

DEPENDENCY = """<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>
  <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions></dependency>"""
POM = """<project><modelVersion>4.0.0</modelVersion><groupId>jscan</groupId><artifactId>fetch</artifactId>
  <version>1</version><packaging>pom</packaging><dependencies>{}</dependencies></project>"""


def jars() -> list[Path]:
    lines = Path(__file__).with_name("libraries.txt").read_text().splitlines()
    pom = POM.format("".join(DEPENDENCY.format(*line.split(":")) for line in lines if not line.startswith("#")))
    folder = CACHE / "modelled" / hashlib.sha256(pom.encode()).hexdigest()[:12]
    if not (folder / "lib").exists():
        write(folder / "pom.xml", pom)
        maven.run("dependency:copy-dependencies", "-DoutputDirectory=partial", cwd=folder)
        (folder / "partial").rename(folder / "lib")
    return sorted(folder.glob("lib/*.jar"))
