"""Printing a page's blocks with each node in its place."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import cast

from wci_sim.distiller.outline import nodes, repeats, shapes, tables
from wci_sim.distiller.outline.marks import A_NODE, BLANKS, BREAK, DIALOG, END, FIELD, HANDLE, NODE, bare
from wci_sim.distiller.outline.shapes import BY_TAG, Shape, shape_of, shaped
from wci_sim.distiller.outline.text_printer import TextPrinter
from wci_sim.dom import Document, Element, ElementKey, FrameElement, LabelElement
from wci_sim.reading import Block, Reading, blocks_in
from wci_sim.reading.blocks import FRAME_TAGS, GENERATED_TAG
from wci_sim.semantics.gestures import AREA, DRAGGABLE, OPENED, WITH_MENU
from wci_sim.semantics.inferrer import NAMELESS
from wci_sim.semantics.kinds import GAUGE_TAGS
from wci_sim.semantics.states import link_state
from wci_sim.spec.annotations import read_flag
from wci_sim.spec.handles import Handles
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.inferred import InferredNode
from wci_sim.spec.wire import WciNodeSpec

_ONLY_READ = ("display", "status")
_CLICKS = frozenset(("click",))
_GESTURES = (DRAGGABLE, OPENED, WITH_MENU)
_ARRANGED = frozenset(("ol", "tbody", "tfoot", "thead", "tr"))
_WORDS = re.compile(r"\w+")


class OutlinePrinter(TextPrinter):
    """For the blocks of a page as it now is. It gives a handle to each node that it prints."""

    def __init__(self, reading: Reading, with_state: bool, with_links: bool) -> None:
        super().__init__(with_values=with_state)
        self.reading, self._document, self._detail = reading, reading.document, (with_state, with_links)
        self.line_cache: dict[str, str] = {}
        self._authored: dict[ElementKey, WciNodeSpec | None] = {}
        self._wordless: dict[Block, str] = {}
        """The images, and the plain links that show no more than a picture, each with its text."""

    @staticmethod
    def of(document: Document, with_state: bool, with_links: bool) -> OutlinePrinter:
        """The document's own, with its reading up to date."""
        reading, detail = Reading.of(document), (with_state, with_links)
        if detail not in reading.printers:
            reading.printers[detail] = OutlinePrinter(reading, *detail)
        printer: OutlinePrinter = reading.printers[detail]
        printer._catch_up()
        return printer

    def _catch_up(self) -> None:
        document, reading, earlier = self._document, self.reading, self._authored
        self._authored = authored = _authored_nodes(document)
        if changed := [key for key, node in authored.items() if earlier.get(key, node) != node]:
            reading.elements.update(dict.fromkeys(document.elements_for(changed)))
            reading.refresh()
        self._taken = {node.id for node in authored.values() if node and node.id.startswith("@")}
        self._handles = Handles.of(document)

    def print(self, block: Block) -> str:
        if block.printer is self:
            return block.printed
        tag, style = block.tag, block.style
        if not block.is_plain or tag in _ARRANGED or style.out_of_view or style.is_struck:
            return super().print(block)
        # Most of a page's nodes are links that say what they hold, and need no inferring.
        number = block.kind is not None and tag == "a" and self._number(block.key)
        text = ""
        for part in block.parts:
            text += part if type(part) is str else self.print(part)  # type: ignore[arg-type]
        if number:
            if ("![" in text or not text.strip(BLANKS)) and not _has_text(block):
                self._wordless[block] = text
            is_simple = style.white_space == "collapse" and not self._detail[1]
            text = (is_simple and nodes.link(block, number, text)) or self.with_node(block, text)
        elif not text and style.is_visible:
            text = self._in_place_of_content(block)
        if tag in BY_TAG or style.display != "inline" or style.white_space != "collapse":
            text = shaped(block, BY_TAG.get(tag), text)
        block.printer, block.printed = self, text
        return text

    def dialogs(self, block: Block) -> Iterator[str]:
        """The text of each open dialog at or in a block, which `print` leaves out."""
        if DIALOG in self.print(block):
            if shape_of(block) is shapes.dialog and block.printed == DIALOG:
                yield super()._finish(block, None, self._content(block, None))
            printer = self.enter(block)
            for part in block.parts:
                yield from () if isinstance(part, str) else printer.dialogs(part)

    def without_repeats(self, marked: str) -> str:
        blocks, numbers = self.reading.blocks, self._handles.numbers
        wordless = self._wordless = {
            each: text for each, text in self._wordless.items() if blocks.get(each.key) is each
        }
        links = {
            str(numbers.get(each.key)): partial(self._as_picture, each, text)
            for each, text in wordless.items()
            if each.tag == "a" and link_state(each.attr("href"))
        }
        if links and not self._document.hears_any(_CLICKS):  # A script may tell apart links to one address.
            marked = self._without_twin_links(marked, links)
        return repeats.without_captioned(marked, set(map(str.strip, wordless.values()))) if wordless else marked

    def _as_picture(self, link: Block, text: str) -> str:
        """A word or two may tell what no other link does, such as that a build has failed. More describe a photo."""
        has_image = any(each.tag == "img" for each in blocks_in(link.parts))
        node = None if has_image and ("![" in text or not link.attr("title")) else self.reading.node(link)
        picture = f"![{node.name}]" if node and node.source in ("content", "icon", "title") else bare(text)
        return picture if len(picture) <= nodes.LONGEST_SIGN else ""

    def _without_twin_links(self, marked: str, links: Mapping[str, Callable[[], str]]) -> str:
        reader, numbers = self._document.reader, self._handles.numbers
        keys = dict(zip(numbers.values(), numbers, strict=True))

        def target_of(handle: str) -> str | None:
            if (key := keys.get(int(handle))) is None or (attr := reader(key).attr)("download") is not None:
                return None
            return attr("href")

        return repeats.without_twin_links(marked, links, target_of)

    def row(self, block: Block) -> tables.Row:
        """A grid's boxes around groups of cells do not end its line."""
        row = super().row(block)
        if not block.is_plain:
            row.texts = [text.rstrip(BLANKS) for text in row.texts]
        return row

    def enter(self, block: Block) -> OutlinePrinter:
        if not block.is_plain and self._node(block) is not None:
            self._number(block.key)  # before those inside it
        return self._frames_printer(block) if block.tag in FRAME_TAGS and block.parts else self

    def _content(self, block: Block, shape: Shape | None) -> str:
        rows = tables.by_index(self, block) if block.attr("role") in tables.GRID_ROLES else None
        return self._with_rows(block, rows) if rows else super()._content(block, shape)

    def _with_rows(self, block: Block, rows: dict[Block, str]) -> str:
        texts = []
        for part in block.parts:
            if isinstance(part, str) or part in rows:
                texts.append(part if isinstance(part, str) else rows[part])
            elif any(each in rows for each in blocks_in(part.parts)):
                texts.append(self._finish(part, shape_of(part), self._with_rows(part, rows)))
            else:
                texts.append(self.print(part))
        return "".join(texts)

    def _finish(self, block: Block, shape: Shape | None, text: str) -> str:
        if not block.style.is_rendered and block.key is not None:
            return ""  # A label prints its hidden control.
        text = super()._finish(block, shape, text)
        return DIALOG if shape is shapes.dialog and DIALOG in text and self._comes_first(block) else text

    def _comes_first(self, dialog: Block) -> bool:
        """One inside a label or a control is a part of that."""
        return not (dialog.place and dialog.place.is_in_control) and not any(
            each.local_name == "label" or each.attr("aria-hidden") == "true" or _is_withheld(each)
            for each in self._document.element_for(dialog.key).flat_lineage()
        )

    def _frames_printer(self, frame: Block) -> OutlinePrinter:
        content = cast("FrameElement", self._document.element_for(frame.key)).content_document
        return self if content is None else OutlinePrinter.of(content, *self._detail)

    def _node(self, block: Block) -> nodes.Node | None:
        if block.key in self._authored:
            return self._authored[block.key]
        if block.kind is None:
            return None
        if block.kind.role in _ONLY_READ and block.kind is not AREA and not (block.node and block.node.action):
            return None  # These are read as the text that they are.
        node = self.reading.node(block)
        return None if node is None or node.has_button else node  # A form's button can speak for it.

    def _in_place_of_content(self, block: Block) -> str:
        if block.tag == "img":
            if image := nodes.image(block):
                self._wordless[block] = image
            return image and f" {image} "
        if block.tag in GAUGE_TAGS or block.attr("role") in ("meter", "progressbar"):
            return _gauge(block)
        is_replaced = block.tag == "select" and block.attr("aria-hidden") == "true"  # A widget shows its value.
        return "" if is_replaced or self._node(block) is not None else super()._in_place_of_content(block)

    def with_node(self, block: Block, text: str) -> str:
        if _is_withheld(block):
            return " ".join(A_NODE.findall(text))
        if block.tag == "label":
            text = self._label(block, text)
        if block.kind is None and not self._authored:
            return text
        node = self._node(block)
        return text if node is None or not block.style.is_visible else self._place(block, node, text)

    def _place(self, block: Block, node: nodes.Node, text: str) -> str:
        if isinstance(node, InferredNode):
            if node.kind in _GESTURES and NODE in text and (merged := nodes.with_inner_twin(block, node, text)):
                return merged
            name, role = node.name, node.kind.role
            is_plain_link = role == "nav" and not node.source.startswith("aria-") and nodes.is_name(text)
            is_content = (
                node.source == "content"
                or is_plain_link
                or (node.confidence == NAMELESS and _has_generated_text(block))
            )
        else:
            name, role = bare(node.desc), node.role
            is_content = block.attr("data-wci-desc") is None and (block.node is None or block.node.role != role)
        with_state, with_links = self._detail
        element = self._document.element_for(block.key)
        handle = f"{self._number(block.key)}{nodes.facts(element, block.control, node, with_state, with_links)}"
        if isinstance(node, InferredNode) and role in _ONLY_READ:  # It scrolls or takes drops.
            line = f"{BREAK}{NODE}{name if node.kind is AREA else node.kind.noun}{HANDLE}{handle}{END}{BREAK}"
            return text + line if node.action == "scroll" else line + text
        if role == "landmark":
            own = "" if is_content else name
            title = nodes.landmark_name(block, node, text) if isinstance(node, InferredNode) else own
            return text if title is None else f"{BREAK}{NODE}{title}{HANDLE}{handle}{END}{BREAK}{text}"
        # What an editor or a made-up select shows is among its facts.
        is_value = role == "form" and with_state and isinstance(node, InferredNode) and "value" in node.state
        if is_value and node.action != "press":
            text = "" if node.action == "fill" else BREAK.join(A_NODE.findall(text))
        text = nodes.place(block, name, handle, text, is_content)
        return text.replace(NODE, FIELD + NODE, 1) if role == "form" else text

    def _label(self, label: Block, text: str) -> str:
        """A label does not say again what its control's name says. A hidden control stands in its label's place."""
        element, reading = self._document.element_for(label.key), self.reading
        if not isinstance(element, LabelElement) or (control := element.control) is None:
            return text
        block = reading.stand_ins.get(control.key) or reading.blocks.get(control.key)
        if block is None or (node := self._node(block)) is None or _is_withheld(block) or block.style.out_of_view:
            return text
        named = set(_WORDS.findall(node.name if isinstance(node, InferredNode) else node.desc))
        pieces = A_NODE.split(text)
        pieces[::2] = [
            " " if named.issuperset(_WORDS.findall(piece)) and "~~" not in piece else piece for piece in pieces[::2]
        ]
        if label.parts and label.parts[0] is block and not block.style.is_rendered:
            pieces.insert(0, self._place(block, node, "") + " ")
        return "".join(pieces)

    def _number(self, key: ElementKey) -> int:
        return self._handles.numbers.get(key) or self._handles.give(key, self._taken)


def _gauge(gauge: Block) -> str:
    attr, name = gauge.attr, gauge.attr("aria-label") or ""
    if gauge.tag in GAUGE_TAGS:
        level, most = attr("value"), attr("max") or "1"
    else:
        level, most = attr("aria-valuenow"), attr("aria-valuemax") or "100"
    return f" {name} {attr('aria-valuetext') or (f'{level} of {most}' if level else 'in progress')} "


def _has_text(block: Block) -> bool:
    return any(part.strip(BLANKS) if isinstance(part, str) else _has_text(part) for part in block.parts)


def _has_generated_text(block: Block) -> bool:
    return any(each.tag == GENERATED_TAG for each in blocks_in(block.parts))


def _is_withheld(block: Block | Element) -> bool:
    return (flag := block.attr("data-wci-hidden")) is not None and read_flag(flag)


def _authored_nodes(document: Document) -> dict[ElementKey, WciNodeSpec | None]:
    """The nodes that have annotations of the page's own. Of those that share an id, an action reaches only one."""
    index = NodeIndex.of(document)
    if not (keys := index.marked_nodes()):
        return {}
    targets = index.targets
    return {key: spec if targets[spec.id] == key else None for key, spec in zip(keys, index.specs(keys), strict=True)}
