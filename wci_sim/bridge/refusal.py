"""The one way in which an action fails, and the wording that refusals share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from wci_sim.dom import Control, Element, InputElement
from wci_sim.spec.handles import Handles
from wci_sim.spec.index import NodeIndex, read_wci_node_spec
from wci_sim.spec.results import ActionError, ErrorCode
from wci_sim.wording import listed, shortened

_QUOTED_LENGTH = 80
_names_by_handle = ContextVar("names_by_handle", default=False)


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


@contextmanager
def by_handles() -> Iterator[None]:
    """In here, refusals name nodes as an outline does."""
    token = _names_by_handle.set(True)
    try:
        yield
    finally:
        _names_by_handle.reset(token)


def outline_name(element: Element) -> str:
    """Empty for a node that is hidden."""
    if (inferred := NodeIndex.of(element.owner_document).inferred(element)) and not element.attr("data-wci-desc"):
        return shortened(inferred.name, _QUOTED_LENGTH)
    node = read_wci_node_spec(element)
    return shortened(node.desc, _QUOTED_LENGTH) if node else ""


def handle_of(element: Element | None) -> str | None:
    """With the node's name. None outside `by_handles`, and for a node that has been in no outline."""
    if element is None or not _names_by_handle.get():
        return None
    if (number := Handles.of(element.owner_document).numbers.get(element.key)) is None:
        return None
    return f"@{number} {quoted(name)}" if (name := outline_name(element)) else f"@{number}"


def fields_of(controls: Iterable[Control]) -> dict[str, Control]:
    """Each control by its name. A group of radios is one field."""
    fields: dict[object, tuple[str, Control]] = {}
    for control in controls:
        if not (isinstance(control, InputElement) and control.kind.is_exclusive and control.name):
            fields[control] = name_of(control), control
        elif (key := id(group := control.radio_group())) not in fields:
            names = [name_of(radio) for radio in group.members if not radio.is_disabled]
            fields[key] = f"one of ({listed(names)})" if len(names) > 1 else name_of(control), control
    return dict(fields.values())


def name_of(element: Element) -> str:
    """What an agent can call the element by, if anything."""
    if handle := handle_of(element):
        return handle
    node_id = NodeIndex.of(element.owner_document).id_of(element)
    if node_id is not None:
        return quoted(node_id)
    name = element.attr("name") or element.id
    return f"an unannotated {kind_of(element)}" + (f" named {quoted(name)}" if name else "")
