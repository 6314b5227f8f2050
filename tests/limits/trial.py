"""A stated limit, with the means to make an input of any size for it."""
import os
import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from harness.postgresql import throwaway_server

MIB, GIB = 1 << 20, 1 << 30
HEAD = "situ: 1\ntime: {start: 2020-01-01, end: 2020-01-02}\n"
CRITERION = "\ncriteria: {c: {value: 1, nominal: 0, tolerance: 1}}"

# Writes an input of the given size into the current folder, and gives the arguments of `situ`.
Maker = Callable[[int], list[str]]


@dataclass
class Limit:
    make: Maker
    most: int
    refusal: str
    past: int
    status: int
    costly: bool
    result: Callable[[], str]


LIMITS: list[Limit] = []
# What a maker sets up here lasts until `situ` has ended.
ATTEMPT = ExitStack()


def limit(most: int, refusal: str, *, by: int = 1, status: int = 2, costly: bool = False,
          result: Callable[[], str] = str) -> Callable[[Maker], Maker]:
    """A size of `most` must work, and one of `most + by` must end with this status and these words.

    The words are sought in the messages and in the text that `result` gives. Where the status is 0, they alone tell the
    sides apart.
    """
    def note(make: Maker) -> Maker:
        LIMITS.append(Limit(make, most, refusal, most + by, status, costly, result))
        return make
    return note


def set_variables(**variables: str) -> None:
    ATTEMPT.enter_context(mock.patch.dict(os.environ, variables))


def write(name: str, text: str) -> None:
    Path(name).write_text(text, encoding="utf-8")


def series(pattern: str, count: int, separator: str = ", ") -> str:
    """The pattern `count` times, with 1, 2, 3 and so on for `@`."""
    return separator.join(pattern.replace("@", str(number)) for number in range(1, count + 1))


def padded(text: str, size: int, comment: str) -> str:
    lines, rest = divmod(size - len(text), 100)
    return text + (comment.ljust(99) + "\n") * lines + "\n" * rest


def model(body: str, head: str = HEAD) -> list[str]:
    write("model.yaml", f"{head}{body}\n")
    return ["run", "model.yaml", "--record", "none"]


def stored(run: list[str]) -> str:
    subprocess.run([os.environ["SITU"], *run], check=True, capture_output=True)
    return "model.gpkg"


def server() -> str:
    """The URL of a PostgreSQL server, which the PG variables complete."""
    set_variables(**ATTEMPT.enter_context(throwaway_server()))
    return "postgresql://"
