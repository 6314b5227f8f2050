"""Every call of the page, with arguments that are missing, of a wrong type, or outside the project."""
import json
import random
import unittest

from serving import WorkbenchTest

MODEL = """\
situ: 1
time: {start: 2030-01-01, end: 2030-01-03}
objects: {a: {geometry: POINT (1 1), resources: {x: 1 m, y: {decide: y.csv}}, one_of: {p: {}, q: {}}}, b: {}}
criteria: {c: {value: a.y, better: lower}}
"""
SECRET = "private_words"
SOUND = {"answers": [], "body": "1", "bytes": "", "changes": [{"op": "set", "path": ["k"], "keys": ["value"], "value": "2"}], "choices": ["a=q"],
         "count": 5, "depth": 1, "example": "pond", "file": "y.csv", "files": ["y.csv"], "first": 0, "folder": "y.csv", "index": 0, "keys": {"k": 1},
         "kind": "resource", "model": "model.yaml", "name": "z", "objects": ["a"], "parent": "a", "path": "a.x", "paths": ["a.y"], "process": "a.y",
         "record": [], "scope": "a", "section": "resources", "separator": ",", "settings": [], "spec": {"value": "1"}, "text": "", "texts": [""],
         "time": 1893456000000, "to": "b", "typed": {}, "value": "1", "written": "a.", "x": 1, "y": 1}
WRONG = [None, "", "é[", -1, 1e300, [], [None, [1], {}, ""], {}, {"": None}]
ROUNDS = 6


class ArgumentsTest(WorkbenchTest):
    files = {"model.yaml": MODEL, "y.csv": "x,y\n-,1\n"}

    def calls(self):
        return self.server.call("server")["places"]

    def sound(self):
        return {**SOUND, "run": self.server.call("run_whole")["id"]}

    def test_no_call_crashes(self):
        chance = random.Random(1)
        for name in self.calls():
            sound = self.sound()
            spoilt = [{**sound, **{key: chance.choice(WRONG) for key in chance.sample(list(sound), 6)}} for _ in range(ROUNDS)]
            for arguments in {"model": None}, sound, *spoilt:
                reply = self.server.lines(name, **arguments)[-1]
                self.assertIn("messages", reply, f"{name} lost its worker with {arguments}: {reply}")

    def test_no_call_reaches_outside_the_project(self):
        self.write("../outside/model.yaml", MODEL + f"name: {SECRET}\nresources: {{{SECRET}: 1}}\n")
        self.write("../outside/y.csv", f"x,y,about\n-,1,{SECRET}\n")
        outside = self.folder.with_name("outside")
        before = {file: file.read_bytes() for file in outside.iterdir()}
        for name in self.calls():
            for file in "y.csv", "new.html":
                path = f"../outside/{file}"
                files = {"file": path, "files": [path], "folder": path, "answerFile": path, "spec": {"data": {"file": path, "column": "y"}}}
                for wrong in files, {"model": "../outside/model.yaml", "kind": "compare"}:
                    self.assertNotIn(SECRET, json.dumps(self.server.lines(name, **{**SOUND, "run": 1, **wrong})), name)
        self.assertEqual({file: file.read_bytes() for file in outside.iterdir()}, before)


if __name__ == "__main__":
    unittest.main()
