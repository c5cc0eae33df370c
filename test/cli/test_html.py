"""The HTML report, in a real browser."""

import json
import os
import re
from pathlib import Path
from urllib.parse import unquote

from cli_support import RULE, CommandTest
from hostile import hostile_classes

from support import compile_java, needs, run_tool, write

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]


def many(name: str) -> str:
    methods = "".join(f"int size{n}() {{ String gone{n} = null; return gone{n}.length(); }}\n" for n in range(50))
    return f"package org.many;\nclass {name} {{\n{methods}}}\n"


@needs("chromium")
class Html(CommandTest):
    def test_a_reader_can_chart_search_and_open(self) -> None:
        classes = compile_java(self.folder / "many", {f"Many{n}.java": many(f"Many{n}") for n in range(5)})
        page = self.expect(1, classes, hostile_classes(self.folder), "--rules", RULE, "--format", "html").stdout
        self.assertNotRegex(page, r"""(src|href)=["']?http""")
        driver = Path(__file__).with_name("html_driver.js").read_text()
        file = write(self.folder / "report.html", f"{page}<script>{driver}</script>")
        options = ["--headless", f"--user-data-dir={self.folder / 'profile'}", *OFFLINE]
        if os.geteuid() == 0:
            options.append("--no-sandbox")  # Chromium does not start as root otherwise.
        body = re.search(r"<body>(%7B[^<\s]*)", run_tool("chromium", *options, "--dump-dom", file.as_uri()))
        assert body, "the page's script failed"
        seen = json.loads(unquote(body[1]))

        self.assertEqual((seen["first"], seen["rows"], seen["rowsAfterMore"]), ("252 of 252 findings", 100, 200))
        self.assertEqual((seen["categories"], seen["packages"][0]), (["CORRECTNESS"], "org.many"))
        self.assertEqual((seen["afterChartClick"], seen["afterSearch"]), ("1 of 252 findings",) * 2)
        self.assertIn("return gone17.length();", seen["opened"])
        self.assertIn("Use instead", seen["opened"])
        self.assertIn("<script>alert(1)</script>", seen["hostile"])
        self.assertEqual(seen["scripts"], 3)
