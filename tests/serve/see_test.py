"""Seeing a model in the workbench: its outline, the diagram, the tree, the map, and what reads what."""
import json
import unittest

from serving import WorkbenchTest, wait_until

MODEL = """situ: 1
name: <b>Made-up</b> site
crs: EPSG:32633
time: {start: 2020-01-01, end: 2020-01-11}
include: [situ:pool, situ:source]
resources:
  price: 2 EUR/m3
  doubled: {unit: EUR/m3, value: 2 * price}
objects:
  weather: {resources: {rain_and_melt: 0 mm/d, evaporation: 0 mm/d}}
  spring: {type: source, flows_to: pond, geometry: POINT(500000 6000000), resources: {flow: 100 m3/d}}
  pond:
    type: tank
    geometry: POINT(501000 6000500)
    resources: {surface: 1 ha}
    objects: {outlets: {objects: {pump: {type: outlet, flows_to: lake, resources: {demand: 0}}}}}
    one_of: {small: {resources: {capacity: 5000}}, large: {resources: {capacity: 9000}}}
  lake: {type: tank, resources: {capacity: 1e6, surface: 1 km2}}
  farm:
    about: Grows barley.
    tables: {crop: {file: crop.csv, x: soil as m3, y: crop as t}}
    resources:
      tariff: {is: price}
      watering: 10 m3/d
      drying: {unit: m3/d, formula: soil / 5 d}
      soil: {unit: m3, initial: 0, rate: watering - drying}
      bill: {unit: EUR/d, formula: tariff * watering}
      harvest: {unit: t, formula: crop(soil)}
      reach: {values: geometry, formula: "buffer(pond, 100 m + soil / 1 m2)"}
      alarm: {values: flag}
    processes:
      watch: {rules: watch.clp, inputs: {stored: pond.volume as m3}, outputs: [alarm]}
  wells: {each: {count: 250, type: {resources: {depth: 5 m}}}}
"""
FILES = {"model.yaml": MODEL, "crop.csv": "soil,crop\n0,0\n100,1\n",
         "watch.clp": '(defrule always (stored ?v) (test (>= (value "lake.volume as m3") 0)) => (assert (alarm FALSE)))\n'}


def node(path):
    return f".diagram-node[data-path='{path}']"


def paths(entries):
    return [entry["path"] for entry in entries["entries"]]


class OutlineTest(WorkbenchTest):
    files = FILES

    def setUp(self):
        self.write("model.yaml", MODEL)
        answer = self.server.call("outline")
        self.assertEqual((answer["outline"]["condition"], answer["problems"]), ("sound", []))

    def item(self, path, **fields):
        return self.server.call("outline_item", path=path, **fields)["item"]

    def test_what_reads_what(self):
        for path, reads, readers in [
            ("price", [], ["doubled", "farm.tariff"]),
            ("farm.bill", ["farm.tariff", "farm.watering"], []),
            ("farm.harvest", ["farm.soil", "farm.crop"], []),
            ("farm.watch", ["lake.volume", "pond.volume"], ["farm.alarm"]),
            ("farm", ["price", "lake.volume", "pond.volume"], []),
        ]:
            with self.subTest(path):
                self.assertEqual((paths(self.item(path)["reads"]), paths(self.item(path)["readers"])), (reads, readers))
        self.assertEqual((paths(self.item("pond")["upstream"]), paths(self.item("pond")["downstream"])), (["spring"], ["lake"]))

    def test_an_entry_knows_its_kind_and_line(self):
        soil, volume = self.item("farm.soil"), self.item("pond.volume")
        self.assertEqual((soil["source"], soil["unit"], soil["file"], soil["inherited"]), ("stock", "m3", "model.yaml", False))
        self.assertIn("soil:", MODEL.splitlines()[soil["line"] - 1])
        self.assertEqual((volume["file"], volume["inherited"]), ("situ:pool", True))
        self.assertEqual((self.item("doubled")["value"], self.item("farm.watch")["executor"]), (4, "rules"))
        self.assertEqual(self.item("pond")["main"][0], "pond.volume")
        self.assertEqual(self.item("pond.capacity", choices=["pond=large"])["value"], 9000)
        self.assertIsNone(self.item("farm.soil", kind="process"))
        self.assertIsNone(self.item("farm.soil.deeper"))

    def test_search_puts_names_before_descriptions(self):
        self.assertEqual(paths(self.server.call("outline_find", text="POND"))[0], "pond")
        self.assertEqual(paths(self.server.call("outline_find", text="barley")), ["farm"])
        self.assertEqual(paths(self.server.call("outline_find", text="lake capacity"))[0], "lake.capacity")
        found = self.server.call("outline_find", text="depth", kind="resource")
        self.assertEqual((len(found["entries"]), found["count"]), (100, 250))

    def test_a_model_with_errors_shows_as_far_as_it_can_be_read(self):
        self.write("model.yaml", MODEL.replace("tariff * watering", "tarif * drying"))
        answer = self.server.call("outline")
        self.assertEqual(answer["outline"]["condition"], "partial")
        self.assertIn("tarif", answer["problems"][0]["text"])
        self.assertEqual(paths(self.item("farm.bill")["reads"]), ["farm.drying"])
        self.write("model.yaml", MODEL + "  [")
        self.assertEqual(self.server.call("outline")["outline"]["condition"], "outdated")
        self.assertEqual(self.item("farm")["about"], "Grows barley.")
        self.assertEqual(self.server.call("outline", model="absent.yaml")["outline"]["condition"], "none")


class PageTest(WorkbenchTest):
    files = FILES

    def setUp(self):
        self.write("model.yaml", MODEL)
        (self.folder / "model.layout.json").unlink(missing_ok=True)
        self.open().point(node("farm"))

    def edges(self, kind):
        return sorted(self.page.each(f".diagram-edge.is-{kind}", "`${e.dataset.from}>${e.dataset.to}`"))

    def wait_for_selection(self, path):
        self.page.until(f"state.item?.path === '{path}'")

    def record_gestures(self):
        self.page.run("window.made = [], gestures.emit = (name, gesture) => made.push([name, gesture]), 0")
        return lambda: self.page.until("made.shift()")

    def test_the_diagram_shows_flows_stocks_and_executors(self):
        page = self.page
        self.assertEqual(page.one("#model-name"), "<b>Made-up</b> site")
        self.assertEqual(self.edges("flow"), ["pond>lake", "spring>pond"])
        self.assertIn("pond>farm", self.edges("read"))
        self.assertLess(page.point(node("spring"))[0], page.point(node("pond"))[0])
        self.assertEqual(page.each(f"{node('farm')} .glyph title", "e.textContent"), ["1 stock", "rules"])
        page.click(node("farm"), count=2)
        page.click(node("farm.soil"))
        self.assertEqual((self.edges("gain"), self.edges("loss")), (["farm.watering>farm.soil"], ["farm.soil>farm.drying"]))
        self.assertEqual(sorted(page.each(".diagram-node.is-outside", "e.dataset.path")), ["lake", "pond", "price"])
        self.wait_for_selection("farm.soil")
        self.assertEqual(page.each("#selection-reads .row-name"), ["drying", "watering"])
        page.click("#selection-line")
        page.until("textPane.editor?.getLine(textPane.editor.getCursor().line).includes('soil: {')")
        page.reload()
        page.point(node("farm.soil") + "[aria-selected=true]")
        page.click(".crumbs button", text="Model")
        page.point(node("farm") + "[aria-selected=true]")

    def test_no_two_commands_share_a_key(self):
        keys = self.page.run("[...shell.commands.values()].filter(c => c.keys && !c.within).flatMap(c => c.keys.split(' '))")
        self.assertEqual([key for key in keys if keys.count(key) > 1], [])

    def test_the_terms_of_a_rate(self):
        terms = self.page.run("[...rateTerms('-a + b - c * d + e * -f - max(g, h - i) - 1e-3 * j - k.l')]")
        self.assertEqual(terms, [["a", "loss"], ["b", "gain"], ["k.l", "loss"]])

    def test_positions_have_a_file_of_their_own(self):
        page, layout = self.page, self.folder / "model.layout.json"
        others, (x, y) = page.point(node("spring")), page.point(node("lake"))
        page.drag((x, y), (x + 20, y - 40))
        wait_until(layout.exists)
        saved = json.loads(layout.read_text())
        page.keys("Shift+ArrowLeft")
        wait_until(lambda: json.loads(layout.read_text())["lake"] == [saved["lake"][0] - 16, saved["lake"][1]])
        page.reload()
        self.assertAlmostEqual(page.point(node("lake"))[1], y - 40, delta=5)
        self.assertAlmostEqual(page.point(node("spring"))[0], others[0], delta=2)
        self.assertEqual(self.read("model.yaml"), MODEL)
        renamed = json.loads(page.run("renamedPositions('lake', 'sea')")[0]["text"])
        self.assertEqual((renamed["sea"][1], "lake" in renamed), (saved["lake"][1], False))
        page.click("#command-diagram-arrange")
        wait_until(lambda: not layout.exists())

    def test_gestures_by_pointer(self):
        page, made = self.page, self.record_gestures()
        page.hover(node("lake"))
        page.drag(f"{node('lake')} .handle", node("farm"))
        self.assertEqual(made(), ["link", {"from": "lake", "to": "farm"}])
        page.drag(f"{node('price')} .handle", node("doubled"))
        self.assertEqual(made(), ["read", {"from": "price", "to": "doubled"}])
        page.click(".diagram-edge.is-flow[data-from=pond] text")
        page.keys("Delete")
        self.assertEqual(made(), ["unlink", {"from": "pond.outlets.pump"}])
        page.click(node("lake"), button="right")
        page.click(".menu button", text="Rename")
        self.assertEqual(made(), ["rename", {"path": "lake", "kind": "object"}])
        x, y = page.point(node("lake"))
        for kind in "dragEnter", "dragOver", "drop":
            page.call("Input.dispatchDragEvent", type=kind, x=x, y=y,
                      data={"items": [{"mimeType": "application/x-situ-part", "data": "tank"}], "dragOperationsMask": 1})
        name, gesture = made()
        self.assertEqual((name, gesture["part"], gesture["parent"]), ("add", "tank", ""))
        self.assertAlmostEqual(gesture["at"]["x"], page.run("diagram.selectedNode().x"), delta=10)

    def test_gestures_by_keyboard(self):
        page, made = self.page, self.record_gestures()
        page.run("byId('diagram').focus()")
        page.keys("ArrowRight", "ArrowRight")
        self.wait_for_selection("pond")
        page.keys("l")
        page.type("farm\n")
        self.assertEqual(made(), ["link", {"from": "pond", "to": "farm"}])
        page.keys("ArrowLeft", "u", "F2", "Delete", "e", "a")
        spring = {"path": "spring", "kind": "object"}
        self.assertEqual([made() for _ in range(5)], [["unlink", {"from": "spring"}], ["rename", spring], ["remove", spring], ["edit", spring],
                                                      ["add", {"part": None, "parent": ""}]])
        page.keys("Enter")
        page.point(node("spring.flow"))
        page.keys("Delete", "Backspace")
        page.point(node("lake"))
        self.assertEqual(page.run("made"), [])

    def test_the_tree_finds_one_of_many(self):
        page = self.page
        last = paths(self.server.call("outline_item", path="wells", first=249)["item"]["members"])[0]
        page.keys("/")
        page.type(last + "\n")
        page.point(node(last) + "[aria-selected=true]")
        self.assertEqual(page.one(".diagram-pages small"), "241–250 of 250")
        page.click("#tree-search")
        page.keys("Escape")
        page.click(f"#tree [data-path='{last}'][aria-level='2'][aria-selected=true]")
        page.keys("ArrowRight")
        page.point(f"#tree [data-path='{last}.depth']")
        page.keys("ArrowDown")
        self.wait_for_selection(f"{last}.depth")
        page.keys("/")
        page.type("pond.losses\n")
        page.point(node("pond.losses") + "[aria-selected=true]")

    def test_the_map_selects_and_places(self):
        page, made = self.page, self.record_gestures()
        page.click("#tab-map")
        page.click("#map-canvas [data-object=spring]")
        self.wait_for_selection("spring")
        page.click("#tree [data-path=lake]")
        page.keys("p")
        page.point(".placing")
        page.click("#map-canvas [data-object=pond]")
        name, gesture = made()
        self.assertEqual((name, gesture["path"]), ("place", "lake"))
        for got, wanted in zip(gesture["place"], (501000, 6000500)):
            self.assertAlmostEqual(got, wanted, delta=10)

    def test_values_follow_the_cursor(self):
        page = self.page
        page.run("runModel()")
        page.until("state.run?.state === 'finished'")
        page.run("state.set({cursor: Date.UTC(2020, 0, 4)})")
        page.point(f"{node('pond')} .value", "300\u00a0m³")
        page.click("#tab-map")
        page.run("mapPane.draw()")
        page.choose("#map-layer", "volume, m³")
        page.point(".place-label", "300\u00a0m³")
        page.point("#map-canvas [data-shape='farm.reach']")
        page.run("state.set({cursor: Date.UTC(2020, 0, 6)})")
        page.point(".place-label", "500\u00a0m³")

    def test_a_constant_shows_the_value_that_the_run_gave_it(self):
        self.page.run("addSlider('price')")
        self.page.click(".slider[data-path=price] [type=text]")
        self.page.keys("Ctrl+A", "3", "Enter")
        self.page.point(f"{node('doubled')} .value", "6\u00a0EUR/m³")

    def test_a_situation_is_chosen_in_the_page(self):
        page = self.page
        page.click("#situation", text="small")
        page.choose("dialog [data-choice=pond]", "large")
        page.click("dialog button", text="Done")
        page.point("#situation", "large")
        self.assertEqual(page.run("describeItem('pond.capacity').then(item => item.value)"), 9000)
        self.assertEqual(self.read("model.yaml"), MODEL)
        self.write("model.yaml", MODEL.replace("large:", "huge:"))
        page.until("!state.choices.length && state.outline.condition === 'sound'")

    def test_a_problem_opens_its_line(self):
        page = self.page
        self.write("model.yaml", MODEL.replace("tariff * watering", "tarif * watering"))
        page.click("#problem-count", text="1 error")
        page.click(".problem", text="tarif")
        page.until("textPane.editor?.getLine(textPane.editor.getCursor().line).includes('bill:')")
        page.point(node("farm"))


if __name__ == "__main__":
    unittest.main()
