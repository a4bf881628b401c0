"""`wci-sim run`"""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec
from msgspec.structs import replace

from wci_sim.cli.inputs import chosen, password_option, read_file, session_options, site_maker
from wci_sim.cli.output import emit, prints_set_aside, say, terminal_line
from wci_sim.errors import UsageError, WaitError, WciError
from wci_sim.importing import Crash, users_code
from wci_sim.net import SentRequest
from wci_sim.session import Session
from wci_sim.session.advice import Advice
from wci_sim.session.log_reader import LogReader
from wci_sim.session.replaying import BrowserOptions, Played, Player, player_for, start_session
from wci_sim.session.steps import StepFile, read_steps
from wci_sim.session.updating import has_broken, save_again
from wci_sim.session.verdicts import navigation_of
from wci_sim.spec.results import ActionResult, Dialog, Download, EvaluationResult
from wci_sim.wording import counted

if TYPE_CHECKING:
    from wci_sim.fuzz.checks import Checks

Record = dict[str, Any]

_SHOWN_LENGTH = 200


@click.command()
@click.argument("site")
@click.argument("steps")
@click.option("--json", "as_json", is_flag=True, help="Print JSON Lines, one for each step.")
@click.option("--stop/--no-stop", "stops", default=True, help="Stop at the first step that fails (the default).")
@click.option("--ignore", multiple=True, metavar="REGEX", help="Text that may differ from a trace's. Repeatable.")
@click.option("--update", "updates", is_flag=True, help="Record the trace again, and show what has changed.")
@click.option(
    "--ignore-region",
    "regions",
    multiple=True,
    metavar="SELECTOR",
    help="With --update: leave this part of each page out of the trace from now on. Repeatable.",
)
@click.option("--browser", is_flag=True, help="Carry the steps out in Chromium. It needs the `browser` extra.")
@click.option("--headed", is_flag=True, help="The same, in a window.")
@click.option(
    "--playwright-trace",
    type=click.Path(dir_okay=False),
    metavar="FILE",
    help="The same, and save a file for `playwright show-trace`.",
)
@password_option
@session_options
@prints_set_aside()
def run(
    site: str,
    steps: str,
    as_json: bool,
    stops: bool,
    ignore: tuple[str, ...],
    updates: bool,
    regions: tuple[str, ...],
    browser: bool,
    headed: bool,
    playwright_trace: str | None,
    passwords: dict[str, str],
    **options: Any,
) -> None:
    """Carry out the STEPS (JSON Lines, or - for standard input) on SITE.

    SITE is a file, a folder, module:app, module:factory() or a URL. Unless the first step opens a URL, the steps
    start on the site's first page. A saved trace runs with its own options, up to the first step that goes differently.
    """
    file = read_steps(read_file(steps), steps)
    in_browser = BrowserOptions(browser, headed, playwright_trace)
    if regions and not updates:
        raise UsageError("a trace does not tell which region its text came from: give --ignore-region with --update")
    if updates and (steps == "-" or file.header.finding or any(in_browser)):
        raise UsageError("--update takes the file of a trace, and no standard input, finding or browser")
    if playwright_trace and Path(playwright_trace).resolve() == Path(steps).resolve():
        raise UsageError(f"--playwright-trace would replace the steps in {steps}")
    with users_code(f"{site} failed"), start_session(file, site_maker(site)(), passwords, **chosen(options)) as session:
        session.trace.ignore_regions(*regions)
        with player_for(file, session, passwords, ignore, in_browser, updates=updates) as player:
            plays = _play(file, session, player, has_checks=bool(file.header.finding) and not any(in_browser))
            failures, changed_count = _print_steps(plays, session, as_json=as_json, stops=stops, updates=updates)
        if updates and not failures:
            is_saved = save_again(file, session, has_changed=changed_count > 0)
            changes = counted(changed_count, "step")
            say(f"{steps} is recorded again: {changes} changed" if is_saved else f"{steps} is up to date")
    if failures:
        last = failures[-1]
        now = "in Chromium" if any(in_browser) else "now"
        divergence = f"{steps}:{last.step.line}: this step went differently (- recorded, + {now})"
        count = f"{len(failures)} of {len(file.steps)} steps failed" if last.step.line else "the first page failed"
        say((divergence if last.diff else count) + ", so the file is left as it was" * updates)
        raise SystemExit(1)
    if file.header.finding and any(in_browser):
        say("Chromium met no crash, error status or script error. To see any other fault, watch it with --headed.")


def _print_steps(
    plays: Iterator[tuple[Played, Record]], session: Session, *, as_json: bool, stops: bool, updates: bool
) -> tuple[list[Played], int]:
    """Gives the steps that failed, and how many went differently."""
    failures, changed_count, advice = [], 0, Advice()
    for played, record in plays:
        has_failed = has_broken(played) if updates and played.diff else _has_failed(played, record)
        changed_count += bool(played.diff)
        if played.step.line or has_failed or record.keys() & {"scriptErrors", "dialogs", "downloads"}:
            lines = map(terminal_line, _as_lines(record, has_failed))
            emit(msgspec.json.encode(record).decode() if as_json else "\n".join(lines))
        advice.consider(session)
        if has_failed:
            failures.append(played)
            if stops or played.diff or played.error or not played.step.line:
                break
    for message in advice.messages:
        say(message)
    return failures, changed_count


def _play(file: StepFile, session: Session, player: Player, *, has_checks: bool) -> Iterator[tuple[Played, Record]]:
    """Each step, with all that came of it as `--json` prints it."""
    log = LogReader(session)
    checks = _checks_for(session) if has_checks else None
    for step in player.steps:
        with checks or nullcontext():
            played = player.play(step)
        faults = checks.faults(step.fields, played.result, played.error) if checks else []
        is_late = isinstance(played.error, WaitError)
        if isinstance(played.error, WciError) and step.outcome is None and not (faults or is_late):
            raise UsageError((f"{file.name}:{step.line}: " if step.line else "") + player.mask(str(played.error)))
        record = _record_of(played)
        record["requests"] = list(map(_request_record, log.requests()))
        if played.error is not None:
            record["raised"] = f"WaitError: {played.error}" if is_late else str(Crash.of(played.error, player.mask))
        if dialogs := (session.backlog.take() if played.result is None else played.result).dialogs:
            record["dialogs"] = msgspec.to_builtins(list(dialogs))
        if played.result is not None and played.result.downloads:
            record["downloads"] = msgspec.to_builtins(played.result.downloads)
        if errors := log.script_errors():
            record["scriptErrors"] = list(map(str, errors))
            record["scriptStacks"] = [error.stack for error in errors]
        # A browser gives no result, which would tell why a step failed.
        if messages := [fault.message for fault in faults] or (played.result is None and played.failures):
            record["faults"] = messages
        # A password may have gone where the session cannot know it for one, such as to a mistyped id.
        record = player.mask(record) | {key: record[key] for key in ("nodeId", "action") if key in record}
        yield played, record | ({"diff": played.diff} if played.diff else {})


def _checks_for(session: Session) -> "Checks":
    """The steps of a finding fail as they did for the fuzzer."""
    from wci_sim.fuzz.checks import Checks

    return Checks(session)


def _record_of(played: Played) -> Record:
    if isinstance(played.result, ActionResult):
        return played.result.to_dict()
    fields = {key: value for key, value in played.step.fields.items() if key != "value"}
    record = {"success": played.error is None and not played.failures, **fields}
    if isinstance(played.result, EvaluationResult):
        record["value"] = played.result.value
    if navigation := navigation_of(played.result):
        record["navigation"] = replace(navigation, dialogs=(), downloads=()).to_dict()
    return record


def _request_record(request: SentRequest) -> Record:
    record = msgspec.structs.asdict(request) | {"body": request.body.decode(errors="backslashreplace")}
    del record["headers"]
    return record | {"headers": dict(request.headers)} if request.headers else record


def _has_failed(played: Played, record: Record) -> bool:
    """A recorded step fails by going differently, even from a refusal."""
    if played.step.outcome is not None:
        return bool(played.diff)
    return bool(played.error or played.failures) or "faults" in record


def _as_lines(record: Record, has_failed: bool) -> Iterator[str]:
    verdict = "FAIL" if has_failed else "new " if "diff" in record else "ok  "
    if "action" in record:
        value = f" {_brief(record['value'])}" if "value" in record else ""
        yield f"{verdict} {record['action']} {record['nodeId']}{value}"
    else:
        kind, argument = list(record.items())[1]
        yield f"{verdict} {kind}" + ("" if argument is True else f" {argument}")
        if "value" in record:
            yield f"     gives {_brief(record['value'])}"
    if error := record.get("error"):
        yield f"     {error['code']}: {error['message']}"
        yield f"     hint: {error['hint']}"
    for effect in record.get("sideEffects", ()):
        yield f"     also {effect['nodeId']} {_brief(effect['change'])}"
    for request in record["requests"]:
        yield f"     {request['method']} {request['url']} -> {request['status'] or 'no answer'}"
        if request["body"]:
            yield f"       {_shortened(request['body'])}"
    if "raised" in record:
        lines = record["raised"].split("\n") if record["raised"].startswith("WaitError") else [record["raised"]]
        yield f"     raised {lines[0]}"
        yield from (f"       {line}" for line in lines[1:])
    yield from (f"     dialog: {Dialog(**dialog)}" for dialog in record.get("dialogs", ()))
    yield from (f"     download: {Download(**file)}" for file in record.get("downloads", ()))
    for error, stack in zip(record.get("scriptErrors", ()), record.get("scriptStacks", ()), strict=True):
        yield f"     script error: {error}"
        if len(frames := stack.splitlines()) > 1:
            yield from (f"   {frame}" for frame in frames)
    yield from (f"     fault: {fault}" for fault in record.get("faults", ()))
    yield from (f"   {line}" for line in record.get("diff", ()))


def _brief(value: object) -> str:
    return _shortened(msgspec.json.encode(value).decode())


def _shortened(text: str) -> str:
    return text if len(text) <= _SHOWN_LENGTH else f"{text[:_SHOWN_LENGTH]}… ({len(text)} characters)"
