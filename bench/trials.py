#!/usr/bin/env python3
"""Measure what a trial of an analysis costs, how two jobs share the trials, and what a million of them take.

usage: trials.py SITU

A trial's cost is the difference between a long and a short `situ sensitivity`, for each run that the long one adds. The bare
cost is taken likewise from two unrecorded runs of different lengths. Jobs are timed by the wall clock, so they need two idle cores.
"""
import sys
import tempfile
import time
from pathlib import Path

from measuring import Cost, spend

CATCHMENT = """\
situ: 1
about: GR4J under made-up weather.
time: {start: 2000-01-01, end: END-01-01}
include: [situ:catchment]
objects:
  basin:
    type: catchment
    resources:
      water: {every: 1d, formula: exponential(3 mm/d)}
      potential_evaporation: 2 mm/d
      area: 200 km2
vary: {basin.x1: [300, 400], basin.x2: [-1, 1], basin.x3: [80, 100], basin.x4: [1.6, 1.8]}
criteria: {runoff: {value: mean(basin.runoff)}}
"""
SMALL = """\
situ: 1
time: {start: 2021-03-01, end: 2021-03-11}
resources:
  inflow: {unit: m3/d, value: "uniform(5 m3/d, 15 m3/d)"}
  volume: {unit: m3, initial: 100, rate: inflow - volume / 20 d}
criteria: {peak: {value: highest(volume)}}
"""


class Bench:
    def __init__(self, situ: str, folder: Path) -> None:
        self.situ, self.model, self.store = situ, folder / "model.yaml", folder / "model.gpkg"

    def cost(self, model: str, verb: str, *options: str) -> Cost:
        """In a new store."""
        self.model.write_text(model)
        self.store.unlink(missing_ok=True)
        return spend([self.situ, verb, str(self.model), *options])

    def catchment(self, years: int, verb: str, *options: str) -> float:
        return min(self.cost(CATCHMENT.replace("END", str(2000 + years)), verb, *options).cpu_seconds for _ in range(3))

    def wall_seconds(self, jobs: int) -> float:
        began = time.monotonic()
        self.cost(CATCHMENT.replace("END", "2010"), "sensitivity", "--runs", "12288", "--jobs", str(jobs))
        return time.monotonic() - began


def trial(bench: Bench) -> bool:
    long, short = (bench.catchment(years, "run", "--record", "none") for years in (7010, 10))
    many, few = (bench.catchment(10, "sensitivity", "--jobs", "1", "--runs", str(runs)) for runs in (3072, 384))
    each, bare = (many - few) / (3072 - 384), (long - short) / 700
    print(f"trial: {each * 1e3:.3f} ms for ten years of GR4J, {each / bare:.2f} times those years of a long run (target 1.3)")
    return each <= 1.3 * bare


def jobs(bench: Bench) -> bool:
    one, two = (min(bench.wall_seconds(count) for _ in range(3)) for count in (1, 2))
    print(f"jobs: two are {one / two:.2f} times as fast as one (target 1.7)")
    return one / two >= 1.7


def million(bench: Bench) -> bool:
    held = True
    for verb in "sample", "sensitivity":
        # The first may start the compiler, whose memory would count.
        _, tenth, whole = (bench.cost(SMALL, verb, "--runs", str(runs)) for runs in (1_000_000, 100_000, 1_000_000))
        growth, size = (whole.peak_kib - tenth.peak_kib) / 1024, bench.store.stat().st_size / 2**20
        print(f"{verb}: a million runs take {whole.cpu_seconds:.1f} s and {whole.peak_kib / 1024:.0f} MiB, which is {growth:.0f} more "
              f"than a tenth of them (target 10), and leave a store of {size:.2f} MiB (target 1)")
        held &= growth <= 10 and size <= 1
    return held


def main(situ: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(situ, Path(folder))
        return int(not all([check(bench) for check in (trial, jobs, million)]))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
