"""The report in a real browser. scripts/test-browser.sh runs this."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from chromium import Chromium
from synthetic_run import AWKWARD, Shape, write_runs

DESKTOP, TABLET, PHONE = 1280, 768, 375
SHAPES = {
    "lone": Shape(cases=3, solvers=1, rounds=1),
    "few": Shape(cases=3, solvers=8),
    "faults": Shape(faults=True),
    "many": Shape(cases=500, solvers=8, rounds=3, faults=True),
    "awkward": Shape(cases=35, solvers=8, awkward=True, faults=True, paired=True, runs=4),
    "empty": Shape(cases=0),
    "failed": Shape(failed=True),
    "paired": Shape(paired=True, rounds=20),
    "two": Shape(runs=2),
    "month": Shape(runs=30),
}
LAYOUT = Path(__file__).with_name("layout.js").read_text()
SOLVER, RESULT, MEDIAN = 4, 5, 7


class Page(unittest.TestCase):
    browser: Chromium
    scratch: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.browser = Chromium()
        cls.addClassCleanup(cls.browser.close)

    def open(self, shape: str) -> None:
        out = self.scratch / shape / "report"
        if not out.exists():
            runs = write_runs(out.parent, SHAPES[shape])
            command = [os.environ["GRIDBENCH"], "report", *map(str, runs), "--out", str(out)]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        self.browser.resize(DESKTOP)
        self.browser.open(out / "index.html")

    def assert_quiet(self) -> None:
        """No error or message on the console, and no request but that for the page itself."""
        self.browser.evaluate("0")
        for method in ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"]:
            self.assertEqual(self.browser.reported(method), [])
        requests = self.browser.reported("Network.requestWillBeSent")
        urls = [sent["request"]["url"] for sent in requests]
        fetched = [url for url in urls if not url.startswith("data:")]
        self.assertEqual(fetched, [self.browser.evaluate("location.href")])

    def column(self, number: int, read: str = "cell.textContent") -> Any:
        """A value from each visible cell of a column, counted from 1."""
        cells = f"[...document.querySelectorAll('#cases td:nth-child({number})')]"
        return self.browser.evaluate(f"{cells}.filter(c => c.offsetHeight).map(cell => {read})")

    def test_times_sort_by_value_with_failures_last_in_both_directions(self) -> None:
        self.open("faults")
        scales = {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}
        for descending in [False, True]:
            self.browser.click(f"#cases th:nth-child({MEDIAN}) button")
            cells = self.column(MEDIAN)
            timed = [cell.split() for cell in cells[: cells.index("")]]
            times = [float(number) * scales[unit] for number, unit in timed]
            self.assertEqual({unit for _, unit in timed}, {"µs", "ms", "s"})
            self.assertEqual(times, sorted(times, reverse=descending))
            self.assertEqual(set(cells[len(timed) :]), {""})
        self.assert_quiet()

    def test_names_sort_by_the_alphabet(self) -> None:
        self.open("faults")
        self.browser.click(f"#cases th:nth-child({SOLVER}) button")
        self.assertEqual(self.column(SOLVER), ["layered"] * 30 + ["naive"] * 30 + ["segments"] * 30)

    def test_the_filter_keeps_rows_with_every_word_and_outlasts_sorting(self) -> None:
        self.open("faults")
        self.browser.type_into("#filter", "MAZE layered")
        self.browser.click(f"#cases th:nth-child({MEDIAN}) button")
        self.assertEqual(self.column(SOLVER), ["layered"] * 5)
        self.assertEqual(self.browser.evaluate("shown.textContent"), "5 of 90 rows")
        self.browser.click("#untimed")
        self.assertEqual(self.column(RESULT), ["invalid"])
        self.browser.type_into("#filter", "no such thing")
        self.assertEqual(self.column(SOLVER), [])
        self.assert_quiet()

    def test_names_appear_as_typed(self) -> None:
        self.open("awkward")
        texts = self.browser.evaluate(
            "[...document.querySelectorAll('#scaling text')].map(text => text.textContent)"
        )
        self.assertLessEqual(set(AWKWARD), set(self.column(SOLVER)))
        self.assertLessEqual({"<script>", "a&b", "$x$", "żółw"}, set(texts))
        self.assertEqual(self.browser.evaluate("document.scripts.length"), 1)

    def test_the_layout_check_sees_text_that_is_out_of_place(self) -> None:
        self.open("lone")
        self.browser.evaluate(
            """const [title, about, key] = document.querySelectorAll("figure text");
            about.setAttribute("y", title.getAttribute("y"));
            key.setAttribute("x", 950);"""
        )
        overlap, cut = self.browser.evaluate(LAYOUT)
        self.assertIn("overlaps", overlap)
        self.assertIn("cut off", cut)

    def test_nothing_overlaps_or_is_cut_off(self) -> None:
        for shape in SHAPES:
            self.open(shape)
            for width in [DESKTOP, TABLET, PHONE]:
                with self.subTest(shape=shape, width=width):
                    self.browser.resize(width)
                    if folder := os.environ.get("SCREENSHOTS"):
                        self.browser.screenshot(Path(folder, f"{shape}-{width}.png"))
                    self.assertEqual(self.browser.evaluate(LAYOUT), [])
                    self.assert_quiet()
