"""Finding the elements that rules may apply to, without looking at the others."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache
from typing import TYPE_CHECKING

from wci_sim import limits
from wci_sim.dom.css.contexts import class_features, id_feature
from wci_sim.dom.css.rules import BROWSER, RuleIndex
from wci_sim.dom.search import Search, search_for
from wci_sim.dom.selectors.parts import Needs, rarest
from wci_sim.dom.walks import ElementKey

if TYPE_CHECKING:
    from wci_sim.dom.document import Document

_ITSELF = ""
_PLAIN = re.compile(r"\[?[a-z][a-z0-9-]*").fullmatch
_PLAIN_NAME = re.compile(r"[.#][a-zA-Z][\w-]*", re.ASCII).fullmatch
_FEW_NAMES = 24
"""The parser finds this many classes as quickly as Python looks at every element that has one."""
_STYLED = Search("[style]")


class RuleReach:
    """Where the rules for some properties can apply, apart from what the browser gives a tag."""

    def __init__(self, index: RuleIndex, names: frozenset[str]) -> None:
        self._index, self._names = index, names
        self._anywhere: set[str] = set()
        self._by_name: defaultdict[str, set[str]] = defaultdict(set)
        """For a class or an id: what to search for inside an element that has it, or `_ITSELF`."""
        for candidate in index.all:
            selector = candidate.entry.selector
            if names.isdisjoint(each.name for each in candidate.entry.declarations):
                continue
            if candidate.level == BROWSER and not all(min(each)[0] == "[" for each in selector.needs):
                continue
            own, around = _names_among(selector.needs), _names_among(selector.needs_above)
            searches = [_css(each) for each in (rarest(selector.needs) if selector.needs else "*")]
            for name in own or around:
                self._by_name[name].update([_ITSELF] if own else searches)
            if not own and not around:
                self._anywhere.update(searches)
        are_few = len(self._by_name) <= _FEW_NAMES and all(map(_PLAIN_NAME, self._by_name))
        self._named = ",".join(self._by_name) if are_few and not index.viewing.quirks else "[class],[id]"
        self._of_names = lru_cache(maxsize=limits.KEPT_STYLE_PLANS)(self._searches)

    def keys(self, document: Document) -> dict[ElementKey, None]:
        found = search_for(",".join(sorted(self._anywhere))).keys(document) if self._anywhere else []
        styled, inline = _STYLED.keys(document), self._index.inline
        for key, element in zip(styled, document.readers(styled), strict=True):
            if any(each.name in self._names for each in inline(element.attr("style") or "")):
                found.append(key)
        named, of_names = search_for(self._named).keys(document) if self._by_name else [], self._of_names
        has_ids = any(name[0] == "#" for name in self._by_name)
        for key, element in zip(named, document.readers(named), strict=True):
            for css in of_names(element.attr("class"), has_ids and element.attr("id")):
                found += search_for(css).keys(document.element_for(key)) if css else (key,)
        return dict.fromkeys(found)

    def _searches(self, classes: str | None, name: str | None) -> list[str]:
        quirks = self._index.viewing.quirks
        features = [*class_features(classes, quirks), *([id_feature(name, quirks)] if name else ())]
        return sorted(set[str]().union(*(self._by_name.get(feature, ()) for feature in features)))


reach_of = lru_cache(maxsize=limits.KEPT_SHEETS)(RuleReach)


def _names_among(needs: Needs) -> frozenset[str]:
    """Classes or ids, of which one is needed."""
    features = rarest(needs) if needs else frozenset()
    return features if all(feature[0] in ".#" for feature in features) else frozenset()


def _css(feature: str) -> str:
    return "*" if not _PLAIN(feature) else f"{feature}]" if feature[0] == "[" else feature
