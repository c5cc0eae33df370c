"""VR_UNRESOLVABLE_REFERENCE judges calls into the JDK only where that is as new as the class."""

import unittest

from support import compile_java, java_home, jscan, scratch_folder, write

RULE = "VR_UNRESOLVABLE_REFERENCE"
SOURCE = "class Report { String tidy(String text) { return text.trim(); } }"


class NewerClassTest(unittest.TestCase):
    def test_a_class_for_a_later_release_may_call_what_the_jdk_lacks(self):
        folder = scratch_folder()
        compiled = (compile_java(folder, {"Report.java": SOURCE}) / "Report.class").read_bytes()
        same = compiled.replace(b"trim", b"trom")
        later = same[:7] + bytes([same[7] + 1]) + same[8:]

        def scan(name, content):
            return jscan(write(folder / name / "Report.class", content), "--rules", RULE, "--jdk", java_home())

        self.assertIn(RULE, scan("same", same).stdout)
        run = scan("later", later)
        self.assertEqual((run.returncode, RULE in run.stdout), (0, False))


if __name__ == "__main__":
    unittest.main()
