#!/usr/bin/python3
"""A run's scores, situ.fit() and situ.optimize() agree with NumPy and with each other."""
import unittest
from pathlib import Path

import numpy
from support import InFolder

import situ

DAYS = numpy.arange(1, 29)
LINE = """\
situ: 1
time: {start: 2021-02-01, end: 2021-03-01}
resources:
  base: 0
  slope: 1
  level: {every: 1d, formula: base + slope * day()}
vary: {base: [-50, 50], slope: [-10, 10]}
observations:
  staff: {of: level, data: {file: seen.csv, column: level}}
"""
POND = """\
situ: 1
time: {start: 2021-03-01, end: 2021-03-02}
resources: {storm: {value: exponential(1000)}, capacity: 500}
vary: {capacity: [100, 10000]}
criteria:
  size: {value: capacity, better: lower}
  spill: {value: storm > capacity, better: lower, limit: 0.1}
"""


def measure(seed):
    levels = 3 + 0.5 * DAYS + numpy.random.default_rng(seed).normal(0, 1, len(DAYS))
    Path("seen.csv").write_text("date,level\n" + "".join(f"2021-02-{day:02},{float(level)!r}\n" for day, level in zip(DAYS, levels)))
    Path("line.yaml").write_text(LINE)
    return levels


class Searches(InFolder):
    def test_scores_are_numpys_in_memory_and_in_a_store(self):
        levels = measure(1)
        model = situ.load("line.yaml", parameters=["slope"])
        score, modelled = model.run(set={"slope": 0.7}).scores["staff"], 0.7 * DAYS
        errors = modelled - levels
        centred = errors - errors.mean()
        parts = numpy.array([numpy.corrcoef(modelled, levels)[0, 1], modelled.std() / levels.std(), modelled.mean() / levels.mean()])
        numpy.testing.assert_allclose(
            [score.loss, score.nse, score.kge, score.bias, score.autocorrelation],
            [errors @ errors, 1 - (errors**2).mean() / levels.var(), 1 - numpy.linalg.norm(parts - 1), errors.mean(),
             centred[1:] @ centred[:-1] / (centred @ centred)], rtol=1e-12)
        self.assertEqual((score.pairs["observed"].tolist(), score.pairs["modelled"].tolist()), (levels.tolist(), modelled.tolist()))
        model.run(set={"slope": 0.7}, store="kept.gpkg")
        self.assertEqual(situ.open("kept.gpkg").scores["staff"], score)
        early = model.run(until="2021-02-11").scores["staff"]
        self.assertEqual((early.count, early.outside, len(early.pairs)), (10, 18, 10))

    def test_a_fitted_line_is_the_regression(self):
        levels = measure(2)
        found = situ.fit("line.yaml", jobs=2)
        best, covariance = numpy.polyfit(DAYS, levels, 1, cov=True)
        numpy.testing.assert_allclose(found["best"][["slope", "base"]], best, rtol=1e-7)
        numpy.testing.assert_allclose(found["sd"][["slope", "base"]], numpy.sqrt(numpy.diag(covariance)), rtol=1e-6)
        self.assertIs(found.attrs["converged"], True)
        self.assertEqual(situ.load("line.yaml", set=found.attrs["set"]).run().scores["staff"].loss, found.attrs["loss"])

    def test_a_design_is_judged_on_other_replicates(self):
        Path("pond.yaml").write_text(POND)
        found = situ.optimize("pond.yaml", replicates=50, jobs=1)
        model = situ.load("pond.yaml")
        storms = numpy.array([model.run(replicate=replicate).read("storm") for replicate in range(100)])
        self.assertAlmostEqual(found["best"]["capacity"], numpy.sort(storms[:50])[44], delta=0.5)
        self.assertEqual(found["fresh"]["spill"], (storms[50:] > found["best"]["capacity"]).mean())
        low, high = found["fresh_low"]["spill"], found["fresh_high"]["spill"]
        self.assertEqual(found.attrs["acceptable"], "true" if high <= 0.1 else "false" if low > 0.1 else "unsure")


if __name__ == "__main__":
    unittest.main()
