"""Inferring for a page that is to be published, whose dialogs, menus and closed `details` will open later."""

from __future__ import annotations

from msgspec.structs import replace

from wci_sim import limits
from wci_sim.annotator.annotator import Annotator
from wci_sim.annotator.inference import Inference
from wci_sim.annotator.writing import inferences
from wci_sim.dom import Document, Element
from wci_sim.dom.search import EVERY_ELEMENT
from wci_sim.semantics.clickables import sign_of_control
from wci_sim.semantics.kinds import classify, is_aria_hidden

_LAST_PRIORITY = "5"
_HIDING_ATTRIBUTES = ("aria-hidden", "hidden", "inert", "popover")
_SHOWING_STYLE = ";visibility:visible!important;content-visibility:visible!important;interactivity:auto!important"

_Change = tuple[Element, str, str | None]
"""An attribute to set, or to remove."""


def published_inferences(document: Document) -> list[Inference]:
    """In tree order. It opens what is hidden, so the document is of no use afterwards.

    Each node is inferred as it is when it first shows, so that a submenu is no part of its item's name.
    """
    found = {each.element: each for each in inferences(document)}
    elements = EVERY_ELEMENT.flat(document.body) if document.body else []
    for layer in _hidden_layers(elements, found)[: limits.HIDDEN_LAYERS]:
        for element, name, value in layer:
            if element.attr(name) != value:
                element.change_attribute(name, value)
        for each in inferences(document):
            # A message that does not show tells of something that has not happened.
            if each.element not in found and each.role != "status":
                found[each.element] = _ranked_last(each)
    return [found[each] for each in (document.body, *elements) if each in found]


def _hidden_layers(elements: list[Element], shown: dict[Element, Inference]) -> list[list[_Change]]:
    """The changes that bring out the hidden controls and dialogs, the outermost first."""
    on_the_way: set[Element] = set()
    for element in reversed(elements):
        if element in on_the_way or (element not in shown and _is_worth_revealing(element)):
            on_the_way.update(filter(None, (element, element.flat_parent)))
    depths: dict[Element | None, int] = {}
    layers: dict[int, list[_Change]] = {}
    for element in filter(on_the_way.__contains__, elements):
        parent = element.flat_parent
        assert parent is not None
        depth = depths.get(parent, 0)
        if parent.local_name == "details" and parent.attr("open") is None and element is not _summary(parent):
            # After its summary has been read, which is not expanded in the file.
            depth = depths.get(_summary(parent), depth) + 1
            layers.setdefault(depth, []).extend([(parent, "name", None), (parent, "open", "")])
        is_faded = _is_faded(element)
        starts_hiding = _is_shut(element) or (is_faded and not _is_faded(parent))
        depths[element] = depth = depth + starts_hiding
        if starts_hiding or is_faded:
            layers.setdefault(depth, []).extend(_revealing(element))
    return [layers[depth] for depth in sorted(layers)]


def _is_worth_revealing(element: Element) -> bool:
    kind = classify(element)
    if kind is not None and kind.role == "landmark":
        return kind.noun == "dialog"
    # Kept from the keyboard too, it is a trap for robots or the double of another control.
    if element.attr("tabindex") == "-1" and (is_aria_hidden(element) or (kind is not None and kind.action == "fill")):
        return False
    return (kind is not None and kind.action is not None) or sign_of_control(element) is not None


def _summary(details: Element) -> Element | None:
    return details.first_child_named("summary")


def _is_shut(element: Element) -> bool:
    style = element.owner_document.styles.of(element)
    return style.display == "none" or style.values["content-visibility"] == "hidden" or is_aria_hidden(element)


def _is_faded(element: Element) -> bool:
    """Hidden in a way that is inherited."""
    style = element.owner_document.styles.of(element)
    return style.values["visibility"] != "visible" or style.is_inert


def _revealing(element: Element) -> list[_Change]:
    style = (element.attr("style") or "") + _SHOWING_STYLE
    if element.owner_document.styles.of(element).display == "none":
        style += ";display:revert!important"
    changes: list[_Change] = [(element, name, None) for name in _HIDING_ATTRIBUTES]
    return [*changes, (element, "style", style), *([(element, "open", "")] if element.local_name == "dialog" else [])]


def _ranked_last(inference: Inference) -> Inference:
    """An author's node keeps its rank."""
    element = inference.element
    is_inferred = Annotator.on(element.owner_document).is_inferred(inference.id)
    if not is_inferred or element.attr("data-wci-priority") is not None:
        return inference
    return replace(inference, attributes=inference.attributes | {"data-wci-priority": _LAST_PRIORITY})
