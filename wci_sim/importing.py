"""Importing what may not be there: optional packages, and the user's own code, whose errors get one line."""

import os
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, reduce
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from wci_sim.errors import UsageError, WciError
from wci_sim.wording import shortened

_SHOWN_LENGTH = 500


class Crash(NamedTuple):
    type_name: str
    message: str
    place: str
    """The innermost line of the user's own code, if any of it was running."""

    @classmethod
    def of(cls, error: BaseException, mask: Callable[[str], str] = str) -> "Crash":
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        place, step = "", error.__traceback__
        while step is not None:
            code = step.tb_frame.f_code
            if not code.co_filename.startswith(_libraries()):
                place = f"{code.co_filename.removeprefix(f'{Path.cwd()}{os.sep}')}:{step.tb_lineno} in {code.co_name}"
            step = step.tb_next
        return cls(type(error).__name__, mask(str(error)), place)

    def __str__(self) -> str:
        message = shortened(self.message, _SHOWN_LENGTH)
        return self.type_name + (f": {message}" if message else "") + (f" ({self.place})" if self.place else "")


@contextmanager
def users_code(failure: str) -> Iterator[None]:
    """What the user's own code raises becomes a UsageError that says where."""
    try:
        yield
    except (WciError, BrokenPipeError):
        raise
    except Exception as error:
        raise UsageError(f"{failure}: {Crash.of(error)}") from None


def import_named(module_name: str, attribute: str) -> Any:
    """An object of the user's own, importable from the working directory."""
    sys.path.insert(0, str(Path.cwd()))
    with users_code(f"cannot import {module_name}"):
        module = import_module(module_name)
    try:
        return reduce(getattr, attribute.split("."), module)
    except AttributeError:
        raise UsageError(f"{module_name} has nothing named {attribute}") from None


def import_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise UsageError(f'{purpose} needs the {extra} extra: run `pip install ".[{extra}]"` in a clone') from None


def files_behind(function: object) -> list[Path]:
    """The source of a function's module, and of the user's own modules that it has imported, however indirectly."""
    from inspect import getmodule

    found: dict[str, None] = {}
    pending = [getmodule(function)]
    for module in pending:
        path = getattr(module, "__file__", None)
        if path and path not in found and not (found and path.startswith(_libraries())):
            found[path] = None
            pending += map(getmodule, vars(module).values())
    return [path for path in map(Path, found) if path.is_file()]


@cache
def _libraries() -> tuple[str, ...]:
    folders = [*map(sysconfig.get_path, ("stdlib", "purelib", "platlib")), str(Path(__file__).parent)]
    return (*(folder + os.sep for folder in folders), "<frozen")
