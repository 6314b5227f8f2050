"""The server's promises of safety, through its calls. All that lies "outside" is the test's own, beside the project."""
import json
import os
import socket
import sqlite3
import stat
import subprocess
import unittest
from contextlib import closing
from pathlib import Path

from serving import CallError, Server, WorkbenchTest, situ, wait_until

HEAD = "situ: 1\ntime: {start: 2020-01-01, end: 2020-01-04}\n"
SOUND = HEAD + "resources: {x: 1 m}\n"
SECRET = "private_words"


def module(step, start=""):
    return f"""#include <signal.h>
#include <stdio.h>
#include <situ/module.h>
static const situ_port outputs[] = {{{{.name = "x"}}, {{0}}}};
static int step(situ_call *call) {{ call->out[0] = 1; {step}; return SITU_OK; }}
__attribute__((constructor)) static void start(void) {{ {start}; }}
SITU_MODULE(.outputs = outputs, .step = step);
"""


def workers(server):
    return Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text().split()


class ServerTest(WorkbenchTest):
    files = {"model.yaml": SOUND}

    def load(self, text):
        """The whole reply to an outline."""
        self.write("trial.yaml", HEAD + text)
        return self.server.lines("outline", model="trial.yaml")[-1]

    def save(self, file, text, version=None):
        return self.server.call("file_save", files=[{"file": file, "text": text, "version": version}])


class GateTest(ServerTest):
    def status(self, method="POST", path="/api/file_save", **headers):
        body = json.dumps({"files": [{"file": "made.txt", "text": "", "version": None}]}).encode()
        with self.server.request(method, path, body if method == "POST" else None, **headers) as response:
            return response.status

    def test_it_listens_on_loopback_only(self):
        rows = [line.split() for name in ("tcp", "tcp6") if Path(f"/proc/net/{name}").exists()
                for line in Path(f"/proc/net/{name}").read_text().splitlines()]
        listening = [row[1] for row in rows if row[1].endswith(f":{self.server.port:04X}") and row[3] == "0A"]
        self.assertEqual(listening, [f"0100007F:{self.server.port:04X}"])

    def test_token_host_and_origin_must_all_be_right(self):
        port, token = self.server.port, self.server.token
        wrong = [{"Situ_Token": value} for value in (None, "", token[:-1], token + "0", token[:-1] + "x")]
        wrong += [{"Origin": value} for value in (None, "null", "http://site.invalid", f"http://127.0.0.1:{port + 1}", f"https://127.0.0.1:{port}")]
        wrong += [{"Host": host, "Origin": f"http://{host}"} for host in (f"site.invalid:{port}", "127.0.0.1", f"127.0.0.1:{port}.invalid")]
        for headers in wrong:
            with self.subTest(headers):
                self.assertEqual(self.status(**headers), 403)
                self.assertFalse((self.folder / "made.txt").exists())
        self.assertEqual(self.status(Host=f"localhost:{port}", Origin=f"http://localhost:{port}"), 200)
        self.assertTrue((self.folder / "made.txt").exists())

    def test_only_the_static_page_is_open(self):
        for path in "/model.yaml", "/../model.yaml", "/page.js%00", "/page.js/../model.yaml", "/api/file_list":
            self.assertEqual(self.status("GET", path, Situ_Token=None), 403, path)
            self.assertEqual(self.status("GET", path), 404, path)
        self.assertEqual(self.status("POST", "/api/file_list%00x"), 404)
        self.assertEqual(self.status("OPTIONS", Situ_Token=None), 403)
        with self.server.request("GET", "/", Situ_Token=None, Origin=None) as response:
            self.assertNotIn(self.server.token, response.read().decode())
            self.assertRegex(response.headers["Content-Security-Policy"], "default-src 'none'.*frame-ancestors 'none'")
            self.assertNotIn("unsafe", response.headers["Content-Security-Policy"])

    def test_bad_requests_are_refused(self):
        with self.server.request("POST", "/api/file_save", Content_Length=str((64 << 20) + 1)) as response:
            self.assertEqual(response.status, 413)
        for name in "file_read", "outline":
            for body in b"", b"[]", b'{"file": "\xff"}', b"[" * 100_000:
                with self.server.request("POST", f"/api/{name}", body) as response:
                    self.assertIn("takes a JSON object", json.loads(response.read())["error"])
        with open(self.folder / "large.csv", "wb") as large:
            large.truncate((16 << 20) + 1)
        self.assertRaisesRegex(CallError, "limit of 16 MiB", self.server.call, "file_read", file="large.csv")
        self.assertRaisesRegex(CallError, "not the digest", self.server.call, "trust", digest="../" + "0" * 61)

    def test_the_browser_is_not_told_the_token_on_a_command_line(self):
        self.write("bin/xdg-open", '#!/bin/sh\necho "$1" > given.tmp && mv given.tmp given\n')
        (self.folder / "bin/xdg-open").chmod(0o755)
        with subprocess.Popen([situ(), "serve", "--port", "0"], cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True,
                              env={**os.environ, "PATH": f"{self.folder}/bin:{os.environ['PATH']}"}) as other:
            self.addCleanup(other.kill)
            address = other.stdout.readline().strip()
            wait_until((self.folder / "given").exists)
            page = Path(self.read("given").strip())
            self.assertIn(f"url={address}", page.read_text())
            self.assertEqual(stat.S_IMODE(page.parent.stat().st_mode), 0o700)
            self.assertNotIn(self.server.token, address)
            other.terminate()
        self.assertEqual((other.returncode, page.exists()), (0, False))

    def test_a_port_that_is_taken_and_a_model_that_is_missing_are_named(self):
        for words, status, text in (["--port", str(self.server.port)], 1, "give another with --port"), (["none.yaml"], 2, "cannot open none.yaml"):
            done = subprocess.run([situ(), "serve", "--no-browser", *words], cwd=self.folder, capture_output=True, text=True, timeout=60)
            self.assertEqual((done.returncode, done.stdout), (status, ""))
            self.assertIn(text, done.stderr)


class FolderTest(ServerTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.outside = cls.folder.with_name("project2")
        grid = "ncols 1\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 10\n7\n"
        for name, text in {"a.csv": f"time,{SECRET}\n2020-01-01,1\n", "a.yaml": f"{SECRET}: 1\n", "a.clp": f"({SECRET}", "a.c": SECRET, "a.asc": grid,
                           "a.prj": SECRET, "a.geojson": SECRET, f"{SECRET}.nc": ""}.items():
            cls.write(f"../project2/{name}", text)
        cls.write(".hidden/a.csv", SECRET)
        cls.write("grid.asc", grid)
        with closing(sqlite3.connect(cls.outside / "a.sqlite")) as database:
            database.executescript(f"CREATE TABLE t (name); INSERT INTO t VALUES ('{SECRET}')")
        cls.write("own.csv", "name,WKT\na,POINT (1 1)\n")
        subprocess.run(["ogr2ogr", "-a_srs", "EPSG:4326", "own.gpkg", "own.csv"], cwd=cls.folder, check=True)
        with closing(sqlite3.connect(cls.folder / "own.gpkg")) as database:  # its layer takes its names from a file outside
            database.executescript(f"""CREATE VIEW v AS SELECT ROWNO AS fid, geom, COL002 AS name FROM own, t;
                UPDATE gpkg_contents SET table_name = 'v'; UPDATE gpkg_geometry_columns SET table_name = 'v';
                PRAGMA writable_schema = 1; INSERT INTO sqlite_master VALUES ('table', 't', 't', 0,
                'CREATE VIRTUAL TABLE t USING VirtualText(''{cls.outside}/a.csv'', ''UTF-8'', 0, POINT, DOUBLEQUOTE, '','')')""")
        for link, target in {"link.csv": "a.csv", "linked": "", "broken.csv": "new.csv", "grid.prj": "a.prj"}.items():
            (cls.folder / link).symlink_to(cls.outside / target)
        cls.before = {file: file.read_bytes() for file in cls.outside.iterdir()}

    environment = {"SPATIALITE_SECURITY": "relaxed"}

    def tearDown(self):
        self.assertEqual({file: file.read_bytes() for file in self.outside.iterdir()}, self.before)

    def test_the_page_reaches_no_file_outside(self):
        for file in ("../project2/a.csv", f"{self.outside}/a.csv", "link.csv", "linked/a.csv", "linked/new/new.csv", "broken.csv", ".hidden/a.csv",
                     "linked/../project2/a.csv", "new/../../project2/new.csv", ".git/hooks/pre-commit", "model.yaml\0", "",
                     f"situ:{'../' * 30}{self.outside}/a.csv"):
            with self.subTest(file):
                self.assertRaises(CallError, self.server.call, "file_read", file=file)
                self.assertRaises(CallError, self.save, file, "new")
                self.assertRaises(CallError, self.save, file, None)
        self.assertFalse({"link.csv", "linked/a.csv", ".hidden/a.csv"} & set(self.server.call("file_list")["files"]))

    def test_what_ships_with_situ_is_read_but_not_written(self):
        shipped = self.server.call("file_read", file="situ:dam-triggers.clp")
        self.assertIn("defrule", shipped["text"])
        self.assertRaisesRegex(CallError, "ships with Situ", self.save, "situ:dam-triggers.clp", shipped["text"], shipped["version"])

    def test_a_model_reads_no_file_outside(self):
        each = "objects: {all: {each: {type: {}, name: name, %s}}}\n"
        raster = "crs: local\nrasters: {r: {file: %s, crs: local}}\ngeometry: POINT (5 5)\nresources: {x: r(self)}\n"
        for text in ["include: [../project2/a.yaml]", f"include: ['situ:{'../' * 30}{self.outside}/a.yaml']",
                     *(f"resources: {{x: {{data: {{file: {file}, column: y}}}}}}" for file in ("link.csv", ".hidden/a.csv", self.outside / "a.csv")),
                     "resources: {x: {rules: linked/a.clp}}", "resources: {x: {module: linked/a.c}}", "resources: {x: {decide: link.csv}}",
                     each % "file: linked/a.geojson", raster % "linked/a.asc", raster % "grid.asc",
                     "sources: {s: ../project2/a.sqlite}\n" + each % "source: s, query: SELECT name FROM t"]:
            with self.subTest(text):
                reply = json.dumps(self.load(text))
                self.assertIn("keeps to the project's folder", reply)
                self.assertNotIn(SECRET, reply)
        self.assertNotIn(SECRET, json.dumps(self.load("geometry: POINT (5 5)\nresources: {x: {data: {file: linked/*.nc, variable: v}}}")))
        self.assertTrue(self.load(each % "file: own.gpkg")["answer"]["problems"])
        self.assertNotIn(SECRET, json.dumps(self.server.call("outline_find", model="trial.yaml", text="")))
        for name in "outline", "run_start":
            reply = json.dumps(self.server.lines(name, model="../project2/a.yaml"))
            self.assertIn("keeps to the project's folder", reply)
            self.assertNotIn(SECRET, reply)

    def test_queries_and_rules_reach_no_file(self):
        queried = 'sources: {s: own.gpkg}\nobjects: {all: {each: {type: {}, name: name, source: s, query: "%s"}}}'
        for query in (f"ATTACH '{self.outside}/a.sqlite' AS a", f"VACUUM INTO '{self.outside}/copy'", "SELECT COL002 AS name, ST_X(NULL) FROM t",
                      f"SELECT CAST(BlobFromFile('{self.outside}/a.csv') AS text) AS name", f"SELECT BlobToFile(x'00', '{self.outside}/b') AS name",
                      f"SELECT Zipfile_NumDBF('{self.outside}/a.csv') IS NULL AS name"):
            with self.subTest(query):
                reply = self.load(queried % query)
                self.assertEqual(reply["answer"]["problems"][0]["severity"], "error")
                self.assertNotIn(SECRET, json.dumps(reply))
        self.assertEqual(self.load(queried % "SELECT ST_X(MakePoint(1, 2)) AS name")["answer"]["problems"], [])
        for call in f'open "{self.outside}/b" f "w"', f'load-facts "{self.outside}/a.csv"', f'system "touch {self.outside}/b"':
            with self.subTest(call):
                self.write("r.clp", f"(defrule r => ({call}) (assert (x 1)))")
                self.assertIn(f"'{call.split()[0]}'", self.load("resources: {x: {rules: r.clp}}")["answer"]["problems"][0]["text"])

    def test_a_save_writes_only_over_the_version_that_was_read(self):
        first = self.save("deep/a.txt", "one")["versions"]["deep/a.txt"]
        self.assertEqual(self.save("deep/a.txt", "two")["changed"], ["deep/a.txt"])
        self.write("deep/a.txt", "six")
        both = [{"file": "b.txt", "text": "b", "version": None}, {"file": "deep/a.txt", "text": None, "version": first}]
        self.assertEqual(self.server.call("file_save", files=both, closing=True)["changed"], ["deep/a.txt"])
        self.assertEqual((self.read("deep/a.txt"), (self.folder / "b.txt").exists()), ("six", False))

    def test_a_save_keeps_a_link_and_permissions(self):
        self.write("private.txt", "one")
        (self.folder / "private.txt").chmod(0o660)
        group = 1 if os.geteuid() == 0 else max(os.getgroups(), default=os.getegid())
        os.chown(self.folder / "private.txt", -1, group)
        (self.folder / "alias.txt").symlink_to("private.txt")
        self.save("alias.txt", "two", self.server.call("file_read", file="alias.txt")["version"])
        self.assertEqual((self.read("private.txt"), stat.S_IMODE((self.folder / "private.txt").stat().st_mode)), ("two", 0o660))
        self.assertEqual((self.folder / "private.txt").stat().st_gid, group)


class TrustTest(ServerTest):
    def test_a_module_is_neither_compiled_nor_loaded_until_it_is_trusted(self):
        self.write("cc", '#!/bin/sh\necho >> "%s/compiled"\nexec cc "$@"\n' % self.folder)
        (self.folder / "cc").chmod(0o755)
        self.server.close()
        type(self).server = Server(self.folder, CC=str(self.folder / "cc"), XDG_CACHE_HOME=str(self.folder.parent / "cache"))
        self.write("m.c", module("", 'fclose(fopen("loaded", "w"))'))
        (question,) = set(self.load("resources: {x: {module: m.c}}")["untrusted"])
        self.assertRaisesRegex(CallError, "until you trust it", self.server.call, "run_start", model="trial.yaml")
        self.assertEqual([name for name in ("compiled", "loaded") if (self.folder / name).exists()], [])
        self.server.call("trust", digest=question.split()[0])
        self.assertEqual(self.load("resources: {x: {module: m.c}}")["answer"]["outline"]["condition"], "sound")
        self.assertTrue((self.folder / "compiled").exists() and (self.folder / "loaded").exists())
        self.write("m.c", module("call->out[0] = 2"))
        self.assertNotIn(question, self.load("resources: {x: {module: m.c}}")["untrusted"] or [question])
        self.write("m.so", "not even a library")
        self.assertRegex(self.load("resources: {x: {module: m.so}}")["untrusted"][0], " m.so$")

    def test_a_database_server_is_not_reached_until_it_is_trusted(self):
        with socket.create_server(("127.0.0.1", 0)) as mock:
            mock.setblocking(False)
            text = ("sources: {s: 'postgresql://u:%s@127.0.0.1:%d/d'}\n" % (SECRET, mock.getsockname()[1]) +
                    "objects: {all: {each: {type: {}, name: name, source: s, query: SELECT 1}}}")
            reply = self.load(text)
            self.assertRaises(BlockingIOError, mock.accept)
            self.assertNotIn(SECRET, json.dumps(reply))
            self.server.call("trust", digest=reply["untrusted"][0].split()[0])
            with self.server.request("POST", "/api/outline", b'{"model": "trial.yaml"}'):
                mock.settimeout(60)
                mock.accept()[0].close()


class WorkerTest(ServerTest):
    environment = {"SITU_TIME_LIMIT": "0"}
    endless = module('fclose(fopen("looping", "w")); for (volatile int on = 1; on;) {}')

    def start(self, file, text):
        self.write(file, text)
        for question in self.load(f"resources: {{x: {{{'module' if file.endswith('.c') else 'rules'}: {file}}}}}")["untrusted"]:
            self.server.call("trust", digest=question.split()[0])
        return self.server.call("run_start", model="trial.yaml", edition=file)["id"]

    def losses(self):
        return sum(loss["count"] for loss in self.server.call("losses")["losses"])

    def advance_without_end(self):
        """Gives the open response, once the module is in its loop."""
        (self.folder / "looping").unlink(missing_ok=True)
        run = self.start("loop.c", self.endless)
        response = self.server.request("POST", "/api/run_advance", json.dumps({"run": run}).encode(), Situ_Call="7")
        wait_until((self.folder / "looping").exists)
        return response

    def assert_it_still_runs(self):
        run = self.server.call("run_start")["id"]
        self.assertEqual(self.server.call("run_advance", run=run)["state"], "finished")

    def test_a_crash_is_named(self):
        run, before = self.start("crash.c", module("raise(SIGKILL)")), self.losses()
        self.assertRaisesRegex(CallError, "at 2020-01-01.* module of process 'x' was killed", self.server.call, "run_advance", run=run)
        self.assertEqual(self.losses(), before + 1)
        self.assert_it_still_runs()

    def test_an_endless_rule_fails_its_run(self):
        run = self.start("endless.clp", "(defrule forever => (while TRUE do) (assert (x 1)))")
        self.assertIn("endless loop", self.server.call("run_advance", run=run)["failure"])
        self.assert_it_still_runs()

    def test_an_endless_module_is_stopped_at_the_time_limit(self):
        self.start("loop.c", self.endless)  # so that it is compiled with no limit
        self.server = Server(self.folder, SITU_TIME_LIMIT="1")
        self.addCleanup(self.server.close)
        with self.advance_without_end() as response:
            self.assertIn("hangs: it was stopped at the time limit", response.read().decode())
        self.assert_it_still_runs()

    def test_an_endless_module_holds_up_nothing_else_and_can_be_cancelled(self):
        with self.advance_without_end() as response:
            self.assertEqual(self.server.call("outline")["outline"]["condition"], "sound")
            self.server.call("cancel", id="7")
            self.assertIn("stopped by force", response.read().decode())
        self.assert_it_still_runs()

    def test_a_call_ends_with_its_tab(self):
        self.advance_without_end().close()
        self.assert_it_still_runs()

    def test_no_worker_keeps_the_port_or_outlives_the_server(self):
        self.assert_it_still_runs()
        left = workers(self.server)
        self.assertTrue(left)
        for pid in left:
            sockets = {os.readlink(file) for file in Path(f"/proc/{pid}/fd").iterdir() if int(file.name) > 2}
            self.assertEqual(len([name for name in sockets if name.startswith("socket:")]), 1)
        self.server.kill()
        type(self).server = Server(self.folder, port=self.server.port, **self.environment)

        def has_ended(pid):
            try:
                return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
            except OSError:
                return True
        wait_until(lambda: all(map(has_ended, left)))


if __name__ == "__main__":
    unittest.main()
