"""The main path in Firefox: see, build, type, run, ask why, edit rules and decide."""
import csv
import json
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

from firefox import Firefox
from serving import WorkbenchTest, wait_until

MODEL = """situ: 1
time: {start: 2025-01-01, end: 2025-03-01}
objects:
  pond:
    resources:
      inflow: 100 m3/d
      volume: {unit: m3, initial: 0, rate: inflow - release}
      release: {unit: m3/d, decide: gate.csv}
criteria:
  peak: {value: highest(pond.volume), nominal: 0 m3, tolerance: 1000 m3, better: lower}
"""


class FirefoxTest(WorkbenchTest):
    files = {"model.yaml": MODEL, "gate.csv": "rule,volume (m3),release (m3/d)\nshut,< 2000,0\nopen,>= 2000,50\n"}

    def test_the_main_path(self):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile, closing(Firefox(Path(profile))) as page:
            page.visit(self.server.address)
            self.see_and_build(page)
            self.type_text(page)
            self.run_and_ask(page)
            self.edit_rules(page)
            self.decide(page)
            self.assertEqual(page.complaints() + page.each(".toast.bad"), [])

    def has(self, file, text):
        wait_until(lambda: text in self.read(file), f"{text} in {file}")

    def see_and_build(self, page):
        page.click(".diagram-node[data-path=pond]")
        page.click("#entry-form[data-path=pond] [data-key=inflow]")
        page.keys("Ctrl+A")
        page.type("120\n")
        self.has("model.yaml", "inflow: 120 m3/d")

    def type_text(self, page):
        page.keys("Alt+T")
        page.click(".CodeMirror-line", text="inflow:")
        page.keys("End")
        page.type("\ndepth: {unit: m, formula: vol")
        page.until("document.querySelector('.text-problem')?.textContent.includes(\"'vol'\") && document.querySelector('.CodeMirror-hint-active')")
        page.keys("Tab")
        page.type(" / 1 ha}")
        self.has("model.yaml", "\n      depth: {unit: m, formula: volume / 1 ha}\n")
        page.until("!document.querySelector('.text-problem') && document.querySelector(\".diagram-node[data-path='pond.depth']\")")
        page.keys("Alt+T")

    def run_and_ask(self, page):
        page.click(".diagram-node[data-path='pond.volume']")
        page.click("#run-button")
        page.click("[data-chart='pond.volume'] .plot", 0.7)
        value = float(page.until("document.querySelector('.reason-value data')?.value"))
        day = page.one("#cursor-time", "e.value")
        self.situ("run", "model.yaml")
        self.assertEqual(value, json.loads(self.situ("explain", "model.gpkg", "pond.volume", day, "--format", "json"))["value"])
        self.assertGreater(value, 2000)

    def edit_rules(self, page):
        page.click(".diagram-node[data-path='pond.release']")
        page.click("#tab-rules")
        page.until("document.querySelector('.sheet .fired')?.textContent.includes('open')")
        page.click(".sheet td.output", text="50")
        page.type("60\n")
        self.has("gate.csv", "open,>= 2000,60\n")

    def decide(self, page):
        page.click("#tab-decide")
        page.click("[data-kind=compare]")
        page.click("#decide-start:enabled")
        page.until("document.querySelector('#ranking data')")
        (row,) = csv.DictReader(self.situ("compare", "model.yaml", "-o", "study.gpkg", "--format", "csv").splitlines())
        self.assertIn(float(row["peak"]), [float(value) for value in page.each("#ranking data", "e.value")])


if __name__ == "__main__":
    unittest.main()
