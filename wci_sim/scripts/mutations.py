"""The records of `MutationObserver`: https://dom.spec.whatwg.org/#mutation-observers"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from wci_sim.dom import CharacterData, Element, Node, ParentNode
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

Options = dict[str, Any]


class Mutations(Service):
    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self._watched: dict[int, dict[Node, Options]] = {}
        self._records: dict[int, list[tuple[object, ...]]] = {}
        """Type, target, added nodes, removed nodes, attribute name, old value, and the siblings on either side."""

    @property
    def has_records(self) -> bool:
        return bool(self._records)

    def waiting(self) -> list[int]:
        return sorted(self._records)

    def attribute_changed(self, element: Element, name: str, old: str | None) -> None:
        if self._watched:

            def wants(options: Options) -> object:
                names = options.get("attributeFilter")
                return options.get("attributes") and (not isinstance(names, list) or name in names)

            self._record(element, wants, ("attributes", element, (), (), name, old))

    def children_changed(self, parent: ParentNode, added: Sequence[Node], removed: Sequence[Node], index: int) -> None:
        if self._watched:
            after = added[-1].next_sibling if added else parent.child_at(index)
            before = added[0].previous_sibling if added else after.previous_sibling if after else parent.last_child
            record = ("childList", parent, list(added), list(removed), None, None, before, after)
            self._record(parent, lambda options: options.get("childList"), record)

    def text_changed(self, node: CharacterData, old: str) -> None:
        self._record(node, lambda options: options.get("characterData"), ("characterData", node, (), (), None, old))

    # What scripts call

    def observe(self, observer: int, target: Node, options: object) -> None:
        self._watched.setdefault(observer, {})[target] = options if isinstance(options, dict) else {}

    def disconnect(self, observer: int) -> None:
        self._watched.pop(observer, None)
        self._records.pop(observer, None)

    def take(self, observer: int) -> list[tuple[object, ...]]:
        return self._records.pop(observer, [])

    def _record(self, node: Node, wants: Callable[[Options], object], record: tuple[object, ...]) -> None:
        for observer, targets in self._watched.items():
            for target, options in targets.items():
                if wants(options) and (target is node or (options.get("subtree") and target.contains(node))):
                    self._records.setdefault(observer, []).append(record)
                    break
