"""Shortening a node that would take the room of many others."""

from itertools import islice
from typing import Any

import msgspec

from wci_sim.spec.wire import WciNodeSpec
from wci_sim.wording import shortened

_CHARACTERS_A_MEMBER = 20


def abridged(node: WciNodeSpec, members: int) -> WciNodeSpec:
    """The node with only the first members of each list and table, and short texts. Its state says that it was cut."""
    state = {key: _short(value, members) for key, value in islice(node.state.items(), 2 * members)}
    state["shortened"] = True
    if node.options and len(node.options) > members:
        state["more_options"] = len(node.options) - members
    return msgspec.structs.replace(
        node,
        desc=_short(node.desc, members),
        precondition=_short(node.precondition, members),
        options=_short(node.options, members),
        state=state,
    )


def _short(value: Any, members: int) -> Any:
    match value:
        case str():
            return shortened(value, members * _CHARACTERS_A_MEMBER)
        case list():
            return [_short(each, members // 2 + 1) for each in value[:members]]
        case dict():
            return {key: _short(each, members // 2 + 1) for key, each in islice(value.items(), members)}
    return value
