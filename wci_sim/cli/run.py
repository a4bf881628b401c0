"""`wci-sim run`"""

from collections.abc import Iterator
from typing import Any

import click
import msgspec

from wci_sim.cli.inputs import read_file, session_options, site_maker
from wci_sim.cli.output import emit, one_line, say
from wci_sim.errors import RequestError, UsageError
from wci_sim.net import SentRequest
from wci_sim.session import Session
from wci_sim.session.steps import Outcome, Step, perform, read_steps
from wci_sim.spec.results import ActionResult

_SHOWN_LENGTH = 200


@click.command()
@click.argument("site")
@click.argument("steps")
@click.option("--json", "as_json", is_flag=True, help="Print JSON Lines, one for each step.")
@click.option("--stop", "stops", is_flag=True, help="Stop at the first step that fails.")
@session_options
def run(site: str, steps: str, as_json: bool, stops: bool, **options: Any) -> None:
    """Carry out the STEPS (JSON Lines, or - for standard input) on SITE.

    SITE is a file, a folder, module:app, module:factory() or a URL. Unless the first step opens a URL, the steps
    start on the site's first page.
    """
    planned = read_steps(read_file(steps), steps)
    failures = 0
    with Session(site_maker(site)(), **options) as session:
        if not (planned and "open" in planned[0].fields) and (answer := session.open()).status >= 400:
            raise UsageError(f'{answer.url} answered {answer.status}: begin the steps with {{"open": "/page"}}')
        for step in planned:
            sent_before = session.request_count
            try:
                outcome = perform(session, step.fields)
            except (RequestError, UsageError) as error:
                raise UsageError(f"{steps}:{step.line}: {error}") from None
            sent = session.requests[max(0, len(session.requests) - (session.request_count - sent_before)) :]
            emit(_as_json(step, outcome, sent) if as_json else "\n".join(map(one_line, _as_lines(step, outcome, sent))))
            if isinstance(outcome, ActionResult) and not outcome.success:
                failures += 1
                if stops:
                    break
    if failures:
        say(f"{failures} of {len(planned)} steps failed")
        raise SystemExit(1)


def _as_json(step: Step, outcome: Outcome, sent: list[SentRequest]) -> str:
    if isinstance(outcome, ActionResult):
        record = outcome.to_dict()
    else:
        record = {"success": True, **step.fields, **({"navigation": outcome} if outcome else {})}
    requests = [{**msgspec.structs.asdict(each), "body": _body_text(each)} for each in sent]
    return msgspec.json.encode({**record, "requests": requests}).decode()


def _as_lines(step: Step, outcome: Outcome, sent: list[SentRequest]) -> Iterator[str]:
    if isinstance(outcome, ActionResult):
        value = "" if outcome.value is None else f" {_brief(outcome.value)}"
        yield f"{'ok  ' if outcome.success else 'FAIL'} {outcome.action} {outcome.node_id}{value}"
        if outcome.error:
            yield f"     {outcome.error.code}: {outcome.error.message}"
            yield f"     hint: {outcome.error.hint}"
        for effect in outcome.side_effects:
            yield f"     also {effect.node_id} {_brief(effect.change)}"
    else:
        ((kind, argument),) = step.fields.items()
        yield f"ok   {kind}" + ("" if argument is True else f" {argument}")
    for request in sent:
        yield f"     {request.method} {request.url} -> {request.status or 'no answer'}"
        if request.body:
            yield f"       {_shortened(_body_text(request))}"


def _body_text(request: SentRequest) -> str:
    return request.body.decode(errors="backslashreplace")


def _brief(value: object) -> str:
    return _shortened(msgspec.json.encode(value).decode())


def _shortened(text: str) -> str:
    return text if len(text) <= _SHOWN_LENGTH else f"{text[:_SHOWN_LENGTH]}… ({len(text)} characters)"
