"""A path's loads are exact at any step, for an inflow that holds through each step.

So a pulse on a long step gives the masses and mean loads that it gives on a short one, and a steady load gives the
closed forms, also where it comes between the path's ticks or round a loop."""
import csv
import json
import math
import os
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

SITU = os.environ["SITU"]
RATES = {"a": 0.5, "b": 2, "slow": 1e-13}
SUBSTANCES = {"a": {"decay": RATES["a"], "into": {"b": 1}}, "b": {"decay": RATES["b"], "into": {"c": 1}}, "c": {},
              "slow": {"decay": RATES["slow"], "into": {"trace": 1}}, "trace": {}}
SHAPES = [(0.25, 0), (2, 0), (5, 0), (0.25, 2), (5, 3)]  # the travel time in days, and the stages


def run(hours, end, objects):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "m.yaml").write_text(json.dumps({
            "situ": 1, "time": {"start": "2030-01-01", "end": end, "step": f"{hours}h"}, "substances": SUBSTANCES, "objects": objects,
            "include": ["situ:source", "situ:path", "situ:treatment"], "record": ["*.mass", "*.outflow_load"]}))
        for words in (["run", "m.yaml"], ["export", "m.gpkg"]):
            done = subprocess.run([SITU, *words], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
    series = defaultdict(list)
    for row in csv.DictReader(done.stdout.splitlines()):
        series[row["resource"]].append(float(row["value"]))
    return series


def fed_paths(flow, **source):
    """1000 m3/d bring 1 kg/d of `a` and of `slow`."""
    objects = {}
    for i, (days, stages) in enumerate(SHAPES):
        objects[f"s{i}"] = {"type": "source", "flows_to": f"p{i}", **source,
                            "resources": {"flow": {"formula": flow}, "concentration": {"value": {"a": 1, "slow": 1, "else": 0}}}}
        objects[f"p{i}"] = {"type": "path", "resources": {"travel_time": days, "stages": stages}}
    return objects


def passed(name, days, stages):
    return (1 + RATES[name] * days / stages) ** -stages if stages else math.exp(-RATES[name] * days)


def check_steady(series, what):
    for i, (days, stages) in enumerate(SHAPES):
        a = passed("a", days, stages)
        b = RATES["a"] / (RATES["b"] - RATES["a"]) * (a - passed("b", days, stages))
        for name, wanted in {"a": a, "b": b, "c": 1 - a - b, "trace": RATES["slow"] * days}.items():
            found = series[f"p{i}.outflow_load[{name}]"][-2]
            assert math.isclose(found, wanted, rel_tol=1e-8), f"{what}: p{i} gives {found} of {name}, not {wanted}"


def main():
    for hours in (24, 240):
        series = run(hours, "2030-04-01", fed_paths("1000 m3/d"))
        check_steady(series, f"a step of {hours} h")
        for i, shape in enumerate(SHAPES):
            assert math.isclose(series[f"p{i}.mass[a]"][-2], (1 - passed("a", *shape)) / RATES["a"]), f"the mass of p{i}"
    check_steady(run(48, "2030-04-01", fed_paths("if(hour() < 12, 2000 m3/d, 0)", step="12h")), "between the ticks")

    # A plant that removes everything closes each loop, so only the source's load enters.
    loops = fed_paths("1000 m3/d")
    for i in range(len(SHAPES)):
        loops[f"p{i}"]["flows_to"] = f"t{i}"
        loops[f"t{i}"] = {"type": "treatment", "flows_to": f"p{i}", "resources": {"capacity": 1e3, "removal": 1}}
    check_steady(run(48, "2030-04-01", loops), "on a loop")

    pulse = fed_paths("if(day() <= 2, 1000 m3/d, 0)")
    long, short = run(48, "2030-01-21", pulse), run(6, "2030-01-21", pulse)
    for i in range(len(SHAPES)):
        for name in "abc":
            mass, load = f"p{i}.mass[{name}]", f"p{i}.outflow_load[{name}]"
            for step in range(9):
                assert abs(long[mass][step] - short[mass][8 * step]) < 1e-10, f"{mass} at step {step}"
                assert abs(long[load][step] - sum(short[load][8 * step:8 * step + 8]) / 8) < 1e-10, f"{load} at step {step}"


if __name__ == "__main__":
    main()
