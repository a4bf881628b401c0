"""The rules of a page and of its shadow trees, narrowed to those that can match what the page has held."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from wci_sim import limits
from wci_sim.dom import native
from wci_sim.dom.css.cascade import Candidate, RuleSet, rule_set
from wci_sim.dom.css.keys import MARKING_TAGS, constant_key
from wci_sim.dom.css.loading import PageSheets
from wci_sim.dom.css.properties import SHOWING
from wci_sim.dom.css.rules import Conditions, Entry, SheetIndex
from wci_sim.dom.selectors.matching import MatchRun
from wci_sim.dom.selectors.parts import CUSTOM, Reach
from wci_sim.dom.text import ascii_lower, split_tokens
from wci_sim.errors import LimitError
from wci_sim.forks import Cache, Forkable, Shallow

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element
    from wci_sim.dom.node import Node

Readers: TypeAlias = dict[Reach, set[str]]
"""How far a change to a feature reaches, and compound selectors for the subjects of the rules that read it."""

# What decides a style besides the rules.
_BUILT_IN_READERS: dict[str, Readers] = {
    **dict.fromkeys(("[open", "[part", "[style"), {Reach.ITSELF: {"*"}}),  # noqa: RUF024
    **dict.fromkeys(("[multiple", "[size"), {Reach.BELOW: {"optgroup", "option"}}),  # noqa: RUF024
}


class Shortlist(NamedTuple):
    """The rules for the elements that have the same tag, classes, id, `type` and names of attributes."""

    certain: tuple[Candidate, ...]
    to_test: tuple[Candidate, ...]
    reads: frozenset[str]
    """The features that decide among them. Only for other properties than `SHOWING`."""
    far_reads: frozenset[str]
    """Those that do so from other elements."""
    key: str
    """The style key of those that have no marks, if it is the same for all."""


class PageRules(Forkable):
    sheets: PageSheets | None = None
    present: Shallow[set[str] | None] = None
    """The features that the page has or has had, of those that rules need. None while that is not known."""
    _rule_sets: Shallow[dict[Node, RuleSet]]
    _shortlists: Cache[dict[object, Shortlist]]
    _readers: Cache[dict[str, Readers]]
    _entries: Cache[list[tuple[Entry, bool]] | None] = None
    """All that can match, each with whether it is in quirks mode."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._rule_sets, self._shortlists, self._readers = {}, {}, {}
        self._owner_parents: dict[Node, list[Element | None]] = {}
        """For each tree, the parent of what brings each sheet. An `@scope` may start there."""

    @property
    def roots(self) -> list[Node]:
        """Those of the trees whose rules have been asked for."""
        return list(self._rule_sets)

    def of(self, root: Node, names: frozenset[str] = SHOWING) -> RuleSet:
        """The rules of the tree with this root. The first call loads its sheets."""
        rules = self._rule_sets.get(root)
        if rules is None:
            found = [] if self.sheets is None else self.sheets.in_force(root)
            conditions = (
                self.sheets.conditions if self.sheets and found else Conditions(self._document.screen, False, SHOWING)
            )
            rules = self._rule_sets[root] = rule_set(tuple([sheet for sheet, _ in found]), conditions)
            self._owner_parents[root] = [(owner and owner.parent_element) or root.host for _, owner in found]
            self._readers, self._entries = {}, None
        return rules if names is SHOWING else rule_set(rules.sheets, rules.conditions._replace(names=names))

    def owner_parent(self, root: Node, candidate: Candidate) -> Element | None:
        return self._owner_parents[root][candidate.owner]

    def forget(self, root: Node) -> None:
        self._rule_sets.pop(root, None)
        self._owner_parents.pop(root, None)

    def reload(self, roots: Iterable[Node]) -> set[SheetIndex] | None:
        """Look for the sheets of these trees again. Gives those that came or went, or None if that is not all."""
        changed: set[SheetIndex] | None = set()
        for root in filter(self._rule_sets.__contains__, roots):
            old, before = self._rule_sets[root], self._in_order(root)
            del self._rule_sets[root]
            after = self._in_order(root)
            if changed is None or before == after:
                continue
            moved = set(before) ^ set(after)
            stayed, still = ([each for each in sheets if each not in moved] for sheets in (before, after))
            # Without a sheet, the page's classes were not looked at. Nor are the ids that no rule needs.
            is_all = before and stayed == still and all(index.ids <= old.ids for index, _ in moved)
            changed = changed | {index for index, _ in moved} if is_all else None
        return changed

    def _in_order(self, root: Node) -> list[tuple[SheetIndex, Element | None]]:
        return [(index, self._owner_parents[root][owner]) for index, _, owner in self.of(root).authored]

    def start_over(self, present: set[str] | None) -> None:
        self.present, self._shortlists, self._readers, self._entries = present, {}, {}, None

    def note(self, features: set[str]) -> None:
        """The page has these features, which may let more rules match."""
        if self.present is not None and (new := features - self.present):
            self.present |= new
            if any(not rules.needs(new).isdisjoint(new) for rules in set(self._rule_sets.values())):
                self.start_over(self.present)

    def note_added(self, elements: list[Element]) -> list[str]:
        """Note the features of new elements. Gives the style key of each, where that takes no matching."""
        if self._document.has_shadow_trees:
            for each in elements:
                self.shortlist(each, self.of(each.get_root_node()))
            return [""] * len(elements)
        rules, before = self.of(self._document), None
        while before is not self._shortlists:  # One element may bring what a rule for an earlier one needs.
            before, keys = self._shortlists, [self.shortlist(each, rules).key for each in elements]
        return keys

    def shortlist(self, element: Element, rules: RuleSet) -> Shortlist:
        attr, copied = element.attr, element._attributes
        names = native.attribute_names(element._source) if copied is None else tuple(copied)  # type: ignore[arg-type]
        name = attr("id")
        if name is not None and id_feature(name, rules.conditions.quirks) not in rules.ids:
            name = None
        key = rules, element.local_name, attr("class"), name, names, attr("type")
        found = self._shortlists.get(key)
        if found is None:
            if len(self._shortlists) > limits.KEPT_STYLE_KEYS:
                self._shortlists.clear()
            found = self._shortlists[key] = self._shortlist(element, rules, names)
        return found

    def _shortlist(self, element: Element, rules: RuleSet, attributes: Iterable[str]) -> Shortlist:
        (screen, quirks, names), tag = rules.conditions, ascii_lower(element.local_name)
        features = {tag, id_feature(element.attr("id"), quirks), *class_features(element.attr("class"), quirks)}
        features.update(("[" + ascii_lower(each) for each in attributes), [CUSTOM] * ("-" in tag))
        if names is SHOWING:
            self.note(features)
        certain, to_test, reads, run = [], [], set[tuple[str, Reach]](), MatchRun(None)
        for each in rules.candidates(features, self.present if names is SHOWING else None):
            selector = each.entry.selector
            if selector.is_local and not selector.needs <= features:
                continue
            if selector.is_local and not each.entry.containers:
                certain += [each] * ((each.entry.is_by_name and element.is_html) or selector.part.test(element, run))
            elif not any(map(features.isdisjoint, selector.part.needs)):
                to_test.append(each)
            if names is not SHOWING:
                reads |= each.entry.reads
        if len(to_test) > (most := limits.RULES_RUN_ON_AN_ELEMENT):
            self.start_over(None)  # Whatever was being matched is left half done.
            raise LimitError(f"more than {most:,} style rules must be tried on a <{tag[:40]}>: use styles=False")
        is_settled = names is SHOWING and not to_test and "[style" not in features and tag not in MARKING_TAGS
        key = constant_key(element.local_name, tuple(certain), "", (), screen.has_scripts) if is_settled else ""
        far_reads = frozenset(feature for feature, reach in reads if reach)
        return Shortlist(tuple(certain), tuple(to_test), frozenset(dict(reads)), far_reads, key)

    def readers(self, feature: str) -> Readers:
        """Empty if no rule reads it."""
        if feature not in self._readers:
            if self._entries is None:
                present = self.present or set()
                self._entries = [
                    (each.entry, rules.conditions.quirks)
                    for rules in set(self._rule_sets.values())
                    for each in rules.candidates(present, present)
                ]
            found = {reach: set(subjects) for reach, subjects in _BUILT_IN_READERS.get(feature, {}).items()}
            for entry, quirks in self._entries:
                for read, reach in entry.reads if entry.may_read(feature) else ():
                    if read == feature:
                        found.setdefault(reach, set()).update(entry.selector.subjects(quirks) if reach else ())
            self._readers[feature] = found
        return self._readers[feature]


def class_features(classes: str | None, quirks: bool) -> list[str]:
    return ["." + each for each in split_tokens(ascii_lower(classes) if quirks else classes)] if classes else []


def id_feature(name: str | None, quirks: bool) -> str:
    return "#" + (ascii_lower(name or "") if quirks else name or "")
