"""Random networks of adaptive tanks with switched pumps conserve their water, and keep their bits however they are paused.

usage: SITU=PROGRAM [MODELS=N] solver_test.py
"""
import csv
import os
import random
import subprocess
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

SITU = os.path.abspath(os.environ["SITU"])
START, DAYS = datetime(2021, 1, 1), 6


def situ(*arguments):
    done = subprocess.run([SITU, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, f"{arguments}: {done.stderr}\n{Path('m.yaml').read_text()}"
    return done.stdout


def network(dice):
    """The model's text, and the water that it holds."""
    count = dice.randint(2, 9)
    amounts = [100] + [dice.choice([0, 1e-9, 5, 300]) for _ in range(count - 1)]
    terms = [["0"] for _ in range(count)]
    resources = ["weather: {every: 7h, formula: 'uniform(0.5, 2)'}"]
    processes = []
    for link in range(2 * count):
        source, target = dice.sample(range(count), 2)
        tank = f"t{source}"
        flow = dice.choice([f"{tank} / {dice.choice(['1 s', '1 h', '9 d'])}", f"weather * sqrt({tank}) / 3 h",
                            f"max(0, {tank} - 20)^1.5 / 1 d", f"if(hour() < 5, {tank}, 0) / 1 d", f"{tank} / ({tank} + 0.01) / 1 h",
                            f"pump{link} / 1 h"])
        if "pump" in flow:
            resources.append(f"pump{link}: {{shared: true, initial: 0}}")
            processes += [f"on{link}: {{when: {tank} > 40, formulas: {{pump{link}: 30}}}}",
                          f"off{link}: {{when: {tank} < 10, formulas: {{pump{link}: 0}}}}"]
        resources.append(f"f{link}: {{unit: 1/d, formula: '{flow}'}}")
        terms[source].append(f"- f{link}")
        terms[target].append(f"+ f{link}")
    resources += [f"t{i}: {{initial: {amounts[i]}, range: [0, null], every: {dice.choice(['5h', '1d', '4d'])}, rate: {' '.join(terms[i])}}}"
                  for i in range(count)]
    return (f"situ: 1\ntime: {{start: {START:%F}, end: {START + timedelta(DAYS):%F}, method: adaptive}}\n"
            f"resources: {{{', '.join(resources)}}}\nprocesses: {{{', '.join(processes)}}}\n"), sum(amounts)


def check(seed):
    dice = random.Random(seed)
    text, water = network(dice)
    Path("m.yaml").write_text(text)
    situ("run", "m.yaml", "-o", "whole.gpkg")
    whole = situ("export", "whole.gpkg")
    last = {row["resource"]: float(row["value"]) for row in csv.DictReader(whole.splitlines()) if row["resource"][0] == "t"}
    assert abs(sum(last.values()) / water - 1) < 1e-6, f"seed {seed}: {sum(last.values())} of {water} is left"
    pauses = sorted(dice.sample(range(1, DAYS * 24), 2))
    situ("run", "m.yaml", "-o", "split.gpkg", "--until", (START + timedelta(hours=pauses[0])).isoformat())
    situ("resume", "split.gpkg", "--until", (START + timedelta(hours=pauses[1], seconds=dice.randint(0, 99))).isoformat())
    situ("resume", "split.gpkg")
    assert situ("export", "split.gpkg") == whole, f"seed {seed}: the resumed run differs"
    for row in csv.DictReader(situ("budget", "split.gpkg").splitlines()):
        assert row["entry"] != "residual" or abs(float(row["value"])) < 1e-6 * water, f"seed {seed}: {row}"


for model_seed in range(int(os.environ.get("MODELS", 6))):
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        check(model_seed)
