"""Entering a page's links, forms and frames in its policy's address book. Each is read again only if it changes."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from wci_sim.bridge.subjects import subjects_of_fields, subjects_without_fields
from wci_sim.context import PolicyEngine, Subject
from wci_sim.context.address_book import Way
from wci_sim.context.addresses import Address, addresses_in
from wci_sim.context.rules import EVERY_SCOPE, Rules, fold, folded
from wci_sim.dom import (
    Control,
    Document,
    Element,
    ElementKey,
    FormElement,
    FrameElement,
    InputElement,
    Node,
    Observer,
    ParentNode,
    Search,
    SelectElement,
    urls,
)
from wci_sim.dom.forms.encoding import as_query
from wci_sim.dom.forms.entries import Entry
from wci_sim.dom.navigation import Visit
from wci_sim.forks import Forkable, Shallow
from wci_sim.spec.index import NodeIndex

if TYPE_CHECKING:
    from wci_sim.bridge.reach import ReachableWays

_WAYS = Search("a[href],area[href],form,iframe,frame")
_LINKS = Search("a[href],area[href]")
_SCOPED = Search("[data-wci-scope]")
_NAMED = Search("[id],[data-wci-id]")
_CONTROLS = Search("button,input,select,textarea")
_OWN_ATTRIBUTES = frozenset(("href", "src", "action", "method", "formaction", "formmethod", "form", "name", "type"))
_SCOPE_ATTRIBUTES = frozenset(("id", "data-wci-id", "data-wci-role", "data-wci-scope", "data-wci-action"))
_FEW_WAYS = 20


def note_ways(policy: PolicyEngine, document: Document, *, is_settled: bool = True) -> None:
    """Bring the address book up to date with a page.

    While a script is at work, only guarded ways count. An open one may be gone, or in a scope, by the time it ends.
    """
    watch = document.observer(_WayWatch)
    if watch is None:
        document.observe(watch := _WayWatch())
    watch.read(policy, document, is_settled=is_settled)


def visit_from(document: Document, url: str) -> Visit:
    """What following a link to `url` asks for."""
    stays = "#" in url and urls.without_fragment(url) == urls.without_fragment(document.url)
    return Visit(url, within=document.url if stays else "")


class _WayWatch(Observer, Forkable):
    _out_of_reach: Shallow[dict[ElementKey, None]]
    """What is read again when it shows."""

    def __init__(self) -> None:
        self._out_of_reach = {}
        self._read_for: tuple[str, str, Rules] | None = None
        self._changed: dict[Element, bool] = {}
        """Each with whether what is inside it must be read too."""
        self._unsettled: list[Element] = []
        self._has_settled = False

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        if name in _SCOPE_ATTRIBUTES:
            self._changed[element] = True
        elif name in _OWN_ATTRIBUTES or (name == "value" and _has_fixed_value(element)):
            self._changed.setdefault(element, False)

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        self._changed.update((node, True) for node in added if isinstance(node, Element))
        if isinstance(parent, Element) and parent.local_name == "a":
            self._changed.setdefault(parent, False)

    def slots_changed(self, host: Element) -> None:
        self._changed[host] = True

    def read(self, policy: PolicyEngine, document: Document, *, is_settled: bool) -> None:
        before, self._read_for = self._read_for, (document.url, document.base_uri, policy.rules)
        changed, self._changed = dict.fromkeys(self._take_shown(document), False) | self._changed, {}
        if before != self._read_for:
            policy.addresses.add_visit("GET", document.url)
            keys = [*_WAYS.keys(document), *(_WAYS.flat_keys(document) if document.has_shadow_trees else ())]
        else:
            keys = [each.key for root, is_deep in changed.items() for each in _ways_at(root, is_deep)]
        if is_settled:
            keys += [each.key for each in self._unsettled if each.is_connected and _WAYS.matches(each)]
            self._unsettled = []
        else:
            self._unsettled += document.elements_for(keys)
        if keys:
            reader = _WayReader(policy, document, is_loading=not self._has_settled, is_settled=is_settled)
            reader.read_all(list(dict.fromkeys(keys)))
            self._out_of_reach |= dict.fromkeys(reader.out_of_reach)
        self._has_settled |= is_settled

    def _take_shown(self, document: Document) -> list[Element]:
        if not self._out_of_reach or (reach := _reach_in(document)) is None:
            return []
        kept = [each for each in document.elements_for(self._out_of_reach) if each.is_connected]
        self._out_of_reach = {each.key: None for each in kept if not reach.covers(each.key)}
        return [each for each in kept if each.key not in self._out_of_reach]


class _WayReader:
    def __init__(self, policy: PolicyEngine, document: Document, *, is_loading: bool, is_settled: bool) -> None:
        self._policy, self._document, self._is_loading, self._is_settled = policy, document, is_loading, is_settled
        self._index, self._own = NodeIndex.of(document), addresses_in("GET", document.url)
        self._reach = _reach_in(document)
        self.out_of_reach: list[ElementKey] = []

    def read_all(self, keys: list[ElementKey]) -> None:
        document, hrefs = self._document, []
        guarded = self._perhaps_guarded() if len(keys) > _FEW_WAYS else None
        links = set(_LINKS.keys(document)) if guarded is not None else ()
        for key in keys:
            if guarded is not None and key in links and key not in guarded and self._is_offered(key):
                if self._check_reach(key):
                    hrefs.append(document.reader(key).attr("href") or "")
            else:
                self._read(document.element_for(key))
        if hrefs and self._is_settled:
            self._policy.addresses.add_open_links(document, hrefs)

    def _perhaps_guarded(self) -> set[ElementKey] | None:
        """The links in anything that a rule may name, or None for all. The others need no scope chain."""
        document, index, rules = self._document, self._index, self._policy.rules
        named = rules.named
        if rules.allow_lists or EVERY_SCOPE in named or document.frame_element is not None or document.has_shadow_trees:
            return None
        holders = [key for keys in index.scopes.landmarks.values() for key in keys] + _SCOPED.keys(document)
        roots = [each for each in document.elements_for(holders) if named & folded(index.scopes.chain(each))]
        roots += filter(None, (index.find(name) or index.hidden_node(name) for name in named))
        for key in _NAMED.keys(document):
            attr = document.reader(key).attr
            if fold(attr("id") or "") in named or fold(attr("data-wci-id") or "") in named:
                roots.append(document.element_for(key))
        return {key for root in roots for key in (root.key, *_LINKS.keys(root))}

    def _check_reach(self, key: ElementKey) -> bool:
        if self._reach is None or self._reach.covers(key):
            return True
        self.out_of_reach.append(key)
        return False

    def _is_offered(self, key: ElementKey) -> bool:
        if self._is_loading:
            return True
        link = self._document.element_for(key)
        return link.first_child is not None or bool(link.attr("aria-label") or link.attr("title"))

    def _read(self, element: Element) -> None:
        """An empty link, a form of hidden fields or a new frame may be a script's means to a request of its own."""
        if isinstance(element, FormElement):
            self._read_form(element)
        elif isinstance(element, FrameElement):
            way = self._way(element, "focus", is_offered=self._is_loading)
            self._add("GET", element.source_url, way._replace(kind="frame") if way.guards else way)
        else:
            url = self._document.resolve_url(element.attr("href") or "")
            self._add("GET", url, self._way(element, "click", is_offered=self._is_offered(element.key)))

    def _read_form(self, form: FormElement) -> None:
        controls, guards = form.controls, self._policy.restricted(subjects_of_fields(self._index, form))
        hidden = [each for each in controls if _is_hidden(each)]
        values = [entry for each in hidden if not each.is_disabled for entry in _fixed_entries(each)]
        buttons: Sequence[Control | None] = form.submit_buttons
        fields_read = set()
        for button in buttons or [None]:
            method, url = form.destination(button)
            is_offered = len(hidden) < len(controls)
            way = self._way(button or form, "click" if button else "submit", guards, is_offered=is_offered)
            if method == "post":
                self._add(method, url, way)
            elif method == "get" and url is not None:
                self._add(method, self._with_query(url, values + (_fixed_entries(button) if button else [])), way)
                if (url, way) not in fields_read:
                    fields_read.add((url, way))
                    self._read_fields(controls, url, values, way)

    def _read_fields(self, controls: list[Control], url: str, values: list[Entry], way: Way) -> None:
        """A GET form also leads wherever filling it does."""
        fields = [each for each in controls if each.name and not _has_fixed_value(each)]
        address = addresses_in("GET", self._with_query(url, values))[0]
        self._add_each((address.with_field(each.name) for each in fields), way)
        for field in fields:
            for option in field.options if isinstance(field, SelectElement) else ():
                if guards := self._policy.restricted([Subject(self._index.scopes.chain(option), False)]):
                    chosen = self._with_query(url, [*values, Entry(field.name, option.value)])
                    self._add("GET", chosen, way._replace(guards=way.guards + guards))

    def _with_query(self, url: str, entries: list[Entry]) -> str:
        return as_query(url, entries, self._document.character_set, is_plain=False).url

    def _way(self, element: Element, action: str, more: tuple[Subject, ...] = (), *, is_offered: bool) -> Way:
        guards = self._policy.restricted(subjects_without_fields(self._index, element, action, None))
        if self._reach and not self._check_reach(element.key):  # It opens nothing: a rule may name it once it shows.
            landmarks = (Subject((name,), False) for name in self._reach.landmark_ids_around(element))
            guards, is_offered = guards + self._policy.restricted(landmarks), False
        return Way("offered" if is_offered else "indirect", guards + more)

    def _add(self, method: str, url: str | None, way: Way) -> None:
        if url is not None and urls.is_http(url):
            self._add_each(addresses_in(method, url), way)

    def _add_each(self, addresses: Iterable[Address], way: Way) -> None:
        if way.guards or self._is_settled:
            self._policy.addresses.add_from_page(self._own, addresses, way)


def _reach_in(document: Document) -> "ReachableWays | None":
    if not NodeIndex.of(document).infers:
        return None
    from wci_sim.bridge.reach import ReachableWays

    return ReachableWays(document)


def _ways_at(root: Element, is_deep: bool) -> list[Element]:
    if not root.is_connected:
        return []
    ways, controls = (each.flat_inclusive(root) if is_deep else each.among([root]) for each in (_WAYS, _CONTROLS))
    return ways + [each.form for each in controls if isinstance(each, Control) and each.form is not None]


def _has_fixed_value(element: Element) -> bool:
    return _is_hidden(element) or (isinstance(element, Control) and element.is_submit_button)


def _is_hidden(element: Element) -> bool:
    return isinstance(element, InputElement) and element.type == "hidden"


def _fixed_entries(control: Control) -> list[Entry]:
    """What a hidden field sends, or a button that is pressed."""
    return list(control.entries(control, control.owner_document.character_set))
