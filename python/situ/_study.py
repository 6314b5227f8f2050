"""Comparing the situations of a model."""
from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any, SupportsIndex

from ._arguments import File, Options, Settings, Texts, encode, whole_number
from ._errors import ModelWarning
from ._library import CData, check, context, ffi, lib, optional_text, text_of

if TYPE_CHECKING:
    import pandas


def compare(file: File, *, replicates: SupportsIndex = 1, jobs: SupportsIndex | None = None, set: Settings | None = None,
            choose: Mapping[str, str] | None = None, record: Texts | None = None, seed: SupportsIndex | None = None,
            answer_files: File | Iterable[File] | None = None, store: File | None = None) -> pandas.DataFrame:
    """Runs every situation of a model, as `situ compare` does, and gives a row for each, best first.

    `jobs` is the number of threads, by default one for each core. With a `store`, the same call goes on after an interruption.
    Where a limit lies inside a criterion's 95 % interval, `acceptable` is false and `unsure` is true.
    A situation with a run that failed or paused has no score and ranks last, and a warning names it."""
    options = Options("situ_compare_options *")
    options.struct.replicates = whole_number("replicates", replicates, 1, 32)
    options.struct.jobs = 0 if jobs is None else whole_number("jobs", jobs, 1, 32)
    options.put_pairs("settings", set)
    options.put_pairs("choices", choose)
    options.put_record(record)
    options.put_seed(seed)
    options.put_list("answer_files", answer_files)
    options.put_file("store", store)
    made = ffi.new("situ_study **")
    status = lib.situ_compare(context, encode(file), options.struct, made)
    with ffi.gc(made[0], lib.situ_study_free) as study:
        check(0 if study else status, warn_once=False)
        ranking = make_ranking(list(takewhile(bool, (lib.situ_study_situation(study, index) for index in count()))))
    if status:
        causes = ranking["cause"].dropna()
        warnings.warn(f"{len(causes)} of the {len(ranking)} situations have no score, since runs of theirs failed or paused. "
                      f"The first is '{causes.index[0]}': {causes.iloc[0]}", ModelWarning, stacklevel=2)
    return ranking


def make_ranking(situations: list[CData]) -> pandas.DataFrame:
    import pandas
    names = [text_of(each.name) for each in situations]
    before = {"rank": [each.rank for each in situations], "score": [each.score for each in situations],
              "acceptable": [bool(each.is_acceptable) for each in situations]}
    after: dict[str, Any] = {"unsure": [bool(each.is_unsure) for each in situations],
                             "first_share": [each.first_share for each in situations],
                             "hurts_most": [optional_text(each.worst) for each in situations],
                             "unfinished": [each.unfinished for each in situations],
                             "cause": [optional_text(each.cause) for each in situations],
                             "run": pandas.array([each.run or None for each in situations], dtype="Int64")}
    values, units, deviations, intervals = {}, {}, {}, {}
    criteria = situations[0].criteria
    for index in range(criteria.count):
        name = text_of(criteria.names[index])
        column = f"criteria.{name}" if name in before or name in after else name
        values[column] = [each.criteria.values[index] for each in situations]
        units[column] = text_of(criteria.units[index])
        deviations[column] = {name: each.deviations[index] for name, each in zip(names, situations)}
        intervals[column] = {name: (each.lows[index], each.highs[index]) for name, each in zip(names, situations)}
    ranking = pandas.DataFrame(before | values | after, pandas.Index(names, name="situation"))
    ranking.attrs.update(units=units, deviations=deviations, intervals=intervals)
    return ranking
