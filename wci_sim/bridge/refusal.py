"""The one way in which an action fails, and the wording that refusals share."""

from wci_sim.dom import Element, InputElement
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.results import ActionError, ErrorCode
from wci_sim.wording import shortened

_QUOTED_LENGTH = 80


class Refusal(Exception):  # noqa: N818 (it becomes a result, and never reaches the caller)
    def __init__(self, code: ErrorCode, message: str, hint: str) -> None:
        self.error = ActionError(code, message, hint)


class RefusalAfterSending(Refusal):
    """The site may have acted on the form, although no page came of it."""


class Interruption(Refusal):
    """The action was stopped part of the way, after listeners had run."""


class InvalidForm(Refusal):
    """The browser's validation stopped the form. Listeners have run, and may yet take the page elsewhere."""


def quoted(text: str) -> str:
    return f'"{shortened(text, _QUOTED_LENGTH)}"'


def kind_of(element: Element) -> str:
    return f"<input type={element.type}>" if isinstance(element, InputElement) else f"<{element.local_name[:60]}>"


def name_of(element: Element) -> str:
    """What an agent can call the element by, if anything."""
    node_id = NodeIndex.of(element.owner_document).id_of(element)
    if node_id is not None:
        return quoted(node_id)
    name = element.attr("name") or element.id
    return f"an unannotated {kind_of(element)}" + (f" named {quoted(name)}" if name else "")
