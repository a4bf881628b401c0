"""`@scope`: https://drafts.csswg.org/css-cascade-6/#scoped-styles"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from wci_sim.dom.css.tokens import component_values, significant, word, written
from wci_sim.dom.selectors.matching import MatchRun, Test
from wci_sim.dom.selectors.parts import Part, Reach, Reads, union
from wci_sim.dom.selectors.selector import compile_list

if TYPE_CHECKING:
    from wci_sim.dom.element import Element


class _Root(NamedTuple):
    """A root in whose scope some element is."""

    run: MatchRun
    """In which it is `:scope`."""
    depth: int
    outer: _Root | None
    """The root of the enclosing `@scope` under which it was found."""


class StyleScope:
    def __init__(self, start: list[Part] | None, limit: list[Part], outer: StyleScope | None) -> None:
        """Without a `start`, its root is the parent of the element that brings the sheet."""
        self._start, self._limit, self._outer = start, union(limit), outer
        self.reads: Reads = union([*(start or ()), *limit]).reaching(Reach.BELOW)
        self.reads |= frozenset() if outer is None else outer.reads

    def nearness(self, element: Element, test: Test, run: MatchRun, owner_parent: Element | None) -> int:
        """The depth, from 1, of the deepest root under which the element passes the test. 0 if there is none."""
        _, roots = self._roots(element, run, owner_parent)
        return next((root.depth for root in reversed(roots) if test(element, root.run)), 0)

    def nearness_of_host(self, host: Element, test: Test, run: MatchRun, owner_parent: Element | None) -> int:
        """Likewise, for the host of the tree that has the rule."""
        return sum(test(host, root.run) for root in self._at_host(host, run, owner_parent))

    def _roots(self, element: Element, run: MatchRun, owner_parent: Element | None) -> tuple[int, list[_Root]]:
        """The element's depth, and the roots in whose scope it is."""
        known: dict[Element, tuple[int, list[_Root]]] = run.memos[self, owner_parent]
        unknown = []
        node: Element | None = element
        while node is not None and node not in known:
            unknown.append(node)
            node = node.parent_element
        depth, roots = (
            (1, self._at_host(unknown[-1].get_root_node().host, run, owner_parent)) if node is None else known[node]
        )
        for each in reversed(unknown):
            depth += 1
            outers = [None] if self._outer is None else self._outer._roots(each, run, owner_parent)[1]
            roots = [root for root in roots if any(root.outer is outer for outer in outers)]
            roots += [
                _Root(MatchRun(each), depth, outer)
                for outer in outers
                if self._starts_at(each, outer.run if outer else run, owner_parent)
            ]
            roots = [root for root in roots if not self._limit.test(each, root.run)]
            known[each] = depth, roots
        return known[element]

    def _starts_at(self, element: Element, run: MatchRun, owner_parent: Element | None) -> bool:
        return element is owner_parent if self._start is None else any(each.test(element, run) for each in self._start)

    def _at_host(self, host: Element | None, run: MatchRun, owner_parent: Element | None) -> list[_Root]:
        """A scope in a shadow tree may start at the tree's host."""
        if host is None or self._outer is not None:
            return []
        tests = [each.crossing.origin for each in self._start or () if each.crossing and each.crossing.kind == "host"]
        is_root = host is owner_parent if self._start is None else any(test(host, run) for test in tests)
        return [_Root(MatchRun(host), 1, None)] if is_root else []


def read_scope(
    prelude: str, quirks: bool, rule: Part | None, outer: StyleScope | None, *, is_scoped: bool
) -> StyleScope | None:
    """None if it is malformed. `rule` is the style rule around it, and `outer` the scope."""
    tokens = significant(component_values(prelude))
    start = limit = None
    if tokens and tokens[0].type == "() block":
        start = compile_list(written(tokens.pop(0).content), quirks, rule, is_scoped=is_scoped) or []
    if len(tokens) == 2 and word(tokens[0]) == "to" and tokens[1].type == "() block":
        limit, tokens = compile_list(written(tokens[1].content), quirks, is_scoped=True) or [], []
    return None if tokens or [] in (start, limit) else StyleScope(start, limit or [], outer)
