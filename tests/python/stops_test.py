#!/usr/bin/python3
"""Stepping, and stopping when a condition holds or a rule fires."""
import unittest
from datetime import datetime, timedelta
from pathlib import Path

from support import POND, ROOT, InFolder

import situ

GATE = """\
situ: 1
time: {start: 2020-01-01, end: 2020-01-09}
resources:
  level: {unit: m, formula: 2 m * day()}
  survey: {unit: m, ask: "How high?"}
  release: {unit: m3/s, rules: gate.clp, inputs: [level]}
"""
RULES = """\
(defrule open (level ?h&:(>= ?h 7)) => (assert (release 3.0)))
(defrule shut (level ?h&:(< ?h 7)) => (assert (release 0.0)))
"""
DAY = timedelta(days=1)


class Stops(InFolder):
    def gate(self):
        Path("gate.yaml").write_text(GATE)
        Path("gate.clp").write_text(RULES)
        return situ.load("gate.yaml").run(until="2020-01-01")

    def test_a_condition_stops_where_stop_when_would_and_changes_nothing(self):
        condition, settings = "mean(pond.volume, 10d) > 1.1 * pond.catchment * 0.07 m", {"pond.catchment": "3 km2"}
        Path("stopped.yaml").write_text(POND.replace('zone: "+02:00"', f'zone: "+02:00", stop_when: "{condition}"'))
        expected = situ.load("stopped.yaml").run(set=settings).time
        model = situ.load("pond.yaml", parameters=["pond.catchment"])
        whole = model.run(set=settings)["pond.volume"].tolist()
        self.assertTrue(datetime(2025, 1, 5) < expected < datetime(2025, 2, 25), expected)
        for begun in datetime(2025, 1, 1), expected - 2 * DAY, expected - DAY / 2, expected:
            run = model.run(set=settings, until=begun)
            self.assertEqual((run.advance_until(condition), run.time), (expected, expected + DAY))
            self.assertIsNone(run.advance_until("pond.volume < 0 m3", until=expected + 3 * DAY))
            self.assertEqual(run.advance()["pond.volume"].tolist(), whole)

    def test_steps_and_a_rule(self):
        run = self.gate()
        self.assertEqual((run.step(), run.time, run.read("level")), (datetime(2020, 1, 1), datetime(2020, 1, 2), 2))
        self.assertIsNone(run.advance_until_fired("open", until="2020-01-03T12:00"))
        self.assertEqual((run.advance_until_fired("open"), run.time, run.read("release")), (datetime(2020, 1, 4), datetime(2020, 1, 5), 3))
        self.assertEqual([run.step() for _ in range(5)], [*(datetime(2020, 1, day) for day in range(5, 9)), None])
        self.assertEqual(run.state, "finished")

    def test_mistakes_leave_a_run_that_can_go_on(self):
        run = self.gate()
        for attempt, words in [(lambda: run.advance_until_fired("opne"), "did you mean 'open'"), (lambda: run.advance_until("levl > 2 m"), "levl"),
                               (lambda: run.advance_until("survey > 2 m"), "cannot be tested: 'survey' has no value")]:
            with self.assertRaisesRegex(situ.ModelError, words):
                attempt()
        self.assertEqual(run.advance()["release"].tolist(), [0] * 3 + [3] * 5)

    def test_a_branch_at_a_past_time_is_that_of_a_run_which_stopped_there(self):
        model, wider = situ.load("pond.yaml"), {"pond.catchment": "5 km2"}
        expected = model.run(until="2025-01-20").branch(wider).advance()["pond.volume"].tolist()
        whole = model.run()
        later = whole.branch({"pond.catchment": "1 km2"}, at="2025-02-10").advance()
        for parent in whole, later:
            self.assertEqual(parent.branch(wider, at="2025-01-20").advance()["pond.volume"].tolist(), expected)
        self.assertNotEqual(whole["pond.volume"].tolist(), expected)
        with self.assertRaisesRegex(situ.ModelError, "cannot begin at 2024-01-01"):
            whole.branch(wider, at="2024-01-01")

    def test_adaptive_stocks_keep_their_bits(self):
        model = situ.load(ROOT / "examples/oxygen/model.yaml")
        whole = model.run()
        run = model.run(until=model.start)
        for _ in range(5):
            run.step()
        path = next(iter(whole))
        self.assertEqual(run.advance()[path].tolist(), whole[path].tolist())


if __name__ == "__main__":
    unittest.main()
