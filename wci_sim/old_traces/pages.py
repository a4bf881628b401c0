"""A page as format 2 holds it, with the id and state of every node, inferred or not."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from wci_sim.distiller.outline import shown_text
from wci_sim.dom import Control, Document, Element, Search
from wci_sim.old_traces.gestures import is_gesture_node, without_gesture_keys
from wci_sim.session.outcomes import as_json, with_relative_link, within
from wci_sim.session.shown_pages import is_shown, node_line, text_lines
from wci_sim.spec.frames import id_prefix, offers_frames
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.live_state import control_state
from wci_sim.spec.roster import is_wci_node
from wci_sim.spec.wire import WciNodeSpec

_ARIA_STATES = "checked current disabled expanded invalid pressed required selected valuenow valuetext"
_NAMES = (
    *("alt", "aria-label", "title", "placeholder", "label", "disabled", "readonly", "required"),
    *(f"aria-{state}" for state in _ARIA_STATES.split()),
)
_SHOWING_VALUE = Search("progress, meter, input[type=button], input[type=submit], input[type=reset]")
_SHOWING = Search(", ".join([_SHOWING_VALUE.css, "a[href]", *(f"[{name}]" for name in _NAMES)]))


def page_of_format_2(document: Document, origin: str, *, is_annotated: bool) -> dict[str, Any]:
    shown = [document, *filter(is_shown, document.documents()[1:])]
    nodes = [pair for each in shown for pair in _nodes(each, is_annotated)]
    read = shown[:1] if offers_frames(document) else shown  # Offered frames are read in place.
    text = text_lines("\n".join([shown_text(each, fields=False) for each in read]), origin)
    controls = [] if is_annotated else [control for each in shown for control in _controls(each)]
    states = [f"{node.id}: {as_json(with_relative_link(node.state, origin))}" for node, _ in nodes if node.state]
    attributes, said = (line for each in shown for line in _attributes(each, not is_annotated)), set(text)
    return {
        "url": within(origin, document.url),
        "title": document.title,
        "text": text,
        "nodes": [node.id if is_inferred else node_line(node, said) for node, is_inferred in nodes],
        "states": states + [f"field {_field(each)}" for each in controls if is_wci_node(each)],
        "fields": [_field(each) for each in controls if not is_wci_node(each)],
        "attributes": [line.replace(f"{origin}/", "/") for line in attributes],
    }


def _nodes(document: Document, is_annotated: bool) -> Iterator[tuple[WciNodeSpec, bool]]:
    """Each shown one, and whether its id is inferred."""
    index, prefix = NodeIndex.of(document), id_prefix(document)
    for node in index.all_specs():
        if not node.hidden and not (is_annotated and is_gesture_node(document, node.id)):
            state = without_gesture_keys(node.state)
            yield replace(node, id=prefix + node.id, state=state), is_annotated and index.is_inferred(node.id)


def _controls(document: Document) -> list[Control]:
    found = document.query_selector_all("input, select, textarea")
    return [each for each in found if isinstance(each, Control) and each.check_visibility()]


def _field(control: Control) -> str:
    state = control_state(control) | ({"disabled": True} if control.is_disabled else {})
    return f"{control.attr('name') or control.id}: {as_json(state)}"


def _attributes(document: Document, with_links: bool) -> list[str]:
    lines = ((each, " ".join(_written(each, with_links))) for each in _SHOWING.flat(document.body or document))
    return [f"{element.local_name} {said}" for element, said in lines if said and element.check_visibility()]


def _written(element: Element, with_links: bool) -> Iterator[str]:
    names = (*_NAMES, "value", "max") if _SHOWING_VALUE.matches(element) else _NAMES
    names += ("href",) if with_links and element.local_name == "a" else ()
    attributes = element.attributes
    for name in sorted(attributes.keys() & names):
        yield f'{name}="{" ".join(attributes[name].split())}"' if attributes[name] else name
