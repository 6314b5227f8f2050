"""Situ and a naive interpreter agree on random models, row for row and activation for activation, also across an idle edit.

MODELS sets how many are tried, and FIRST the seed of the first."""
import os
import subprocess
import tempfile
from pathlib import Path

from interpreter import Endless, Interpreter, Missing
from models import END, Model, stamp

SITU = os.environ["SITU"]
FIRST, MODELS = int(os.environ.get("FIRST", 0)), int(os.environ.get("MODELS", 30))


def situ(folder, *words):
    return subprocess.run([SITU, *words], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def assert_same(got, expected, context):
    for one, other in zip(got + ["no more"], expected + ["no more"]):
        assert one == other, f"{one!r}, not {other!r}, with {context}"


def rows(folder):
    """Without those of the resources that the interpreter does not know, whose names have capitals."""
    return [row for row in situ(folder, "export", "m.gpkg").stdout.splitlines()[1:] if row.split(",")[1].islower()]


def rows_across_an_edit(folder, time):
    """A resource that nothing reads is added in mid-run. It comes first, and so renumbers all the others."""
    situ(folder, "run", "m.yaml", "--until", time)
    path = Path(folder, "m.yaml")
    path.write_text(path.read_text().replace("resources:\n", "resources:\n  Added: 1\n"))
    done = situ(folder, "resume", "m.gpkg", "--model", "m.yaml")
    assert done.returncode == 0, done.stderr
    return rows(folder)


def compare(seed, folder):
    """False for a model that loops, since Situ takes a while to give up on one."""
    model, status = Model(seed), 0
    interpreter = Interpreter(model)
    try:
        interpreter.run()
    except Missing:
        status = 3
    except Endless:
        return False
    for name, text in model.files().items():
        Path(folder, name).write_text(text)
    # A traced run takes none of the kernel's shortcuts, so most are not traced.
    traced = seed % 4 == 0 and not model.carried
    done = situ(folder, "run", "m.yaml", *["--trace"] * traced)
    context = f"seed {seed}:\n{model.files()['m.yaml']}"
    assert done.returncode == status, f"{done.stderr}\nnot status {status}, with {context}"
    assert_same(rows(folder), list(interpreter.rows()), context)
    if traced:
        got, expected = ([line for line in trace if line < stamp(interpreter.now) and not line.endswith(" change")]
                         for trace in (done.stdout.splitlines(), interpreter.trace))
        assert_same(got, expected, context)
    elif status == 0:
        assert_same(rows_across_an_edit(folder, stamp(seed % min(interpreter.now, END))), list(interpreter.rows()), context)
    return True


compared = 0
for seed in range(FIRST, FIRST + MODELS):
    with tempfile.TemporaryDirectory() as scratch:
        compared += compare(seed, scratch)
assert compared > MODELS / 2
