"""A run on a real pseudo-terminal: the dialogue, progress and signals."""
import os
import pty
import select
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

SITU = os.environ["SITU"]
PATIENCE = 60
ASKING = """situ: 1
time: {start: 2021-03-01, end: 2021-03-06}
resources:
  depth: {unit: m, ask: Depth at the staff gauge, valid: 1d, range: [0, 10]}
  area: {unit: m2, on_demand: true, formula: depth * 2 m}
  seen: {unit: m2, formula: area}
"""
ENDLESS = """situ: 1
time: {start: 2000-01-01, end: 9000-01-01, step: 1s}
record: [seen]
resources:
  noise: {module: noise.c}
  seen: {every: 1d, formula: noise}
"""
NOISE = """#include <situ/module.h>
static const situ_port inputs[] = {{0}}, outputs[] = {{.name = "noise"}, {0}};
static int step(situ_call *call) {
    for (volatile int i = 0; i < 2000; i++) {}
    call->out[0] = situ_uniform(call);
    return SITU_OK;
}
SITU_MODULE(.inputs = inputs, .outputs = outputs, .step = step);
"""


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class Terminal(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)
        for name, text in {"asking.yaml": ASKING, "endless.yaml": ENDLESS, "noise.c": NOISE}.items():
            Path(name).write_text(text)

    def start(self, *words, **env):
        self.pid, self.terminal = pty.fork()
        if self.pid == 0:
            os.execve(SITU, [SITU, *words], os.environ | env)
        self.addCleanup(os.close, self.terminal)  # the hang-up ends a run that a failed test leaves
        self.unread = b""

    def expect(self, text):
        deadline = time.monotonic() + PATIENCE
        while text.encode() not in self.unread:
            self.assertLess(time.monotonic(), deadline, f"no {text!r} in {self.unread!r}")
            if select.select([self.terminal], [], [], 1)[0]:
                try:
                    self.unread += os.read(self.terminal, 4096)
                except OSError:
                    self.fail(f"it ended with no {text!r} in {self.unread!r}")
        self.unread = self.unread.partition(text.encode())[2]

    def reply(self, keys):
        self.expect("depth> ")
        os.write(self.terminal, keys.encode())

    def status(self):
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])

    def worker(self):
        return int(subprocess.check_output(["pgrep", "-P", str(self.pid)]))

    def test_overrides_at_a_pause_and_where_rules_fail(self):
        Path("gate.yaml").write_text(ASKING + "  gate: {unit: m, rules: gate.clp, inputs: [seen]}\n")
        Path("gate.clp").write_text("(defrule open (seen ?a&:(< ?a 5)) => (assert (gate 1)))")
        self.start("run", "gate.yaml")
        self.reply("override seen=9 at 2021-03-03\n")
        self.reply("2 for ever\n")
        self.expect("no rule gives gate")
        for keys in ("3 kg\n", "1 at 2021-03-02\n"):
            self.expect("gate> ")
            os.write(self.terminal, keys.encode())
            self.expect("error")
        os.write(self.terminal, b"50 cm\n")
        self.expect("finished")
        self.assertEqual(self.status(), 0)
        rows = subprocess.check_output([SITU, "export", "gate.gpkg", "gate"], text=True).splitlines()[1:]
        self.assertEqual([row.split(",")[2] for row in rows], ["1", "1", "0.5", "1", "1"])

    def test_dialogue(self):
        self.start("run", "asking.yaml", SITU_TIME_LIMIT="0.1")
        for text in ("2021-03-01", "Depth at the staff gauge", "process area", "process seen", "a number in m"):
            self.expect(text)
        time.sleep(0.3)  # thinking is no hang
        for bad in ("deep", "3 kg", "11", "1 for a while", "1 until 2020-01-01"):
            self.reply(bad + "\n")
            self.expect("error")
        self.reply("\n")
        self.reply("50 cm\n")
        self.expect("2021-03-02")
        self.expect("last known value: 0.5 m")
        self.reply("2 for 2d\n")
        self.expect("2021-03-04")
        self.reply("\x04")
        self.expect("situ resume asking.gpkg")
        self.assertEqual(self.status(), 3)

        self.start("resume", "asking.gpkg")
        self.reply("\x03")
        self.expect("paused")
        self.assertEqual(self.status(), 130)

        self.start("resume", "asking.gpkg")
        self.reply("3 until 2021-04-01\n")
        self.expect("finished")
        self.assertEqual(self.status(), 0)
        rows = subprocess.check_output([SITU, "export", "asking.gpkg", "seen"], text=True).splitlines()[1:]
        self.assertEqual([row.split(",")[2] for row in rows], ["1", "4", "4", "6", "6"])

    def test_progress_suspension_and_interrupt(self):
        subprocess.run([SITU, "check", "endless.yaml"], check=True, capture_output=True)
        self.start("run", "endless.yaml", SITU_TIME_LIMIT="0.5")
        self.expect(" left")
        worker = self.worker()
        os.kill(worker, signal.SIGSTOP)
        time.sleep(1)
        os.kill(worker, signal.SIGCONT)
        second = subprocess.run([SITU, "resume", "endless.gpkg"], capture_output=True, text=True, timeout=PATIENCE)
        self.assertEqual(second.returncode, 1)
        self.assertIn("run 1", second.stderr)
        os.write(self.terminal, b"\x03")
        self.expect("run 1 interrupted")
        self.assertEqual(self.status(), 130)

        self.start("resume", "endless.gpkg")
        self.expect(" left")
        os.kill(self.worker(), signal.SIGTERM)
        self.expect("run 1 interrupted")
        self.assertEqual(self.status(), 130)

    def test_no_worker_outlives_its_supervisor(self):
        before = signal.signal(signal.SIGHUP, signal.SIG_IGN)  # or the terminal would end the worker for us
        self.start("run", "endless.yaml")
        signal.signal(signal.SIGHUP, before)
        self.expect(" left")
        worker = self.worker()
        os.kill(self.pid, signal.SIGKILL)
        self.status()
        deadline = time.monotonic() + 10
        while is_alive(worker):
            if time.monotonic() > deadline:
                os.kill(worker, signal.SIGKILL)
                self.fail("the worker lives on")
            time.sleep(0.02)


unittest.main()
