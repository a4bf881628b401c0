"""An index of the rules in one sheet that set some properties. Every page that has the sheet shares it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count
from typing import NamedTuple, TypeAlias

from wci_sim import limits
from wci_sim.dom.css import clues
from wci_sim.dom.css.properties import SHOWING, with_shorthands
from wci_sim.dom.css.scoping import StyleScope, read_scope
from wci_sim.dom.css.screen import Screen
from wci_sim.dom.css.sheets import Rule, Sheet, without_comments
from wci_sim.dom.css.subjects import STATEMENT, Filed, RulesBySubject, declared_by
from wci_sim.dom.css.variables import Registration, read_registration
from wci_sim.dom.selectors.parts import Reach, Reads, union
from wci_sim.dom.selectors.pseudo_classes import SCOPE_ROOT
from wci_sim.dom.selectors.rule_selector import RuleSelector, from_parts, read_selectors
from wci_sim.dom.selectors.selector import compile_list

LayerName: TypeAlias = tuple[object, ...]

_ORDERS_IN_A_RULE = 8 * limits.SHEET_RULES
"""Room for all that a rule can hold."""
_read_selectors = lru_cache(maxsize=limits.KEPT_STYLE_KEYS)(read_selectors)
"""A rule is in the index of each set of properties that it has, and CSS-in-JS makes its sheets again and again."""
_READS_MORE = re.compile(r"[+~:\[]").search
_LAYER_NAME = re.compile(r"[\w\\-]+(?:\.[\w\\-]+)*").fullmatch


class Conditions(NamedTuple):
    """What decides which of a sheet's rules count."""

    screen: Screen
    quirks: bool
    names: frozenset[str]
    """The properties that are wanted. With `::before` or `::after` among them, they are that pseudo-element's."""


@dataclass(eq=False, slots=True)
class Entry:
    """One selector of a rule, with the text of its declarations."""

    selector: RuleSelector
    declarations: str
    selector_text: str = ""
    order: int = 0
    layer: LayerName = ()
    scope: StyleScope | None = None
    containers: tuple[str, ...] = ()
    """The query of each `@container` around it."""
    clues: int = 0
    reads_only_needs: bool = False
    """Most selectors have only tags, classes and ids, and need not be compiled to tell what they read."""

    @property
    def is_by_name(self) -> bool:
        """Whether it matches just the elements that have all it needs, as a lone class does."""
        return self.reads_only_needs and self.selector.is_local and self.selector.is_vetted

    @property
    def reads(self) -> Reads:
        if self.is_by_name:
            return frozenset((each, Reach.ITSELF) for each in self.selector.needs)
        return self.selector.part.reads if self.scope is None else self.selector.part.reads | self.scope.reads

    def may_read(self, feature: str) -> bool:
        return not self.reads_only_needs or feature in self.selector.needs


class _Around(NamedTuple):
    """What the rules around some content give it."""

    orders: Iterator[int]
    """Gives each run of declarations its place in the sheet."""
    filed_under: frozenset[str]
    layer: LayerName = ()
    scope: StyleScope | None = None
    containers: tuple[str, ...] = ()
    selectors: list[RuleSelector] | None = None
    selector_text: str = ""
    is_scoped: bool = False
    """Whether `@scope` is nearer than any style rule."""
    pseudo_element: str = ""


def index_of(sheet: Sheet, conditions: Conditions) -> SheetIndex:
    index: SheetIndex | None = sheet.indexes.get(conditions)
    if index is None:
        rules = sheet.indexes.get(conditions.quirks) or RulesBySubject(sheet, conditions.quirks)
        if len(sheet.indexes) > limits.KEPT_PROPERTY_SETS:
            sheet.indexes.clear()
        index = SheetIndex(rules, conditions)
        sheet.indexes.update({conditions.quirks: rules, conditions: index})
    return index


class SheetIndex:
    """A rule is read when its subject is first asked for. Two threads may both read it, which does no harm."""

    has_imports = False

    def __init__(self, rules: RulesBySubject, conditions: Conditions) -> None:
        self.rules, self._conditions = rules, conditions
        self._by_subject: defaultdict[str, list[Entry]] = defaultdict(list)
        """Those without a subject are under the empty string."""
        self.crossing: list[Entry] = []
        """Those that can match an element of another tree."""
        self.layers: list[LayerName | Rule] = []
        """In order, each layer that is named and each `@import`, which may name more."""
        self.registrations: list[tuple[LayerName, str, Registration]] = []
        self._has_clues = conditions.names == SHOWING
        self._pseudo_element = next(iter(conditions.names & clues.PSEUDO_ELEMENTS.keys()), "")
        self._names = with_shorthands(conditions.names) | {STATEMENT}
        self.matters = bool(rules.filed) if self._has_clues else rules.may_set(self._names - {"all", STATEMENT})
        """False if the sheet has nothing to say of these properties."""
        self._layer_names: set[LayerName] = set()
        self._read_positions: set[int] = set()
        self.entries("")
        self.needs = {
            each for entries in self._by_subject.values() for entry in entries for each in entry.selector.needs
        }
        """What the selectors need that are filed under no subject."""

    @cached_property
    def ids(self) -> set[str]:
        """At least those that its selectors need."""
        return self.rules.ids | {each for each in self.needs if each[0] == "#"}

    @property
    def is_local(self) -> bool:
        """Whether it bears only on the elements that have its subjects."""
        return not (self.layers or self.crossing or self.entries(""))

    def subjects_among(self, features: Set[str]) -> set[str]:
        return self.rules.filed.keys() & features | self._by_subject.keys() & features

    def subjects(self) -> set[str]:
        return self.rules.filed.keys() | self._by_subject.keys()

    def entries(self, subject: str) -> list[Entry]:
        for filed in self.rules.filed.get(subject, ()):
            if filed[0] not in self._read_positions:
                self._read_filed(filed)
                self._read_positions.add(filed[0])
        return self._by_subject.get(subject, [])

    def _read_filed(self, filed: Filed) -> None:
        if self._has_clues or not self._names.isdisjoint(self.rules.names(filed)):
            position, subjects, groups, keyword, prelude, content = filed
            rule = Rule(keyword, prelude, content)
            for keyword, prelude in groups:
                rule = Rule(keyword, prelude, (rule,))
            self._read((rule,), _Around(count(position * _ORDERS_IN_A_RULE), frozenset(subjects)))

    def _read(self, content: Iterable[Rule | str], around: _Around) -> None:
        for item in content:
            if isinstance(item, str):
                if around.selectors:
                    self._add(item, around.selectors, around)
            elif not item.keyword:
                self._read_style_rule(item, around)
            elif item.keyword == "import":
                self.layers.append(item)
                self.has_imports = True
            elif item.keyword == "layer":
                for name in _layers_named(item):
                    if around.layer + name not in self._layer_names:
                        self._layer_names.add(around.layer + name)
                        self.layers.append(around.layer + name)
                    self._read(_nested(item.content or (), around), around._replace(layer=around.layer + name))
            elif item.keyword == "property":
                self._register(item, around)
            elif item.content and self._matters(item.content):
                self._read_at_rule(item, item.content, around)

    def _matters(self, content: tuple[Rule | str, ...]) -> bool:
        return any(self._sets(item) or (self._has_clues and _has_clue(item)) for item in content)

    def _sets(self, item: Rule | str) -> bool:
        return not self._names.isdisjoint(declared_by(item))

    def _read_style_rule(self, rule: Rule, around: _Around) -> None:
        if not rule.content or not self._matters(rule.content):
            return
        if self._has_clues or self._pseudo_element:
            for name, selectors in clues.originating(rule.prelude).items():
                if name == self._pseudo_element or (self._has_clues and _may_give_text(rule.content)):
                    self._read_with(selectors, rule.content, around._replace(pseudo_element=name))
        if not self._pseudo_element or any(isinstance(each, Rule) for each in rule.content):
            self._read_with(rule.prelude, rule.content, around)

    def _read_with(self, text: str, content: tuple[Rule | str, ...], around: _Around) -> None:
        quirks = self._conditions.quirks
        if around.selectors is None:
            selectors = _read_selectors(text, quirks)
        else:
            outer = union([each.part for each in around.selectors])
            selectors = from_parts(compile_list(text, quirks, outer, is_scoped=around.is_scoped) or [])
            text = f"{around.selector_text} {{ {text}"
        inner = _Around(*around[:5], selectors, text, False, around.pseudo_element)
        if len(content) == 1 and isinstance(content[0], str):
            self._add(content[0], selectors, inner)
        elif selectors and selectors[0].is_valid:
            self._read(content, inner)

    def _read_at_rule(self, rule: Rule, content: tuple[Rule | str, ...], around: _Around) -> None:
        from wci_sim.dom.css import conditions, media

        screen, quirks, _ = self._conditions
        inner = _nested(content, around)
        match rule.keyword:
            case "media" if media.matches_media(rule.prelude, screen):
                self._read(inner, around)
            case "supports" if conditions.supports(rule.prelude):
                self._read(inner, around)
            case "container":
                self._read(inner, around._replace(containers=(*around.containers, rule.prelude)))
            case "scope":
                outer = around.selectors and union([each.part for each in around.selectors])
                if scope := read_scope(rule.prelude, quirks, outer or None, around.scope, is_scoped=around.is_scoped):
                    root, text = from_parts([SCOPE_ROOT]), f"@scope {rule.prelude}"
                    self._read(content, _Around(*around[:3], scope, around.containers, root, text, is_scoped=True))

    def _register(self, rule: Rule, around: _Around) -> None:
        name = without_comments(rule.prelude).strip()
        is_wanted = name in self._conditions.names and (around.selectors is None or around.is_scoped)
        if is_wanted and (registration := read_registration(rule)):
            self.registrations.append((around.layer, name, registration))

    def _add(self, declarations: str, selectors: list[RuleSelector], around: _Around) -> None:
        orders, filed_under, layer, scope, containers, _, text, _, pseudo_element = around
        found = clues.clues_in(declarations) if self._has_clues else 0
        if self._has_clues and pseudo_element:
            found, declarations = clues.PSEUDO_ELEMENTS[pseudo_element] * clues.may_give_text(declarations), ""
        if not (found or (pseudo_element == self._pseudo_element and self._sets(declarations))):
            return
        order = next(orders)
        for selector in selectors:
            is_simple = selector.is_plain and not (scope or _READS_MORE(selector.skeleton))
            entry = Entry(selector, declarations, text, order, layer, scope, containers, found, is_simple)
            for subject in _subjects_for(selector, filed_under):
                self._by_subject[subject].append(entry)
            if not selector.skeleton and selector.part.crossing is not None:
                self.crossing.append(entry)


def _subjects_for(selector: RuleSelector, filed_under: frozenset[str]) -> Iterable[str]:
    """An entry must be found under a subject that has its rule read. For `p:is(.a)`, that is `p` and not `.a`."""
    if "" in filed_under or selector.subject in filed_under:
        return (selector.subject,)
    return selector.needs & filed_under or filed_under


def _has_clue(item: Rule | str) -> bool:
    if isinstance(item, str):
        return bool(clues.clues_in(item)) or clues.may_give_text(item)
    return any(map(_has_clue, item.content or ()))


def _may_give_text(content: tuple[Rule | str, ...]) -> bool:
    return any(
        clues.may_give_text(each) if isinstance(each, str) else _may_give_text(each.content or ()) for each in content
    )


def _nested(content: tuple[Rule | str, ...], around: _Around) -> tuple[Rule | str, ...]:
    """Declarations may stand directly in `@scope`, but Chromium drops those of a group rule that does."""
    return tuple(each for each in content if isinstance(each, Rule)) if around.is_scoped else content


def _layers_named(rule: Rule) -> list[LayerName]:
    names = [name.strip() for name in without_comments(rule.prelude).split(",")]
    if rule.content is not None and names == [""]:
        return [layer_name("")]
    is_valid = all(map(_LAYER_NAME, names)) and (rule.content is None or len(names) == 1)
    return list(map(layer_name, names)) if is_valid else []


def layer_name(text: str) -> LayerName:
    """A layer without a name is one of its own."""
    return tuple(text.split(".")[: limits.SHEET_DEPTH]) if text else (object(),)
