"""A page as it was read: its shown text, with a block for each element that is more than text."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import msgspec

from wci_sim.dom import ElementKey
from wci_sim.dom.css.computed import DETACHED, Style
from wci_sim.reading.controls import ControlState
from wci_sim.semantics.places import Place
from wci_sim.spec.annotations import AttributeReader
from wci_sim.spec.inferred import InferredNode, Kind

BREAK = "\ud800"
"""Ends a line. It is a lone surrogate, which no page's text can hold."""

Parts: TypeAlias = Sequence["str | Block"]

FRAME_TAGS = ("frame", "iframe")
GENERATED_TAG = "#generated"
"""That of the text of `::before` or `::after`, which is no part of a name, since ids are made from those."""
NOTICE_TAG = "#notice"
"""That of a block which says something of ours, such as why a frame is empty."""

_MOST_PARTS_IN_A_NAME = 100


class Block(msgspec.Struct, eq=False):
    """What it says of the page never changes, so a later reading shares the blocks of what has stayed the same."""

    key: ElementKey
    tag: str
    attr: AttributeReader
    """The attributes as they were."""
    style: Style
    parts: Parts
    kind: Kind | None = None
    """Set if it is an inferred node."""
    place: Place | None = None
    inside: Place | None = None
    """The place of what it holds."""
    is_plain: bool = True
    """Whether its tag says what it is: it has no role, listener or annotation, and is no control."""
    node: InferredNode | None = None
    """That of a plain link or heading is left out until someone asks `Reading.node`."""
    control: ControlState | None = None
    printer: object = None
    printed: str = ""
    """What that printer last made of it."""
    spans_rows: bool = False
    """Whether it is a row that was printed with a cell which reaches into the next."""

    @property
    def content(self) -> str | None:
        """What it says in a name, if it holds no more than a short text and plain images."""
        if len(self.parts) > _MOST_PARTS_IN_A_NAME:
            return None
        text = ""
        for part in self.parts:
            if isinstance(part, str):
                text += part
            elif part.tag != "img" or not part.is_plain or part.attr("title") or not part.style.is_within_reach:
                return None
            else:
                alt = (part.attr("alt") or "").strip()
                text += f" {alt} " if alt or part.style.display != "inline" else ""
        return text.replace(BREAK, " ")

    @property
    def name(self) -> str:
        """That of its node or, as long as that is left out, what it says."""
        if self.node is not None:
            return self.node.name
        return " ".join("".join(_texts_in(self.parts)).replace(BREAK, " ").split())


def block_of_ours(tag: str, parts: Parts, *, is_plain: bool = True) -> Block:
    """One that stands for no element."""
    return Block(None, tag, dict[str, str]().get, DETACHED, parts, is_plain=is_plain)


def _texts_in(parts: Parts) -> Iterator[str]:
    for part in parts:
        if isinstance(part, str):
            yield part
        elif part.tag != GENERATED_TAG:
            yield from _texts_in(part.parts) if part.parts else [f" {part.attr('alt') or ''} "]


def blocks_in(parts: Parts) -> Iterator[Block]:
    """In tree order, without those inside frames."""
    pending = [iter(parts)]
    while pending:
        for part in pending[-1]:
            if type(part) is Block:
                yield part
                if part.tag not in FRAME_TAGS:
                    pending.append(iter(part.parts))
                    break
        else:
            pending.pop()
