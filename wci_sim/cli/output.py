"""Data goes to stdout and messages to stderr, and page text in either cannot drive the terminal."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import click

from wci_sim.errors import UsageError
from wci_sim.files import write_whole

# Written as JSON writes them, so that JSON stays JSON with the same value.
_CONTROLS = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

out_option = click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file, not to standard output."
)


@contextmanager
def prints_set_aside() -> Iterator[None]:
    """What the user's app prints goes to stderr, and `emit` still to stdout."""
    click.get_current_context().meta["stdout"] = sys.stdout
    with redirect_stdout(sys.stderr):
        yield


def emit(text: str, out: Path | None = None) -> None:
    """Write a line of data, in UTF-8 whatever the locale."""
    emit_bytes(_CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode() + b"\n", out)


def emit_bytes(data: bytes, out: Path | None = None) -> None:
    try:
        if out is None or str(out) == "-":
            click.echo(data, click.get_current_context().meta.get("stdout"), nl=False)
        else:
            write_whole(out, data)
    except BrokenPipeError:  # a reader such as `head` has had enough, and click ends quietly
        raise
    except OSError as error:
        raise UsageError(f"cannot write {out or 'the output'}: {error.strerror}") from None


def terminal_line(text: str) -> str:
    """With each control character and line end spelt out."""
    line = _CONTROLS.sub(lambda match: repr(match[0])[1:-1], text).replace("\n", "\\n")
    return line.replace("##[", "##\\[")  # In a GitHub job, that starts a command anywhere in a line of the log.


def say(message: str) -> None:
    click.echo(f"wci-sim: {terminal_line(message)}", err=True)
