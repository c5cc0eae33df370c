"""More scenarios in the form of test/tools/check-linkage. Each is run on the JVM and then given to `jscan link`."""

import importlib.machinery
import sys
import types
import unittest

from support import JSCAN, ROOT, java_home, scratch_folder

tool = sys.modules["check_linkage"] = types.ModuleType("check_linkage")
importlib.machinery.SourceFileLoader("check_linkage", str(ROOT / "test/tools/check-linkage")).exec_module(tool)
Scenario = tool.Scenario

API, BASE, HELPER, FACADE, TASK, TOKEN = tool.API, tool.BASE, tool.HELPER, tool.FACADE, tool.TASK, tool.TOKEN
EMPTY_HELPER = "public class Helper {}"
GOOD_TASK = "public class Good implements Task { public void run() {} }"
NEEDY_TASK = "public class Needy implements Task { public void run() { Helper.help(); } }"
RUN_SERVICES = "for (Task task : java.util.ServiceLoader.load(Task.class, Main.class.getClassLoader())) task.run();"
FINDER = """public class Finder {
    public static <T> Iterable<T> all(Class<T> c) { return java.util.ServiceLoader.load(c, c.getClassLoader()); } }"""
PROBE = """public class Probe { public static boolean has(String name) {
    try { Class.forName(name); return true; } catch (ClassNotFoundException e) { return false; } } }"""
NO_CLASS = ("LINK_MISSING_CLASS", "NoClassDefFoundError")
NO_METHOD = ("LINK_MISSING_METHOD", "NoSuchMethodError")
CHANGED = ("LINK_INCOMPATIBLE_CHANGE", "IncompatibleClassChangeError")
INACCESSIBLE = ("LINK_INACCESSIBLE", "IllegalAccessError")


def providing(provider):
    """Lists a provider of Task in the library's jar."""

    def repack(entries):
        package = next(iter(entries)).rsplit("/", 1)[0].replace("/", ".")
        return entries | {f"META-INF/services/{package}.Task": f"# ours\r\n {package}.{provider} # it\r\n".encode()}

    return repack


def without_helper(name, verdict=(), *, main, lib=(), app=()):
    return Scenario(name, *verdict, main=main, app=app, v1=[*lib, HELPER], v2=list(lib))


def in_facade(name, verdict=(), *, body, members=""):
    facade = f"public class Facade {{ {members} public static void run() throws Exception {{ {body} }} }}"
    return without_helper(name, verdict, main="Facade.run();", lib=[facade, PROBE])


def with_optional(name, verdict=(), *, body, main="Facade.run();", imports="", in_package=()):
    """The library uses `Extra`, of a package that is absent at run time unless `in_package` puts something there."""
    facade = f"""public class Facade {{ static boolean on = true, off;
        public static void run() {{ {body.replace("Extra", "PKG.extra.Extra")} }} }}"""

    def repack(entries):
        header = f"Import-Package: {imports}\n".replace("PKG", next(iter(entries)).split("/")[0])
        return entries | ({tool.MANIFEST: header.encode()} if imports else {})

    extra = "package PKG.extra; public class Extra { public static void help() {} }"
    lib = [facade, PROBE, *in_package]
    return Scenario(name, *verdict, main=main, v1=[*lib, extra], v2=lib, repack=repack)


# fmt: off
SCENARIOS = [
    # Conflicts between two dependencies, and how far the application reaches.
    Scenario("one dependency needs a newer other", *NO_METHOD, main="Facade.run();",
             v1=[FACADE, HELPER], earlier=[FACADE], v2=[EMPTY_HELPER]),
    Scenario("the older of two copies wins", *NO_METHOD, main="Facade.run();",
             v1=[FACADE, HELPER], earlier=[EMPTY_HELPER]),
    without_helper("virtual call to a class that is instantiated", NO_CLASS,
                   main="Task task = new Needy(); task.run();", lib=[TASK, NEEDY_TASK]),
    without_helper("virtual call beside a class that is not instantiated",
                   main="Task task = new Good(); task.run();", lib=[TASK, GOOD_TASK, NEEDY_TASK]),
    without_helper("instance whose method is not called", main="new Needy();", lib=[TASK, NEEDY_TASK]),
    without_helper("call from the JDK", NO_CLASS, main="String.valueOf(new Api());",
                   lib=['public class Api { public String toString() { Helper.help(); return ""; } }']),
    without_helper("initialiser of a superclass", NO_CLASS, main="new Api();",
                   lib=["public class Base { static { Helper.help(); } }", "public class Api extends Base {}"]),
    without_helper("class literal runs no initialiser", main="Api.class.getName();",
                   lib=["public class Api { static { Helper.help(); } }"]),
    without_helper("default method of a lambda", NO_CLASS, main="Task task = () -> {}; task.twice();",
                   lib=["public interface Task { void run(); default void twice() { Helper.help(); } }"]),
    without_helper("instance made by reflection", NO_CLASS, lib=[TASK, NEEDY_TASK],
                   main='((Task) Class.forName("PKG.lib.Needy").getConstructor().newInstance()).run();'),

    # Services.
    Scenario("provider missing", "LINK_MISSING_CLASS", "ServiceConfigurationError",
             main=RUN_SERVICES, v1=[TASK], repack=providing("Gone")),
    Scenario("provider of another type", "LINK_INCOMPATIBLE_CHANGE", "ServiceConfigurationError",
             main=RUN_SERVICES, v1=[TASK, API], repack=providing("Api")),
    Scenario("provider lacks a dependency", *NO_CLASS,
             main=RUN_SERVICES, v1=[TASK], v2=[TASK, NEEDY_TASK, HELPER],
             repack=lambda entries: providing("Needy")({n: d for n, d in entries.items() if "Helper" not in n})),
    Scenario("provider loaded through a helper", *NO_CLASS, main="for (Task t : Finder.all(Task.class)) t.run();",
             v1=[TASK, NEEDY_TASK, FINDER, HELPER], v2=[TASK, NEEDY_TASK, FINDER], repack=providing("Needy")),
    Scenario("missing provider of a service that nobody loads", main="new Good().run();",
             v1=[TASK, GOOD_TASK], repack=providing("Gone")),
    Scenario("missing provider behind a catch", v1=[TASK], repack=providing("Gone"),
             main=f"try {{ {RUN_SERVICES} }} catch (java.util.ServiceConfigurationError e) {{ return; }}"),

    # Guards.
    without_helper("catch in a caller", main="try { Facade.run(); } catch (LinkageError e) { return; }", lib=[FACADE]),
    without_helper("catch around a helper of the application",
                   main="try { Glue.run(); } catch (LinkageError e) { return; }",
                   app=["class Glue { static void run() { Helper.help(); } }"]),
    without_helper("one call guarded and one not", NO_CLASS, lib=[FACADE],
                   main="try { Facade.run(); } catch (LinkageError e) { e.getMessage(); } Facade.run();"),
    without_helper("catch of another error", NO_CLASS, lib=[FACADE],
                   main="try { Facade.run(); } catch (NoSuchMethodError | Exception e) { return; }"),
    in_facade("catch around another call", NO_CLASS,
              body='try { Probe.has("x"); } catch (LinkageError e) { return; } Helper.help();'),
    in_facade("try with resources", NO_CLASS, body='try (var in = new java.io.StringReader("")) { Helper.help(); }'),
    in_facade("catch that rethrows", NO_CLASS, body="try { Helper.help(); } catch (LinkageError e) { throw e; }"),
    in_facade("use after a block that fails on each branch", members="static boolean on;",
              body="try { if (on) Helper.help(); else new Helper(); } catch (NoClassDefFoundError e) { return; }"
                   " Helper.help();"),
    in_facade("use after a block that fails on one branch", NO_CLASS, members="static boolean on;",
              body="try { if (on) Helper.help(); } catch (NoClassDefFoundError e) { return; } Helper.help();"),
    in_facade("catch of Throwable", body="try { Helper.help(); } catch (Throwable e) { return; }"),
    in_facade("probe in the same block",
              body='try { Class.forName("PKG.lib.Helper"); Helper.help(); } catch (ClassNotFoundException e) {}'),
    in_facade("probe kept in a field", members='static final boolean HAS = Probe.has("PKG.lib.Helper");',
              body="if (!HAS) return; Helper.help();"),
    in_facade("probe kept in a negated field", members='static final boolean LACKS = !Probe.has("PKG.lib.Helper");',
              body="if (!LACKS) Helper.help();"),
    in_facade("probe in a method", body="if (has()) Helper.help();",
              members="static boolean has() { try { Helper.class.getName(); return true; }"
                      " catch (NoClassDefFoundError e) { return false; } }"),
    in_facade("probe of a class that is there", NO_CLASS, body='if (Probe.has("PKG.lib.Facade")) Helper.help();'),
    in_facade("use after the probed block", NO_CLASS,
              body='if (Probe.has("PKG.lib.Helper")) System.gc(); Helper.help();'),
    in_facade("use where the probe failed", NO_CLASS, body='if (!Probe.has("PKG.lib.Helper")) Helper.help();'),
    without_helper("object made behind a probe", lib=[TASK, GOOD_TASK, NEEDY_TASK, PROBE],
                   main='Task task = Probe.has("PKG.lib.Helper") ? new Needy() : new Good(); task.run();'),

    in_facade("outcome of a catch kept as a state", body="bind(); switch (state) { case 2: Helper.help(); }",
              members="static int state; static void bind() {"
                      " try { Helper.help(); state = 2; } catch (NoClassDefFoundError e) { state = 3; } }"),
    in_facade("test of the Java version", body="if (Runtime.version().feature() < 9) Helper.help();"),
    in_facade("comparison with a class that was not found", body='if (KIND == "".getClass()) Helper.help();',
              members='static Class<?> KIND; static { try { KIND = Class.forName("PKG.lib.Helper"); }'
                      " catch (ClassNotFoundException e) { KIND = null; } }"),

    # Optional libraries.
    with_optional("optional import under a condition", body="if (off) Extra.help();",
                  imports='a;version="[1,2)",PKG.extra;b;resolution:=optional'),
    with_optional("library that is probed for elsewhere", body='Probe.has("Extra"); if (!off) return; Extra.help();'),
    with_optional("required import under a condition", NO_CLASS, body="if (on) Extra.help();",
                  imports="PKG.extra,b;resolution:=optional"),
    with_optional("optional import without a condition", NO_CLASS, body="if (off) System.gc(); Extra.help();",
                  imports="PKG.extra;resolution:=optional"),
    with_optional("optional import under the application's condition", NO_CLASS, body="Extra.help();",
                  main="if (args.length == 0) Facade.run();", imports="PKG.extra;resolution:=optional"),
    with_optional("optional library used where its probe failed", NO_CLASS,
                  body='if (!Probe.has("Extra")) Extra.help();'),
    with_optional("optional library in another version", NO_CLASS, body="if (on) Extra.help();",
                  imports="PKG.extra;resolution:=optional", in_package=["package PKG.extra; public class Old {}"]),

    # Verification.
    Scenario("constructor made protected, called by a subclass", "LINK_INACCESSIBLE", "VerifyError",
             main="new Child().copy();", app=["class Child extends Base { Object copy() { return new Base(); } }"],
             v1=[BASE], v2=["public class Base { protected Base() {} }"]),
    Scenario("method made protected, called by a subclass on another object", "LINK_INACCESSIBLE", "VerifyError",
             main="new Child().go(new Base());", app=["class Child extends Base { void go(Base b) { b.run(); } }"],
             v1=[BASE], v2=["public class Base { protected void run() {} }"]),
    Scenario("protected members through super and a subclass", main="new Child().go(new Child());",
             app=["class Child extends Base { void go(Child c) { super.run(); ((Base) c).run(); c.n++; } }"],
             v1=["public class Base { public int n; public void run() {} }"],
             v2=["public class Base { protected int n; protected Base() {} protected void run() {} }"]),
    Scenario("exception type missing in a method that is not called", *NO_CLASS, main="new Api();",
             v1=[(catcher := "public class Api { void other() { try { other(); } catch (Oops e) { return; } } }"),
                 "public class Oops extends RuntimeException {}"], v2=[catcher]),
    Scenario("the verifier loads a class in spite of a catch", *NO_CLASS,
             main="try { Base base = new Api(); base.run(); } catch (NoClassDefFoundError e) { return; }",
             v1=[BASE, "public class Api extends Base {}"], v2=[BASE]),
    Scenario("superclass dropped", "LINK_INCOMPATIBLE_CHANGE", "VerifyError",
             main="Base base = new Api(); base.run();", v1=[BASE, "public class Api extends Base {}"], v2=[BASE, API]),
    Scenario("interface dropped", *CHANGED, main="Task task = new Good(); task.run();",
             v1=[TASK, GOOD_TASK], v2=[TASK, "public class Good { public void run() {} }"]),

    # Resolution, selection and access.
    Scenario("constructor left only in the superclass", *NO_METHOD, main="new Api();",
             v1=[API], v2=[BASE, "public class Api extends Base { public Api(int n) {} }"]),
    Scenario("static method moved to a superinterface", *NO_METHOD, main="Helper.help();", v1=[HELPER],
             v2=["public interface Top { static void help() {} }", "public class Helper implements Top {}"]),
    Scenario("default method made abstract, called through super", "LINK_ABSTRACT_METHOD", "AbstractMethodError",
             main="new Job().run();", app=["class Job implements Task { public void run() { Task.super.run(); } }"],
             v1=["public interface Task { default void run() {} }"], v2=[TASK]),
    Scenario("abstract method added to a superclass", "LINK_ABSTRACT_METHOD", "AbstractMethodError",
             main="new Child().run();", app=[tool.CHILD], v1=[BASE],
             v2=["public abstract class Base { public void run() { step(); } protected abstract void step(); }"]),
    Scenario("constructor reference to a class made abstract", "LINK_INCOMPATIBLE_CHANGE", "InstantiationError",
             main="java.util.function.Supplier<Api> make = Api::new; make.get();",
             v1=[API], v2=["public abstract class Api {}"]),
    Scenario("enum constant removed", "LINK_MISSING_FIELD", "NoSuchFieldError", main="Api.Mode.OLD.name();",
             v1=["public class Api { public enum Mode { NEW, OLD } }"],
             v2=["public class Api { public enum Mode { NEW } }"]),
    Scenario("enum constant removed from under a switch", main="switch (Api.Mode.NEW) { case OLD: System.gc(); }",
             v1=["public class Api { public enum Mode { NEW, OLD } }"],
             v2=["public class Api { public enum Mode { NEW } }"]),
    Scenario("private member of a nest that two loaders split", *INACCESSIBLE, main="new Api.Part().peek();",
             v1=["""public class Api { private static void secret() {}
                                                public static class Part { public void peek() { secret(); } } }"""],
             parents=[["public class Api { private static void secret() {} }"]]),
    without_helper("missing type that only signatures name", main="new Api().take(null);",
                   lib=["public class Api { Helper helper; public Helper take(Helper h) { return h; } }"]),
    Scenario("lambda of an interface that gained a method", "LINK_ABSTRACT_METHOD", "AbstractMethodError",
             main="Runner.submit(() -> {});", v1=[TASK, tool.RUNNER],
             v2=["public interface Task { void run(); void close(); }", tool.CLOSING_RUNNER]),
    Scenario("lambda of an interface that declares equals", main="Task task = () -> {}; task.equals(task);",
             v1=["public interface Task { void run(); boolean equals(Object other); }"]),
    Scenario("lambda in place of a default method", main="Task task = (Strict) () -> {}; task.run();",
             v1=["public interface Task { default void run() {} }",
                 "public interface Strict extends Task { void run(); }"]),
    Scenario("abstract method added and not called", main="Runner.submit(new Job());", app=[tool.JOB],
             v1=[TASK, tool.RUNNER], v2=["public interface Task { void run(); void close(); }", tool.RUNNER]),
    Scenario("default methods conflict", *CHANGED, main="new Both().run();", app=["class Both implements A, B {}"],
             v1=[(first := "public interface A { default void run() {} }"), "public interface B {}"],
             v2=[first, "public interface B { default void run() {} }"]),
    Scenario("overridden method made final", *CHANGED, main="new Child();",
             app=["class Child extends Base { public void run() {} }"],
             v1=[BASE], v2=["public class Base { public final void run() {} }"]),
    Scenario("method made protected", *INACCESSIBLE, main="new Api().run();",
             v1=[API], v2=["public class Api { protected void run() {} }"]),
    Scenario("method made protected, called by a subclass", main="new Child().go();",
             app=["class Child extends Base { void go() { run(); } }"],
             v1=[BASE], v2=["public class Base { protected void run() {} }"]),
    Scenario("assigned field made final", *INACCESSIBLE, main="new Api().size = 1;",
             v1=["public class Api { public int size; }"], v2=["public class Api { public final int size = 0; }"]),
    Scenario("override with two copies of a parameter's class", "LINK_LOADER_CONSTRAINT", "LinkageError",
             main="new Token(); new Child().start();",
             app=["class Child extends Base { public void take(Token t) {} }"],
             v1=[TOKEN, (taker := """public class Base { public void take(Token t) {}
                                                          public void start() { take(new Token()); } }""")],
             v2=[TOKEN], parents=[[TOKEN, taker]], child_first=True),
    Scenario("copies that differ only in their lines", main="Helper.help();", v1=[HELPER], earlier=["\n\n" + HELPER]),
    Scenario("differing copies that nothing uses", main="new Api();", v1=[API, HELPER], earlier=[EMPTY_HELPER]),
    Scenario("JDK method opened through a variable", "LINK_JDK_INTERNAL", "InaccessibleObjectException",
             main="""var method = Class.forName("java.lang.ClassLoader")
                         .getDeclaredMethod("findLoadedClass", String.class);
                     method.setAccessible(true);"""),
    Scenario("public JDK method opened", main='String.class.getDeclaredMethod("length").setAccessible(true);'),
    Scenario("field of jdk.unsupported opened",
             main='sun.misc.Unsafe.class.getDeclaredField("theUnsafe").setAccessible(true);'),
    Scenario("native that JNI_OnLoad does not bind", "LINK_MISSING_NATIVE", "UnsatisfiedLinkError",
             main="Jni.start(); Jni.forgotten();", native=tool.REGISTER_NATIVES,
             app=["""class Jni { static { System.loadLibrary("jni"); }
                                 static native void start(); static native void forgotten(); }"""]),
]
# fmt: on


class Scenarios(unittest.TestCase):
    def test_jscan_and_the_jvm_agree(self):
        tool.BROKEN, tool.HARMLESS = SCENARIOS, []
        for program in tool.build(java_home(), scratch_folder()):
            with self.subTest(program.scenario.name):
                self.assertIsNone(tool.oracle_fault(program, java_home()))
                self.assertIsNone(tool.scan_fault(program, str(JSCAN), java_home()))
