#!/usr/bin/env python3
"""Hold decision tables to their costs: 1,000 rows of six inputs are checked in a second, and a table costs little more than a formula.

usage: decisions.py SITU

Cost is CPU time, the best of three. The runs keep their results, and the table's its firings too.
"""
import random
import sys
import tempfile
from pathlib import Path

from measuring import spend

ROWS, INPUTS, PONDS = 1000, 6, 100
CHECK_SECONDS = 1
TIMES_A_FORMULA = 1.2  # the store also keeps the time of each firing
Box = list[tuple[int, int]]
WHOLE: Box = [(0, 1000)] * INPUTS
FORMULA = '"if(level < 2 m, 0, if(level < 5 m, 0.5 * inflow, inflow + 2 m3/s))"'


def tiles(chance: random.Random) -> list[Box]:
    """Boxes that fill the ranges and do not overlap."""
    boxes = [WHOLE]
    while len(boxes) < ROWS:
        box, i = chance.choice(boxes), chance.randrange(INPUTS)
        low, high = box[i]
        if high - low > 1:
            cut = chance.randrange(low + 1, high)
            boxes.remove(box)
            boxes += [box[:i] + [part] + box[i + 1:] for part in ((low, cut), (cut, high))]
    return boxes


def heap(chance: random.Random) -> list[Box]:
    """Boxes that overlap at random, the smallest first so that each can win."""
    boxes = [[(low, low + size) for low in (chance.randrange(1000 - size) for _ in range(INPUTS))]
             for size in range(400, 400 + (ROWS - 1) // 3) for _ in range(3)]
    return boxes + [WHOLE]


def write_table(folder: Path, boxes: list[Box], keys: str) -> None:
    names = [f"x{i}" for i in range(INPUTS)]
    rows = [",".join(f"{low}..{high}" for low, high in box) + f",{i}" for i, box in enumerate(boxes)]
    (folder / "table.csv").write_text("\n".join([",".join(names) + ",out", *rows]))
    inputs = "".join(f"  {name}: {{range: [0, 999], formula: day()}}\n" for name in names)
    (folder / "model.yaml").write_text(
        f"situ: 1\ntime: {{start: 2020-01-01, end: 2020-01-11}}\nresources:\n{inputs}  out: {{decide: table.csv{keys}}}\n")


def write_ponds(folder: Path, gate: str) -> None:
    (folder / "gate.csv").write_text("level,release\n< 2,0\n2..5,0.5 * inflow\n>= 5,inflow + 2 m3/s\n")
    (folder / "model.yaml").write_text(
        "situ: 1\ntime: {start: 2000-01-01, end: 2050-01-01}\nresources:\n  inflow: {unit: m3/s, formula: 1 m3/s * month()}\n"
        f"objects:\n  ponds: {{each: {{count: {PONDS}, type: {{resources: {{\n"
        f"    level: {{unit: m, formula: 3.5 m + 3 m * sin(doy() / 58 + index)}}, release: {{unit: m3/s, {gate}}}}}}}}}}}\n")


def best_run(situ: str, folder: Path) -> float:
    costs = []
    for _ in range(3):
        (folder / "out.gpkg").unlink(missing_ok=True)
        costs.append(spend([situ, "run", str(folder / "model.yaml"), "-o", str(folder / "out.gpkg")]).cpu_seconds)
    return min(costs)


def main(situ: str) -> int:
    checks, runs = [], []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for boxes, keys in (tiles(random.Random(1)), ""), (heap(random.Random(1)), ", hit: first"):
            write_table(folder, boxes, keys)
            checks.append(min(spend([situ, "check", str(folder / "model.yaml")]).cpu_seconds for _ in range(3)))
        for gate in f"formula: {FORMULA}", "decide: gate.csv":
            write_ponds(folder, gate)
            runs.append(best_run(situ, folder))
    ratio = runs[1] / runs[0]
    print(f"check  {ROWS} rows apart: {checks[0]:.2f} s  overlapping, first hit: {checks[1]:.2f} s (target {CHECK_SECONDS})")
    print(f"run    formula: {runs[0]:.2f} s  table: {runs[1]:.2f} s  ratio {ratio:.2f} (target {TIMES_A_FORMULA})")
    return int(max(checks) > CHECK_SECONDS or ratio > TIMES_A_FORMULA)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
