"""`wci-sim fuzz`"""

import os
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
from wci_sim.importing import users_code

if TYPE_CHECKING:
    from wci_sim.fuzz import FuzzReport


@click.command()
@click.argument("site")
@click.option("--seed", type=int, default=0, show_default=True, help="The same seed gives the same report.")
@click.option("--examples", type=click.IntRange(1), help="How many sessions to run.  [default: up to 250]")
@click.option("--steps", type=click.IntRange(1), help="Links followed and forms sent in each.  [default: 30]")
@click.option("--setup", metavar="STEPS", help="Steps that begin every session, such as a login.")
@password_option
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Write each fault's steps and test here.")
@click.option("--allow-remote", is_flag=True, help="Submit the forms of a live site that is not on this machine.")
@click.option("--allow-writes", is_flag=True, help="Go on if a database cannot be copied, and change its real data.")
@session_options
@prints_set_aside()
def fuzz(site: str, setup: str | None, out: Path | None, allow_writes: bool, **options: Any) -> None:
    """Find the shortest steps that break SITE.

    SITE is a file, a folder, module:app, module:factory() or a URL. A factory gives every session a new app.
    """
    from wci_sim import fuzz as fuzzing
    from wci_sim.fuzz.sandbox import Sandbox
    from wci_sim.session.replaying import as_step_file, start_session
    from wci_sim.session.steps import read_steps

    settings = {name: options.pop(name) for name in ("seed", "examples", "steps", "passwords", "allow_remote")}
    file = read_steps(read_file(setup), setup) if setup else as_step_file([])
    # Before the app is imported, since that may connect to its database.
    click.get_current_context().with_resource(Sandbox.entered(allow_writes=allow_writes, warn=say))
    make_site, options = site_maker(site), chosen(options)
    if out is not None:
        _make_folder(out)

    @users_code(f"{site} failed")
    def make_session() -> Any:
        # Only a site elsewhere is worth waiting for in real time, to keep to its rate limits.
        return start_session(file, make_site(), **options, clock=None if settings["allow_remote"] else VirtualClock())

    given = {name: value for name, value in settings.items() if value is not None}
    with progress_display(logs=False) as show:
        report = fuzzing.fuzz(
            make_session, setup=file, progress=lambda stage, done, total: show(stage, done / total), **given
        )
    _show(report, site, out)
    for note in (*report.notes, *report.obstacles):
        say(note)
    if report.findings and not is_made_anew(site):
        say(
            "all sessions shared one app, so a fault may need what earlier ones left behind: module:factory() avoids it"
        )
    if not report:
        raise SystemExit(1 if report.findings else 2)


def _show(report: "FuzzReport", site: str, out: Path | None) -> None:
    from wci_sim.fuzz.report import finding_lines
    from wci_sim.session.steps import Options, save_text

    (imports, expression), (route_imports, routes) = site_code(site), routes_code()
    header = f"{imports}{route_imports}from wci_sim import Session\nfrom wci_sim.fuzz import assert_no_faults\n"
    tests = []
    for number, finding in enumerate(report.findings, 1):
        options = {name: value for name, value in finding.options.items() if value != getattr(Options(), name)}
        given = (f"{name}={routes if name == 'routes' else repr(value)}" for name, value in options.items())
        arguments = ", ".join([expression, *given])
        name = f"fault_{number}_{finding.kind.replace('-', '_')}"
        tests.append(finding.to_pytest(f"Session({arguments})", name))
        emit("\n".join(map(terminal_line, finding_lines(number, finding))) + "\n")
    module = "\n\n".join([header, *tests])
    if tests:
        emit(f"As tests, which fail until the faults are mended:\n\n{module}")
    emit("\n".join(map(terminal_line, report.summary_lines())))
    if tests and out is not None:
        for number, finding in enumerate(report.findings, 1):
            save_text(_free_path(out, f"fault-{number}", ".jsonl", finding.to_jsonl()), finding.to_jsonl())
        save_text(_free_path(out, "test_faults", ".py", module), module)
        say(f"wrote the steps and the tests to {out}{os.sep}")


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
