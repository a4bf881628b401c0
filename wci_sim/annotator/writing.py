"""Writing what has been inferred into a document, as `data-wci-*` attributes."""

from __future__ import annotations

from collections.abc import Iterator

import msgspec

from wci_sim.annotator.annotator import Annotator
from wci_sim.annotator.inference import Inference
from wci_sim.annotator.node_list import lacking
from wci_sim.dom import Document, Element, ElementKey, Search
from wci_sim.errors import UsageError
from wci_sim.spec.wire import DEFAULT_PRIORITY, WciNodeSpec

_NAMED = Search("[data-wci-id]")


def annotate(document: Document) -> list[Inference]:
    """Add `data-wci-*` attributes where the author wrote none, and return what was inferred, in tree order."""
    if not isinstance(document, Document):
        raise UsageError(f"only a document can be annotated, not {type(document).__name__}: use parse_html")
    marks = Annotator.on(document).marks
    _erase(document, marks.written)
    marks.written = {}
    found = inferences(document)
    marks.written = {each.element.key: each.attributes for each in found}
    for inference in found:
        for name, text in inference.attributes.items():
            inference.element.change_attribute(name, text)
    return found


def keep_annotated(document: Document) -> None:
    """Annotate the document, or bring the attributes that `annotate` wrote up to date."""
    annotate(document)


def inferences(document: Document) -> list[Inference]:
    """What `annotate` would write."""
    annotator, found = Annotator.on(document), []
    for key, node, inferred, qualifier in annotator.inferences():
        element, (spec,) = document.element_for(key), annotator.specs([key])
        if attributes := dict(_attributes(element, inferred, is_authored=not annotator.is_inferred(spec.id))):
            evidence = [node.kind.evidence]
            evidence += [f"name from {node.source}"] if node.source else []
            evidence += [f"near {text}" for text in qualifier.contexts] if qualifier else []
            facts = spec.id, spec.role, spec.desc, spec.action
            found.append(Inference(element, *facts, attributes, node.confidence, evidence))
    return found


def _attributes(element: Element, inferred: WciNodeSpec, *, is_authored: bool) -> Iterator[tuple[str, str]]:
    names = lacking(element.attr, inferred, is_authored=is_authored)
    # An id that the reader makes up depends on the description, so it is written down: a policy may name it.
    if names and element.attr("data-wci-id") is None and not (is_authored and element.id):
        yield "data-wci-id", inferred.id
    for name in names:
        value = getattr(inferred, name)
        if value and element.attr(f"data-wci-{name}") is None and (name, value) != ("priority", DEFAULT_PRIORITY):
            yield f"data-wci-{name}", value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _erase(document: Document, written: dict[ElementKey, dict[str, str]]) -> None:
    """What someone has changed since is theirs, but for the state of an inferred node."""
    # A script that clones an element, or writes back its `innerHTML`, copies the attributes too.
    by_mark = {(each.get("data-wci-id"), each.get("data-wci-desc")): each for each in written.values()}
    marks = ((each, (each.attr("data-wci-id"), each.attr("data-wci-desc"))) for each in _NAMED.flat(document))
    copies = {each: by_mark[mark] for each, mark in marks if mark in by_mark} if written else {}
    for element, attributes in (
        copies | dict(zip(document.elements_for(written), written.values(), strict=True))
    ).items():
        for name, text in attributes.items():
            if element.attr(name) == text:
                element.remove_attribute(name)
        if "data-wci-id" in attributes and "data-wci-role" in attributes:
            element.remove_attribute("data-wci-state")
