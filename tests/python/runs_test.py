#!/usr/bin/python3
"""Runs from Python give what the command gives."""
import gc
import json
import multiprocessing
import os
import pickle
import unittest
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import numpy
import pandas
from support import POND, InFolder, command, exported, python, table

import situ

PARAMETERS = ["pond.catchment", "pond.residence"]
GAUGED = """\
situ: 1
time: {start: 2025-01-01, end: 2025-01-06}
resources:
  flow: {unit: m3/s, valid: 2d, ask: What does the gauge show?}
  double: {unit: m3/s, formula: 2 * flow}
"""
KINDS = """\
situ: 1
time: {start: YEAR-01-01, end: YEAR-01-05}
resources:
  opens: YEAR-01-03
  allowed: true
  first: {values: [low, high], value: low}
  is_open: {values: flag, formula: allowed and time >= opens}
  level: {values: [low, high], formula: "if(is_open, high, first)"}
  due: {values: date, formula: time + 36 h}
  seldom: {values: flag, every: 2d, formula: time >= opens}
"""


def rows(series):
    return list(series.items())


def by_command(*options, path="pond.volume"):
    command("run", "pond.yaml", *options)
    return exported("pond.gpkg", path)


class Settings(InFolder):
    def test_a_run_has_the_commands_bits_and_writes_no_file(self):
        run = situ.load("pond.yaml", parameters=["pond.catchment"]).run(set={"pond.catchment": "300 ha"}, seed=1)
        self.assertEqual(os.listdir(), ["pond.yaml"])
        volume = run["pond.volume"]
        self.assertEqual(rows(volume), by_command("--set", "pond.catchment=300 ha", "--seed", 1))
        self.assertEqual((volume.name, volume.index.name, volume.attrs), ("pond.volume", "time", {"unit": "m3"}))
        self.assertIsInstance(volume.index, pandas.DatetimeIndex)
        (ranked,) = table("compare", "pond.yaml", "--set", "pond.catchment=300 ha", "--seed", 1, "--format", "csv")
        self.assertEqual(run.criteria, {"peak": float(ranked["peak"]), "outflow": float(ranked["outflow"])})

    def test_numbers_of_every_type_keep_their_bits(self):
        models = [situ.load("pond.yaml", parameters=parameters) for parameters in (None, "pond.catchment", PARAMETERS)]
        for text, numbers in {"3": [3, 3.0, numpy.int64(3), numpy.float32(3), numpy.array(3.0), Decimal(3)],
                              repr(10 / 3): [10 / 3, numpy.float64(10) / 3]}.items():
            expected = by_command("--set", f"pond.catchment={text}")
            for model in models:
                for number in numbers:
                    self.assertEqual(rows(model.run({"pond.catchment": number})["pond.volume"]), expected, repr(number))

    def test_the_order_of_settings_does_not_matter(self):
        model = situ.load("pond.yaml", parameters=PARAMETERS)
        expected = by_command("--set", "pond.catchment=3", "--set", "pond.residence=1.5")
        for residence in 1.5, "36 h", timedelta(hours=36), pandas.Timedelta("36h"), numpy.timedelta64(36, "h"):
            self.assertEqual(rows(model.run(set={"pond.residence": residence, "pond.catchment": 3.0})["pond.volume"]), expected)

    def test_other_paths_can_be_set_and_a_run_leaves_no_trace(self):
        model = situ.load("pond.yaml", parameters="pond.catchment")
        self.assertEqual(rows(model.run(set={"pond.volume": 1e5})["pond.volume"]), by_command("--set", "pond.volume=1e5"))
        self.assertEqual(rows(model.run()["pond.volume"]), by_command())

    def test_a_parameter_that_shapes_the_model_is_named_and_works(self):
        with self.assertWarnsRegex(situ.ModelWarning, "period"):
            model = situ.load("pond.yaml", parameters=["period", "pond.catchment"])
        self.assertEqual(list(model.parameters.values()), [situ.Parameter("period", "d", 7, True), situ.Parameter("pond.catchment", "km2", 2, False)])
        expected = by_command("--set", "period=3", path="pond.sample")
        for settings in {"period": "3 d"}, {"period": 3.0, "pond.catchment": 2.0}:
            self.assertEqual(rows(model.run(set=settings)["pond.sample"]), expected)

    def test_options_of_the_load(self):
        model = situ.load(Path("pond.yaml"), set={"pond.catchment": 5}, seed=numpy.uint64(2**63 - 1), record="pond.volume")
        self.assertEqual(list(model.run()), ["pond.volume"])
        self.assertEqual(rows(model.run()["pond.volume"]), by_command("--set", "pond.catchment=5", "--seed", 2**63 - 1))
        self.assertEqual(list(situ.load("pond.yaml", record=[]).run()), [])
        self.assertNotEqual(model.run(replicate=1).criteria, model.run().criteria)

    def test_a_model_needs_no_file_once_it_is_loaded(self):
        expected = by_command("--set", "pond.catchment=3")
        models = [situ.load("pond.yaml"), situ.load("unsaved.yaml", texts={"unsaved.yaml": POND})]
        os.remove("pond.yaml")
        os.chdir("/")
        for model in models:
            self.assertEqual(rows(model.run(set={"pond.catchment": 3})["pond.volume"]), expected)


class Results(InFolder):
    def test_a_frame_is_the_wide_export(self):
        run = situ.load("pond.yaml").run()
        command("run", "pond.yaml")
        Path("wide.csv").write_text(command("export", "pond.gpkg", "--wide"))
        wide = pandas.read_csv("wide.csv", index_col="time", parse_dates=True, float_precision="round_trip").astype(float)
        pandas.testing.assert_frame_equal(run.frame(), wide, check_exact=True, check_like=True)
        self.assertEqual(list(run.frame("rain", "pond.re*", "rain")), ["rain", "pond.release", "pond.residence"])
        self.assertEqual(run[["pond.volume", "rain"]].attrs["units"], {"pond.volume": "m3", "rain": "mm/d"})
        self.assertEqual((list(run["pond.re*"]), list(dict(run))), (["pond.release", "pond.residence"], list(run.frame())))
        self.assertTrue(run[[]].empty)

    def test_flags_categories_and_dates_come_as_such(self):
        model = situ.load("kinds.yaml", texts={"kinds.yaml": KINDS.replace("YEAR", "2025")}, parameters=["opens", "allowed"])
        run = model.run()
        self.assertEqual((run["is_open"].dtype, list(run["is_open"])), (bool, [False, False, True, True]))
        self.assertEqual((list(run["level"].cat.categories), list(run["level"])), (["low", "high"], ["low", "low", "high", "high"]))
        self.assertEqual(list(run["due"].dt.day), [2, 3, 4, 5])
        self.assertEqual([run.read(path) for path in ("level", "due")], ["high", datetime(2025, 1, 5, 12)])
        self.assertIs(run.read("is_open"), True)
        frame = run.frame()
        self.assertEqual(list(frame["seldom"].isna()), [False, True, False, True])
        self.assertEqual([list(frame[path].isna()) for path in ("opens", "first")], [[False, True, True, True]] * 2)
        for opens in "2025-01-02", date(2025, 1, 2), pandas.Timestamp("2025-01-02"), numpy.datetime64("2025-01-02"):
            self.assertEqual(list(model.run(set={"opens": opens})["is_open"]), [False, True, True, True])
        self.assertEqual(list(model.run(set={"allowed": numpy.False_, "first": "high"})["level"]), ["high"] * 4)
        self.assertFalse(model.run(set={"allowed": False})["is_open"].any())

    def test_years_that_a_timestamp_cannot_hold(self):
        for year in "1500", "2400", "9000":
            Path("kinds.yaml").write_text(KINDS.replace("YEAR", year))
            run = situ.load("kinds.yaml").run()
            self.assertEqual(list(run["is_open"].index.astype(str)), [f"{year}-01-0{day}" for day in (1, 2, 3, 4)])
            self.assertEqual(list(run["is_open"][f"{year}-01-03":]), [True, True])
            self.assertEqual(str(run["due"].iloc[0]), f"{year}-01-02 12:00:00")
            self.assertEqual(list(run.frame()["opens"].astype(str)), [f"{year}-01-03", "NaT", "NaT", "NaT"])
            self.assertEqual(run.time, datetime(int(year), 1, 5))
            self.assertIn("is_open = true", run.explain("is_open", run["is_open"].index[2]))

    def test_results_outlive_whatever_made_them(self):
        model = situ.load("pond.yaml")
        run = model.run(until="2025-02-01")
        del model
        gc.collect()
        early = run["pond.volume"]
        whole, criteria, resources = run.advance()["pond.volume"], run.criteria, run.resources
        run.close()
        run.close()
        self.assertRaisesRegex(ValueError, "closed", run.read, "rain")
        situ.load("pond.yaml").run(seed=5)
        expected = by_command()
        self.assertEqual((rows(whole), rows(early)), (expected, expected[:31]))
        self.assertEqual((criteria["peak"], resources["rain"].unit), (whole.max(), "mm/d"))

    def test_explain_is_the_commands(self):
        run = situ.load("pond.yaml").run()
        command("run", "pond.yaml")
        asked = "explain", "pond.gpkg", "pond.volume", "2025-02-03", "--depth", 2
        self.assertEqual(run.explain("pond.volume", "2025-02-03", depth=2), command(*asked))
        self.assertEqual(run.explain("pond.volume", date(2025, 2, 3), depth=2, format="json"), json.loads(command(*asked, "--format", "json")))

    def test_reprs(self):
        model = situ.load("pond.yaml", parameters="pond.catchment")
        self.assertEqual(repr(model), "<situ.Model pond.yaml: 2025-01-01 to 2025-03-01, 8 resources, parameters pond.catchment>")
        self.assertEqual(repr(model.run()), "<situ.Run in memory: finished at 2025-03-01>")
        self.assertEqual(repr(model.run(until="2025-02-01", store="a.gpkg")), "<situ.Run 1 of a.gpkg: stopped at 2025-02-01>")

    def test_a_search_imports_neither_pandas_nor_numpy(self):
        self.assertEqual(python("import situ, sys; situ.load('pond.yaml').run({'period': 2}).criteria; print({'pandas', 'numpy'} & {*sys.modules})"),
                         "set()\n")


class Steps(InFolder):
    def test_times_of_every_type(self):
        model = situ.load("pond.yaml")
        for time in ("2025-02-01", date(2025, 2, 1), datetime(2025, 2, 1), pandas.Timestamp("2025-02-01"), numpy.datetime64("2025-02", "M"),
                     pandas.Period("2025-02"), "2025-01-31T22:00Z", datetime(2025, 1, 31, 22, tzinfo=timezone.utc),
                     pandas.Timestamp("2025-01-31 23:00", tz="Europe/Oslo")):
            self.assertEqual(model.run(until=time).time, datetime(2025, 2, 1), repr(time))

    def test_steps_change_no_result(self):
        model = situ.load("pond.yaml")
        run, read = model.run(until=model.start), []
        self.assertEqual((run.read("pond.volume"), run.reading("rain")), (2e5, situ.Reading(None, "mm/d", None, None)))
        while run.state != "finished":
            read.append((run.time, run.advance(run.time + timedelta(days=1)).read("pond.release")))
        self.assertEqual(read, by_command(path="pond.release"))
        self.assertEqual(run.reading("pond.catchment"), situ.Reading(2, "km2", None, None))

    def test_a_pause_says_what_is_missing_and_goes_on_with_answers(self):
        Path("gauged.yaml").write_text(GAUGED)
        model = situ.load("gauged.yaml")
        with self.assertRaisesRegex(situ.Paused, "flow") as caught:
            model.run(answers={"flow": "1500 L/s"})
        pause, run = caught.exception, caught.exception.run
        self.assertEqual((pause.path, pause.time, pause.unit, pause.question), ("flow", datetime(2025, 1, 3), "m3/s", "What does the gauge show?"))
        self.assertEqual((run.state, list(run["double"])), ("paused", [3, 3]))
        self.assertEqual(run.reading("flow"), situ.Reading(1.5, "m3/s", datetime(2025, 1, 1), datetime(2025, 1, 3)))
        self.assertEqual(pickle.loads(pickle.dumps(pause)).path, "flow")
        self.assertRaises(situ.ModelError, run.answer, "flow", "2 kg")
        run.answer("flow", 2, until="2025-01-04").answer("flow", numpy.float64(4), at=date(2025, 1, 4)).advance()
        answers = ["flow=1500 L/s at 2025-01-01", "flow=2 at 2025-01-03 until 2025-01-04", "flow=4 at 2025-01-04"]
        command("run", "gauged.yaml", *(f"--answer={answer}" for answer in answers))
        Path("answers.csv").write_text("time,resource,value\n2025-01-01,flow,1.5\n2025-01-03,flow,2\n2025-01-04,flow,4\n")
        for answered in run, model.run(answers=answers), model.run(answer_files="answers.csv"):
            self.assertEqual(rows(answered["double"]), exported("gauged.gpkg", "double"))

    def test_a_branch_is_a_resume_with_changes(self):
        run = situ.load("pond.yaml", parameters=PARAMETERS).run({"pond.catchment": 3.0, "pond.residence": 50.0}, until="2025-02-01")
        branch = run.branch(set={"pond.residence": 20}).advance()
        command("run", "pond.yaml", "--set", "pond.catchment=3", "--set", "pond.residence=50", "--until", "2025-02-01")
        command("resume", "pond.gpkg", "--set", "pond.residence=20")
        self.assertEqual(rows(branch["pond.volume"]), exported("pond.gpkg", "pond.volume"))
        command("resume", "pond.gpkg", "--run", 1)
        self.assertEqual(rows(run.advance()["pond.volume"]), exported("pond.gpkg", "pond.volume", "--run", 1))


class Stores(InFolder):
    def test_open_gives_the_latest_run_in_the_same_form(self):
        command("run", "pond.yaml", "--seed", 1)
        command("run", "pond.yaml", "--seed", 2)
        model = situ.load("pond.yaml")
        os.remove("pond.yaml")
        for opened, number in (situ.open("pond.gpkg"), 2), (situ.open(Path("pond.gpkg"), run=1), 1):
            fresh = model.run(seed=number)
            self.assertEqual((opened.number, opened.state, opened.criteria, opened.resources), (number, "finished", fresh.criteria, fresh.resources))
            pandas.testing.assert_frame_equal(opened.frame(), fresh.frame(), check_exact=True)
            self.assertEqual(opened["rain"].attrs, {"unit": "mm/d"})

    def test_the_command_and_python_go_on_with_each_others_runs(self):
        with situ.load("pond.yaml", parameters="pond.catchment").run({"pond.catchment": 10 / 3}, until="2025-01-10", store="a.gpkg"):
            pass
        command("resume", "a.gpkg", "--until", "2025-02-01")
        expected = by_command("--set", f"pond.catchment={10 / 3}")
        self.assertEqual(rows(situ.open("a.gpkg").advance()["pond.volume"]), expected)
        self.assertEqual(exported("a.gpkg", "pond.volume"), expected)

    def test_overrides_in_memory(self):
        Path("gauged.yaml").write_text(GAUGED)
        run = situ.load("gauged.yaml").run(answers={"flow": "1 for ever"}, overrides=["double=7 at 2025-01-02"], until="2025-01-03")
        self.assertRaisesRegex(situ.ModelError, "branch", run.override, "double", 0, at="2025-01-01")
        run.override("flow", "500 L/s", until="2025-01-05").advance()
        self.assertEqual(list(run["double"]), [2, 7, 1, 1, 2])
        self.assertEqual(list(run.branch(overrides=["double=0 at 2025-01-04"]).advance()["double"]), [2, 7, 1, 0, 2])

    def test_a_structure_changes_in_memory(self):
        Path("chosen.yaml").write_text(GAUGED.replace("valid: 2d, ask: What does the gauge show?", "value: 1") + """\
  mode: {values: [a, b], initial: a, formula: "if(day() > 1, b, a)"}
objects:
  plant:
    chosen_by: mode
    one_of: {a: {resources: {out: {unit: m3/s, formula: double}}}, b: {resources: {out: {unit: L/s, formula: 3 * flow}}}}
""")
        run = situ.load("chosen.yaml", parameters=["flow"]).run({"flow": 2.0})
        self.assertEqual((list(run["plant.out"]), run.read("plant.out")), ([4, 4, 6, 6, 6], 6))
        self.assertIn("3 * flow", run.explain("plant.out", "2025-01-04"))

    def test_a_stored_pause_is_answered(self):
        Path("gauged.yaml").write_text(GAUGED)
        command("run", "gauged.yaml", "--answer=flow=1", status=3)
        run = situ.open("gauged.gpkg")
        self.assertEqual((run.state, list(run["double"])), ("paused", [2, 2]))
        with self.assertRaises(situ.Paused) as caught:
            run.advance()
        self.assertEqual((caught.exception.path, caught.exception.time), ("flow", datetime(2025, 1, 3)))
        run.answer("flow", "2 for 3d").advance()
        self.assertEqual([value for time, value in exported("gauged.gpkg", "double")], [2, 2, 4, 4, 4])


class Mistakes(InFolder):
    def test_a_bad_model_has_the_commands_message_and_its_place(self):
        Path("pond.yaml").write_text(POND.replace("volume / residence", "volume / residense"))
        with self.assertRaises(situ.ModelError) as caught:
            situ.load("pond.yaml")
        error = pickle.loads(pickle.dumps(caught.exception))
        self.assertIn(str(error), command("check", "pond.yaml", status=2))
        self.assertRegex(str(error), f"^pond.yaml:13:{error.column}: error: .*residense")
        self.assertEqual((error.file, error.line), ("pond.yaml", 13))

    def test_bad_arguments_are_named(self):
        model = situ.load("pond.yaml", parameters="pond.catchment", record="rain")
        run = model.run(until="2025-02-01")
        for pattern, call in [("missing.yaml", lambda: situ.load("missing.yaml")),
                              ("missing.gpkg", lambda: situ.open("missing.gpkg")),
                              ("pond.area", lambda: situ.load("pond.yaml", parameters=["pond.area"])),
                              ("pond.area", lambda: model.run(set={"pond.area": 1.0})),
                              ("kg", lambda: model.run(set={"pond.catchment": "3 kg"})),
                              ("pond.catchment", lambda: model.run(set={"pond.catchment": float("nan")})),
                              ("pond.catchment", lambda: model.run(set={"pond.catchment": float("inf")})),
                              ("flag", lambda: model.run(set={"pond.catchment": True})),
                              ("zero character", lambda: model.run(set={"pond.catchment": "3\0 ha"})),
                              ("seed", lambda: model.run(seed=-1)),
                              ("May", lambda: model.run(until="May", store="a.gpkg")),
                              ("NaT", lambda: run.advance(pandas.NaT)),
                              ("finished", lambda: run.criteria),
                              ("pond.area", lambda: run.read("pond.area")),
                              ("pond.volume", lambda: run["pond.volume"]),
                              (r"lake\.\*", lambda: run.frame("lake.*"))]:
            self.assertRaisesRegex(situ.ModelError, pattern, call)
        self.assertRaises(KeyError, lambda: run["pond.area"])
        for value in None, [1], numpy.ones(1), 1j:
            self.assertRaisesRegex(TypeError, "pond.catchment", model.run, {"pond.catchment": value})
        self.assertRaises(TypeError, run.advance, 5)
        self.assertRaisesRegex(TypeError, "dict", model.run, ["pond.catchment=3"])
        self.assertEqual((run.advance().state, os.listdir()), ("finished", ["pond.yaml"]))

    def test_a_failed_run_keeps_its_rows(self):
        Path("pond.yaml").write_text(POND.replace("formula: volume}", "formula: volume * sqrt(20 - doy())}"))
        with self.assertRaises(situ.RunFailed) as caught:
            situ.load("pond.yaml").run()
        self.assertIn(str(caught.exception).splitlines()[0], command("run", "pond.yaml", status=1))
        run = caught.exception.run
        self.assertEqual((run.state, rows(run["pond.sample"])), ("failed", exported("pond.gpkg", "pond.sample")))


def peak_of(catchment):
    return shared_model.run(set={"pond.catchment": catchment}, seed=int(catchment)).criteria["peak"]


class Together(InFolder):
    def test_threads_and_forked_processes_give_the_same_bits(self):
        global shared_model
        shared_model = situ.load("pond.yaml", parameters="pond.catchment")
        catchments = numpy.linspace(1, 9, 200)
        alone = [peak_of(catchment) for catchment in catchments]
        with ThreadPoolExecutor(4) as threads:
            self.assertEqual(list(threads.map(peak_of, catchments)), alone)
        with multiprocessing.get_context("fork").Pool(2) as processes:
            self.assertEqual(processes.map(peak_of, catchments), alone)

    def test_threads_may_share_a_run(self):
        run = situ.load("pond.yaml").run(until="2025-01-02")

        def use(turn):
            return rows((run.advance() if turn == 20 else run)["pond.volume"])
        with ThreadPoolExecutor(4) as threads:
            read = list(threads.map(use, range(40)))
        expected = by_command()
        for each in read:
            self.assertIn(each, (expected[:1], expected))


if __name__ == "__main__":
    unittest.main()
