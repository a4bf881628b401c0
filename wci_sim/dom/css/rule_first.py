"""The cascade for a whole page as it was parsed. Each rule finds its elements natively, and none is made."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from wci_sim import limits
from wci_sim.dom.css.cascade import Candidate, RuleSet
from wci_sim.dom.css.clues import clues_in
from wci_sim.dom.css.keys import MARKED, constant_key
from wci_sim.dom.css.page_rules import class_features, id_feature
from wci_sim.dom.css.properties import SHOWING, with_shorthands
from wci_sim.dom.native import NativeElement, Source
from wci_sim.dom.selectors.prefilter import by_feature
from wci_sim.dom.walks import ElementKey

_ALWAYS_SOUGHT = frozenset(("[aria-modal", "[disabled", "[style"))
_MAY_SHOW = re.compile("|".join((*with_shorthands(SHOWING), r"\\"))).search
_MISSED_AS_DISABLED = "select:disabled, optgroup[disabled], fieldset[disabled] fieldset"
"""At or below these, the native engine's `:disabled` matches less than Chromium's."""


class SourceStyles(NamedTuple):
    declared: dict[ElementKey, str]
    """See `Styles.declared`."""
    unsettled: dict[ElementKey, None]
    """The elements that only a `Matcher` can decide."""
    present: set[str]
    """See `PageRules.present`."""


def match_source(page: Source, rules: RuleSet, states: set[str]) -> SourceStyles:
    """`states` are those, such as `:hover`, that some element is in."""
    screen, quirks, _ = rules.conditions
    present, holders = _features(page, rules)
    present |= states
    candidates = rules.candidates(present, present)
    selectors = [each.entry.selector for each in candidates]
    rivals = Counter(each.subject for each in selectors if each.skeleton != each.subject)
    misses_disabled = "[disabled" in present and page.root.select_one(_MISSED_AS_DISABLED) is not None
    matched: defaultdict[NativeElement, list[Candidate]] = defaultdict(list)
    searches = set(MARKED)
    unsettled: dict[ElementKey, None] = {}
    for candidate, selector in zip(candidates, selectors, strict=True):
        subject, skeleton = selector.subject, selector.skeleton
        if rivals[subject] > limits.RULES_RUN_ON_AN_ELEMENT:
            searches.add(by_feature(subject, quirks) if subject else "*")
        elif not skeleton or not (subject or selector.is_plain) or (misses_disabled and ":disabled" in skeleton):
            searches |= selector.subjects(quirks)
        else:
            among = holders.get(subject)
            found = [node for node in among if node.matches(skeleton)] if among else page.select(page.root, skeleton)
            if not selector.is_plain or candidate.entry.containers:
                unsettled.update(dict.fromkeys(found))
            elif found and selector.is_valid:
                for node in found:
                    matched[node].append(candidate)
    for css in searches:
        unsettled.update(dict.fromkeys(page.select(page.root, css)))

    styled = ((node, node.attr("style") or "") for node in holders.get("[style", ()))
    inline = {node: text for node, text in styled if _MAY_SHOW(text.lower()) or clues_in(text)}
    declared: dict[ElementKey, str] = {}
    for node in matched.keys() | inline.keys():
        tag = node.tag
        key = constant_key(tag, tuple(matched.get(node, ())), inline.get(node, ""), (), screen.has_scripts)
        if not key:
            unsettled[node] = None
        elif key != tag:
            declared[node] = key
    return SourceStyles(declared, unsettled, present)


def _features(page: Source, rules: RuleSet) -> tuple[set[str], dict[str, list[NativeElement]]]:
    """The page's features, and the elements of those that rules need. The elements of a tag are left to find."""
    present, named = set(map(str.lower, page.tags)), list[tuple[list[str], list[NativeElement]]]()
    quirks = rules.conditions.quirks
    for attribute in ("class", "id") if rules.authored else ():
        by_value = defaultdict(list)
        for node in page.select(page.root, f"[{attribute}]"):
            by_value[node.attr(attribute)].append(node)
        for value, nodes in by_value.items():
            features = class_features(value, quirks) if attribute == "class" else [id_feature(value, quirks)]
            named.append((features, nodes))
    present.update(*(features for features, _ in named))
    needs, holders = rules.needs(present), defaultdict[str, list[NativeElement]](list)
    for features, nodes in named:
        for feature in () if needs.isdisjoint(features) else needs & set(features):
            holders[feature] += nodes
    sought = {each for each in tuple(needs) if each[0] == "["} | _ALWAYS_SOUGHT
    for node in page.select(page.root, ",".join(f"{each}]" for each in sought)):
        for name in node.attrs:
            if "[" + name in sought:
                holders["[" + name].append(node)
    return present.union(holders), holders
