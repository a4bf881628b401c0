"""A document's styles: worked out for the elements that are asked about, and again only where a change can matter."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, cast

from wci_sim.dom.css.computed import AROUND_ROOT, DETACHED, Style
from wci_sim.dom.css.contexts import Context, Plan, class_features, id_feature, likeness_of
from wci_sim.dom.css.loading import Fetch, PageSheets
from wci_sim.dom.css.lookup import Lookup
from wci_sim.dom.css.properties import INITIAL_LOOKS, PROPERTIES, SHOWING
from wci_sim.dom.css.reach import reach_of
from wci_sim.dom.css.rules import Winner
from wci_sim.dom.css.scopes import Scopes
from wci_sim.dom.node import CharacterData, Node
from wci_sim.dom.observers import LiveState, Observer, TextChange
from wci_sim.dom.search import EVERY_ELEMENT, Search
from wci_sim.dom.selectors.parts import ANYTHING, TREE, Reach, Reads
from wci_sim.dom.selectors.pseudo_classes import HOLDERS
from wci_sim.dom.text import ascii_lower
from wci_sim.dom.walks import ElementKey, descendant_keys, shadow_including
from wci_sim.forks import Cache, Forkable, Shallow

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.element import Element
    from wci_sim.dom.parent import ParentNode

_ARIA_MODALS = Search("[aria-modal]")
_EVERYTHING = "*slots"
"""Stands for a change that may bear on all that an element holds."""
_FEW = 16
"""Matching this many elements again costs less than looking for which of them are below a change."""
_HELD_STATES = {
    LiveState.ACTIVE: (":active",),
    LiveState.FOCUS: (":focus", ":focus-within"),
    LiveState.HOVER: (":hover",),
    LiveState.TOP_LAYER: (ANYTHING, ":active", ":focus-within", ":hover"),
}


class Styles(Observer, Forkable):
    """What a page shows, as `document.styles`. Until `use_sheets`, only the browser's defaults and attributes count."""

    _version = 0
    _is_stale = False
    _known: Shallow[dict[ElementKey, Context]]
    """The elements that were asked about, and their ancestors."""
    _lookup: Cache[Lookup | None] = None

    def __init__(self, document: Document) -> None:
        self._document, self._scopes = document, Scopes(document)
        self._known = {}
        self._readers: dict[Reads, dict[ElementKey, None]] = {}
        """The elements on which rules had to be run, by what those rules read."""
        self._read_features: set[str] = set()
        self._changed: dict[str, dict[ElementKey, None]] = {}
        """Since the last refresh: each feature that changed, and on which known elements."""
        self._holders: dict[str, set[Element]] = {}
        document.observe(self)

    @property
    def sheets(self) -> PageSheets | None:
        """None while no style sheet counts."""
        return self._scopes.sheets

    def use_sheets(self, fetch: Fetch, location: str | None = None) -> PageSheets:
        """Load the page's style sheets and let them count. `fetch(url)` gives the bytes of a linked one, or None.

        Links are relative to `location`, if that is not the page's own address.
        """
        sheets = self._scopes.sheets = self.sheets or PageSheets(self._document, fetch, location)
        sheets.fetch = fetch
        self.doubt_sheets()
        self._scopes.matcher(self._document)
        return sheets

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

    def declared(self) -> Mapping[ElementKey, Hashable]:
        """The key in `Style.children` of each element whose tag is not that key."""
        return {each.key: self.of(each) for each in EVERY_ELEMENT.flat(self._document)}

    def under(self, element: Element, parent: Style) -> Style:
        """As `of`, given the style of its parent in the flat tree."""
        return self.of(element)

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
        if self._document.has_shadow_trees:
            return EVERY_ELEMENT.flat(self._document)
        reach = reach_of(self._scopes.matcher(self._document).index, frozenset(names) or SHOWING)
        return self._document.elements_for(reach.keys(self._document))

    @property
    def modal(self) -> Element | None:
        """What a person is confined to: the top modal dialog or, with scripts on, a shown `aria-modal="true"`."""
        dialog = self._document.modal_dialogs[-1] if self._document.modal_dialogs else None
        # Without its sheets, a page seems to show every dialog that it has.
        can_tell = self._document.screen.has_scripts and not self._document.ignores_sheets
        for each in reversed(_ARIA_MODALS.flat(dialog or self._document)) if can_tell else ():
            if ascii_lower(each.attr("aria-modal") or "") == "true" and self._can_confine(each):
                return each
        return dialog

    @property
    def within_reach(self) -> tuple[Element, ...]:
        """The `modal`, and after it the popups that lie over it. Empty when nothing confines a person."""
        modal = self.modal
        if modal is None or modal in self._document.modal_dialogs:
            return () if modal is None else (modal,)
        from wci_sim.dom.css.stacking import stacked_over

        return modal, *stacked_over(self, modal)

    def obstacle(self, element: Element) -> str | None:
        """What keeps a person from the element, in words that can follow "because". None if nothing does."""
        style = self.of(element)
        if style.is_visible and not style.is_inert and self._document.frame_element is None and self.modal is None:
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
        if name.startswith(("animation", "transition")):  # None ever runs, so no script should wait for its end.
            return INITIAL_LOOKS.get(name, "")
        return self._look_up().specified(element, name) or INITIAL_LOOKS.get(name, "")

    def winners(self, element: Element, names: frozenset[str]) -> dict[str, Winner]:
        """The declarations that decide these properties."""
        self.refresh()
        return self._look_up().winners(element, names)

    # Working a style out

    def _first_context(self, element: Element) -> Context | None:
        known, unknown, context = self._known, [element], None
        while (parent := element.flat_parent) and (context := known.get(parent._source or parent)) is None:
            unknown.append(element := parent)
        if context is None and element._parent is not self._document:
            return None
        for each in reversed(unknown):
            context = known[each._source or each] = self._context(each, context)
        return context

    def _context(self, element: Element, flat_parent: Context | None) -> Context:
        has_shadows = self._document.has_shadow_trees
        parent = self._around(element, flat_parent) if has_shadows or flat_parent is None else flat_parent
        likeness = likeness_of(element, parent.matcher.index)
        plan = parent.plans.get(likeness) or parent.matcher.plan(parent, likeness)
        return plan.outcome if plan.outcome and not has_shadows else self._carry_out(plan, element)

    def _around(self, element: Element, flat_parent: Context | None) -> Context:
        """An element inherits from its parent in the flat tree, but rules see the ancestors in its own."""
        parent = cast("ParentNode", element._parent)
        if flat_parent is None:
            return self._scopes.matcher(parent).context(AROUND_ROOT)
        if parent.host is not None:
            return self._scopes.matcher(parent).context(flat_parent.style)
        own = self._known[parent._source or parent]
        return own.matcher.context(DETACHED if element.is_left_out else flat_parent.style, own.above)

    def _carry_out(self, plan: Plan, element: Element) -> Context:
        run = self._look_up().run
        matching = plan.matching(element, run)
        self._watch(element, plan.reads)
        if self._document.has_shadow_trees:
            crossing, reads = self._scopes.crossing(element, SHOWING, run)
            matching += crossing
            self._watch(element, reads)
        return plan.context(matching, partial(self._substitute, element))

    def _substitute(self, element: Element, value: str) -> str | None:
        lookup = self._look_up()
        text = lookup.substitute(element, value)
        self._scopes.watch(lookup.features)
        self._watch(element, _anywhere(lookup.features))
        return text

    def _watch(self, element: Element, reads: Reads) -> None:
        if reads and reads not in self._readers:
            self._readers[reads] = {}
            self._read_features.update(dict(reads))
            for state in (HOLDERS.keys() & dict(reads)) - self._holders.keys():
                self._holders[state] = HOLDERS[state](self._document)
        if reads:
            self._readers[reads][element.key] = None

    def _look_up(self) -> Lookup:
        if self._lookup is None:
            self._lookup = Lookup(self._scopes)
        return self._lookup

    def _can_confine(self, element: Element) -> bool:
        style = self.of(element)
        return style.is_visible and not style.is_inert and element.attr("aria-hidden") != "true"

    # Keeping up

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        feature, is_data = f"[{name.lower()}", name.startswith("data-")
        if (is_data and feature not in self._scopes.features and self._lookup is None) or element.attr(name) == old:
            return
        features = {feature} if is_data else {feature, ANYTHING}
        if name in ("class", "id") and self.sheets is not None:
            for quirks in {False, self._document.compat_mode == "BackCompat"}:
                features |= _features_in(name, old, quirks) ^ _features_in(name, element.attr(name), quirks)
        self._note(element.key, features)
        if self.sheets is not None and element.local_name in ("link", "style") and not is_data:
            if name in ("href", "rel"):
                self.sheets.forget(element.key)
            self.doubt_sheets(element.get_root_node())

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        for node in removed:
            if node.node_type == Node.ELEMENT_NODE:
                self._forget(cast("Element", node))
        self._content_changed(parent)
        # Which summary or legend is the first decides what shows and what is disabled.
        if getattr(parent, "local_name", "") in ("details", "fieldset"):
            self._note(parent._source or parent, ("[disabled", "[size"))
        if self.sheets is not None:
            self.doubt_sheets(parent.get_root_node() if self._document.has_shadow_trees else self._document)

    def text_changed(self, node: CharacterData, change: TextChange) -> None:
        if node._parent is not None:
            self._content_changed(node._parent)

    def state_changed(self, element: Element, state: LiveState) -> None:
        self._lookup = None
        if not self._read_features.isdisjoint(features := _HELD_STATES.get(state) or (ANYTHING,)):
            self._note(None, features)
        if state is LiveState.DEFINED:
            self._note(element.key, (":defined",))

    def slots_changed(self, host: Element) -> None:
        self._lookup = None
        if host.key in self._known:
            self._is_stale, self._changed.setdefault(_EVERYTHING, {})[host.key] = True, None

    def refresh(self) -> None:
        """Load any new sheets, and restyle what has changed. Every answer does this first."""
        if not self._is_stale:
            return
        self._is_stale = False
        changed, self._changed = self._changed, {}
        renewed = changed.pop(_EVERYTHING, {})
        for root in self._scopes.take_changed():
            self._lookup = None
            if (top := root.host or self._document.document_element) is not None:
                renewed[top.key] = None
        self._restyle(dict.fromkeys(renewed, True))
        self._restyle(self._affected(changed))

    def _note(self, key: ElementKey | None, features: Iterable[str]) -> None:
        self._lookup = None
        for feature in self._scopes.features.intersection(features):
            self._is_stale, keys = True, self._changed.setdefault(feature, {})
            if key in self._known:
                keys[key] = None

    def _content_changed(self, parent: ParentNode) -> None:
        self._note(None, (TREE, ANYTHING, *self._holders))
        if self.sheets is not None and getattr(parent, "local_name", "") == "style":
            self.sheets.forget(parent._source or parent)
            self.doubt_sheets(parent.get_root_node())

    def doubt_sheets(self, *roots: Node) -> None:
        """These trees, or else all, may have other rules now."""
        self._is_stale = True
        self._scopes.doubt(*roots)

    def _forget(self, root: Element) -> None:
        if self._document.has_shadow_trees:
            elements = list(shadow_including((root,)))
            keys = [each.key for each in elements]
            for shadow in filter(None, [each.shadow for each in elements]):
                self._scopes.forget(shadow)
        else:
            keys = [root.key, *descendant_keys(root)] if self.sheets or root.key in self._known else []
        if self.sheets is not None:
            self.sheets.forget(*keys)
        keys = [key for key in keys if self._known.pop(key, None)]
        for table in (*self._readers.values(), *self._changed.values()) if keys else ():
            for key in keys if table else ():
                table.pop(key, None)

    def _affected(self, changed: dict[str, dict[ElementKey, None]]) -> dict[ElementKey, bool]:
        """The elements to match again, each with whether that goes for all that it holds."""
        for state in self._holders.keys() & changed:
            before, self._holders[state] = self._holders[state], HOLDERS[state](self._document)
            changed[state] = {each.key: None for each in before ^ self._holders[state]}
            if not changed[state]:
                del changed[state]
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
        for root, is_deep in affected.items():
            pending = [(self._document.element_for(root), is_deep)] if root in known and root not in done else []
            while pending:
                element, is_deep = pending.pop()
                is_new = self._has_new_context(element)
                if is_deep:
                    done.add(element.key)
                if is_new or is_deep:
                    pending += [(each, is_deep) for each in _children(element) if each.key in known]
                if is_new:
                    pending += [(each, False) for each in _slotted(element) if each.key in known]

    def _has_new_context(self, element: Element) -> bool:
        key, parent = element.key, element.flat_parent
        around = None if parent is None else self._known.get(parent.key) or self._first_context(parent)
        old, new = self._known[key], self._context(element, around)
        self._known[key] = new
        if new.style is not old.style:
            self._version += 1
            for observer in self._document.observers:
                observer.style_changed(element)
        return new is not old


def _nothing(url: str) -> None:
    return None


@lru_cache(maxsize=256)
def _anywhere(features: frozenset[str]) -> Reads:
    return frozenset((feature, Reach.ANYWHERE) for feature in (*features, TREE))


def _features_in(attribute: str, value: str | None, quirks: bool) -> set[str]:
    return set(class_features(value, quirks)) if attribute == "class" else {id_feature(value or "", quirks)}


def _children(element: Element) -> list[Element]:
    """Those of its shadow tree last, so that they come off a stack first."""
    if not element.owner_document.has_shadow_trees:
        return element.flat_child_elements()
    return element.children + (element.shadow.children if element.shadow else [])


def _slotted(element: Element) -> list[Element]:
    return cast("list[Element]", [node for node in element._slotted() if node.node_type == Node.ELEMENT_NODE])
