"""A model's own charts in the report, and what the page keeps of the reader's choices."""
import shlex
import unittest

from pages import PageTest

TANK = """\
situ: 1
time: {start: 2021-01-01, end: 2021-03-01}
resources:
  inflow: {unit: m3/d, every: 1d, formula: "uniform(50 m3/d, 150 m3/d)"}
  volume: {unit: m3, initial: 500, rate: inflow - pump.flow}
  brim: 2 ML
objects:
  pump:
    geometry: POINT(33 67)
    resources: {flow: {unit: L/s, every: 1d, formula: size}}
    one_of: {small: {resources: {size: 0.5 L/s}}, middling: {resources: {size: 0.8 L/s}}, large: {resources: {size: 1 L/s}}}
observations:
  dip: {of: volume, data: {file: dips.csv, column: volume}}
criteria:
  fullest: {value: highest(volume), better: lower, limit: 3 ML}
charts:
  Water <b>held</b>: {observations: dip, unit: ML, limits: {brim: brim, permit: fullest, low: 400 m3}}
  Flows: {show: [inflow, "pump.fl*", volume], about: In and out.}
  Spread: {show: inflow, fan: true}
"""
ASKING = """\
situ: 1
time: {start: 2021-01-01, end: 2021-01-05}
resources:
  depth: {unit: m, ask: "How deep is it at the weir?"}
  twice: {unit: m, every: 1d, formula: 2 * depth}
"""
HELD, FLOWS = "[data-chart='chart Water <b>held</b>']", "[data-chart='chart Flows']"


class Charts(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        (cls.folder / "tank.yaml").write_text(TANK)
        (cls.folder / "dips.csv").write_text("time,volume\n2021-01-01,520\n2021-01-20,1500\n2021-02-10,2600\n")
        cls.situ("run", "tank.yaml")
        cls.situ("report", "tank.gpkg")
        cls.situ("compare", "tank.yaml", "--replicates", "4", "-o", "study.gpkg")
        cls.situ("report", "study.gpkg", "--no-budgets")

    def type_date(self, field, text):
        self.page.one(f"[aria-label='Zoom {field}']", "e.select()")
        self.page.press(f"[aria-label='Zoom {field}']", *text, "Enter")

    def colours(self):
        return dict(self.page.each(".run-key > span", "[e.innerText, e.querySelector('path').getAttribute('stroke')]"))

    def test_the_report_opens_with_the_models_charts(self):
        self.open("tank.html")
        self.assertEqual(self.page.each(".chart h3")[:3], ["Water <b>held</b> ML", "Flows m³/d", "Spread m³/d"])
        self.assertLess(self.page.one(f"{HELD} .plot", "e.getBoundingClientRect().bottom"), 720)
        self.page.press(f"{HELD} .plot", "Home")
        self.assertEqual([float(value) for value in self.page.each(f"{HELD} .readings data", "e.value")], [0.5, 2, 0.52, 3, 0.4])
        self.assertGreaterEqual(self.page.run("chartsView.charts[0].graph.yAxisRange()[1]"), 3)
        first = {row["resource"]: float(row["value"]) for row in self.export("tank.gpkg") if row["time"] == "2021-01-01T00:00:00"}
        self.assertEqual([float(value) for value in self.page.each(f"{FLOWS} .readings data", "e.value")], [first["inflow"], 43.2, 500])
        self.assertEqual(self.page.run("chartsView.charts[1].plot.rows[0].slice(1)"), [500, 43.2, first["inflow"]])
        self.assertIn("The right axis is in m³", self.page.one(FLOWS))
        saved = [(row["time"], row["value"]) for row in self.saved("chart Flows") if row["resource"] == "pump.flow"]
        self.assertEqual(saved, [(row["time"], row["value"]) for row in self.export("tank.gpkg", "pump.flow")])

    def test_a_study_has_fans_of_what_no_criterion_reads(self):
        self.open("study.html")
        rows = self.saved("chart Spread")
        self.assertEqual({row["resource"] for row in rows}, {"inflow"})
        self.assertTrue(all(50 <= float(row["p5"]) < float(row["p95"]) <= 150 for row in rows))

    def test_dates_can_be_typed(self):
        self.open("tank.html")
        self.type_date("from", "2021-02")
        self.type_date("to", "2021-02-11 12:00")
        self.assertEqual(self.page.run("chartsView.charts.map(c => c.graph.xAxisRange().map(formatTime))"), [["2021-02-01", "2021-02-11 12:00"]] * 3)
        self.assertEqual(self.page.one("[aria-label='Zoom to']", "e.value"), "2021-02-11 12:00")
        for text, cause in ("2021-02-30", "Type a date as"), ("2021-01-15", "must be the later"), ("1999", "The run is from 2021-01-01"):
            self.type_date("to", text)
            self.assertIn(cause, self.page.one(".zoom-dates .alarm"))
        self.assertEqual(self.page.run("formatTime(chartsView.span[0])"), "2021-02-01")
        self.page.click("#unzoom")
        self.assertEqual(self.page.each(".zoom-dates input", "e.value"), ["2021-01-01", "2021-03-01"])

    def test_colours_and_choices_stay(self):
        self.open("study.html")
        before = self.colours()
        self.page.choose("#run", "No. 2")
        after = self.colours()
        self.assertEqual(len(set(after.values())), 3)
        self.assertEqual({name: after[name] for name in before}, before)
        self.page.click(f"{FLOWS} [aria-label^=Close]")
        self.type_date("from", "2021-01-10")
        self.page.choose("#map-measure", "the highest")
        self.page.choose("#graph-object", "pump")
        shown = ("[chartsView.keys, chartsView.charts[0].graph.xAxisRange(), byId('run').value, byId('map-legend').innerText,"
                 " byId('graph-trail').innerText, byId('overlays').innerText]")
        left = self.page.run(shown)
        self.page.events.clear()
        self.page.call("Page.reload")
        self.page.wait_for("Page.loadEventFired")
        self.assertEqual(self.page.run(shown), left)
        self.assertIn("the highest value", left[3])

    def test_details_come_into_view(self):
        self.open("tank.html")
        self.page.one("[data-node='resource volume']", "(e.scrollIntoView({block: 'end'}), e.dispatchEvent(new Event('click')))")
        is_in_view = "(box => box.top >= 0 && box.bottom <= innerHeight + 1)(e.getBoundingClientRect())"
        self.assertTrue(self.page.one("#graph-details", is_in_view))
        self.page.click("#graph-details button")
        self.assertTrue(self.page.one("[data-chart='volume']", is_in_view))

    def test_a_paused_report_asks_its_question(self):
        self.write("asking.yaml", ASKING)
        self.situ("run", "asking.yaml", status=3)
        self.show("asking.gpkg")
        self.assertEqual(self.page.one("#pause .question"), "How deep is it at the weir?")
        self.assertIn("a number in m", self.page.one("#pause"))
        self.situ(*shlex.split(self.page.one("#pause .command").replace("VALUE", "'3 for 9d'"))[1:])
        self.assertEqual({row["value"] for row in self.export("asking.gpkg", "twice")}, {"6"})


if __name__ == "__main__":
    unittest.main()
