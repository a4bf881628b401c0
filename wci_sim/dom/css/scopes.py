"""The rules of each tree, and those that reach from one tree into another: https://drafts.csswg.org/css-scoping-1/"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from wci_sim.dom.css.contexts import Matcher, matcher_for
from wci_sim.dom.css.loading import PageSheets
from wci_sim.dom.css.properties import SHOWING
from wci_sim.dom.css.rules import Candidate, Viewing
from wci_sim.dom.selectors.matching import MatchRun
from wci_sim.dom.selectors.parts import Crossing, Reads
from wci_sim.dom.text import split_tokens
from wci_sim.forks import Forkable, Shallow, Shared

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element
    from wci_sim.dom.node import Node

_HOST_SCOPE = -500
"""Rules for the host are weaker than those of any slot that it is shown in."""


class Scopes(Forkable):
    """The document is one scope, and each shadow tree another."""

    sheets: PageSheets | None = None
    features: Shared[frozenset[str]] = frozenset()
    """All that the rules in use read."""
    _matchers: Shallow[dict[Node, Matcher]]

    def __init__(self, document: Document) -> None:
        self._document = document
        self._matchers = {}
        self._in_doubt: dict[Node, None] = {}

    def matcher(self, root: Node, names: frozenset[str] = SHOWING) -> Matcher:
        matcher = self._matchers.get(root)
        if matcher is None:
            sheets = () if self.sheets is None else self.sheets.in_force(root)
            quirks = bool(sheets) and self._document.compat_mode == "BackCompat"
            matcher = self._matchers[root] = matcher_for(sheets, Viewing(self._document.screen, quirks, SHOWING))
            self.watch(matcher.features)
        return matcher if names is SHOWING else matcher_for(matcher.sheets, matcher.index.viewing._replace(names=names))

    def watch(self, features: frozenset[str]) -> None:
        if not features <= self.features:
            self.features = self.features | features if self.features else features

    def doubt(self, *roots: Node) -> None:
        """These trees, or else all, may have other sheets now."""
        self._in_doubt.update(dict.fromkeys(roots or self._matchers))

    def forget(self, root: Node) -> None:
        self._matchers.pop(root, None)
        self._in_doubt.pop(root, None)

    def take_changed(self) -> list[Node]:
        """The roots of the trees whose rules are not what they were."""
        doubted, self._in_doubt = self._in_doubt, {}
        return [root for root in doubted if (old := self._matchers.pop(root, None)) and old is not self.matcher(root)]

    def crossing(self, element: Element, names: frozenset[str], run: MatchRun) -> tuple[tuple[Candidate, ...], Reads]:
        """The rules of other trees that match the element, and what those that might have matched read."""
        matched: list[Candidate] = []
        reads: Reads = frozenset()
        for kind, root, origin, scope, parts in _ways_in(element):
            for candidate in self.matcher(root, names).index.crossing(kind, scope):
                across = cast("Crossing", candidate.entry.selector.crossing)
                reads |= candidate.entry.selector.reads
                if across.parts <= parts and across.origin(origin, run) and across.subject(element, run):
                    matched.append(candidate)
        return tuple(matched), reads


def _ways_in(element: Element) -> Iterator[tuple[str, Node, Element, int, set[str]]]:
    """The kind of selector, the tree that has it, what it starts from, that tree's rank, and the names as a part."""
    if element.shadow is not None:
        yield "host", element.shadow, element, _HOST_SCOPE, set()
    node, scope = element, 0
    while (host := node.parent_element) and host.shadow and (slot := host.shadow.slot_for(node)):
        node, scope = slot, scope - 1
        if element.local_name != "slot":
            yield "slotted", host.shadow, slot, scope, set()
    node, scope, parts = element, 0, set(split_tokens(element.attr("part") or ""))
    while parts and (host := node.get_root_node().host) is not None:
        node, scope = host, scope + 1
        yield "part", host.get_root_node(), host, scope, parts
        exported = [[name.strip() for name in each.split(":")] for each in (host.attr("exportparts") or "").split(",")]
        parts = {names[-1] for names in exported if names[0] in parts}
