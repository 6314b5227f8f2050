"""Seeded decision tables are refused, or run, as trying every row at every point says that they should.

usage: [TABLES=N] SITU=PROGRAM decisions_test.py
"""
import itertools
import operator
import os
import random
import re
import sqlite3
import subprocess
import tempfile
from pathlib import Path

SITU = os.environ["SITU"]
WORDS = ["low", "mid", "high"]
MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "!=": operator.ne}
LEVELS = [i / 2 for i in range(9)]  # the bounds are whole, so these stand for all levels in the range
POINTS = list(itertools.product(range(1, 13), LEVELS, WORDS))
MODEL = """situ: 1
time: {start: 2021-01-01, end: 2022-01-01}
resources:
  level: {unit: cm, range: [0, 400], formula: "50 cm * mod(day() - 1, 9)"}
  state: {values: [low, mid, high], formula: "if(day() <= 9, low, if(day() <= 18, mid, high))"}
  out: {decide: table.csv%s}
"""


def level_cell(chance):
    a, b = sorted(chance.sample(range(5), 2))
    sign = chance.choice(list(SIGNS))
    return chance.choice([("-", lambda x: True), (f"{a}..{b}", lambda x: a <= x < b),
                          (f"{sign} {a * 100} cm", lambda x: SIGNS[sign](x, a)), (f"{sign}{b}", lambda x: SIGNS[sign](x, b))])


def word_cell(chance):
    words = chance.sample(WORDS, chance.randint(1, 2))
    return chance.choice([("", lambda x: True), (", ".join(words), lambda x: x in words),
                          ("not " + ", ".join(words), lambda x: x not in words)])


def month_cell(chance):
    a, b = chance.randint(1, 12), chance.randint(1, 12)
    return chance.choice([("-", lambda x: True), (f"{MONTHS[a - 1]}..{MONTHS[b - 1]}", lambda x: (x - a) % 12 <= (b - a) % 12)])


def applying(rows, point):
    return [i for i, (cells, _) in enumerate(rows) if all(test(x) for (_, test), x in zip(cells, point))]


def faults(rows, first, default):
    hits = [applying(rows, point) for point in POINTS]
    return {"no row applies": not default and not all(hits),
            "both apply": not first and any(len({rows[i][1] for i in hit}) > 1 for hit in hits),
            "can never win": first and len({hit[0] for hit in hits if hit}) < len(rows)}


def check_examples(rows, messages):
    for month, level, state, verdict in re.findall(r"error: at month = (\w+), level = (\S+) m, state = (\w+) (no row|rows)", messages):
        hit = applying(rows, (MONTHS.index(month) + 1, float(level), state))
        assert 0 <= float(level) <= 4 and (not hit if verdict == "no row" else len({rows[i][1] for i in hit}) > 1), messages
        yield verdict


def check_run(rows, store):
    values = sqlite3.connect(store).execute("SELECT time, value FROM results WHERE resource = 'out'").fetchall()
    assert len(values) == 365
    for time, value in values:
        day = int(time[8:10]) - 1
        hit = applying(rows, (int(time[5:7]), LEVELS[day % 9], WORDS[min(day // 9, 2)]))
        assert value == (rows[hit[0]][1] if hit else -1), (time, value, hit)


def try_table(seed, folder):
    chance = random.Random(seed)
    first, default, mended = chance.random() < 0.5, chance.random() < 0.7, seed % 2
    rows = []
    for _ in range(chance.randint(1, 30)):
        rows.append(([month_cell(chance), level_cell(chance), word_cell(chance)], chance.randrange(100 if first else 3)))
        if mended and any(faults(rows, first, True).values()):
            rows.pop()
    table = "month,level (m),state,out\n" + "".join(",".join(f'"{text}"' for text, _ in cells) + f",{out}\n" for cells, out in rows)
    (folder / "table.csv").write_text(table)
    (folder / "model.yaml").write_text(MODEL % (", hit: first" * first + ", defaults: {out: -1}" * default))
    store = folder / f"{seed}.gpkg"
    done = subprocess.run([SITU, "run", folder / "model.yaml", "-o", store], capture_output=True, text=True)
    expected = faults(rows, first, default)
    assert {words: words in done.stderr for words in expected} == expected, (seed, table, done.stderr)
    assert done.returncode == (2 if any(expected.values()) else 0), (seed, table, done.stderr)
    if done.returncode == 0:
        check_run(rows, store)
    return set(check_examples(rows, done.stderr)) | {done.returncode}


with tempfile.TemporaryDirectory() as scratch:
    seen = set().union(*(try_table(seed, Path(scratch)) for seed in range(int(os.environ.get("TABLES", "24")))))
assert seen == {0, 2, "no row", "rows"}, seen
