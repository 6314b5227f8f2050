#!/usr/bin/env python3
"""Check that a river of ten times the reaches takes at most thirteen times as long, where each watches all above it.

usage: chains.py SITU

Each figure is the least CPU time of three whole runs.
"""
import os
import sys
import tempfile
from pathlib import Path

from measuring import spend

SIZES = (5000, 50_000)
TARGET = 13
REACHES = {
    "conditions": "flow: {initial: 0, when: 'index == 1 or sum(upstream, flow) > 0', formula: '1 + sum(upstream, flow)'}",
    "shared": "gate: {shared: true, initial: 0}, flow: {on_demand: true, formula: 'gate + sum(upstream, flow)'},"
              " seen: {formula: flow}}, processes: {open: {priority: 1, formulas: {gate: 1}}",
    "data": "rain: {data: {file: rain.csv, column: rain}}, flow: {on_demand: true, formula: 'rain + sum(upstream, flow)'},"
            " alarm: {initial: 0, when: flow < 0, formula: 1}",
}


def cpu_seconds(situ: str, reach: str, size: int) -> float:
    Path("model.yaml").write_text("situ: 1\ntime: {start: 2020-01-01, end: 2020-01-11}\n"
                                  f"resources: {{mouth: {{formula: reaches.n{size}.flow}}}}\n"
                                  f"objects: {{reaches: {{each: {{count: {size}, type: {{resources: {{{reach}}}}}}}}}}}\n")
    least = min(spend([situ, "run", "model.yaml", "--record", "mouth"]).cpu_seconds for _ in range(3))
    found = spend([situ, "export", "model.gpkg", "mouth"]).output.splitlines()[-1].split(",")[2]
    if float(found) != size:
        sys.exit(f"{size} reaches give {found} at the mouth")
    Path("model.gpkg").unlink()
    return least


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    situ = str(Path(sys.argv[1]).resolve())
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        Path("rain.csv").write_text("time,rain\n" + "".join(f"2020-01-{day:02},1\n" for day in range(1, 11)))
        for name, reach in REACHES.items():
            small, large = (cpu_seconds(situ, reach, size) for size in SIZES)
            ratios.append(large / small)
            print(f"{name:10} {SIZES[0]} in {small:.2f} s, {SIZES[1]} in {large:.2f} s: {large / small:.1f} times, target {TARGET}")
    return 0 if max(ratios) <= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
