"""The limits in docs/report.md. Past each, the page must say what it has left out."""
import math
from contextlib import closing
from pathlib import Path

from browser import Browser
from trial import CRITERION, limit, model, series, stored, write


def page_text() -> str:
    with closing(Browser(Path.cwd())) as browser:
        browser.open(Path("page.html"))
        assert not browser.complaints()
        return str(browser.one("main", "e.textContent")).replace("\u202f", "")


def report(body: str, *head: str, command: str = "run") -> list[str]:
    model(body, *head)
    return ["report", stored([command, "model.yaml"]), "-o", "page.html"]


def children(n: int, body: str) -> list[str]:
    return report(f"objects: {{{series(f'n@: {{{body}}}', n)}}}")


def situations(n: int) -> list[str]:
    return report(f"one_of: {{{series('c@: {}', n)}}}{CRITERION}", command="compare")


@limit(24, "cover 24 of the 25 situations", status=0, result=page_text, costly=True)
def runs_on_a_page(n: int) -> list[str]:
    return situations(n)


@limit(500, "the first 500 situations of 501", status=0, result=page_text, costly=True)
def situations_on_a_page(n: int) -> list[str]:
    return situations(n)


@limit(10_000, "has 10000 of the model's 10001 resources", status=0, result=page_text, costly=True)
def resources_on_a_page(n: int) -> list[str]:
    return children(n, "resources: {x: 1}")


@limit(10_000, "shows 10000 of 10001 objects", status=0, result=page_text, costly=True)
def objects_on_a_map(n: int) -> list[str]:
    return children(n, "geometry: POINT(0.@ 0)")


@limit(62_499, "Outlines are simplified", status=0, result=page_text, costly=True)
def vertices_on_a_map(n: int) -> list[str]:
    """Each takes 16 bytes."""
    return report(f"geometry: LINESTRING({', '.join(f'{i / n} {math.sin(i / n)}' for i in range(n))})")


@limit(5000, "has 5000 of the model's 5001 processes", status=0, result=page_text, costly=True)
def processes_on_a_page(n: int) -> list[str]:
    return children(n, "resources: {x: {formula: day()}}")


@limit(60, "room for 60 of 61 nodes", status=0, result=page_text, costly=True)
def nodes_in_a_view(n: int) -> list[str]:
    return children(n, "resources: {x: {formula: day()}}")


@limit(500, "the first 500 stocks of 501", status=0, result=page_text, costly=True)
def budgets_on_a_page(n: int) -> list[str]:
    return children(n, "resources: {x: {unit: m, initial: 0, rate: 1 m/d}}")


@limit(200, "200 of 201 arrows", status=0, result=page_text, costly=True)
def arrows_in_a_view(n: int) -> list[str]:
    """Thirty objects read each other's past."""
    reads = [[f"prev(n{(reader + k + 1) % 30}.x)" for k in range(n // 30 + (reader < n % 30))] for reader in range(30)]
    bodies = (f"n{i}: {{resources: {{x: {{initial: 0, formula: {' + '.join(terms)}}}}}}}" for i, terms in enumerate(reads))
    return report(f"objects: {{{', '.join(bodies)}}}")


@limit(1000, "of 2000 objects", by=1000, status=0, result=page_text, costly=True)
def outlines_on_a_map(n: int) -> list[str]:
    """Each zigzag takes 2 kB, however it is simplified."""
    return children(n, f"geometry: 'LINESTRING({', '.join(f'{i}.123456 {i % 2}.123456' for i in range(90))})'")


def ruled(rules: str, days: int = 1) -> list[str]:
    write("rules.clp", f"(defrule answer => (assert (y 1.0))) {rules}")
    return report("resources: {y: {rules: rules.clp}}", f"situ: 1\ntime: {{start: 2020-01-01, end: 2020-01-01 + {days} d}}\n")


@limit(200, "the first 200 lines of 201", status=0, result=page_text, costly=True)
def printed_entries_on_a_page(n: int) -> list[str]:
    return ruled('(defrule say => (printout t "x"))', n)


@limit(20_000, "(cut short)", status=0, result=page_text, costly=True)
def characters_of_an_entry(n: int) -> list[str]:
    return ruled(f'(defrule say => (printout t "{"x" * n}"))')


@limit(2000, "the first 2000 answers of 2001", status=0, result=page_text, costly=True)
def answers_on_a_page(n: int) -> list[str]:
    write("answers.csv", "time,resource,value\n" + series("2020-01-01,x@,1", n, "\n"))
    model(f"resources: {{{series('x@: {ask: X}', n)}}}")
    return ["report", stored(["run", "model.yaml", "--answers", "answers.csv"]), "-o", "page.html"]


@limit(10, "no room for", by=290, status=0, result=page_text, costly=True)
def fans_on_a_page(n: int) -> list[str]:
    resources = series("x@: {formula: 'normal(0, 1)'}", n)
    criteria = series("c@: {value: mean(x@), nominal: 0, tolerance: 1}", n)
    model(f"resources: {{{resources}}}\ncriteria: {{{criteria}}}\none_of: {{{series('s@: {}', 4)}}}",
          "situ: 1\ntime: {start: 2020-01-01, end: 2020-01-01 + 500 d}\n")
    return ["report", stored(["compare", "model.yaml", "--replicates", "3"]), "-o", "page.html"]


def noise(count: int, rows: int) -> list[str]:
    resources = series("x@: {formula: 'normal(0, 1)'}", count)
    return report(f"resources: {{{resources}}}", f"situ: 1\ntime: {{start: 2020-01-01, end: 2020-01-01 + {rows} s, step: 1s}}\n")


@limit(20_000, "1 long series is thinned", status=0, result=page_text, costly=True)
def rows_of_a_chart(n: int) -> list[str]:
    return noise(1, n)


@limit(6000, "100 long series are thinned", by=200, status=0, result=page_text, costly=True)
def rows_of_a_hundred_charts(n: int) -> list[str]:
    """These fill the page's 8 MB."""
    return noise(100, n)


def observed(count: int, rows: int) -> list[str]:
    write("seen.csv", "time,x\n" + "".join(f"{1577836800 + i},{i % 7}\n" for i in range(rows)))
    observations = series("o@: {of: x, data: {file: seen.csv, column: x, format: '%s'}}", count)
    return report(f"resources: {{x: {{formula: day()}}}}\nobservations: {{{observations}}}")


@limit(500, "the first 500 observations of 501", status=0, result=page_text, costly=True)
def scores_on_a_page(n: int) -> list[str]:
    return observed(n, 2)


@limit(24, "the charts of 24 observations", status=0, result=page_text, costly=True)
def observations_in_charts(n: int) -> list[str]:
    return observed(n, 2)


@limit(20_000, "of 20001 rows", status=0, result=page_text, costly=True)
def rows_of_an_observation(n: int) -> list[str]:
    return observed(1, n)


@limit(40, "the first 40 distributions of 41", status=0, result=page_text, costly=True)
def distributions_on_a_page(n: int) -> list[str]:
    model(f"resources: {{x: 'normal(0, 1)'}}\ncriteria: {{{series('c@: {value: x}', n)}}}")
    return ["report", stored(["compare", "model.yaml", "--replicates", "3"]), "-o", "page.html"]


@limit(10_000, "no room for 2 more figures", status=0, result=page_text, costly=True)
def figures_of_an_analysis(n: int) -> list[str]:
    """Each criterion has two."""
    model(f"resources: {{x: 'normal(0, 1)'}}\ncriteria: {{{series('c@: {value: x}', n)}}}")
    return ["report", stored(["sensitivity", "model.yaml", "--method", "morris"]), "-o", "page.html"]


@limit(200, "firings in the first 200 rule sets", status=0, result=page_text, costly=True)
def processes_with_timed_firings(n: int) -> list[str]:
    write("give.clp", "(defrule give => (assert (x 1.0)))")
    return children(n, "resources: {x: {rules: give.clp}}")
