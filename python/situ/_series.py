"""Series as pandas holds them. This is imported with the first one, since pandas is slow to import."""
from typing import Any, NamedTuple

import numpy
import pandas
from numpy.typing import NDArray

from ._library import CData, ffi
from ._outline import Resource

# pandas 1 counts a Timestamp in nanoseconds, which reach this many microseconds either side of 1970: from 1677 to 2262.
TIMESTAMP_REACH = 2**63 // 1000
PERIODS = (("D", 86_400_000_000), ("s", 1_000_000), ("us", 1))
NO_TIME = -2**63


class Rows(NamedTuple):
    path: str
    resource: Resource
    times: NDArray[numpy.int64]
    values: NDArray[numpy.float64]
    shapes: dict[float, str] | None = None  # the WKT of a geometry's values


def copy_array(pointer: CData, count: int, kind: type[numpy.generic]) -> NDArray[Any]:
    array = numpy.empty(count, kind)
    ffi.memmove(array, pointer, array.nbytes)
    return array


def copy_rows(path: str, resource: Resource, series: CData) -> Rows:
    return Rows(path, resource, copy_array(series.times, series.count, numpy.int64), copy_array(series.values, series.count, numpy.float64))


def make_times(times: NDArray[numpy.int64]) -> Any:
    """Timestamps, or where those do not reach, the longest periods that begin exactly at these times."""
    missing = times == NO_TIME
    known = times[~missing]
    if (numpy.abs(known) <= TIMESTAMP_REACH).all():
        return times.view("datetime64[us]").astype("datetime64[ns]")
    name, length = next((name, length) for name, length in PERIODS if not (known % length).any())
    return pandas.arrays.PeriodArray(numpy.where(missing, NO_TIME, times // length), dtype=pandas.PeriodDtype(name))


def make_values(rows: Rows, values: NDArray[numpy.float64]) -> Any:
    resource = rows.resource
    if rows.shapes is not None:
        return numpy.array([rows.shapes.get(key) for key in values.tolist()], object)
    if resource.kind == "number":
        return values
    missing = numpy.isnan(values)
    whole = numpy.where(missing, 0, values).astype(numpy.int64)
    if resource.kind == "flag":
        return pandas.arrays.BooleanArray(whole != 0, missing) if missing.any() else whole != 0
    if resource.kind == "date":
        return make_times(numpy.where(missing, NO_TIME, whole))
    return pandas.Categorical.from_codes(numpy.where(missing, -1, whole), resource.words)


def make_series(rows: Rows) -> pandas.Series:
    series = pandas.Series(make_values(rows, rows.values), pandas.Index(make_times(rows.times), name="time"), name=rows.path)
    series.attrs["unit"] = rows.resource.unit
    return series


def make_frame(columns: list[Rows]) -> pandas.DataFrame:
    """A cell is missing where its resource has no row at that time."""
    times = numpy.unique(numpy.concatenate([numpy.empty(0, numpy.int64), *(rows.times for rows in columns)]))
    cells = {}
    for rows in columns:
        values = numpy.full(len(times), numpy.nan)
        values[numpy.searchsorted(times, rows.times)] = rows.values
        cells[rows.path] = make_values(rows, values)
    frame = pandas.DataFrame(cells, pandas.Index(make_times(times), name="time"))
    frame.attrs["units"] = {rows.path: rows.resource.unit for rows in columns}
    return frame
