"""From drafts to attributes on elements, around whatever the author wrote."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from wci_sim.annotator.drafts import Draft
from wci_sim.annotator.ids import Ids, stem_for
from wci_sim.annotator.ledger import STATE, Ledger, as_json
from wci_sim.annotator.namesakes import Drafts, Qualifier
from wci_sim.annotator.places import Places
from wci_sim.annotator.relation import REMEMBERED, pruned
from wci_sim.annotator.states import cut
from wci_sim.dom import Document, Element
from wci_sim.dom.search import Handle
from wci_sim.forks import Forkable
from wci_sim.spec.annotations import DESC_LENGTH
from wci_sim.spec.wire import DEFAULT_PRIORITY

Qualifiers = Mapping[Handle, Qualifier]


class Writer(Forkable):
    def __init__(self, document: Document) -> None:
        self.ledger = Ledger()
        self._document = document
        self._ids = Ids(document)
        self._first_names: dict[str, str] | None = None
        """What each node said at first. Once it says something else, that is in its state, to be a side effect."""

    @property
    def may_add_landmarks(self) -> bool:
        """Not among the author's nodes: that would change the scope chains which their policy was written for."""
        return not self._ids.reserved

    def respect(self, marked: Iterable[Element]) -> bool:
        """Reserve the author's ids and scopes. True if what has been inferred so far may now be in their way."""
        names = []
        for element in marked:
            if scope := self.ledger.authors(element, "data-wci-scope"):
                names.append(scope)
            if self._is_authors_node(element):
                self._ids.release(element.handle)
                names.append(self._ids.authors_id(element))
        return self._ids.reserve(names)

    def write_page(self, drafts: Drafts, qualifiers: Qualifiers, places: Places, marked: list[Element]) -> None:
        """The first writing, in which only the `marked` elements have attributes to mind."""
        begun = {element.handle: element for element in marked}
        self._give_ids(drafts, qualifiers, {handle for handle, each in begun.items() if self._is_authors_node(each)})
        given, written, document = self._ids.given, self.ledger.written, self._document
        for handle, draft in drafts.items():
            if handle in begun:
                self._write_around(begun[handle], draft, qualifiers.get(handle), places)
            else:
                attributes = _attributes(draft, qualifiers.get(handle), given[handle], self._scope(handle, places))
                if draft.state:
                    attributes[STATE] = as_json(draft.state)
                document.set_data_attributes(handle, attributes)
                written[handle] = attributes
        self._ids.publish()

    def prepare(self, drafts: Drafts) -> None:
        """Before any later writing. Most pages never change, so what that needs is put off until here."""
        if self._first_names is None:
            self._first_names = {name: drafts[handle].name for handle, name in self._ids.given.items()}
            self.ledger.take_stock({handle: drafts[handle].state for handle in self._ids.given})
        elif len(self._first_names) > 2 * (len(self._ids.given) + REMEMBERED):
            self._first_names = pruned(self._first_names, set(self._ids.given.values()).__contains__)

    def rewrite(self, drafts: Drafts, qualifiers: Qualifiers, places: Places) -> None:
        elements = {handle: self._document.element_for(handle) for handle in drafts}
        self._give_ids(drafts, qualifiers, {handle for handle, each in elements.items() if self._is_authors_node(each)})
        for handle, draft in drafts.items():
            self._write_around(elements[handle], draft, qualifiers.get(handle), places)

    def forget(self, handle: Handle) -> None:
        self._ids.release(handle)
        self.ledger.forget(handle)

    def _is_authors_node(self, element: Element) -> bool:
        return bool(self.ledger.authors(element, "data-wci-id") or self.ledger.authors(element, "data-wci-role"))

    def _give_ids(self, drafts: Drafts, qualifiers: Qualifiers, authors: set[Handle]) -> None:
        ids, stems = self._ids, {}
        handles = [handle for handle in drafts if handle not in ids.given and handle not in authors]
        for handle, source in zip(handles, self._document.readable(handles), strict=True):
            if not ((own_id := source.attr("id")) and ids.claim_own(handle, own_id)):
                kind, qualifier = drafts[handle].kind, qualifiers.get(handle)
                # A message is named for what it is, since what it says will change.
                name = "" if kind.role == "status" else drafts[handle].name
                stems[handle] = stem_for(name, qualifier.contexts if qualifier else (), kind.noun)
        ids.claim(stems)

    def _scope(self, handle: Handle, places: Places) -> str | None:
        place = places.around(handle)
        return None if place is None or place.landmark is None else self._ids.given.get(place.landmark)

    def _write_around(self, element: Element, draft: Draft, qualifier: Qualifier | None, places: Places) -> None:
        node_id = self._ids.given.get(element.handle)
        if node_id is None:
            self._complete(element, draft, qualifier)
            return
        state, first_names = draft.state, self._first_names
        scope = self._scope(element.handle, places)
        if first_names is not None and "text" not in state:
            # A heading that comes later is news, so it has no first name.
            first = (
                first_names.get(node_id)
                if draft.kind.role == "display"
                else first_names.setdefault(node_id, draft.name)
            )
            state = state if first == draft.name else {**state, "text": cut(draft.name, DESC_LENGTH)}
        self.ledger.write(element, _attributes(draft, qualifier, node_id, scope), state)

    def _complete(self, element: Element, draft: Draft, qualifier: Qualifier | None) -> None:
        """Fill in what the author left out of a node, unless they took it for something else. Its rank stays."""
        if self.ledger.authors(element, "data-wci-role") not in (None, draft.kind.role):
            self.ledger.erase(element)
            return
        # An id that the reader makes up depends on the description, so it is written down: a policy may name it.
        attributes = _attributes(draft, qualifier, self._ids.authors_id(element), None)
        attributes.pop("data-wci-priority", None)
        if element.id:
            del attributes["data-wci-id"]
        self.ledger.write(element, attributes, draft.state)


def _attributes(draft: Draft, qualifier: Qualifier | None, node_id: str, scope: str | None) -> dict[str, str]:
    name = draft.name or draft.kind.noun.capitalize()
    desc = name if len(name) <= DESC_LENGTH else cut(name, DESC_LENGTH)
    attributes = {
        "data-wci-id": node_id,
        "data-wci-role": draft.kind.role,
        "data-wci-desc": f"{desc} ({qualifier})" if qualifier else desc,
    }
    if draft.action is not None:
        attributes["data-wci-action"] = draft.action
    if draft.options:
        attributes["data-wci-options"] = as_json(draft.options)
    if draft.required:
        attributes["data-wci-required"] = "true"
    if scope:
        attributes["data-wci-scope"] = scope
    if draft.priority != DEFAULT_PRIORITY:
        attributes["data-wci-priority"] = str(draft.priority)
    return attributes
