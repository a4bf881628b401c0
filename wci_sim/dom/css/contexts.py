"""From what an element has, and its parent's context, to its own: each such step is worked out once for all pages.

Most elements look like many others, down to their classes. So the rules are matched against each new kind of element,
not against each element, and only rules that ask for more than tags, classes and ids are run on the element itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from wci_sim import limits
from wci_sim.dom import native
from wci_sim.dom.css.computed import IS_LEFT_OUT, Style, compute
from wci_sim.dom.css.properties import VARIABLE, Declaration
from wci_sim.dom.css.rules import BROWSER, Candidate, Entry, Imported, RuleIndex, Viewing, cascade
from wci_sim.dom.selectors.parts import CUSTOM, Part, Reach
from wci_sim.dom.text import ascii_lower, split_tokens
from wci_sim.errors import LimitError

if TYPE_CHECKING:
    from wci_sim.dom.element import Element
    from wci_sim.dom.selectors.matching import MatchRun

Likeness: TypeAlias = tuple[str, str | None, str | None, tuple[Declaration, ...], tuple[str, ...]]
"""An element's tag, classes, id if a rule reads it, inline declarations, and the names of its attributes."""

_HIDING = {"content-visibility": ("hidden",), "display": ("none",), "visibility": ("collapse", "hidden")}


def _is_left_out(element: Element, run: MatchRun) -> bool:
    parent = element.parent_element
    return parent is not None and not parent._shows(element)


_PICKING = Part(_is_left_out, reads=frozenset({("[multiple", Reach.BELOW), ("[size", Reach.BELOW)}))
_LEFT_OUT = Candidate(Entry(_PICKING, (Declaration(IS_LEFT_OUT, "yes"),), ""), BROWSER, 0)


class Context:
    """An element's style, and what its descendants' rules need to know of it and its ancestors."""

    __slots__ = ("above", "matcher", "plans", "style")

    def __init__(self, matcher: Matcher, style: Style, above: frozenset[str]) -> None:
        self.matcher, self.style, self.above = matcher, style, above
        self.plans: dict[Likeness | tuple[str, str | None], Plan] = {}
        """For the children met so far. Where its tag and classes say all about a child, also by those alone."""


class Plan:
    """How to get the context of the elements that are alike and have parents in one context."""

    __slots__ = ("_above", "_features", "_outcomes", "_parent", "_tag", "certain", "doubtful", "outcome", "reads")

    def __init__(self, parent: Context, likeness: Likeness) -> None:
        index = parent.matcher.index
        self._parent, self._tag = parent, ascii_lower(likeness[0])
        self._features = features = features_of(likeness, index.viewing.quirks)
        self._above = parent.above.union(index.features_above & features)
        self._outcomes: dict[tuple[Candidate, ...], Context] = {}
        self.certain = [index.inline_candidate(likeness[3])] if likeness[3] else []
        self.doubtful = [_LEFT_OUT] if parent.style.picks_children else []
        """The rules that have to be run on each element."""
        for each in index.candidates(features):
            if not any(map(parent.above.isdisjoint, each.entry.selector.needs_above)):
                (self.certain if each.entry.selector.is_plain else self.doubtful).append(each)
        if len(self.doubtful) > (most := limits.RULES_RUN_ON_AN_ELEMENT):
            raise LimitError(f"more than {most:,} style rules must be tried on a <{self._tag[:40]}>: use styles=False")
        self.reads = frozenset().union(*(each.entry.selector.reads for each in self.doubtful))
        self.outcome = None if self.doubtful or _has_variables(self.certain) else self.context((), _no_variables)
        """Where it is the same for all."""

    def matching(self, element: Element, run: MatchRun) -> tuple[Candidate, ...]:
        return tuple([each for each in self.doubtful if each.entry.selector.test(element, run)])

    def context(self, matching: tuple[Candidate, ...], substitute: Callable[[str], str | None]) -> Context:
        context = self._outcomes.get(matching)
        if context is None:
            matched = [*self.certain, *matching]
            context = self._parent.matcher.context(self._style(matched, substitute), self._above)
            if not _has_variables(matched):
                self._outcomes[matching] = context
        return context

    def _style(self, matched: list[Candidate], substitute: Callable[[str], str | None]) -> Style:
        tag, parent = self._tag, self._parent
        declared = {name: winner.value for name, winner in cascade(matched, substitute).items()}
        if tag in ("body", "html") and not parent.matcher.index.viewing.screen.has_scripts:
            # A page that hides all of itself does so until its scripts have run, which they never will.
            declared = {name: value for name, value in declared.items() if value not in _HIDING.get(name, ())}
            declared.setdefault("display", "block")
        picks_children = tag == "select" or (tag == "details" and "[open" not in self._features)
        return compute(parent.style, tag, tuple(declared.items()), picks_children)


class Matcher:
    """The contexts and plans that have been worked out for some sheets."""

    def __init__(self, sheets: tuple[Imported, ...], viewing: Viewing) -> None:
        self.sheets = sheets
        self.index = RuleIndex(sheets, viewing)
        self.features = frozenset(self.index.features | dict(_PICKING.reads).keys())
        self._contexts: dict[tuple[Style, frozenset[str]], Context] = {}
        self._plan_count = 0

    def context(self, style: Style, above: frozenset[str] = frozenset()) -> Context:
        key = style, above
        return self._contexts.get(key) or self._contexts.setdefault(key, Context(self, style, above))

    def plan(self, parent: Context, likeness: Likeness) -> Plan:
        self._plan_count += 1
        if self._plan_count > limits.KEPT_STYLE_PLANS:
            self._plan_count, forgotten, self._contexts = 0, self._contexts, {}
            for context in (parent, *forgotten.values()):
                context.plans.clear()
        plan = parent.plans[likeness] = Plan(parent, likeness)
        return plan


matcher_for = lru_cache(maxsize=limits.KEPT_SHEETS)(Matcher)


def likeness_of(element: Element, index: RuleIndex) -> Likeness:
    attr, copied = element.attr, element._attributes
    names = native.attribute_names(element._source) if copied is None else tuple(copied)  # type: ignore[arg-type]
    if not names:
        return element.local_name, None, None, (), ()
    name, style = attr("id"), attr("style")
    if name and id_feature(name, index.viewing.quirks) not in index.features:
        name = None
    return element.local_name, attr("class"), name, index.inline(style) if style else (), names


def features_of(likeness: Likeness, quirks: bool) -> set[str]:
    tag, classes, name, _, attributes = likeness
    features = {ascii_lower(tag), *("[" + ascii_lower(each) for each in attributes), *class_features(classes, quirks)}
    if name:
        features.add(id_feature(name, quirks))
    if "-" in tag:
        features.add(CUSTOM)
    return features


def class_features(classes: str | None, quirks: bool) -> list[str]:
    return ["." + each for each in split_tokens(ascii_lower(classes) if quirks else classes)] if classes else []


def id_feature(name: str, quirks: bool) -> str:
    return "#" + (ascii_lower(name) if quirks else name)


def _has_variables(candidates: Iterable[Candidate]) -> bool:
    return any(VARIABLE.search(declaration.value) for each in candidates for declaration in each.entry.declarations)


def _no_variables(value: str) -> None:
    return None
