"""Reading a page as a person does, into marked text. Each element's text is made from its children's alone."""

import re
from collections.abc import Iterator, Mapping

from wci_sim.distiller.outline import blocks, nodes
from wci_sim.distiller.outline.marks import A_NODE, BREAK, END, HANDLE, IMAGE, IMAGE_END, NODE, NOTICE, SPACE, bare
from wci_sim.dom import Document, Element, FrameElement, LabelElement, Search
from wci_sim.dom.css.computed import Style
from wci_sim.spec.annotations import read_flag
from wci_sim.spec.drafts import Draft, DraftSource
from wci_sim.spec.frames import not_loaded_notice
from wci_sim.spec.handles import Handles
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.wire import WciNodeSpec

_FIELDS = frozenset(("input", "select", "textarea"))
_ONLY_READ = ("display", "status")
_WITHHELD = Search("[data-wci-hidden]")
_WORDS = re.compile(r"\w+")

Parts = Iterator[str | Element]


class TextReader:
    """Reads a document's shown text, with its blocks, lists and tables."""

    def __init__(self, document: Document, *, with_fields: bool = True) -> None:
        self.document = document
        self._style_of = document.styles.of
        self._with_fields = with_fields

    def read(self, root: Element) -> str:
        """The marked text of an element. It keeps a stack, since trees can be very deep."""
        style_of, finish = self._style_of, self._finish
        element, style = root, style_of(root)
        parts, texts = self._open(root, style), []
        outer: list[tuple[Element, Style, Parts, list[str]]] = []
        while True:
            for part in parts:
                if isinstance(part, str):
                    texts.append(part)
                elif (inner := style_of(part)).is_rendered:
                    outer.append((element, style, parts, texts))
                    element, style, parts, texts = part, inner, self._open(part, inner), []
                    break
            else:
                text = finish(element, style, "".join(texts))
                if not outer:
                    return text
                element, style, parts, texts = outer.pop()
                texts.append(text)

    def _open(self, element: Element, style: Style) -> Parts:
        if not style.shows_children or element.local_name in _FIELDS:
            return iter(())
        parts = element.flat_parts()
        if not style.shows_text:
            return (part for part in parts if not isinstance(part, str))
        if style.white_space != "collapse":
            return (_preserved(part, style) if isinstance(part, str) else part for part in parts)
        return iter(parts)

    def _finish(self, element: Element, style: Style, text: str) -> str:
        tag = element.local_name
        if not text and style.is_visible:
            text = self._in_place_of_content(element, tag)
        text = self._with_node(element, text)
        if (shape := blocks.BY_ROLE.get(element.attr("role")) or blocks.BY_TAG.get(tag)) is not None:
            return shape(element, text)
        if style.is_block:
            return f"{BREAK}{text}{BREAK}"
        return f" {text} " if style.display.startswith("inline-") else text

    def _in_place_of_content(self, element: Element, tag: str) -> str:
        if tag == "br":
            return BREAK
        if type(element) is FrameElement:
            return f"{BREAK}{self._read_frame(element)}{BREAK}"
        return f" {nodes.shown_value(element)} " if tag in _FIELDS and self._with_fields else ""

    def _read_frame(self, frame: FrameElement) -> str:
        if frame.failure:
            return NOTICE + not_loaded_notice(frame)
        content = frame.content_document
        start = (content.styles.modal or content.body) if content else None
        return "" if start is None else self.for_document(start.owner_document).read(start)

    def for_document(self, document: Document) -> "TextReader":
        """One that reads another page in the same way."""
        return TextReader(document, with_fields=self._with_fields)

    def _with_node(self, element: Element, text: str) -> str:
        return text


class OutlineReader(TextReader):
    """Also puts each node in its place."""

    def __init__(self, document: Document, *, with_state: bool, with_links: bool) -> None:
        super().__init__(document)
        self._with_state, self._with_links = with_state, with_links
        self._nodes, self._taken = _nodes_of(document)
        self._withheld = {each for each in _WITHHELD.flat(document) if read_flag(each.attr("data-wci-hidden"))}
        self._handles = Handles.of(document)

    def for_document(self, document: Document) -> "OutlineReader":
        is_own = document is self.document
        return self if is_own else OutlineReader(document, with_state=self._with_state, with_links=self._with_links)

    def _open(self, element: Element, style: Style) -> Parts:
        if element in self._nodes:
            self._number(element)  # before those inside it
        return super()._open(element, style)

    def _in_place_of_content(self, element: Element, tag: str) -> str:
        if tag == "img":
            return f" {IMAGE}{alt}{IMAGE_END} " if (alt := (element.attr("alt") or "").strip()) else ""
        return "" if element in self._nodes else super()._in_place_of_content(element, tag)

    def _with_node(self, element: Element, text: str) -> str:
        if self._withheld and element in self._withheld:
            return " ".join(A_NODE.findall(text))
        if type(element) is LabelElement:
            text = self._label(element, text)
        node = self._nodes.get(element)
        if node is None or not self._style_of(element).is_visible:
            return text
        return self._place(element, node, text)

    def _place(self, element: Element, node: nodes.Node, text: str) -> str:
        if isinstance(node, Draft):
            name, is_content = node.name, node.source == "content"
        else:
            name, is_content = bare(node.desc), element.attr("data-wci-desc") is None
        facts = nodes.facts(element, node, with_state=self._with_state, with_links=self._with_links)
        handle = f"{self._number(element)}{facts}"
        if node.role == "landmark":
            name = nodes.landmark_name(node) if isinstance(node, Draft) else "" if is_content else name
            return f"{BREAK}{NODE}{name}{HANDLE}{handle}{END}{BREAK}{text}"
        is_editor = node.action == "fill" and self._with_state and "value" in node.state
        return nodes.place(name, handle, "" if is_editor else text, is_content=is_content)

    def _label(self, label: LabelElement, text: str) -> str:
        """A label does not say again what its control's name says. A hidden control stands in its label's place."""
        control = label.control
        if control is None or (node := self._nodes.get(control)) is None or control in self._withheld:
            return text
        named = set(_WORDS.findall(node.name if isinstance(node, Draft) else node.desc))
        pieces = A_NODE.split(text)
        pieces[::2] = [" " if named.issuperset(_WORDS.findall(piece)) else piece for piece in pieces[::2]]
        if not self._style_of(control).is_visible and self._style_of(label).is_visible:
            pieces.insert(0, self._place(control, node, "") + " ")
        return "".join(pieces)

    def _number(self, element: Element) -> int:
        return self._handles.numbers.get(element.key) or self._handles.give(element, self._taken)


def _nodes_of(document: Document) -> tuple[Mapping[Element, nodes.Node], set[str]]:
    """The elements that get a handle, and the page's own ids that look like one."""
    index = NodeIndex.of(document)
    found: dict[Element, Draft | WciNodeSpec] = {}
    if (source := DraftSource.on(document)) is None:
        authored = document.elements_for(index.ids)
    else:
        # Headings and messages are read as the text that they are.
        drafts = source.drafts()
        pairs = zip(document.elements_for(drafts), drafts.values(), strict=True)
        found = {each: draft for each, draft in pairs if draft.kind.role not in _ONLY_READ}
        authored = [each for each in document.elements_for(source.authored()) if index.id_of(each)]
    taken = set()
    for element, node in zip(authored, index.specs([each.key for each in authored]) if authored else (), strict=True):
        # Of nodes that share an id, an action reaches only the first.
        if index.find(node.id) is element:
            found[element] = node
        else:
            found.pop(element, None)
        if node.id.startswith("@"):
            taken.add(node.id)
    return found, taken


def _preserved(text: str, style: Style) -> str:
    text = text.replace("\n", BREAK)
    return text.replace("\t", "    ").replace("  ", SPACE * 2) if style.white_space == "preserve" else text
