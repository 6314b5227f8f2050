#!/usr/bin/env python3
"""Check that a site of ten times the ponds or the substances takes at most thirteen times as long, and that a sump on a
short step adds at most one and a half times what it costs alone.

usage: ponds.py SITU

Each figure is the least CPU time of three whole runs, which record only what the site holds in the end.
"""
import os
import sys
import tempfile
from pathlib import Path

from measuring import spend

DAYS, END, LAST = 10_958, "2030-01-01", "2029-12-31"
GROWTH_TARGET, SUMP_TARGET = 13, 1.5
SUMP = """\
  storm: {type: source, flows_to: sump, resources: {flow: {formula: 900 m3/d * (1 + season)}, concentration: 1}}
  sump:
    type: tank
    step: 15min
    %s
    resources: {capacity: 600, surface: 0}
    objects: {outlets: {objects: {pump: {type: outlet, %s resources: {demand: {formula: "if(volume > 300 m3, 3000 m3/d, 0)"}}}}}}
"""


def substances(groups: int) -> str:
    return "".join(f"  so4_{n}: {{}}\n  ni_{n}: {{}}\n  cu_{n}: {{solubility: 0.3 mg/L}}\n  no3_{n}: {{}}\n"
                   f"  nh4_{n}: {{decay: 0.004, into: {{no2_{n}: 1}}}}\n  no2_{n}: {{decay: 0.006, into: {{no3_{n}: 1}}}}\n" for n in range(groups))


def pond(number: int, count: int) -> str:
    """Each spills into the next, and every second pumps back. The last keeps all, and nothing evaporates."""
    way = f"flows_to: p{number + 1}, resources: {{capacity: 2e5}}" if number < count else "resources: {capacity: 1e12}"
    pump = f"{{type: outlet, flows_to: p{number - 1}, resources: {{demand: 300 m3/d}}}}"
    return f"      p{number}: {{type: pond, {way}" + (f", objects: {{outlets: {{objects: {{pump: {pump}}}}}}}}}\n" if number % 2 == 0 else "}\n")


def model(ponds: int, groups: int, has_sump: bool) -> str:
    held = ["sum(ponds, member.volume)"] * bool(ponds) + ["sump.volume"] * has_sump
    given = ["drain.outflow"] * bool(ponds) + ["storm.outflow"] * has_sump
    text = (f"situ: 1\ntime: {{start: 2000-01-01, end: {END}}}\ninclude: [situ:pool, situ:source]\nsubstances:\n{substances(groups)}"
            "types: {pond: {type: tank, resources: {surface: 0, volume: 1e5}}}\n"
            "resources:\n  season: {formula: sin(2 * pi * (time - start) / 1 yr)}\n"
            f"  given: {{unit: m3, initial: {ponds}e5, rate: {' + '.join(given) if ponds else '0'}}}\n"
            f"  check: {{at: [{LAST}], formula: '({' + '.join(held)}) / {'given' if ponds else '1 m3'}'}}\nobjects:\n")
    if has_sump:
        text += SUMP % (("flows_to: ponds.p2", "flows_to: ponds.p1,") if ponds else ("", ""))
    if ponds:
        text += ("  drain: {type: source, flows_to: ponds.p1, resources: {flow: {formula: 4000 m3/d * (1 + season)}, concentration: 1}}\n"
                 "  ponds:\n    objects:\n" + "".join(pond(number, ponds) for number in range(1, ponds + 1)))
    return text


def cpu_seconds(situ: str, ponds: int, groups: int, has_sump: bool = False) -> float:
    Path("model.yaml").write_text(model(ponds, groups, has_sump))
    least = min(spend([situ, "run", "model.yaml", "--record", "check"]).cpu_seconds for _ in range(3))
    found = float(spend([situ, "export", "model.gpkg", "check"]).output.splitlines()[-1].split(",")[2])
    if ponds and abs(found - 1) > 1e-9:
        sys.exit(f"{ponds} ponds hold {found} of the water that they were given")
    Path("model.gpkg").unlink()
    return least


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    situ = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        site = cpu_seconds(situ, 20, 1)
        growths = {"ponds": cpu_seconds(situ, 200, 1) / site, "substances": cpu_seconds(situ, 20, 10) / site}
        alone = cpu_seconds(situ, 0, 1, True)
        sump = (cpu_seconds(situ, 20, 1, True) - site) / alone
    print(f"20 ponds with 6 substances: {site:.3f} s, or {site / 20 / DAYS * 1e9:.0f} ns for a pond's day")
    for name, growth in growths.items():
        print(f"ten times the {name}: {growth:.1f} times, target {GROWTH_TARGET}")
    print(f"a sump on 15 minutes: {alone:.2f} s alone, and {sump:.2f} times that in the site, target {SUMP_TARGET}")
    return 0 if max(growths.values()) <= GROWTH_TARGET and sump <= SUMP_TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
