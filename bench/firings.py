#!/usr/bin/env python3
"""Check that keeping each firing adds at most 10 % to a run with rules.

usage: firings.py SITU

A run in memory keeps no firings, and a stored one keeps them all. Neither records a resource, so the difference is the
firings and the store's fixed costs. The rules change their minds at nearly every step. Cost is CPU time. The two run in turn, and
the median of their ratios counts, since a shared host drifts by more than the difference.
"""
import sqlite3
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path
from statistics import median

MOST_ADDED = 0.10
STEPS, PAIRS = 1_000_000, 21
MODEL = """\
situ: 1
time: {start: 2000-01-01, end: 2000-01-12T13:46:40, step: 1s}
record: []
resources:
  tick: {formula: (time - start) / 1 s}
  release:
    rules: operator.clp
    inputs: {level: "mod(37 * tick, 101)", inflow: "mod(tick, 89)", nickel: "mod(19 * tick, 53)", frost: "mod(7 * tick, 31)"}
"""


def main(command: str) -> int:
    sys.path.insert(0, str(Path(command).resolve().parent / "python"))
    situ = import_module("situ")
    rules = (Path(__file__).parent / "models/operator.clp").read_text()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "model.yaml").write_text(MODEL)
        (folder / "operator.clp").write_text(rules)
        model = situ.load(folder / "model.yaml")

        def cost(store: Path | None) -> float:
            began = time.process_time()
            model.run(store=store)
            return time.process_time() - began

        pairs = [(cost(None), cost(folder / f"{i}.gpkg")) for i in range(PAIRS)]
        kept, = sqlite3.connect(folder / "0.gpkg").execute("SELECT count(*) FROM firings").fetchone()
        size = (folder / "0.gpkg").stat().st_size
    without, stored = (median(column) for column in zip(*pairs))
    added = median(pair[1] / pair[0] for pair in pairs) - 1
    print(f"{kept:,} firings in {size / 1e6:.1f} MB: {without:.3f} s in memory, {stored:.3f} s stored, {added:+.1%} (target {MOST_ADDED:.0%})")
    return int(kept != 3 * STEPS or added > MOST_ADDED)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
