"""Running a model in the workbench and asking why, with the numbers of the command line."""
import csv
import json
import unittest
from datetime import datetime, timezone

from serving import CallError, WorkbenchTest, wait_until

MODEL = """\
situ: 1
time: {start: 2025-01-01, end: 2025-05-01}
resources:
  rain: {unit: mm/d, data: {file: rain.csv, column: rain}}
objects:
  pond:
    resources:
      catchment: 2 km2   # surveyed
      volume: {unit: m3, initial: 2e5, rate: rain * catchment - release}
      release: {unit: L/s}
      depth: {unit: m, formula: volume / 1e5 m2}
    processes:
      operator: {every: 7d, rules: operator.clp, inputs: [volume], outputs: [release]}
observations:
  survey: {of: pond.volume, data: {file: survey.csv, column: volume, unit: m3}}
criteria:
  peak: {value: highest(pond.volume), nominal: 3e5 m3, tolerance: 1e5 m3, better: lower}
record: [rain, pond.volume, pond.release]
"""
RULES = """\
(defrule pump (volume ?v&:(> ?v 250000)) => (assert (release 60.0)))
(defrule rest (volume ?v&:(<= ?v 250000)) => (assert (release 0.0)))
"""
FILES = {"model.yaml": MODEL, "operator.clp": RULES, "rain.csv": "time,rain\n2025-01-01,1\n2025-02-01,1.5\n2025-03-01,3\n2025-04-01,0.5\n",
         "survey.csv": "time,volume\n2025-01-15,231000\n2025-02-15,244000\n2025-03-15,270000\n"}
SLIDER = '.slider[data-path="pond.catchment"]'
VOLUME = '[data-chart="pond.volume"]'


def milliseconds(stamp):
    return datetime.fromisoformat(stamp).replace(tzinfo=timezone.utc).timestamp() * 1000


class RunTest(WorkbenchTest):
    files = FILES

    def begin(self, model=MODEL, runs=True):
        self.write("model.yaml", model)
        (self.folder / "model.gpkg").unlink(missing_ok=True)
        page = self.open()
        if runs:
            self.after(page.click, "#run-button")
        return page

    def after(self, gesture, *arguments):
        """Does what leads to another run, or takes the run further, and waits until that is drawn."""
        self.page.run("window.runBefore = state.run, 0")
        gesture(*arguments)
        self.page.until("state.run !== runBefore && !runner.job && !runner.isRerunWanted && chartsPane.drawnRun === state.run")

    def enter(self, selector, text):
        self.page.click(selector, count=3)
        self.page.type(text)

    def choose(self, way):
        self.page.click("#run-menu")
        self.page.click(".menu button", text=way)
        self.page.until("document.activeElement.matches('dialog input')")

    def charted(self, line=0, key="pond.volume"):
        """The rows of one line of a chart."""
        return self.page.run(f"""(({{run, path}}) => Array.from(run.seriesOf(path).times, (time, i) => [time, run.seriesOf(path).values[i]]))(
            chartsPane.drawn.get({json.dumps(key)}).chart.plot.traces[{line}])""")

    def exported(self, *commands, path="pond.volume"):
        for command in commands:
            self.situ(*command)
        return [[milliseconds(row["time"]), float(row["value"])] for row in csv.DictReader(self.situ("export", "model.gpkg", path).splitlines())]

    def text(self, selector):
        return self.page.until(f"document.querySelector({json.dumps(selector)})?.textContent")

    def figure(self, selector):
        return float(self.page.until(f"document.querySelector({json.dumps(selector + ' data')})?.value"))

    def test_a_slider_runs_as_it_moves_and_is_written_into_the_model(self):
        page = self.begin()
        first = self.exported(["run", "model.yaml"])
        self.assertEqual(self.charted(), first)
        page.run("state.select('pond')")
        page.click("#tab-run")
        page.pointer("Pressed", page.point(f"{SLIDER} [type=range]"))
        for across in 0.6, 0.8:
            self.after(page.pointer, "Moved", page.point(f"{SLIDER} [type=range]", across=across))
        page.pointer("Released", page.point(f"{SLIDER} [type=range]", across=0.8))
        value = page.run(f"document.querySelector('{SLIDER} [type=text]').value")
        moved = self.exported(["run", "model.yaml", "--set", f"pond.catchment={value} km2"])
        self.assertGreater(float(value), 3)
        self.assertEqual((self.charted(), self.charted(1)), (moved, first))
        self.assertEqual([self.figure(f"[data-criterion=peak] {cell}") for cell in (".number", ".before")],
                         [max(volume for _, volume in rows) for rows in (moved, first)])
        errors = [dict(moved)[milliseconds(f"2025-0{month}-15")] - measured for month, measured in [(1, 231000), (2, 244000), (3, 270000)]]
        self.assertAlmostEqual(self.figure('[data-score="survey rmse"]'), (sum(error ** 2 for error in errors) / 3) ** 0.5, 6)

        page.reload()
        page.until("state.run && chartsPane.drawnRun === state.run")
        self.assertEqual((self.charted(), self.charted(1), page.run("state.stale")), (moved, first, False))
        self.assertEqual(self.text("#what-if"), "1 slider")
        page.run("gestures.emit('rename', {path: 'pond', kind: 'object'})")
        page.until("document.activeElement.matches('dialog input')")
        page.type("dam\n")
        self.assertEqual(page.until("!document.querySelector('dialog') && sliders.settings()"), [f"dam.catchment={value}"])
        page.run("gestures.emit('rename', {path: 'dam', kind: 'object'})")
        page.until("document.activeElement.matches('dialog input')")
        page.type("pond\n")
        page.until("!document.querySelector('dialog') && !state.stale")
        self.after(page.click, f"{SLIDER} [name=write]")
        self.assertIsNone(page.run("byId('what-if')"))
        self.assertEqual(self.read("model.yaml"), MODEL.replace("catchment: 2 km2", f"catchment: {value} km2"))
        self.assertEqual((self.charted(), page.run("state.run.settings")), (moved, []))

    def test_the_slider_of_an_element_writes_only_that_element(self):
        text = MODEL.replace("resources:\n", "dimensions: {ion: [so4, cl], pit: [n, s]}\nresources:\n  c: {over: [ion, pit], value: %s}\n", 1)
        page = self.begin(text % "{so4: 1, else: 2}", runs=False)
        page.run("describeItem('c[cl,n]', 'resource').then(entry => (sliders.set(entry, 3), sliders.write(entry.path)))")
        self.assertEqual(self.read("model.yaml"), text % "{so4: 1, else: 2, cl: {else: 2, n: 3}}")

    def test_steps_and_stops(self):
        page = self.begin(runs=False)
        whole = self.exported(["run", "model.yaml"])
        for day in "2025-01-01", "2025-01-02":
            self.after(page.keys, "Alt+S")
            self.assertEqual(page.run("byId('run-state').title"), f"Stopped after {day}")
        self.choose("Run to a time")
        self.after(page.type, "2025-01-10\n")
        self.assertEqual(self.charted(), whole[:10])
        self.choose("condition")
        page.type("pond.volum > 1 m3\n")
        self.assertIn("did you mean 'volume'", self.text("#banner-run"))
        self.choose("condition")
        self.after(page.type, "pond.volume > 2.3e5 m3\n")
        self.assertEqual(page.run("state.cursor"), next(time for time, volume in whole if volume > 2.3e5))
        self.choose("rule")
        page.point(".choices .row")
        self.after(page.type, "pump\n")
        self.assertEqual(page.run("state.cursor"), next(time for time, release in self.exported(path="pond.release") if release))
        self.assertEqual(self.text("#run-button"), "Go on")
        self.after(page.keys, "Ctrl+Enter")
        self.assertEqual(self.charted(), whole)

    def test_an_override_and_an_edit_make_branches(self):
        page = self.begin()
        first = self.charted()
        self.enter("#cursor-time", "2025-03-05\n")
        page.run("state.select('pond.release')")
        page.click("#pane-inspector button", text="Override")
        page.point("dialog [name=value]")
        page.type("200")
        self.enter("dialog [name=lasts]", "10d")
        self.assertIn("Value, in L/s", self.text("dialog"))
        page.run("state.select('pond.volume')")
        self.after(page.keys, "Enter")
        override = ["--override", "pond.release=200 at 2025-03-05 for 10d"]
        self.assertEqual((self.charted(), self.charted(1)), (self.exported(["run", "model.yaml", *override]), first))
        self.assertNotEqual(self.charted(), first)

        page.click("#tab-run")
        page.run("addSlider('pond.catchment')")
        self.after(self.enter, f"{SLIDER} [type=text]", "2.5\n")
        self.situ("run", "model.yaml", "--set", "pond.catchment=2.5", "--until", "2025-03-20", *override)
        self.write("model.yaml", MODEL.replace("catchment: 2 km2", "catchment: 4 km2"))
        page.until("document.querySelector('.chart-grid.stale') && !sliders.settings().length")
        self.assertEqual(self.text("#run-state"), "Out of date")
        page.click("#pane-run button", text="Go on from")
        self.after(page.type, "2025-03-20\n")
        self.assertEqual(self.charted(), self.exported(["resume", "model.gpkg", "--model", "model.yaml", "--set", "pond.catchment=4"]))
        self.assertFalse(page.run("state.stale"))

    def test_a_pause_asks_and_a_failure_links_to_its_line(self):
        asking = MODEL.replace("catchment: 2 km2", 'catchment: {unit: km2, ask: "How <b>large</b> is it?"}')
        page = self.begin(asking)
        self.assertIn("How <b>large</b> is it?", self.text("#pause"))
        page.type("3 kg\n")
        self.assertIn("kg", self.text("#pause .fault"))
        self.after(self.enter, "#pause [name=value]", "300 ha\n")
        self.assertEqual(self.charted(), self.exported(["run", "model.yaml", "--answer", "pond.catchment=300 ha"]))
        self.assertFalse(page.run("Boolean(byId('banner-run'))"))
        self.write("answers.csv", "time,resource,value\n2025-01-01,pond.catchment,1\n")
        page.until("project.files.includes('answers.csv')")
        self.after(page.click, "#run-button")
        page.click("#pause button", text="From a file")
        self.after(page.click, ".choices .row")
        self.assertEqual(self.charted(), self.exported(["run", "model.yaml", "--answers", "answers.csv"]))
        self.write("answers.csv", "time,resource,value\n2025-01-01,pond.catchment,2\n")
        page.until("state.stale")
        page.click("#tab-run")
        self.after(page.click, "#drop-answers")

        self.write("model.yaml", MODEL.replace("volume / 1e5 m2", "1 m * sqrt(2 - rain / (1 mm/d))").replace("record: [", "record: [pond.depth, "))
        page.until("state.stale")
        self.after(page.click, "#run-button")
        self.assertEqual(page.run("byId('run-state').title"), "Failed at 2025-03-01")
        self.assertIn("the square root of -1", self.text("#banner-run"))
        page.click("#banner-run .source-link")
        self.assertIn("sqrt(2 - rain", self.line_in_text())

    def line_in_text(self):
        return self.page.until("shell.isShown('text') && (text => text?.getCursor().line && text.getLine(text.getCursor().line))("
                               "document.querySelector('#pane-text .CodeMirror')?.CodeMirror)")

    def test_a_point_is_explained_down_to_the_line_of_data(self):
        page = self.begin()
        self.situ("run", "model.yaml")
        page.click(f"{VOLUME} .plot", 0.65)
        value = self.figure(".reason-value")
        day = page.run("byId('cursor-time').value")
        self.assertEqual(day[:7], "2025-03")
        self.assertEqual(value, json.loads(self.situ("explain", "model.gpkg", "pond.volume", day, "--format", "json"))["value"])
        for _ in range(4):  # further back than one answer reaches
            count = page.run("why.trail.length")
            page.click(".reason .row[data-origin=stock]")
            page.until(f"why.trail.length > {count}")
        self.assertEqual(self.figure(".reason-value"), dict(self.charted())[milliseconds(day) - 4 * 864e5])
        page.click(".reason .row[data-origin=gain]")
        page.click(".reason .row[data-resource=rain]")
        self.assertEqual(self.line_in_text(), "2025-03-01,3")

        page.run("state.select('pond.release')")
        page.until("chartsPane.drawn.size === 1")
        page.run("document.querySelector('.plot').focus()")
        page.keys("Home", "ArrowRight", "Enter")
        page.until("document.querySelector('.reason')?.dataset.resource === 'pond.release'")
        self.assertIn("Set by rule rest", self.text(".reason"))
        self.assertEqual(page.run("state.cursor"), milliseconds("2025-01-08"))
        page.keys("Enter")
        page.until("document.querySelector('.reason').dataset.resource === 'pond.volume'")
        page.keys("Backspace")
        page.until("why.trail.length === 1")

    def test_a_chart_is_zoomed_recorded_and_kept(self):
        page = self.begin()
        page.run("state.select('pond.volume')")
        page.until("chartsPane.drawn.size === 1")
        self.assertIn("survey", self.text(f"{VOLUME} .readings"))
        self.enter('#area-below [aria-label="Zoom from"]', "2025-02-03\n")
        self.assertEqual(page.run("chartsPane.group.charts[0].graph.xAxisRange()[0]"), milliseconds("2025-02-03"))
        page.click(f"{VOLUME} [name=add]")
        page.point(".choices .row")
        page.type("pond.depth\n")
        self.after(page.click, ".record-offer button")
        self.assertEqual(self.charted(1), self.exported(["run", "model.yaml", "--record", "pond.depth"], path="pond.depth"))
        page.click(f"{VOLUME} [name=keep]")
        self.after(page.type, "water\n")
        wait_until(lambda: "water" in self.read("model.yaml"))
        self.assertTrue(self.read("model.yaml").startswith(MODEL))
        page = self.begin(self.read("model.yaml"))
        page.until("chartsPane.drawn.has('chart water')")
        labels = page.run("chartsPane.group.charts.map(({plot}) => plot.traces.map(({label}) => label))")
        self.assertEqual(labels, [["pond.volume", "pond.depth", "survey"]])

    def test_a_slow_model_waits_for_the_release_and_can_be_stopped(self):
        ripple = "ripple: {unit: m, initial: 0, every: 1ms, rate: 1 m/s * sin(ripple / 1 m + 1)}"
        page = self.begin(MODEL.replace("depth: {", ripple + "\n      depth: {"), runs=False)
        page.click("#run-button")
        page.until("document.querySelector('#run-state progress[value]') && runner.job.time > state.outline.start")
        self.after(page.click, "#run-button")
        self.assertEqual(page.run("[state.run.state, state.run.reached > state.run.start, runner.isQuick]"), ["stopped", True, False])
        page.run("addSlider('pond.catchment')")
        end = page.point(f"{SLIDER} [type=range]", across=0.9)
        page.pointer("Pressed", end)
        page.until("document.querySelector('.chart-grid.stale')")
        self.assertFalse(page.run("Boolean(runner.job)"))
        page.pointer("Released", end)
        page.until("runner.job?.time")
        self.after(page.keys, "Ctrl+.")
        self.assertEqual(page.run("[state.run.settings.length, state.stale]"), [1, False])

    def test_values_at_a_time_lapse_with_their_data(self):
        more = "  seen: {unit: m3, valid: 2d, data: {file: survey.csv, column: volume}}\n  stored: {is: pond.volume}\n"
        self.write("model.yaml", MODEL.replace("  rain: {", more + "  rain: {").replace("record: [", "record: [seen, "))
        paths = ["seen", "stored", "pond.catchment", "pond.depth", "nothing"]
        run = self.server.call("run_start", edition="values")["id"]
        self.server.call("run_advance", run=run, through=milliseconds("2025-02-01"))
        volumes = dict(self.exported(["run", "model.yaml"]))
        for day, expected in [("2025-01-16", [231000, volumes[milliseconds("2025-01-16")], 2, None]),
                              ("2025-01-17", [None, volumes[milliseconds("2025-01-17")], 2, None]), ("2025-02-02", [None] * 4)]:
            found = self.server.call("run_values", run=run, time=milliseconds(day), paths=paths)
            self.assertEqual([entry["value"] for entry in found["values"].values()], expected)
        with self.assertRaisesRegex(CallError, "no longer kept"):
            self.server.call("run_values", run="another")


if __name__ == "__main__":
    unittest.main()
