"""The rules in the report: at any time, which one set the value and which it overruled."""
import sqlite3
import unittest

from pages import PageTest

DAM = """\
situ: 1
time: {start: 2021-01-04, end: 2023-01-02, step: 1wk}
resources:
  surplus: {unit: m3/s, formula: 70 m3/s + 70 m3/s * sin((time - start) / 23 d)}
  release: {unit: m3/s, rules: dam.clp, inputs: [surplus], defaults: {release: 5}}
"""
RULES = """\
(defrule channel (declare (salience 30)) (surplus ?q&:(> ?q 20)) => (at-most release 115.0))
(defrule flood (declare (salience 20)) (surplus ?q&:(> ?q 20)) => (at-least release ?q))
(defrule supply (surplus ?q&:(> ?q 20)) => (assert (release 60.0)))
"""


def verdict(surplus):
    if surplus <= 20:
        return "no rule gave it a value"
    return "set by supply" if surplus <= 60 else "held by flood, overruling supply" if surplus <= 115 else "held by channel, overruling"


class Rules(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        (cls.folder / "dam.yaml").write_text(DAM)
        (cls.folder / "dam.clp").write_text(RULES)
        cls.situ("run", "dam.yaml")

    def setUp(self):
        self.show("dam.gpkg")
        self.surplus = {row["time"][:10]: float(row["value"]) for row in self.export("dam.gpkg", "surplus")}

    def read(self):
        week = self.page.one("#rules-reading time")
        self.assertIn(verdict(self.surplus[week]), self.page.one("[data-output=release]"))
        return week

    def test_the_keys_visit_every_week_and_the_lanes_agree_with_the_store(self):
        store = sqlite3.connect(self.folder / "dam.gpkg")
        self.addCleanup(store.close)
        weeks = list(self.surplus)[:22]
        self.assertEqual(len({verdict(self.surplus[week]) for week in weeks}), 4)
        for week in weeks:
            self.page.press(".lanes", "ArrowRight")
            self.assertEqual(self.read(), week)
            states = dict(self.page.each("[data-rule]", "[e.dataset.rule, e.querySelector('.state').textContent]"))
            stored = store.execute("SELECT rule, coalesce(effect, 'fired') FROM firings WHERE time LIKE ?", [week + "%"])
            self.assertEqual({rule: state for rule, state in states.items() if state}, dict(stored))
        self.page.press(".lanes", "ArrowLeft")
        self.assertEqual(self.read(), weeks[-2])

    def test_the_pointer_and_a_date_find_the_week(self):
        self.page.mouse("Moved", "[data-rule=flood] .lane", 52.5 / 104)
        self.assertEqual(self.read(), "2022-01-03")
        self.page.press(".lanes", "+", "+")
        self.page.mouse("Moved", "[data-rule=flood] .lane", 0.5 + 3 / 26)
        self.assertEqual(self.read(), "2022-01-24")
        self.page.one("#rules-date", "(e.value = '2021-02-11', e.dispatchEvent(new Event('change')))")
        self.assertEqual(self.read(), "2021-02-08")
        self.assertIn("release = 115 m³/s: held by channel", self.page.one("[data-output=release]").replace("\xa0", " "))

    def test_a_chart_names_the_rule(self):
        self.chart("release")
        self.page.mouse("Moved", "[data-chart=release] .plot", 0.4)
        week = self.page.one("[data-chart=release] .readings time")
        self.assertIn(verdict(self.surplus[week]), self.page.one("[data-chart=release] .readings"))


if __name__ == "__main__":
    unittest.main()
