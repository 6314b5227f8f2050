#!/usr/bin/env python3
"""Check that Situ solves HIRES in at most three times the time of a C program that calls CVODE.

usage: hires.py SITU

One solution takes less time than either program takes to start, so each solves 500 copies, one by one, at a relative
tolerance of 1e-6. The ratio is of the least CPU times of five whole commands.
"""
import math
import sys
import tempfile
from pathlib import Path

from measuring import spend

HERE = Path(__file__).resolve().parent
TARGET = 3
COPIES = 500
LAST_SPECIES = 0.2850001604814231e-2  # at the end, from the Bari test set for initial value problems


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        program = f"{scratch}/hires"
        spend(["cc", "-O2", str(HERE / "hires.c"), "-lsundials_cvode", "-lm", "-o", program])
        bare = min(spend([program, str(COPIES)]) for _ in range(5))
        run = [sys.argv[1], "run", str(HERE / "models/hires.yaml"), "--set", f"copies={COPIES}", "--record", "*.y8"]
        situ = min(spend([*run, "-o", f"{scratch}/{attempt}.gpkg"]) for attempt in range(5))
        last_row = spend([sys.argv[1], "export", f"{scratch}/0.gpkg", f"plants.n{COPIES}.y8"]).output.splitlines()[-1]
    for name, value in ("C", float(bare.output) / COPIES), ("Situ", float(last_row.split(",")[2])):
        if not math.isclose(value, LAST_SPECIES, rel_tol=1e-4):
            sys.exit(f"{name} gives {value} for the last species, not {LAST_SPECIES}")
    ratio = situ.cpu_seconds / bare.cpu_seconds
    print(f"HIRES, {COPIES} copies: C {bare.cpu_seconds:.2f} s, Situ {situ.cpu_seconds:.2f} s: {ratio:.1f} times, target {TARGET}")
    return 0 if ratio <= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
