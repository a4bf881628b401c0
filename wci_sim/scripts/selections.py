"""Ranges, the selection and editing as scripts see them. They count a text's offsets in UTF-16 units."""

from collections.abc import Callable
from typing import Any

from wci_sim.dom import CharacterData, DataTransfer, Node, Range, Selection
from wci_sim.dom.editing import commands
from wci_sim.dom.ranges import split_text
from wci_sim.dom.text import utf16_length, utf16_split
from wci_sim.errors import DomError


def _index(node: Node | None, offset: int) -> int:
    if not isinstance(node, CharacterData):
        return offset
    if not 0 <= offset <= utf16_length(node.data):
        raise DomError("IndexSizeError", f"{node!r} has no offset {offset}")
    return len(utf16_split(node.data, offset)[0])


def _taking_points(method: Callable[..., object]) -> Callable[..., object]:
    def call(target: object, *points: Any) -> object:
        pairs = zip(points[::2], points[1::2], strict=True)
        return method(target, *(each for node, offset in pairs for each in (node, _index(node, offset))))

    return call


def _offset_of(end: str) -> property:
    def read(owner: Range | Selection) -> int:
        node, index = getattr(owner, end) or (None, 0)
        return utf16_length(node.data[:index]) if isinstance(node, CharacterData) else index

    return property(read)


def _replace_data(node: CharacterData, offset: int, count: int, data: str) -> None:
    start, end = _index(node, offset), _index(node, min(offset + count % 2**32, utf16_length(node.data)))
    node.replace_data(start, end - start, data)


def _modify(selection: Selection, alter: str, direction: str, granularity: str) -> None:
    commands.move_selection(selection.owner_document, direction, granularity, extends=alter == "extend")


SELECTION_MEMBERS: dict[str, Any] = {
    "AbstractRange.startOffset": _offset_of("start"),
    "AbstractRange.endOffset": _offset_of("end"),
    "Range.setStart": _taking_points(Range.set_start),
    "Range.setEnd": _taking_points(Range.set_end),
    "Range.comparePoint": _taking_points(Range.compare_point),
    "Range.isPointInRange": _taking_points(Range.is_point_in_range),
    "Selection.anchorOffset": _offset_of("anchor"),
    "Selection.focusOffset": _offset_of("focus"),
    "Selection.collapse": _taking_points(Selection.collapse),
    "Selection.extend": _taking_points(Selection.extend),
    "Selection.setBaseAndExtent": _taking_points(Selection.set_base_and_extent),
    "Selection.modify": _modify,
    "CharacterData.replaceData": _replace_data,
    "Text.splitText": lambda node, offset: split_text(node, _index(node, offset)),
    "Document.execCommand": lambda document, command, show_ui, value: commands.execute(document, command, value or ""),
    "Document.queryCommandSupported": lambda _, command: commands.is_supported(command),
    "Document.queryCommandEnabled": commands.is_enabled,
    "Document.queryCommandState": commands.state_of,
    "Document.queryCommandValue": commands.value_of,
    "tree.clipboard": lambda tree: tree.realm.document.clipboard,
    "tree.newTransfer": lambda _: DataTransfer(),
}
