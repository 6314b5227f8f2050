"""The calls that edit a model: what they write, what they leave, and what they refuse."""
import unittest

from serving import CallError, WorkbenchTest

HEAD = "situ: 1\ntime: {start: 2030-01-01, end: 2030-01-05}\n"

# OLD stands wherever the name is that of the thing renamed. Each other use of that word is something else.
POND = HEAD + """\
include: more.yaml
record: ["OLD.*", "*.spill", mill.pond]
set: {OLD.depth: 2 m}
choose: {OLD: deep}
vary: {OLD.depth: [1, 3]}
types:
  gauge: {resources: {seen: {unit: m, formula: OLD.depth}}}
  spare: {resources: {seen: {is: OLD.depth}}}
objects:
  OLD:   # the pond's own comment
    resources: {depth: 1 m, spill: {unit: m, formula: 'OLD.depth - self.depth'}}
    one_of:
      deep: {}
      wide: {resources: {bank: {unit: m, formula: "2 * OLD.depth"}}}
  mill:
    resources:
      pond: 3 m
      twice: {unit: m, formula: pond * 2}
  weir: {type: gauge, flows_to: OLD}
charts:
  Of the pond: {show: [OLD.spill], limits: {top: OLD.depth}}
criteria:
  peak: {value: highest(OLD.spill), about: of the pond}
"""
MORE = """\
resources:
  far:
    unit: m
    formula: >
      max(OLD.depth,
          mill.pond)
  gate: {unit: m, decide: gate.csv}
  ruled: {rules: gate.clp}
observations:
  level: {of: OLD.spill, data: {file: level.csv, column: pond}}
"""
GATE = "OLD.depth [m],gate [m]\n< 1,0\n>= 1,OLD.depth\n"
RULES = '; (value "pond.depth")\n(defrule open "the pond" => (assert (ruled (value "OLD.depth as m"))))\n'

WELLS = HEAD + """\
types:
  well: {resources: {OLD: {unit: m3/h, value: 1}, half: {unit: m3/h, formula: OLD / 2}}}
  unused: {type: well, resources: {OLD: 5}}
resources:
  d: 7 m3/h
  total: {unit: m3/h, formula: "sum(wells, OLD + self.d) + d + 2 m3 / 1 d"}
  alias: {is: wells.a.OLD}
objects:
  wells: {objects: {a: {type: well, resources: {OLD: 3}}, b: {type: well}}}
"""


class EditTest(WorkbenchTest):
    files = {"model.yaml": HEAD}

    def edit(self, call, /, **arguments):
        answer = self.server.call(call, **arguments)
        for edit in answer["edits"]:
            self.write(edit["file"], edit["text"])
        return answer

    def check(self, before, after, call, /, **arguments):
        self.write("model.yaml", HEAD + before)
        answer = self.edit(call, **arguments)
        self.assertEqual(self.read("model.yaml"), HEAD + after)
        return answer

    def refused(self, text, cause, call, /, **arguments):
        self.write("model.yaml", HEAD + text)
        with self.assertRaisesRegex(CallError, cause):
            self.server.call(call, **arguments)

    def check_rename(self, files, old, path, name):
        for file, text in files.items():
            self.write(file, text.replace("OLD", old))
        self.situ("check", "model.yaml")
        self.edit("edit_rename", path=path, name=name)
        for file, text in files.items():
            self.assertEqual(self.read(file), text.replace("OLD", name))

    def test_a_percentage_over_a_plain_number_keeps_its_scale(self):
        self.write("model.yaml", HEAD + "resources:\n  share: 0.3\n")
        self.edit("edit_set", path="share", typed="40 %")
        self.situ("run", "model.yaml", "-o", "share.gpkg")
        self.assertIn(",share,0.4,", self.situ("export", "share.gpkg", "share"))

    def test_yaml_is_changed_by_keys(self):
        changes = [{"op": "set", "path": ["a", 1], "value": "f(x, y)"}, {"op": "delete", "path": ["b"]},
                   {"op": "rename", "path": ["a"], "value": "c"}]
        self.check("a: [1, 2]  # é\nb: 3\n", 'c: [1, "f(x, y)"]  # é\n', "edit_yaml", file="model.yaml", changes=changes)
        self.refused("", "ships with Situ", "edit_yaml", file="situ:pool", changes=changes)
        self.refused("", "project's folder", "edit_yaml", file="../model.yaml", changes=changes)

    def test_an_object_is_renamed_in_every_file_and_alternative(self):
        self.write("level.csv", "date,pond\n2030-01-01,1\n2030-01-02,2\n")
        self.check_rename({"model.yaml": POND, "more.yaml": MORE, "gate.csv": GATE, "gate.clp": RULES}, "pond", "pond", "пруд")

    def test_a_resource_of_a_type_is_renamed_in_all_its_objects(self):
        self.check_rename({"model.yaml": WELLS}, "d", "wells.b.d", "draw")

    def test_a_table_is_renamed_only_in_its_inputs_and_outputs(self):
        model = HEAD + "resources: {level: 9 m}\nobjects: {a: {resources: {OLD: 1 m, gate: {unit: m, decide: {file: gate.csv}}}}}\n"
        table = 'By level\n# the level counts\nrule,about,OLD (m),gate\nlevel,é: level is low, < 2,0\nhigh,,>= 2,"max(OLD, 1 m)"\n'
        self.check_rename({"model.yaml": model, "gate.csv": table}, "level", "a.level", "depth")

    def test_a_rename_does_not_leave_a_table_reading_something_else(self):
        text = "resources: {level: 9 m}\nobjects: {a: {resources: {level: 1 m, gate: {unit: m, decide: %s}}}}\n"
        self.write("gate.csv", "Level,gate\n-,0\n")
        self.refused(text % "gate.csv", "'a.gate' would then read something else", "edit_rename", path="a.level", name="depth")
        self.refused("resources: {level: 9 m}\nobjects: {a: {one_of: {p: {}, q: {resources: {gate: {decide: gate.csv}}}}}}\n",
                     "would then be refused", "edit_rename", path="level", name="depth")
        (self.folder / "gate.csv").write_bytes("rule,gate\ncafé,2 * level\n".encode("cp1252"))
        self.refused(text % "{file: gate.csv, encoding: CP1252}", "gate.csv:2: .*UTF-8", "edit_rename", path="a.level", name="depth")

    def test_an_edit_is_refused_whole_if_one_of_its_files_is_read_only(self):
        self.write("fixed.yaml", "resources: {y: {formula: x}}\n")
        (self.folder / "fixed.yaml").chmod(0o444)
        self.refused("include: fixed.yaml\nresources: {x: 1}\n", "'fixed.yaml': .*read-only", "edit_rename", path="x", name="z")
        edit = {"file": "fixed.yaml", "text": "", "version": self.server.call("file_read", file="fixed.yaml")["version"]}
        self.assertRaisesRegex(CallError, "read-only", self.server.call, "file_save", files=[edit])

    def test_ports_keep_their_names(self):
        self.write("a.clp", "(defrule copy (level ?h) => (assert (out ?h)))\n")
        text = "resources:\n  level: 2\n  out: {rules: a.clp, inputs: [level]}\n"
        self.check(text, "resources:\n  depth: 2\n  out: {rules: a.clp, inputs: {level: depth}}\n", "edit_rename", path="level", name="depth")
        self.check(text, "resources:\n  level: 2\n  copy: {rules: a.clp, inputs: [level], outputs: {out: copy}}\n",
                   "edit_rename", path="out", name="copy")

    def test_a_rename_that_cannot_be_right_is_refused(self):
        self.write("towns.csv", "town,people\nUpton,4\n")
        self.write("a.clp", '(defrule r => (assert (z (value-of (self) "x"))))\n')
        nested = "resources: {x: 1, y: 2}\nobjects: {a: {resources: {u: 3, v: {formula: x + y + u}}}}\n"
        towns = "types: {t: {resources: {people: 0}}}\nobjects: {towns: {each: {type: t, file: towns.csv, name: town}}}\n"
        tank = ("include: situ:pool\nobjects:\n  weather: {resources: {rain_and_melt: 1 mm/d, evaporation: 1 mm/d}}\n"
                "  pond: {type: tank, resources: {capacity: 1, surface: 1}}\n")
        shared = "types: {t: {resources: {v: {formula: x}}}}\nresources: {x: 1}\nobjects: {a: {type: t}, b: {type: t, resources: {x: 2}}}\n"
        for text, path, name, cause in [
            (nested, "x", "y", "has a 'y' already"), (nested, "x", "2x", "cannot be a name"), (nested, "x", "start", "meaning of its own"),
            (nested, "x", "u", "model.yaml:4 would mean something else"), (nested, "a.u", "y", "model.yaml:4 would mean something else"),
            (towns, "towns.Upton", "Downton", "'each'"), (towns, "towns.Upton.people", "folk", "column in towns.csv"),
            (tank, "pond.capacity", "size", "part of the library"), (tank, "weather", "sky", "library finds it by that name"),
            (shared, "x", "z", "also stands for 'b.x'"), ("resources: {x: 1, z: {rules: a.clp}}\n", "x", "w", "a.clp:1"),
            ("resources: {x: 1, y: {formula: x +}}\n", "x", "w", "has a mistake"),
        ]:
            with self.subTest(path=path, name=name):
                self.refused(text, cause, "edit_rename", path=path, name=name)

    def test_what_is_typed_becomes_a_value_a_formula_or_an_initial(self):
        text = "resources:\n  a: 2 km2  # kept\n  b: 3 km2\n  s: {unit: km2, initial: 1, rate: 0}\n"
        for path, typed, old, new in [("a", "5 km2", "2 km2", "5 km2"), ("a", "5 ha", "2 km2", "{unit: km2, value: 5 ha}"),
                                      ("a", "5 kg", "2 km2", "5 kg"), ("s", "4", "initial: 1", "initial: 4"),
                                      ("a", "b / 2", "2 km2", "{unit: km2, value: b / 2}"), ("a", "s / 2", "2 km2", "{unit: km2, formula: s / 2}")]:
            self.check(text, text.replace(old, new), "edit_set", path=path, typed=typed)
        self.check(text, text.replace("initial: 1, rate: 0", "value: 3"), "edit_set", path="s", changes=[{"keys": ["value"], "value": "3"}])

    def test_a_value_goes_where_it_counts(self):
        text = "types:\n  t: {resources: {x: 1, y: 2}}\nobjects:\n  a:\n    type: t\n    resources: {x: 5}\n"
        self.check(text, text.replace("x: 5", "x: 5, y: 3"), "edit_set", path="a.y", typed="3")
        self.check(text, text.replace("x: 1", "x: 3").replace("    resources: {x: 5}\n", ""), "edit_set", path="a.x", typed="3", scope="type")
        self.check(text + "set: {a.x: 7}\n", text + "set: {a.x: 3}\n", "edit_set", path="a.x", typed="3")
        text = "objects:\n  a:\n    one_of:\n      p: {resources: {x: 1}}\n      q: {resources: {x: 2}}\n"
        self.check(text, text.replace("x: 2", "x: 3"), "edit_set", path="a.x", typed="3", choices=["a=q"])
        text = "objects:\n  a:\n    resources: {x: 1}\n    one_of: {p: {}, q: {}}\n"
        self.check(text, text.replace("q: {}", "q: {resources: {x: 3}}"), "edit_set", path="a.x", typed="3", choices=["a=q"], scope="alternative")
        text = "objects:\n  g:\n    each: {count: 2, type: {resources: {x: 1}}}\n"
        self.check(text, text + "    objects:\n      n2:\n        resources:\n          x: 3\n", "edit_set", path="g.n2.x", typed="3")
        self.write("part.yaml", "resources: {x: 1}\n")
        self.check("include: part.yaml\n", "include: part.yaml\n", "edit_set", path="x", typed="3")
        self.assertEqual(self.read("part.yaml"), "resources: {x: 3}\n")

    def test_a_part_brings_its_include_and_says_what_it_needs(self):
        form = self.check("", "include: [situ:pool]\nobjects:\n  pond:\n    type: tank\n    resources:\n      capacity: 5 ML\n",
                          "edit_add", parent="", kind="object", name="pond", body={"type": "tank"}, include="situ:pool",
                          typed={"capacity": "5 ML"})["form"]
        self.assertEqual([field["name"] for field in form["fields"] if field["needed"]], ["surface", "rain_rate", "evaporation_rate"])

    def test_adding_tells_what_would_read_the_new_thing_in_place_of_another(self):
        self.write("model.yaml", HEAD + "resources: {x: 1, z: {formula: x}}\nobjects: {a: {resources: {y: {formula: x + w}}}}\n")
        for name, readers in ("x", ["a.y"]), ("z", []), ("w", []):
            answer = self.server.call("edit_add", parent="a", kind="resource", name=name, body="3")
            self.assertEqual([reader["path"] for reader in answer["readers"]], readers)

    def test_links(self):
        text = "objects:\n  a: {}\n  g: {objects: {b: {}, c: {}}}\n"
        self.check(text, text.replace("b: {}", "b: {flows_to: c}"), "edit_link", path="g.b", to="g.c")
        self.check(text.replace("a: {}", "a: {flows_to: g}"), text.replace("a: {}", "a: {flows_to: g.c}"), "edit_link", path="a", to="g.c")
        text = "types: {t: {flows_to: b}}\nobjects: {a: {type: t}, b: {}}\n"
        self.check(text, text.replace("type: t", "type: t, flows_to: null"), "edit_link", path="a")
        self.refused("include: situ:source\nobjects: {a: {type: source}, b: {type: source}}\n", "water", "edit_link", path="a", to="b")

    def test_deleting_takes_links_along_and_tells_what_reads_it(self):
        rest = "  c: {resources: {y: {formula: b.x}}}\n"
        answer = self.check("objects:\n  a: {flows_to: b}\n  b: {resources: {x: 1, z: {formula: b.x}}}\n" + rest, "objects:\n  a: {}\n" + rest,
                            "edit_remove", path="b")
        self.assertEqual(answer["readers"], [{"path": "c.y", "file": "model.yaml", "line": 6}])
        self.refused("types: {t: {resources: {x: 1}}}\nobjects: {a: {type: t}}\n", "comes from its type", "edit_remove", path="a.x")

    def test_deleting_from_one_alternative_keeps_the_links_of_another(self):
        own = "{objects: {a: {flows_to: b}, b: {}}}"
        text = "objects:\n  s:\n    objects: {c: {flows_to: b}}\n    one_of:\n      p: %s\n      q: %s\n"
        answer = self.check(text % (own, own), text % ("{objects: {a: {}}}", own), "edit_remove", path="s.b", choices=["s=p"])
        self.assertEqual([reader["path"] for reader in answer["readers"]], ["s.c"])


if __name__ == "__main__":
    unittest.main()
