"""The cascade for any property by name, custom ones included. It is slower than `Styles.of`, and keeps no results."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from wci_sim import limits
from wci_sim.dom.css.contexts import features_of, likeness_of
from wci_sim.dom.css.properties import INHERITED_LOOKS
from wci_sim.dom.css.rules import Winner, cascade
from wci_sim.dom.css.scopes import Scopes
from wci_sim.dom.selectors.matching import MatchRun

if TYPE_CHECKING:
    from wci_sim.dom.element import Element

Pending: TypeAlias = tuple[tuple["Element", str], ...]
"""The properties that wait for the value of a variable."""


class Lookup:
    """Valid until the page changes."""

    def __init__(self, scopes: Scopes) -> None:
        self.run = MatchRun(None)
        self.features: frozenset[str] = frozenset()
        """What the rules for the variables that were looked up read."""
        self._scopes = scopes
        self._values: defaultdict[str, dict[Element, str | None]] = defaultdict(dict)
        self._in_cycles: set[tuple[Element, str]] = set()
        """These have no value, whatever their fallbacks."""

    def winners(self, element: Element, names: frozenset[str], pending: Pending = ()) -> dict[str, Winner]:
        """The declarations that decide these properties."""
        index = self._scopes.matcher(element.get_root_node(), names).index
        likeness = likeness_of(element, index)
        candidates = index.candidates(features_of(likeness, index.viewing.quirks))
        matched = [each for each in candidates if each.entry.selector.test(element, self.run)]
        crossing, reads = self._scopes.crossing(element, names, self.run)
        if min(names).startswith("--") and not (index.features <= self.features and not reads):
            self.features = self.features.union(index.features, dict(reads))
        matched += (*crossing, index.inline_candidate(likeness[3]))
        return cascade(matched, partial(self.substitute, element, pending=pending))

    def specified(self, element: Element, name: str, pending: Pending = ()) -> str | None:
        """The value that the cascade or inheritance gives."""
        if (element, name) in pending:
            self._in_cycles.update(pending[pending.index((element, name)) :])
            return None
        if len(pending) > limits.VARIABLE_DEPTH:
            if (sheets := self._scopes.sheets) is not None:
                sheets.pass_over("a var()", f"it leads through more than {limits.VARIABLE_DEPTH} others")
            return None
        found, is_inherited = self._values[name], name.startswith("--") or name in INHERITED_LOOKS
        node: Element | None = element
        passed, value = [], None
        while node is not None:
            if node in found:
                value = found[node]
                break
            passed.append(node)
            winner = self.winners(node, frozenset((name,)), (*pending, (node, name))).get(name)
            declared = "unset" if winner is None else winner.value
            if declared != "inherit" and (declared != "unset" or not is_inherited):
                value = None if declared in ("initial", "unset") or (node, name) in self._in_cycles else declared
                break
            node = node.flat_parent
        found.update(dict.fromkeys(passed, value))
        return value

    def substitute(self, element: Element, value: str, pending: Pending = ()) -> str | None:
        from wci_sim.dom.css.variables import substitute

        return substitute(value, lambda name: self.specified(element, name, pending))
