"""The commands that format the selection in rich text."""

from collections.abc import Callable
from itertools import takewhile

from wci_sim.dom.editing.flow import is_block
from wci_sim.dom.editing.shapes import block_around, is_empty, line_end, within
from wci_sim.dom.element import Element
from wci_sim.dom.node import Node, Text
from wci_sim.dom.ranges import Point, Range

STYLE_TAGS = {
    "bold": ("b", "strong"),
    "italic": ("i", "em"),
    "underline": ("u",),
    "strikethrough": ("strike", "s"),
    "subscript": ("sub",),
    "superscript": ("sup",),
}
"""The first is the one that is written."""
LIST_TAGS = {"insertorderedlist": "ol", "insertunorderedlist": "ul"}


def is_applied(host: Element, command: str) -> bool:
    """Whether all of the selection has a style, or is in a kind of list."""
    selection, tags = host.owner_document.get_selection(), STYLE_TAGS.get(command) or (LIST_TAGS[command],)
    nodes: list[Node] = [node for node, text in _range(host).texts() if text] or [_range(host).start.node]
    return all(_wrappers(node, host, tags) for node in nodes) != (command in selection.toggled_styles)


def styles_around(node: Node, host: Element) -> frozenset[str]:
    return frozenset(command for command, tags in STYLE_TAGS.items() if _wrappers(node, host, tags))


def toggle(host: Element, command: str) -> None:
    selection = host.owner_document.get_selection()
    if selection.is_collapsed:
        selection.toggled_styles ^= {command}
    elif is_applied(host, command):
        unwrap(host, STYLE_TAGS[command])
    else:
        wrap(host, STYLE_TAGS[command])


def wrap(host: Element, tags: tuple[str, ...], **attributes: str) -> None:
    def change(text: Text) -> None:
        if not _wrappers(text, host, tags):
            text.before(wrapper := host.owner_document.create_element(tags[0]))
            wrapper.append(text)
        for name, value in attributes.items():
            _wrappers(text, host, tags)[0].set_attribute(name, value)

    _change_texts(host, change)


def unwrap(host: Element, tags: tuple[str, ...]) -> None:
    def change(text: Text) -> None:
        for wrapper in _wrappers(text, host, tags):
            head = Range(host.owner_document, Point.before(wrapper), Point.before(text)).extract_contents()
            tail = Range(host.owner_document, Point.after(text), Point.after(wrapper)).extract_contents()
            wrapper.replace_with(
                *[head] * bool(head.text_content), *wrapper.child_nodes, *[tail] * bool(tail.text_content)
            )

    _change_texts(host, change)


def format_blocks(host: Element, tag: str) -> None:
    for block in _blocks(host):
        new = host.owner_document.create_element(tag)
        new.append(*block.child_nodes)
        block.append(new) if block.local_name == "li" else block.replace_with(new)


def toggle_list(host: Element, command: str) -> None:
    document, was_list = host.owner_document, is_applied(host, command)
    items = None
    for block in _blocks(host):
        new = document.create_element(document.paragraph_tag if was_list else "li")
        new.append(*block.child_nodes)
        if block.local_name == "li" and (old := block.parent_element) is not None and old is not host:
            later = Range(document, Point.after(block), Point.after(old)).extract_contents()
            old.after(block, *([] if is_empty(later) else [later]))
            if is_empty(old):
                old.remove()
        if was_list:
            block.replace_with(new)
        else:
            block.replace_with(items := items or document.create_element(LIST_TAGS[command]))
            items.append(new)


def _range(host: Element) -> Range:
    return host.owner_document.get_selection().get_range_at(0)


def _wrappers(node: Node, host: Element, tags: tuple[str, ...]) -> list[Element]:
    return [each for each in within(node, host) if isinstance(each, Element) and each.local_name in tags]


def _change_texts(host: Element, change: Callable[[Text], None]) -> None:
    selected = _range(host)
    selected.end.split()
    selected.start.split()
    for node in [node for node, text in selected.texts() if text]:
        change(node)


def _blocks(host: Element) -> list[Element]:
    """The blocks that the selection touches. Text that lies loose in the host is put into one first."""
    selected = _range(host)
    if not host.has_child_nodes():
        host.append(host.owner_document.create_element("br"))
    touched: list[Node] = [node for node, text in selected.texts() if text.strip()]
    blocks: dict[Element, None] = {}
    for node in touched or [host.child_nodes[0] if selected.start.node is host else selected.start.node]:
        if (block := block_around(node, host)) is host:
            top = within(node, host)[-1]
            first = [top, *takewhile(lambda each: not is_block(each), top.siblings(-1))][-1]
            line = host.child_nodes[first.child_index() : line_end(Point.after(top), host).offset]
            first.before(block := host.owner_document.create_element("div"))
            block.append(*line)
        blocks[block] = None
    return list(blocks)
