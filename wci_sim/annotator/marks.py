"""The annotations that a page has of its own. They win over what is inferred."""

from __future__ import annotations

from collections.abc import Iterable

from wci_sim.dom import Document, Element, ElementKey, Search
from wci_sim.forks import Forkable, Shallow, Shared
from wci_sim.reading.routes import ANNOTATIONS
from wci_sim.spec.index import AuthoredNodes

_MARKED = Search(",".join(f"[{name}]" for name in sorted(ANNOTATIONS)))
_IDENTITY = frozenset(("data-wci-id", "data-wci-role"))


class Marks(Forkable):
    elements: Shallow[dict[ElementKey, bool]]
    """Those that have any, each with whether its state is the author's, as it is if it came with one."""
    nodes: Shallow[dict[ElementKey, str]]
    """The ids of those that are nodes."""
    names: Shared[frozenset[str]] = frozenset()
    """Their ids and scopes."""
    written: Shallow[dict[ElementKey, dict[str, str]]]
    """What `annotate` has written, which is no mark of the author's."""
    is_dirty = True

    def __init__(self) -> None:
        self.elements, self.nodes, self.written = {}, {}, {}

    def attribute_changed(self, element: Element, name: str) -> None:
        if element.key in self.elements:
            self.is_dirty |= name == "id" or (name in ANNOTATIONS and name != "data-wci-state")
        elif name in ANNOTATIONS:
            self.is_dirty = True

    def refresh(self, authored: AuthoredNodes, trees: Iterable[Element]) -> bool:
        """False if neither an annotation nor any of these changed trees can have made a difference."""
        if not (self.is_dirty or any(self.elements or _MARKED.flat_inclusive(root) for root in trees)):
            return False
        document, earlier, self.is_dirty = authored.document, self.elements, False
        keys = [key for key in _MARKED.flat_keys(document) if key not in self.written or self._has_own(document, key)]
        if not (keys or earlier):
            return False
        readers = document.readers(keys)
        self.elements = {
            key: earlier.get(key, each.attr("data-wci-state") is not None)
            for key, each in zip(keys, readers, strict=True)
        }
        self.nodes, scopes = authored.ids, [each.attr("data-wci-scope") for each in readers]
        if written := self.written:
            self.nodes = {key: name for key, name in self.nodes.items() if not written.get(key, {}).keys() >= _IDENTITY}
            scopes = [
                name for key, name in zip(keys, scopes, strict=True) if "data-wci-scope" not in written.get(key, ())
            ]
        self.names = frozenset(filter(None, (*self.nodes.values(), *scopes)))
        return True

    def _has_own(self, document: Document, key: ElementKey) -> bool:
        attr, written = document.reader(key).attr, self.written[key]
        return any(attr(name) not in (None, written.get(name)) for name in ANNOTATIONS if name != "data-wci-state")
