"""Contracts that a single case file cannot show: those of packages, modules and dependencies, and their confidence."""

import json
import unittest

from support import FIXTURES, compile_java, jscan, make_jar, scratch_folder

MARKED = "@org.jspecify.annotations.NullMarked"
NULLABLE = "@org.jspecify.annotations.Nullable"
ANNOTATIONS = {
    f"org/jspecify/annotations/{name}.java": f"package org.jspecify.annotations; public @interface {name} {{}}"
    for name in ("NullMarked", "NullUnmarked")
} | {"org/jspecify/annotations/Nullable.java": (FIXTURES / "stubs/org/jspecify/annotations/Nullable.java").read_text()}


def lax_class(package: str) -> dict[str, str]:
    path = package.replace(".", "/")
    return {f"{path}/Lax.java": f"package {package}; public class Lax {{ String get() {{ return null; }} }}"}


def findings(*arguments: object, rules: str = "NP_*") -> list[tuple[str, str, int]]:
    """The rule, file and line of each finding about null that has at least medium confidence."""
    run = jscan("--rules", rules, "--format", "sarif", *map(str, arguments))
    found = []
    for result in json.loads(run.stdout)["runs"][0]["results"]:
        place = result["locations"][0]["physicalLocation"]
        found.append((result["ruleId"], place["artifactLocation"]["uri"], place["region"]["startLine"]))
    return sorted(found)


class NullContracts(unittest.TestCase):
    def test_a_marked_package_does_not_cover_those_below_it(self) -> None:
        sources = {"a/package-info.java": f"{MARKED} package a;"} | lax_class("a") | lax_class("a.b")
        classes = compile_java(scratch_folder(), ANNOTATIONS | sources)
        self.assertEqual(findings(classes), [("NP_NONNULL_RETURN_VIOLATION", "a/Lax.java", 1)])

    def test_a_marked_module_covers_all_but_unmarked_packages(self) -> None:
        sources = {
            "module-info.java": f"{MARKED} module shop {{}}",
            "b/package-info.java": "@org.jspecify.annotations.NullUnmarked package b;",
        }
        folder = scratch_folder()
        classes = compile_java(folder, ANNOTATIONS | sources | lax_class("a") | lax_class("b"))
        for scanned in (classes, make_jar(folder / "shop.jar", classes)):
            self.assertEqual(findings(scanned), [("NP_NONNULL_RETURN_VIOLATION", "a/Lax.java", 1)])

    def test_the_contracts_of_a_dependency_count(self) -> None:
        folder = scratch_folder()
        api = {
            "api/package-info.java": f"{MARKED} package api;",
            "api/Store.java": f"package api; public interface Store {{ {NULLABLE} String get(String key); }}",
        }
        library = make_jar(folder / "api.jar", compile_java(folder / "api", ANNOTATIONS | api))
        user = f"""class User {{ {MARKED} public int use(api.Store store, String key) {{
            store.get(null);
            return store.get(key).length(); }}
            void unmarked(api.Store store) {{ store.get(null); }} }}"""
        classes = compile_java(folder / "user", {"User.java": user}, "-cp", library)
        expected = [
            ("NP_NONNULL_PARAM_VIOLATION", "User.java", 2),
            ("NP_NULL_ON_SOME_PATH_FROM_RETURN_VALUE", "User.java", 3),
        ]
        self.assertEqual(findings("--classpath", library, classes), expected)
        doubtful = findings("--min-confidence", "low", "--classpath", library, classes)
        self.assertIn(("NP_NONNULL_PARAM_VIOLATION", "User.java", 4), doubtful)

    def test_confidence_is_low_where_the_author_may_know_better(self) -> None:
        source = f"""{MARKED} abstract class Tag {{
            {NULLABLE} String given, late;
            Tag({NULLABLE} String given) {{ this.given = given; }}
            int unchecked() {{ return given.length(); }}
            int setLater() {{ return late.length(); }}
            int byState() {{ return isSet() ? given.length() : 0; }}
            private int helper() {{ return given.length(); }}
            int mapsNullToNull() {{ return trim("a").length(); }}
            int askedOfAConstant() {{ return Key.HOME.value().length(); }}
            <T extends {NULLABLE} Object> T cast({NULLABLE} T value) {{ return value; }}
            abstract boolean isSet();
            static native {NULLABLE} String trim({NULLABLE} String text);
            enum Key {{ HOME; native {NULLABLE} String value(); }} }}"""
        classes = compile_java(scratch_folder(), ANNOTATIONS | {"Tag.java": source})
        self.assertEqual(findings(classes), [("NP_NULL_ON_SOME_PATH", "Tag.java", 4)])
        self.assertEqual(sorted(line for _, _, line in findings("--min-confidence", "low", classes)), [*range(4, 11)])

    def test_confidence_is_low_where_a_breach_looks_deliberate(self) -> None:
        source = f"""package a; public class Chain {{
            public static final Open OPEN = new Open(null);
            static final Link END = new Link(null);
            static String late = null;
            static <T> T nonNull({NULLABLE} T value) {{ return value; }}
            Object unwrap() {{ try {{ return nonNull(""); }} catch (Wrap e) {{ throw e.getCause(); }} }}
            static class Wrap extends RuntimeException {{ public native {NULLABLE} Error getCause(); }}
            static class Link {{ Link(String name) {{}} }}
            public static class Open {{ public Open(String name) {{}} }} }}
            class Generated {{ String get() {{ return null; }} }}
            class Annotated {{ {NULLABLE} String note; String get() {{ return null; }} }}"""
        sources = {"a/package-info.java": f"{MARKED} package a;", "a/Chain.java": source}
        classes = compile_java(scratch_folder(), ANNOTATIONS | sources)
        self.assertEqual(sorted(line for _, _, line in findings(classes)), [2, 11])
        doubtful = findings("--min-confidence", "low", classes)
        self.assertEqual(sorted(line for _, _, line in doubtful), [2, 3, 4, 5, 6, 10, 11])

    def test_marked_code_is_held_to_nullable_results_by_default(self) -> None:
        source = f"""abstract class Shop {{ abstract {NULLABLE} String find();
            int unmarked() {{ return find().length(); }}
            {MARKED} int marked() {{ return find().length(); }} }}"""
        classes = compile_java(scratch_folder(), ANNOTATIONS | {"Shop.java": source})
        self.assertEqual(findings(classes, rules="recommended"), [("NP_NULL_ON_SOME_PATH", "Shop.java", 3)])

    def test_other_code_is_held_to_the_nullable_results_that_it_bears_out(self) -> None:
        source = f"""abstract class Shop {{ boolean isOpen; String name;
            {NULLABLE} String offer() {{ return isOpen ? "tea" : null; }}
            {NULLABLE} String name() {{ return name; }}
            abstract {NULLABLE} String find(String key);
            int ownState() {{ return offer().length(); }}
            int anyKey(String key) {{ return find(key).length(); }}
            int knownKey() {{ return find("tea").length() + relayed("milk"); }}
            private int relayed(String key) {{ return find(key).length(); }}
            int getter() {{ return name().length(); }}
            int computedKey(Object key) {{ return find(key.toString()).length(); }} }}"""
        classes = compile_java(scratch_folder(), ANNOTATIONS | {"Shop.java": source})
        self.assertEqual([line for _, _, line in findings(classes, rules="recommended")], [6])
