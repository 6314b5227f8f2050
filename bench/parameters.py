#!/usr/bin/python3
"""Check that a run with new parameters costs its simulation and at most 100 microseconds, and that 100,000 leave memory flat.

usage: parameters.py SITU

Each figure is the whole CPU time of a run of 30 steps: setting three parameters, simulating, reading a criterion and freeing.
The simulation is not subtracted, so the check is stricter than its target.
"""
import importlib
import re
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from measuring import spend

HERE = Path(__file__).resolve().parent
MODEL = HERE / "models/parameters.yaml"
RUNS = 100_000
MOST_MICROSECONDS = 100
MOST_GROWTH_KIB = 1024


class Figures(NamedTuple):
    microseconds: float
    criteria: float
    growth_kib: float


def peak_kib() -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def from_python(form: str) -> Figures:
    model = importlib.import_module("situ").load(MODEL, parameters=["pond.catchment", "pond.runoff", "pond.residence"])
    total, early, began = 0.0, 0, time.process_time()
    for i in range(RUNS):
        catchment = 1 + i / RUNS
        if form == "texts":
            run = model.run(set={"pond.catchment": f"{catchment} km2", "pond.runoff": "1.5 mm/d", "pond.residence": "12 d"})
        else:
            run = model.run(set={"pond.catchment": catchment, "pond.runoff": 1.5, "pond.residence": 12.0})
        total += run.criteria["peak"]
        if i == RUNS // 10:
            early = peak_kib()
    return Figures(1e6 * (time.process_time() - began) / RUNS, total, peak_kib() - early)


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve().parent
    sys.path.insert(0, str(build / "python"))
    measured = {}
    with tempfile.TemporaryDirectory() as scratch:
        program = f"{scratch}/parameters"
        spend(["cc", "-O2", f"-I{HERE.parent}/include", str(HERE / "parameters.c"), f"-L{build}", f"-Wl,-rpath,{build}", "-lsitu", "-o", program])
        for form in "values", "texts":
            measured[f"C, {form}"] = Figures(*map(float, spend([program, str(MODEL), str(RUNS), form]).output.split()))
            measured[f"Python, {form}"] = from_python(form)
    if len({each.criteria for each in measured.values()}) != 1:
        sys.exit(f"the results differ: {measured}")
    for name, each in measured.items():
        print(f"{name:15} {each.microseconds:5.1f} microseconds a run, target {MOST_MICROSECONDS}; "
              f"{each.growth_kib:.0f} KiB more after {RUNS} runs, target {MOST_GROWTH_KIB}")
    return 0 if all(each.microseconds <= MOST_MICROSECONDS and each.growth_kib <= MOST_GROWTH_KIB for each in measured.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
