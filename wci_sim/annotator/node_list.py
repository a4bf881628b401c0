"""All of a page's nodes with their ids and descriptions, as a view that lists them needs."""

from __future__ import annotations

from functools import cached_property

from msgspec.structs import replace

from wci_sim.annotator.namesakes import Namesakes, Qualifier, groups_in
from wci_sim.annotator.table import described
from wci_sim.dom import ElementKey
from wci_sim.reading import Block, blocks_in
from wci_sim.spec.annotations import AttributeReader
from wci_sim.spec.inferred import InferredNode
from wci_sim.spec.wire import State, WciNodeSpec

DESCRIBING = ("role", "desc", "action", "options", "required")
"""What an author's node gets if it lacks it. Its rank and its scope stay as they are."""
PLACING = ("scope", "priority")


class NodeList:
    """Valid until nodes come, go or move, or their names or contexts change."""

    def __init__(self, blocks: list[Block], ids: dict[ElementKey, str], namesakes: Namesakes) -> None:
        self.ids = ids
        """In tree order."""
        self.specs: dict[ElementKey, WciNodeSpec] = {}
        self._blocks, self._namesakes = blocks, namesakes

    @cached_property
    def targets(self) -> dict[str, ElementKey]:
        return dict(zip(reversed(self.ids.values()), reversed(self.ids), strict=True))

    @cached_property
    def qualifiers(self) -> dict[ElementKey, Qualifier]:
        found: dict[ElementKey, Qualifier] = {}
        for group, members in groups_in({block.key: block.node for block in self._blocks if block.node}).items():
            if len(members) > 1:
                found |= self._namesakes.qualifiers(members, group)
        return found

    @cached_property
    def _scopes(self) -> dict[ElementKey, str]:
        """The nearest landmark of each node that is in one."""
        landmarks = [block for block in self._blocks if block.node and block.node.role == "landmark"]
        return {inner.key: self.ids[each.key] for each in landmarks for inner in blocks_in(each.parts) if inner.kind}

    def spec(self, key: ElementKey, node: InferredNode, state: State) -> WciNodeSpec:
        desc, qualifier = described(node.full_name or node.kind.noun.capitalize()), self.qualifiers.get(key)
        return WciNodeSpec(
            self.ids[key],
            node.kind.role,
            f"{desc} ({qualifier})" if qualifier else desc,
            node.action,
            state,
            required=node.required,
            options=node.options or None,
            scope=self._scopes.get(key),
            priority=node.priority,
        )


def lacking(attr: AttributeReader, inferred: WciNodeSpec, *, is_authored: bool) -> list[str]:
    """The fields that an element's own annotations leave open. None, if the author took it for something else."""
    if is_authored and attr("data-wci-role") not in (None, inferred.role):
        return []
    names = (*DESCRIBING, "state") if is_authored else (*DESCRIBING, "state", *PLACING)
    return [name for name in names if name == "state" or attr(f"data-wci-{name}") is None]


def completed(own: WciNodeSpec, attr: AttributeReader, inferred: WciNodeSpec, *, is_authored: bool) -> WciNodeSpec:
    return replace(own, **{name: getattr(inferred, name) for name in lacking(attr, inferred, is_authored=is_authored)})
