"""One small program in several versions, and ways to pack and run it."""

import functools
import io
import json
import subprocess
import zipfile
from pathlib import Path

from support import QUICK_JAVA, compile_java, java_home, jscan, scratch_folder, write

NEW = {
    "app/Main.java": """package app;
        public class Main {
          public static void main(String[] args) { mid.Client.send(); }
        }""",
    "app/Orders.java": """package app;
        @Orders.Stored(core.Token.class) public class Orders {
          @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
          @interface Stored { Class<?> value(); }
          <List extends Comparable<List>> java.util.Set<java.sql.Date> dates() { return null; }
        }""",
    "web/Page.java": """package web;
        public class Page { public static void main(String[] args) { new core.Token(); host.Server.issue(); } }""",
    "host/Server.java": """package host;
        public class Server { public static core.Token issue() { return new core.Token(); } }""",
    "mid/Client.java": """package mid;
        public class Client {
          public static void send() { core.Codec.encode(); }
        }""",
    "core/Codec.java": "package core; public class Codec { public static void encode() {} }",
    "core/Token.java": "package core; public class Token {}",
    "spare/Spare.java": "package spare; public class Spare implements Runnable { public void run() {} }",
    "opener/Opener.java": """package opener;
        public class Opener {
          public static void main(String[] args) throws Exception {
            String.class.getDeclaredField("value").setAccessible(true);
          }
        }""",
}
OLD = {"core/Codec.java": "package core; public class Codec {}"}


@functools.cache
def _classes(old):
    return compile_java(scratch_folder(), OLD if old else NEW)


def files(folder, pattern="**/*.class", prefix=""):
    return {prefix + str(path.relative_to(folder)): path.read_bytes() for path in sorted(folder.glob(pattern))}


def package(name, prefix="", old=False):
    return files(_classes(old), f"{name}/*.class", prefix)


def core(version):
    """Version 1 lacks Codec.encode."""
    record = f"groupId=com.acme\nartifactId=core\nversion={version}.0\n".encode()
    older = package("core", old=True) if version == 1 else {}
    return package("core") | older | {"META-INF/maven/com.acme/core/pom.properties": record}


def manifest(**attributes):
    lines = "".join(f"{name.replace('_', '-')}: {value}\n" for name, value in attributes.items())
    return {"META-INF/MANIFEST.MF": f"Manifest-Version: 1.0\n{lines}".encode()}


def zipped(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def jar(path: Path, entries):
    return write(path, zipped(entries))


def thrown_by(*arguments, cwd):
    """All that the JVM prints if it fails, or None."""
    run = subprocess.run(
        [java_home() / "bin/java", *QUICK_JAVA, *arguments], capture_output=True, text=True, check=False, cwd=cwd
    )
    return run.stdout + run.stderr if run.returncode else None


def link(*arguments, cwd):
    """The findings of `jscan link` above a note."""
    run = jscan("link", *arguments, "--jdk", java_home(), "--format", "json", cwd=cwd)
    findings = [finding for finding in json.loads(run.stdout)["findings"] if finding["level"] != "note"]
    assert run.returncode == bool(findings), run.stderr
    return findings
