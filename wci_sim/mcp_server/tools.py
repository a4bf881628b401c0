"""What each tool does. This module knows nothing of the protocol."""

from collections.abc import Generator
from typing import Any, NamedTuple

import msgspec

from wci_sim.agent import build_prompt
from wci_sim.agent.moves import Browsing, Open
from wci_sim.distiller import estimate_tokens
from wci_sim.distiller.budget import TokenCounter
from wci_sim.dom.text import well_formed
from wci_sim.errors import WciError
from wci_sim.importing import Crash
from wci_sim.mcp_server import catalogue
from wci_sim.mcp_server.questions import HumanAnswer, Question
from wci_sim.mcp_server.served import Allowance, ServedSession
from wci_sim.mcp_server.views import Views
from wci_sim.session.advice import Advice
from wci_sim.session.log_reader import latest
from wci_sim.session.verdicts import failures_of
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.results import ActionResult, WaitResult
from wci_sim.validator import validate_document

# A model pays for each one, and the counts still tell of the rest.
MOST_FINDINGS = 100

_LABELS = {"request": "Failed request", "script": "Script error", "unsupported": "Script error", "style": "Style sheet"}


class ToolReply(NamedTuple):
    text: str
    notes: tuple[str, ...] = ()
    """Apart from the text, so that JSON stays JSON."""
    is_error: bool = False


PendingCall = Generator[Question, HumanAnswer, ToolReply]
"""A tool at work, which stops at each question for the human."""


class Tools:
    def __init__(self, served: ServedSession, count_tokens: TokenCounter = estimate_tokens) -> None:
        self._served = served
        self._views = Views(served, count_tokens)

    def call(self, name: str, given: dict[str, Any], allowance: Allowance) -> PendingCall:
        reply = yield from self._answer(name, given, allowance)
        unreported = self._served.take_unreported()
        notes = [f"The page showed {dialog}." for each in unreported for dialog in each.dialogs]
        notes += [f"The page downloaded {file}." for each in unreported for file in each.downloads]
        notes += [f"{_LABELS[one.kind]}: {one.message}" for each in unreported for one in each.problems]
        return reply._replace(notes=(*reply.notes, *notes))

    def _answer(self, name: str, given: dict[str, Any], allowance: Allowance) -> PendingCall:
        try:
            arguments = catalogue.read_arguments(name, given)
            if not isinstance(arguments, catalogue.Act | catalogue.ActSequence | Browsing):
                return self._without_asking(arguments)
            reply = yield from self._act(arguments, allowance)
        except (Exception, SystemExit) as error:
            return ToolReply(self._failure(error), is_error=True)
        try:
            changes = () if allowance.is_cancelled else self._views.after_action(allowance)
        except (Exception, SystemExit) as error:  # The action has happened, and the model must not repeat it.
            changes = (f"The page could not be shown after that: {self._failure(error)}",)
        return reply._replace(notes=(*reply.notes, *changes))

    def _act(self, arguments: catalogue.Act | catalogue.ActSequence | Browsing, allowance: Allowance) -> PendingCall:
        if isinstance(arguments, Open):
            return (yield from self._open_page(arguments, allowance))
        if isinstance(arguments, catalogue.ActSequence):
            return (yield from self._act_sequence(arguments, allowance))
        acted = yield from self._served.act(arguments, allowance)
        return _judged(acted.result, _json(acted.for_model))

    def _without_asking(self, arguments: msgspec.Struct) -> ToolReply:
        match arguments:
            case catalogue.Distil():
                return ToolReply(*self._views.whole(arguments))
            case catalogue.DistilChanges():
                return ToolReply(*self._views.changes(arguments))
            case catalogue.Validate(strict):
                return self._validate(strict)
            case catalogue.ListHistory(limit):
                return ToolReply(_json([each.for_model for each in latest(list(self._served.history), limit)]))
        return ToolReply(build_prompt(self._served.on_a_page().context, tool="wci_act"))

    def _open_page(self, move: Open, allowance: Allowance) -> PendingCall:
        session = self._served.session
        before = session.bridge.document
        acted = yield from self._served.act(move, allowance)
        result = acted.result
        if (answer := result.navigation) is None:
            return ToolReply(_json(acted.for_model), is_error=True)
        document = session.bridge.document
        if document is before:
            session.backlog.add(result)
            return ToolReply(f"{answer.url} answered {answer.status} with no page to show.", is_error=True)
        page = {"url": answer.url, "status": answer.status, "title": document.title}
        facts = {"nodeCount": len(NodeIndex.of(document).ids), "site": session.context.summary(document.url)}
        advice = Advice()
        advice.consider(session)
        notes = tuple(f"For the user, who starts the server: {message}." for message in advice.messages)
        return _judged(
            result,
            _json(page | facts | WaitResult(result.problems, result.dialogs, result.downloads).to_dict()),
            *notes,
        )

    def _act_sequence(self, arguments: catalogue.ActSequence, allowance: Allowance) -> PendingCall:
        """However it ends, the model learns which actions happened."""
        results, total = list[object](), len(arguments.actions)
        for number, act in enumerate(arguments.actions, 1):
            try:
                acted = yield from self._served.act(act, allowance)
            except (Exception, SystemExit) as error:
                return ToolReply(
                    _json(results), (f"Action {number} of {total}: {self._failure(error)}",), is_error=True
                )
            results.append(acted.for_model)
            if failures_of(last := acted.result, last.problems):
                return _judged(last, _json(results), f"Stopped at action {number} of {total}, which failed.")
        return ToolReply(_json(results))

    def _validate(self, strict: bool) -> ToolReply:
        session = self._served.on_a_page()
        report = validate_document(session.document, session.context, strict=strict)
        levels = list(report.counts)
        findings = sorted(report.findings, key=lambda finding: levels.index(finding.level))
        shown = {"valid": report.valid, "counts": report.counts, "findings": findings[:MOST_FINDINGS]}
        more = len(findings) - MOST_FINDINGS
        return ToolReply(_json(shown), (f"{more} more findings are left out.",) if more > 0 else ())

    def _failure(self, error: BaseException) -> str:
        mask = self._served.mask
        if isinstance(error, WciError):
            return well_formed(mask(str(error)))
        return well_formed(f"The site raised {Crash.of(error, mask)}. It may have carried out part of the request.")


def _judged(result: ActionResult, text: str, *notes: str) -> ToolReply:
    has_failed = bool(failures_of(result, result.problems))
    if has_failed and result.success:  # A model that reads only "error" might pay twice.
        notes += ("This was carried out, but the site then failed. Look at the page before you retry.",)
    return ToolReply(text, notes, has_failed)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
