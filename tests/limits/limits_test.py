"""Each stated limit holds from both sides, under a cap on memory and time.

usage: SITU=PROGRAM limits_test.py [--costly | NAME...]
"""
import importlib
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path += [str(TESTS), str(TESTS / "report")]

from trial import ATTEMPT, GIB, LIMITS, set_variables  # noqa: E402

# Each module adds its trials to LIMITS as it is imported.
for subject in ("analyses", "arrays", "data", "decisions", "executors", "exports", "library", "maps", "models", "rasters", "reports",
                "solvers", "waiting"):
    importlib.import_module(f"of_{subject}")

SITU = os.environ["SITU"] = os.path.abspath(os.environ["SITU"])


def attempt(limit, size):
    memory, seconds = (12 * GIB, 300) if limit.costly else (2 * GIB, 20)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch, ATTEMPT:
        os.chdir(scratch)
        set_variables(XDG_CACHE_HOME=scratch, XDG_STATE_HOME=scratch, SITU_MEMORY_LIMIT="0")
        command = ["timeout", "-k", "2", str(seconds), SITU, *limit.make(size)]
        started = time.monotonic()
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                              errors="replace", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (memory, memory)))
        took = time.monotonic() - started
        has_words = limit.refusal in done.stderr + (limit.result() if done.returncode == 0 else "")
    if size == limit.past:
        held = done.returncode == limit.status and has_words
    else:
        held = done.returncode == 0 and (limit.status != 0 or not has_words)
    print(f"{'ok' if held else 'FAIL':4} {limit.make.__name__} at {size}: {took:.2f} s", flush=True)
    if not held:
        print(f"{limit.make.__name__} at {size}: status {done.returncode}, {done.stderr[:400]}", file=sys.stderr)
    return held


asked = sys.argv[1:]
chosen = [limit for limit in LIMITS if limit.make.__name__ in asked or asked == (["--costly"] if limit.costly else [])]
assert chosen, __doc__
outcomes = [attempt(limit, size) for limit in chosen for size in (limit.most, limit.past)]
print(f"{sum(outcomes)} passed, {len(outcomes) - sum(outcomes)} failed")
sys.exit(not all(outcomes))
