"""Reading what the command line names: files, and sites."""

import os
import re
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar, cast

import click
from click.core import ParameterSource

from wci_sim.errors import UsageError
from wci_sim.files import read_bounded
from wci_sim.importing import import_named, users_code

Command = TypeVar("Command", bound=Callable[..., Any])

_APP = re.compile(r"([\w.]+):((?!\d)[\w.]+)(\(\))?")
_HOST_AND_PORT = re.compile(r"[\w.-]+:\d+(?:/.*)?")

annotate_option = click.option("--annotate", is_flag=True, help="Derive annotations where the page has none.")
parser_option = click.option("--parser", type=click.Choice(["native", "html5lib"]), default="native", show_default=True)


def session_options(command: Command) -> Command:
    """Adds the options of `Session`, under the names of its arguments."""
    options = [
        annotate_option,
        click.option("--scripts", is_flag=True, help="Run the pages' own JavaScript."),
        click.option("--context/--no-context", default=True, help="Look for wci.txt, wci.json and wci.md."),
        parser_option,
        click.option("--base-url", metavar="URL", help="Where a site that is not live appears to be."),
        click.option("--allow-origin", "allow_origins", metavar="ORIGIN", multiple=True, help="Also allow this one."),
    ]
    return reduce(lambda decorated, option: option(decorated), reversed(options), command)


def _read_passwords(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise UsageError("--password takes ID=VALUE, where ID is the id of the password's node")
    return dict(pair.split("=", 1) for pair in pairs)


password_option = click.option(
    "--password",
    "passwords",
    metavar="ID=VALUE",
    multiple=True,
    callback=_read_passwords,
    help="For {{password:ID}} in the steps. Or set WCI_SIM_PASSWORD_<ID>.",
)


def chosen(options: dict[str, Any]) -> dict[str, Any]:
    """Those that the user typed, which override what a trace says."""
    source = click.get_current_context().get_parameter_source
    return {name: value for name, value in options.items() if source(name) is not ParameterSource.DEFAULT}


def read_file(name: str) -> bytes:
    """The bytes of a file, or of standard input for `-`."""
    if name == "-" and sys.stdin is None:
        raise UsageError("cannot read standard input: it is closed")
    return read_bounded(name, opener=click.open_file)


def names_a_file(name: str) -> bool:
    """Whether a SITE argument is meant as one file, rather than as a folder, an app or a URL."""
    if os.path.exists(name):  # noqa: PTH110
        return not Path(name).is_dir()
    return not ("://" in name or _APP.fullmatch(name) or _HOST_AND_PORT.fullmatch(name))


def site_maker(name: str) -> Callable[[], Any]:
    """What gives the site of a SITE argument. Only for `module:factory()` is that a new one each time."""
    match = _app_in(name)
    if match is None:
        return lambda: name
    found = import_named(match[1], match[2])
    if not match[3]:
        return lambda: found
    if not callable(found):
        raise UsageError(f"{match[1]}:{match[2]} is not a function")
    return cast("Callable[[], Any]", users_code(f"{name} failed")(found))


def is_made_anew(name: str) -> bool:
    """Whether nothing that one visit does to the site of a SITE argument can show in the next."""
    return name.endswith("()") or os.path.exists(name)  # noqa: PTH110


def site_code(name: str) -> tuple[str, str]:
    """The import, if any, and the expression that give the site of a SITE argument in Python."""
    from wci_sim.net import without_credentials

    match = _app_in(name)
    if match is None:
        return "", repr(without_credentials(name))
    return f"from {match[1]} import {match[2].partition('.')[0]}\n", match[2] + (match[3] or "")


def _app_in(name: str) -> re.Match[str] | None:
    return None if os.path.exists(name) else _APP.fullmatch(name)  # noqa: PTH110 (Path.exists raises on a long URL)
