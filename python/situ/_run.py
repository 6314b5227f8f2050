"""A run: advancing it, answering it, and reading its results."""
from __future__ import annotations

import fnmatch
import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, overload

from ._arguments import File, Options, Settings, Texts, Time, Value, encode, parse_time, time_text, value_text, whole_number
from ._errors import ModelError, NoSeries, Paused, RunFailed
from ._library import CData, check, context, ffi, lib, make_handle, optional_text, text_of
from ._outline import Resource, optional_datetime, read_resource, read_resources, read_value, short_time, to_datetime
from ._score import Score, read_score

if TYPE_CHECKING:
    import pandas

    from ._series import Rows

State = Literal["stopped", "finished", "paused", "failed"]
STATES: dict[int, State] = {lib.SITU_RUN_STOPPED: "stopped", lib.SITU_RUN_FINISHED: "finished", lib.SITU_RUN_PAUSED: "paused",
                            lib.SITU_RUN_FAILED: "failed"}
NEVER = 2**63 - 1


@dataclass(frozen=True)
class Reading:
    """A resource's last value. `written` is None for a constant or an initial value, and `lapses` for one that stays valid."""
    value: Any
    unit: str
    written: datetime | None
    lapses: datetime | None


class Run:
    """A run of a model, from Model.run() or situ.open(). `run[path]` is a pandas Series, and `run[[path, ...]]` a DataFrame.

    Whatever it gives is a copy, which outlives it."""
    __module__ = "situ"

    def __init__(self, handle: CData, store: File | None) -> None:
        self._open_handle = handle
        self._lock = Lock()  # the library lets only one thread at a time use a run
        self.store = None if store is None else os.fspath(store)

    @property
    def _handle(self) -> CData:
        """Use it under the lock."""
        if self._open_handle is None:
            raise ValueError("the run is closed")
        return self._open_handle

    def _fetch(self, function: Any, pointer_type: str, *arguments: CData | float) -> CData:
        """Calls a function whose last argument receives a result. That lasts only while the caller holds the lock."""
        result = ffi.new(pointer_type)
        check(function(self._handle, *arguments, result))
        return result[0]

    def _parse_time(self, time: Time) -> int:
        return parse_time(time, lib.situ_run_outline(self._handle).zone)

    @property
    def state(self) -> State:
        """A run that is "stopped" can be advanced, and a "paused" one too once it has an answer."""
        with self._lock:
            return STATES[lib.situ_run_state(self._handle)]

    @property
    def time(self) -> datetime:
        """Every instant before this time is done."""
        with self._lock:
            return to_datetime(lib.situ_run_time(self._handle))

    @property
    def number(self) -> int | None:
        """The run's number in its store, or None for a run in memory."""
        with self._lock:
            return int(lib.situ_run_number(self._handle)) or None

    @cached_property
    def resources(self) -> Mapping[str, Resource]:
        """Every resource, by path."""
        with self._lock:
            return read_resources(lib.situ_run_outline(self._handle))

    def advance(self, until: Time | None = None) -> Run:
        """Runs the instants before `until`, or all that are left, and returns the run. After Ctrl-C it can be advanced again."""
        with self._lock:
            self._go(lib.situ_run_advance, self._limit(until))
        return self

    def step(self) -> datetime | None:
        """Runs the next instant, and returns its time. None if there was none left."""
        with self._lock:
            return self._go_through(lib.situ_run_step)

    def advance_until(self, condition: str, *, until: Time | None = None) -> datetime | None:
        """Runs through the first instant at which a formula such as "level > 3 m" holds, and returns its time.

        None if `until` or the end came first."""
        with self._lock:
            return self._go_through(lib.situ_run_advance_until, encode(condition), self._limit(until))

    def advance_until_fired(self, rule: str, *, process: str | None = None, until: Time | None = None) -> datetime | None:
        """Runs through the first instant at which the rule fires, and returns its time. None if `until` or the end came first."""
        with self._lock:
            place = ffi.NULL if process is None else encode(process)
            return self._go_through(lib.situ_run_advance_until_fired, encode(rule), place, self._limit(until))

    def _limit(self, until: Time | None) -> int:
        return NEVER if until is None else self._parse_time(until)

    def _go(self, function: Any, *arguments: object) -> None:
        try:
            check(function(self._handle, *arguments))
        except Paused:
            raise self._describe_pause() from None
        except RunFailed as failure:
            failure.run = self
            raise

    def _go_through(self, function: Any, *arguments: object) -> datetime | None:
        instant = ffi.new("situ_time *")
        self._go(function, *arguments, instant)
        return optional_datetime(instant[0])

    def _describe_pause(self) -> Paused:
        pause = self._fetch(lib.situ_run_pause, "situ_pause **")
        paused = Paused(text_of(pause.text).rstrip())
        paused.run, paused.path, paused.unit = self, text_of(pause.resource.path), text_of(pause.resource.unit)
        paused.time, paused.question = to_datetime(pause.time), optional_text(pause.question)
        return paused

    def answer(self, path: str, value: Value, *, at: Time | None = None, until: Time | None = None) -> Run:
        """Supplies a value, such as 2.5 or "2.5 m3/s for 7d", and returns the run.

        Without `at`, it is for the time at which a paused run lacks a value, or else for the time reached."""
        return self._give(lib.situ_run_answer, path, value, at, until)

    def override(self, path: str, value: Value, *, at: Time | None = None, until: Time | None = None) -> Run:
        """Puts a value, such as 0 or "0 m3/s for 7d", in place of what the model gives, and returns the run.

        Without `at`, it is for the time reached. For a time that has passed, use branch(overrides=...)."""
        return self._give(lib.situ_run_override, path, value, at, until)

    def _give(self, function: Any, path: str, value: Value, at: Time | None, until: Time | None) -> Run:
        text = value_text(path, value)
        with self._lock:
            for word, time in ("at", at), ("until", until):
                if time is not None:
                    text += f" {word} {time_text(to_datetime(self._parse_time(time)))}"
            check(function(self._handle, encode(path), encode(text)))
        return self

    def read(self, path: str) -> Any:
        """The last value of any resource, recorded or not: a float, a bool, a datetime or a word. None if it has had none."""
        return self.reading(path).value

    def reading(self, path: str) -> Reading:
        """The last value, with its unit and the times between which it is valid."""
        with self._lock:
            found = self._fetch(lib.situ_run_read, "situ_reading **", encode(path))
            reading = Reading(read_value(found.resource, found.value), text_of(found.resource.unit),
                              optional_datetime(found.written), optional_datetime(found.lapses))
            if found.resource.kind != lib.SITU_GEOMETRY or math.isnan(found.value):
                return reading
            return Reading(self._shape(found.value), reading.unit, reading.written, reading.lapses)

    def _shape(self, key: float) -> str:
        return text_of(self._fetch(lib.situ_run_shape, "char **", key))

    @property
    def criteria(self) -> dict[str, float]:
        """The criteria of a finished run, by name."""
        with self._lock:
            found = self._fetch(lib.situ_run_criteria, "situ_criteria **")
            names, values = found.names, found.values
            return {text_of(names[index]): values[index] for index in range(found.count)}

    @property
    def scores(self) -> dict[str, Score]:
        """How well the run so far matches each of the model's observations, by name."""
        with self._lock:
            found = self._fetch(lib.situ_run_scores, "situ_scores **")
            return {text_of(found.items[index].name): read_score(found.items[index]) for index in range(found.count)}

    def _rows(self, path: str) -> Rows:
        from ._series import copy_rows
        with self._lock:
            try:
                series = self._fetch(lib.situ_run_series, "situ_series **", encode(path))
            except ModelError as error:
                raise NoSeries(*error.args) from None
            rows = copy_rows(path, read_resource(series.resource), series)
            if rows.resource.kind != "geometry":
                return rows
            return rows._replace(shapes={key: self._shape(key) for key in set(rows.values.tolist())})

    def __getitem__(self, paths: Texts) -> Any:
        """One path gives a Series. An array, a pattern, or a list of such, gives a DataFrame."""
        if isinstance(paths, str):
            return self.frame(paths) if "*" in paths or paths in self._arrays else self.series(paths)
        return self._frame(self._match(paths))

    def series(self, path: str) -> pandas.Series:
        """The rows of a recorded resource so far, by time, with attrs["unit"]."""
        from ._series import make_series
        return make_series(self._rows(path))

    def frame(self, *patterns: str) -> pandas.DataFrame:
        """A column for each recorded resource that matches, as `situ export --wide` gives them, with attrs["units"].

        In a pattern, * stands for any text. With no patterns it gives all that was recorded."""
        if not self.keys():
            raise NoSeries("the run recorded no series. If it is a later replicate of a study, open a first one with run=NUMBER")
        return self._frame(self._match(patterns or ["*"]))

    def _frame(self, paths: Iterable[str]) -> pandas.DataFrame:
        from ._series import make_frame
        return make_frame([self._rows(path) for path in dict.fromkeys(paths)])

    @cached_property
    def _arrays(self) -> dict[str, list[str]]:
        """The recorded elements of each array."""
        arrays: dict[str, list[str]] = {}
        for path in self:
            if "[" in path:
                arrays.setdefault(path.partition("[")[0], []).append(path)
        return arrays

    def _match(self, patterns: Iterable[str]) -> Iterator[str]:
        for pattern in patterns:
            plain = pattern.replace("[", "[[]").replace("?", "[?]")
            if "*" not in pattern:
                yield from self._arrays.get(pattern, [pattern])
            elif paths := [path for path in self if fnmatch.fnmatchcase(path, plain) or fnmatch.fnmatchcase(path.partition("[")[0], plain)]:
                yield from paths
            else:
                raise NoSeries(f"nothing that was recorded matches '{pattern}'")

    def __iter__(self) -> Iterator[str]:
        """The paths that have a series."""
        return (path for path, resource in self.resources.items() if resource.is_recorded)

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and path in self.resources and self.resources[path].is_recorded

    def keys(self) -> list[str]:
        """The paths that have a series, so that dict(run) works."""
        return list(self)

    _ipython_key_completions_ = keys

    @overload
    def explain(self, path: str, time: Time, *, depth: SupportsIndex | None = None, format: Literal["text"] = "text") -> str: ...

    @overload
    def explain(self, path: str, time: Time, *, depth: SupportsIndex | None = None, format: Literal["json"]) -> dict[str, Any]: ...

    def explain(self, path: str, time: Time, *, depth: SupportsIndex | None = None, format: str = "text") -> Any:
        """Why a resource had its value at a time that the run has passed, with `depth` levels of inputs, or else 3.

        It gives the text of `situ explain`, in 24 lines unless there is a depth, or with format="json" its tree of dicts and lists."""
        with self._lock:
            if depth is None and format == "text":
                return text_of(self._fetch(lib.situ_run_explain_briefly, "char **", encode(path), self._parse_time(time)))
            levels = 3 if depth is None else whole_number("depth", depth, 0, 32)
            return self._explanation(format, lib.situ_run_explain, encode(path), self._parse_time(time), levels)

    @overload
    def explain_rule(self, rule: str | None, time: Time, *, process: str | None = None, format: Literal["text"] = "text") -> str: ...

    @overload
    def explain_rule(self, rule: str | None, time: Time, *, process: str | None = None, format: Literal["json"]) -> dict[str, Any]: ...

    def explain_rule(self, rule: str | None, time: Time, *, process: str | None = None, format: str = "text") -> Any:
        """Whether a rule fired in the activation in force at that time, or else which of its conditions failed.

        `process` picks among several that have the rule. With a rule of None, it tells of all the rules of that process."""
        names = [ffi.NULL if name is None else encode(name) for name in (rule, process)]
        with self._lock:
            return self._explanation(format, lib.situ_run_explain_rule, *names, self._parse_time(time))

    def _explanation(self, format: str, function: Any, *arguments: Any) -> Any:
        if format not in ("text", "json"):
            raise ModelError(f"format must be 'text' or 'json', not {format!r}")
        text = text_of(self._fetch(function, "char **", *arguments, lib.SITU_JSON if format == "json" else lib.SITU_TEXT))
        return json.loads(text) if format == "json" else text

    def branch(self, set: Settings | None = None, *, file: File | None = None, choose: Mapping[str, str] | None = None,
               record: Texts | None = None, seed: SupportsIndex | None = None, answers: Settings | Texts | None = None,
               answer_files: File | Iterable[File] | None = None, texts: Mapping[Any, str] | None = None,
               overrides: Settings | Texts | None = None, at: Time | None = None) -> Run:
        """A new run that takes over this one's state and history under a changed model, as `situ resume --set` does.

        `file` is an edited model, and `at` an earlier time to take over at. An override in the past makes the branch at its time.
        The new run has yet to be advanced, and this one does not change."""
        options = Options("situ_branch_options *")
        options.put_file("file", file)
        options.put_texts(texts)
        options.put_pairs("settings", set)
        options.put_pairs("choices", choose)
        options.put_record(record)
        options.put_seed(seed)
        options.put_answers(answers)
        options.put_answers(overrides, "overrides")
        options.put_list("answer_files", answer_files)
        with self._lock:
            if at is not None:
                options.struct.has_time, options.struct.time = 1, self._parse_time(at)
            return Run(make_handle(lib.situ_run_branch, lib.situ_run_free, "situ_run **", self._handle, options.struct), self.store)

    def close(self) -> None:
        """Frees the run at once, so that a command can go on with it in its store. Otherwise its last reference frees it."""
        with self._lock:
            if self._open_handle is not None:
                handle, self._open_handle = self._open_handle, None
                ffi.release(handle)

    def __enter__(self) -> Run:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def __repr__(self) -> str:
        if self._open_handle is None:
            return "<situ.Run, closed>"
        if self._lock.locked():
            return "<situ.Run, busy>"
        place = "in memory" if self.store is None else f"{self.number} of {self.store}"
        return f"<situ.Run {place}: {self.state} at {short_time(self.time)}>"


def open(store: File, run: SupportsIndex | None = None, *, trust: bool = False) -> Run:
    """The latest run of a store, or the one with this number. `trust` lets the modules in a store from elsewhere run."""
    options = Options("situ_open_options *")
    options.struct.run = 0 if run is None else whole_number("run", run, 1, 63)
    options.struct.trust = bool(trust)
    return Run(make_handle(lib.situ_run_open, lib.situ_run_free, "situ_run **", context, encode(store), options.struct), store)
