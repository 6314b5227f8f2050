"""Python's values as the library takes them."""
from __future__ import annotations

import operator
import os
import sys
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from decimal import Decimal
from numbers import Real
from typing import TYPE_CHECKING, Any, SupportsFloat, SupportsIndex, TypeAlias

from ._errors import ModelError
from ._library import CData, check, ffi, lib

if TYPE_CHECKING:
    import numpy
    import pandas

File: TypeAlias = str | os.PathLike[str]
Time: TypeAlias = "str | date | numpy.datetime64 | pandas.Period"
Value: TypeAlias = "str | bool | SupportsFloat | timedelta | numpy.timedelta64 | Time"
Settings: TypeAlias = "Mapping[str, Value]"
Texts: TypeAlias = str | Iterable[str]


def encode(text: File) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ModelError(f"{text!r} holds a zero character")
    return encoded


def is_instance(value: object, module: str, name: str) -> bool:
    """isinstance() for a class of NumPy or pandas, which does not import them."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def time_text(time: Any) -> str | None:
    """None if this is not a time."""
    if isinstance(time, date):
        return time.isoformat()
    if is_instance(time, "numpy", "datetime64"):
        return str(time.astype("datetime64[us]"))
    if is_instance(time, "pandas", "Period"):
        return time_text(sys.modules["numpy"].datetime64(time.asfreq("us", how="start").ordinal, "us"))
    return None


def parse_time(time: Time, zone: int) -> int:
    text = time if isinstance(time, str) else time_text(time)
    if text is None:
        raise TypeError(f"a time must be a text, a date or a datetime, not {time!r}")
    parsed = ffi.new("situ_time *")
    check(lib.situ_time_parse(encode(text), zone, parsed))
    return int(parsed[0])


def value_text(path: str | None, value: Any) -> str:
    """The value as a model would write it. A number keeps all its bits."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return repr(float(value))
    if is_instance(value, "numpy", "ndarray") and value.ndim == 0:
        return value_text(path, value[()])
    if isinstance(value, bool) or is_instance(value, "numpy", "bool_"):
        return "true" if value else "false"
    if isinstance(value, timedelta):
        return f"{value / timedelta(seconds=1)!r} s"
    if is_instance(value, "numpy", "timedelta64"):
        return f"{float(value / sys.modules['numpy'].timedelta64(1, 's'))!r} s"
    if (time := time_text(value)) is not None:
        return time
    # Anything else that float() takes, such as an array of one or a quantity with a unit, would lose some of its meaning.
    if isinstance(value, (Real, Decimal)):
        return str(value) if isinstance(value, int) else repr(float(value))
    raise TypeError(f"the value for {path or 'the answer'} must be a text, a number, a flag, a time or a duration, not {value!r}")


def whole_number(name: str, number: SupportsIndex, least: int, bits: int) -> int:
    whole = operator.index(number)
    if not least <= whole < 1 << bits:
        raise ModelError(f"{name} must be from {least} to {(1 << bits) - 1}, not {whole}")
    return whole


class Options:
    """A struct of options, with the memory that its fields point to. Each method leaves the default for None."""
    __slots__ = ("struct", "memory")

    def __init__(self, pointer_type: str) -> None:
        self.struct = ffi.new(pointer_type)
        self.struct.size = ffi.sizeof(self.struct[0])
        self.memory: list[CData] = []

    def keep(self, array_type: str, content: object) -> CData:
        self.memory.append(array := ffi.new(array_type, content))
        return array

    def keep_text(self, text: File) -> CData:
        return self.keep("char[]", encode(text))

    def put_file(self, field: str, file: File | None) -> None:
        if file is not None:
            setattr(self.struct, field, self.keep_text(file))

    def put_list(self, field: str, texts: File | Iterable[File] | None) -> None:
        """One text stands for a list of one."""
        if texts is not None:
            listed = [texts] if isinstance(texts, (str, os.PathLike)) else texts
            setattr(self.struct, field, self.keep("char *[]", [*map(self.keep_text, listed), ffi.NULL]))

    def put_pairs(self, field: str, pairs: Settings | None) -> None:
        if pairs is not None:
            if not hasattr(pairs, "items"):
                raise TypeError(f"{field} must be a dict by path, not {pairs!r}")
            self.put_list(field, [f"{path}={value_text(path, value)}" for path, value in pairs.items()])

    def put_answers(self, answers: Settings | Texts | None, field: str = "answers") -> None:
        if isinstance(answers, Mapping):
            self.put_pairs(field, answers)
        else:
            self.put_list(field, answers)

    def put_record(self, patterns: Texts | None) -> None:
        """No patterns record nothing. The library would take an empty list for the model's own `record`."""
        if patterns is not None:
            self.put_list("record", patterns if isinstance(patterns, str) else list(patterns) or "none")

    def put_seed(self, seed: SupportsIndex | None) -> None:
        if seed is not None:
            self.struct.has_seed, self.struct.seed = 1, whole_number("seed", seed, 0, 63)

    def put_texts(self, texts: Mapping[Any, str] | None) -> None:
        if texts:
            self.struct.texts = self.keep("situ_text[]", [(self.keep_text(file), self.keep_text(text)) for file, text in texts.items()])
            self.struct.text_count = len(texts)
