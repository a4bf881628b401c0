"""Reading a page with each node in its place."""

import re
from typing import Any, cast

from wci_sim.distiller.outline import nodes
from wci_sim.distiller.outline.marks import A_NODE, BREAK, END, FIELD, HANDLE, IMAGE, IMAGE_END, NODE, bare
from wci_sim.distiller.outline.reading import Detail, TextReader, shaped
from wci_sim.dom import Document, Element, ElementKey, LabelElement, Reader, Search
from wci_sim.dom.css.computed import Style
from wci_sim.dom.css.folding import Finish
from wci_sim.spec.annotations import read_flag
from wci_sim.spec.drafts import Draft, DraftSource
from wci_sim.spec.handles import Handles
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.wire import WciNodeSpec

_ONLY_READ = ("display", "status")
_GAUGES = ("meter", "progress")
_MORE_IN_AN_OUTLINE = Search(",".join([*_GAUGES, "label", "[data-wci-hidden]"]))
_WORDS = re.compile(r"\w+")


class OutlineReader(TextReader):
    """Gives a handle to each node that it reads."""

    def __init__(self, document: Document, detail: Detail) -> None:
        super().__init__(document, detail)
        self._authored: dict[Element, WciNodeSpec | None] = {}
        self._controls: dict[Element, Element | None] = {}
        """Of the labels that name theirs by its id, and so may lie apart from it."""

    def _look_around(self) -> None:
        super()._look_around()
        document, earlier = self._document, self._authored
        self._source = source = DraftSource.on(document)
        if source is not None and (self.has_seen_changes or source.is_written):
            if not source.is_written:  # The first writing tells no one which names have changed.
                self.texts.clear()
            source.write_out()
        self._authored = authored = _authored_nodes(document, source)
        self._taken = {node.id for node in authored.values() if node and node.id.startswith("@")}
        self._handles = Handles.of(document)
        changed, controls = self.changed, self._controls
        changed.update([element for element, node in authored.items() if earlier.get(element) is not node])
        labels = cast("dict[LabelElement, Element | None]", controls).items()
        changed.update([label for label, each in labels if each in changed or each is not label.control])
        for label in changed.intersection(controls):
            del controls[label]

    def disconnected(self, element: Element) -> None:
        super().disconnected(element)
        self._controls.pop(element, None)

    def _more_than_text(self) -> list[ElementKey]:
        inferred = () if self._source is None else self._source.beyond_plain_links()
        own = [*_MORE_IN_AN_OUTLINE.flat_keys(self._document), *(each.key for each in self._authored)]
        return [*super()._more_than_text(), *own, *inferred]

    def _node(self, element: Element) -> nodes.Node | None:
        if self._authored and element in self._authored:
            return self._authored[element]
        draft = self._source and self._source.draft(element)
        # Headings and messages are read as the text that they are, and a form's button can speak for it.
        return draft if draft and draft.kind.role not in _ONLY_READ and not draft.has_button else None

    def _enter(self, element: Element, style: Style) -> bool:
        if self._node(element) is not None:
            self._number(element.key)  # before those inside it
        return super()._enter(element, style)

    def _finishes(self) -> dict[str, Finish]:
        return super()._finishes() | {"img": _folded_image} | ({} if self._source is None else {"a": self._link})

    def _link(self, key: Any, tag: str, style: Style, text: str) -> str:
        """Most of a page's nodes are links that say what they hold, and need no draft."""
        is_link = key.attr("href") is not None
        if style.is_visible and (is_link or style.cursor == "pointer"):
            keeps_spaces = style.white_space != "collapse" and text != " ".join(text.split())
            is_plain = is_link and not (style.is_inert or keeps_spaces or self._detail.addresses)
            if not (is_plain and (nodes.is_name(text) or self._is_sign(key, text))):
                return self._finish(self._document.element_for(key), style, text)
            text = nodes.place(text.strip(), self._number(key), text, True)
        return text if style.display == "inline" and style.white_space == "collapse" else shaped(key, None, style, text)

    def _is_sign(self, key: ElementKey, text: str) -> bool:
        """Such as a number, with no icon or title to explain it."""
        link = self._document.element_for(key)
        return bool(text.strip()) and not link.attr("title") and link.flat_parts() == [text]

    def _in_place_of_content(self, element: Element, tag: str) -> str:
        if tag == "img":
            return _image(element)
        if tag in _GAUGES or element.attr("role") in ("meter", "progressbar"):
            return _gauge(element)
        return super()._in_place_of_content(element, tag) if tag == "iframe" or self._node(element) is None else ""

    def _with_node(self, element: Element, style: Style, text: str) -> str:
        if _is_withheld(element):
            return " ".join(A_NODE.findall(text))
        if type(element) is LabelElement:
            text = self._label(element, style, text)
        node = self._node(element)
        return text if node is None or not style.is_visible else self._place(element, node, text)

    def _place(self, element: Element, node: nodes.Node, text: str) -> str:
        if isinstance(node, Draft):
            name, role = node.name, node.kind.role
            is_plain_link = role == "nav" and not node.source.startswith("aria-") and nodes.is_name(text)
            is_content = node.source == "content" or is_plain_link
        else:
            name, is_content, role = bare(node.desc), element.attr("data-wci-desc") is None, node.role
        with_state, with_links = self._detail
        handle = f"{self._number(element.key)}{nodes.facts(element, node, with_state, with_links)}"
        if role == "landmark":
            title = nodes.landmark_name(node, text) if isinstance(node, Draft) else "" if is_content else name
            return text if title is None else f"{BREAK}{NODE}{title}{HANDLE}{handle}{END}{BREAK}{text}"
        # What an editor or a made-up select shows is among its facts.
        is_value = role == "form" and with_state and isinstance(node, Draft) and "value" in node.state
        if is_value and node.action != "press":
            text = "" if node.action == "fill" else BREAK.join(A_NODE.findall(text))
        text = nodes.place(name, handle, text, is_content)
        return text.replace(NODE, FIELD + NODE, 1) if role == "form" else text

    def _label(self, label: LabelElement, style: Style, text: str) -> str:
        """A label does not say again what its control's name says. A hidden control stands in its label's place."""
        control = label.control
        if label.attr("for"):
            self._controls[label] = control
        if control is None or (node := self._node(control)) is None or _is_withheld(control):
            return text
        named = set(_WORDS.findall(node.name if isinstance(node, Draft) else node.desc))
        pieces = A_NODE.split(text)
        pieces[::2] = [" " if named.issuperset(_WORDS.findall(piece)) else piece for piece in pieces[::2]]
        if style.is_visible and not self._style_of(control).is_visible:
            pieces.insert(0, self._place(control, node, "") + " ")
        return "".join(pieces)

    def _number(self, key: ElementKey) -> int:
        return self._handles.numbers.get(key) or self._handles.give(key, self._taken)


def _image(image: Reader) -> str:
    return f" {IMAGE}{alt}{IMAGE_END} " if (alt := (image.attr("alt") or "").strip()).strip(". ") else ""


def _folded_image(key: Any, tag: str, style: Style, text: str) -> str:
    return shaped(key, None, style, _image(key) if style.is_visible else "")


def _gauge(gauge: Element) -> str:
    attr, name = gauge.attr, gauge.attr("aria-label") or ""
    if gauge.local_name in _GAUGES:
        level, most = attr("value"), attr("max") or "1"
    else:
        level, most = attr("aria-valuenow"), attr("aria-valuemax") or "100"
    return f" {name} {attr('aria-valuetext') or (f'{level} of {most}' if level else 'in progress')} "


def _is_withheld(element: Element) -> bool:
    return (flag := element.attr("data-wci-hidden")) is not None and read_flag(flag)


def _authored_nodes(document: Document, source: DraftSource | None) -> dict[Element, WciNodeSpec | None]:
    """The nodes that have annotations of the page's own. Of those that share an id, an action reaches only one."""
    elements = document.elements_for(NodeIndex.of(document).ids if source is None else source.authored())
    if not elements:
        return {}
    index = NodeIndex.of(document)
    elements = [each for each in elements if index.id_of(each)]
    specs = index.specs([each.key for each in elements])
    return {each: spec if index.find(spec.id) is each else None for each, spec in zip(elements, specs, strict=True)}
