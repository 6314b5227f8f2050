"""Why a rule fired or did not, from Python."""
import json
import unittest
from pathlib import Path

from support import InFolder, command

import situ

GATE = """\
situ: 1
time: {start: 2020-01-01, end: 2020-01-06}
resources:
  level: {unit: m, formula: 2 m * day()}
  release: {unit: m3/s, rules: gate.clp, inputs: [level]}
"""
RULES = """\
(defrule open (level ?h&:(<= 5 ?h 7)) => (assert (release 3.0)))
(defrule shut (level ?h&:(< ?h 5)) => (assert (release 0.0)))
"""


class Why(InFolder):
    def setUp(self):
        super().setUp()
        Path("gate.yaml").write_text(GATE)
        Path("gate.clp").write_text(RULES)
        self.run_ = situ.load("gate.yaml").run(until="2020-01-04")

    def test_each_rule_of_a_process_as_data(self):
        opened, shut = self.run_.explain_rule(None, "2020-01-03", process="release", format="json")["rules"]
        self.assertEqual(opened["firings"], [{"matched": ["(level 6.0)"], "concluded": ["(release 3.0)"], "bounds": [],
                                              "effects": [{"effect": "set", "resource": "release", "value": 3, "unit": "m3/s"}]}])
        self.assertEqual((opened["fired"], shut["fired"]), (True, False))
        self.assertEqual(shut["failed"], {"condition": "(level ?h&:(< ?h 5))", "file": "gate.clp", "line": 2, "saw": ["(level 6.0)"]})

    def test_it_is_the_commands(self):
        command("run", "gate.yaml", status=1)
        self.assertEqual(self.run_.explain_rule("open", "2020-01-02"), command("explain", "gate.gpkg", "--rule", "open", "2020-01-02"))
        self.assertEqual(self.run_.explain("release", "2020-01-02"), command("explain", "gate.gpkg", "release", "2020-01-02"))

    def test_an_instant_that_failed(self):
        with self.assertRaisesRegex(Exception, "no rule gives release"):
            self.run_.advance()
        tree = self.run_.explain("release", "2020-01-04", format="json")
        self.assertEqual((tree["origin"], tree["value"], tree["inputs"][0]["value"]), ("failure", None, 8))
        self.assertEqual([rule["name"] for rule in tree["not_fired"]], ["open", "shut"])
        command("run", "gate.yaml", status=1)
        self.assertEqual(tree, json.loads(command("explain", "gate.gpkg", "release", "2020-01-04", "--format", "json")))

    def test_a_question_needs_a_name(self):
        with self.assertRaisesRegex(situ.ModelError, "rule"):
            self.run_.explain_rule(None, "2020-01-02")


if __name__ == "__main__":
    unittest.main()
