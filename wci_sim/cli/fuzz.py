"""`wci-sim fuzz`"""

import os
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wci_sim.cli.inputs import (
    chosen,
    is_made_anew,
    password_option,
    read_file,
    routes_code,
    session_options,
    site_code,
    site_maker,
)
from wci_sim.cli.output import emit, prints_set_aside, say, terminal_line
from wci_sim.cli.runs import progress_display
from wci_sim.clock import VirtualClock
from wci_sim.errors import UsageError
from wci_sim.importing import Reference, users_code

if TYPE_CHECKING:
    from wci_sim.fuzz import FuzzReport

# The command imports from the working directory, and pytest by itself does not.
_PATH_LINES = 'import sys\n\nsys.path.insert(0, ".")\n\n'


@click.command()
@click.argument("site")
@click.option("--seed", type=int, default=0, show_default=True, help="The same seed gives the same report.")
@click.option("--examples", type=click.IntRange(1), help="How many sessions to run.  [default: up to 250]")
@click.option("--seconds", type=float, help="How long to run, in place of a number of examples.")
@click.option("--steps", type=click.IntRange(1), help="Links followed and forms sent in each.  [default: 30]")
@click.option("--setup", metavar="STEPS", help="Steps that begin every session, such as a login.")
@click.option("--other-user", metavar="STEPS", help="A second user's login, to try the first user's addresses with.")
@password_option
@click.option("--invariant", "invariants", metavar="MODULE:NAME", multiple=True, help="Call it after every step.")
@click.option("--value", "values", metavar="TEXT", multiple=True, help="Also type this, such as a coupon.")
@click.option(
    "--source", metavar="PACKAGE", multiple=True, help="The app's code.  [default: all that is not installed]"
)
@click.option("--workers", type=click.IntRange(1), help="How many processes search.  [default: 1]")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Write each fault's steps and test here.")
@click.option("--allow-remote", is_flag=True, help="Submit the forms of a live site that is not on this machine.")
@click.option("--allow-writes", is_flag=True, help="Go on if a database cannot be copied, and change its real data.")
@session_options
@prints_set_aside()
def fuzz(
    site: str,
    setup: str | None,
    other_user: str | None,
    invariants: tuple[str, ...],
    out: Path | None,
    allow_writes: bool,
    **options: Any,
) -> None:
    """Find the shortest steps that break SITE.

    SITE is a file, a folder, module:app, module:factory() or a URL. A factory gives every session a new app.
    """
    from wci_sim import fuzz as fuzzing
    from wci_sim.fuzz.run import INTERRUPTED
    from wci_sim.fuzz.sandbox import Sandbox
    from wci_sim.session.replaying import as_step_file, start_session
    from wci_sim.session.steps import read_steps

    names = ("seed", "examples", "seconds", "steps", "passwords", "values", "source", "workers", "allow_remote")
    settings = {name: value for name in names if (value := options.pop(name)) is not None}
    file, second = (read_steps(read_file(name), name) if name else as_step_file([]) for name in (setup, other_user))
    references = list(map(_invariant_named, invariants))
    # Before the app is imported, since that may connect to its database.
    click.get_current_context().with_resource(Sandbox.entered(allow_writes=allow_writes, warn=say))
    _site_maker.cache_clear()
    _site_maker(site)
    options, checks = chosen(options), [each.maker()() for each in references]
    if out is not None:
        _make_folder(out)

    def make_session() -> Any:
        # Only a site elsewhere is worth waiting for in real time, to keep to its rate limits.
        clock = None if settings["allow_remote"] else VirtualClock()
        with users_code(f"{site} failed"):
            return start_session(file, _site_maker(site)(), settings.get("passwords"), **options, clock=clock)

    # A run of a few examples is over before anyone could want news of it.
    is_watched = "examples" not in settings or sys.stderr.isatty()
    with progress_display(logs=is_watched) as show:
        report = fuzzing.fuzz(
            make_session,
            setup=file,
            other_user=second,
            invariants=checks,
            progress=lambda stage, done, total: show(stage, done / total),
            found=lambda kind, message: say(terminal_line(f"found ({kind}): {message}")) if is_watched else None,
            allow_writes=allow_writes,
            **settings,
        )
    _show(report, site, references, out)
    for note in (*report.notes, *report.obstacles):
        say(note)
    if report.findings and not is_made_anew(site):
        say(
            "all sessions shared one app, so a fault may need what earlier ones left behind: module:factory() avoids it"
        )
    if not report:
        raise SystemExit(1 if report.findings else 130 if INTERRUPTED in report.obstacles else 2)


# By name, so that a worker imports the app for itself.
@cache
def _site_maker(name: str) -> Any:
    return site_maker(name)


def _invariant_named(name: str) -> Reference:
    if (reference := Reference.read(name)) is None or reference.call:
        raise UsageError(f"--invariant takes a function as module:name, not {name!r}")
    return reference


def _show(report: "FuzzReport", site: str, invariants: list[Reference], out: Path | None) -> None:
    from wci_sim.fuzz.report import finding_lines
    from wci_sim.session.steps import Options, save_text

    (imports, expression), (route_imports, routes) = site_code(site), routes_code()
    lines = [
        imports,
        route_imports,
        "from wci_sim import Session\nfrom wci_sim.fuzz import assert_no_faults, sandboxed\n",
    ]
    for reference in invariants if any(finding.kind == "invariant" for finding in report.findings) else ():
        line, code = reference.code()
        name = getattr(reference.maker()(), "__name__", code).replace(
            "<lambda>", f"invariant_{invariants.index(reference) + 1}"
        )
        lines += [line, "" if code == name else f"{name} = {code}\n"]
    tests = []
    for number, finding in enumerate(report.findings, 1):
        options = {name: value for name, value in finding.options.items() if value != getattr(Options(), name)}
        written = {name: routes if name == "routes" else repr(value) for name, value in options.items()}
        if "{{" in written.get("init_scripts", ""):
            written["init_scripts"] = f"with_passwords({written['init_scripts']})"
            lines.append("from wci_sim.fuzz.report import with_passwords\n")
        arguments = ", ".join([expression, *(f"{name}={code}" for name, code in written.items())])
        name = f"fault_{number}_{finding.kind.replace('-', '_')}"
        tests.append(finding.to_pytest(f"sandboxed(lambda: Session({arguments}))", name))
        emit("\n".join(map(terminal_line, finding_lines(number, finding))) + "\n")
    header = _PATH_LINES * bool(imports or invariants) + "".join(dict.fromkeys(lines))
    module = "\n\n".join([header, *tests])
    if tests:
        emit(f"As tests, which fail until the faults are mended:\n\n{module}")
    emit("\n".join(map(terminal_line, report.summary_lines())))
    if tests and out is not None:
        for number, finding in enumerate(report.findings, 1):
            save_text(_free_path(out, f"fault-{number}", ".jsonl", finding.to_jsonl()), finding.to_jsonl())
        save_text(_free_path(out, "test_faults", ".py", module), module)
        say(f"wrote the steps and the tests to {out}{os.sep}")
    if variables := dict.fromkeys(name for finding in report.findings for name in finding.password_variables):
        emit(f"The steps and the tests leave out passwords. To run them, set {', '.join(variables)}.")


def _free_path(folder: Path, stem: str, suffix: str, text: str) -> Path:
    """What an earlier run found, and what has been edited since, is not written over."""
    path, number = folder / f"{stem}{suffix}", 1
    while path.exists() and not (path.is_file() and path.read_bytes() == text.encode()):
        number += 1
        path = folder / f"{stem}_{number}{suffix}"
    return path


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot make the folder {folder}: {error.strerror}") from None
