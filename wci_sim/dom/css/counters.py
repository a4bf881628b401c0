"""CSS counters: https://drafts.csswg.org/css-lists-3/#auto-numbering"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from wci_sim.dom.css.clues import PSEUDO_ELEMENTS
from wci_sim.dom.css.properties import SHOWING
from wci_sim.dom.search import search_for
from wci_sim.dom.syntax.numbers import parse_integer

if TYPE_CHECKING:
    from wci_sim.dom.css.matcher import Matcher
    from wci_sim.dom.css.page_rules import PageRules
    from wci_sim.dom.element import Element
    from wci_sim.dom.node import Node
    from wci_sim.dom.parent import ParentNode

_OWN = frozenset(("counter-increment", "counter-reset", "counter-set"))
_NAMES = {"": _OWN} | {pseudo: _OWN | {pseudo, "content"} for pseudo in PSEUDO_ELEMENTS}
_CHANGES = re.compile(r"([a-zA-Z_-][\w-]*)(?:\s+([+-]?\d{1,9}))?").findall
_NUMERALS = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_NUMERALS |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}

_Nested = tuple[tuple["Node | None", int], ...]
"""The counters of one name, outermost first: what each one reaches to the end of, and its value."""


class Counters:
    """Those of one tree. Valid until the page changes."""

    def __init__(self, matcher: Matcher, rules: PageRules, root: ParentNode) -> None:
        self._matcher, self._is_hidden = matcher, dict["Element", bool]()
        self._now: dict[str, _Nested] = {}
        self._seen: dict[tuple[Element, str], dict[str, _Nested]] = {}
        subjects = {"[style*=counter]"}
        for each in (rules.of(root, names) for names in _NAMES.values()):
            for entry in (entry for entry in each.entries() if "counter" in entry.declarations):
                subjects |= entry.selector.subjects(each.conditions.quirks)
                subjects.update(("li", "ol", "ul") if "list-item" in entry.declarations else ())
        unclosed: list[Element] = []
        for element in search_for(",".join(sorted(subjects))).all(root):
            while unclosed and not unclosed[-1].contains(element):
                self._visit(unclosed.pop(), "::after")
            if not any(map(self._hides, element.flat_lineage())):
                self._visit(element, "")
                self._visit(element, "::before")
                unclosed.append(element)
        for element in reversed(unclosed):
            self._visit(element, "::after")

    def at(self, element: Element, pseudo: str, name: str) -> list[int]:
        return [value for _, value in self._seen.get((element, pseudo), {}).get(name, ())] or [0]

    def _hides(self, element: Element) -> bool:
        if element not in self._is_hidden:
            display = self._matcher.winners(element, SHOWING).get("display")
            self._is_hidden[element] = display is not None and display.value == "none"
        return self._is_hidden[element]

    def _visit(self, element: Element, pseudo: str) -> None:
        values = {name: winner.value for name, winner in self._matcher.winners(element, _NAMES[pseudo]).items()}
        if pseudo and values.get("content", "none") in ("none", "normal"):
            return
        scope = element if pseudo else element.parent_node
        self._now = now = {
            name: tuple(each for each in nested if each[0] is not None and each[0].contains(scope))
            for name, nested in self._now.items()
        }
        values = values if pseudo else _of_lists(element) | values
        for name, number in _CHANGES(values.get("counter-reset", "")):
            now[name] = (*(each for each in now.get(name, ()) if each[0] is not scope), (scope, int(number or 0)))
        for change in ("counter-increment", "counter-set"):
            for name, number in _CHANGES(values.get(change, "")):
                *outer, (own_scope, value) = now.get(name) or ((scope, 0),)
                value = int(number or 0) if change == "counter-set" else value + int(number or 1)
                now[name] = (*outer, (own_scope, value))
        self._seen[element, pseudo] = now


def _of_lists(element: Element) -> dict[str, str]:
    if element.local_name in ("ol", "ul"):
        start = parse_integer(element.attr("start") or "")
        return {"counter-reset": f"list-item {0 if start is None else start - 1}"}
    return {"counter-increment": "list-item"} if element.local_name == "li" else {}


def in_style(number: int, style: str) -> str:
    """A style that is not known counts in decimals."""
    text = ""
    if style.endswith(("-alpha", "-latin")) and number > 0:
        while number:
            number, letter = divmod(number - 1, 26)
            text = chr(ord("a") + letter) + text
    elif style.endswith("-roman") and 0 < number < 4000:
        for numeral, worth in _NUMERALS.items():
            times, number = divmod(number, worth)
            text += numeral * times
    elif style != "none":
        text = f"{number:02}" if style == "decimal-leading-zero" else str(number)
    return text.upper() if style.startswith("upper-") else text
