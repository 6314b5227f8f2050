"""Tests that are programs: cmocka unit tests, and Python scripts."""
import re
import sys
import uuid
from functools import partial
from pathlib import Path

from .jobs import ROOT, Environment, Job, Outcome, run_command

SECONDS_PER_PROGRAM = 600
SERVER_SCRIPTS = [f"tests/serve/{name}_test.py" for name in ("safety", "edit", "run", "rules")]


def run_unit_test(program: Path, server: Environment, env: Environment) -> Outcome:
    database = f"test_{uuid.uuid4().hex}"
    run_command(["createdb", database], env | server, SECONDS_PER_PROGRAM).check_returncode()
    done = run_command([str(program)], env | server | {"PGDATABASE": database}, SECONDS_PER_PROGRAM)
    passed = done.stdout.count("[       OK ]")
    skipped = re.findall(r"^\[  SKIPPED \] (.*)", done.stdout, flags=re.M)
    skipped = sorted({name for name in skipped if "test(s)" not in name})
    if done.returncode or not (passed or skipped):
        started = re.findall(r"^\[ RUN      \] (.*)", done.stdout, flags=re.M)
        why = f"exit status {done.returncode}, last in {started[-1] if started else 'main'}\n{done.stderr[-4000:]}"
        return Outcome(passed, max(1, len(started) - passed - len(skipped)), len(skipped), why)
    return Outcome(passed, 0, len(skipped), " ".join(skipped))


def find_unit_tests(build: Path, server: Environment, label: str) -> list[Job]:
    names = [f"{folder}/{source.stem}" for folder in ("unit", "api") for source in sorted(ROOT.glob(f"tests/{folder}/*_test.c"))]
    return [Job(name + label, partial(run_unit_test, build / "tests" / name, server)) for name in names]


def thread_test(build: Path, server: Environment) -> Job:
    """A race makes the program fail. GLib's own allocator would hand memory from one thread to another unseen."""
    settings = {"TSAN_OPTIONS": "suppressions=tests/api/threads.supp", "G_SLICE": "always-malloc"}
    return Job("api/threads_test (ThreadSanitizer)", partial(run_unit_test, build / "tests/api/threads_test", server | settings))


def run_script(script: Path, situ: Path, env: Environment) -> Outcome:
    """A script that needs Debian's Python, for its packages, is executable and names it in its first line."""
    python = [] if script.read_text(encoding="utf-8").startswith("#!/usr/bin/python3\n") else [sys.executable]
    done = run_command([*python, str(script)], env | {"SITU": str(situ)}, SECONDS_PER_PROGRAM)
    if done.returncode:
        return Outcome(failed=1, why=f"exit status {done.returncode}\n{done.stdout[-2000:]}{done.stderr[-4000:]}")
    return Outcome(passed=1)


def has_gestures(script: Path) -> bool:
    return script.parent.name == "serve" and "page.click(" in script.read_text(encoding="utf-8")


def run_workbench_script(script: Path, situ: Path, env: Environment) -> Outcome:
    """A gesture can miss while a busy machine redraws the page, so the script gets a second try. The first failure is shown."""
    outcome = run_script(script, situ, env)
    if not outcome.failed:
        return outcome
    print(f"TRIED AGAIN {script.relative_to(ROOT)}, after: {outcome.why}", flush=True)
    return run_script(script, situ, env)


def find_scripts(situ: Path) -> list[Job]:
    return [Job(str(script.relative_to(ROOT)), partial(run_workbench_script if has_gestures(script) else run_script, script, situ))
            for script in sorted(ROOT.glob("tests/**/*_test.py"))]


def server_scripts(situ: Path, label: str) -> list[Job]:
    """The workbench's server has no cases, so these take its C code through the sanitizers."""
    return [Job(job.name + label, job.run) for job in find_scripts(situ) if job.name in SERVER_SCRIPTS]
