"""Shapes that change, on the report's map."""
import unittest

from pages import PageTest

SPILL = """\
situ: 1
time: {start: 2021-03-01, end: 2021-03-05}
crs: local
resources:
  slick: {values: geometry, formula: "buffer(point(0, 0), 100 m * (day() - 1))"}
"""


class Shapes(PageTest):
    def widths_on_day(self, day):
        self.page.run(f"byId('map-time').value = {day - 1}; byId('map-time').dispatchEvent(new Event('input'))")
        return self.page.each("[data-shape='slick']", "e.getBBox().width")

    def test_a_shape_is_drawn_as_it_stands_at_each_time(self):
        self.write("spill.yaml", SPILL)
        self.situ("run", "spill.yaml")
        self.show("spill.gpkg")
        self.assertEqual(self.widths_on_day(1), [])
        (second,), (fourth,) = self.widths_on_day(2), self.widths_on_day(4)
        self.assertAlmostEqual(fourth / second, 3, delta=0.05)
        self.assertIn("slick", self.page.one("#map-legend"))


if __name__ == "__main__":
    unittest.main()
