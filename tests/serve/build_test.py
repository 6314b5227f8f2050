"""Building models in the page, by mouse and by keyboard."""
import json
import unittest

from serving import WorkbenchTest, wait_until

RAIN = "Station 7, made up\r\ndate;wind;rain (in/d)\r\n" + "".join(f"{day:02}.01.2030;3;0,{day % 4}\r\n" for day in range(1, 32))

BY_HAND = """\
situ: 1
time: {start: 2030-01-01, end: 2030-02-01}
include: [situ:source, situ:pool, situ:reach]
substances: {so4: {}}
objects:
  drain: {type: source, flows_to: lagoon, resources: {flow: 20 L/s, concentration: 900}}
  lagoon:
    type: tank
    flows_to: river
    resources: {capacity: 2e4, surface: 2 ha, rain_rate: {data: {file: rain.csv, column: rain (in/d)}}, evaporation_rate: 1, volume: 1e4}
    objects: {outlets: {objects: {pump: {type: outlet, resources: {demand: 5 L/s}}}}}
  river: {type: reach, resources: {travel_time: 1 d}}
resources:
  pumped: {unit: m3, initial: 0, rate: lagoon.outlets.pump.flow}
"""

WEIRS = """\
\ufeffsitu: 1   # made up
time: {start: 2030-01-01, end: 2030-01-03}
types:
  weir:
    resources:
      crest: {unit: m, value: 2, range: [0, 5], about: The height of its top.}
objects:
  upper: {type: weir}   # the older one
  lower: {type: weir}
resources:
  drop: {unit: m, formula: upper.crest - lower.crest}
""".replace("\n", "\r\n")


SUMP = """\
situ: 1
time: {start: 2030-01-01, end: 2030-01-05}
include: [situ:pool]
substances: {so4: {}, cu: {}}
resources:
  rain: {unit: mm/d, formula: 2 mm/d}
objects:
  sump:
    type: tank
    resources: {capacity: 2e4, surface: 2 ha, rain_rate: {is: rain}, evaporation_rate: 1, volume: 1e4, decay_rate: 0.1}
    objects: {outlets: {objects: {pump: {type: outlet}}}}
set:
  sump.decay_rate[so4]: 0.3
"""


class BuildTest(WorkbenchTest):
    model = None

    def answer(self, *texts, **boxes):
        """Fills in the dialog from the box that has the focus, and waits until it has closed."""
        page = self.page
        page.until("document.activeElement.closest('dialog.dialog')")
        for text in texts:
            page.type(text)
        for key, text in boxes.items():
            self.fill(f"dialog [data-key='{key}']", text)
        page.keys("Enter")
        self.settle()

    def settle(self):
        self.page.until("!document.querySelector('dialog') && lastEdit.then(() => project.saved()).then(() => state.item?.path === state.selection)")
        self.page.until("diagram.load().then(() => byId('entry-form').ariaBusy === 'false')")

    def fill(self, selector, text):
        self.page.click(selector)
        self.page.keys("Ctrl+A")
        self.page.type(text)

    def select(self, path):
        self.page.click(f".diagram-node[data-path='{path}']")
        self.page.until(f"byId('entry-form').dataset.path === {json.dumps(path)}")

    def link(self, source, target):
        self.page.hover(f".diagram-node[data-path='{source}']")
        self.page.drag(f".diagram-node[data-path='{source}'] .handle", f".diagram-node[data-path='{target}']")

    def has(self, file, text):
        wait_until(lambda: text in self.read(file), f"{text!r} in {file}")
        self.settle()

    def numbers(self, model):
        self.situ("run", model)
        return self.situ("export", model.replace(".yaml", ".gpkg"))

    def test_a_site_built_by_gestures_gives_the_numbers_of_its_text(self):
        page = self.open()
        page.click("[data-start=nothing]")
        self.answer("Site", start="2030-01-01", end="2030-02-01")
        page.click("[data-key='Add a substance']")
        self.answer("so4")

        page.drag("[data-part=source]", page.point("#diagram", across=0.2, down=0.3))
        self.answer("drain", flow="20 L/s")
        page.until("byId('entry-form').dataset.path === 'drain'")
        self.fill("#entry-form [data-key=concentration]", "900\n")
        self.has("model.yaml", "concentration: 900")
        page.keys("Alt+A")
        page.type("reach\n")
        self.answer("river", travel_time="1")

        page.drag("[data-part=tank]", page.point("#diagram", across=0.5, down=0.75))
        page.click("dialog [data-key='rain_rate file']")
        upload = self.folder.parent / "rain.csv"
        upload.write_bytes(RAIN.encode())
        page.until("byId('data-upload')")
        chooser = page.call("Runtime.evaluate", expression="byId('data-upload')")["result"]["objectId"]
        page.call("DOM.setFileInputFiles", files=[str(upload)], objectId=chooser)
        summary = page.until("byId('data-summary')?.textContent").replace("\xa0", " ")
        self.assertRegex(summary, "^31 values from 2030-01-01 to 2030-01-31, between 0 and 7.62 mm/d")
        self.assertEqual(page.run("[...document.querySelector('.data-cells tbody tr').cells].map(cell => cell.textContent)"),
                         ["3", "2030-01-01", "2.54", "01.01.2030", "3", "0,1"])
        page.click("dialog.wide [type=submit]")
        page.until("!document.querySelector('dialog.wide')")
        self.answer(name="pond", capacity="2e4", surface="2 ha", evaporation_rate="1")
        page.until("byId('entry-form').dataset.path === 'pond'")
        self.fill("#entry-form [data-key=volume]", "1e4")
        page.click("[data-key='Add an outlet']")
        self.answer("pump", demand="5 L/s")

        self.link("drain", "pond")
        self.has("model.yaml", "flows_to: pond")
        self.select("pond")
        page.keys("l")
        page.type("river\n")
        self.has("model.yaml", "flows_to: river")
        page.click("[data-part=':stock']")
        page.until("document.activeElement.closest('dialog')")
        page.type("pumped")
        self.fill("dialog [data-key=unit]", "m3")
        self.fill("dialog [data-key=rate]", "pump.fl")
        page.click(".completions .row", text="pump.flow")
        page.until("document.activeElement.value === 'pond.outlets.pump.flow'")
        self.answer()
        self.select("pond")
        page.keys("F2")
        self.answer("lagoon")

        self.assertEqual(page.run("[state.outline.condition, state.problems]"), ["sound", []])
        self.write("by_hand.yaml", BY_HAND)
        numbers = self.numbers("model.yaml")
        self.assertEqual(numbers, self.numbers("by_hand.yaml"))
        self.assertIn("2030-02-01T00:00:00,pumped,13392,m3", numbers)

    def test_the_inspector_asks_for_whom_and_keeps_the_rest_of_the_file(self):
        self.write("weirs.yaml", WEIRS)
        page = self.open()
        page.click("[data-start='weirs.yaml']")
        self.select("upper")
        self.assertEqual(page.run("document.querySelector('[data-field=crest]').innerText.split(/\\s+/).join(' ')"),
                         "crest m The height of its top. From 0 to 5 m.")
        self.fill("#entry-form [data-key=crest]", "3\n")
        page.click("dialog button", text="For the type weir")
        self.has("weirs.yaml", "value: 3")
        self.fill("#entry-form [data-key=crest]", "7\n")
        self.answer()
        self.assertRegex(page.until("document.querySelector('[data-field=crest] .problem-line')?.textContent"), "range")
        changed = WEIRS.replace("value: 2", "value: 3")
        self.assertEqual(self.read("weirs.yaml"), changed.replace("upper: {type: weir}", "upper: {type: weir, resources: {crest: 7}}"))

        self.select("lower")
        page.keys("Delete")
        self.assertEqual(page.until("document.querySelector('.readers')?.textContent"), "drop weirs.yaml:11")
        self.answer()
        self.assertNotIn("lower:", self.read("weirs.yaml"))
        for _ in range(2):
            page.keys("Ctrl+Z")
        wait_until(lambda: self.read("weirs.yaml") == changed)

    def test_a_stock_gets_its_flows_by_links_and_an_object_an_alternative(self):
        self.write("tub.yaml", "situ: 1\ntime: {start: 2030-01-01, end: 2030-01-03}\nobjects:\n  tap: {resources: {flow: 3 m3/d}}\n"
                               "resources:\n  leak: {unit: m3/d, formula: tap.flow / 3}\n  tub: {unit: m3, initial: 0, rate: tap.flow}\n")
        page = self.open()
        page.click("[data-start='tub.yaml']")
        self.link("leak", "tub")
        page.click("dialog button", text="It takes from it")
        self.has("tub.yaml", "rate: tap.flow - leak")
        self.select("tap")
        page.click("[data-key='Add an alternative']")
        self.answer("wide")
        page.until("state.outline.choices[0]?.chosen === 'wide'")
        self.settle()
        self.fill("#entry-form [data-key=flow]", "6\n")
        self.answer()
        self.has("tub.yaml", "flow: 3 m3/d}, one_of: {present: {}, wide: {resources: {flow: 6 m3/d}}}")
        self.assertIn("2030-01-03T00:00:00,tub,4,m3", self.numbers("tub.yaml"))

    def test_a_part_gets_its_inputs_from_a_link_and_from_a_table_whose_example_outlasts_a_rename(self):
        self.write("sump.yaml", SUMP)
        page = self.open()
        page.click("[data-start='sump.yaml']")
        self.select("sump")
        page.point(".hidden-name", text="Here rain means sump.rain")
        page.point("#entry-form [data-key=decay_rate]", text="so4 0.3, else 0.1")
        self.select("rain")
        page.keys("F2")
        self.answer("shower")
        self.link("shower", "sump")
        page.click(".choices .row", text="rain_rate")
        self.has("sump.yaml", "rain_rate: {is: shower}")
        page.click("#problem-count")
        page.click(".problem", text="pump.demand")
        page.click("[data-key='demand menu']")
        page.click(".menu button", text="From a decision table")
        page.until("document.activeElement.name === 'unit'")
        page.type("L/s")
        for count, name in enumerate(["sump.volume", "month"], 2):
            page.click("#rules-pick-input")
            page.type(f"{name}\n")
            page.until(f"document.querySelectorAll('.rule-inputs button').length === {count}")
        page.click("dialog [type=submit]")
        page.click(".sheet td.output")
        page.type("5\n")
        self.has("sump-outlets-pump-demand.csv", "month,demand (L/s)\nalways,-,-,5\n")
        self.assertIn("sump.outlets.pump.flow,0.005,m3/s", self.numbers("sump.yaml"))
        page.click("#run-button")
        page.click("#rules-save:enabled")
        self.answer()
        page.run("gestures.emit('rename', {path: 'sump', kind: 'object'})")
        self.answer("pit")
        self.assertIn("1 passed, 0 failed", self.situ("test", "sump.outlets.pump.demand.test.yaml"))

    def test_an_example_is_copied_and_a_part_placed_on_its_map(self):
        page = self.open()
        page.click("[data-start=pond]")
        self.answer("mine")
        page.until("state.outline?.condition === 'sound'")
        before = self.read("mine/model.yaml")
        page.click("#tab-palette")
        page.click("#tab-map")
        page.drag("[data-part=':object']", "#map-canvas")
        self.answer("well")
        self.assertRegex(self.read("mine/model.yaml"), r"  well:\n    geometry: POINT \([-\d.e]+ [-\d.e]+\)\n")
        page.click("#command-undo")
        wait_until(lambda: self.read("mine/model.yaml") == before)


if __name__ == "__main__":
    unittest.main()
