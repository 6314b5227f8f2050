"""Write the first inputs of the fuzz targets, from the end-to-end cases.

usage: seeds.py FOLDER
"""
import hashlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

LARGEST = 3000
VARIANTS = 9  # the first byte of an input picks one
FORMULAS = [
    "if(wet and not x > 1 or state == high, -2^k, mod(x, 3))", "flow - volume / 3 d + sum(wells, q)",
    "mean(flow, 2d) + total(flow) / dt", "share(volume > 5 m3, 3d) > 0.5", "prev(x, 2) + ago(x, 1d) + highest(x, 1mo)",
    "(air - 0 degC) as K / 1 K", "time - start + elapsed", "time >= closure + 1 mo", "lookup(x, 0, 1, 5, 2) * doy()",
    "count(within(wells, 5 km), q > 0) + area(self) / depth^2", "max(nearest(wells), distance(self, member)) / 1 m",
    "normal(1, 2) * triangular(0, 1, 2) + uniform(0, 1)", "exponential(2 h)", "if(chance(0.5), 1 mo, never)",
    "clamp(sqrt(abs(x)), ln(2), round(exp(k)))", "pile > n", "0.1 mm/d * 12 km2",
]
TABLES = [
    "date,q\n2020-01-01,1.5\n2020-01-02,NA\n2020-01-04,<0.5\n", "Gauge 4\n\ndate;q\n;mm\n31.12.19 06:00;1 200,5\n",
    "date\tq\n1 Jan 2020 00:00\t1\n2 Jan 2020 00:00\t2\n", "date,q\n2019-01-31,1\n2019-02-28,2\n2019-03-31,3\n",
    "year,month,day,name,q\n2020,1,1,a,1\n2020,1,2,a,2\n", "x,q\n0,1\n2,3\n", 'name,to,q (cm),date\n"a b",c,3,\nc,,,1/13/2020\n',
    "2020-02-29T23:59:59.5+03:00", "0.5 yr",
]
CELLS = [
    "< 2", "2..5", "0.5 * crest..mark", "not low, high", "!= 3", "Nov..Feb, Jul", "true", ">= 2020-02-01", "1, 2..max(mark, 3 m)", "≤ 1,5",
    "level * 1 m2/s", "level [cm]", "rule,level,out\ndry,< mark,0\n,>= mark,\n",
]
CF_TIMES = [
    "days since 2020-02-28\nnoleap\n0 1 2 0 1 1 2 2 3", "hours since 1-1-1 00:00:0.0 -6:00\nstandard\n0 6 12",
    "months since 2021-01\n360_day\n0.5 1.5 2.5", "seconds since 2021-02-28T23:59:59Z\nall_leap\n0 1 2 0 1 1 2 2 9e4",
]
QUERIES = [
    "SELECT ni FROM s WHERE s.taken <= :time AND depth = :depth ORDER BY taken DESC LIMIT 1",
    "SELECT $2 / 2, 'a''b' FROM s WHERE \"day\" BETWEEN date($1, '-1 day') AND $1 OR day NOT IN ($1, $3) -- c",
    "{a: 'postgresql://me:pw@h?password=x', b: \"c\"} /* PGPASSWORD=y */ ; me:pw@h",
]
SPLICES = [
    "a/b\nmax(x, y)\na: # c\r\n  b: >\r\n    one\r\n  c: [1, {d: 'e'}]\r\n", "b/x/0\nя\na: &d {x: [1], y}\nb: *d\nc: {<<: *d}\n",
    "a/0/k\n- 1\n\ufeffa:\n- k: \"\\n\"\n  l:\n-\n",
]


def case_files() -> Iterator[dict[str, str]]:
    for case in sorted(Path(__file__).resolve().parents[1].glob("cases/*/*.case")):
        _, *parts = re.split(r"^-- (.+) --\n", case.read_text(encoding="utf-8"), flags=re.M)
        yield dict(zip(parts[::2], parts[1::2]))


def models() -> Iterator[str]:
    for files in case_files():
        tables = "".join(f"-- {name} --\n{text}" for name, text in files.items() if name.endswith(".csv"))
        yield from (text + tables for name, text in files.items()
                    if name.endswith(".yaml") and not re.search(r"\b(rules|module|sql|sources):|\d{5}", text))


def write(folder: Path, seeds: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for seed in (seed.encode() for seed in seeds if len(seed) <= LARGEST):
        (folder / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


corpus = Path(sys.argv[1])
write(corpus / "model", list(models()))
write(corpus / "formula", [chr(variant) + text for text in FORMULAS for variant in range(VARIANTS)])
write(corpus / "table", [chr(variant) + text for text in TABLES for variant in range(VARIANTS)])
write(corpus / "decision", [chr(variant) + text for text in CELLS for variant in range(VARIANTS)])
write(corpus / "cf_time", CF_TIMES)
write(corpus / "query", QUERIES)
write(corpus / "splice", [chr(variant) + text for text in SPLICES for variant in range(VARIANTS)])
write(corpus / "snapshot", [])
