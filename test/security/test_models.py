"""The security models against the real libraries: each name exists there, and data flows through their code."""

import os
import re
import sys
import tomllib
import unittest
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from subprocess import run

import libraries

from support import FIXTURES, JSCAN, QUICK_JVM, ROOT, run_tool

PATTERN = re.compile(r"([\w.$]+)\+?(?:#([^(]+)(?:\((.*)\))?)?")
PRIMITIVES = dict(zip("ZBCSIJFD", ["boolean", "byte", "char", "short", "int", "long", "float", "double"], strict=True))
# test/rules/test_models.py checks java.*, and sun.misc's codecs left the JDK with Java 9.
NOT_HERE = ("java.", "sun.misc.")
FILES = ("taint_*.toml", "cryptography.toml", "hardening.toml")


@dataclass
class Declared:
    supertypes: list[str]
    methods: list[tuple[str, list[str]]] = field(default_factory=list)


def parameters_of(descriptor: str) -> list[str]:
    parts = re.findall(r"(\[*)(?:L([^;]+);|(\w))", descriptor[: descriptor.index(")")])
    return [(name.replace("/", ".") or PRIMITIVES[letter]) + "[]" * len(arrays) for arrays, name, letter in parts]


def declarations(names: Iterable[str], classpath: str) -> dict[str, Declared]:
    """Those of `names` and their supertypes that javap finds."""
    found: dict[str, Declared] = {}
    asked: set[str] = set()
    wanted = set(names)
    while wanted:
        command = ["javap", *QUICK_JVM, "-s", "-cp", classpath, *sorted(wanted)]
        text, count = run(command, capture_output=True, text=True, check=False).stdout, 1
        while count:
            text, count = re.subn(r"<[^<>]*>", "", text)
        for name, header, body in re.findall(r"^[\w ]*(?:class|interface) (\S+)(.*)\{\n((?:[^}].*\n|\n)*)", text, re.M):
            found[name] = Declared(re.findall(r"\w+\.[\w.$]+", header))
            for method, descriptor in re.findall(r"([\w.$]+)\(.*\n +descriptor: (.*)", body):
                found[name].methods.append(("new" if method == name else method, parameters_of(descriptor)))
        asked |= wanted
        wanted = {parent for declared in found.values() for parent in declared.supertypes} - asked
    return found


def methods_of(name: str, known: dict[str, Declared]) -> Iterator[tuple[str, list[str]]]:
    if name in known:
        yield from known[name].methods
        for parent in known[name].supertypes:
            yield from (method for method in methods_of(parent, known) if method[0] != "new")


def missing(patterns: Iterable[str], classpath: str) -> list[str]:
    parsed = [match.groups() for pattern in patterns if (match := PATTERN.fullmatch(pattern))]
    known = declarations({owner for owner, _, _ in parsed}, classpath)
    absent = [owner for owner, _, _ in parsed if owner not in known]
    for owner, names, parameters in parsed:
        words = [word.strip() for word in (".." if parameters is None else parameters).split(",") if word]
        types = "".join(".*" if word == ".." else re.escape(word).replace(r"\*", "[^,]+") + "," for word in words)
        for name in names.split("|") if names and owner in known else []:
            if not any(
                fnmatchcase(method, name) and re.fullmatch(types, "".join(f"{one}," for one in taken))
                for method, taken in methods_of(owner, known)
            ):
                absent.append(f"{owner}#{name}")
    return absent


class Models(unittest.TestCase):
    def setUp(self) -> None:
        self.classpath = os.pathsep.join(map(str, libraries.jars()))

    def test_names_exist(self) -> None:
        typos = ["org.slf4j.Loger", "org.slf4j.Logger#inform", "org.slf4j.Logger+#warn(int, ..)"]
        files = [
            tomllib.loads(path.read_text()) for glob in FILES for path in sorted(ROOT.glob(f"rules/models/{glob}"))
        ]
        named = [pattern for file in files for table in file.values() for trait in table.values() for pattern in trait]
        absent = missing([*typos, *(name for name in named if not name.startswith(NOT_HERE))], self.classpath)
        self.assertEqual(absent, ["org.slf4j.Loger", "org.slf4j.Logger#inform", "org.slf4j.Logger#warn"])

    def test_flows(self) -> None:
        cases = [FIXTURES / "libraries", FIXTURES / "cases/flows", FIXTURES / "cases/taint"]
        run_tool(
            sys.executable, ROOT / "test/tools/check-cases", "--jscan", JSCAN, "--classpath", self.classpath, *cases
        )
