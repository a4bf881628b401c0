"""The cascade for a whole page as it was parsed. Each rule finds its elements natively, and none is made."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import NamedTuple

from wci_sim import limits
from wci_sim.dom.css.cascade import Candidate, RuleSet
from wci_sim.dom.css.matcher import MARKED, constant_key
from wci_sim.dom.css.properties import SHOWING, mention_of
from wci_sim.dom.native import NativeElement, Source
from wci_sim.dom.selectors.prefilter import by_feature
from wci_sim.dom.text import ascii_lower, split_tokens
from wci_sim.dom.walks import ElementKey

ALWAYS_SOUGHT = frozenset(("[aria-modal", "[style"))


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
    holders = _holders(page, rules.needs | ALWAYS_SOUGHT, quirks)
    present = states.union(holders)
    candidates = rules.candidates(present, present)
    rivals = Counter(each.entry.selector.subject for each in candidates if not each.entry.selector.is_local)
    matched: defaultdict[NativeElement, list[Candidate]] = defaultdict(list)
    searches = set(MARKED)
    unsettled: dict[ElementKey, None] = {}
    for candidate in candidates:
        selector = candidate.entry.selector
        subject, skeleton = selector.subject, selector.skeleton
        if rivals[subject] > limits.RULES_RUN_ON_AN_ELEMENT:
            searches.add(by_feature(subject, quirks) if subject else "*")
        elif not skeleton or (not subject and not selector.is_plain):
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

    mentions = mention_of(SHOWING)
    inline = {node: text for node in holders.get("[style", ()) if mentions(text := node.attr("style") or "")}
    declared: dict[ElementKey, str] = {}
    for node in matched.keys() | inline.keys():
        tag = node.tag
        key = constant_key(tag, tuple(matched.get(node, ())), inline.get(node, ""), (), screen.has_scripts)
        if not key:
            unsettled[node] = None
        elif key != tag:
            declared[node] = key
    return SourceStyles(declared, unsettled, present)


def _holders(page: Source, features: frozenset[str], quirks: bool) -> dict[str, list[NativeElement]]:
    """Those of the features that the page has, with their elements. A tag has none: the native tree indexes those."""
    holders: defaultdict[str, list[NativeElement]] = defaultdict(list)
    marks = {each[0] for each in features}
    for mark, attribute in ((".", "class"), ("#", "id")):
        by_value: defaultdict[str, list[NativeElement]] = defaultdict(list)
        for node in page.select(page.root, f"[{attribute}]") if mark in marks else ():
            by_value[node.attr(attribute) or ""].append(node)
        for written, nodes in by_value.items():
            value = ascii_lower(written) if quirks else written
            for name in set(split_tokens(value)) if mark == "." else (value,):
                if mark + name in features:
                    holders[mark + name] += nodes
    attributes = [each[1:] for each in features if each[0] == "["]
    for node in page.select(page.root, ",".join(f"[{name}]" for name in attributes)):
        for name in node.attrs:
            if "[" + name in features:
                holders["[" + name].append(node)
    for tag in features:
        if tag[0] not in ".#[:" and page.root.select_one(tag) is not None:
            holders[tag] = []
    return holders
