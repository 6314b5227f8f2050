#!/usr/bin/python3
"""The library is a guest in Python's process: Ctrl-C stops it, and it leaves the process as it was."""
import unittest
from pathlib import Path

from support import InFolder, python

LONG = """\
situ: 1
time: {start: 2000-01-01, end: 9000-01-01, step: 1 s}
record: []
resources:
  count: {initial: 0, formula: prev(count) + 1}
criteria:
  last: {value: count, nominal: 0, tolerance: 1}
"""
RULED = """\
situ: 1
time: {start: 2000-01-01, end: 2000-01-03}
resources:
  level: 1 m
  alarm: {unit: m}
processes:
  watch: {every: 1d, rules: watch.clp, inputs: [level], outputs: [alarm]}
criteria:
  last: {value: alarm, nominal: 0 m, tolerance: 1 m}
"""
RULES = "(defrule watch (level ?level) => (while (> ?level 1) do) (assert (alarm ?level)))\n"


def interrupt(call, before="", after=""):
    """The call would last for hours. The signal is sent once the process has spent some time in it."""
    return python(f"""\
import os, signal, situ, threading, time
signal.signal(signal.SIGINT, signal.default_int_handler)
{before}
def press():
    begun = time.process_time()
    while time.process_time() < begun + 0.15:
        time.sleep(0.02)
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=press, daemon=True).start()
try:
    {call}
except KeyboardInterrupt as raised:
    kept = raised  # as a notebook does
    print("interrupted")
{after}
""")


class Host(InFolder):
    def setUp(self):
        super().setUp()
        for name, text in {"long.yaml": LONG, "ruled.yaml": RULED, "watch.clp": RULES}.items():
            Path(name).write_text(text)

    def test_an_interrupted_run_goes_on(self):
        self.assertEqual(interrupt("run.advance()", "model = situ.load('long.yaml'); run = model.run(until=model.start)", """\
from datetime import timedelta
run.advance(run.time + timedelta(seconds=10))
print(run.state, run.read("count") == (run.time - model.start).total_seconds() > 10)"""), "interrupted\nstopped True\n")

    def test_an_interrupted_run_is_free_in_its_store(self):
        self.assertEqual(interrupt("model.run(store='long.gpkg')", "model = situ.load('long.yaml')", """\
from datetime import timedelta
run = situ.open("long.gpkg")
print(run.advance(run.time + timedelta(seconds=10)).state)"""), "interrupted\nstopped\n")

    def test_ctrl_c_stops_a_loop_of_short_runs(self):
        self.assertEqual(interrupt("while True: model.run().criteria", "model = situ.load('pond.yaml')"), "interrupted\n")

    def test_ctrl_c_stops_a_study(self):
        self.assertEqual(interrupt("situ.compare('long.yaml', replicates=4, jobs=2)"), "interrupted\n")

    def test_ctrl_c_stops_an_endless_rule(self):
        before, after = "model = situ.load('ruled.yaml', parameters='level')", "print(model.run().criteria)"
        for call in "model.run(set={'level': 2})", "situ.compare('ruled.yaml', set={'level': 2})":
            self.assertEqual(interrupt(call, before, after), "interrupted\n{'last': 1.0}\n")

    def test_ctrl_c_stops_a_run_in_a_forked_process(self):
        self.assertEqual(interrupt("model.run()", """\
model = situ.load('long.yaml')
model.run(until='2000-01-02')
if os.fork():
    os._exit(os.wait()[1])"""), "interrupted\n")

    def test_signal_handlers_and_the_locale_stay(self):
        self.assertEqual(python("""\
import ctypes, locale, signal
def state():
    actions = [ctypes.create_string_buffer(256) for _ in range(1, 32)]
    for number, action in enumerate(actions, 1):
        ctypes.CDLL(None).sigaction(number, None, action)
    return [action.raw[:8] for action in actions], signal.pthread_sigmask(signal.SIG_BLOCK, []), locale.setlocale(locale.LC_ALL)
locale.setlocale(locale.LC_ALL, "C.UTF-8")
before = state()
import situ
situ.load("ruled.yaml").run(store="ruled.gpkg").explain("alarm", "2000-01-01")
situ.compare("ruled.yaml")
print(state() == before)"""), "True\n")


if __name__ == "__main__":
    unittest.main()
