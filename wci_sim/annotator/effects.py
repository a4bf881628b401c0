"""An action's side effects on inferred nodes. Their ids are found only if someone reads them."""

from __future__ import annotations

from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Any

from wci_sim.dom import ElementKey
from wci_sim.spec.results import SideEffect
from wci_sim.spec.wire import State


class OldStates:
    """What the nodes that have changed since an action began were like then."""

    def __init__(self, confined: Container[ElementKey] | None, focused: ElementKey | None) -> None:
        self.confined, self.focused = confined, focused
        self.by_key: dict[ElementKey, State | None] = {}
        """None for one that has appeared."""
        self.by_id: dict[str, State] = {}
        """Of those that have gone."""
        self.authored: Callable[[], list[SideEffect]] | None = None
        """Ends the watch on the author's nodes."""

    def differs(self, key: ElementKey, node_id: str | None, state: State) -> bool:
        """A node that is drawn anew with the same id and state has not changed."""
        before = self.by_key[key]
        return state != (self.by_id.get(node_id or "") if before is None else before)


@dataclass(init=False, eq=False, repr=False)
class _WireFields:
    """What msgspec writes."""

    __slots__ = ()
    nodeId: str  # noqa: N815
    change: State


class InferredSideEffect(_WireFields):
    """Stands in a result for the `SideEffect` that it is equal to."""

    __slots__ = ("_find_id", "_id", "change")

    def __init__(self, find_id: Callable[[bool], str], change: State) -> None:
        self._find_id: Callable[[bool], str] | None = find_id
        self._id, self.change = "", change

    @property
    def node_id(self) -> str:
        self.settle(with_contexts=True)
        return self._id

    nodeId = node_id  # noqa: N815

    def settle(self, *, with_contexts: bool) -> None:
        """Find the id, and let go of the page."""
        if self._find_id is not None:
            self._id, self._find_id = self._find_id(with_contexts), None

    def to_dict(self) -> dict[str, Any]:
        return self._plain().to_dict()

    def _plain(self) -> SideEffect:
        return SideEffect(self.node_id, self.change)

    def __eq__(self, other: object) -> bool:
        return self._plain() == (other._plain() if isinstance(other, InferredSideEffect) else other)

    def __repr__(self) -> str:
        return repr(self._plain())

    def __reduce__(self) -> tuple[Any, ...]:
        return SideEffect, (self.node_id, self.change)
