"""Observations and analyses in the report, against what the commands print."""
import math
import unittest

from pages import PageTest, read_csv

TANK = """\
situ: 1
time: {start: 2021-03-01, end: 2021-03-09}
resources:
  inflow: 1 m3/d
  unused: 3
  flow: {unit: m3/d, every: 1d, formula: day() * inflow}
  volume: {unit: m3, initial: 0, rate: flow}
vary: {inflow: [0, 5], unused: [0, 9]}
observations:
  weir: {of: flow, about: "<b>dipped</b>", data: {file: seen.csv, column: flow}}
  meter: {of: flow, data: {file: means.csv, column: flow, mean: true}, transform: log, weight: 0}
"""
SEEN = "time,flow\n2021-03-01T06:00,1\n2021-03-02T06:00,\n2021-03-03T06:00,3\n2021-03-05T06:00,7\n2021-04-01T06:00,9\n"
MEANS = "time,flow\n2021-03-01,2\n2021-03-03,4\n2021-03-05,5\n"
RISK = """\
situ: 1
time: {start: 2021-03-01, end: 2021-03-02}
resources:
  drizzle: {unit: m3, value: "uniform(0 m3, 20 m3)"}
  storm: {unit: m3, value: "uniform(0 m3, 80 m3)"}
  capacity: 70 m3
vary: {capacity: {range: [60, 100], whole: true}}
criteria:
  size: {value: capacity, better: lower}
  room: {value: capacity - storm - drizzle, better: higher, limit: 0 m3}
  spills: {value: storm + drizzle > capacity, better: lower, limit: 0.1}
"""
WELLS = """\
situ: 1
time: {start: 2021-03-01, end: 2021-03-02}
resources: {wells: 1}
objects:
  pump: {one_of: {small: {resources: {size: 1}}, large: {resources: {size: 2}}}}
vary: {wells: {range: [1, 4], whole: true}}
criteria:
  cost: {value: 10 * wells + 23 * pump.size, better: lower}
  yield: {value: wells * (10 + 4 * pump.size), better: higher}
  yield_low: {value: wells, better: higher}
"""


class Analyses(PageTest):
    def setUp(self):
        for name, text in {"tank.yaml": TANK, "seen.csv": SEEN, "means.csv": MEANS, "risk.yaml": RISK, "wells.yaml": WELLS}.items():
            self.write(name, text)
        self.store = f"{self.id().split('.')[-1]}.gpkg"

    def analyse(self, *words):
        rows = read_csv(self.situ(*words, "-o", self.store, "--jobs", "1", "--format", "csv"))
        return rows if "--front" in words else {(row["name"], row["quantity"]): row["value"] for row in rows}

    def report(self, *options):
        self.show(self.store, "--no-budgets", *options)

    def numbers(self, selector):
        return self.page.each(f"{selector} data", "Number(e.value)")

    def test_a_run_shows_its_scores_and_its_pairs(self):
        self.situ("run", "tank.yaml", "-o", self.store)
        self.report("volume")
        self.assertAlmostEqual(self.numbers("[data-observation=weir] [data-score=nse]")[0], 1 - 4 / (56 / 3))
        self.assertIn("1 outside", self.page.one("[data-observation=weir]"))
        self.assertIn("only scored, after log", self.page.one("[data-observation=meter]"))
        self.assertIn("<b>dipped</b>", self.page.one("[data-chart='observed weir']"))
        self.assertEqual([(row["measured"], row["modelled"], row["residual"]) for row in self.saved("observed weir")],
                         [("1", "1", "0"), ("3", "3", "0"), ("7", "5", "-2")])
        means = self.saved("residuals meter")
        self.assertEqual([(row["end"][:10], row["modelled"]) for row in means], [("2021-03-03", "1.5"), ("2021-03-05", "3.5"), ("2021-03-07", "5.5")])
        self.assertAlmostEqual(float(means[0]["residual"]), math.log(1.5 / 2))
        self.page.press("[data-chart='observed weir'] .plot", "End")
        self.assertEqual(self.numbers("[data-chart$=' weir'] .readings"), [7, 5, -2])

    def test_a_long_record_is_thinned_and_keeps_its_worst_row(self):
        self.write("long.csv", "time,flow\n" + "".join(f"{1614556800 + 20 * i},{99 if i == 12345 else 1}\n" for i in range(25000)))
        self.write("long.yaml", TANK.split("vary")[0] + 'observations: {weir: {of: flow, data: {file: long.csv, column: flow, format: "%s"}}}\n')
        self.situ("run", "long.yaml", "-o", self.store)
        self.report()
        self.assertIn("of 25\u202f000 rows", self.page.one("[data-chart='observed weir']"))
        self.assertEqual(min(float(row["residual"]) for row in self.saved("observed weir")), 3 - 99)

    def test_a_fit_keeps_its_charts_when_later_runs_follow(self):
        found = self.analyse("fit", "tank.yaml")
        self.report()
        self.assertEqual(self.numbers("[data-parameter=inflow]"), [float(found["inflow", key]) for key in ("best", "sd")])
        self.assertIn("not determined", self.page.one("[data-parameter=unused]"))
        self.assertEqual(self.page.each("#repeat-body .command")[0], "situ fit tank.yaml --seed 1")
        self.assertEqual(self.numbers("[data-observation=weir] [data-score=rmse]"), [float(found["weir", "rmse"])])
        self.assertEqual(self.page.each(".changed"), [])
        self.write("tank.yaml", TANK.split("observations")[0])
        self.situ("run", "tank.yaml", "-o", self.store)
        self.report()
        self.assertIn("tank.yaml", self.page.one("#analysis-1 .changed"))
        self.assertEqual(len(self.saved("observed weir")), 3)
        self.page.run("dispatchEvent(new Event('beforeprint'))")
        self.assertLess(max(self.page.each("#analysis-1 canvas", "e.offsetWidth")), 700)
        self.page.run("dispatchEvent(new Event('afterprint'))")
        self.assertTrue(self.page.one("#observations", "e.hidden"))
        self.report("--run", "2")
        self.assertEqual(self.page.each(".analysis"), [])

    def test_a_sample_shows_each_criterion_against_its_limit(self):
        found = self.analyse("sample", "risk.yaml", "--replicates", "400")
        self.report()
        self.assertEqual(self.numbers("[data-criterion=room]"),
                         [100 * float(found["room", "beyond_limit"]), *(float(found["room", key]) for key in ("mean", "p5", "p50", "p95"))])
        shade, limit = (self.page.one(f"[data-criterion=room] {part}", "e.getBoundingClientRect().toJSON()")
                        for part in (".beyond-limit", "path.limit"))
        self.assertAlmostEqual(shade["right"], limit["x"], delta=2)
        spots = self.page.each("[data-criterion=room] .spot", "e.getBoundingClientRect().x + e.getBoundingClientRect().width / 2")
        self.assertAlmostEqual(sum(x < shade["right"] for x in spots), 100 * float(found["room", "beyond_limit"]), delta=2)
        self.assertEqual(self.page.each(".badge"), ["acceptable by its mean", "not acceptable by its mean"])
        self.assertEqual(self.numbers("[data-criterion=spills]"), [100 * float(found["spills", "mean"]), 10])
        self.assertEqual(self.page.each("[data-output=room] tbody th"), ["storm", "drizzle"])

    def test_indices_are_ranked_with_their_intervals(self):
        found = self.analyse("sensitivity", "risk.yaml", "--runs", "1000")
        self.report()
        self.assertEqual(self.page.each("[data-output=room] tbody th"), ["storm", "capacity", "drizzle"])
        storm = "[data-output=room] [data-factor=storm]"
        self.assertEqual(self.numbers(storm), [float(found["room:storm", key]) for key in ("total", "first")])
        bar, whisker = (self.page.one(f"{storm} .series-0 .{part}", "parseFloat(e.style.width)") for part in ("length", "whisker"))
        total, low, high = (float(found["room:storm", key]) for key in ("total", "total_low", "total_high"))
        self.assertAlmostEqual(whisker / bar, (high - low) / total, places=4)
        found = self.analyse("sensitivity", "risk.yaml", "--method", "morris")
        self.report()
        self.assertEqual(self.numbers(storm), [float(found["room:storm", key]) for key in ("mu_star", "sigma")])

    def test_the_best_design_and_its_verdict(self):
        found = self.analyse("optimize", "risk.yaml", "--replicates", "50")
        self.report()
        self.assertEqual(self.numbers("[data-parameter=capacity]"), [float(found["capacity", "best"])])
        self.assertEqual(self.numbers("[data-criterion=spills]"), [0.1, *(float(found["spills", key]) for key in ("value", "fresh"))])
        self.assertEqual((found["", "acceptable"], self.page.one(".remarks.caution strong")), ("unsure", "The design is not sure to be acceptable."))

    def test_an_analysis_with_no_result_says_so(self):
        self.write("tank.yaml", TANK.replace("day() * inflow", "sqrt(-day()) * inflow"))
        self.situ("fit", "tank.yaml", "--runs", "60", "-o", self.store, status=1)
        self.situ("report", self.store, status=2)
        self.situ("run", "risk.yaml", "-o", self.store)
        self.report()
        self.assertEqual(self.page.one(".analysis strong"), "It has no result.")

    def test_the_front(self):
        designs = self.analyse("optimize", "wells.yaml", "--front")
        self.report()
        self.assertEqual([row.split()[1:] for row in self.page.each(".front tbody tr")], [list(design.values()) for design in designs])
        for column in "yield", "yield_low":
            self.page.choose(".front label:last-child select", column)
            heights = self.page.each(".design", "-e.cy.baseVal.value")
            self.assertEqual(sorted(range(len(designs)), key=heights.__getitem__),
                             sorted(range(len(designs)), key=lambda i: float(designs[i][column])))
        self.page.mouse("Moved", "tr[data-design='2']")
        self.assertEqual(self.page.each(".design.lit", "e.dataset.design"), ["2"])

    def test_a_single_situation_has_distributions_and_does_not_rank_first(self):
        self.situ("compare", "risk.yaml", "--set", "capacity=120", "--replicates", "40", "--jobs", "1", "-o", self.store)
        self.report()
        self.assertEqual(self.page.one(".verdict .lead"), "Within every limit")
        self.assertNotIn("ranks first", self.page.one("#answer").lower())
        self.assertEqual(self.numbers("[data-criterion=room]")[:2], [0, self.numbers("#ranking")[1]])


if __name__ == "__main__":
    unittest.main()
