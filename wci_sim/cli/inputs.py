"""Reading what the command line names: files, and sites."""

import os
import re
import sys
from collections.abc import Callable
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import click

from wci_sim import limits
from wci_sim.errors import LimitError, UsageError

Command = TypeVar("Command", bound=Callable[..., Any])

_APP = re.compile(r"([\w.]+):([\w.]+)(\(\))?")

annotate_option = click.option("--annotate", is_flag=True, help="Derive annotations where the page has none.")
parser_option = click.option("--parser", type=click.Choice(["native", "html5lib"]), default="native", show_default=True)


def session_options(command: Command) -> Command:
    """Adds the options of `Session`, under the names of its arguments."""
    options = [
        annotate_option,
        parser_option,
        click.option("--base-url", metavar="URL", help="Where a site that is not live appears to be."),
        click.option("--allow-origin", "allow_origins", metavar="ORIGIN", multiple=True, help="Also allow this one."),
    ]
    return reduce(lambda decorated, option: option(decorated), reversed(options), command)


def read_file(name: str) -> bytes:
    """The bytes of a file, or of standard input for `-`."""
    try:
        with click.open_file(name, "rb") as file:
            data: bytes = file.read(limits.PAGE_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}") from None
    if len(data) > limits.PAGE_BYTES:
        raise LimitError(f"{name} is larger than the limit of {limits.PAGE_BYTES >> 20} MB")
    return data


def names_a_file(name: str) -> bool:
    """Whether a SITE argument is meant as one file, rather than as a folder, an app or a URL."""
    path = Path(name)
    return not path.is_dir() if os.path.exists(name) else not ("://" in name or _APP.fullmatch(name))  # noqa: PTH110


def site_maker(name: str) -> Callable[[], Any]:
    """What gives the site of a SITE argument. Only for `module:factory()` is that a new one each time."""
    match = None if os.path.exists(name) else _APP.fullmatch(name)  # noqa: PTH110 (Path.exists raises on a long URL)
    if match is None:
        return lambda: name
    found = import_named(match[1], match[2])
    if match[3] and not callable(found):
        raise UsageError(f"{match[1]}:{match[2]} is not a function")
    return found if match[3] else lambda: found


def import_named(module_name: str, attribute: str) -> Any:
    """An object of the user's own, importable from the working directory."""
    sys.path.insert(0, str(Path.cwd()))
    try:
        module = import_module(module_name)
    except ModuleNotFoundError as error:
        raise UsageError(f"cannot import {module_name}: {error}") from None
    try:
        return reduce(getattr, attribute.split("."), module)
    except AttributeError:
        raise UsageError(f"{module_name} has nothing named {attribute}") from None
