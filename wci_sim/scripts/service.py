"""What the parts of a page's Realm have in common."""

from __future__ import annotations

from copy import copy
from typing import TYPE_CHECKING, Any, Self

from wci_sim.dom import Node, Window
from wci_sim.dom.forking import Fork

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm


class Service:
    """Its state is plain values and nodes, in lists, tuples and dicts, so that one `fork` serves them all."""

    def __init__(self, realm: Realm) -> None:
        self.realm = realm

    def fork(self, realm: Realm, fork: Fork) -> Self:
        twin = copy(self)
        vars(twin).update(_copy(vars(self), fork), realm=realm)
        return twin


def _copy(value: Any, fork: Fork) -> Any:
    kind = type(value)
    if kind is dict:
        return {_copy(key, fork): _copy(each, fork) for key, each in value.items()}
    if kind is list or kind is tuple:
        return kind([_copy(each, fork) for each in value])
    if kind is Window:
        return fork.document.default_view
    return fork.twin(value) if isinstance(value, Node) else value
