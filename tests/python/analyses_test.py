#!/usr/bin/python3
"""situ.sample() and situ.sensitivity() give what the commands do, and their intervals hold the truth as often as they say."""
import math
import os
import unittest
from pathlib import Path

from support import POND, InFolder, table

import situ

DAY = "situ: 1\ntime: {start: 2021-03-01, end: 2021-03-02}\n"
ISHIGAMI = DAY + """\
resources: {x1: {value: "uniform(-pi, pi)"}, x2: {value: "uniform(-pi, pi)"}, x3: 0, idle: 0}
vary: {x3: [-pi, pi], idle: [0, 1]}
criteria: {y: {value: 1e9 + sin(x1) + 7 * sin(x2)^2 + 0.1 * x3^4 * sin(x1)}}
"""
INDICES = {("y:x1", "first"): 0.3139, ("y:x2", "first"): 0.4424, ("y:x3", "first"): 0,
           ("y:x1", "total"): 0.5576, ("y:x2", "total"): 0.4424, ("y:x3", "total"): 0.2437}


def covers(found, name, quantity, truth):
    return bool(found[f"{quantity}_low"][name] <= truth <= found[f"{quantity}_high"][name])


class Analyses(InFolder):
    def test_a_sample_is_the_commands(self):
        Path("pond.yaml").write_text(POND.replace("residence: 60 d", 'residence: {unit: d, value: "uniform(40 d, 80 d)"}'))
        found = situ.sample("pond.yaml", replicates=100, seed=3, set={"pond.catchment": 2.5}, jobs=3)
        self.assertEqual(os.listdir(), ["pond.yaml"])
        rows = table("sample", "pond.yaml", "--replicates", 100, "--seed", 3, "--set", "pond.catchment=2.5", "--format", "csv")
        self.assertEqual(len(rows), 34)
        for row in rows:
            self.assertEqual(found[row["quantity"]][row["name"]] if row["name"] else found.attrs[row["quantity"]], float(row["value"]))
        self.assertEqual((found.attrs["units"]["outflow"]["p95"], found.attrs["run"]), ("L/s", None))

    def test_a_store_keeps_the_result_and_a_run(self):
        found = situ.sample("pond.yaml", replicates=5, store="kept.gpkg")
        self.assertEqual(situ.open("kept.gpkg", found.attrs["run"])["pond.volume"].tolist(), situ.load("pond.yaml").run()["pond.volume"].tolist())
        again = situ.sample("pond.yaml", replicates=5, store="kept.gpkg")
        self.assertTrue(again.equals(found))
        self.assertEqual(again.attrs, found.attrs)

    def test_failed_runs_warn_and_mistakes_raise(self):
        Path("m.yaml").write_text(DAY + 'resources: {x: {value: "uniform(-1, 3)"}}\ncriteria: {root: {value: sqrt(x)}}')
        with self.assertWarnsRegex(situ.ModelWarning, "10 of 40 runs failed"):
            self.assertEqual(situ.sample("m.yaml", replicates=40).attrs["failed"], 10)
        self.assertRaisesRegex(situ.ModelError, "'latin' or 'random'", situ.sample, "m.yaml", method="sobol")
        self.assertRaisesRegex(situ.ModelError, "no factors", situ.sensitivity, "pond.yaml")

    def test_the_intervals_of_the_indices_cover_the_truth(self):
        Path("m.yaml").write_text(ISHIGAMI)
        studies = [situ.sensitivity("m.yaml", runs=1536, seed=seed, jobs=1) for seed in range(60)]
        hits = [covers(found, *key, truth) for found in studies for key, truth in INDICES.items()]
        self.assertTrue(0.91 <= sum(hits) / len(hits) <= 0.985, sum(hits) / len(hits))
        self.assertEqual(studies[0].loc["y:idle"].tolist(), [0] * 6)
        self.assertEqual(studies[0].attrs["remarks"], ["'idle' changed no output in any run."])

    def test_the_intervals_of_a_random_sample_cover_the_truth(self):
        Path("m.yaml").write_text(DAY + 'resources: {x: {value: "normal(10, 2)"}}\ncriteria: {y: {value: x, better: lower, limit: 12}}')
        truths = {"mean": 10, "sd": 2, "p50": 10, "p95": 13.2897, "beyond_limit": math.erfc(math.sqrt(0.5)) / 2}
        samples = [situ.sample("m.yaml", replicates=200, method="random", seed=seed, jobs=1) for seed in range(100)]
        hits = [covers(found, "y", quantity, truth) for found in samples for quantity, truth in truths.items()]
        self.assertTrue(0.92 <= sum(hits) / len(hits) <= 0.98, sum(hits) / len(hits))


if __name__ == "__main__":
    unittest.main()
