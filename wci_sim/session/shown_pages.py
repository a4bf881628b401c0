"""All that a page shows at one moment, and whether a step has changed that."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from msgspec.structs import replace

from wci_sim.dom import Document, Element, Node, ParentNode, parse_html
from wci_sim.dom.navigation import BrowsingContext
from wci_sim.dom.observers import LiveState, Observer
from wci_sim.errors import LimitError
from wci_sim.forks import Fork
from wci_sim.masking import Secrets
from wci_sim.session.outcomes import as_json, with_relative_link, within
from wci_sim.session.page import PageSource
from wci_sim.session.shown_elements import boxless_lines, digest, element_lines
from wci_sim.session.steps import VERSION
from wci_sim.spec.frames import id_prefix, offers_frames
from wci_sim.spec.index import AuthoredNodes, NodeIndex
from wci_sim.spec.roster import is_wci_node
from wci_sim.spec.wire import WciNodeSpec

if TYPE_CHECKING:
    from wci_sim.reading import Block, Reading

_OF_FIELDS = (LiveState.VALUE, LiveState.CHECKED)
_NOWHERE = BrowsingContext()
_NOTHING = Observer()


class _ShownDocument(NamedTuple):
    body: "Block | None"
    nodes: list[WciNodeSpec]
    """The author's own."""
    boxless: list[str]
    is_read_in_place: bool
    """Whether it is a frame's, and its text is part of the page's."""


class ShownPage(NamedTuple):
    """Facts of the DOM, and nothing that is inferred from it. It shares the page's reading until it is described."""

    url: str
    title: str
    documents: list[_ShownDocument]
    is_annotated: bool
    secrets: Secrets
    size: int
    """About how many bytes it holds that no earlier one does."""
    limit: str = ""
    """Why the page was read without its style sheets."""
    digest: str = ""
    """Of the markup of one that could not be read at all."""

    @classmethod
    def of(cls, document: Document, *, is_annotated: bool, without: Sequence[str] = ()) -> Self:
        """`without` holds selectors for regions to leave out."""
        try:
            return cls._with_frames(document, is_annotated, without)
        except LimitError as error:
            return cls.past_limit(parse_html(document.serialize(), url=document.url), error)

    @classmethod
    def past_limit(cls, copy: Document, error: LimitError) -> Self:
        """What can still be compared of a page whose styles cannot be worked out."""
        copy.ignores_sheets = True
        try:
            return cls._with_frames(copy, is_annotated=False)._replace(limit=str(error))
        except LimitError:
            return cls(copy.url, copy.title, [], False, copy.secrets, 0, str(error), digest(copy.serialize().encode()))

    @classmethod
    def _with_frames(cls, document: Document, is_annotated: bool, without: Sequence[str] = ()) -> Self:
        from wci_sim.reading import Reading

        documents, size, is_in_place = [], 0, offers_frames(document) and not without
        for each in (document, *filter(is_shown, document.documents()[1:])):
            regions = _regions_in(each, without)
            reading, nodes = (
                _read_without(each, regions) if without else (Reading.of(each), NodeIndex.of(each).authored_specs())
            )
            if prefix := id_prefix(each):
                nodes = [replace(node, id=prefix + node.id) for node in nodes]
            boxless = list(boxless_lines(each, regions))
            documents.append(_ShownDocument(reading.body, nodes, boxless, each is not document and is_in_place))
            size += reading.take_growth() + 50 * len(nodes) + sum(map(len, boxless))
        return cls(document.url, document.title, documents, is_annotated, document.secrets, size)

    def describe(self, origin: str) -> dict[str, Any]:
        from wci_sim.distiller.outline import PAGES_OWN_TEXT, printed_text

        bodies = [each.body for each in self.documents if each.body is not None and not each.is_read_in_place]
        text = text_lines("\n".join([printed_text(body, PAGES_OWN_TEXT, self.secrets) for body in bodies]), origin)
        nodes, said = [node for each in self.documents for node in each.nodes], set(text)
        with_states = (node for node in nodes if node.state and (self.is_annotated or not node.hidden))
        states = [f"{node.id}: {as_json(with_relative_link(node.state, origin))}" for node in with_states]
        elements = [self.digest] if self.digest else []
        for block in self._shown_blocks():
            attr, control = block.attr, block.control
            if control and control.held and not self.is_annotated and (attr("data-wci-id") or attr("data-wci-role")):
                # Results tell of these, so they stand with the states.
                states.append(f"field {attr('name') or attr('id') or ''}: {as_json(control.held)}")
                control = control._replace(held={})
            elements += element_lines(block.tag, attr, control)
        elements += [line for each in self.documents for line in each.boxless]
        return {
            "format": VERSION,
            "url": within(origin, self.url),
            "title": self.title,
            "text": text,
            "nodes": [node_line(node, said) for node in nodes if not node.hidden],
            "states": states,
            "elements": [line.replace(f"{origin}/", "/") for line in elements],
            "limits": [self.limit] if self.limit else [],
        }

    def _shown_blocks(self) -> Iterator["Block"]:
        """With the hidden controls that stand in their labels."""
        from wci_sim.reading import blocks_in

        for block in blocks_in([each.body for each in self.documents if each.body is not None]):
            if (block.style.has_box and block.style.is_visible) or (block.control and not block.style.is_rendered):
                yield block


class UnreadPage(NamedTuple):
    """A page as it was loaded, which is read only if someone asks for the trace."""

    source: PageSource
    is_compressed: bool = False

    def compressed(self) -> "UnreadPage":
        return UnreadPage(self._with_body(partial(zlib.compress, level=1)), is_compressed=True)

    def describe(self, origin: str) -> dict[str, Any]:
        source = self._with_body(zlib.decompress) if self.is_compressed else self.source
        try:
            page = ShownPage.of(source.open(), is_annotated=source.annotates)
        except LimitError as error:
            page = ShownPage.past_limit(source._replace(annotates=False, sheets=None).open(), error)
        return page.describe(origin)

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
        index = AuthoredNodes.of(document)
        index.refresh()
        if not (index.has_generated_ids or index.annotator):  # A reader can make it again from the page alone.
            replaced.append((index, _NOTHING))
        fork = Fork(replaced)
        twin = fork.twin(document)
        fork.fill()
        return cls(twin, fork.size if shares_tree else fork.size + document.parsed_bytes)

    def describe(self, origin: str) -> dict[str, Any]:
        return ShownPage.of(self.document, is_annotated=False).describe(origin)


def _regions_in(document: Document, selectors: Sequence[str]) -> set[Element]:
    if not selectors:
        return set()
    from wci_sim.semantics.piercing import select

    return set(select(document, ",".join(selectors)))


def _read_without(document: Document, regions: set[Element]) -> "tuple[Reading, list[WciNodeSpec]]":
    from wci_sim.reading.regions import ReadingWithout

    authored = AuthoredNodes.of(document)
    authored.refresh()
    kept = [key for key in authored.ids if regions.isdisjoint(document.element_for(key).flat_lineage())]
    return ReadingWithout(document, regions), authored.specs(kept)


def is_shown(framed: Document) -> bool:
    frame = framed.frame_element
    return frame is None or (frame.owner_document.styles.obstacle(frame) is None and is_shown(frame.owner_document))


def text_lines(text: str, origin: str) -> list[str]:
    return [line for each in text.replace(f"{origin}/", "/").split("\n") if (line := " ".join(each.split()))]


def node_line(node: WciNodeSpec, text: set[str]) -> str:
    options, desc = node.options and as_json(node.options), " ".join(node.desc.split())
    facts = (node.role, node.action, node.required and "required", node.precondition, options)
    line = f"{node.id} ({', '.join(fact for fact in facts if fact)})"
    return f"{line}: {desc}" if desc and desc not in text else line


class PageWatch(Observer):
    """Notes whether a page may show something else than it did."""

    is_forked = _watches_styles = False

    def __init__(self, document: Document, *, is_annotated: bool) -> None:
        self.document = document
        self.results_tell_states = not is_annotated
        """Whether an action that only changes nodes' states needs no page."""
        self.clear()
        document.observe(self)

    def watch_styles(self) -> None:
        """A change of style is reported only once the styles have been worked out."""
        if not self._watches_styles:
            self._watches_styles = True
            try:
                self.document.styles.declared()
            except LimitError:
                self.has_changed = True

    def clear(self) -> None:
        self._url = self.document.url
        self.has_changed = False
        self.has_other_states = False
        """Apart from `has_changed`, since an action's result tells of these."""

    @property
    def shows_something_else(self) -> bool:
        """Frames are not watched, so they always may."""
        return self.shows_something_else_itself or self.document.has_frames

    @property
    def shows_something_else_itself(self) -> bool:
        try:
            if not self.document.ignores_sheets:
                self.document.styles.refresh()
        except LimitError:
            return True
        return self.has_changed or self.document.url != self._url

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        if name == "data-wci-state" and self.results_tell_states:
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
        if state is LiveState.TOP_LAYER or state in _OF_FIELDS:
            self.has_changed |= not (state in _OF_FIELDS and self.results_tell_states and is_wci_node(element))
