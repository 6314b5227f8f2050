"""The limits in docs/export.md."""
from trial import HEAD, limit, model, series, stored


def export(body: str, output: str, head: str = HEAD) -> list[str]:
    model(body, head)
    return ["export", stored(["run", "model.yaml"]), "-o", output]


def seconds(count: int) -> str:
    return f"situ: 1\ntime: {{start: 2020-01-01, end: 2020-01-01 + {count} s, step: 1s}}\n"


@limit(1_048_575, "1048575 rows that a sheet can hold: give --every", costly=True)
def rows_of_a_sheet(n: int) -> list[str]:
    return export("resources: {x: {formula: hour()}}", "out.xlsx", seconds(n))


@limit(16_383, "room for 16383 resources", costly=True)
def columns_of_a_sheet(n: int) -> list[str]:
    return export(f"resources: {{{series('x@: 1', n)}}}", "out.xlsx")


@limit(500_000, "50000000 values that a sheet can hold", costly=True)
def values_of_a_sheet(n: int) -> list[str]:
    """A hundred in each row."""
    return export(f"resources: {{{series('x@: {formula: hour()}', 100)}}}", "out.xlsx", seconds(n))


@limit(2500, "32767 characters that a cell can hold", by=100)
def shape_in_a_cell(n: int) -> list[str]:
    """Each vertex takes 13 characters."""
    line = ", ".join(f"{10_000 + i} {10_000 + i % 2}" for i in range(n))
    return export(f"crs: local\ngeometry: LINESTRING({line})\nresources: {{x: {{values: geometry, formula: self}}}}", "out.xlsx")


@limit(1995, "room for 1995 names")
def fields_of_a_layer(n: int) -> list[str]:
    return export(f"geometry: POINT(0 0)\nresources: {{{series('x@: 1', n)}}}", "out.gpkg")
