"""What the package raises."""
from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._run import Run


class Error(Exception):
    """The base of Situ's errors. `file`, `line` and `column` are the place of the first mistake, or None."""
    __module__ = "situ"
    file: str | None = None
    line: int | None = None
    column: int | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """A pool of processes sends errors back by pickling them, and a run cannot leave its process."""
        return type(self), self.args, {name: value for name, value in vars(self).items() if name != "run"}


class ModelError(Error):
    """A model, a file or an argument is wrong."""
    __module__ = "situ"


class NoSeries(ModelError, KeyError):
    """A run has no series for a path, because there is no such resource or it was not recorded."""
    __module__ = "situ"

    def __str__(self) -> str:
        """KeyError would show the message in quotes, on one line."""
        return str(self.args[0])


class Paused(Error):
    """A run lacks the value of `path` at `time`. It can go on after `run.answer()`."""
    __module__ = "situ"
    run: Run
    path: str
    time: datetime
    unit: str
    question: str | None


class RunFailed(Error):
    """A run or a write failed. If a run failed as it advanced, `run` has its results up to the failure."""
    __module__ = "situ"
    run: Run | None = None


class ModelWarning(UserWarning):
    """Something in a model or a run that is allowed, but may be a mistake."""
    __module__ = "situ"
