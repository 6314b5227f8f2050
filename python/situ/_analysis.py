"""Fitting, sampling, sensitivity and optimisation."""
from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any, SupportsIndex

from ._arguments import File, Options, Settings, encode, whole_number
from ._errors import ModelWarning
from ._library import CData, check, context, ffi, lib, optional_text, text_of

if TYPE_CHECKING:
    import pandas

FLAGS = {"true": True, "false": False}
# The quantities whose words stay words: an alternative may be called `true`, and a verdict may be `unsure`.
WORDS = ("choice", "acceptable")


def fit(file: File, *, runs: SupportsIndex | None = None, save: File | None = None, jobs: SupportsIndex | None = None,
        set: Settings | None = None, choose: Mapping[str, str] | None = None, seed: SupportsIndex | None = None,
        answer_files: File | Iterable[File] | None = None, store: File | None = None) -> pandas.DataFrame:
    """Finds the values of `vary` that match the observations best, as `situ fit` does. They are in `attrs["set"]`."""
    return analyse("fit", **locals())


def sample(file: File, *, replicates: SupportsIndex | None = None, method: str | None = None, runs: SupportsIndex | None = None,
           jobs: SupportsIndex | None = None, set: Settings | None = None, choose: Mapping[str, str] | None = None,
           seed: SupportsIndex | None = None, answer_files: File | Iterable[File] | None = None,
           store: File | None = None) -> pandas.DataFrame:
    """Finds how each criterion of one situation is distributed, as `situ sample` does. `method` is "latin" or "random"."""
    return analyse("sample", **locals())


def sensitivity(file: File, *, method: str | None = None, runs: SupportsIndex | None = None, jobs: SupportsIndex | None = None,
                set: Settings | None = None, choose: Mapping[str, str] | None = None, seed: SupportsIndex | None = None,
                answer_files: File | Iterable[File] | None = None, store: File | None = None) -> pandas.DataFrame:
    """Finds which factors the outputs depend on, as `situ sensitivity` does. `method` is "sobol" or "morris"."""
    return analyse("sensitivity", **locals())


def optimize(file: File, *, replicates: SupportsIndex | None = None, front: bool = False, runs: SupportsIndex | None = None,
             save: File | None = None, jobs: SupportsIndex | None = None, set: Settings | None = None,
             choose: Mapping[str, str] | None = None, seed: SupportsIndex | None = None,
             answer_files: File | Iterable[File] | None = None, store: File | None = None) -> pandas.DataFrame:
    """Finds the best design within the limits, as `situ optimize` does. It is in `attrs["set"]` and `attrs["choose"]`.

    With `front`, each row is a design that no other beats on every criterion."""
    return analyse("optimize", **locals())


def analyse(kind: str, file: File, **given: Any) -> pandas.DataFrame:
    options = Options("situ_analysis_options *")
    for name in "replicates", "runs", "jobs":
        if given.get(name) is not None:
            setattr(options.struct, name, whole_number(name, given[name], 1, 32))
    for name in "method", "save", "store":
        options.put_file(name, given.get(name))
    options.struct.front = bool(given.get("front"))
    options.put_pairs("settings", given["set"])
    options.put_pairs("choices", given["choose"])
    options.put_seed(given["seed"])
    options.put_list("answer_files", given["answer_files"])
    made = ffi.new("situ_analysis **")
    status = lib.situ_analyse(context, encode(kind), encode(file), options.struct, made)
    with ffi.gc(made[0], lib.situ_analysis_free) as analysis:
        check(0 if analysis else status, warn_once=False)
        table = make_table(lib.situ_analysis_findings(analysis), bool(given.get("front")))
    if status or table.attrs["failed"]:
        warnings.warn(" ".join(table.attrs["remarks"]), ModelWarning, stacklevel=3)
    return table


def texts_of(pointers: CData) -> list[str]:
    return [text_of(each) for each in takewhile(bool, (pointers[index] for index in count()))]


def pairs_of(pointers: CData) -> dict[str, str]:
    return {left: right for left, _, right in (each.partition("=") for each in texts_of(pointers))}


def make_table(findings: CData, is_front: bool) -> pandas.DataFrame:
    """A row for each name, and a column for each quantity. What has no name is in `attrs`."""
    import pandas
    rows: dict[str, dict[str, Any]] = {"": {}}
    units: dict[str, dict[str, str]] = {}
    for each in (findings.rows[index] for index in range(findings.count)):
        name, quantity, text = text_of(each.name), text_of(each.quantity), optional_text(each.text)
        rows.setdefault(name, {})[quantity] = each.value if text is None else text if is_front or quantity in WORDS else FLAGS.get(text, text)
        if unit := text_of(each.unit):
            units.setdefault(name, {})[quantity] = unit
    whole = rows.pop("")
    table = pandas.DataFrame(list(rows.values()), pandas.Index(list(rows), name="name"))
    table.attrs.update(whole, runs=int(whole["runs"]), failed=int(whole["failed"]), units=units, remarks=texts_of(findings.remarks),
                       set={path: float(value) for path, value in pairs_of(findings.settings).items()}, choose=pairs_of(findings.choices),
                       run=findings.run or None)
    return table
