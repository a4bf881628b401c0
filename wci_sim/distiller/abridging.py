"""Shortening a node that would take the room of many others."""

from collections.abc import Callable
from itertools import islice
from typing import Any

import msgspec

from wci_sim.spec.wire import WciNodeSpec
from wci_sim.wording import shortened

_CHARACTERS_A_MEMBER = 20


def abridged(node: WciNodeSpec, members: int, mask: Callable[[str], str]) -> WciNodeSpec:
    """The node with only the first members of each list and table, and short texts. Its state says that it was cut."""

    def short(value: Any, members: int = members) -> Any:
        match value:
            case str():
                return shortened(mask(value), members * _CHARACTERS_A_MEMBER)  # Half a secret could not be found later.
            case list():
                return [short(each, members // 2 + 1) for each in value[:members]]
            case dict():
                return {key: short(each, members // 2 + 1) for key, each in islice(value.items(), members)}
        return value

    state = {key: short(value) for key, value in islice(node.state.items(), 2 * members)}
    state["shortened"] = True
    if node.options and len(node.options) > members:
        state["more_options"] = len(node.options) - members
    return msgspec.structs.replace(
        node,
        desc=short(node.desc),
        precondition=short(node.precondition),
        options=short(node.options),
        state=state,
    )
