"""Replay as wci-sim 0.1 did it: by its ids, with a summary of each page, and whatever any time or token is."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from wci_sim.dom import Document
from wci_sim.masking import PASSWORD_MASK, map_text
from wci_sim.old_traces.annotator_of_format_1 import AnnotatorOfFormat1
from wci_sim.old_traces.format_2 import RulesOfFormat2
from wci_sim.old_traces.gestures import is_gesture_node
from wci_sim.session import loose
from wci_sim.session.log_reader import Consequences
from wci_sim.session.outcomes import describe_result
from wci_sim.session.steps import Step
from wci_sim.session.verdicts import Result, navigation_of
from wci_sim.spec.annotations import AttributeReader
from wci_sim.spec.index import NodeIndex

_RECORDED_NODES = 32


class RulesOfFormat1(RulesOfFormat2):
    annotator_class = AnnotatorOfFormat1

    def begin(self, step: Step) -> None:
        """It never held a page to how it was."""

    def differences(self, step: Step, ending: Result | Exception, consequences: Consequences) -> Iterator[str]:
        session = self._session
        outcome = describe_result(ending, session.trace.origin, with_states=True)
        if not isinstance(ending, Exception) and (navigation_of(ending) or "action" not in step.fields):
            outcome |= _page_summary(session.bridge.document)
        recorded, now = (self._comparable(map_text(each, self._mask_everywhere)) for each in (step.outcome, outcome))
        diff = list(loose.differences(recorded, now, wildcard=PASSWORD_MASK))  # It left card numbers and codes bare.
        if diff and not (session.acts_as == "bridge" and session.bridge.document.ignores_sheets):
            diff.append('  This trace has format 1: give its session acts_as="bridge" and styles=False.')
        return iter(diff)

    def _mask_everywhere(self, text: str) -> str:
        """It masked a password wherever it stood, even one that is also the user's name."""
        for password in sorted(filter(None, self._passwords.by_name.values()), key=len, reverse=True):
            text = text.replace(password, PASSWORD_MASK)
        return text


def _page_summary(document: Document) -> dict[str, Any]:
    """What followed a navigation or a wait: the title, and the first display and status nodes."""
    index = NodeIndex.of(document)
    nodes = zip(index.ids, index.all_specs(), strict=True)
    shown = (
        (key, node)
        for key, node in nodes
        if not is_gesture_node(document, node.id) and node.role in ("display", "status")
    )
    telling = (
        node for key, node in shown if index.inferred(document.element_for(key)) or _tells(document.reader(key).attr)
    )
    said = {
        node.id: {"desc": node.desc, "state": node.state} if node.state else {"desc": node.desc}
        for node in islice(telling, _RECORDED_NODES)
    }
    return {"title": document.title, "nodes": said} if said else {"title": document.title}


def _tells(attr: AttributeReader) -> bool:
    role = attr("data-wci-role")
    return role in ("display", "status") if role else not (attr("data-wci-action") or attr("name") or attr("type"))
