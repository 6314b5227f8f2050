"""libsitu through cffi: the declarations, the one context, and the way from a status to an exception."""
import logging
import os
import re
import warnings
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from threading import get_ident
from types import TracebackType
from typing import Any

import cffi

from ._errors import Error, ModelError, ModelWarning, Paused, RunFailed

# A pointer or a struct of situ.h.
CData = Any

# The build and the installation both put links to the header and the library here.
FOLDER = Path(__file__).parent
REMEMBERED_WARNINGS = 1000


def read_declarations() -> str:
    """situ.h without what is meant for the preprocessor or C++, which cffi does not read."""
    header = (FOLDER / "situ.h").read_text(encoding="utf-8")
    return re.sub(r"^#ifdef __cplusplus\n(?:.*\n)*?#endif$|^#.*", "", header, flags=re.M)


ffi: Any = cffi.FFI()
ffi.cdef(read_declarations())
# The library finds its data from its real place. It is never unloaded, since handles may be freed late in Python's exit.
lib: Any = ffi.dlopen(os.path.realpath(FOLDER / "libsitu.so"), os.RTLD_NOW | os.RTLD_NODELETE)

ERRORS: dict[int, type[Error]] = {lib.SITU_BAD_INPUT: ModelError, lib.SITU_PAUSED: Paused}

# What a signal handler raised during a call of the library, by thread.
interruptions: dict[int, BaseException] = {}
# The warnings that runs have shown, so that a search does not repeat them for each trial.
shown_warnings: dict[Any, Any] = {}


def text_of(pointer: CData) -> str:
    return os.fsdecode(ffi.string(pointer))


def optional_text(pointer: CData) -> str | None:
    return text_of(pointer) if pointer else None


def messages() -> Iterator[CData]:
    """Those of this thread's latest call."""
    for index in count():
        if not (message := lib.situ_message_at(index)):
            return
        yield message


def show_messages(once: bool) -> None:
    """Warnings become Python's warnings, at their place in the model. Notes go to the logger `situ`."""
    # A handler of warnings may call the library, which replaces the messages.
    found = [(each.severity, text_of(each.text), optional_text(each.file), each.line) for each in messages()]
    if len(shown_warnings) > REMEMBERED_WARNINGS:
        shown_warnings.clear()
    for severity, text, file, line in found:
        if severity == lib.SITU_WARNING:
            warnings.warn_explicit(text, ModelWarning, file or "situ", line, "situ", shown_warnings if once else None)
        else:
            logging.getLogger("situ").info("%s", text)


def make_error(status: int) -> Error:
    error = ERRORS.get(status, RunFailed)(text_of(lib.situ_messages()).rstrip())
    first = next((each for each in messages() if each.severity == lib.SITU_ERROR), None)
    if first is not None:
        error.file, error.line, error.column = optional_text(first.file), first.line or None, first.column or None
    return error


def check(status: int, warn_once: bool = True) -> None:
    """Follows each call that returns a status."""
    if interruptions and get_ident() in interruptions:
        raise interruptions.pop(get_ident())
    if status:
        raise make_error(status)
    if lib.situ_message_at(0):
        show_messages(warn_once)


def make_handle(function: Any, free: Any, pointer_type: str, *arguments: CData, warn_once: bool = True) -> CData:
    """Calls a function whose last argument receives a handle, which is then freed with its last reference.

    The destructor is the C function itself. Python would drop a Ctrl-C that came during a destructor written in Python."""
    made = ffi.new(pointer_type)
    status = function(*arguments, made)
    handle = ffi.gc(made[0], free)
    check(status, warn_once)
    return handle


def keep_interruption(kind: type[BaseException], raised: BaseException, traceback: TracebackType | None) -> None:
    interruptions[get_ident()] = raised


def let_signal_handlers_run(user: CData, done: float) -> int:
    """Python runs its pending signal handlers on entering any function. If one raises, cffi returns 1 for us."""
    return 0


progress = ffi.callback("int(void *, double)", let_signal_handlers_run, error=1, onerror=keep_interruption)
context = make_handle(lib.situ_context_new, lib.situ_context_free, "situ_context **",
                      ffi.new("situ_context_options *", {"size": ffi.sizeof("situ_context_options"), "progress": progress}))
