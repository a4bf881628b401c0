"""The rules of one tree in their order, and which of them wins: https://drafts.csswg.org/css-cascade-5/#cascading"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from functools import cached_property, lru_cache
from typing import NamedTuple

from wci_sim import limits
from wci_sim.dom.css import defaults
from wci_sim.dom.css.properties import VARIABLE, Declaration, declarations_for, usual_spelling
from wci_sim.dom.css.rules import Conditions, Entry, LayerName, SheetIndex, index_of, layer_name
from wci_sim.dom.css.screen import Screen
from wci_sim.dom.css.sheets import Rule, Sheet
from wci_sim.dom.selectors.parts import NOTHING
from wci_sim.dom.selectors.rule_selector import from_parts


class Level(NamedTuple):
    """Where a rule stands before specificity counts. Among normal declarations the higher wins."""

    tree: int
    """0 for the element's own tree, more for those around it and less for those that it is shown in."""
    layer: float = 0


BROWSER, ATTRIBUTES, INLINE = Level(-1001), Level(-1000), Level(0, math.inf)

_BUILT_IN = {BROWSER: Sheet(defaults.BROWSER), ATTRIBUTES: Sheet(defaults.ATTRIBUTES)}
(_NO_SELECTOR,) = from_parts([NOTHING])


class Imported(NamedTuple):
    """A sheet, with what each of its `@import`s brought."""

    sheet: Sheet
    imports: tuple[tuple[Rule, str | None, Imported], ...] = ()
    """The rule, the layer that it names (empty for one without a name), and the sheet."""


class Candidate(NamedTuple):
    """An entry, and its standing among those of all sheets."""

    entry: Entry
    level: Level
    position: int = 0
    """That of its sheet, with imported sheets counted."""
    owner: int = 0
    """Which of the tree's sheets has it or imports it."""
    nearness: int = 1
    """More for a rule in an `@scope`, the nearer its root is to the element."""


class Winner(NamedTuple):
    value: str
    source: Candidate
    is_invalid: bool = False
    """Whether a `var()` in it came to nothing that the property takes."""


class RuleSet:
    """The browser's rules and those of some sheets, for some properties. Each is read when its subject is asked for."""

    def __init__(self, sheets: tuple[Imported, ...], conditions: Conditions) -> None:
        self.sheets, self.conditions = sheets, conditions
        self._places: dict[LayerName, int] = {(): 0}
        self.authored: list[tuple[SheetIndex, dict[LayerName, LayerName], int]] = []
        """Each of the page's sheets that matters, the full names of its layers, and the number of its owner."""
        for owner, sheet in enumerate(sheets):
            self._add(sheet, (), owner)
        # A layer stands where it is first named, and its own rules after those of the layers in it.
        places = self._places
        ranked = sorted(places, key=lambda name: [*(places[name[: end + 1]] for end in range(len(name))), math.inf])
        levels = {name: Level(0, number) for number, name in enumerate(ranked)}
        built_in = Conditions(Screen(), False, conditions.names)
        browsers = {level: index_of(sheet, built_in) for level, sheet in _BUILT_IN.items()}
        self._indexes: list[tuple[SheetIndex, dict[LayerName, Level], int]] = [
            (index, {(): level}, 0) for level, index in browsers.items() if index.matters
        ]
        self._indexes += [
            (index, {own: levels[names[own]] for own in names}, owner) for index, names, owner in self.authored
        ]
        self.crossing = [
            Candidate(entry, levels[entry.layer], position, owner)
            for position, (index, levels, owner) in enumerate(self._indexes)
            for entry in index.crossing
        ]
        registered = [
            (levels[layer], name, each)
            for index, levels, _ in self._indexes
            for layer, name, each in index.registrations
        ]
        self.registrations = {name: each for _, name, each in sorted(registered, key=lambda found: found[0])}
        self._by_subject: dict[str, list[Candidate]] = {}
        self._looked_up: set[str] = set()
        self._needs = set[str]().union(*(index.needs for index, _, _ in self._indexes))
        self._look_up({""})

    @cached_property
    def ids(self) -> set[str]:
        """At least those that its selectors need."""
        return set[str]().union(*(index.ids for index, _, _ in self._indexes))

    def candidates(self, subjects: Set[str], present: Set[str] | None) -> list[Candidate]:
        """Those for these subjects. Given the features that are `present` in a page, only those that can match."""
        self._look_up(subjects)
        found = [each for subject in {"", *subjects} for each in self._by_subject.get(subject, ())]
        return found if present is None else [each for each in found if each.entry.selector.needs <= present]

    def needs(self, subjects: Set[str]) -> Set[str]:
        """At least what the rules need that can match in a page with these features."""
        self._look_up(subjects)
        return self._needs

    def entries(self) -> list[Entry]:
        """All those of the page's own sheets."""
        return [entry for index, _, _ in self.authored for each in index.subjects() for entry in index.entries(each)]

    def _look_up(self, subjects: Set[str]) -> None:
        if self._looked_up.issuperset(subjects):
            return
        new, found = subjects - self._looked_up, defaultdict[str, list[Candidate]](list)
        for position, (index, levels, owner) in enumerate(self._indexes):
            for subject in index.subjects_among(new):
                found[subject] += [Candidate(e, levels[e.layer], position, owner) for e in index.entries(subject)]
        self._needs.update(*(each.entry.selector.needs for own in found.values() for each in own))
        self._by_subject.update(found)
        if len(self._looked_up) > limits.SHEET_RULES:  # A page can make up ever new classes.
            self._looked_up = set()
        self._looked_up |= new

    def _add(self, source: Imported, layer: LayerName, owner: int) -> None:
        index, imports = index_of(source.sheet, self.conditions), list(source.imports)
        names: dict[LayerName, LayerName] = {(): layer}
        unnamed: defaultdict[object, object] = defaultdict(object)  # A sheet that is used twice has its own each time.
        for item in index.layers:
            if not isinstance(item, Rule):
                names[item] = self._place(layer + tuple(each if type(each) is str else unnamed[each] for each in item))
            elif imports and imports[0][0] == item:
                _, into, imported = imports.pop(0)
                self._add(imported, layer if into is None else self._place(layer + layer_name(into)), owner)
        if index.matters:
            self.authored.append((index, names, owner))

    def _place(self, name: LayerName) -> LayerName:
        for length in range(len(name)):
            self._places.setdefault(name[: length + 1], len(self._places))
        return name


rule_set = lru_cache(maxsize=limits.KEPT_PROPERTY_SETS)(RuleSet)


def cascade(
    matched: Iterable[Candidate], inline: str, names: frozenset[str], substitute: Callable[[str], str | None]
) -> dict[str, Winner]:
    """The value that wins for each of these properties. `inline` is the element's `style` attribute.

    The strongest come first.
    """
    sources = [*matched, Candidate(Entry(_NO_SELECTOR, inline), INLINE)] if inline else matched
    declared = [(each, found) for each in sources for found in declarations_for(each.entry.declarations, names)]
    winners: dict[str, Winner] = {}
    ceilings: dict[str, Level] = {}
    reverted: set[tuple[str, int, int]] = set()
    for candidate, (name, value, _) in reversed(sorted(declared, key=_precedence)):  # noqa: C413 (the last of equals wins)
        rule = name, candidate.position, candidate.entry.order
        if name in winners or rule in reverted or (name in ceilings and candidate.level >= ceilings[name]):
            continue
        written = substitute(value) if VARIABLE.search(value) else value
        spelled = None if written is None else usual_spelling(name, written)
        if spelled in ("revert", "revert-layer"):
            ceilings[name] = ATTRIBUTES if spelled == "revert" else candidate.level
        elif spelled == "revert-rule":
            reverted.add(rule)
        else:
            winners[name] = Winner("unset" if spelled is None else spelled, candidate, spelled is None)
    return winners


def _precedence(declared: tuple[Candidate, Declaration]) -> tuple[float, ...]:
    (entry, (tree, layer), position, _, nearness), declaration = declared
    if declaration.is_important:  # It turns the order round, but a style attribute stays above its tree's sheets.
        tree, layer = -tree, layer if layer == INLINE.layer else -layer
    return declaration.is_important, tree, layer, entry.selector.specificity, nearness, position, entry.order
