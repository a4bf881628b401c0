"""An agent's memory: its steps so far, with what it wrote beside each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from wci_sim.distiller.budget import TokenCounter
from wci_sim.distiller.escaping import one_line
from wci_sim.session.verdicts import failed_requests
from wci_sim.spec.results import ActionResult, Dialog
from wci_sim.wording import shortened

RECORDED_STEPS = 12
MEMORY_TOKENS = 2000
_NOTES_THAT_ALWAYS_FIT = 4


class RecordedStep(NamedTuple):
    result: ActionResult
    terms: dict[str, Any] | None
    """What the model called the node, if it was shown an outline."""
    note: str
    note_tokens: int


def note_of(words: str, budget: int, count: TokenCounter) -> tuple[str, int]:
    """With its tokens. Long words lose their middle, so that one turn cannot push out all the others."""
    note = words = " ".join(words.split())
    half, most = len(words) // 2, budget // _NOTES_THAT_ALWAYS_FIT
    while note and (tokens := count(note)) > most:
        half = min(half - 1, half * most // tokens)
        note = f"{words[:half]} … {words[-half:]}" if half > 0 else ""
    return note, tokens if note else 0


def record_of(steps: Sequence[RecordedStep], budget: int) -> list[str]:
    """The latest steps, so that a model does not go in circles, and as many of its latest notes as fit the budget."""
    lines = []
    for number, step in reversed(list(enumerate(steps, 1))):
        budget -= step.note_tokens
        if has_note := bool(step.note) and budget >= 0:
            lines.append(f"   You wrote: {one_line(step.note)}")
        if has_note or number > len(steps) - RECORDED_STEPS:
            lines.append(one_line(f"{number}. {_move(step)}: {_outcome(step.result)}"))
    return ["Your steps so far:", *reversed(lines)] if lines else []


def _move(step: RecordedStep) -> str:
    result, terms = step.result, step.terms or {}
    node, value = terms.get("nodeId", result.node_id), terms.get("value", result.value)
    words = [shortened(result.action, 20)]
    if "name" in terms:
        words += [shortened(node, 60), _brief(terms["name"])]
    elif node:
        words.append(_brief(node))
    if value is not None:
        words.append("with " * ("name" in terms) + _brief(value))
    return " ".join(words)


def _outcome(result: ActionResult) -> str:
    moved = result.navigation and f"went to {shortened(result.navigation.url, 100)} ({result.navigation.status})"
    outcome = result.error.code if result.error else moved or "done"
    failed = [shortened(each.message, 100) for each in failed_requests(result)]
    saved = [f"downloaded {shortened(str(each), 100)}" for each in result.downloads[-2:]]
    return "; ".join([outcome, *failed[:1], *saved, *map(_brief_dialog, result.dialogs[-2:])])


def _brief(value: object) -> str:
    return shortened(msgspec.json.encode(value).decode(), 60)


def _brief_dialog(dialog: Dialog) -> str:
    return f"the page showed {msgspec.structs.replace(dialog, message=shortened(dialog.message, 100))}"
