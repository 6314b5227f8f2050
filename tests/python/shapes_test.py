#!/usr/bin/python3
"""Geometries through the Python package."""
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import InFolder

import situ

DRIFT = """\
situ: 1
time: {start: 2021-03-01, end: 2021-03-03}
crs: local
resources:
  speed: {value: 10 m}
  place: {values: geometry, formula: "point(speed * day(), 0)"}
  width: {value: 1 m}
  reach: {values: geometry, value: "buffer(point(0, 0), width)"}
  reached: {unit: m2, formula: area(reach)}
"""


class Shapes(InFolder):
    def setUp(self):
        super().setUp()
        Path("drift.yaml").write_text(DRIFT)

    def test_a_geometry_comes_as_wkt_in_memory_and_after_the_run_has_moved_to_a_store(self):
        run = situ.load("drift.yaml").run()
        self.assertEqual(run.read("place"), "POINT (20 0)")
        self.assertEqual(list(run["place"]), ["POINT (10 0)", "POINT (20 0)"])
        self.assertIn("POINT (10 0)", str(run.explain("place", "2021-03-01")))
        self.assertEqual(list(run[["place", "reached"]]["place"]), ["POINT (10 0)", "POINT (20 0)"])

    def test_shapes_follow_the_parameters(self):
        run = situ.load("drift.yaml", parameters=["speed"]).run(set={"speed": 30, "width": 30})
        self.assertEqual(run.read("place"), "POINT (60 0)")
        self.assertAlmostEqual(run.read("reached"), 2827, delta=1)

    def test_threads_give_the_same_shapes(self):
        model = situ.load("drift.yaml", parameters=["speed"])

        def places(speed):
            return list(model.run(set={"speed": speed})["place"])
        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(places, range(1, 40))), [[f"POINT ({n} 0)", f"POINT ({2 * n} 0)"] for n in range(1, 40)])


if __name__ == "__main__":
    unittest.main()
