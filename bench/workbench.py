#!/usr/bin/env python3
"""Measure how soon the workbench answers, by the wall clock in headless Chromium. It needs an idle machine.

usage: workbench.py SITU [MEASURE...]
"""
import os
import shutil
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests/serve"))
from serving import Page, Server  # noqa: E402

PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
MANY_PONDS = """situ: 1
crs: local
time: {start: 2020-01-01, end: 2020-02-01}
include: [situ:pool]
objects:
  weather: {resources: {rain_and_melt: 3 mm/d, evaporation: 1 mm/d}}
  ponds:
    each:
      file: ponds.csv
      name: name
      x: x
      y: y
      flows_to: below
      type: {type: tank, resources: {surface: 1 ha}}
"""
SLIDING_POND = """situ: 1
time: {start: 2020-01-01, end: 2030-01-01}
resources:
  rain: {unit: mm/d, every: 1d, formula: "lognormal(2 mm/d, 1.5)"}
  catchment: 2 km2
  volume: {unit: m3, initial: 2e5, rate: rain * catchment - release}
  release: {unit: m3/s, formula: volume / 60 d}
criteria:
  peak: {value: highest(volume), better: lower}
"""


@contextmanager
def browser() -> Iterator[Page]:
    """Ends the benchmark if the page complains."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile, closing(Page(Path(profile), 1280, 720)) as page:
        page.run(PAINTED)
        yield page
        if complaints := page.complaints():
            sys.exit(str(complaints))


def seconds_until(page: Page, act: Callable[[], object], shown: str) -> float:
    """From the start of the action until the page has painted an element that matches `shown`."""
    began = time.monotonic()
    act()
    page.until(f"document.querySelector(`{shown}`)")
    page.run(PAINTED)
    return time.monotonic() - began


def judge(what: str, seconds: float, most: float) -> bool:
    print(f"{what}: {seconds:.2f} s (target {most} s)")
    return seconds < most


def copy_district(folder: Path) -> None:
    """With its modules trusted."""
    shutil.copytree(ROOT / "examples/district", folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.sqlite"))
    with closing(sqlite3.connect(folder / "permits.sqlite")) as permits:
        permits.executescript((folder / "permits.sql").read_text())
    with closing(Server(folder)) as server:
        for question in server.lines("outline")[-1]["untrusted"]:
            server.call("trust", digest=question.split()[0])


def open_district(folder: Path) -> bool:
    """From starting the command until the diagram is drawn, in a browser that is running and has not seen the page. The best of three."""
    copy_district(folder)
    times = []
    for _ in range(3):
        with browser() as page:
            began = time.monotonic()
            with closing(Server(folder)) as server:
                seconds_until(page, lambda: page.visit(server.address), ".diagram-node[data-path=lake]")
                times.append(time.monotonic() - began)
                assert page.run("state.outline.condition") == "sound"
                page.go_blank()
    return judge("the district opens", min(times), 2)


def many_objects(folder: Path) -> bool:
    """10,000 of the library's tanks, each with a place and a link."""
    (folder / "model.yaml").write_text(MANY_PONDS)
    rows = (f"p{i},{i % 100 * 200},{i // 100 * 200},{5000 + i},{f'p{(i - 1) // 3}' if i else ''}\n" for i in range(10_000))
    (folder / "ponds.csv").write_text("name,x,y,capacity,below\n" + "".join(rows))
    with closing(Server(folder)) as server, browser() as page:
        def search() -> None:
            page.keys("/")
            page.type("p7777")

        steps: list[tuple[str, Callable[[], object], str, float]] = [
            ("opens", lambda: page.visit(server.address), ".diagram-node[data-path=ponds]", 10),
            ("shows the group's diagram", lambda: page.click(".diagram-node[data-path=ponds]", count=2), ".diagram-node[data-path='ponds.p1']", 1.5),
            ("finds one", search, "#tree .row:first-child[data-path='ponds.p7777']", 1),
            ("selects it", lambda: page.keys("Enter"), "#selection-downstream [data-path='ponds.p2592']", 1),
            ("shows the map", lambda: page.click("#tab-map"), "#map-canvas canvas", 2),
        ]
        met = [judge(f"with 10,000 objects it {what}", seconds_until(page, act, shown), most) for what, act, shown, most in steps]
        page.go_blank()
    return all(met)


def follow_slider(folder: Path) -> bool:
    """From a slider's event until the page has painted the new run's charts. The slowest but one of twenty moves."""
    (folder / "model.yaml").write_text(SLIDING_POND)
    with closing(Server(folder)) as server, browser() as page:
        page.visit(server.address)
        page.click("#run-button")
        page.until("chartsPane.drawn.size === 2")
        page.run("addSlider('catchment')")
        page.run(f"""document.addEventListener("input", async ({{timeStamp}}) => {{
            const before = state.run;
            while (chartsPane.drawnRun === before)
                await new Promise(done => setTimeout(done));
            await {PAINTED};
            waits.push((performance.now() - timeStamp) / 1000);
        }}, true); window.waits = []""")
        page.pointer("Pressed", page.point(".slider [type=range]"))
        for move in range(20):
            page.pointer("Moved", page.point(".slider [type=range]", across=0.56 + move / 55))
            page.until(f"waits.length > {move}")
        waits = sorted(page.run("waits"))
        run = server.call("run_start")["id"]
        began = time.monotonic()
        server.call("run_advance", run=run)
        took = time.monotonic() - began
        page.go_blank()
    print(f"the model runs in {took * 1000:.0f} ms, and the median wait is {waits[10] * 1000:.0f} ms")
    return judge("two charts of ten years follow a slider", waits[-2], 0.1)


def show_error(folder: Path) -> bool:
    """From a key's event until the page has painted the error that it makes in the district. The slowest but one of ten."""
    copy_district(folder)
    with closing(Server(folder)) as server, browser() as page:
        page.visit(server.address)
        line = next(number for number, text in enumerate((folder / "model.yaml").read_text().splitlines(), 1) if "formula: " in text)
        page.run(f"showText('model.yaml', {line}).then(() => textPane.editor.setCursor({line - 1}, "
                 f"textPane.editor.getLine({line - 1}).match(/.*formula: \"?/)[0].length))")
        page.run(f"""document.addEventListener("keydown", async ({{key, timeStamp}}) => {{
            while (key === "q" && !document.querySelector(".text-error"))
                await new Promise(done => setTimeout(done));
            await {PAINTED};
            if (key === "q")
                waits.push((performance.now() - timeStamp) / 1000);
        }}, true); window.waits = []""")
        for count in range(10):
            page.keys("q")
            page.until(f"waits.length > {count}")
            page.keys("Backspace")
            page.until("outlineIsCurrent().then(() => state.outline.condition === 'sound')")
        waits = sorted(page.run("waits"))
        page.go_blank()
    return judge("an error in the district shows after a key", waits[-2], 0.3)


MEASURES: list[Callable[[Path], bool]] = [
    open_district,
    many_objects,
    show_error,
    follow_slider,
]


def main(names: list[str]) -> bool:
    met = []
    for measure in MEASURES:
        if not names or measure.__name__ in names:
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch).resolve() / "project"
                folder.mkdir()
                met.append(measure(folder))
    return all(met)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    os.environ["SITU"] = sys.argv[1]
    sys.exit(not main(sys.argv[2:]))
