"""What a model consists of, and the library's times and values as Python's."""
from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from ._library import CData, lib, optional_text, text_of

Kind = Literal["number", "flag", "date", "category", "geometry"]
KINDS: dict[int, Kind] = {lib.SITU_NUMBER: "number", lib.SITU_FLAG: "flag", lib.SITU_DATE: "date", lib.SITU_CATEGORY: "category",
                          lib.SITU_GEOMETRY: "geometry"}
EPOCH = datetime(1970, 1, 1)
CALENDAR = range((datetime.min - EPOCH) // datetime.resolution, (datetime.max - EPOCH) // datetime.resolution)


def to_datetime(time: int) -> datetime:
    return EPOCH + timedelta(microseconds=time)


def optional_datetime(time: int) -> datetime | None:
    """None for a time beyond the calendar, which is how the library says that there is none."""
    return to_datetime(time) if time in CALENDAR else None


@dataclass(frozen=True)
class Resource:
    """A named value of a model. `unit` is "" if it has none, and `words` are those of a category."""
    path: str
    unit: str
    kind: Kind
    words: tuple[str, ...]
    about: str | None
    is_constant: bool
    is_recorded: bool


@dataclass(frozen=True)
class Parameter:
    """A constant that runs may set. `value` is what it has otherwise, or None if that is worked out as each run starts.

    If it `shapes_model`, as a period or a count does, a run that sets it loads the model again."""
    path: str
    unit: str
    value: Any
    shapes_model: bool


def read_resource(resource: CData) -> Resource:
    words = tuple(text_of(resource.words[index]) for index in range(resource.word_count))
    return Resource(text_of(resource.path), text_of(resource.unit), KINDS[resource.kind], words, optional_text(resource.about),
                    bool(resource.is_constant), bool(resource.is_recorded))


def read_value(resource: CData, value: float) -> Any:
    """A float, a bool, a datetime or a category's word. None is no value, or a geometry, which only its run can spell."""
    if math.isnan(value) or resource.kind == lib.SITU_GEOMETRY:
        return None
    if resource.kind == lib.SITU_FLAG:
        return bool(value)
    if resource.kind == lib.SITU_DATE:
        return to_datetime(int(value))
    if resource.kind == lib.SITU_CATEGORY:
        return text_of(resource.words[int(value)])
    return value


def read_parameter(parameter: CData) -> Parameter:
    resource = parameter.resource
    return Parameter(text_of(resource.path), text_of(resource.unit), read_value(resource, parameter.value), bool(parameter.shapes_model))


def read_resources(outline: CData) -> dict[str, Resource]:
    found = (read_resource(outline.resources[index]) for index in range(outline.resource_count))
    return {resource.path: resource for resource in found}


def short_time(time: datetime) -> str:
    return time.isoformat().removesuffix("T00:00:00")
