#!/usr/bin/env python3
"""Check that a list of ten times the length takes at most thirteen times as long, for the lists that users make long.

usage: lists.py SITU

Each ratio is of the least CPU times of three whole commands. It also times the refusal of sets that are too large.
"""
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from measuring import spend

TARGET = 13
REFUSAL_SECONDS = 5
CRITERION = "criteria: {c: {value: y, nominal: 0, tolerance: 1, better: higher}}\n"


class Job(NamedTuple):
    timed: list[str]  # the arguments of `situ`
    expected: str  # in its output, or else in that of `reading`
    reading: list[str] = []
    preparing: list[str] = []


def series(pattern: str, count: int, separator: str = ", ") -> str:
    """The pattern `count` times, with 1, 2, 3 and so on for `@`."""
    return separator.join(pattern.replace("@", str(number)) for number in range(1, count + 1))


def words(pattern: str, count: int) -> list[str]:
    return series(pattern, count, " ").split()


def model(body: str) -> str:
    Path("model.yaml").write_text("situ: 1\ntime: {start: 2020-01-01, end: 2020-01-03}\n" + body)
    return "model.yaml"


def ponds(count: int, others: str = "") -> str:
    pond = "{resources: {k: 0, x: {formula: k + index}, v: {initial: 0, unit: m, rate: index * 1 m/d}}}"
    return model(f"objects: {{p: {{each: {{count: {count}, type: {pond}}}}}}}\n{others}")


def plans(count: int) -> str:
    return model(f"objects: {{a: {{one_of: {{{series('c@: {resources: {x: @}}', count)}}}}}}}\n"
                 "resources: {y: {formula: a.x}}\n" + CRITERION)


def alternatives_check(n: int) -> Job:
    return Job(["check", plans(n)], "")


def alternatives_compare(n: int) -> Job:
    return Job(["compare", plans(n), "--jobs", "1"], f"a=c{n} ")


def rules(n: int) -> Job:
    Path("rules.clp").write_text(series("(defrule r@ (a ?a&:(= ?a @)) => (assert (y @.0)))", n, "\n"))
    return Job(["run", model(f"resources: {{y: {{rules: rules.clp, inputs: {{a: {n}}}}}}}")], f",{n},",
               ["export", "model.gpkg"])


def last_pond(n: int) -> list[str]:
    return ["export", "model.gpkg", f"p.n{n}.x"]


def record_and_history(n: int) -> Job:
    names = series("p.n@.x", n)
    return Job(["run", ponds(n, f"record: [{names}]\nhistory: [{names}]")], f",{n},", last_pond(n))


def record_option(n: int) -> Job:
    return Job(["run", ponds(n), *words("--record=p.n@.*", n)], f",{n},", last_pond(n))


def export(n: int) -> Job:
    return Job(["export", "model.gpkg", *words("p.n@.x", n)], f"p.n{n}.x", preparing=["run", ponds(n)])


def budget(n: int) -> Job:
    return Job(["budget", "model.gpkg", *words("p.n@.v", n)], f"p.n{n}.v", preparing=["run", ponds(n)])


def report(n: int) -> Job:
    return Job(["report", "model.gpkg", *words("p.n@.x", n)], "", preparing=["run", ponds(n)])


def resume_settings(n: int) -> Job:
    first = ["run", ponds(n), "--until", "2020-01-02", *words("--set=p.n@.k=1", n)]
    return Job(["resume", "model.gpkg", *words("--set=p.n@.k=@", n)], f",{2 * n},", last_pond(n), first)


def resume_dropping(n: int) -> Job:
    """The edited model has a place for only the first of the old run's settings."""
    Path(ponds(1)).rename("edited.yaml")
    first = ["run", ponds(n), "--until", "2020-01-02", *words("--set=p.n@.k=7", n)]
    return Job(["resume", "model.gpkg", "--model", "edited.yaml"], ",8,", last_pond(1), first)


def compare_settings(n: int) -> Job:
    file = ponds(n, f"one_of: {{a: {{}}, b: {{}}}}\nresources: {{y: {{formula: p.n{n}.x}}}}\n{CRITERION}")
    return Job(["compare", file, "--jobs", "1", *words("--set=p.n@.k=@", n)], f",{2 * n},", last_pond(n))


def track_steps(n: int) -> Job:
    steps = ", ".join(f"{{name: s{i}, wait: 1 s, formulas: {{x: x + 1}}, next: s{i + 1}}}" for i in range(1, n))
    file = model(f"resources: {{x: {{shared: true, initial: 1}}}}\nprocesses: {{p: {{track: [{steps}, {{name: s{n}}}]}}}}")
    return Job(["run", file], f",{n},", ["export", "model.gpkg"])


# With the greater length of each.
TRIALS: dict[Callable[[int], Job], int] = {
    alternatives_check: 1000, alternatives_compare: 1000, rules: 2000, record_and_history: 5000, record_option: 5000,
    export: 5000, budget: 5000, report: 5000, resume_settings: 5000, resume_dropping: 5000, compare_settings: 5000,
    track_steps: 5000,
}


def refusal_seconds(situ: str) -> float:
    """For 8,000 points that each ask for all the others, which is past the limit on the members of sets."""
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        Path("points.csv").write_text("name,x,y\n" + series("p@,@,0", 8000, "\n"))
        file = model("crs: local\nobjects: {p: {each: {file: points.csv, name: name, x: x, y: y,"
                     " type: {resources: {near: {formula: 'sum(within(p, 10 km), 1)'}}}}}}")
        before = os.times()
        message = subprocess.run([situ, "check", file], stderr=subprocess.PIPE, text=True).stderr
        after = os.times()
    if "members in all" not in message:
        sys.exit(f"too many members are not refused: {message}")
    return after.children_user + after.children_system - before.children_user - before.children_system


def cpu_seconds(situ: str, trial: Callable[[int], Job], length: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        job = trial(length)
        if job.preparing:
            spend([situ, *job.preparing])
        cost = spend([situ, *job.timed])
        if job.expected not in (spend([situ, *job.reading]) if job.reading else cost).output:
            sys.exit(f"{trial.__name__} of {length} does not give '{job.expected}'")
        return cost.cpu_seconds


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    situ = str(Path(sys.argv[1]).resolve())
    ratios = []
    for trial, length in TRIALS.items():
        small, large = (min(cpu_seconds(situ, trial, n) for _ in range(3)) for n in (length // 10, length))
        ratios.append(large / small)
        print(f"{trial.__name__:20} {length // 10} in {small:.2f} s, {length} in {large:.2f} s: "
              f"{large / small:.1f} times, target {TARGET}")
    refusal = refusal_seconds(situ)
    print(f"too many members are refused in {refusal:.2f} s, target {REFUSAL_SECONDS}")
    return 0 if max(ratios) <= TARGET and refusal <= REFUSAL_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
