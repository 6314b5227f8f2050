#!/usr/bin/python3
"""Decision tables whose bounds and outputs come of parameters."""
import unittest
from pathlib import Path

from support import InFolder

import situ

GATE = """\
situ: 1
time: {start: 2021-03-01, end: 2021-03-05}
resources:
  mark: 2 m
  trickle: 1
  level: {unit: m, formula: 1 m * day()}
  gate:
    decide:
      - {rule: low, level: "< mark", gate: trickle}
      - {rule: dry, level: "< 1.5", gate: 1}
      - {rule: middle, level: mark..4, gate: 2}
      - {rule: high, level: ">= 4", gate: 3}
"""


class Decisions(InFolder):
    def setUp(self):
        super().setUp()
        Path("gate.yaml").write_text(GATE)
        self.model = situ.load("gate.yaml", parameters=["mark", "trickle"])

    def test_a_run_takes_its_own_bounds(self):
        for mark, gates in (2, [1, 2, 2, 3]), (3.5, [1, 1, 1, 3]), (4, [1, 1, 1, 3]), (1.5, [1, 2, 2, 3]):
            self.assertEqual(list(self.model.run(set={"mark": mark})["gate"]), gates)

    def test_values_that_make_rows_clash_are_refused_though_no_run_would_meet_that(self):
        for values, words in ({"mark": 4.5}, "'low'.* and 'high'"), ({"mark": 1.2}, "'dry'.* and 'middle'"), ({"trickle": 5}, "'low'.* and 'dry'"):
            with self.assertRaisesRegex(situ.Error, words + " both apply"):
                self.model.run(set=values, until="2021-03-01")


if __name__ == "__main__":
    unittest.main()
