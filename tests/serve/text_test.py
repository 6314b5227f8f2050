"""The text pane, and how the page saves: by keyboard and mouse in Chromium."""
import json
import unittest

from serving import Server, WorkbenchTest, wait_until

MODEL = """situ: 1
time: {start: 2020-01-01, end: 2020-01-04}
include: [types.yaml]
resources:
  rain: 3 mm/d  # made up
objects:
  north: {type: tank}
  south:
    type: tank
    resources:
      gate: {unit: m3/s, decide: gate.csv}
      alarm: {values: flag, rules: alarm.clp, inputs: [level]}
"""
FILES = {
    "model.yaml": MODEL,
    "types.yaml": "types:\n  tank:\n    about: It holds water.\n    resources:\n      level: 2 m\n      surface: 1 ha\n",
    "gate.csv": "level (m),gate (m3/s)\n< 1,0\n>= 1,2\n",
    "alarm.clp": "(defrule high (level ?height) => (assert (alarm (> ?height 1))))\n",
}


class TextCase(WorkbenchTest):
    files = FILES

    def setUp(self):
        self.leave()
        for name, text in self.files.items():
            self.write(name, text)

    def show(self, file="model.yaml", line=1):
        """Puts the caret at the end of the line."""
        self.page.run(f"showText({json.dumps(file)}, {line})")
        self.page.keys("End")
        return self.page

    def saved(self, file="model.yaml"):
        self.page.run("project.saved()")
        return self.read(file)


class TextTest(TextCase):
    def test_the_text_and_the_selection_follow_each_other(self):
        page = self.open()
        page.click("#command-area-beside")
        page.click(".CodeMirror-line span", text="gate", across=0.05)
        page.until("state.selection === 'south.gate'")
        page.keys("ArrowUp", "ArrowUp")
        page.until("state.selection === 'south'")
        page.keys("Escape")
        page.run("state.select('south.surface')")
        page.until("textPane.file === 'types.yaml' && textPane.editor.getCursor().line === 5")
        page.keys("Ctrl+E")
        page.until("textPane.editor.hasFocus()")
        page.keys("ArrowUp")
        page.until("state.selection === 'south.level'")
        page.keys("Ctrl+P")
        page.type("alarm\n")
        page.click(".cm-def", text="high")
        page.until("state.selection === 'south.alarm'")
        page.reload()
        page.until("textPane.file")
        self.assertLessEqual({"model.yaml", "types.yaml", "alarm.clp"}, set(page.each(".file-tab")))

    def test_errors_come_and_go_as_one_types(self):
        page = self.open()
        for file, line, typed, cause in [("model.yaml", 4, "\nwet: raim * 2", "did you mean 'rain'"), ("alarm.clp", 1, "\n(defrul x)", "defrul"),
                                         ("gate.csv", 3, " * nothing", "nothing")]:
            self.show(file, line).type(typed)
            page.until(f"document.querySelector('.text-foot').textContent.includes({json.dumps(cause)}) && document.querySelector('.text-error')")
            self.assertEqual(page.each(".file-tab.faulty"), [file])
            page.keys(*["Ctrl+Z"] * page.run("project.done.length"))
            page.until("!document.querySelector('.text-error, .text-problem')")
            self.assertEqual(self.saved(file), FILES[file])
        page.keys("Ctrl+Shift+Z")
        self.assertNotEqual(self.saved("gate.csv"), FILES["gate.csv"])

    def test_a_resource_is_written_by_completion(self):
        self.open()
        page = self.show(line=4)
        for typed, first, key in [("\nstored: {un", "unit", "Tab"), ("m3/", "m3/s", None), ("d, form", "formula", "Enter"), ("sou", "south", "Tab"),
                                  (".su", "surface", "Enter"), (" * ra", "rain", "Tab")]:
            page.type(typed)
            page.until(f"document.querySelector('.CodeMirror-hint-active b')?.textContent === '{first}'")
            page.keys(*filter(None, [key]))
        page.keys("End")
        page.type("\ndeep: 2 m\n")
        added = "  stored: {unit: m3/d, formula: south.surface * rain}\n  deep: 2 m\n  \n"
        self.assertEqual(self.saved(), MODEL.replace("resources:\n", "resources:\n" + added, 1))
        page.until("state.outline.condition === 'sound' && state.outline.counts.resources === 9")

    def test_what_is_offered_where(self):
        page = self.open()
        south = "objects:\n  south:\n"
        for file, before, wanted in [
                ("model.yaml", "ti", ["time"]), ("model.yaml", "time: {start: 2020-01-01,\n  me", ["method"]),
                ("model.yaml", "method: ", ["euler", "adaptive"]),
                ("model.yaml", south + "    type: ", ["tank"]), ("model.yaml", south + "    flows_to: ", ["north", "south"]),
                ("model.yaml", south + "    resources:\n      ", ["level", "surface"]),
                ("model.yaml", south + "    resources:\n      x: 2 * lev", ["level"]),
                ("model.yaml", south + '    resources: {a: {range: [0, 1]}, x: {formula: "max(1, self.su', ["surface"]),
                ("model.yaml", south + "    resources:\n      x:\n        formula: >\n          a +\n          nor", ["north", "normal"]),
                ("model.yaml", "resources:\n  x: lev", []), ("model.yaml", "resources:\n  x: 1 # ra", []),
                ("model.yaml", "resources:\n  x: {about: ra", []),
                ("model.yaml", "resources:\n  x: 3 mm/", ["mm/d", "mm/h", "mm/yr"]), ("model.yaml", "resources:\n  x: {rules: [", ["alarm.clp"]),
                ("model.yaml", "include:\n- ", ["types.yaml"]), ("model.yaml", "set:\n  north.le", ["level"]),
                ("model.yaml", "processes:\n  p:\n    track:\n    - wait: 1d\n    - wai", ["wait"]),
                ("types.yaml", "types:\n  tank:\n    resources:\n      x: sur", ["surface"]),
                ("alarm.clp", "(lev", ["level"]), ("alarm.clp", "(a ?height) (at-m", ["at-most"]), ("alarm.clp", "(a ?height) (test ?h", ["?height"]),
                ("gate.csv", "surf", ["surface"])]:
            with self.subTest(before):
                offered = page.run(f"findCompletions(...{json.dumps([file, before, before])}).then(({{options}}) => options.map(({{name}}) => name))")
                self.assertEqual(offered[:3], wanted)

    def test_every_unit_that_is_offered_loads(self):
        units = " ".join(self.open().run("Object.values(COMMON_UNITS)")).split()
        self.write("units.yaml", MODEL.split("include")[0] + "resources:\n" + "".join(f"  x{i}: 1 {unit}\n" for i, unit in enumerate(units)))
        self.addCleanup((self.folder / "units.yaml").unlink)
        self.assertEqual(self.server.call("outline", model="units.yaml")["problems"], [])

    def test_what_ships_with_situ_or_is_in_another_encoding_is_only_shown(self):
        self.open()
        for encoding, shown in ("utf-16", "a,é"), ("cp1252", "a,\ufffd"):
            (self.folder / f"{encoding}.csv").write_bytes(content := "a,é\r\n".encode(encoding))
            self.show(f"{encoding}.csv").type("x")
            self.assertEqual(self.page.run("textPane.editor.getLine(0)"), shown)
            self.assertIn("not in UTF-8", self.page.run(f"project.edit([{{file: '{encoding}.csv', text: ''}}], 'Empty').catch(String)"))
            self.assertEqual((self.folder / f"{encoding}.csv").read_bytes(), content)
        page = self.show("situ:dam-triggers.clp")
        page.type("x")
        self.assertTrue(page.run("project.read('situ:dam-triggers.clp').then(text => text === textPane.editor.getValue())"))


class SavingTest(TextCase):
    def hold_requests(self):
        """The page's saves and looks wait until `release()`, as they would on a busy machine."""
        self.page.run("project.open.inTurn(() => new Promise(done => window.release = done)), 0")
        self.page.until("Boolean(window.release)")

    def test_every_other_byte_stays(self):
        odd = "\ufeff" + MODEL.replace("\n", "\r\n").replace("[types.yaml]\r\n", "[types.yaml]\n").replace("made up", "made up: é 𝛼")
        self.write("model.yaml", odd)
        self.open()
        self.show(line=4).type("\nx: 1")
        self.assertEqual(self.saved(), odd.replace("resources:\r\n", "resources:\r\n  x: 1\r\n", 1))

    def test_a_change_made_outside_appears_and_outlasts_undo(self):
        self.open()
        page = self.show()
        page.type(" # mine")
        self.write("model.yaml", self.saved().replace("north:", "east:"))
        page.until("textPane.editor.getValue().includes('east:') && describeItem('east')")
        page.keys(*["Ctrl+Z"] * page.run("project.done.length"))
        self.assertEqual(self.saved(), MODEL.replace("north:", "east:"))
        self.write("gate.csv", "level (m),gate (m3/s)\n< 1,0\n")  # which the page has not opened
        page.until("state.problems.some(({file}) => file === 'gate.csv')")

    def test_a_save_never_overwrites_a_change_made_outside(self):
        self.open()
        page = self.show()
        self.hold_requests()
        page.type(" # mine")
        self.write("model.yaml", MODEL + "# far away\n")
        page.run("release()")
        self.assertEqual(self.saved(), MODEL.replace("situ: 1", "situ: 1 # mine") + "# far away\n")

        page.run("window.release = null")
        self.hold_requests()
        page.type(" too")
        self.write("model.yaml", theirs := MODEL.replace("situ: 1", "situ: 1 # theirs"))
        page.run("release()")
        self.assertEqual(self.saved(), theirs)
        page.reload()
        page.click("#banner-saving button", text="Compare")
        self.assertEqual([text.splitlines()[0] for text in page.each(".versions pre")], ["situ: 1 # mine too", "situ: 1 # theirs"])
        page.click("dialog button", text="Keep mine")
        wait_until(lambda: "mine too" in self.saved())
        page.click("#command-undo")
        self.assertEqual(self.saved(), theirs)

    def test_an_edit_that_was_made_from_an_older_file_is_refused(self):
        page = self.open()
        edits = self.server.call("edit_set", path="rain", kind="resource", typed="4 mm/d")["edits"]
        self.write("model.yaml", MODEL + "# theirs\n")
        page.run("project.look()")
        self.assertRegex(page.run(f"project.edit({json.dumps(edits)}, 'Set').catch(error => error.message)"), "has changed meanwhile")
        self.assertEqual(self.saved(), MODEL + "# theirs\n")

    def test_closing_the_tab_loses_no_edit(self):
        self.open()
        page = self.show()
        self.hold_requests()
        page.type(" # last words")
        self.assertEqual(self.read("model.yaml"), MODEL)
        page.go_blank()
        wait_until(lambda: "last words" in self.read("model.yaml"))
        self.assertEqual(self.open().run("project.open.unsaved().length + Object.keys(localStorage).filter(key => key.includes('draft')).length"), 0)

    def test_killing_the_server_loses_no_edit(self):
        self.open()
        page = self.show()
        page.type(" # before")
        self.saved()
        self.server.kill()
        page.type(" and after")
        page.until("document.querySelector('#banner-saving')?.textContent.includes('The server has stopped')")
        page.go_blank()
        self.assertEqual([event for event in page.complaints() if event["method"] != "Log.entryAdded"], [])
        type(self).server = Server(self.folder, port=self.server.port)
        self.open()
        self.assertEqual(self.saved(), MODEL.replace("situ: 1", "situ: 1 # before and after"))

    def test_two_tabs_keep_their_own_drafts_and_none_holds_a_password(self):
        page = self.open()
        keep = "server.tab = '%s', project.open.keepDraft(%s)"
        for tab, text in ("one", "# first\n" + MODEL), ("two", MODEL + "# last\n"), ("three", MODEL + "# postgresql://u:hidden@host/d\n"):
            page.run(keep % (tab, json.dumps({"file": "model.yaml", "text": text, "base": MODEL})))
        self.assertNotIn("hidden", page.run("JSON.stringify(localStorage)"))
        self.assertEqual(page.run("project.open.unkept.delete('model.yaml')"), True)  # for which the tab would ask before it closes
        self.open()
        self.assertEqual(self.saved(), f"# first\n{MODEL}# last\n")

    def test_a_file_that_cannot_be_saved_holds_up_no_other(self):
        page = self.open()
        page.run("project.open.open('folder/new.txt')")
        self.write("folder", "is a file now")
        page.run("project.edit([{file: 'folder/new.txt', text: 'x'}, {file: 'other.txt', text: 'y'}], 'Add')")
        self.assertEqual(self.saved("other.txt"), "y")
        page.click("#banner-saving button", text="Give it up")
        page.until("!document.querySelector('#banner-saving')")


class PageSafetyTest(TextCase):
    def test_a_models_text_is_only_text(self):
        markup = "<img src=x onerror=alert(1)><script>alert(2)</script>"
        self.write("model.yaml", MODEL.replace("  rain: 3 mm/d", f"  rain: {{value: 3 mm/d, about: '{markup}'}}") + f"name: '{markup}'\n")
        self.write(named := "<img src=x onerror=alert(3)>.csv", markup)
        page = self.open()
        page.run("state.select('rain')")
        page.until(f"document.querySelector('#pane-inspector').textContent.includes({json.dumps(markup)})")
        self.show(named)
        self.show(line=4).type("\nx: ra")
        page.until(f"document.querySelector('.CodeMirror-hints')?.textContent.includes({json.dumps(markup)})")
        self.write("types.yaml", f"'{markup}': 1\n")
        page.until("state.problems.some(({text}) => text.includes('<img'))")
        self.assertEqual(page.each("img, script:not([src])"), [])
        self.assertEqual(page.complaints(), [])
        page.run("document.body.append(html('script', {}, 'window.hasRun = true'))")
        self.assertIsNone(page.run("window.hasRun"))
        self.assertIn("Content Security Policy", str(page.complaints()))

    def test_the_page_asks_before_it_loads_a_module(self):
        self.write("m.c", '#include <situ/module.h>\nstatic const situ_port out[] = {{.name = "x"}, {0}};\n'
                          "static int step(situ_call *call) { return call->out[0] = 1, SITU_OK; }\nSITU_MODULE(.outputs = out, .step = step);\n")
        self.write("model.yaml", MODEL.replace("resources:\n", "resources:\n  x: {module: m.c}\n", 1))
        page = self.open()
        page.click("#banner-trust button")
        self.assertIn("SITU_MODULE", page.until("document.querySelector('.module-text')?.textContent"))
        page.keys("Enter", "Escape")
        page.run("loadOutline()")
        self.assertEqual(page.run("state.outline.condition"), "partial")
        page.click("#banner-trust button")
        page.click("dialog button", text="Trust and load")
        page.until("state.outline.condition === 'sound' && !document.querySelector('#banner-trust')")

    def test_without_the_token_the_page_says_what_to_do(self):
        self.page.visit(self.server.address.replace(self.server.token, "0" * 32))
        self.assertIn("open the whole address", self.page.one("#cover"))
        self.assertIn("403", str(self.page.complaints()))
        self.page.go_blank()


if __name__ == "__main__":
    unittest.main()
