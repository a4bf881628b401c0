"""What changed between two views."""

from collections import Counter
from typing import Any, Literal

import msgspec

from wci_sim.spec.wire import WCI_VERSION, WciNodeSpec, WciView, WireType


class NodeUpdate(WireType):
    id: str
    changed: dict[str, Any]
    """The fields that differ, as they are now. One that is gone is null."""
    previous: dict[str, Any]


class ViewDiff(WireType, kw_only=True):
    """What changed between two views, in the protocol's JSON shape."""

    wci_version: str
    kind: Literal["diff"]
    from_time: str = msgspec.field(name="from")
    to_time: str = msgspec.field(name="to")
    scope: str | None = None
    added: list[WciNodeSpec]
    removed: list[str]
    updated: list[NodeUpdate]
    unchanged: bool

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "added": [node.to_dict() for node in self.added]}


def diff_views(earlier: WciView, later: WciView) -> ViewDiff:
    """The nodes that were added, removed or updated between two views."""
    old, new = _keyed(earlier), _keyed(later)
    added = [node for key, node in new.items() if key not in old]
    removed = [node.id for key, node in old.items() if key not in new]
    updated = [_update(old[key], node) for key, node in new.items() if key in old and _differ(old[key], node)]
    return ViewDiff(
        wci_version=WCI_VERSION,
        kind="diff",
        from_time=earlier.distilled_at,
        to_time=later.distilled_at,
        scope=later.scope,
        added=added,
        removed=removed,
        updated=updated,
        unchanged=not (added or removed or updated),
    )


def _keyed(view: WciView) -> dict[tuple[str, int], WciNodeSpec]:
    """Nodes that share an id are paired in order."""
    seen: Counter[str] = Counter()
    keyed = {}
    for node in view.nodes:
        seen[node.id] += 1
        keyed[node.id, seen[node.id]] = node
    return keyed


def _differ(old: object, new: object) -> bool:
    # As JSON, since Python holds `True` and `1` to be equal.
    return msgspec.json.encode(old, order="sorted") != msgspec.json.encode(new, order="sorted")


def _update(old_node: WciNodeSpec, new_node: WciNodeSpec) -> NodeUpdate:
    old, new = old_node.to_dict(), new_node.to_dict()
    fields = [name for name in WciNodeSpec.__struct_fields__ if _differ(old.get(name), new.get(name))]
    return NodeUpdate(new_node.id, {name: new.get(name) for name in fields}, {name: old.get(name) for name in fields})
