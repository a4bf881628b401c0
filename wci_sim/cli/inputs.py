"""Reading what the command line names: files, and sites."""

import os
import re
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from wci_sim.errors import UsageError
from wci_sim.files import read_bounded
from wci_sim.importing import Reference

Command = TypeVar("Command", bound=Callable[..., Any])

_VIEWPORT = re.compile(r"([1-9][0-9]{0,5}) *[x×X,] *([1-9][0-9]{0,5})")
_LIMIT = re.compile(r"(\w+)=([0-9]{1,9}(?:\.[0-9]+)?)")
_HOST_AND_PORT = re.compile(r"[\w.-]+:\d+(?:/.*)?")

tokenizer_option = click.option(
    "--tokenizer", metavar="NAME_OR_FILE", help="A Hugging Face model or tokenizer.json.  [default: estimate]"
)


def _read_viewport(context: click.Context, parameter: click.Parameter, text: str) -> tuple[int, int]:
    if not (size := _VIEWPORT.fullmatch(text.strip())):
        raise UsageError(f"--viewport takes a width and a height in pixels, such as 1280x720, not {text!r}")
    return int(size[1]), int(size[2])


def _read_limits(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, float]:
    if not all(matches := list(map(_LIMIT.fullmatch, pairs))):
        raise UsageError("--script-limit takes seconds=N, megabytes=N or requests=N")
    return {each[1]: float(each[2]) if "." in each[2] else int(each[2]) for each in filter(None, matches)}


def _read_routes(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    if not all("=" in pair for pair in pairs):
        raise UsageError("--route takes ORIGIN=SITE, such as https://cdn.example=node_modules")
    names = context.meta["routes"] = dict(pair.split("=", 1) for pair in pairs)
    return {address: site_maker(name)() for address, name in names.items()}


def routes_code() -> tuple[str, str]:
    """As `site_code`, for all that --route named."""
    codes = {address: site_code(name) for address, name in click.get_current_context().meta["routes"].items()}
    items = ", ".join(f"{address!r}: {expression}" for address, (_, expression) in codes.items())
    return "".join(imports for imports, _ in codes.values()), f"{{{items}}}"


def session_options(command: Command) -> Command:
    """Adds the options of `Session`, under the names of its arguments."""
    options = [
        click.option("--annotate", is_flag=True, help="Derive annotations where the page has none."),
        click.option("--scripts", is_flag=True, help="Run the pages' own JavaScript."),
        click.option(
            "--init-script",
            "init_scripts",
            metavar="FILE",
            multiple=True,
            type=click.Path(path_type=Path),
            help="Run this in each page before its own scripts.",
        ),
        click.option(
            "--script-limit",
            "script_limits",
            metavar="NAME=N",
            multiple=True,
            callback=_read_limits,
            help="Such as seconds=60, megabytes=4096 or requests=5000.",
        ),
        click.option(
            "--acts-as", type=click.Choice(["person", "bridge"]), help="By default, a person with --annotate."
        ),
        click.option("--styles/--no-styles", default=None, help="Read style sheets. On with --annotate or --scripts."),
        click.option(
            "--viewport", metavar="WIDTHxHEIGHT", default="1280x720", callback=_read_viewport, show_default=True
        ),
        click.option("--context/--no-context", default=True, help="Look for wci.txt, wci.json and wci.md."),
        click.option("--parser", type=click.Choice(["native", "html5lib"]), default="native", show_default=True),
        click.option("--base-url", metavar="URL", help="Where a site that is not live appears to be."),
        click.option("--allow-origin", "allow_origins", metavar="ORIGIN", multiple=True, help="Also allow this one."),
        click.option(
            "--route",
            "routes",
            metavar="ORIGIN=SITE",
            multiple=True,
            callback=_read_routes,
            help="Serve another origin from a folder or an app.",
        ),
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
    return not ("://" in name or Reference.read(name) or _HOST_AND_PORT.fullmatch(name))


def site_maker(name: str) -> Callable[[], Any]:
    """What gives the site of a SITE argument. Only for `module:factory()` is that a new one each time."""
    app = _app_in(name)
    return (lambda: name) if app is None else app.maker()


def is_made_anew(name: str) -> bool:
    """Whether nothing that one visit does to the site of a SITE argument can show in the next."""
    app = _app_in(name)
    return bool(app.call) if app else os.path.exists(name)  # noqa: PTH110


def site_code(name: str) -> tuple[str, str]:
    """The import, if any, and the expression that give the site of a SITE argument in Python."""
    from wci_sim.net import without_credentials

    app = _app_in(name)
    return ("", repr(without_credentials(name))) if app is None else app.code()


def _app_in(name: str) -> Reference | None:
    return None if os.path.exists(name) else Reference.read(name)  # noqa: PTH110 (Path.exists raises on a long URL)
