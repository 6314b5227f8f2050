"""The report in headless Chromium, used with mouse and keyboard, against what situ's other commands say."""
import base64
import hashlib
import json
import re
import shlex
import statistics
import unittest
from datetime import datetime

from pages import PageTest, read_csv

HOSTILE = "</script><img src=x onerror=alert(1)><!-- <b>&amp;</b> {{data}} \"q\" \\N \u2028 ж"


def values(rows):
    return [(row["time"], row["resource"], float(row["value"]), row["unit"]) for row in rows]


class Report(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.ranking = read_csv(cls.situ("compare", "valley.yaml", "--replicates", "5", "--format", "csv"))
        runs = read_csv(cls.situ("runs", "valley.gpkg", "--format", "csv"))
        cls.runs = [next(run["run"] for run in runs if run["choices"] == row["situation"]) for row in cls.ranking]
        cls.situ("report", "valley.gpkg")

    def run_shown(self):
        return self.page.one("#run", "e.value")

    def exported(self, path, date):
        rows = self.export("valley.gpkg", path, "--run", self.run_shown())
        return [row["value"] for row in rows if row["time"] <= f"{date}T00:00:00"][-1]

    def on_map(self, path):
        return self.page.one(f"#map-details [data-resource='{path}'] data", "e.value")

    def test_it_opens_on_the_ranking(self):
        self.open("valley.html")
        self.assertEqual(self.page.run("document.title"), "A made-up valley")
        self.assertEqual(self.page.one(".winner").split(), self.ranking[0]["situation"].split("="))
        self.assertLess(self.page.one("#ranking", "e.getBoundingClientRect().bottom"), self.page.run("innerHeight"))
        shown = self.page.each("#ranking [data-run]", "[...e.querySelectorAll('data')].map(d => +d.value)")
        self.assertEqual(shown, [[float(row[key]) for key in ("score", "fullest", "pump")] for row in self.ranking])
        self.assertIn("nominal 200\u202f000, limit 600\u202f000", self.page.one("#ranking thead"))
        self.assertRegex(self.page.one("#ranking"), r"Not acceptable: beyond a limit\s+3\s+small")
        self.assertEqual(len(self.page.each("#ranking .beyond")), 1)

    def test_the_map_follows_clicks_the_slider_and_the_situation(self):
        self.open("valley.html")
        self.assertRegex(self.page.one(".leaflet-control-scale"), r"^\d+ k?m$")
        self.assertIn("volume, m³", self.page.one("#map-legend"))
        self.page.click("[data-object=lake]")
        self.assertEqual(float(self.on_map("lake.volume")), float(self.exported("lake.volume", self.page.one("#map-date"))))
        self.page.click("[data-object=pond]")
        self.page.press("#map-time", "Home", "ArrowRight", "ArrowRight")
        self.assertEqual(self.page.one("#map-date"), "2021-01-03")
        self.assertEqual(float(self.on_map("pond.volume")), float(self.exported("pond.volume", "2021-01-03")))
        seen = set()
        self.page.click("#map-time", across=0.9)
        date = self.page.one("#map-date")
        self.assertGreater(date, "2021-02-15")
        for rank, run in enumerate(self.runs, 1):
            self.page.choose("#run", f"No. {rank}")
            self.assertEqual(self.run_shown(), run)
            self.assertEqual(float(self.on_map("pond.volume")), float(self.exported("pond.volume", date)))
            self.assertEqual(self.on_map("pond.regime"), self.exported("pond.regime", date))
            seen.add(self.page.one("[data-object=pond]", "e.getAttribute('fill')"))
        self.assertEqual(len(seen), 3)
        self.page.click(f"#ranking [data-run='{self.runs[1]}']")
        self.assertEqual(self.run_shown(), self.runs[1])

    def test_charts_share_a_cursor_and_a_zoom_and_save_their_rows(self):
        self.open("valley.html")
        self.chart("rain")
        self.chart("pond.volume")
        plot = "[data-chart='pond.volume'] .plot"
        self.page.mouse("Moved", plot, 0.6)
        (date,) = set(self.page.each(".readings time"))
        for path in "rain", "pond.volume":
            reading = self.page.one(f"[data-chart='{path}'] [data-run='{self.run_shown()}'] data", "e.value")
            self.assertEqual(float(reading), float(self.exported(path, date)))
        stepped = dict(self.page.run("chartsView.charts.map(c => [c.subject.key, c.plot.traces[0].options.stepPlot])"))
        self.assertEqual((stepped["pond.volume"], stepped["rain"]), (False, True))

        def spans():
            return set(self.page.run("chartsView.charts.map(c => c.graph.xAxisRange()).map(([a, b]) => (b - a) / 864e5)"))

        self.page.mouse("Pressed", plot, 0.3)
        self.page.mouse("Moved", plot, 0.5, pressed=True)
        self.page.mouse("Released", plot, 0.5)
        (days,) = spans()
        self.assertAlmostEqual(days, 13, delta=2)
        self.page.click("#unzoom")
        self.assertEqual(spans(), {59})

        self.page.click("#overlays summary")
        for run in self.page.each("#overlays input:not(:checked)", "e.value"):
            self.page.click(f"#overlays input[value='{run}']")
        saved = self.saved("pond.volume")
        for run in self.runs:
            self.assertEqual(values(row for row in saved if row["run"] == run),
                             values(self.export("valley.gpkg", "pond.volume", "--run", run)))

    def zoom(self, chart):
        """Drags across a part of the chart, and gives the dates that its legend then shows."""
        plot = f"[data-chart='{chart}'] .plot"
        self.page.mouse("Pressed", plot, 0.5)
        self.page.mouse("Moved", plot, 0.8, pressed=True)
        self.page.mouse("Released", plot, 0.8)
        self.page.mouse("Moved", "#charts h2")
        return [datetime.fromisoformat(date) for date in self.page.one(f"[data-chart='{chart}'] .readings time").split(" to ")]

    def test_a_saved_csv_names_the_rank_and_the_situation(self):
        self.open("valley.html")
        self.assertNotEqual(self.runs, sorted(self.runs))
        self.chart("pond.volume")
        ranks = {row["situation"]: row["rank"] for row in self.ranking}
        for chart in "pond.volume", "fan pond.volume":
            labels = {(row["rank"], row["situation"], row["run"]) for row in self.saved(chart)}
            self.assertEqual(len(labels), 2)
            for rank, situation, run in labels:
                self.assertEqual((rank, run), (ranks[situation], self.runs[int(rank) - 1]))

    def test_a_zoomed_chart_gives_the_mean_and_the_rows_of_its_span(self):
        self.open("valley.html")
        self.chart("pond.release")
        self.chart("rain")
        first, last = (date.isoformat() for date in self.zoom("rain"))
        self.assertTrue("2021-01-20" < first < last < "2021-02-25")
        for path in "rain", "pond.release":
            daily = self.export("valley.gpkg", path, "--run", self.run_shown(), "--every", "1d")
            mean = statistics.fmean(float(row["value"]) for row in daily if first <= row["time"] < last)
            shown = self.page.one(f"[data-chart='{path}'] [data-run='{self.run_shown()}'] data", "+e.value")
            self.assertAlmostEqual(shown / mean, 1, places=12)
            times = {first} | {row["time"] for row in self.export("valley.gpkg", path, "--run", self.run_shown())}
            self.assertEqual(values(row for row in self.saved(path) if row["rank"] == "1"),
                             values(row for row in daily if first <= row["time"] <= last and row["time"] in times))
        fan = self.saved("fan pond.volume")
        self.assertEqual((fan[0]["from"], fan[-1]["to"]), (first, last))

    def test_a_thinned_chart_gives_the_exact_mean_of_its_span(self):
        self.write("skewed.yaml", "situ: 1\ntime: {start: 2021-01-01, end: 2021-02-01}\n"
                                  "resources:\n  load: {every: 1min, formula: 'day() * exponential(1)'}\n")
        self.situ("run", "skewed.yaml")
        self.show("skewed.gpkg")
        self.assertIn("Thinned", self.page.one("[data-chart=load]"))
        first, last = (date.isoformat() for date in self.zoom("load"))
        rows = [float(row["value"]) for row in self.export("skewed.gpkg") if first <= row["time"] < last]
        self.assertIn(len(rows), range(8 * 1440, 13 * 1440))
        self.assertAlmostEqual(self.page.one("[data-chart=load] data", "+e.value") / statistics.fmean(rows), 1, places=12)

    def test_after_back_the_controls_name_what_is_shown(self):
        self.open("valley.html")
        self.page.run("addEventListener('unload', () => {})")  # so that Back loads the page anew
        self.page.press("#run", "End")
        self.page.press("#map-object", "Home" if self.page.one("#map-object", "e.selectedIndex") else "End")
        self.page.press("#map-time", "End")
        self.page.press("#map-measure", "End")
        self.write("other.html", "<!DOCTYPE html><link rel=icon href=data:,>")
        self.open("other.html")
        self.page.events.clear()
        self.page.run("history.back()")
        self.page.wait_for("Page.loadEventFired")
        self.page.run("new Promise(done => setTimeout(done, 200))")
        self.assertEqual(self.page.one("#map .of-run").split(" · ")[0], self.page.one("#run", "e.selectedOptions[0].text").split(" · ")[0])
        place, date = self.page.one("#map-object", "e.value"), self.page.one("#map-date")
        self.assertEqual(date, self.page.one("#map-time", "formatTime(REPORT.stops[e.value])"))
        self.assertEqual(self.page.one("#map-measure", "e.value"), "most")
        rows = self.export("valley.gpkg", f"{place}.volume", "--run", self.run_shown())
        self.assertEqual(float(self.on_map(f"{place}.volume")), max(float(row["value"]) for row in rows))

    def test_the_verdict_says_how_sure_it_is(self):
        self.write("close.yaml", """situ: 1
time: {start: 2021-01-01, end: 2021-01-02}
objects: {pond: {one_of: {a: {resources: {x: 'uniform(0, 1)', cost: x}}, b: {resources: {y: 'uniform(0, 1)', cost: y + gap}}}}}
resources: {gap: 0}
criteria: {cost: {value: pond.cost, nominal: 0, tolerance: 1}}
""")
        for replicates, gap, unclear, scant in ("40", "0", True, False), ("2", "5", False, True), ("40", "5", False, False):
            table = self.situ("compare", "close.yaml", "--replicates", replicates, "--set", f"gap={gap}")
            self.show("close.gpkg")
            verdict = self.page.one(".verdict")
            self.assertEqual(["first place is not clear" in text for text in (table, verdict)], [unclear, unclear])
            self.assertEqual("2 replicates are too few" in verdict, scant)
            self.assertEqual(self.page.one(".verdict", "e.classList.contains('good')"), not unclear and not scant)

    def test_what_shows_one_replicate_says_so(self):
        self.open("valley.html")
        self.chart("rain")
        for part in "#map h2", "#rules h2", "#budgets h2", "[data-chart=rain]":
            self.assertIn("only the first replicate of 5", self.page.one(part))
        self.assertNotIn("first replicate", self.page.one("[data-chart='fan pond.volume']"))

    def test_a_constant_that_changes_in_a_branch_is_a_step(self):
        self.write("flat.yaml", "situ: 1\ntime: {start: 2021-01-01, end: 2021-01-21}\nresources: {depth: 1 m}\n")
        self.situ("run", "flat.yaml", "--until", "2021-01-11")
        self.situ("resume", "flat.gpkg", "--set", "depth=3")
        self.show("flat.gpkg")
        heights = self.page.one(".sparkline path", "[0.1, 0.3, 0.7].map(part => e.getPointAtLength(part * e.getTotalLength()).y)")
        self.assertEqual(heights[:2], [38, 38])
        self.assertEqual(self.page.one(".sparkline path", "e.getBBox().width"), 200)
        inked = self.page.run("""(() => {
            const {graph} = chartsView.charts[0], x = graph.toDomXCoord(Date.UTC(2021, 0, 6));
            const column = graph.hidden_ctx_.getImageData(x, 0, 1, graph.height_).data;
            return [1, 2, 3].map(depth => Math.round(graph.toDomYCoord(depth))).map(
                y => [y - 1, y].some(row => column[4 * row + 3] > 0 && column[4 * row] < 150));
        })()""")
        self.assertEqual(inked, [True, False, False])

    def test_a_fan_holds_the_percentiles_of_the_replicates(self):
        self.open("valley.html")
        fan = [row for row in self.saved("fan pond.volume") if row["run"] == self.run_shown()][-1]
        self.situ("compare", "valley.yaml", "-o", "all.gpkg", "--replicates", "5", "--record", "pond.volume",
                  "--choose", self.ranking[0]["situation"])
        rows = [row for run in "12345" for row in self.export("all.gpkg", "pond.volume", "--run", run)]
        replicates = sorted(float(row["value"]) for row in rows if row["time"] == fan["from"])
        for level, expected in zip(["p25", "p50", "p75"], replicates[1:4], strict=True):
            self.assertAlmostEqual(float(fan[level]) / expected, 1, places=6)

    def test_the_keyboard_is_enough(self):
        self.open("valley.html")
        self.page.press(f"#situation-{self.runs[2]}", "Enter")
        self.assertEqual(self.run_shown(), self.runs[2])
        self.assertEqual(self.page.run("document.activeElement.textContent"), "3")
        self.page.press("#map-object", "Home")
        self.page.press("#map-details [data-resource='lake.volume'] button", "Enter")
        self.page.press(":focus", "Home", "ArrowRight", "+")
        self.assertEqual(set(self.page.each(".readings time")), {"2021-01-02"})
        self.assertEqual(self.page.run("(chartsView.span[1] - chartsView.span[0]) / 864e5"), 29.5)
        self.page.press("[data-chart='lake.volume'] [aria-label^=Close]", "Enter")
        self.assertEqual(self.page.each("[data-chart='lake.volume']"), [])
        self.assertTrue(self.page.one("#charts", "e.contains(document.activeElement)"))
        self.page.press("[data-node='object pond']", "Enter")
        self.assertIn("rules · every 1wk", self.page.one("[data-node='process pond.operator']", "e.textContent"))
        self.page.press("[data-node='process pond.operator']", "Enter")
        self.assertIn("Writes pond.regime, pond.release", self.page.one("#graph-details"))

    def test_rules_and_budgets_agree_with_the_run(self):
        self.open("valley.html")
        regimes = self.export("valley.gpkg", "pond.regime", "--run", self.run_shown())
        opened = [row["time"][:10] for row in regimes if row["value"] == "open"]
        self.assertEqual(self.page.one("[data-rule=release]").split(), ["release", str(len(opened)), opened[0], opened[-1]])
        self.assertEqual(self.page.each("#rules .never th"), ["overtop"])
        budget = read_csv(self.situ("budget", "valley.gpkg", "pond.volume", "--run", self.run_shown()))
        self.assertEqual(self.page.each("[data-stock='pond.volume'] data", "+e.value"), [float(row["value"]) for row in budget])

    def test_the_balances_of_a_site_come_first(self):
        drains = "".join(f"  d{i}: {{type: source, flows_to: pond, resources: {{flow: {i} m3/d}}}}\n" for i in range(1, 44))
        (self.folder / "site.yaml").write_text(
            "situ: 1\ntime: {start: 2030-01-01, end: 2030-01-02}\ninclude: [situ:pool, situ:source]\nsubstances: {salt: {}}\n"
            f"objects:\n  pond: {{type: tank, resources: {{capacity: 1e6, surface: 0}}}}\n{drains}")
        self.situ("run", "site.yaml")
        self.situ("report", "site.gpkg")
        self.open("site.html")
        self.assertEqual(self.page.each("#budgets .budget", "e.dataset.stock"), ["water", "salt", "pond.mass[salt]", "pond.volume"])
        shown = self.page.each("#site-budgets [data-stock=water] data", "+e.value")
        self.assertEqual([round(value, 6) for value in shown], [0, *range(4, 44), 1 + 2 + 3, 0, 43 * 44 / 2, 0])

    def test_its_commands_repeat_the_study_and_the_run(self):
        self.open("valley.html")
        study, run = (shlex.split(command)[1:] for command in self.page.each(".command"))
        self.assertEqual(read_csv(self.situ(*study, "-o", "again.gpkg", "--format", "csv")), self.ranking)
        self.situ(*run, "-o", "once.gpkg")
        self.assertEqual(self.export("once.gpkg"), self.export("valley.gpkg", "--run", self.run_shown()))
        for name in "valley.yaml", "operator.clp":
            self.assertIn(hashlib.sha256((self.folder / name).read_bytes()).hexdigest(), self.page.one("#repeat"))
        notices = self.page.one("footer pre", "e.textContent")
        for author in "Agafonkin", "Vanderkam", "Pettitt":
            self.assertIn(author, notices)

    def test_it_prints_within_the_paper(self):
        self.open("valley.html")
        self.page.run("addEventListener('beforeprint', () => window.widest = Math.max(...[...document.querySelectorAll("
                      "'.panel, .plot canvas, table')].map(e => e.getBoundingClientRect().width)))")
        pdf = base64.b64decode(self.page.call("Page.printToPDF")["data"])
        self.assertIn(len(re.findall(rb"/Type /Page\b", pdf)), range(2, 7))
        self.assertGreaterEqual(pdf.count(b"/Subtype /Image"), len(self.page.each(".chart")))
        self.assertLessEqual(self.page.run("widest"), 700)
        self.assertGreater(self.page.one("#ranking", "e.offsetWidth"), 1000)

    def test_a_request_would_be_refused_and_noticed(self):
        self.open("valley.html")
        self.page.run("new Promise(done => Object.assign(new Image(), {onerror: done, src: 'beside.png'}))")
        self.assertRegex(str(self.page.complaints()), "beside.png.*Content Security Policy")
        self.page.events.clear()

    def test_a_branch_is_laid_over_its_parent(self):
        self.situ("run", "valley.yaml", "-o", "branch.gpkg", "--until", "2021-02-01")
        self.situ("resume", "branch.gpkg", "--set", "catchment=9")
        self.show("branch.gpkg")
        self.assertIn("branched from run 1 on 2021-02-01", self.page.one(".facts"))
        self.chart("pond.volume")
        saved = self.saved("pond.volume")
        for run in "12":
            self.assertEqual(values(r for r in saved if r["run"] == run), values(self.export("branch.gpkg", "pond.volume", "--run", run)))
        self.page.choose("#run", "Run 1")
        self.assertIn("was stopped, as asked, before 2021-02-01", self.page.one("#answer"))

    def test_a_paused_failed_or_empty_run_says_so(self):
        self.situ("run", "gauge.yaml", status=3)
        self.show("gauge.gpkg")
        self.assertRegex(self.page.one("#answer .notice"), r"(?s)paused, waiting for an answer, at 2021-03-01.*no results.*depth")
        self.assertTrue(self.page.one("#map", "e.hidden"))
        self.situ("resume", "gauge.gpkg", "--answer", "depth=4 for 9d", status=1)
        self.show("gauge.gpkg")
        self.assertRegex(self.page.one("#answer .notice.bad"), r"(?s)failed at 2021-03-04.*level")
        self.assertEqual(self.page.each("#answers td"), ["2021-03-01", "depth", "4\u00a0m for 9d"])
        self.situ("run", "valley.yaml", "-o", "none.gpkg", "--record", "none")
        self.show("none.gpkg")
        self.assertIn("It recorded no results.", self.page.one("#answer"))
        self.assertIn("no results to chart", self.page.one("#charts"))

    def test_a_value_holds_from_before_the_start_and_not_past_its_end(self):
        self.write("lab.csv", "time,grade\n2020-12-30,2\n2021-01-06,8\n")
        self.write("lab.yaml", "situ: 1\ntime: {start: 2021-01-01, end: 2021-01-08}\nobjects:\n  lab:\n    geometry: POINT(33 67)\n"
                               "    resources: {grade: {data: {file: lab.csv, column: grade}, valid: 4d}}\n")
        self.situ("run", "lab.yaml")
        self.show("lab.gpkg")
        for keys, shown in (["Home"], "2"), (["ArrowRight"], "no value"), (["End"], "8"):
            self.page.press("#map-time", *keys)
            self.assertEqual(self.page.one("#map-details data"), shown)
        self.assertEqual(self.page.one("[data-chart='lab.grade'] data"), "5")

    def test_a_study_shows_the_situation_that_failed(self):
        model = (self.folder / "valley.yaml").read_text().replace("initial: 1e5,", "initial: 1e5, range: [0, 6.5e5],")
        model = model.replace("rules: operator.clp", "rules: operator.clp\n        as_written: true")
        self.write("frail.yaml", model)
        self.situ("compare", "frail.yaml", status=1)
        self.show("frail.gpkg")
        self.assertIn("1 situation has runs that did not finish", self.page.one(".verdict"))
        self.assertRegex(self.page.one("#ranking"), r"Not scored\s+3\s+small\s+1 run did not finish: .*pond.volume")
        self.page.choose("#run", "No. 3")
        self.assertIn("failed at", self.page.one("#answer .notice.bad"))

    def test_text_stays_text(self):
        text = json.dumps(HOSTILE)
        self.write("<i>.csv", "name,x,y\n<img src=x>,0,0\n__proto__,50,50\n")
        self.write("say.clp", '(defrule <b>say => (printout t "</script><b>said" crlf) (assert (said 1.0)))')
        self.write("hostile.yaml", f"""situ: 1
name: {text}
about: {text}
crs: local
time: {{start: 2021-01-01, end: 2021-01-04}}
objects:
  sites: {{each: {{file: <i>.csv, name: name, x: x, y: y, type: {{about: {text}}}}}}}
  constructor:
    about: {text}
    geometry: POINT(20 30)
    resources:
      state: {{about: {text}, formula: "-year()"}}
      said: {{about: {text}, rules: say.clp}}
criteria:
  loud: {{about: {text}, value: constructor.said, nominal: 1, tolerance: 1}}
""")
        self.situ("compare", "hostile.yaml", "-o", "<b>.gpkg")
        self.show("<b>.gpkg")
        self.chart("constructor.state")
        self.page.choose("#map-object", "constructor")
        self.page.choose("#graph-object", "constructor")
        self.page.click("[data-node='resource constructor.state']")
        for place in "h1", ".about", "#map-details > p:first-child", "#graph-details h3 + p", "[data-chart='constructor.state'] > .note:nth-child(2)":
            self.assertEqual(self.page.one(place, "e.textContent"), HOSTILE)
        self.assertIn(HOSTILE, self.page.one(".definitions", "e.textContent"))
        self.assertIn("</script><b>said", self.page.one("#rules", "e.textContent"))
        self.assertEqual(self.page.each("img, b:not(.place-label b), i:not([class])"), [])
        self.assertEqual({row["value"] for row in self.saved("constructor.state")}, {"-2021"})
        # The loader lets no name, word or unit begin like a formula, so these go straight to the writer.
        cells = ["=1+1", "+A1", "-A1", "@SUM(A1)", '\t=a,"b"']
        written = self.page.run(f"{json.dumps(cells)}.map(csvCell).join('\\n')")
        self.assertEqual([row["cell"] for row in read_csv(f"cell\n{written}")], [f"'{cell}" for cell in cells])

    def test_thinning_keeps_peaks_and_troughs_and_says_so(self):
        self.write("long.yaml", "situ: 1\ntime: {start: 2021-01-01, end: 2021-03-01}\n"
                                "resources:\n  noise: {every: 1min, formula: 'normal(0, 1)'}\n")
        self.situ("run", "long.yaml")
        self.show("long.gpkg")
        self.assertIn("1 long series is thinned", self.page.one("#answer"))
        self.assertIn("Thinned to the lowest, highest and last value of each hour", self.page.one("[data-chart=noise]"))
        kept, whole = values(self.saved("noise")), values(self.export("long.gpkg"))
        self.assertLess(len(kept), len(whole) / 10)
        self.assertLessEqual(set(kept), set(whole))
        for hour in range(1, len(whole), 60):
            extremes = {pick(whole[hour:hour + 60], key=lambda row: row[2]) for pick in (min, max)}
            self.assertLessEqual(extremes, set(kept[max(0, hour // 30 - 3):hour // 20 + 6]))

    def test_a_large_model_says_what_was_left_out(self):
        self.write("large.yaml", "situ: 1\ntime: {start: 2021-01-01, end: 2021-01-03}\nobjects:\n  cells:\n"
                                 "    each: {count: 6000, type: {resources: {twice: {formula: 2 * index}}}}\n")
        self.situ("run", "large.yaml")
        self.show("large.gpkg")
        self.assertRegex(self.page.one("#answer .caution"), "has 10\u202f000 of the model's 12\u202f000 resources.*situ report")
        self.show("large.gpkg", "cells.n5999.*")
        self.chart("cells.n5999.twice")
        self.assertEqual(self.page.one("[data-chart='cells.n5999.twice'] data", "e.value"), "11998")


if __name__ == "__main__":
    unittest.main()
