"""The cascade for one element at a time, and for any property, custom ones included."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, TypeAlias, cast

from wci_sim import limits
from wci_sim.dom.css import variables
from wci_sim.dom.css.cascade import Candidate, RuleSet, Winner, cascade
from wci_sim.dom.css.clues import PSEUDO_ELEMENTS, Clue
from wci_sim.dom.css.computed import IS_STRUCK, REPLACED
from wci_sim.dom.css.keys import constant_key, key_for, marks_of
from wci_sim.dom.css.page_rules import PageRules
from wci_sim.dom.css.properties import INHERITED_LOOKS, SHOWING
from wci_sim.dom.selectors.matching import MatchRun, Test
from wci_sim.dom.selectors.parts import TREE, Crossing
from wci_sim.dom.text import split_tokens
from wci_sim.dom.walks import ElementKey

if TYPE_CHECKING:
    from wci_sim.dom.css.counters import Counters
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element
    from wci_sim.dom.node import Node
    from wci_sim.dom.parent import ParentNode

Pending: TypeAlias = tuple[tuple["Element", str], ...]
"""The properties that wait for the value of another."""

_DECORATION = frozenset(("text-decoration", "text-decoration-line"))
_HOST_TREE = -500
"""Rules for the host are weaker than those of any slot that it is shown in."""


class Matcher:
    """Valid until the page changes."""

    def __init__(self, document: Document, rules: PageRules) -> None:
        self.document, self._rules, self._run = document, rules, MatchRun(None)
        self.reads: set[str] = set()
        """The features that decided the variables and the containers that were looked up."""
        self.rule_sets: set[RuleSet] = set()
        """The rules that they were looked up in. Another of those may match once an element has a new feature."""
        self.lookups = 0
        """Grows whenever a result rests on those."""
        self.looked_at: dict[ElementKey, None] = {}
        """The elements that had a clue."""
        self.far_reads: set[str] = set()
        """The features of other elements that decided what came of those."""
        self._counters: dict[Node, Counters] = {}
        self._values: defaultdict[str, dict[Element, str | None]] = defaultdict(dict)
        self._in_cycles: set[tuple[Element, str]] = set()
        """These have no value, whatever their fallbacks."""

    def style_key(self, element: Element) -> str:
        document, tag = self.document, element.local_name
        matched, inline, marks = self._matching(element, SHOWING, ()), element.attr("style") or "", marks_of(element)
        if not (matched or inline or marks):
            return tag
        facts = tag, matched, inline, marks, document.screen.has_scripts
        return constant_key(*facts) or key_for(
            *facts, partial(self.substitute, element), partial(self._look_closer, element)
        )

    def _look_closer(self, element: Element, clues: Clue, position: str) -> list[str]:
        """The lines that the clues add to its style key."""
        from wci_sim.dom.css import generated, out_of_view

        self.looked_at[element.key], lines = None, []
        if clues & (Clue.OFFSET | Clue.MOVED):
            lines.append(out_of_view.off_screen_mark(self, element))
        if Clue.NO_SIZE in clues:
            lines.append(out_of_view.folding_mark(self, element, position))
        if Clue.UNTOUCHABLE in clues:
            lines.append(out_of_view.fading_mark(self, element))
        if Clue.STRUCK in clues and (line := next(iter(self.closer(element, _DECORATION).values()), None)):
            lines.append(IS_STRUCK * ("line-through" in line.value.lower()))
        for pseudo, clue in PSEUDO_ELEMENTS.items() if element.local_name not in REPLACED else ():
            if clue in clues and (text := generated.generated_text(self, element, pseudo)):
                lines.append(f"{pseudo[2:]}:{text}")
        return list(filter(None, lines))

    def closer(self, element: Element, names: frozenset[str]) -> dict[str, Winner]:
        """As `winners`, for a style key that will rest on them."""
        root = element.get_root_node() if self.document.has_shadow_trees else self.document
        self.far_reads |= self._rules.shortlist(element, self._rules.of(root, names)).far_reads
        for _, tree, *_ in _ways_in(element) if self.document.has_shadow_trees else ():
            self.far_reads.update(*(dict(each.entry.reads) for each in self._rules.of(tree, names).crossing))
        return self.winners(element, names)

    def counters(self, element: Element) -> Counters:
        from wci_sim.dom.css.counters import Counters

        self.far_reads |= {TREE, "[class", "[hidden", "[start", "[style"}
        if (root := element.get_root_node()) not in self._counters:
            self._counters[root] = Counters(self, self._rules, cast("ParentNode", root))
        return self._counters[root]

    def winners(self, element: Element, names: frozenset[str], pending: Pending = ()) -> dict[str, Winner]:
        """The declarations that decide these properties."""
        matched, inline = self._matching(element, names, pending), element.attr("style") or ""
        if pseudo := names.intersection(PSEUDO_ELEMENTS):
            return cascade(matched, "", names, partial(self._substitute_in, element, pseudo))
        return cascade(matched, inline, names, partial(self.substitute, element, pending=pending))

    def _substitute_in(self, element: Element, pseudo: frozenset[str], value: str) -> str | None:
        """A pseudo-element's own variables come before those that it inherits."""

        def look_up(name: str) -> str | None:
            names, matched = pseudo | {name}, self._matching(element, pseudo | {name}, ((element, name),))
            own = cascade(matched, "", names, partial(self.substitute, element)).get(name)
            inherited = self.specified(element, name)
            return inherited if own is None else own.value

        return variables.substitute(value, look_up)

    def specified(self, element: Element, name: str, pending: Pending = ()) -> str | None:
        """The value that the cascade or inheritance gives."""
        self.lookups += 1
        if (element, name) in pending:
            self._in_cycles.update(pending[pending.index((element, name)) :])
            return None
        if len(pending) > limits.VARIABLE_DEPTH:
            if (sheets := self._rules.sheets) is not None:
                sheets.pass_over("a var()", f"it leads through more than {limits.VARIABLE_DEPTH} others")
            return None
        found, names, registration = self._values[name], frozenset((name,)), self.registration(name)
        is_inherited = name.startswith("--") or name in INHERITED_LOOKS
        is_inherited, value = (registration.inherits, registration.initial) if registration else (is_inherited, None)
        node: Element | None = element
        passed = []
        while node is not None:
            if node in found:
                value = found[node]
                break
            passed.append(node)
            winner = self.winners(node, names, (*pending, (node, name))).get(name)
            declared = "unset" if winner is None else winner.value
            is_invalid = winner is not None and (winner.is_invalid or (node, name) in self._in_cycles)
            if registration and registration.syntax and declared not in ("inherit", "initial"):
                declared = "unset" if is_invalid or not registration.accepts(declared) else declared
            elif is_invalid and name.startswith("--"):
                value = None
                break
            if declared != "inherit" and (declared != "unset" or not is_inherited):
                value = value if declared in ("initial", "unset") else declared
                break
            node = node.flat_parent
        found.update(dict.fromkeys(passed, value))
        return value

    def substitute(self, element: Element, value: str, pending: Pending = ()) -> str | None:
        return variables.substitute(value, lambda name: self.specified(element, name, pending))

    def registration(self, name: str) -> variables.Registration | None:
        """Only the page's own sheets can register a property."""
        return self._rules.of(self.document, frozenset((name,))).registrations.get(name)

    def _matching(self, element: Element, names: frozenset[str], pending: Pending) -> tuple[Candidate, ...]:
        has_shadows, run = self.document.has_shadow_trees, self._run
        root = element.get_root_node() if has_shadows else self.document
        rules = self._rules.of(root, names)
        matched, to_test, reads, _, _ = self._rules.shortlist(element, rules)
        if is_indirect := bool(pending) and pending[-1][1].startswith(("--", "container-")):
            self.reads.update(reads, ("[part", "[style"))
            self.rule_sets.add(rules)
        for each in to_test:
            if each.entry.scope is None and not each.entry.containers:
                matched += (each,) * each.entry.selector.part.test(element, run)
            elif nearness := self._nearness(element, each.entry.selector.part.test, each, root):
                matched += self._if_contained(element, each._replace(nearness=nearness), pending)
        for kind, root, origin, tree, parts in _ways_in(element) if has_shadows else ():
            for each in self._rules.of(root, names).crossing:
                across = cast("Crossing", each.entry.selector.part.crossing)
                self.reads.update(dict(each.entry.reads) if is_indirect else ())
                is_match = across.kind == kind and across.parts <= parts and across.subject(element, run)
                if is_match and (nearness := self._nearness(origin, across.origin, each, root)):
                    found = each._replace(level=each.level._replace(tree=tree), nearness=nearness)
                    matched += self._if_contained(element, found, pending)
        return matched

    def _nearness(self, element: Element, test: Test, candidate: Candidate, root: Node) -> int:
        """0 if the element fails the test. Otherwise more for a rule in an `@scope`, the nearer that starts."""
        if (scope := candidate.entry.scope) is None:
            return test(element, self._run)
        find = scope.nearness_of_host if element is root.host else scope.nearness
        depth = find(element, test, self._run, self._rules.owner_parent(root, candidate))
        return depth and depth + 1

    def _if_contained(self, element: Element, candidate: Candidate, pending: Pending) -> tuple[Candidate, ...]:
        """The candidate, if every `@container` around it holds."""
        for query in candidate.entry.containers:
            from wci_sim.dom.css.containers import holds

            self.lookups += 1
            if not holds(query, element, self, pending):
                return ()
        return (candidate,)


def _ways_in(element: Element) -> Iterator[tuple[str, Node, Element, int, set[str]]]:
    """How the rules of other trees can reach an element: https://drafts.csswg.org/css-scoping-1/

    The kind of selector, the tree that has it, what it starts from, that tree's rank, and the names as a part.
    """
    if element.shadow is not None:
        yield "host", element.shadow, element, _HOST_TREE, set()
    node, tree = element, 0
    while (host := node.parent_element) and host.shadow and (slot := host.shadow.slot_for(node)):
        node, tree = slot, tree - 1
        if element.local_name != "slot":
            yield "slotted", host.shadow, slot, tree, set()
    node, tree, parts = element, 0, set(split_tokens(element.attr("part") or ""))
    while parts and (host := node.get_root_node().host) is not None:
        node, tree = host, tree + 1
        yield "part", host.get_root_node(), host, tree, parts
        exported = [[name.strip() for name in each.split(":")] for each in (host.attr("exportparts") or "").split(",")]
        parts = {names[-1] for names in exported if names[0] in parts}
