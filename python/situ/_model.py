"""Loading a model, and starting its runs."""
from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, SupportsIndex

from ._arguments import File, Options, Settings, Texts, Time, encode, parse_time, whole_number
from ._errors import ModelWarning
from ._library import CData, context, lib, make_handle, optional_text
from ._outline import Parameter, Resource, read_parameter, read_resources, short_time, to_datetime
from ._run import Run


class Model:
    """A loaded model, from situ.load(). It never changes, and any number of threads may run it at once."""
    __module__ = "situ"

    def __init__(self, handle: CData, file: str) -> None:
        self._handle = handle
        self._outline = outline = lib.situ_model_outline(handle)
        self.file = file
        self.name = optional_text(outline.name)
        self.about = optional_text(outline.about)
        self.start = to_datetime(outline.start)
        self.end = to_datetime(outline.end)
        listed = [outline.parameters[index] for index in range(outline.parameter_count)]
        parameters = [read_parameter(each) for each in listed]
        self.parameters: Mapping[str, Parameter] = {each.path: each for each in parameters}
        self._number_paths = [each.path for each in parameters] if all(each.resource.kind == lib.SITU_NUMBER for each in listed) else []

    @cached_property
    def resources(self) -> Mapping[str, Resource]:
        """Every resource, by path."""
        return read_resources(self._outline)

    def run(self, set: Settings | None = None, *, seed: SupportsIndex | None = None, replicate: SupportsIndex = 0, until: Time | None = None,
            answers: Settings | Texts | None = None, answer_files: File | Iterable[File] | None = None, store: File | None = None,
            overrides: Settings | Texts | None = None) -> Run:
        """Runs the model to its end, or through the instants before `until`.

        `set` gives constants and initial values by path, as --set does. A plain number is in the resource's unit. Setting
        a path that is not among the model's parameters loads the model again for this run.
        The run is kept in memory, unless `store` names a GeoPackage to add it to."""
        options = Options("situ_run_options *")
        if set is not None and not self._put_numbers(options, set):
            options.put_pairs("settings", set)
        options.put_seed(seed)
        options.struct.replicate = whole_number("replicate", replicate, 0, 32)
        options.put_answers(answers)
        if overrides is not None:
            options.put_answers(overrides, "overrides")
        options.put_list("answer_files", answer_files)
        options.put_file("store", store)
        if until is not None:
            parse_time(until, self._outline.zone)  # a wrong time must not leave a run in the store
        handle = make_handle(lib.situ_run_new, lib.situ_run_free, "situ_run **", self._handle, options.struct)
        run = Run(handle, store)
        try:
            return run.advance(until)
        except KeyboardInterrupt:
            run.close()  # a notebook keeps the traceback, and through it the run's claim on its store
            raise

    def _put_numbers(self, options: Options, settings: Settings) -> bool:
        """A search gives a float for every parameter. Those go to the library as they are, which saves writing and reading texts."""
        if not isinstance(settings, dict) or len(settings) != len(self._number_paths):
            return False
        values = [settings.get(path) for path in self._number_paths]
        for value in values:
            if not isinstance(value, float):
                return False
        options.struct.values, options.struct.value_count = options.keep("double[]", values), len(values)
        return True

    def __repr__(self) -> str:
        parameters = f", parameters {', '.join(self.parameters)}" if self.parameters else ""
        return (f"<situ.Model {self.file}: {short_time(self.start)} to {short_time(self.end)}, "
                f"{self._outline.resource_count} resources{parameters}>")


def load(file: File, *, parameters: Texts | None = None, set: Settings | None = None, choose: Mapping[str, str] | None = None,
         record: Texts | None = None, seed: SupportsIndex | None = None, texts: Mapping[Any, str] | None = None) -> Model:
    """Reads and checks a model. Later edits to its files do not reach it.

    `parameters` are the paths of the constants that runs can set without loading the model again. `set`, `choose`,
    `record` and `seed` are as the command's options. `texts` maps the names of files to texts that are read in their place."""
    options = Options("situ_load_options *")
    options.put_list("parameters", parameters)
    options.put_pairs("settings", set)
    options.put_pairs("choices", choose)
    options.put_record(record)
    options.put_seed(seed)
    options.put_texts(texts)
    handle = make_handle(lib.situ_model_load, lib.situ_model_free, "situ_model **", context, encode(file), options.struct, warn_once=False)
    model = Model(handle, os.fspath(file))
    for path in (path for path, parameter in model.parameters.items() if parameter.shapes_model):
        warnings.warn(f"the parameter '{path}' shapes the model, so a run that changes it loads the model again", ModelWarning, stacklevel=2)
    return model
