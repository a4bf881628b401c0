"""A document's styles. Each element has a style key, which is worked out again only where a change can matter."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

from wci_sim import limits
from wci_sim.dom.css.cascade import RuleSet, Winner
from wci_sim.dom.css.changes import CHANGED, SLOTS, UNSETTLED, ChangeLog, Dirty, affected, subjects_of
from wci_sim.dom.css.computed import AROUND_ROOT, DETACHED, Style, lines_in
from wci_sim.dom.css.keys import MARKING_TAGS
from wci_sim.dom.css.loading import Fetch, PageSheets
from wci_sim.dom.css.matcher import Matcher
from wci_sim.dom.css.page_rules import PageRules
from wci_sim.dom.css.properties import INITIAL_LOOKS, PROPERTIES
from wci_sim.dom.css.rule_first import SourceStyles, match_source
from wci_sim.dom.css.rules import SheetIndex
from wci_sim.dom.native import NativeElement
from wci_sim.dom.node import CharacterData, Node
from wci_sim.dom.observers import LiveState, Observer, TextChange
from wci_sim.dom.search import Search
from wci_sim.dom.selectors.parts import ANYTHING, TREE
from wci_sim.dom.selectors.pseudo_classes import HOLDERS
from wci_sim.dom.text import ascii_lower
from wci_sim.dom.walks import ElementKey, inclusive_keys, shadow_including
from wci_sim.forks import Cache, Forkable, Shallow

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element
    from wci_sim.dom.parent import ParentNode

_ARIA_MODALS = Search("[aria-modal]")
_SHEET_OWNERS = ("link", "style")
_HELD_STATES = {
    LiveState.ACTIVE: (":active",),
    LiveState.FOCUS: (":focus", ":focus-within"),
    LiveState.HOVER: (":hover",),
    LiveState.TOP_LAYER: tuple(HOLDERS),
}


class Styles(Observer, Forkable):
    """What a page shows, as `document.styles`. Until `use_sheets`, only the browser's defaults and attributes count.

    A change passes three stages. A hook logs it. The next answer reads the log, and keeps as dirty the features that
    rules read. Only `refresh` finds the elements that those affect. Until then, `of` matches the few that it needs.
    """

    matcher_class = Matcher

    _version = 0
    _has_news = True
    _has_been_matched = False
    _keys: Shallow[dict[ElementKey, str]]
    _indirect: Shallow[dict[ElementKey, None]]
    """The elements whose keys rest on a variable or a container."""
    _indirect_reads: Shallow[set[str]]
    _indirect_rules: Shallow[set[RuleSet]]
    _with_clues: Shallow[dict[ElementKey, None]]
    _clue_reads: Shallow[set[str]]
    """See `Matcher.far_reads`."""
    _computed: Cache[dict[ElementKey, Style]]
    _matcher: Cache[Matcher | None] = None
    _reach: Cache[tuple[Element, ...] | None] = None

    def __init__(self, document: Document) -> None:
        self._document, self._rules, self._log = document, PageRules(document), ChangeLog()
        self._keys, self._computed, self._indirect, self._indirect_reads = {}, {}, {}, set()
        self._with_clues, self._clue_reads, self._indirect_rules = {}, set(), set()
        self._dirty: Dirty = {}
        self._holders: dict[str, set[Element]] = {state: set() for state in HOLDERS}
        self._moved_states: set[str] = set(HOLDERS)
        self._sheet_roots: dict[Node, None] = {}
        """The trees that may have other sheets."""
        document.observe(self)

    @property
    def sheets(self) -> PageSheets | None:
        """None while no style sheet counts."""
        return self._rules.sheets

    @property
    def rules(self) -> PageRules:
        return self._rules

    def use_sheets(self, fetch: Fetch, location: str | None = None) -> PageSheets:
        """Load the page's style sheets and let them count. `fetch(url)` gives the bytes of a linked one, or None.

        Links are relative to `location`, if that is not the page's own address.
        """
        sheets = self._rules.sheets = self.sheets or PageSheets(self._document, fetch, location)
        sheets.fetch = fetch
        self.sheets_changed()
        self._rules.of(self._document)
        return sheets

    def use_own_sheets(self) -> None:
        """Let the page's `<style>` elements count, unless the matter has been decided."""
        if self.sheets is None and not self._document.ignores_sheets:
            self.use_sheets(_nothing)

    # Answers

    def of(self, element: Element) -> Style:
        """The element's style as the page now is. One that is not in the page is not rendered."""
        if self._has_news:
            self._apply_changes()
        return self._computed.get(element.key) or self._compute(element)

    def declared(self) -> Mapping[ElementKey, str]:
        """The key in `Style.children` of each element in the page whose tag is not that key."""
        if self._has_news or self._dirty or self._rules.present is None:
            self.refresh()
        return self._keys

    @property
    def version(self) -> int:
        """Grows whenever the style of an element changes while it stays in the page."""
        self.refresh()
        return self._version

    @property
    def modal(self) -> Element | None:
        """What a person is confined to: the top modal dialog or, with scripts on, a shown `aria-modal="true"`."""
        return next(iter(self.within_reach), None)

    @property
    def within_reach(self) -> tuple[Element, ...]:
        """The `modal`, and after it the popups that lie over it. Empty when nothing confines a person."""
        if self._reach is None:
            self._reach = self._find_reach()
        return self._reach

    def obstacle(self, element: Element) -> str | None:
        """What keeps a person from the element, in words that can follow "because". None if nothing does."""
        style = self.of(element)
        if style.is_within_reach and self._document.frame_element is None and self.modal is None:
            return None
        from wci_sim.dom.css.obstacles import obstacle

        return obstacle(self, element)

    def value(self, element: Element, name: str) -> str:
        """The computed value of any property. Those that do not bear on showing are as the page wrote them."""
        style = self.of(element)
        if style is DETACHED or name in PROPERTIES:
            return "" if style is DETACHED else style.values[name]
        if name == "white-space":
            return {"collapse": "normal", "preserve": "pre-wrap", "preserve-breaks": "pre-line"}[style.white_space]
        if name.startswith(("animation", "transition")):  # So a script that asks first need not wait for the end.
            return INITIAL_LOOKS.get(name, "")
        return self._current_matcher().specified(element, name) or INITIAL_LOOKS.get(name, "")

    def generated_text(self, element: Element) -> tuple[str, str]:
        """What `::before` and `::after` say."""
        lines = lines_in(self.declared().get(element.key, ""))
        return lines.get("before", ""), lines.get("after", "")

    def winners(self, element: Element, names: frozenset[str]) -> dict[str, Winner]:
        """The declarations that decide these properties."""
        self._apply_changes()
        return self._current_matcher().winners(element, names)

    def _find_reach(self) -> tuple[Element, ...]:
        document = self._document
        dialogs = document.modal_dialogs[-1:]
        # Without its sheets, a page seems to show every dialog that it has.
        if not document.screen.has_scripts or document.ignores_sheets:
            return dialogs
        self._apply_changes()
        if self._rules.present is not None and "[aria-modal" not in self._rules.present:
            return dialogs
        for each in reversed(_ARIA_MODALS.flat(dialogs[0] if dialogs else document)):
            is_modal = ascii_lower(each.attr("aria-modal") or "") == "true" and each.attr("aria-hidden") != "true"
            if is_modal and self.of(each).is_within_reach:
                from wci_sim.dom.css.stacking import stacked_over

                return (each,) if each in document.modal_dialogs else (each, *stacked_over(self, each))
        return dialogs

    def _compute(self, element: Element) -> Style:
        is_stale, document = self._dirty or self._rules.present is None, self._document
        if element._source is not None and not (is_stale or document._is_reshaped or document.has_shadow_trees):
            return self._compute_parsed(element._source)
        computed, unknown, style = self._computed, [element], None
        while (parent := element.flat_parent) and (style := computed.get(parent.key)) is None:
            unknown.append(element := parent)
        if style is None and element._parent is not self._document:
            return DETACHED
        style = style or AROUND_ROOT
        for each in reversed(unknown):
            key = self._style_key(each) if is_stale else self._keys.get(each.key) or each.local_name
            style = computed[each.key] = style.children[key]
        return style

    def _compute_parsed(self, node: Any) -> Style:
        """Without making the element's ancestors."""
        computed, unknown = self._computed, []
        while type(node) is NativeElement and node not in computed:
            unknown.append(node)
            node = node.parent
        style = computed.get(node, AROUND_ROOT)
        for each in reversed(unknown):
            style = computed[each] = style.children[self._keys.get(each) or each.tag]
        return style

    def _current_matcher(self) -> Matcher:
        if self._matcher is None:
            self._matcher = self.matcher_class(self._document, self._rules)
        return self._matcher

    def _style_key(self, element: Element) -> str:
        matcher = self._matcher or self._current_matcher()
        lookups, key = matcher.lookups, matcher.style_key(element)
        if matcher.lookups != lookups:
            self._indirect[element.key] = None
            self._indirect_reads |= matcher.reads
            self._indirect_rules |= matcher.rule_sets
        if matcher.looked_at:
            self._with_clues |= matcher.looked_at
            self._clue_reads |= matcher.far_reads
            matcher.looked_at = {}
        return key

    # Hooks

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        if element._parent is None:
            return
        self._log.attributes.setdefault((element, name), old)
        self._note_news()
        if element.local_name in _SHEET_OWNERS and self.sheets is not None and not name.startswith("data-"):
            if name in ("href", "rel") and element.attr(name) != old:
                self.sheets.forget(element.key)
            self.sheets_changed(element.get_root_node())

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        roots: list[Any] = [node for node in added or removed if node.node_type == Node.ELEMENT_NODE]
        if added:
            self._log.added.update(dict.fromkeys(roots))
        elif roots:
            self._forget(roots, parent)
        self._moved_states.update(HOLDERS)
        self._content_changed(parent)

    def text_changed(self, node: CharacterData, change: TextChange) -> None:
        if node._parent is not None:
            self._content_changed(node._parent)

    def state_changed(self, element: Element, state: LiveState) -> None:
        self._moved_states.update(_HELD_STATES.get(state, ()))
        if state is LiveState.DEFINED:
            self._log.features |= {(element, ":defined"): None, (element, "[disabled"): None}
        elif state is LiveState.TOP_LAYER or state not in _HELD_STATES:
            self._log.features[element, ANYTHING] = None
        self._note_news()

    def slots_changed(self, host: Element) -> None:
        self._log.features[host, SLOTS] = None
        self._moved_states.update(HOLDERS)
        self._note_news()

    def sheets_changed(self, *roots: Node) -> None:
        """These trees, or else all, may have other rules now."""
        self._sheet_roots.update(dict.fromkeys(roots or self._rules.roots))
        self._note_news()

    def _content_changed(self, parent: ParentNode) -> None:
        self._log.children_changed(parent)
        self._note_news()
        if getattr(parent, "local_name", "") == "style" and self.sheets is not None:
            self.sheets.forget(cast("Element", parent).key)
            self.sheets_changed(parent.get_root_node())

    def _note_news(self) -> None:
        self._has_news, self._matcher, self._reach = True, None, None
        self._log.length += 1
        if self._log.length > limits.LOGGED_STYLE_CHANGES:
            self._log = ChangeLog()
            self._sheet_roots.update(dict.fromkeys(self._rules.roots))
            self._start_over()

    def _forget(self, roots: list[Element], parent: ParentNode) -> None:
        if self._document.has_shadow_trees:
            elements = shadow_including(roots)
            keys = [each.key for each in elements]
            for shadow in filter(None, [each.shadow for each in elements]):
                self._rules.forget(shadow)
        else:
            keys = [key for root in roots for key in inclusive_keys(root)]
        for table in (self._keys, self._computed, self._indirect, self._with_clues):
            for key in table.keys() & keys:
                del table[key]
        if self.sheets is not None and self.sheets.forget(*keys):
            self.sheets_changed(parent.get_root_node())

    # Keeping up

    def refresh(self) -> None:
        """Load any new sheets, bring `declared` up to date, and tell observers of each key that has changed."""
        self._apply_changes()
        if self._rules.present is None:
            old = self._keys
            self._match_page()
            keys = [key for key in old | self._keys if old.get(key) != self._keys.get(key)]
            self._report([each for each in self._document.elements_for(keys) if each.is_connected])
        elif self._dirty:
            added = self._dirty.get(UNSETTLED, ())
            self._report([each for each in self._match_dirty() if each not in added])

    def _report(self, restyled: list[Element]) -> None:
        self._version += bool(restyled)
        for element in restyled:
            for observer in self._document.observers:
                observer.style_changed(element)

    def _start_over(self) -> None:
        self._rules.start_over(None)
        self._computed, self._dirty, self._matcher, self._reach = {}, {}, None, None

    def _apply_changes(self) -> None:
        if not self._has_news:
            return
        log, self._log, self._has_news = self._log, ChangeLog(), False
        added = self._elements_in(log.added)
        for element in added if self.sheets is not None else ():
            if element.local_name in _SHEET_OWNERS:
                self._sheet_roots[element.get_root_node()] = None
        roots, self._sheet_roots = self._sheet_roots, {}
        sheets = self._rules.reload(roots)
        if sheets is None or self._rules.present is None or not all(each.is_local for each in sheets):
            self._start_over()
            if not self._has_been_matched:  # From here on, observers hear of each change.
                self._match_page()
        elif sheets:
            self._rules.start_over(self._rules.present)
            self._take(log, added)
            self._take_sheets(sheets)
        else:
            self._take(log, added)
        if sum(map(len, self._dirty.values())) > limits.LOGGED_STYLE_CHANGES:
            self._start_over()

    def _elements_in(self, trees: Iterable[Element]) -> list[Element]:
        found: dict[Element, None] = {}
        for root in trees:
            if root not in found and root.is_connected:
                found.update(dict.fromkeys(shadow_including((root,))))
        return list(found)

    def _take(self, log: ChangeLog, added: list[Element]) -> None:
        """Keep as dirty what matters of the log."""
        rules = self._rules
        dirty = log.dirty(self.sheets is not None and self.sheets.conditions.quirks) | self._moved_holders()
        rules.note(dirty.keys() - {ANYTHING, TREE})
        if self._indirect_rules and (features := {each for each in dirty if each[0] in ".#["} - self._indirect_reads):
            self._indirect_reads.update(*(features & each.needs(features) for each in self._indirect_rules))
        if added:
            self._computed = {}
        for element, key in zip(added, rules.note_added(added), strict=True):
            if not key or getattr(element._parent, "local_name", "") in MARKING_TAGS:
                self._dirty.setdefault(UNSETTLED, {})[element] = None
            elif key == element.local_name:
                self._keys.pop(element.key, None)
            else:
                self._keys[element.key] = key
        if self._with_clues and (own := [e for each in dirty.values() for e in each if e.key in self._with_clues]):
            dirty[CHANGED] = dict.fromkeys(own)
        for feature, elements in dirty.items():
            is_read = feature in self._indirect_reads or feature in self._clue_reads
            if is_read or feature in (CHANGED, SLOTS) or rules.readers(feature):
                self._dirty.setdefault(feature, {}).update(elements)
                self._computed = {}

    def _take_sheets(self, sheets: set[SheetIndex]) -> None:
        """Keep as dirty the elements that the rules of these sheets could match. CSS-in-JS adds one after another."""
        keys = subjects_of(self._document, sheets, self._rules.present or set())
        if len(keys) > self._document._affordable_walk():
            return self._start_over()
        elements = self._document.elements_for([*keys, *self._indirect, *self._with_clues])
        self._dirty.setdefault(CHANGED, {}).update(dict.fromkeys(elements))
        self._computed, self._indirect_rules = {}, set()
        return None

    def _moved_holders(self) -> Dirty:
        """The elements that have entered or left each state such as `:hover`."""
        moved: Dirty = {}
        while self._moved_states:
            state = self._moved_states.pop()
            before, self._holders[state] = self._holders[state], HOLDERS[state](self._document)
            if before != self._holders[state]:
                moved[state] = dict.fromkeys(before ^ self._holders[state])
        return moved

    def _match_page(self) -> None:
        document, log = self._document, ChangeLog()
        self._moved_holders()
        states = {state for state, holders in self._holders.items() if holders}
        found = SourceStyles({}, {}, states)
        if document._page is not None:
            found = match_source(document._page, self._rules.of(document), states)
        self._keys, self._indirect, self._has_been_matched = found.declared, {}, True
        self._with_clues, self._indirect_rules = {}, set()
        self._rules.start_over(found.present)
        self._dirty = {UNSETTLED: dict.fromkeys(document.elements_for(found.unsettled))}
        log.since_parsing(document)
        self._take(log, self._elements_in(log.added))
        self._match_dirty()

    def _match_dirty(self) -> list[Element]:
        document, dirty = self._document, self._dirty
        restyled = self._match(_in_page(document, dict.fromkeys(affected(document, dirty, self._rules))))
        # A container's display counts too.
        has_news = self._indirect and any(each not in dirty.get(UNSETTLED, ()) for each in restyled)
        if has_news or not self._indirect_reads.isdisjoint(dirty):
            restyled += self._match(document.elements_for(list(self._indirect)))
        if not self._clue_reads.isdisjoint(dirty):
            restyled += self._match(document.elements_for(list(self._with_clues)))
        self._dirty = {}
        return restyled

    def _match(self, elements: Iterable[Element]) -> list[Element]:
        """Those whose keys have changed."""
        declared, restyled = self._keys, []
        for element in elements:
            key, new = element.key, self._style_key(element)
            if new != declared.get(key, element.local_name):
                restyled.append(element)
                if new == element.local_name:
                    del declared[key]
                else:
                    declared[key] = new
        return restyled


def _in_page(document: Document, elements: Iterable[Element]) -> Iterator[Element]:
    """Parents mostly come before their children, which spares the climb."""
    found: set[Node | None] = {document}
    for element in elements:
        if element._parent in found or element.is_connected:
            found.update((element, element._parent))
            yield element


def _nothing(url: str) -> None:
    return None
