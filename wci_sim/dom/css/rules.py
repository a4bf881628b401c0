"""The rules of some sheets that set some properties, in an index: https://drafts.csswg.org/css-cascade-5/#cascading"""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeAlias, cast

from wci_sim import limits
from wci_sim.dom.css import defaults
from wci_sim.dom.css.properties import VARIABLE, Declaration, declarations_for, mention_of, usual_spelling
from wci_sim.dom.css.screen import Screen
from wci_sim.dom.css.sheets import Rule, Sheet, parse_sheet
from wci_sim.dom.selectors.parts import TREE, Part, rarest, union
from wci_sim.dom.selectors.selector import rule_selectors

LayerName: TypeAlias = tuple[object, ...]


class Level(NamedTuple):
    """Where a rule stands before specificity counts. Among normal declarations the higher wins."""

    scope: int
    """0 for the element's own tree, more for those around it and less for those that it is shown in."""
    layer: float = 0


BROWSER, ATTRIBUTES, INLINE = Level(-1001), Level(-1000), Level(0, math.inf)

_NO_SELECTOR = union([])
_LAYER_NAME = re.compile(r"[\w\\-]+(?:\.[\w\\-]+)*").fullmatch
_SCOPE = re.compile(r"\((.*?)\)(?:\s*to\s*\((.*)\))?", re.DOTALL).fullmatch


class Imported(NamedTuple):
    """A sheet, with what each of its `@import`s brought."""

    sheet: Sheet
    imports: tuple[tuple[Rule, str | None, Imported], ...] = ()
    """The rule, the layer that it names (empty for one without a name), and the sheet."""


class Viewing(NamedTuple):
    """All else that decides which rules count."""

    screen: Screen
    quirks: bool
    names: frozenset[str]
    """The properties that are wanted."""


class Entry(NamedTuple):
    """One selector of a rule."""

    selector: Part
    declarations: tuple[Declaration, ...]
    text: str


@dataclass(frozen=True, eq=False, slots=True)
class Candidate:
    entry: Entry
    level: Level
    order: int


class Winner(NamedTuple):
    value: str
    source: Candidate


class RuleIndex:
    def __init__(self, sheets: tuple[Imported, ...], viewing: Viewing) -> None:
        self.viewing = viewing
        self.features: set[str] = {"[part", "[style", TREE}
        """All that the rules read."""
        self.features_above: set[str] = set()
        """What they need of an element's ancestors."""
        self._by_feature: defaultdict[str, list[Candidate]] = defaultdict(list)
        self._crossing: dict[tuple[str, int], list[Candidate]] = {}
        self.all = [Candidate(entry, level, order) for order, (level, entry) in enumerate(_in_layers(sheets, viewing))]
        for candidate in self.all:
            selector = candidate.entry.selector
            for feature in rarest(selector.needs) if selector.needs else ("",):
                self._by_feature[feature].append(candidate)
            self.features.update(*selector.needs, *selector.needs_above, dict(selector.reads))
            self.features_above.update(*selector.needs_above)

    def candidates(self, features: Set[str]) -> list[Candidate]:
        """The rules that can match an element with these features."""
        filed = dict.fromkeys(each for feature in ("", *features) for each in self._by_feature.get(feature, ()))
        return [each for each in filed if not any(map(features.isdisjoint, each.entry.selector.needs))]

    def crossing(self, kind: str, scope: int) -> list[Candidate]:
        """The rules of this kind for elements of another tree, from which this one is `scope` trees outwards."""
        if (kind, scope) not in self._crossing:
            self._crossing[kind, scope] = [
                Candidate(each.entry, each.level._replace(scope=scope), each.order)
                for each in self.all
                if (crossing := each.entry.selector.crossing) is not None and crossing.kind == kind
            ]
        return self._crossing[kind, scope]

    def inline(self, style: str) -> tuple[Declaration, ...]:
        """What a `style` attribute says about the wanted properties."""
        names = self.viewing.names
        return declarations_for(style, names) if mention_of(names)(style) else ()

    @staticmethod
    def inline_candidate(declarations: tuple[Declaration, ...]) -> Candidate:
        return Candidate(Entry(_NO_SELECTOR, declarations, ""), INLINE, 0)


def cascade(matched: Iterable[Candidate], substitute: Callable[[str], str | None]) -> dict[str, Winner]:
    """The value that wins for each property."""
    declared = [(candidate, declaration) for candidate in matched for declaration in candidate.entry.declarations]
    winners: dict[str, Winner] = {}
    ceilings: dict[str, Level] = {}
    for candidate, (name, value, _) in reversed(sorted(declared, key=_precedence)):  # noqa: C413 (the last of equals wins)
        if name in winners or (name in ceilings and candidate.level >= ceilings[name]):
            continue
        written = substitute(value) if VARIABLE.search(value) else value
        spelled = None if written is None else usual_spelling(name, written)
        if spelled in ("revert", "revert-layer"):
            ceilings[name] = ATTRIBUTES if spelled == "revert" else candidate.level
        else:
            winners[name] = Winner(
                ("initial" if name[:2] == "--" else "unset") if spelled is None else spelled, candidate
            )
    return winners


def _precedence(declared: tuple[Candidate, Declaration]) -> tuple[float, ...]:
    candidate, declaration = declared
    scope, layer = candidate.level
    if declaration.is_important:  # It turns the order round, but a style attribute stays above its tree's sheets.
        scope, layer = -scope, layer if layer == INLINE.layer else -layer
    return declaration.is_important, scope, layer, candidate.entry.selector.specificity, candidate.order


def _in_layers(sheets: tuple[Imported, ...], viewing: Viewing) -> Iterator[tuple[Level, Entry]]:
    for level, text in ((BROWSER, defaults.BROWSER), (ATTRIBUTES, defaults.ATTRIBUTES)):
        digest = _digest(_built_in(text), viewing._replace(screen=Screen(), quirks=False))
        yield from ((level, item) for _, item in digest if isinstance(item, Entry))
    named = [each for sheet in sheets for each in _with_imports(sheet, (), viewing)]
    # A layer stands where it is first named, and its own rules after those of the layers in it.
    places: dict[LayerName, int] = {}
    for name in dict.fromkeys(name for name, _ in named):
        for length in range(len(name) + 1):
            places.setdefault(name[:length], len(places))
    ranked = sorted(places, key=lambda name: [*(places[name[: end + 1]] for end in range(len(name))), math.inf])
    levels = {name: Level(0, number) for number, name in enumerate(ranked)}
    yield from ((levels[name], entry) for name, entry in named if entry is not None)


_built_in = lru_cache(parse_sheet)


def _with_imports(source: Imported, layer: LayerName, viewing: Viewing) -> Iterator[tuple[LayerName, Entry | None]]:
    imports = {id(rule): (name, imported) for rule, name, imported in source.imports}
    unnamed: defaultdict[object, object] = defaultdict(object)  # A sheet that is used twice has its own each time.
    for inner, item in _digest(source.sheet, viewing):
        name = layer + tuple(each if isinstance(each, str) else unnamed[each] for each in inner) if inner else layer
        if not isinstance(item, Rule):
            yield name, item
        elif id(item) in imports:
            into, imported = imports[id(item)]
            name += () if into is None else _layer_name(into)
            yield name, None
            yield from _with_imports(imported, name, viewing)


Digest: TypeAlias = list[tuple[LayerName, Entry | Rule | None]]
"""A sheet's entries and `@import`s, each with its layer. None only names the layer."""


def _digest(sheet: Sheet, viewing: Viewing) -> Digest:
    if viewing not in sheet.digests:
        if len(sheet.digests) > limits.KEPT_SHEETS:
            sheet.digests.clear()
        sheet.digests[viewing] = list(_Reader(viewing, mention_of(viewing.names)).read(sheet.rules, (), None))
    return cast("Digest", sheet.digests[viewing])


class _Reader(NamedTuple):
    viewing: Viewing
    mentions: Callable[[str], object]

    def read(
        self, content: Iterable[Rule | str], layer: LayerName, outer: tuple[list[Part], str] | None
    ) -> Iterator[tuple[LayerName, Entry | Rule | None]]:
        """`outer` is the style rule around the content: its selectors and their text."""
        for item in content:
            if isinstance(item, str):
                if outer and self.mentions(item) and (found := declarations_for(item, self.viewing.names)):
                    yield from ((layer, Entry(selector, found, outer[1])) for selector in outer[0])
            elif item.keyword == "import":
                yield layer, item
            elif item.keyword == "layer":
                for name in _layers_named(item):
                    yield layer + name, None
                    yield from self.read(item.content or (), layer + name, outer)
            elif item.content and self._matters(item.content):
                if item.keyword in ("", "scope"):
                    yield from self._read_selected(item, layer, outer)
                elif self._holds(item):
                    yield from self.read(item.content, layer, outer)

    def _read_selected(
        self, rule: Rule, layer: LayerName, outer: tuple[list[Part], str] | None
    ) -> Iterator[tuple[LayerName, Entry | Rule | None]]:
        text, content = (rule.prelude, rule.content or ()) if not rule.keyword else _as_nesting(rule)
        if outer is None:
            selectors = top_selectors(text, self.viewing.quirks)
        else:
            selectors, text = rule_selectors(text, self.viewing.quirks, union(outer[0])), f"{outer[1]} {{ {text}"
        if selectors:
            yield from self.read(content, layer, (selectors, text))

    def _matters(self, content: tuple[Rule | str, ...]) -> bool:
        if len(content) == 1 and isinstance(text := content[0], str):
            return bool(self.mentions(text) and declarations_for(text, self.viewing.names))
        return True

    def _holds(self, rule: Rule) -> bool:
        from wci_sim.dom.css import conditions

        if rule.keyword == "media":
            return conditions.matches_media(rule.prelude, self.viewing.screen)
        if rule.keyword == "container":
            return conditions.matches_container(rule.prelude, self.viewing.screen)
        return rule.keyword == "supports" and conditions.supports(rule.prelude)


# A script that adds rules one by one makes a new sheet each time.
top_selectors = lru_cache(maxsize=4096)(rule_selectors)


def _as_nesting(scope: Rule) -> tuple[str, tuple[Rule | str, ...]]:
    """`@scope (root) to (limit)` as a style rule. Nearness to the root breaks no ties here."""
    root, limit = found.groups() if (found := _SCOPE(scope.prelude)) else (":root", None)
    outside = f":where(:not(& :is({limit}), & :is({limit}) *))" if limit else ""

    def within(item: Rule | str) -> Rule | str:
        if isinstance(item, str) or item.keyword:
            return item
        selectors = item.prelude.replace(":scope", "&:not([\\0])")
        return item._replace(prelude=f"{selectors}{outside}")

    return f":where({root})", tuple(map(within, scope.content or ()))


def _layers_named(rule: Rule) -> list[LayerName]:
    names = [name.strip() for name in rule.prelude.split(",")]
    if rule.content is not None and names == [""]:
        return [_layer_name("")]
    is_valid = all(map(_LAYER_NAME, names)) and (rule.content is None or len(names) == 1)
    return list(map(_layer_name, names)) if is_valid else []


def _layer_name(text: str) -> LayerName:
    return tuple(text.split(".")[: limits.SHEET_DEPTH]) if text else (object(),)
