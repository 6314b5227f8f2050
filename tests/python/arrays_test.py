#!/usr/bin/python3
"""Arrays through the Python package."""
import unittest
from pathlib import Path

from support import InFolder

import situ

PILES = """\
situ: 1
time: {start: 2021-03-01, end: 2021-03-03}
dimensions: {size: [fine, medium, coarse]}
resources:
  part: {over: size, unit: t/d, value: {fine: 2, medium: 5, else: 3}}
objects:
  yard: {resources: {pile: {over: size, unit: t, initial: 0, rate: part}}}
"""
ELEMENTS = ["yard.pile[fine]", "yard.pile[medium]", "yard.pile[coarse]"]


class Arrays(InFolder):
    def setUp(self):
        super().setUp()
        Path("piles.yaml").write_text(PILES)

    def test_an_element_is_a_series_and_an_array_a_frame_in_its_order(self):
        model = situ.load("piles.yaml")
        model.run(store="piles.gpkg").close()
        for run in model.run(), situ.open("piles.gpkg"):
            self.assertEqual([run[path].iloc[-1] for path in ELEMENTS], [4, 10, 6])
            for frame in run["yard.pile"], run["*.pile"], run[["yard.pile"]]:
                self.assertEqual(list(frame.columns), ELEMENTS)
            self.assertIn("part[coarse]", run.explain("yard.pile[coarse]", "2021-03-02"))
            with self.assertRaisesRegex(KeyError, "is an array"):
                run.series("yard.pile")

    def test_an_element_is_a_parameter(self):
        model = situ.load("piles.yaml", parameters=["part[coarse]"])
        self.assertEqual(list(model.run({"part[coarse]": 7.0})["yard.pile"].iloc[-1]), [4, 10, 14])
        self.assertEqual(list(model.run({"part": 1.0})["yard.pile"].iloc[-1]), [2, 2, 2])
        with self.assertRaisesRegex(situ.ModelError, "is an array"):
            situ.load("piles.yaml", parameters=["part"])


if __name__ == "__main__":
    unittest.main()
