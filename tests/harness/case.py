"""An end-to-end case is one text file: a script, then the files it needs, each under a `-- name --` line.

In the script:
  # text      a comment
  $ command   run by bash in a fresh folder, with `situ`, `same-series` and `within` on PATH and $ROOT at the project's root
  ? N         the exit status of that command (default 0)
  ! text      its standard error must contain this text
  ~ 1e-6      the relative tolerance for its numbers (default 1e-9)
  other       its standard output, line by line; not compared where none is given

$DATA is a folder of published records that is no part of the project. Cases that name it are skipped without it.
Cases that use `ulimit -v` are left out of the sanitized round, since the sanitizer reserves terabytes of addresses.
"""
import csv
import math
import os
import re
import tempfile
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from .jobs import ROOT, Environment, Job, Outcome, run_command

DATA = Path(os.environ.get("DATA", ROOT.parent / "shared/data")).resolve()
SECONDS_PER_COMMAND = 120


@dataclass
class Step:
    command: str
    status: int = 0
    tolerance: float = 1e-9
    stdout: list[str] = field(default_factory=list)
    stderr: list[str] = field(default_factory=list)


def parse(case: Path) -> tuple[list[Step], dict[str, str]]:
    script, *rest = re.split(r"^-- (.+) --\n", case.read_text(encoding="utf-8"), flags=re.M)
    steps: list[Step] = []
    for line in script.splitlines():
        mark, text = line[:2], line[2:]
        if not line or line.startswith("#"):
            continue
        if mark == "$ ":
            steps.append(Step(text))
        elif mark == "? ":
            steps[-1].status = int(text)
        elif mark == "! ":
            steps[-1].stderr.append(text)
        elif mark == "~ ":
            steps[-1].tolerance = float(text)
        else:
            steps[-1].stdout.append(line)
    return steps, dict(zip(rest[::2], rest[1::2]))


def same_cell(got: str, want: str, tolerance: float) -> bool:
    try:
        return math.isclose(float(got), float(want), rel_tol=tolerance, abs_tol=1e-12)
    except ValueError:
        return got == want


def same_line(got: str, want: str, tolerance: float) -> bool:
    a: list[str] = next(csv.reader([got]), [])
    b: list[str] = next(csv.reader([want]), [])
    return len(a) == len(b) and all(same_cell(x, y, tolerance) for x, y in zip(a, b))


def fault(step: Step, folder: Path, env: Environment) -> str | None:
    done = run_command(["bash", "-o", "pipefail", "-c", step.command], env, SECONDS_PER_COMMAND, folder)
    if done.returncode != step.status:
        return f"exit status {done.returncode}, not {step.status}: {done.stderr.strip()[-1200:]}"
    for text in step.stderr:
        if text not in done.stderr:
            return f"standard error lacks {text!r}: {done.stderr.strip()[-1200:]}"
    if step.stdout:
        lines = done.stdout.splitlines()
        for number, (got, want) in enumerate(zip(lines, step.stdout), 1):
            if not same_line(got, want, step.tolerance):
                return f"line {number} is {got!r}, not {want!r}"
        if len(lines) != len(step.stdout):
            return f"{len(lines)} lines, not {len(step.stdout)}"
    return None


def run_case(case: Path, situ: Path, env: Environment) -> Outcome:
    steps, files = parse(case)
    if not steps:
        return Outcome(failed=1, why="no commands")
    if any(re.search(r"\$\{?DATA\b", step.command) for step in steps) and not DATA.is_dir():
        return Outcome(skipped=1, why=f"it reads published records, and there is no {DATA}")
    with tempfile.TemporaryDirectory() as scratch:
        folder, tools = Path(scratch, "case"), Path(scratch, "bin")
        folder.mkdir()
        tools.mkdir()
        (tools / "situ").symlink_to(situ)
        for tool in "same-series", "within":
            (tools / tool).symlink_to(ROOT / "tests" / tool)
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        env = env | {"PATH": f"{tools}:{env['PATH']}", "DATA": str(DATA), "ROOT": str(ROOT)}
        for step in steps:
            if why := fault(step, folder, env):
                return Outcome(failed=1, why=f"$ {step.command}\n{why}")
    return Outcome(passed=1)


def find_jobs(situ: Path, paths: list[Path], label: str = "") -> list[Job]:
    cases = [case for path in paths for case in (sorted(path.rglob("*.case")) if path.is_dir() else [path])]
    if b"libasan" in situ.read_bytes():
        cases = [case for case in cases if not any(re.search(r"ulimit -\w*v", step.command) for step in parse(case)[0])]
    return [Job(f"{case}{label}", partial(run_case, case, situ)) for case in cases]
