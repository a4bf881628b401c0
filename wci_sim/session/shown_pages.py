"""All that a page shows at one moment, and whether a step has changed that."""

import zlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

from msgspec.structs import replace

from wci_sim.dom import Control, Document, Element, Node, ParentNode
from wci_sim.dom.navigation import BrowsingContext
from wci_sim.dom.observers import LiveState, Observer
from wci_sim.forks import Fork
from wci_sim.session.outcomes import as_json, with_relative_link, within
from wci_sim.session.page import PageSource
from wci_sim.session.shown_attributes import shown_attributes
from wci_sim.spec.drafts import DraftSource
from wci_sim.spec.frames import id_prefix, offers_frames
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.live_state import control_state
from wci_sim.spec.roster import is_wci_node
from wci_sim.spec.wire import State, WciNodeSpec

_OF_FIELDS = (LiveState.VALUE, LiveState.CHECKED)
_NOWHERE = BrowsingContext()
_NOTHING = Observer()


class _Field(NamedTuple):
    name: str
    state: State
    is_node: bool

    def __str__(self) -> str:
        return f"{self.name}: {as_json(self.state)}"


class ShownPage(NamedTuple):
    """Quick to take, since it holds what the document's caches hold. `describe` does the rest."""

    url: str
    title: str
    marked_text: str
    nodes: list[WciNodeSpec]
    inferred_ids: frozenset[str]
    fields: list[_Field]
    """The shown controls, unless the annotator keeps their values in the nodes' states."""
    attributes: list[str]

    @classmethod
    def of(cls, document: Document, *, is_annotated: bool) -> Self:
        from wci_sim.distiller.outline import marked_text

        page = cls._without_frames(document, is_annotated)._replace(marked_text=marked_text(document, fields=False))
        for inner in filter(_is_shown, document.documents()[1:]):
            part, prefix = cls._without_frames(inner, is_annotated), id_prefix(inner)
            text = "" if offers_frames(document) else marked_text(inner, fields=False)  # Else it is read in place.
            page = page._replace(
                marked_text=page.marked_text + text,
                nodes=page.nodes + [replace(node, id=prefix + node.id) for node in part.nodes],
                inferred_ids=page.inferred_ids | {prefix + name for name in part.inferred_ids},
                fields=page.fields + part.fields,
                attributes=page.attributes + part.attributes,
            )
        return page

    @classmethod
    def _without_frames(cls, document: Document, is_annotated: bool) -> Self:
        if (source := DraftSource.on(document)) is not None:
            source.write_out()
        index = NodeIndex.of(document)
        nodes = index.all_specs()
        inferred = frozenset(filter(index.inferred_ids.__contains__, index.ids.values()) if is_annotated else ())
        controls = () if is_annotated else document.query_selector_all("input, select, textarea")
        fields = [_field(each) for each in controls if isinstance(each, Control) and each.check_visibility()]
        attributes = shown_attributes(document, with_links=not is_annotated)
        return cls(document.url, document.title, "", nodes, inferred, fields, attributes)

    @property
    def size(self) -> int:
        """About how many bytes it holds."""
        return len(self.marked_text) + 100 * (len(self.fields) + len(self.attributes)) + 50 * len(self.nodes)

    def describe(self, origin: str) -> dict[str, Any]:
        from wci_sim.distiller.outline import as_shown_text

        lines = as_shown_text(self.marked_text).replace(f"{origin}/", "/").split("\n")
        text = [line for each in lines if (line := " ".join(each.split()))]
        nodes, said = [node for node in self.nodes if not node.hidden], set(text)
        states = [f"{node.id}: {as_json(with_relative_link(node.state, origin))}" for node in nodes if node.state]
        return {
            "url": within(origin, self.url),
            "title": self.title,
            "text": text,
            # How an inferred node is worded is the annotator's affair, and may change from release to release.
            "nodes": [node.id if node.id in self.inferred_ids else _line_for(node, said) for node in nodes],
            "states": states + [f"field {field}" for field in self.fields if field.is_node],
            "fields": [str(field) for field in self.fields if not field.is_node],
            "attributes": [line.replace(f"{origin}/", "/") for line in self.attributes],
        }


class UnreadPage(NamedTuple):
    """A page as it was loaded, which is read only if someone asks for the trace."""

    source: PageSource
    is_compressed: bool = False

    def compressed(self) -> "UnreadPage":
        return UnreadPage(self._with_body(partial(zlib.compress, level=1)), is_compressed=True)

    def describe(self, origin: str) -> dict[str, Any]:
        source = self._with_body(zlib.decompress) if self.is_compressed else self.source
        return ShownPage.of(source.open(), is_annotated=source.annotates).describe(origin)

    def _with_body(self, change: Callable[[bytes], bytes]) -> PageSource:
        response = self.source.response
        return self.source._replace(response=replace(response, body=change(response.body)))


class ForkedPage(NamedTuple):
    """A page that a step has changed, kept as a fork of it, which is read only if someone asks for the trace."""

    document: Document
    size: int
    """About how many bytes it keeps alive."""

    @classmethod
    def of(cls, document: Document, *, shares_tree: bool) -> Self:
        """For a page without scripts, sheets or frames. With `shares_tree`, an earlier fork was charged for that."""
        replaced: list[tuple[object, object]] = [(document.secrets,) * 2, (document.browsing_context, _NOWHERE)]
        index = NodeIndex.of(document)
        index.refresh()
        if not (index.has_generated_ids or index.inferred_ids):  # A reader can make it again from the page alone.
            replaced.append((index, _NOTHING))
        fork = Fork(replaced)
        twin = fork.twin(document)
        fork.fill()
        return cls(twin, fork.size if shares_tree else fork.size + document.parsed_bytes)

    def describe(self, origin: str) -> dict[str, Any]:
        return ShownPage.of(self.document, is_annotated=False).describe(origin)


def _is_shown(framed: Document) -> bool:
    frame = framed.frame_element
    return frame is None or (frame.owner_document.styles.obstacle(frame) is None and _is_shown(frame.owner_document))


def _field(control: Control) -> _Field:
    state = control_state(control) | ({"disabled": True} if control.is_disabled else {})
    return _Field(control.attr("name") or control.id, state, is_wci_node(control))


def _line_for(node: WciNodeSpec, text: set[str]) -> str:
    options, desc = node.options and as_json(node.options), " ".join(node.desc.split())
    facts = (node.role, node.action, node.required and "required", node.precondition, options)
    line = f"{node.id} ({', '.join(fact for fact in facts if fact)})"
    return f"{line}: {desc}" if desc and desc not in text else line


class PageWatch(Observer):
    """Notes whether a page may show something else than it did."""

    is_forked = _watches_styles = False

    def __init__(self, document: Document) -> None:
        self.document = document
        self.clear()
        document.observe(self)

    def watch_styles(self) -> None:
        """A change of style is reported only for the elements that have been asked about."""
        if not self._watches_styles:
            self._watches_styles = True
            for element in self.document.styles.touched():
                self.document.styles.of(element)

    def clear(self) -> None:
        self._url = self.document.url
        self.has_changed = False
        self.has_other_states = False
        """Apart from `has_changed`, since an action's result tells of these."""

    @property
    def shows_something_else(self) -> bool:
        if not self.document.ignores_sheets:
            self.document.styles.refresh()
        return self.has_changed or self.document.has_frames or self.document.url != self._url

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        if name == "data-wci-state":
            self.has_other_states = True
        elif old != element.attr(name):
            self.has_changed = True

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        self.has_changed = True

    def text_changed(self, node: Node, change: object) -> None:
        self.has_changed = True

    def style_changed(self, element: Element) -> None:
        self.has_changed = True

    def state_changed(self, element: Element, state: LiveState) -> None:
        if state is LiveState.TOP_LAYER or (state in _OF_FIELDS and not is_wci_node(element)):
            self.has_changed = True
