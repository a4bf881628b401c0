"""From drafts to attributes on elements, around whatever the author wrote."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from wci_sim.annotator.ids import Ids, stem_for
from wci_sim.annotator.ledger import ATTRIBUTES, STATE, Ledger, as_json, is_overgrown, pruned
from wci_sim.annotator.namesakes import Drafts, Qualifier
from wci_sim.annotator.places import Places
from wci_sim.dom import Document, Element, ElementKey
from wci_sim.forks import Forkable, Shallow
from wci_sim.spec.annotations import DESC_LENGTH
from wci_sim.spec.drafts import Draft
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.wire import DEFAULT_PRIORITY
from wci_sim.wording import shortened

Qualifiers = Mapping[ElementKey, Qualifier]


class Writer(Forkable):
    authored: Shallow[dict[ElementKey, str]]
    """The elements with annotations of the author's. A node of theirs has its id here, and anything else nothing."""
    may_add_landmarks = True
    """Not among the author's nodes: that would change the scope chains which their policy was written for."""
    _first_names: Shallow[dict[str, str] | None] = None
    """What each node said at first. Once it says something else, that is in its state, to be a side effect."""

    def __init__(self, document: Document) -> None:
        self.ledger = Ledger()
        self.ids = Ids()
        self.authored = {}
        self._document = document

    def respect(self, marked: Iterable[Element]) -> bool:
        """Reserve the author's ids and scopes. True if what has been inferred so far may now be in their way."""
        names, index, authors = {}, NodeIndex.of(self._document), self.ledger.authors
        for element in marked:
            key, node_id = element.key, ""
            if authors(element, "data-wci-id") or authors(element, "data-wci-role"):
                self.ids.release(key)
                node_id = element.attr("data-wci-id") or element.id or index.id_of(element) or ""
            if node_id or any(authors(element, name) is not None for name in ATTRIBUTES if name != STATE):
                self.authored[key] = node_id
            else:
                self.authored.pop(key, None)
            names[key] = tuple(filter(None, (node_id, authors(element, "data-wci-scope"))))
        is_first = self.may_add_landmarks and any(names.values())
        self.may_add_landmarks &= not is_first
        return self.ids.reserve(names) or is_first

    def write_page(self, drafts: Drafts, qualifiers: Qualifiers, places: Places, marked: list[Element]) -> None:
        """The first writing, in which only the `marked` elements have attributes to mind."""
        begun, document = set(marked), self._document
        self._give_ids(drafts, qualifiers)
        given, written = self.ids.given, self.ledger.written
        for element, (key, draft) in zip(document.elements_for(drafts), drafts.items(), strict=True):
            if element in begun:
                self._write_around(element, draft, qualifiers.get(key), places)
            else:
                attributes = _attributes(draft, qualifiers.get(key), given[key], self._scope(element, places))
                if draft.state:
                    attributes[STATE] = as_json(draft.state)
                document.set_data_attributes(key, attributes, is_told=False)
                written[key] = attributes
        index = NodeIndex.of(document)
        index.inferred_ids = self.ids
        index.start_again()

    def prepare(self, drafts: Drafts) -> None:
        """Before any later writing. Most pages never change, so what that needs is put off until here."""
        given = self.ids.given
        if self._first_names is None:
            self._first_names = {name: drafts[key].name for key, name in given.items()}
            self.ledger.take_stock({key: drafts[key].state for key in given})
        elif is_overgrown(self._first_names, len(given)):
            self._first_names = pruned(self._first_names, self.ids)
        self.ledger.prune(self._document)

    def rewrite(self, drafts: Drafts, qualifiers: Qualifiers, places: Places) -> None:
        self._give_ids(drafts, qualifiers)
        for key, draft in drafts.items():
            self._write_around(self._document.element_for(key), draft, qualifiers.get(key), places)

    def forget(self, key: ElementKey) -> None:
        self.ids.release(key)
        self.ledger.forget(key)
        if self.authored.pop(key, None) is not None:
            self.ids.reserve({key: ()})

    def _give_ids(self, drafts: Drafts, qualifiers: Qualifiers) -> None:
        ids, authored, stems = self.ids, self.authored, {}
        keys = [key for key in drafts if key not in ids.given and not authored.get(key)]
        for key, source in zip(keys, self._document.readers(keys), strict=True):
            if not ((own_id := source.attr("id")) and ids.claim_own(key, own_id)):
                kind, qualifier = drafts[key].kind, qualifiers.get(key)
                # A message is named for what it is, since what it says will change.
                name = "" if kind.role == "status" else drafts[key].full_name
                stems[key] = stem_for(name, qualifier.contexts if qualifier else (), kind.noun)
        ids.claim(stems)

    def _scope(self, element: Element, places: Places) -> str | None:
        place = places.of(element)[1]
        return None if place is None or place.landmark is None else self.ids.given.get(place.landmark)

    def _write_around(self, element: Element, draft: Draft, qualifier: Qualifier | None, places: Places) -> None:
        node_id = self.ids.given.get(element.key)
        if node_id is None:
            self._complete(element, draft, qualifier)
            return
        state, first_names = draft.state, self._first_names
        scope = self._scope(element, places)
        if first_names is not None and "text" not in state:
            # A heading that comes later is news, so it has no first name.
            first = (
                first_names.get(node_id)
                if draft.kind.role == "display"
                else first_names.setdefault(node_id, draft.name)
            )
            state = state if first == draft.name else {**state, "text": _described(draft.name)}
        self.ledger.write(element, _attributes(draft, qualifier, node_id, scope), state)

    def _complete(self, element: Element, draft: Draft, qualifier: Qualifier | None) -> None:
        """Fill in what the author left out of a node, unless they took it for something else. Its rank stays."""
        if self.ledger.authors(element, "data-wci-role") not in (None, draft.kind.role):
            self.ledger.erase(element)
            return
        # An id that the reader makes up depends on the description, so it is written down: a policy may name it.
        attributes = _attributes(draft, qualifier, self.authored[element.key], None)
        attributes.pop("data-wci-priority", None)
        if element.id:
            del attributes["data-wci-id"]
        self.ledger.write(element, attributes, draft.state)


def _described(name: str) -> str:
    return name if len(name) <= DESC_LENGTH else shortened(name, DESC_LENGTH - 1)


def _attributes(draft: Draft, qualifier: Qualifier | None, node_id: str, scope: str | None) -> dict[str, str]:
    desc = _described(draft.full_name or draft.kind.noun.capitalize())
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
