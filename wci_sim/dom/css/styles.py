"""A document's styles: worked out for the elements that are asked about, and again only where a change can matter."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from wci_sim import limits
from wci_sim.dom import native
from wci_sim.dom.css.computed import AROUND_ROOT, DETACHED, Style
from wci_sim.dom.css.contexts import (
    Context,
    Likeness,
    Matcher,
    Plan,
    class_features,
    features_of,
    id_feature,
    matcher_for,
)
from wci_sim.dom.css.loading import OWNERS, Fetch, PageSheets
from wci_sim.dom.css.properties import INHERITED_LOOKS, INITIAL_LOOKS, PROPERTIES, SHOWING
from wci_sim.dom.css.reach import reach_of
from wci_sim.dom.css.rules import Imported, Viewing, Winner, cascade
from wci_sim.dom.node import CharacterData, Node
from wci_sim.dom.observers import LiveState, Observer, TextChange
from wci_sim.dom.search import Search
from wci_sim.dom.selectors.parts import ANYTHING, TREE, Reach
from wci_sim.dom.selectors.pseudo_classes import HOLDERS
from wci_sim.dom.selectors.query import Query
from wci_sim.dom.text import ascii_lower
from wci_sim.dom.walks import ElementKey, descendant_keys
from wci_sim.forks import Cache, Forkable, Shallow, Shared

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element
    from wci_sim.dom.parent import ParentNode

_ARIA_MODALS = Search("[aria-modal]")
Pending: TypeAlias = tuple[tuple["Element", str], ...]
"""The properties that wait for the value of a variable."""

_FEW = 16
"""Matching this many elements again costs less than looking for which of them are below a change."""
_HELD_STATES = {
    LiveState.ACTIVE: (":active",),
    LiveState.FOCUS: (":focus", ":focus-within"),
    LiveState.HOVER: (":hover",),
}


class Styles(Observer, Forkable):
    """What a page shows, as `document.styles`. Until `use_sheets`, only the browser's defaults and attributes count."""

    sheets: PageSheets | None = None
    _version = 0
    _is_stale = True
    _sheets_are_in_doubt = True
    _in_force: Shared[tuple[Imported, ...]] = ()
    _matcher: Shared[Matcher]
    _features: Shared[frozenset[str]] = frozenset()
    """All that the rules in use read."""
    _known: Shallow[dict[ElementKey, Context]]
    """The elements that were asked about, and their ancestors."""
    _query: Cache[Query | None] = None

    def __init__(self, document: Document) -> None:
        self._document = document
        self._known = {}
        self._readers: dict[frozenset[tuple[str, Reach]], dict[ElementKey, None]] = {}
        """The elements on which rules had to be run, by what those rules read."""
        self._changed: dict[str, dict[ElementKey, None]] = {}
        """Since the last refresh: each feature that changed, and on which known elements."""
        self._holders: dict[str, set[Element]] = {}
        document.observe(self)

    def use_sheets(self, fetch: Fetch) -> PageSheets:
        """Let the page's style sheets count. `fetch(url)` gives the bytes of a linked one, or None."""
        if self.sheets is None:
            self.sheets = PageSheets(self._document, fetch)
        self.sheets.fetch = fetch
        self._doubt_sheets()
        return self.sheets

    def use_own_sheets(self) -> None:
        """Let the page's `<style>` elements count, unless the matter has been decided."""
        if self.sheets is None and not self._document.ignores_sheets:
            self.use_sheets(_nothing)

    # Answers

    def of(self, element: Element) -> Style:
        """The element's style as the page now is. One that is not in the page is not rendered."""
        if self._is_stale:
            self.refresh()
        context = self._known.get(element._source or element) or self._first_context(element)
        return DETACHED if context is None else context.style

    @property
    def version(self) -> int:
        """Grows whenever the style of an element that was asked about changes."""
        self.refresh()
        return self._version

    def touched(self, *names: str) -> list[Element]:
        """At least the elements for which more than their tag decides these properties; by default, any of `Style`'s.

        This is far quicker than asking about every element. What an element inherits does not count.
        """
        self.refresh()
        reach = reach_of(self._matcher.index, frozenset(names) or SHOWING)
        return self._document.elements_for(reach.keys(self._document))

    @property
    def modal(self) -> Element | None:
        """What a person is confined to: the top modal dialog or, with scripts on, a shown `aria-modal="true"`."""
        dialog = next(reversed(self._document._modal_dialogs), None)
        # Without its sheets, a page seems to show every dialog that it has.
        can_tell = self._document.screen.has_scripts and not self._document.ignores_sheets
        for each in reversed(_ARIA_MODALS.flat(dialog or self._document)) if can_tell else ():
            if ascii_lower(each.attr("aria-modal") or "") == "true" and self._can_confine(each):
                return each
        return dialog

    def obstacle(self, element: Element) -> str | None:
        """What keeps a person from the element, in words that can follow "because". None if nothing does."""
        from wci_sim.dom.css.obstacles import obstacle

        return obstacle(self, element)

    def value(self, element: Element, name: str) -> str:
        """The computed value of any property. Those that do not bear on showing are as the page wrote them."""
        style = self.of(element)
        if style is DETACHED or name in PROPERTIES:
            return "" if style is DETACHED else style.values[name]
        if name == "white-space":
            return {"collapse": "normal", "preserve": "pre-wrap", "preserve-breaks": "pre-line"}[style.white_space]
        if name.startswith(("animation", "transition")):  # None ever runs, so no script should wait for its end.
            return INITIAL_LOOKS.get(name, "")
        return self._specified(element, name, ()) or INITIAL_LOOKS.get(name, "")

    def winners(self, element: Element, names: frozenset[str], pending: Pending = ()) -> dict[str, Winner]:
        """The declarations that decide these properties, by matching every rule that can."""
        self.refresh()
        matcher = matcher_for(self._in_force, self._matcher.index.viewing._replace(names=names))
        index, query = matcher.index, self._shared_query()
        likeness = _likeness(element, matcher)
        candidates = index.candidates(features_of(likeness, index.viewing.quirks))
        matched = [each for each in candidates if each.entry.selector.test(element, query)]
        if reads := query.memos.get(Styles):
            reads[matcher] = None
        return cascade([*matched, index.inline_candidate(likeness[3])], partial(self._substitute, element, pending))

    # Working a style out

    def _first_context(self, element: Element) -> Context | None:
        known, unknown = self._known, [element]
        while (parent := element.flat_parent) is not None:
            if (context := known.get(parent._source or parent)) is not None:
                break
            unknown.append(element := parent)
        else:
            if element._parent is not self._document:
                return None
            context = self._matcher.context(AROUND_ROOT)
        for each in reversed(unknown):
            context = known[each._source or each] = self._context(each, context)
        return context

    def _context(self, element: Element, parent: Context) -> Context:
        likeness = _likeness(element, parent.matcher)
        plan = parent.plans.get(likeness) or parent.matcher.plan(parent, likeness)
        return plan.outcome or self._carry_out(plan, element)

    def _carry_out(self, plan: Plan, element: Element) -> Context:
        self._readers.setdefault(plan.reads, {})[element.key] = None
        return plan.context(plan.matching(element, self._shared_query()), partial(self._substitute_watched, element))

    def _shared_query(self) -> Query:
        if self._query is None:
            self._query = Query(None)
        return self._query

    def _substitute_watched(self, element: Element, value: str) -> str | None:
        """As `_substitute`, and see to it that the element is restyled when a variable may have changed."""
        used = self._shared_query().memos[Styles]
        used[None] = None
        text = self._substitute(element, (), value)
        features = frozenset().union(*(matcher.features for matcher in used if matcher is not None))
        self._features |= features
        self._readers.setdefault(frozenset((each, Reach.ANYWHERE) for each in features), {})[element.key] = None
        return text

    def _substitute(self, element: Element, pending: Pending, value: str) -> str | None:
        from wci_sim.dom.css.variables import substitute

        return substitute(value, lambda name: self._specified(element, name, pending))

    def _specified(self, element: Element, name: str, pending: Pending) -> str | None:
        """The value that the cascade or inheritance gives."""
        if (element, name) in pending or len(pending) > limits.VARIABLE_DEPTH:
            return None
        found: dict[Element, str | None] = self._shared_query().memos[name]
        is_inherited = name.startswith("--") or name in INHERITED_LOOKS
        node: Element | None = element
        passed, value = [], None
        while node is not None:
            if node in found:
                value = found[node]
                break
            passed.append(node)
            winner = self.winners(node, frozenset((name,)), (*pending, (node, name))).get(name)
            declared = "unset" if winner is None else winner.value
            if declared != "inherit" and (declared != "unset" or not is_inherited):
                value = None if declared in ("initial", "unset") else declared
                break
            node = node.flat_parent
        found.update(dict.fromkeys(passed, value))
        return value

    def _can_confine(self, element: Element) -> bool:
        style = self.of(element)
        return style.is_visible and not style.is_inert and element.attr("aria-hidden") != "true"

    # Keeping up

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        feature = f"[{name.lower()}"
        if name.startswith("data-") and feature not in self._features and self.sheets is None:
            return
        new, key = element.attr(name), element.key
        if new == old:
            return
        self._query = None
        if name == "class":
            quirks = self._quirks
            self._note(key, set(class_features(old, quirks)).symmetric_difference(class_features(new, quirks)))
        elif name == "id":
            self._note(key, [id_feature(each, self._quirks) for each in (old, new) if each])
        self._note(key, (feature,) if name.startswith("data-") else (feature, ANYTHING))
        if self.sheets is not None and element.local_name in ("link", "style"):
            if name in ("href", "rel"):
                self.sheets.forget(key)
            self._doubt_sheets()

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        for node in removed:
            if node.node_type == Node.ELEMENT_NODE:
                self._forget(node)  # type: ignore[arg-type]
        self._content_changed(parent)
        # Which summary or legend is the first decides what shows and what is disabled.
        if getattr(parent, "local_name", "") in ("details", "fieldset"):
            self._note(parent._source or parent, ("[disabled", "[size"))
        if self.sheets is not None:
            self._doubt_sheets()

    def text_changed(self, node: CharacterData, change: TextChange) -> None:
        if node._parent is not None:
            self._content_changed(node._parent)

    def state_changed(self, element: Element, state: LiveState) -> None:
        self._note(None, _HELD_STATES.get(state) or (ANYTHING,))
        if state is LiveState.DEFINED:
            self._note(element.key, (":defined",))

    def refresh(self) -> None:
        """Load any new sheets, and restyle what has changed. Every answer does this first."""
        if not self._is_stale:
            return
        self._is_stale = False
        changed, self._changed = self._changed, {}
        if self._sheets_are_in_doubt and self._take_in_sheets():
            self._readers.clear()
            root = self._document.document_element
            self._restyle({} if root is None else {root.key: True})
        elif changed:
            self._restyle(self._affected(changed))

    @property
    def _quirks(self) -> bool:
        return bool(self._in_force) and self._document.compat_mode == "BackCompat"

    def _note(self, key: ElementKey | None, features: Iterable[str]) -> None:
        self._query = None
        for feature in self._features.intersection(features):
            self._is_stale, keys = True, self._changed.setdefault(feature, {})
            if key in self._known:
                keys[key] = None

    def _content_changed(self, parent: ParentNode) -> None:
        self._note(None, (TREE, ANYTHING))
        if self.sheets is not None and getattr(parent, "local_name", "") == "style":
            self.sheets.forget(parent._source or parent)
            self._doubt_sheets()

    def _doubt_sheets(self) -> None:
        self._is_stale = self._sheets_are_in_doubt = True

    def _forget(self, root: Element) -> None:
        if self.sheets is not None:
            for owner in OWNERS.inclusive(root):
                self.sheets.forget(owner.key)
        if root.key in self._known:
            keys = [key for key in (root.key, *descendant_keys(root)) if self._known.pop(key, None)]
            for table in (*self._readers.values(), *self._changed.values()):
                for key in keys if table else ():
                    table.pop(key, None)

    def _take_in_sheets(self) -> bool:
        """Whether the rules are not those that were in use."""
        self._sheets_are_in_doubt = False
        self._in_force = () if self.sheets is None else self.sheets.in_force(self._document)
        matcher = matcher_for(self._in_force, Viewing(self._document.screen, self._quirks, SHOWING))
        if self._features and matcher is self._matcher:
            return False
        self._matcher, self._features, self._query = matcher, matcher.features, None
        self._holders = {state: find(self._document) for state, find in HOLDERS.items() if state in self._features}
        return True

    def _affected(self, changed: dict[str, dict[ElementKey, None]]) -> dict[ElementKey, bool]:
        """The elements to match again, each with whether that goes for all that it holds."""
        for state in HOLDERS.keys() & changed:
            before, self._holders[state] = self._holders.get(state, set()), HOLDERS[state](self._document)
            changed[state] = {each.key: None for each in before ^ self._holders[state]}
        affected = {key: False for feature, keys in changed.items() if feature != ANYTHING for key in keys}
        for reads, readers in self._readers.items():
            reaches = [(feature, reach) for feature, reach in reads if reach and feature in changed]
            if reaches and (len(readers) <= _FEW or any(reach is Reach.ANYWHERE for _, reach in reaches)):
                affected = dict.fromkeys(readers, False) | affected
            else:
                affected.update((key, True) for feature, _ in reaches for key in changed[feature])
        return affected

    def _restyle(self, affected: dict[ElementKey, bool]) -> None:
        known, done = self._known, set[ElementKey]()
        for key, is_deep in affected.items():
            pending = [self._document.element_for(key)] if key in known and key not in done else []
            while pending:
                element = pending.pop()
                if self._has_new_context(element) or is_deep:
                    pending += _known_children(element, known)
                if is_deep:
                    done.add(element.key)

    def _has_new_context(self, element: Element) -> bool:
        key, parent = element.key, element.flat_parent
        around = self._matcher.context(AROUND_ROOT) if parent is None else self._known[parent.key]
        old, new = self._known[key], self._context(element, around)
        self._known[key] = new
        if new.style is not old.style:
            self._version += 1
            for observer in self._document.observers:
                observer.style_changed(element)
        return new is not old


def _nothing(url: str) -> None:
    return None


def _known_children(element: Element, known: dict[ElementKey, Context]) -> Iterator[Element]:
    return (part for part in element.flat_parts() if not isinstance(part, str) and part.key in known)


def _likeness(element: Element, matcher: Matcher) -> Likeness:
    attr, index = element.attr, matcher.index
    names = native.attribute_names(element._source) if element._attributes is None else tuple(element._attributes)  # type: ignore[arg-type]
    if not names:
        return element.local_name, None, None, (), ()
    name, style = attr("id"), attr("style")
    if name and id_feature(name, index.viewing.quirks) not in index.features:
        name = None
    return element.local_name, attr("class"), name, index.inline(style) if style else (), names
