"""What the tests of the Python package share. Importing this makes `import situ` find the build that SITU names."""
import csv
import os
import subprocess
import sys
import tempfile
import unittest
import warnings
from datetime import datetime
from pathlib import Path

COMMAND = Path(os.environ["SITU"]).resolve()
ROOT = Path(__file__).resolve().parents[2]
os.environ["PYTHONPATH"] = str(COMMAND.parent / "python")
sys.path.insert(0, os.environ["PYTHONPATH"])

POND = """\
situ: 1
time: {start: 2025-01-01, end: 2025-03-01, zone: "+02:00"}
resources:
  rain: {unit: mm/d, every: 1d, formula: "lognormal(2 mm/d, 1.5)"}
  period: 7 d
objects:
  pond:
    resources:
      catchment: 2 km2
      residence: 60 d
      inflow_at_most: {unit: m3/d, value: catchment * 10 mm/d}
      volume: {unit: m3, initial: 2e5, rate: "min(rain * catchment, inflow_at_most) - release"}
      release: {unit: m3/s, formula: volume / residence}
      sample: {unit: m3, every: period, formula: volume}
criteria:
  peak: {value: highest(pond.volume), nominal: 2e5 m3, tolerance: 1e4 m3, better: lower}
  outflow: {value: mean(pond.release), nominal: 40 L/s, tolerance: 5 L/s}
"""


def command(*words: object, status: int = 0) -> str:
    """The output of `situ`, or its messages if it is to fail."""
    done = subprocess.run([COMMAND, *map(str, words)], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout or done.stderr


def table(*words: object, status: int = 0) -> list[dict[str, str]]:
    return list(csv.DictReader(command(*words, status=status).splitlines()))


def exported(store: str, path: str, *options: object) -> list[tuple[datetime, float]]:
    return [(datetime.fromisoformat(row["time"]), float(row["value"])) for row in table("export", store, path, *options)]


def python(script: str) -> str:
    """The output of a script in a Python of its own, which must end well and print nothing else."""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, ""), (done.returncode, done.stderr)
    return done.stdout


class InFolder(unittest.TestCase):
    """Each test has a folder of its own with pond.yaml in it, and fails on a warning that it does not expect."""

    def setUp(self) -> None:
        os.chdir(self.enterContext(tempfile.TemporaryDirectory()))
        self.addCleanup(os.chdir, ROOT)
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error")
        Path("pond.yaml").write_text(POND)
