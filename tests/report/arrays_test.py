"""Arrays in the report."""
import unittest

from pages import PageTest

PILES = """\
situ: 1
time: {start: 2021-03-01, end: 2021-03-05}
dimensions: {size: [fine, coarse], pit: [north, east]}
resources:
  pile: {over: [size, pit], unit: t, initial: 0, rate: {fine: 2 t/d, else: 5 t/d}}
"""


class Arrays(PageTest):
    def test_an_array_is_a_fold_of_its_elements_and_each_has_a_chart(self):
        self.write("piles.yaml", PILES)
        self.situ("run", "piles.yaml")
        self.show("piles.gpkg")
        self.assertEqual(self.page.each("#tree summary"), ["pile[…]"])
        self.assertEqual(self.page.each("#tree input", "e.value"),
                         ["pile[fine,north]", "pile[fine,east]", "pile[coarse,north]", "pile[coarse,east]"])
        self.chart("pile[coarse,east]")
        self.assertEqual(self.saved("pile[coarse,east]"), [{"run": "1", **row} for row in self.export("piles.gpkg", "pile[coarse,east]")])


if __name__ == "__main__":
    unittest.main()
