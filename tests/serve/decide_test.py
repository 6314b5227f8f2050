"""Deciding in the workbench, by mouse and keyboard, against what the commands give."""
import csv
import io
import subprocess
import unittest

from serving import CallError, WorkbenchTest, situ, wait_until

TANK = """\
situ: 1
time: {start: 2021-01-01, end: 2021-01-31}
resources:
  inflow: {unit: m3/d, value: "uniform(80 m3/d, 120 m3/d)"}  # nobody knows it
  leak: 10 m3/d
  volume: {unit: m3, initial: 500, rate: inflow - leak - pump.flow}
objects:
  pump:
    one_of:
      small: {resources: {flow: 40 m3/d, price: 1}}
      large: {resources: {flow: 70 m3/d, price: 3}}
"""
JUDGED = TANK + """\
vary:
  leak: [0, 30]
criteria:
  fullest: {value: highest(volume), better: lower, limit: 1800 m3, nominal: 500 m3, tolerance: 500 m3}
  cost: {value: pump.price + leak / 10 m3/d, better: lower, nominal: 0, tolerance: 2}
charts:
  Water held: {show: volume, fan: true, limits: fullest}
"""
DRAINING = """\
situ: 1
time: {start: 2021-01-01, end: 2021-01-31}
resources:
  leak: 10 m3/d  # a guess
  volume: {unit: m3, initial: 900, rate: -leak}
"""
DIPS = "time,volume\n2021-01-05,830\n2021-01-15,665\n2021-01-25,490\n"
ENDLESS = TANK.replace("2021-01-31", "2421-01-01, step: 1h") + "criteria: {last: {value: volume, better: lower}}\n"


class DecideTest(WorkbenchTest):
    files = {"model.yaml": JUDGED, "dips.csv": DIPS}

    def begin(self, text, kind):
        self.write("model.yaml", text)
        page = self.open()
        page.click("#tab-decide")
        page.click(f"[data-kind={kind}]")
        page.until("document.querySelector('.decide-keys')")
        return page

    def fill(self, selector, text):
        self.page.click(selector)
        self.page.keys("Ctrl+a")
        self.page.type(text)

    def start(self):
        self.page.until("!byId('decide-start').disabled")
        self.page.click("#decide-start")
        self.page.until("!byId('decide-cancel') && document.querySelector('#decide-body:not(.outdated) .decide-result')")

    def command(self, *words):
        return list(csv.DictReader(io.StringIO(self.situ(*words, "model.yaml", "-o", "command.gpkg", "--format", "csv"))))

    def findings(self, *words):
        return {(row["name"], row["quantity"]): row["value"] for row in self.command(*words)}

    def numbers(self, selector):
        return [float(value) for value in self.page.each(f"#pane-decide {selector}", "e.value")]

    def test_compare_ranks_as_the_command_does_and_the_result_lasts(self):
        page = self.begin(JUDGED, "compare")
        self.fill("#decide-form [data-key=replicates]", "12")
        self.fill("#decide-form [data-key=seed]", "7")
        self.start()
        ranking = self.command("compare", "--replicates", "12", "--seed", "7")
        expected = [float(row[column]) for row in ranking for column in ("score", "fullest", "cost")]
        self.assertEqual(self.numbers("#ranking data"), expected)
        self.assertIn("medians of 12 replicates", page.one("#pane-decide [data-chart='Water held']"))
        page.click("#ranking tr.choosable")
        page.click("#decide-choose")
        self.assertEqual(page.run("state.choices"), [ranking[1]["situation"]])
        page.reload()
        page.until("byId('ranking')")
        self.assertEqual(self.numbers("#ranking data"), expected)
        self.assertEqual(page.each(".decide-outdated"), [])
        self.write("model.yaml", JUDGED.replace("leak: 10", "leak: 11"))
        self.assertEqual(page.until("document.querySelector('.decide-outdated')?.innerText"), "It is from before model.yaml changed.")

    def test_risk_and_sensitivity_have_the_commands_figures(self):
        page = self.begin(JUDGED, "sample")
        self.fill("#decide-form [data-key=replicates]", "50")
        self.start()
        found = self.findings("sample", "--replicates", "50")
        self.assertEqual(self.numbers("[data-criterion=fullest] .figures data")[1:],
                         [float(found["fullest", key]) for key in ("mean", "p5", "p50", "p95")])
        page.click("[data-kind=sensitivity]")
        page.choose("[data-key=method]", "Morris")
        self.start()
        found = self.findings("sensitivity", "--method", "morris")
        self.assertEqual(self.numbers("[data-output=fullest] [data-factor=leak] data"),
                         [float(found["fullest:leak", key]) for key in ("mu_star", "sigma")])

    def test_the_best_design_goes_into_the_model(self):
        page = self.begin(JUDGED, "optimize")
        self.start()
        found = self.findings("optimize")
        self.assertEqual(self.numbers("[data-parameter=leak] .best data"), [float(found["leak", "best"])])
        page.click("#decide-take")
        wait_until(lambda: "choose:" in self.read("model.yaml"))
        self.situ("run", "model.yaml", "-o", "taken.gpkg")
        (leak,) = csv.DictReader(io.StringIO(self.situ("export", "taken.gpkg", "leak")))
        self.assertEqual(float(leak["value"]), float(found["leak", "best"]))
        self.assertIn(f"pump: {found['pump', 'choice']}", self.read("model.yaml"))

    def test_a_design_of_the_front_goes_into_the_model(self):
        page = self.begin(JUDGED, "optimize")
        page.click("[data-key=front]")
        self.fill("#decide-form [data-key=runs]", "200")
        self.start()
        second = self.command("optimize", "--front", "--runs", "200")[1]
        page.click("tr[data-design='2']")
        page.click("#decide-take")
        wait_until(lambda: "choose:" in self.read("model.yaml"))
        self.assertRegex(self.read("model.yaml"), rf"(?s)set:.*leak: {second['leak']} m3/d.*choose:.*pump: {second['pump']}")

    def test_a_bare_model_is_led_to_a_fit_which_it_takes(self):
        page = self.begin(DRAINING, "fit")
        page.until("document.querySelector('.decide-advice.is-needed')?.innerText.startsWith('Add an observation')")
        self.assertTrue(page.one("#decide-start", "e.disabled"))
        page.click("#decide-add-observations")
        page.type("volume\n")
        page.until("document.querySelector('dialog.wide')")
        page.choose("dialog [data-key=file]", "dips.csv")
        page.until("document.querySelector('dialog .chart')")
        page.click("dialog [type=submit]")
        page.until("document.querySelector('.decide-advice')?.innerText.startsWith('Add a range')")
        page.click("#decide-add-vary")
        page.type("leak\n")
        self.fill("dialog [data-key=high]", "30\n")
        page.until("!document.querySelector('dialog')")
        self.start()
        best = float(self.findings("fit")["leak", "best"])
        self.assertAlmostEqual(best, (4 * 70 + 14 * 235 + 24 * 410) / (4 ** 2 + 14 ** 2 + 24 ** 2), 5)
        self.assertEqual(self.numbers("[data-parameter=leak] .best data"), [best])
        self.assertEqual(len(page.each("#pane-decide .chart-pair .plot")), 2)
        self.assertEqual(page.each(".decide-outdated"), [])
        before = self.read("model.yaml")
        self.assertTrue(before.startswith(DRAINING))
        page.click("#decide-take")
        wait_until(lambda: f"leak: {best} m3/d" in self.read("model.yaml"))
        self.assertTrue(self.read("model.yaml").startswith(before))
        page.click(".toast button", text="Undo")
        wait_until(lambda: self.read("model.yaml") == before)
        page.until("!document.querySelector('.decide-outdated')")
        self.write("dips.csv", DIPS + "2021-01-28,400\n")
        self.addCleanup(self.write, "dips.csv", DIPS)
        self.assertIn("dips.csv", page.until("document.querySelector('.decide-outdated')?.innerText"))

    def test_a_study_is_watched_and_cancelled_while_the_page_goes_on(self):
        page = self.begin(ENDLESS, "sample")
        self.fill("#decide-form [data-key=replicates]", "100000\n")
        page.until("/^Risk: [1-9]/.test(byId('decide-status').innerText)")
        self.assertEqual(page.run("findEntries('leak').then(found => found.count)"), 1)
        page.keys("Enter")
        self.assertIn("Cancelled", page.until("byId('decide-messages').innerText"))
        self.assertEqual(page.run("document.activeElement.id"), "decide-start")

    def test_a_refusal_is_shown(self):
        page = self.begin(JUDGED, "sensitivity")
        self.fill("#decide-form [data-key=runs]", "2\n")
        self.assertIn("is too few", page.until("document.querySelector('.decide-message.is-error')?.innerText"))

    def test_the_report_is_saved_into_the_project(self):
        page = self.begin(JUDGED, "compare")
        self.start()
        self.write("mine.html", "<p>my own work")
        page.click("#decide-save")
        for name, cause in ("mine.html", "would be lost"), ("../out.html", "cannot use"), ("model.yaml", "ends in .html"):
            self.fill("dialog [data-key=file]", f"{name}\n")
            page.until(f"document.querySelector('dialog form > .fault').innerText.includes('{cause}')")
        self.fill("dialog [data-key=file]", "study.html\n")
        page.until("!document.querySelector('dialog')")
        self.assertEqual((self.read("mine.html"), (self.folder.parent / "out.html").exists()), ("<p>my own work", False))
        saved = self.read("study.html")
        self.assertIn('"study":{', saved)
        self.assertIn('"budgets":[{', saved)
        run = self.server.call("decide_start", kind="run")["run"]
        self.server.call("decide_save_report", run=run, file="run.html", withBudgets=True)
        self.situ("report", "model.gpkg", "--run", str(run), "-o", "command.html")
        self.assertEqual(self.read("run.html"), self.read("command.html"))

    def test_a_call_names_no_file_outside_the_project(self):
        (self.folder.parent / "answers.csv").write_text("time,resource,value\n")
        for arguments in {"answers": "../answers.csv"}, {"model": "../model.yaml"}:
            with self.assertRaisesRegex(CallError, "cannot use"):
                self.server.call("decide_start", kind="compare", **arguments)

    def test_a_result_that_was_made_from_another_folder_is_outdated_too(self):
        self.write("far.yaml", JUDGED)
        subprocess.run([situ(), "compare", "project/far.yaml"], cwd=self.folder.parent, check=True, capture_output=True)
        run = self.server.call("decide_latest", model="far.yaml")["latest"]["compare"]
        self.assertEqual(self.server.call("decide_changed", model="far.yaml", run=run)["changed"], [])
        self.write("far.yaml", JUDGED + "seed: 99\n")
        self.assertEqual(self.server.call("decide_changed", model="far.yaml", run=run)["changed"], ["project/far.yaml"])


if __name__ == "__main__":
    unittest.main()
