"""The pane of rules: the grid of a decision table, what rules did at the cursor, and examples for `situ test`."""
import unittest

from serving import WorkbenchTest, wait_until

MODEL = """\
situ: 1
time: {start: 2020-03-29, end: 2020-04-04}
resources:
  level: {unit: m, formula: 1 m + 1 m * (time - start) / 1 d}
  inflow: {unit: m3/s, formula: 2 m3/s * day()}
  crest: 9 m
  season: {values: [frost, thaw, summer], formula: "if(month() < 4, frost, thaw)"}
  release: {unit: m3/s, decide: weir.csv}
  pumped: {unit: L/s, initial: 0}
  gate: {unit: m3/s, rules: gate.clp, inputs: [level, inflow]}
processes:
  operator:
    inputs: {freeboard: crest - level, before: prev(pumped)}
    outputs: [pumped]
    decide:
      - {rule: tight, freeboard (m): "< 6", pumped: before + 40 L/s}  # step up
      - {rule: easy, freeboard (m): ">= 6", pumped: 0}
"""
WEIR = """\
# The weir's manual.\r
rule;level (m);season;release (m3/s)\r
dry ; < 2 ; - ; 0\r
pass;2..5;thaw, summer;0.5 * inflow\r
frozen;2..5;frost;0.1\r
flood;>= 5;-;inflow + 2 m3/s\r
"""
GATE = """\
(defrule channel (declare (salience 30)) => (at-most gate 5.0))
(defrule follow (inflow ?q) => (assert (gate ?q)))
(defrule long-high (level ?h&:(> ?h 3)) (test (> (during "level > 2 m" 2d) 0.9)) => (at-least gate 4.5))
"""
CELL = "document.querySelector('.sheet tbody').rows[{}].cells[{}]"


class RulesTest(WorkbenchTest):
    files = {"model.yaml": MODEL, "weir.csv": WEIR, "gate.clp": GATE}

    def setUp(self):
        self.leave()
        for file in [*self.folder.glob("*.test.yaml"), *self.folder.glob("alert.*")]:
            file.unlink()
        for name, text in self.files.items():
            self.write(name, text)

    def show(self, process):
        page = self.open()
        page.click("#tab-rules")
        page.click("#rules-step")
        page.type(f"{process}\n")
        page.until(f"state.selection === '{process}' && rulesPane.written && rulesPane.step.process === '{process}'")
        return page

    def run_to(self, day):
        self.page.run(f"runModel().then(() => state.set({{cursor: Date.parse('{day}Z')}}))")
        self.page.until(f"rulesPane.judgement.verdict?.time === '{day}'")

    def becomes(self, name, text):
        try:
            wait_until(lambda: self.read(name) == text)
        finally:
            self.assertEqual(self.read(name), text)

    def save_example(self):
        self.page.click("#rules-save")
        self.page.until("document.querySelector('dialog[open]')")
        self.page.keys("Enter")
        self.page.until("document.querySelector('#rules-examples .row')")

    def test_a_gap_and_an_overlap_are_marked_as_the_table_is_edited(self):
        page = self.show("release")
        page.click(".sheet td", text=">= 5")
        page.type("> 6\n")
        self.assertEqual(page.until("document.querySelector('.sheet .gap')?.cells[2].textContent"), "5..6, 6")
        page.click(".sheet .gap button")
        page.until("!document.querySelector('.sheet .gap') && document.activeElement.matches('td.output')")
        page.type("7\n")
        mended = WEIR.replace(">= 5", "> 6") + ";5..6, 6;-;7\r\n"
        self.becomes("weir.csv", mended)
        page.until("state.outline.condition === 'sound'")
        page.click(".sheet td", text="< 2")
        page.type("< 3\n")
        page.until("document.querySelectorAll('.sheet .overlap').length === 3")
        self.assertIn("Overlaps row 1 at level (m) 2..3", page.run(f"{CELL.format(1, 5)}.textContent"))
        page.keys("Ctrl+z")
        self.becomes("weir.csv", mended)

    def test_rows_in_the_model_are_edited_from_the_keyboard(self):
        page = self.show("operator")
        page.click(".sheet td", text=">= 6")
        page.type("6..8\n")
        page.keys("Shift+Enter")
        page.type("idle")
        page.until(f"document.activeElement.parentElement === {CELL.format(2, 1)}".replace("].cells", "]?.cells"))
        page.keys("Tab")
        page.type(">= 8")
        page.keys("Tab")
        page.type("1\n")
        wait_until(lambda: "idle" in self.read("model.yaml") and "pumped: 1" in self.read("model.yaml"))
        self.assertTrue(self.read("model.yaml").startswith(MODEL[:MODEL.index("      - {rule: easy")]))
        self.situ("run", "model.yaml", "-o", "rows.gpkg")
        values = [line.split(",")[2] for line in self.situ("export", "rows.gpkg", "pumped").splitlines()[1:]]
        self.assertEqual(values, ["1", "0", "0", "40", "80", "120"])
        page.keys("Ctrl+Enter")
        page.until("state.run")

    def test_a_column_is_not_added_at_the_cost_of_other_cells(self):
        attempt = """rulesPane.changeSheet('Add', ({headings, rows}) =>
            ({headings: [...headings, 'freeboard (m)'], set: rows.map(({cells}, row) => [row, [...cells, '-']])})).catch(error => error.message)"""
        self.write("model.yaml", model := MODEL.replace("weir.csv", "{file: weir.csv, where: {weir: upper}}"))
        self.write("weir.csv", table := "weir,level,release\nlower,-,1\nupper,-,2\n")
        self.assertIn("has a column 'freeboard (m)' already", self.show("operator").run(attempt))
        self.assertIn("rows that the grid does not show", self.show("release").run(attempt))
        self.assertEqual((self.read("model.yaml"), self.read("weir.csv")), (model, table))
        self.page.run("rulesPane.grid.setCells([['< 1', '2'], ['>= 1', '3']], {row: 0, column: 1})")
        self.becomes("weir.csv", "weir,level,release\nlower,-,1\nupper,< 1,2\nupper,>= 1,3\n")

    def test_each_row_tells_what_it_did_and_the_instant_becomes_an_example(self):
        page = self.show("release")
        self.run_to("2020-04-01T00:00:00")
        self.assertEqual(page.run("[...document.querySelectorAll('.sheet .fired td:first-of-type, .sheet .failed')].map(e => e.textContent)"),
                         ["< 2", "pass", "frost", ">= 5"])
        self.save_example()
        self.assertIn("inflow: 2 m3/s", self.read("release.test.yaml"))
        self.assertIn("1 passed, 0 failed", self.situ("test", "release.test.yaml"))
        page.click(".sheet td", text="0.5 * inflow")
        page.type("0.6 * inflow\n")
        self.assertIn("release is 1.2 m3/s, expected 1 m3/s", page.until("document.querySelector('#rules-examples .fault')?.textContent"))

    def test_an_example_keeps_the_ports_of_a_table(self):
        self.show("operator")
        self.run_to("2020-04-02T00:00:00")
        self.save_example()
        self.assertRegex(self.read("operator.test.yaml"), "(?s)examples:\n  - .*before: 40 L/s")
        self.assertIn("1 passed, 0 failed", self.situ("test", "operator.test.yaml"))

    def test_each_rule_tells_its_effect_or_its_failed_condition(self):
        page = self.show("gate")
        self.run_to("2020-03-30T00:00:00")
        said = page.run("[...document.querySelectorAll('.rule-list tr')].map(row => row.cells[2].textContent)")
        self.assertIn("its bound held: gate = 5", said[0])
        self.assertIn("overruled", said[1])
        self.assertIn("(level ?h&:(> ?h 3)) did not hold", said[2])
        self.run_to("2020-04-02T00:00:00")
        self.save_example()
        self.assertIn('during "level > 2 m" 2d', self.read("gate.test.yaml"))
        self.assertIn("1 passed, 0 failed", self.situ("test", "gate.test.yaml"))

    def test_a_new_table_runs(self):
        page = self.show("release")
        page.run("state.select('')")
        page.click("#rules-new")
        page.click("[role=menuitem]", text="decision table")
        page.until("document.activeElement.name === 'name'")
        page.type("alert")
        page.keys("Tab")
        page.type("calm, high")
        page.click("#rules-pick-input")
        page.type("level\n")
        page.until("document.querySelectorAll('.rule-inputs button').length === 2")
        page.click("dialog [type=submit]")
        page.until("rulesPane.written?.sheet.file === 'alert.csv'")
        self.assertEqual(self.read("alert.csv"), "rule,level (m),alert\nalways,-,calm\n")
        self.situ("check", "model.yaml")


if __name__ == "__main__":
    unittest.main()
