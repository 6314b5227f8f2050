#!/usr/bin/python3
"""situ.compare() ranks as the command does."""
import os
import shutil
import unittest
from pathlib import Path

from support import POND, ROOT, InFolder, command, exported, table

import situ

OUTLETS = POND.replace("      residence: 60 d\n", "").replace("/ residence", "/ outlet.residence").replace("criteria:", """\
  outlet:
    one_of:
      narrow: {resources: {residence: 90 d}}
      middle: {resources: {residence: 60 d}}
      wide: {resources: {residence: 20 d}}
criteria:""")


class Studies(InFolder):
    def test_the_ranking_is_the_commands(self):
        Path("pond.yaml").write_text(OUTLETS)
        ranking = situ.compare("pond.yaml", replicates=5, seed=3, set={"pond.catchment": 2.5}, jobs=2)
        self.assertEqual(os.listdir(), ["pond.yaml"])
        expected = table("compare", "pond.yaml", "--replicates", 5, "--seed", 3, "--set", "pond.catchment=2.5", "--format", "csv")
        self.assertEqual(list(ranking.index), [row["situation"] for row in expected])
        for column in "rank", "score", "peak", "outflow":
            self.assertEqual(list(ranking[column]), [float(row[column]) for row in expected])
        self.assertEqual(ranking.attrs["units"], {"peak": "m3", "outflow": "L/s"})
        self.assertAlmostEqual(ranking.attrs["deviations"]["outflow"]["outlet=wide"], (ranking["outflow"]["outlet=wide"] - 40) / 5)
        self.assertAlmostEqual(ranking["first_share"].sum(), 1)
        self.assertTrue(ranking["acceptable"].all() and ranking["run"].isna().all())

    def test_the_runs_of_a_stored_study_can_be_opened(self):
        Path("pond.yaml").write_text(OUTLETS)
        ranking = situ.compare("pond.yaml", store="study.gpkg", replicates=2)
        self.assertRaisesRegex(situ.NoSeries, "later replicate", situ.open("study.gpkg").frame)
        run = situ.open("study.gpkg", ranking["run"]["outlet=wide"])
        command("run", "pond.yaml", "--choose", "outlet=wide")
        self.assertEqual(list(run["pond.volume"].items()), exported("pond.gpkg", "pond.volume"))
        self.assertEqual(run.criteria, situ.load("pond.yaml", choose={"outlet": "wide"}).run().criteria)
        self.assertEqual(list(situ.compare("pond.yaml", choose={"outlet": "wide"}).index), ["outlet=wide"])

    def test_a_failed_situation_ranks_last_with_a_warning(self):
        Path("pond.yaml").write_text(OUTLETS.replace("formula: volume}", "formula: volume * sqrt(outlet.residence / 1 d - doy() + 10)}"))
        with self.assertWarnsRegex(situ.ModelWarning, "1 of the 3 situations.*outlet=wide"):
            ranking = situ.compare("pond.yaml")
        self.assertEqual((ranking.index[-1], list(ranking["unfinished"])), ("outlet=wide", [0, 0, 1]))
        self.assertEqual(list(ranking["score"].isna()), [False, False, True])

    def test_modules_rules_and_queries_run_in_the_jobs_threads(self):
        shutil.copytree(ROOT / "examples/complex", "complex")
        with open("complex/model.yaml", "a") as model:
            model.write("criteria:\n  peak: {value: highest(pond.volume), nominal: 0 m3, tolerance: 1e5 m3}\n")
        ranking = situ.compare("complex/model.yaml", replicates=6, jobs=3)
        (expected,) = table("compare", "complex/model.yaml", "--replicates", 6, "--format", "csv")
        self.assertEqual(list(ranking["peak"]), [float(expected["peak"])])

    def test_a_criterion_may_have_a_columns_name(self):
        Path("pond.yaml").write_text(POND.replace("  peak:", "  score:"))
        self.assertEqual(list(situ.compare("pond.yaml")["criteria.score"]), [situ.load("pond.yaml").run().criteria["score"]])

    def test_mistakes_stop_the_study(self):
        Path("pond.yaml").write_text(OUTLETS.replace("20 d", "20 kg"))
        self.assertRaisesRegex(situ.ModelError, r"pond.yaml:\d+", situ.compare, "pond.yaml")
        self.assertRaisesRegex(situ.ModelError, "replicates", situ.compare, "pond.yaml", replicates=0)


if __name__ == "__main__":
    unittest.main()
