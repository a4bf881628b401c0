"""One page: which elements are checked, and the rules that take the whole page to decide."""

from collections.abc import Collection, Iterator

from wci_sim.bridge.refusal import kind_of
from wci_sim.context.diagnostics import quote
from wci_sim.dom import Document, Element
from wci_sim.dom.search import EVERY_ELEMENT
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.roster import is_landmark, is_wci_node, written_id
from wci_sim.spec.scopes import INFERRED
from wci_sim.validator.findings import Finding, Speller, Violation
from wci_sim.validator.nodes import check_node

PREFIX = "data-wci-"

_NAMES = (
    *("id", "role", "desc", "action", "state", "precondition"),
    *("required", "hidden", "options", "emit", "scope", "priority"),
)
# These have an effect on an element that is no node: a scope is inherited, and a required field holds its form back.
_WORK_ALONE = frozenset(("scope", "required"))


def check_page(document: Document, file: str, allowed_attributes: Collection[str]) -> Iterator[Finding]:
    """`allowed_attributes` are named without their prefix."""
    page = _Page(document, allowed_attributes)
    for element, names in page.annotated:
        node_id = written_id(element) or None
        for violation in page.violations(element, names):
            yield violation.at(file, element.source_line, node_id)
    if not any(is_wci_node(element) for element, _ in page.annotated):
        hint = (
            "Give its controls data-wci-id, data-wci-role and data-wci-desc. `wci-sim annotate` writes a first draft."
        )
        yield Violation("empty-document", "the page has no WCI nodes of its own", hint).at(file, 1)


def _annotated(document: Document) -> Iterator[tuple[Element, list[str]]]:
    """Each element that the author annotated, with the names that follow the prefix."""
    for element in EVERY_ELEMENT.each(document):
        names = [name[len(PREFIX) :] for name in element.attributes if name.startswith(PREFIX)]
        if names:
            yield element, names


class _Page:
    def __init__(self, document: Document, allowed_attributes: Collection[str]) -> None:
        self.annotated = list(_annotated(document))
        self._index = NodeIndex.of(document)
        self._known_names = frozenset((*_NAMES, INFERRED.removeprefix(PREFIX), *allowed_attributes))
        self._landmarks = {written_id(each) for each, _ in self.annotated if is_landmark(each)}
        self._landmarks.update(self._index.scopes.landmarks)
        self._scope_speller = Speller(self._landmarks)
        self._name_speller = Speller(_NAMES)

    def violations(self, element: Element, names: list[str]) -> Iterator[Violation]:
        if is_wci_node(element):
            yield from self._identity(element)
            yield from check_node(element)
        elif idle := [name for name in names if name in _NAMES and name not in _WORK_ALONE]:
            message = f"{kind_of(element)} has {PREFIX}{idle[0]}, but with no id or role it is in no view"
            yield Violation("missing-id", message, "Give it a data-wci-id and a data-wci-role.")
        if (scope := element.attr("data-wci-scope")) and scope not in self._landmarks:
            hint = f'{self._scope_speller.suggest(scope)}A scope is the id of a node with data-wci-role="landmark".'
            yield Violation("unknown-scope", f"no landmark on the page is named {quote(scope)}", hint)
        for name in names:
            if name not in self._known_names:
                hint = f"{self._name_speller.suggest(name)}If it is your own, allow it with --allow-attr."
                yield Violation(
                    "unknown-attribute", f"{quote(PREFIX + name)} is not part of WCI, so it is ignored", hint
                )

    def _identity(self, element: Element) -> Iterator[Violation]:
        node_id = written_id(element)
        if not node_id and is_landmark(element):
            message = f"the landmark {kind_of(element)} has no id, so no scope or policy can rely on its name"
            yield Violation("landmark-without-id", message, "Add a data-wci-id, which is also the name of its scope.")
        elif not node_id:
            message = f"{kind_of(element)} has no id, so it gets a generated one that other WCI clients do not share"
            yield Violation("missing-id", message, "Add a data-wci-id that is unique on the page.")
        elif element.key in self._index.ids and (first := self._index.find(node_id)) and first is not element:
            place = f"line {first.source_line}" if first.source_line else "an earlier node"
            message = f"{quote(node_id)} is already the id of {kind_of(first)} at {place}, which gets all its actions"
            yield Violation("duplicate-id", message, "Make each id unique, as in `delete-invoice-42`.")
