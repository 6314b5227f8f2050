#!/usr/bin/env python3
"""Hold a change of structure in the district to its cost in time and memory.

usage: structures.py SITU

The lime plant is built and pulled down every ten days, against a run in which the same rules change nothing.
Cost is CPU time, the best of three.
"""
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import Cost, spend

ROOT = Path(__file__).resolve().parent.parent
MOST_MILLISECONDS = 20
MOST_GROWTH = 1.1
RULES = """
(defrule build (was planned) (day ?d&:(< ?d {days})) => (assert (stage built)))
(defrule otherwise (not (stage built)) => (assert (stage planned)))
"""


def run(situ: str, site: Path, changes: int) -> Cost:
    (site / "upgrade.clp").write_text(RULES.format(days=10 * changes))
    command = [situ, "run", str(site / "model.yaml"), "--choose", "plant=later", "--answers", str(site / "answers.csv"), "--record", "none"]
    return min(spend(command) for _ in range(3))


def main(situ: str) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(shutil.copytree(ROOT / "examples/district", Path(scratch) / "district"))
        mine = site / "mine.yaml"
        text = mine.read_text().replace("every: 1mo\n            rules: upgrade.clp", "every: 10d\n            rules: upgrade.clp")
        mine.write_text(text.replace("nickel: lake.nickel,", "day: (time - start) / 1 d,"))
        none, few, many = (run(situ, site, changes) for changes in (0, 100, 1000))
    each = many.cpu_seconds - none.cpu_seconds  # seconds for 1,000 are milliseconds for one
    growth = many.peak_kib / few.peak_kib
    print(f"a change of structure: {each:.1f} ms (target {MOST_MILLISECONDS})")
    print(f"1,000 changes take {growth:.2f} times the memory of 100 (target {MOST_GROWTH})")
    return int(each > MOST_MILLISECONDS or growth > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
