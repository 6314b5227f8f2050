#!/usr/bin/env python3
"""How fast results leave a store: to PostgreSQL, and as CSV.

usage: publish.py SITU
"""
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import spend

GAUGES = 100
DAYS = 36_525
VALUES = GAUGES * DAYS
TARGET_PER_SECOND = 1e6
MODEL = f"""situ: 1
time: {{start: 2000-01-01, end: 2100-01-01}}
objects:
  gauges:
    each: {{count: {GAUGES}, type: {{resources: {{level: {{every: 1d, formula: "normal(0, 1)"}}}}}}}}
record: ["*.level"]
"""


def publish(situ: str, store: str) -> bool:
    """Timed by the wall clock, since the server does half of the work."""
    began = time.monotonic()
    spend([situ, "publish", store, "postgresql://"])
    rate = VALUES / (time.monotonic() - began)
    arrived = int(spend(["psql", "-XAtc", "SELECT count(value) FROM results"]).output)
    print(f"publish: {arrived} of {VALUES} values, {rate / 1e6:.1f} million a second "
          f"(target {TARGET_PER_SECOND / 1e6:.0f})")
    return arrived == VALUES and rate >= TARGET_PER_SECOND


def main() -> int:
    if len(sys.argv) == 3:
        return 0 if publish(sys.argv[1], sys.argv[2]) else 1
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    situ = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        model, store = Path(scratch, "model.yaml"), str(Path(scratch, "model.gpkg"))
        model.write_text(MODEL)
        spend([situ, "run", str(model), "-o", store])
        export = spend(["sh", "-c", '"$0" export "$1" > /dev/null', situ, store])
        print(f"export: {VALUES / export.cpu_seconds / 1e6:.1f} million values a second", flush=True)
        # This script again, with a throwaway server in its environment.
        return subprocess.run(["pg_virtualenv", "-t", sys.executable, __file__, situ, store], check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
