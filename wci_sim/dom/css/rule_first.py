"""The cascade for a whole page as it was parsed. Each rule finds its elements natively, and none is made."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import NamedTuple

from wci_sim import limits
from wci_sim.dom.css.cascade import Candidate, RuleSet
from wci_sim.dom.css.clues import clues_in
from wci_sim.dom.css.keys import MARKED, constant_key
from wci_sim.dom.css.properties import SHOWING, mention_of
from wci_sim.dom.native import NativeElement, Source
from wci_sim.dom.selectors.prefilter import by_feature
from wci_sim.dom.text import ascii_lower, split_tokens
from wci_sim.dom.walks import ElementKey

_FEW = 3
"""The native engine finds this many classes or ids, one by one, as quickly as Python reads them all."""
_ALWAYS_SOUGHT = frozenset(("[aria-modal", "[style"))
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
    holders = _holders(page, rules.needs | _ALWAYS_SOUGHT, quirks)
    present = states.union(holders)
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

    mentions = mention_of(SHOWING)
    styled = ((node, node.attr("style") or "") for node in holders.get("[style", ()))
    inline = {node: text for node, text in styled if mentions(text) or clues_in(text)}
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
    """Those of the features that the page may have, with their elements. Those of a tag are left to find."""
    by_mark: defaultdict[str, set[str]] = defaultdict(set)
    for feature in features:
        by_mark[feature[0] if feature[0] in ".#[:" else ""].add(feature)
    holders: defaultdict[str, list[NativeElement]] = defaultdict(list)
    holders.update((tag, []) for tag in by_mark[""] if page.root.select_one(tag) is not None)
    for node in page.select(page.root, ",".join(f"{each}]" for each in by_mark["["])):
        for name in node.attrs:
            if "[" + name in features:
                holders["[" + name].append(node)
    for mark, attribute in ((".", "class"), ("#", "id")):
        if len(by_mark[mark]) <= _FEW:
            found = ((each, page.select(page.root, by_feature(each, quirks))) for each in by_mark[mark])
            holders.update(each for each in found if each[1])
            continue
        names, by_value = {each[1:] for each in by_mark[mark]}, dict[str, set[str]]()
        for node in page.select(page.root, f"[{attribute}]"):
            if (written := node.attr(attribute) or "") not in by_value:
                value = ascii_lower(written) if quirks else written
                by_value[written] = names.intersection(split_tokens(value) if mark == "." else (value,))
            for name in by_value[written]:
                holders[mark + name].append(node)
    return holders
