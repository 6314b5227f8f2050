#!/usr/bin/env python3
"""Measure the reports of the district's study and of a model with 100,000 resources.

usage: report.py SITU

Opening is timed by the wall clock in headless Chromium, from asking for the file until the page is drawn, so it needs
an idle machine. It is the best of three.
"""
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import spend

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests/report"))
from browser import Browser  # noqa: E402

MOST_BYTES, MOST_SECONDS = 10e6, 2
CELLS = """situ: 1
crs: local
time: {start: 2020-01-01, end: 2020-02-01}
resources:
  rain: {unit: mm/d, every: 1d, formula: exponential(3 mm/d)}
objects:
  cells:
    each:
      file: cells.csv
      name: name
      x: x
      y: y
      type:
        resources:
          lag: 3 d
          water: {unit: mm, initial: 0, rate: rain - drain}
          drain: {unit: mm/d, formula: water / lag}
          wet: {values: flag, formula: water > 10 mm}
"""


def seconds_to_open(page: Path) -> float:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(Path(profile))
        blank = Path(profile) / "blank.html"
        blank.write_text("<p>Opening this lets the browser finish starting.")
        browser.open(blank)
        browser.open(page)
        drawn = browser.run("new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))")
        complaints = browser.complaints()
        browser.close()
    if complaints:
        sys.exit(f"{page.name}: {complaints}")
    return float(drawn) / 1000


def measure(situ: str, store: Path, *making: str) -> tuple[int, float]:
    subprocess.run([situ, *making, "-o", str(store)], check=True, capture_output=True)
    cost = spend([situ, "report", str(store)])
    page = store.with_suffix(".html")
    size, seconds = page.stat().st_size, min(seconds_to_open(page) for _ in range(3))
    print(f"{store.stem}: {size / 1e6:.1f} MB, made in {cost.cpu_seconds:.1f} s of CPU, opens in {seconds:.2f} s")
    return size, seconds


def main(situ: str, folder: Path) -> bool:
    district = ROOT / "examples/district"
    size, seconds = measure(situ, folder / "district.gpkg", "compare", str(district / "model.yaml"), "--replicates", "3",
                            "--answers", str(district / "answers.csv"))
    (folder / "cells.yaml").write_text(CELLS)
    rows = (f"c{i},{i % 160 * 50},{i // 160 * 50},{2 + i / 5000}\n" for i in range(25_000))
    (folder / "cells.csv").write_text("name,x,y,lag\n" + "".join(rows))
    large_size, _ = measure(situ, folder / "cells.gpkg", "run", str(folder / "cells.yaml"))
    print(f"targets: {MOST_BYTES / 1e6:.0f} MB each, and {MOST_SECONDS} s for the district")
    return max(size, large_size) < MOST_BYTES and seconds < MOST_SECONDS


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(sys.argv[1], Path(scratch)))
