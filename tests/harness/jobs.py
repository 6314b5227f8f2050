"""Runs tests side by side, apart from each other and from the user's settings, and counts them."""
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from . import postgresql

ROOT = Path(__file__).resolve().parents[2]
SLOW_SECONDS = 20
# Situ reports a module's crash itself, so the sanitizer leaves signals alone.
ASAN_OPTIONS = "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:allocator_may_return_null=1:exitcode=99"

Environment = dict[str, str]


@dataclass
class Outcome:
    passed: int = 0
    failed: int = 0
    skipped: int = 0
    why: str = ""


@dataclass
class Job:
    name: str
    run: Callable[[Environment], Outcome]


def run_command(command: list[str], env: Environment, seconds: int, folder: Path = ROOT) -> subprocess.CompletedProcess[str]:
    """Past its time the command is ended with its children, and has the status 124."""
    done = subprocess.run(["timeout", "-k", "2", str(seconds), *command], cwd=folder, env=env, check=False,
                          stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace")
    if ": runtime error: " in done.stderr:  # undefined behaviour fails a test even in a command that is meant to fail
        done.returncode = 99
    return done


def run_job(job: Job, cache: str) -> tuple[Job, Outcome, float]:
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as reports, postgresql.reserved_port() as port:
        outcome = job.run({
            **postgresql.environment_without_server(),
            "PGPORT": str(port),  # two pg_virtualenvs would otherwise pick the same one
            "XDG_CACHE_HOME": cache,
            "XDG_STATE_HOME": f"{cache}/state",
            "ASAN_OPTIONS": f"{ASAN_OPTIONS}:log_path={reports}/report",
            "UBSAN_OPTIONS": "print_stacktrace=1:exitcode=99",
        })
        texts = [report.read_text(errors="replace") for report in Path(reports).iterdir()]
    if faults := [text[:4000] for text in texts if "ERROR: " in text or "runtime error: " in text]:
        outcome = Outcome(failed=1, why="\n".join([outcome.why, *faults]))
    return job, outcome, time.monotonic() - started


def show(job: Job, outcome: Outcome, seconds: float) -> None:
    if outcome.failed or outcome.skipped:
        why = outcome.why.strip().replace("\n", "\n  ")
        print(f"{'FAIL' if outcome.failed else 'SKIP'} {job.name}\n  {why}", flush=True)
    elif seconds > SLOW_SECONDS:
        print(f"slow {job.name}: {seconds:.0f} s", flush=True)


def run_all(jobs: list[Job]) -> int:
    """Gives the exit status."""
    outcomes: list[Outcome] = []
    # One more than the cores, since some tests wait for a server or a signal.
    with tempfile.TemporaryDirectory() as cache, ThreadPoolExecutor(len(os.sched_getaffinity(0)) + 1) as pool:
        try:
            for future in as_completed([pool.submit(run_job, job, cache) for job in jobs]):
                job, outcome, seconds = future.result()
                show(job, outcome, seconds)
                outcomes.append(outcome)
                if sys.stderr.isatty():
                    print(f"{len(outcomes)}/{len(jobs)}", end="\r", file=sys.stderr)
        finally:
            pool.shutdown(cancel_futures=True)
    passed = sum(outcome.passed for outcome in outcomes)
    failed = sum(outcome.failed for outcome in outcomes)
    skipped = sum(outcome.skipped for outcome in outcomes)
    if skipped:
        print(f"{skipped} skipped")
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not outcomes else 0
