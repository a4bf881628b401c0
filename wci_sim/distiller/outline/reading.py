"""Reading a page as a person does, into marked text. Each element's text is made from its children's alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from wci_sim.distiller.outline import blocks, nodes
from wci_sim.distiller.outline.marks import BREAK, DIALOG, DIALOG_END, NOTICE, SPACE
from wci_sim.distiller.outline.memory import TextMemory
from wci_sim.dom import Document, Element, ElementKey, FrameElement, Reader, Search
from wci_sim.dom.css.computed import Style
from wci_sim.dom.css.folding import Finish, Folder, Folding
from wci_sim.spec.frames import not_loaded_notice, offers_frames

_FIELDS = frozenset(("input", "select", "textarea"))
_MORE_THAN_TEXT = Search(",".join([*_FIELDS, "[aria-hidden]", "[role]"]))
_FRAMES = Search("iframe")
_REMEMBERED_DEPTH = 40
"""Every level holds a copy of its text, which only the upper levels of a very deep page can afford."""

Parts = Iterator[str | Element]


class Detail(NamedTuple):
    """How much a reading tells."""

    values: bool
    addresses: bool = False


class TextReader(TextMemory):
    """Reads a document's shown text, with its blocks, lists and tables.

    Most pages are read once, and most of a page is only text, which is folded without being made into elements.
    Once a page has changed, each element is read by itself, so that the next reading can keep what is still true.
    """

    def __init__(self, document: Document, detail: Detail) -> None:
        super().__init__()
        self._document, self._detail = document, detail
        self._style_of = document.styles.of
        self._folding: Folding | None = None

    @classmethod
    def of(cls, document: Document, detail: Detail) -> Self:
        """The document's own, ready to read the page as it now is."""
        reader = next((each for each in document.observers if type(each) is cls and each._detail == detail), None)
        if reader is None:
            document.observe(reader := cls(document, detail))
        document.styles.refresh()
        reader._look_around()
        reader.forget_what_changed()
        return reader

    def read(self, root: Element) -> str:
        """The marked text of an element. It keeps a stack, since trees can be very deep."""
        style_of, known, finish = self._style_of, self.texts, self._finish
        if root in known:
            return known[root]
        document = self._document
        self._folding = None
        if not (known or self.has_seen_changes) and root is document.body and document.styles.modal is None:
            folder = Folder(self._finishes(), _folded, BREAK, set(self._more_than_text()), self._enter, finish)
            self._folding = Folding(document, _FRAMES.flat(document), folder)  # A frame would deepen the recursion.
        element, style = root, style_of(root)
        parts, texts = self._open(root, style), []
        outer: list[tuple[Element, Style, Parts, list[str]]] = []
        while True:
            for part in parts:
                if isinstance(part, str):
                    texts.append(part)
                elif part in known:
                    texts.append(known[part])
                elif (inner := style_of(part)).is_rendered:
                    outer.append((element, style, parts, texts))
                    element, style, parts, texts = part, inner, self._open(part, inner), []
                    break
            else:
                text = finish(element, style, "".join(texts))
                if len(outer) < _REMEMBERED_DEPTH:
                    known[element] = text
                if not outer:
                    return text
                element, style, parts, texts = outer.pop()
                texts.append(text)

    def _look_around(self) -> None:
        """Note the changes that no hook tells of."""
        if self._document.has_frames:
            self.changed.update(self._document.frame_elements)

    def _more_than_text(self) -> list[ElementKey]:
        return _MORE_THAN_TEXT.flat_keys(self._document)

    def _enter(self, element: Element, style: Style) -> bool:
        return style.shows_children and element.local_name not in _FIELDS

    def _open(self, element: Element, style: Style) -> Parts:
        if not self._enter(element, style):
            return iter(())
        if self._folding is not None:
            return self._folding.parts(element)
        parts = element.flat_parts()
        return iter(parts) if style.shows_text else (part for part in parts if not isinstance(part, str))

    def _finish(self, element: Element, style: Style, text: str) -> str:
        tag = element.local_name
        if not text and style.is_visible:
            text = self._in_place_of_content(element, tag)
        text = self._with_node(element, style, text)
        text = shaped(element, blocks.BY_ROLE.get(element.attr("role")) or blocks.BY_TAG.get(tag), style, text)
        if element.attr("aria-hidden") == "true":  # A dialog in it is closed, in a way that only a layout would show.
            return text.replace(DIALOG, "").replace(DIALOG_END, "")
        return text

    def _finishes(self) -> dict[str, Finish]:
        """In place of `_finish`, for the elements that are none of `_more_than_text`."""
        return dict.fromkeys(("br", *blocks.BY_TAG), _folded)

    def _in_place_of_content(self, element: Element, tag: str) -> str:
        if tag == "br":
            return BREAK
        if type(element) is FrameElement:
            return f"{BREAK}{self._read_frame(element)}{BREAK}"
        return f" {nodes.shown_value(element)} " if tag in _FIELDS and self._detail.values else ""

    def _read_frame(self, frame: FrameElement) -> str:
        if not offers_frames(self._document):
            return ""
        if frame.failure:
            return NOTICE + not_loaded_notice(frame)
        content = frame.content_document
        starts = starts_of(content) if content else ()
        return BREAK.join([self.of(start.owner_document, self._detail).read(start) for start in starts])

    def _with_node(self, element: Element, style: Style, text: str) -> str:
        return text


def starts_of(document: Document) -> list[Element]:
    """Where a person reads a page: in a modal dialog and the popups over it, or else in the body."""
    return list(filter(None, document.styles.within_reach or [document.body]))


def _folded(key: Any, tag: str, style: Style, text: str) -> str:
    return shaped(key, blocks.BY_TAG.get(tag), style, BREAK if tag == "br" and style.is_visible else text)


def shaped(element: Reader, shape: blocks.Shape | None, style: Style, text: str) -> str:
    """An element's content, in the form that its style and its shape give it."""
    if style.white_space != "collapse":
        text = text.replace("\n", BREAK)
        if style.white_space == "preserve":
            text = text.replace("\t", "    ").replace("  ", SPACE * 2)
            text = text.replace(f" {SPACE}", SPACE * 2).replace(f"{SPACE} ", SPACE * 2)
    if shape is not None:
        text = shape(element, text)
        if shape not in blocks.INLINE:
            return text
    if style.is_block:
        return f"{BREAK}{text}{BREAK}"
    return text if style.display in ("inline", "contents") else f" {text} "
