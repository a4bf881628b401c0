"""The part of a document that makes nodes: from the native tree on first use, from markup, or from nothing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, Self, cast

from wci_sim.dom import memory, native
from wci_sim.dom.change_index import ChangeIndex
from wci_sim.dom.element import Element
from wci_sim.dom.forms.buttons import ButtonElement
from wci_sim.dom.forms.form import FormElement
from wci_sim.dom.forms.grouping import FieldSetElement, LabelElement, ObjectElement, OutputElement
from wci_sim.dom.forms.input import InputElement
from wci_sim.dom.forms.select import OptGroupElement, OptionElement, SelectElement
from wci_sim.dom.forms.textarea import TextAreaElement
from wci_sim.dom.frames import FrameElement
from wci_sim.dom.interactive import (
    AnchorElement,
    BaseElement,
    DetailsElement,
    DialogElement,
    SummaryElement,
    TemplateElement,
    TitleElement,
)
from wci_sim.dom.node import (
    RESHAPED,
    Comment,
    DocumentType,
    Node,
    ProcessingInstruction,
    Text,
)
from wci_sim.dom.parent import DocumentFragment, ParentNode
from wci_sim.dom.shadow import SlotElement
from wci_sim.dom.text import ascii_lower, well_formed
from wci_sim.dom.walks import ElementKey, flat_children, frontier, inclusive_descendant_nodes
from wci_sim.errors import DomError
from wci_sim.forks import Cache, Fork, Shallow, Shared

if TYPE_CHECKING:
    from wci_sim.dom.document import Document

_HTML_CLASSES: dict[str, type[Element]] = {
    "a": AnchorElement,
    "area": AnchorElement,
    "base": BaseElement,
    "button": ButtonElement,
    "details": DetailsElement,
    "dialog": DialogElement,
    "fieldset": FieldSetElement,
    "form": FormElement,
    "frame": FrameElement,
    "iframe": FrameElement,
    "input": InputElement,
    "label": LabelElement,
    "object": ObjectElement,
    "optgroup": OptGroupElement,
    "option": OptionElement,
    "output": OutputElement,
    "select": SelectElement,
    "slot": SlotElement,
    "summary": SummaryElement,
    "template": TemplateElement,
    "textarea": TextAreaElement,
    "title": TitleElement,
}
_NO_ATTRIBUTES = (_EMPTY := dict[str, str](), _EMPTY.get)
_ELEMENT_NAME = re.compile(r"[A-Za-z][^ \t\n\f\r\0/>]*|(?:[:_]|[^\0-\x7f])(?:[-.:\w]|[^\0-\x7f])*+")
_USUAL_FIELDS = """_document local_name attr key _source _attributes _parent _index_hint _children _parsed_children
    _drift _has_own_state _listeners _forms _place_aware_below _made_subtree _first_children namespace_uri is_html"""


def _reserve_fields() -> None:
    """CPython keeps inline only the fields that a class's first objects had. Any other costs each element a dict."""
    for kind in {Element, *_HTML_CLASSES.values()}:
        first = object.__new__(cast("type[object]", kind))
        for name in _USUAL_FIELDS.split():
            setattr(first, name, None)


_reserve_fields()


def _checked_name(name: str) -> str:
    if not _ELEMENT_NAME.fullmatch(name):
        raise DomError("InvalidCharacterError", f"{name!r} is not a valid element name")
    return well_formed(name)


class Reader(Protocol):
    """An element's attributes."""

    @property
    def attr(self) -> Callable[[str], str | None]:
        """The value of an attribute, whose name must be in its stored case, or None."""


class NodeFactory(ParentNode):
    _page: Shared[native.Source | None]
    _made: Cache[dict[object, Node]]
    """The Python node of each native node that has one."""
    _stateful: Cache[list[Node]]
    """Those of them that a fork copies. Any other it makes when needed, from its source and the next two tables."""
    _drifts: Cache[dict[object, int]]
    _rewritten: Cache[dict[Any, dict[str, str]]]
    """The attributes of each parsed element on which one has been changed."""
    _displaced: Shallow[dict[native.NativeElement, None]]
    """The parsed elements that have ever been taken from their parents."""
    _flat_frontiers: Cache[dict[int, tuple[object, list[Element]]]]
    _made_names: Shallow[set[str]]
    """Every tag and attribute that has been given to an element since parsing, also in lower case. `*` is any tag."""
    _change_index: Cache[ChangeIndex | None] = None
    _fragment_parser: Callable[[Document, str, Element], list[Node]] | None = None
    """Set when the page came from the second parser."""

    def __init__(self, page: native.Source | None) -> None:
        self._document = cast("Document", self)
        self._page = page
        self._source = None if page is None else page.root
        self._made, self._stateful, self._drifts, self._rewritten = {}, [], {}, {}
        self._displaced, self._flat_frontiers, self._made_names, self._parent = {}, {}, {"*"}, None
        if page is not None:
            memory.track(self)

    def make_twin(self, fork: Fork) -> Self:
        # These come ahead of all other state, which may point to nodes that the twin must make.
        twin = fork.blank(self)
        if self._page is not None:
            memory.track(twin)
        twin._document, twin._stateful, twin._made = cast("Document", twin), [], {}
        for node in self._stateful:
            if node._document is self and node is not self:
                if type(source := node._source) is native.NativeElement and source not in self._displaced:
                    node.__dict__.pop("_parent", None)  # Both sides find it again, if they ever need it.
                copy = twin._made[source] = fork.blank(node)
                twin._stateful.append(copy)
        twin._drifts, twin._rewritten = fork.copy(self._drifts), fork.copy(self._rewritten)
        return twin

    @property
    def parsed_bytes(self) -> int:
        """About how much memory the page takes as it was parsed. Its forks share that."""
        return 0 if self._page is None else self._page.memory

    @property
    def _is_reshaped(self) -> bool:
        return self._page is None or self._drift == RESHAPED

    def _changes(self) -> ChangeIndex:
        if self._change_index is None:
            self._change_index = ChangeIndex(self._document)
        return self._change_index

    def _flat_frontier(self, root: Node, tolerated_drift: int) -> list[Element]:
        """Remembered, as a view asks several things of the same page."""
        stamp, known = (root, self._document.version), self._flat_frontiers.get(tolerated_drift)
        if known is None or known[0] != stamp:
            known = self._flat_frontiers[tolerated_drift] = stamp, list(frontier(root, tolerated_drift, flat_children))
        return known[1]

    def _affordable_walk(self) -> int:
        """How many elements can be tested in Python in the time that a search of the whole page takes."""
        return 64 if self._page is None else 64 + self._page.size // 16

    def create_element(self, name: str) -> Element:
        if name.isascii() and name.isalpha():
            return self._make_element(name.lower(), native.HTML, {})
        return self._make_element(_checked_name(ascii_lower(name)), native.HTML, {})

    def create_element_ns(self, namespace: str, name: str) -> Element:
        prefix, _, local_name = name.rpartition(":") if namespace else ("", "", name)
        element = self._make_element(_checked_name(local_name), namespace, {})
        if prefix:
            element.prefix = _checked_name(prefix)
        return element

    def assemble_element(self, name: str, namespace: str, attributes: dict[str, str], children: list[Node]) -> Element:
        """An element as if from markup, with no checks and no word to observers. The children must be new."""
        element = self._make_element(name, namespace, attributes)
        element._adopt_parsed(children)
        return element

    def create_text_node(self, data: str) -> Text:
        return Text(self._document, well_formed(data))

    def create_comment(self, data: str) -> Comment:
        return Comment(self._document, well_formed(data))

    def create_document_fragment(self) -> DocumentFragment:
        return DocumentFragment(self._document)

    def parse_fragment(self, markup: str, context: Element | None = None) -> DocumentFragment:
        """The nodes of `markup`, parsed as the content of `context` (by default, of a body)."""
        context, markup = context or self.create_element("body"), well_formed(markup)
        fragment = self.create_document_fragment()
        if self._fragment_parser is not None:
            fragment._adopt_parsed(self._fragment_parser(self._document, markup, context))
        else:
            self._copy_children(native.parse_fragment(markup, context.local_name, context.namespace_uri), fragment)
        return fragment

    def element_for(self, key: ElementKey) -> Element:
        """The element whose `key` this is."""
        return self._made.get(key) or (key if isinstance(key, Element) else self.make_parsed(key))  # type: ignore[return-value, arg-type]

    def elements_for(self, keys: Iterable[ElementKey]) -> list[Element]:
        """`element_for` for each."""
        made, make, parsed = self._made.get, self.make_parsed, native.NativeElement
        return [made(key) or (make(key) if type(key) is parsed else key) for key in keys]  # type: ignore[misc]

    def make_parsed(self, source: native.NativeElement) -> Element:
        tag = source.tag
        if source.namespace is native.HTML_NAMESPACE:
            element = _HTML_CLASSES.get(tag, Element)(self._document, tag, source.attr)
        else:
            element = self._make_foreign(tag, native.namespace_of(source), source.attr)
        element.key = element._source = source
        self._made[source] = element
        if source in self._drifts:
            element._drift = self._drifts[source]
            if source in self._rewritten:
                element._attributes = self._rewritten[source]
                element.attr = element._attributes.get
        return element

    def parent_for(self, source: native.NativeNode) -> ParentNode:
        return self.element_for(source) if type(source) is native.NativeElement else self

    def reader(self, key: ElementKey) -> Reader:
        """What gives the element's attributes as they are now, without making the element. Do not keep it."""
        return self.element_for(key) if key in self._rewritten else key  # type: ignore[return-value]

    def readers(self, keys: Sequence[ElementKey]) -> Sequence[Reader]:
        """`reader` for each."""
        rewritten = self._rewritten
        return [self.element_for(key) if key in rewritten else key for key in keys] if rewritten else keys  # type: ignore[return-value, misc]

    def node_for(self, source: native.NativeNode) -> Node:
        node = self._made.get(source)
        if node is None:
            if type(source) is native.NativeElement:
                return self.make_parsed(source)
            node = self._made[source] = self._make_leaf(source)
            node._source = source
            node._parent = self.parent_for(source.parent)  # type: ignore[arg-type]
        return node

    def _make_leaf(self, source: native.NativeNode) -> Node:
        document = self._document
        match source:
            case native.Text() | native.CData():
                return Text(document, source.data)
            case native.Doctype():
                return DocumentType(document, source.name, source.public_id or "", source.system_id or "")
            case native.ProcessingInstruction():
                return ProcessingInstruction(document, source.data, source.target)
        return Comment(document, cast("native.Comment", source).data)

    def _make_element(self, name: str, namespace: str, attributes: dict[str, str]) -> Element:
        attributes, attr = (attributes, attributes.get) if attributes else _NO_ATTRIBUTES
        if namespace == native.HTML:
            element = _HTML_CLASSES.get(name, Element)(self._document, name, attr)
        else:
            element = self._make_foreign(name, namespace, attr)
        element._attributes, element._parent = attributes, None
        if name not in self._made_names or not self._made_names.issuperset(attributes):
            self._note_names(name, *attributes)
        return element

    def _note_names(self, *names: str) -> None:
        self._made_names.update(names, map(str.lower, names))

    def _make_foreign(self, name: str, namespace: str, attr: Callable[[str], str | None]) -> Element:
        kind = AnchorElement if (namespace, name) == (native.SVG, "a") else Element
        element = kind(self._document, name, attr)
        element.namespace_uri, element.is_html = namespace, False
        return element

    def _copy_children(self, source: native.NativeNode, parent: ParentNode) -> None:
        """Give `parent` Python copies of everything below `source`, which need not be part of the page."""
        pending: list[tuple[native.NativeNode, Any]] = [(source, parent)]
        while pending:
            source, parent = pending.pop()
            children: list[Node] = []
            for child in native.content_of(source) or source:
                if type(child) is native.NativeElement:
                    copy = self._make_element(child.tag, native.namespace_of(child), native.attributes_of(child))
                    children.append(copy)
                    pending.append((child, copy._markup_parent()))
                else:
                    children.append(self._make_leaf(child))
            parent._adopt_parsed(children)

    def _adopt(self, root: Node) -> None:
        """Make a subtree from another document this one's, cutting it loose from that document's source."""
        for node in list(inclusive_descendant_nodes(root)):
            node._parent = node._parent  # while the source can still tell
            if isinstance(node, Element):
                self._note_names(node.local_name, *node._attribute_map())
                node.key = node
            if isinstance(node, ParentNode):
                node._own_children()
            if node.shadow is not None:
                self._document.has_shadow_trees, node.shadow._indexes = True, {}
                self._adopt(node.shadow)
            node._document, node._source = self._document, None
            self._document.heard_types.update(node._listeners)
