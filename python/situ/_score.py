"""A run's scores against an observation."""
from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ._library import CData, ffi, optional_text, text_of

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Score:
    """A figure that does not exist is NaN. `problem` says why there is no loss."""
    of: str
    unit: str
    by: str
    transform: str | None
    weight: float
    count: int
    outside: int
    unpaired: int
    loss: float
    nse: float
    kge: float
    rmse: float
    bias: float
    autocorrelation: float
    problem: str | None
    _columns: tuple[bytes, ...] = field(repr=False)

    @property
    def pairs(self) -> pandas.DataFrame:
        """The columns `observed` and `modelled`, by the times of the rows."""
        import numpy
        import pandas

        from ._series import make_times
        times, observed, modelled = self._columns
        frame = pandas.DataFrame({"observed": numpy.frombuffer(observed), "modelled": numpy.frombuffer(modelled)},
                                 pandas.Index(make_times(numpy.frombuffer(times, numpy.int64)), name="time"), copy=True)
        frame.attrs["unit"] = self.unit
        return frame


def read_score(score: CData) -> Score:
    size = 8 * (score.count + score.unpaired)
    columns = tuple(bytes(ffi.buffer(column, size)) for column in (score.times, score.observed, score.modelled))
    return Score(text_of(score.of), text_of(score.unit), text_of(score.by), optional_text(score.transform), score.weight, score.count,
                 score.outside, score.unpaired, score.loss, score.nse, score.kge, score.rmse, score.bias, score.autocorrelation,
                 optional_text(score.problem), columns)
