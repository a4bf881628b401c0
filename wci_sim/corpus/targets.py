"""The goal element of each page and the answer on it, which a view must keep for an agent to do its task."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from wci_sim.context.near_keys import closest
from wci_sim.corpus.words import words_of
from wci_sim.dom import Document, Element, parse_html
from wci_sim.dom.text import collapse_whitespace
from wci_sim.errors import DomError, UsageError
from wci_sim.reasons import printable, reason_for, without_secrets
from wci_sim.spec.index import NodeIndex

# Playwright's extension of CSS, which the public WCI dataset uses at the end of selectors.
_HAS_TEXT = re.compile(r"""(.*):has-text\((["'])(.*)\2\)""")
_FIELDS = ("nodeId", "rawSelectors", "answer")
_EXTENSIONS = re.compile(r"\.(x?html?)(\.\w+)?$", re.IGNORECASE)


class CorpusTarget(msgspec.Struct, rename="camel", frozen=True):
    node_id: str = ""
    raw_selectors: tuple[str, ...] = ()
    answer: str | int | None = None

    def locate(self, document: Document) -> tuple[bool | None, str | None]:
        """Whether the goal, if there is one, is on the page, and its id if it is a node."""
        index = NodeIndex.of(document)
        selected = (each for selector in self.raw_selectors for each in _select(document, selector))
        if goal := index.find(self.node_id) or next(selected, None):
            return True, index.id_of(goal)
        return False if self.node_id or self.raw_selectors else None, None


def read_targets(path: str) -> dict[str, CorpusTarget]:
    try:
        given = json.loads(Path(path).expanduser().read_bytes(), object_pairs_hook=_without_repeats)
    except (OSError, ValueError, RecursionError) as error:
        raise UsageError(f"cannot read the targets in {path}: {reason_for(error)}") from None
    if not isinstance(given, dict) or not given:
        raise UsageError(f'{path} must be a JSON object such as {{"checkout": {{"nodeId": "pay"}}}}')
    blank = parse_html("<p>")
    targets = {}
    for page, fields in given.items():
        try:
            target = CorpusTarget(fields) if isinstance(fields, str) else msgspec.convert(fields, CorpusTarget)
            for selector in target.raw_selectors:
                _select(blank, selector)
        except (msgspec.ValidationError, DomError) as error:
            raise UsageError(f"{path}, target of {page}: {error}") from None
        for key in fields if isinstance(fields, dict) else ():
            if (meant := closest(key, _FIELDS)) not in (None, key):
                raise UsageError(f"{path}, target of {page}: {key} is nearly {meant}, and would be ignored")
        if not (target.node_id or target.raw_selectors) and target.answer is None:
            raise UsageError(f"{path}, target of {page}: it needs a nodeId, rawSelectors or an answer")
        if target.answer is not None and not words_of(str(target.answer)):
            raise UsageError(f"{path}, target of {page}: its answer has no letter or digit to look for")
        targets[printable(page.removeprefix("./"))] = target
    return targets


def key_for(targets: dict[str, CorpusTarget], page_name: str, path: str) -> str | None:
    """`path` is that of the page's file, whose folder may be the key although the page's name leaves it out."""
    _, is_member, member = page_name.partition("::")
    keys = _keys(member if is_member else without_secrets(path).replace("\\", "/")) if targets else ()
    return next(filter(targets.__contains__, keys), None)


def _keys(path: str) -> Iterator[str]:
    """Each ending of the path, longest first, with and without its extension; then the folder's name."""
    parts = path.split("/")
    for start in range(len(parts)):
        ending = "/".join(parts[start:])
        yield ending
        yield _EXTENSIONS.sub("", ending)
    yield from parts[-2:-1]


def _select(document: Document, selector: str) -> list[Element]:
    match = _HAS_TEXT.fullmatch(selector)
    if match is None:
        return list(document.query_selector_all(selector))
    css = match[1] if match[1] and match[1][-1] not in " >+~" else f"{match[1]}*"
    wanted = collapse_whitespace(match[3]).lower()
    return [
        each for each in document.query_selector_all(css) if wanted in collapse_whitespace(each.text_content).lower()
    ]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields and fields[key] != value:
            raise UsageError(f"{key} is given twice")
        fields[key] = value
    return fields
