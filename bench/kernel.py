#!/usr/bin/env python3
"""Measure situ beside a baseline on the same work, and hold each ratio against its target.

usage: kernel.py SITU [WORKLOAD...]

Cost is whole-process CPU time for each operation, children included, less that of a ten-step run.
Each figure is the best of three runs, taken in turn with the baseline. Checksums must agree first.
"""
import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from string import Template

from measuring import spend

HERE = Path(__file__).resolve().parent
START = datetime(2000, 1, 1)


@dataclass
class Workload:
    model: str
    baseline: str
    size: int
    steps: int
    baseline_steps: int
    target: float
    record: str = "checksum"
    counted: bool = False  # random work: the checksum is the number of operations
    step: timedelta = timedelta(seconds=1)
    tolerance: float = 1e-9  # of the checksum


WORKLOADS = {
    "chain": Workload("chain", "chain", 1000, 100_000, 100_000, 1.25),
    "modules": Workload("modules", "chain", 1000, 50_000, 100_000, 2),
    "reservoirs": Workload("reservoirs", "reservoirs", 100, 300_000, 1_000_000, 2.5),
    "recorded": Workload("reservoirs", "reservoirs", 100, 30_000, 1_000_000, 30, record="*"),
    "hold": Workload("hold", "hold", 10_000, 500, 500, 1, counted=True),
    "mm1": Workload("mm1", "mm1", 1, 5_000_000, 150_000, 1 / 60, counted=True),
    "rules": Workload("rules", "rules", 10, 10_000, 10_000, 0.1),
    "mixed": Workload("mixed", "mixed", 200, 100_000, 1_000_000, 20, step=timedelta(hours=1)),
    "site": Workload("site", "site", 20, 10_958, 1_000_000, 10, step=timedelta(days=1), tolerance=0.02),
}


def write_rain(work: Workload, steps: int) -> None:
    rows = (f"{(START + work.step * n).isoformat()},{n % 23 if n % 97 < 9 else 0}\n" for n in range(steps))
    Path("rain.csv").write_text("time,rain\n" + "".join(rows))


def run_situ(situ: str, work: Workload, size: int, steps: int) -> tuple[float, int, float]:
    """CPU seconds, peak KiB and the checksum."""
    times = {name: (START + work.step * (steps + shift)).isoformat()
             for name, shift in (("last", -1), ("end", 0), ("after", 1))}
    Path("model.yaml").write_text(Template(Path(f"{work.model}.yaml").read_text()).substitute(times, size=size))
    if work.model == "mixed":
        write_rain(work, steps)
    Path("out.gpkg").unlink(missing_ok=True)
    cpu, peak, _ = spend([situ, "run", "model.yaml", "-o", "out.gpkg", "--record", work.record])
    return cpu, peak, float(spend([situ, "export", "out.gpkg", "checksum"]).output.splitlines()[-1].split(",")[2])


def run_baseline(work: Workload, steps: int) -> tuple[float, int, float]:
    """CPU seconds, operations and the checksum."""
    if work.baseline == "mm1":
        cpu, _, out = spend(["/usr/bin/python3", str(HERE / "simpy_queue.py"), str(steps)])
    elif work.baseline == "site":
        cpu, _, out = spend(["./site", str(steps)])
    else:
        cpu, _, out = spend(["./baselines", work.baseline, str(work.size), str(steps)])
    return cpu, int(out.split()[0]), float(out.split()[1])


def speed(situ: str, name: str) -> bool:
    work = WORKLOADS[name]
    run_situ(situ, work, work.size, 10)  # fills the compile cache
    ours, theirs = [], []
    for _ in range(3):
        cpu, _, checksum = run_situ(situ, work, work.size, work.steps)
        operations = checksum if work.counted else work.size * work.steps
        ours.append((cpu - run_situ(situ, work, work.size, 10)[0]) / operations)
        cpu, operations, expected = run_baseline(work, work.baseline_steps)
        theirs.append((cpu - run_baseline(work, 10)[0]) / operations)
    if work.counted:
        expected *= work.steps / work.baseline_steps
    else:
        expected = run_baseline(work, work.steps)[2]
    if not math.isclose(checksum, expected, rel_tol=0.02 if work.counted else work.tolerance):
        print(f"{name}: WRONG: checksum {checksum}, not {expected}")
        return False
    ratio = min(ours) / min(theirs)
    print(f"{name}: {min(ours) * 1e9:.1f} ns against {min(theirs) * 1e9:.1f} ns: ratio {ratio:.3g}, target {work.target:.3g}")
    return ratio <= work.target


def scale(situ: str) -> bool:
    wide = [min(run_situ(situ, WORKLOADS["chain"], size, 10) for _ in range(3)) for size in (10_000, 100_000)]
    run_situ(situ, WORKLOADS["recorded"], 100, 30_000)  # keeps the compiler's memory out of the figures
    long = [run_situ(situ, WORKLOADS["recorded"], 100, steps) for steps in (10_000, 100_000)]
    load, megabytes, memory = wide[1][0] / wide[0][0], wide[1][1] / 1024, long[1][1] / long[0][1]
    print(f"scale: 10x the processes loads in {load:.1f}x the time (target 13), {wide[1][0]:.2f} s and "
          f"{megabytes:.0f} MB (target 225); 10x the run takes {memory:.2f}x the memory (target 1.2)")
    return load <= 13 and megabytes <= 225 and memory <= 1.2


def small(situ: str) -> bool:
    run_situ(situ, WORKLOADS["recorded"], 5, 365)
    walls = []
    for attempt in range(21):
        began = time.perf_counter()
        spend(["env", f"XDG_CACHE_HOME={Path.cwd()}/cache{attempt}", situ, "run", "model.yaml", "-o", f"small{attempt}.gpkg"])
        walls.append(time.perf_counter() - began)
    median = statistics.median(walls) * 1000
    print(f"small: {median:.0f} ms on the wall from a cold cache, the median of {len(walls)} (target 50)")
    return median <= 50


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    situ = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        for file in (HERE / "models").iterdir():
            shutil.copyfile(file, Path(scratch, file.name))
        os.chdir(scratch)
        subprocess.run(["cc", "-O3", str(HERE / "baselines.c"), "-o", "baselines", "-l:libclips.so.6", "-lm"], check=True)
        subprocess.run(["cc", "-O3", str(HERE / "site.c"), "-o", "site", "-lm"], check=True)
        others = {"scale": scale, "small": small}
        met = [others[name](situ) if name in others else speed(situ, name) for name in sys.argv[2:] or [*WORKLOADS, *others]]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
