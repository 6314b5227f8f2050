#!/usr/bin/env python3
"""How fast results become map layers with time, and a workbook.

usage: layers.py SITU
"""
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from measuring import spend

SITES, MONTHS = 600, 36
TARGET_SECONDS = 1
TARGET_GROWTH = 13
RESOURCES = ("{head: {unit: m, every: 1mo, formula: 'normal(10 m, 1 m)'}, "
             "flow: {unit: L/s, formula: head * 2 L/s/m}, dry: {values: flag, formula: head < 9 m}}")


def export(situ: str, folder: Path, sites: int, months: int, ending: str = "gpkg") -> float:
    """The least CPU time of three exports."""
    model, store, output = folder / "model.yaml", folder / f"{sites}-{months}.gpkg", folder / f"results.{ending}"
    objects = "".join(f"  site{i}: {{type: well, geometry: POINT({33 + i % 100 / 100} {67 + i // 100 / 100})}}\n" for i in range(sites))
    model.write_text(f"situ: 1\ntime: {{start: 2020-01-01, end: {2020 + months // 12}-01-01, step: 1mo}}\n"
                     f"types:\n  well: {{resources: {RESOURCES}}}\nobjects:\n{objects}")
    spend([situ, "run", str(model), "-o", str(store)])
    seconds = min(spend([situ, "export", str(store), "-o", str(output)]).cpu_seconds for _ in range(3))
    if ending == "gpkg":
        with closing(sqlite3.connect(output)) as layers:
            (count,) = layers.execute("SELECT count(head) FROM points").fetchone()
        if count != sites * months:
            sys.exit(f"the layer has {count} features, not {sites * months}")
    return seconds


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    situ = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        seconds = export(situ, folder, SITES, MONTHS)
        print(f"a layer of {SITES} sites by {MONTHS} months: {seconds:.2f} s (target {TARGET_SECONDS})")
        growths = [export(situ, folder, *size) / seconds for size in ((10 * SITES, MONTHS), (SITES, 10 * MONTHS))]
        print(f"ten times the sites: {growths[0]:.1f} times as long; the months: {growths[1]:.1f} (target {TARGET_GROWTH})")
        rate = 3 * SITES * 10 * MONTHS / export(situ, folder, SITES, 10 * MONTHS, "xlsx")
        print(f"a workbook: {rate / 1e6:.2f} million values a second")
    return 0 if seconds <= TARGET_SECONDS and max(growths) <= TARGET_GROWTH else 1


if __name__ == "__main__":
    sys.exit(main())
