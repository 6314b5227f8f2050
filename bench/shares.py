#!/usr/bin/env python3
"""Measure how time and store grow with the objects that each take their share of one sum.

usage: shares.py SITU

Cost is the CPU time of the whole command, as the best of three runs.
"""
import math
import sys
import tempfile
from pathlib import Path

from measuring import spend

MODEL = """situ: 1
time: {start: 2000-01-01, end: 2000-01-11}
objects:
  wells: {each: {count: %d, type: {resources: {q: {formula: index * day()}, part: {formula: "q / sum(wells, q)"}}}}}
"""
FEW, MANY, TARGET = 600, 6000, 13


def measure(situ: str, folder: Path, count: int) -> tuple[float, int]:
    """CPU seconds, and the bytes of the store."""
    model = folder / "model.yaml"
    model.write_text(MODEL % count)
    stores = [folder / f"{count}-{attempt}.gpkg" for attempt in range(3)]
    seconds = min(spend([situ, "run", str(model), "-o", str(store)]).cpu_seconds for store in stores)
    share = float(spend([situ, "export", str(stores[0]), f"wells.n{count}.part"]).output.splitlines()[-1].split(",")[2])
    if not math.isclose(share, 2 / (count + 1)):
        sys.exit(f"shares: WRONG: the last of {count} wells has {share}")
    return seconds, stores[0].stat().st_size


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        (few, small), (many, large) = (measure(sys.argv[1], Path(scratch), count) for count in (FEW, MANY))
    print(f"shares: 10x the wells take {many / few:.1f}x the time and {large / small:.1f}x the store (target {TARGET}); "
          f"{MANY} take {many:.2f} s")
    return 0 if max(many / few, large / small) <= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
