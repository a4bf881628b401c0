"""All of a page's nodes with their ids and descriptions, as a view that lists them needs."""

from __future__ import annotations

from functools import cached_property

from msgspec.structs import replace

from wci_sim.annotator.history import described
from wci_sim.annotator.namesakes import Qualifier, groups_in
from wci_sim.annotator.table import NodeTable
from wci_sim.dom import ElementKey
from wci_sim.dom.search import EVERY_ELEMENT
from wci_sim.reading import blocks_in
from wci_sim.spec.annotations import AttributeReader, read_specs
from wci_sim.spec.inferred import InferredNode
from wci_sim.spec.wire import WciNodeSpec

_DESCRIBING = ("role", "desc", "action", "options", "required")
"""What an author's node gets if it lacks it. Its rank and its scope stay as they are."""
_PLACING = ("scope", "priority")


class NodeList:
    """Valid until nodes come, go or move, or their names or contexts change."""

    def __init__(self, table: NodeTable) -> None:
        self._table, self._specs = table, dict[ElementKey, WciNodeSpec]()
        self._blocks = blocks = [block for block in table.all_offered() if block.node or table.reading.node(block)]
        table.naming.give_all(blocks)
        given, authored, body = table.ids.given, table.marks.nodes, table.document.body
        self.ids = {block.key: given[block.key] for block in blocks if block.key not in authored}
        """In tree order."""
        if authored and body is not None:
            ids = self.ids | authored
            self.ids = {key: ids[key] for key in (body.key, *EVERY_ELEMENT.flat_keys(body)) if key in ids}

    @property
    def inferred(self) -> dict[ElementKey, InferredNode]:
        blocks = (self._table.offered(block.key) for block in self._blocks)
        return {block.key: block.node for block in blocks if block and block.node}

    @cached_property
    def targets(self) -> dict[str, ElementKey]:
        return dict(zip(reversed(self.ids.values()), reversed(self.ids), strict=True))

    @cached_property
    def qualifiers(self) -> dict[ElementKey, Qualifier]:
        found: dict[ElementKey, Qualifier] = {}
        for group, members in groups_in(self.inferred).items():
            if len(members) > 1:
                found |= self._table.namesakes.qualifiers(members, group)
        return found

    @cached_property
    def _scopes(self) -> dict[ElementKey, str]:
        """The nearest landmark of each node that is in one."""
        landmarks = [block for block in self._blocks if block.node and block.node.role == "landmark"]
        return {inner.key: self.ids[each.key] for each in landmarks for inner in blocks_in(each.parts) if inner.kind}

    def spec(self, key: ElementKey) -> WciNodeSpec:
        if key not in self._specs:
            table = self._table
            spec = self._with_marks(key) if key in table.marks.elements else self.inferred_spec(key)
            # It keeps its id, and with that its namesakes keep theirs.
            is_out_of_view = key not in table.marks.nodes and (block := table.offered(key)) and block.style.out_of_view
            self._specs[key] = replace(spec, hidden=True) if is_out_of_view else spec
        return self._specs[key]

    def forget(self, key: ElementKey) -> bool:
        """A node's state has changed. False if that had not been read."""
        return self._specs.pop(key, None) is not None

    def inferred_spec(self, key: ElementKey) -> WciNodeSpec:
        block = self._table.offered(key)
        assert block is not None
        assert block.node is not None
        node, qualifier = block.node, self.qualifiers.get(key)
        desc = described(node.full_name or node.kind.noun.capitalize())
        return WciNodeSpec(
            self.ids[key],
            node.kind.role,
            f"{desc} ({qualifier})" if qualifier else desc,
            None if self._table.confined is not None and self._is_around_modal(key) else node.action,
            self._table.state(key, block),
            required=node.required,
            options=node.options or None,
            scope=self._scopes.get(key),
            priority=node.priority,
        )

    def _is_around_modal(self, key: ElementKey) -> bool:
        element = self._table.document.element_for(key)
        return not any(each.flat_contains(element) for each in self._table.reading.modals)

    def _with_marks(self, key: ElementKey) -> WciNodeSpec:
        """What the author wrote wins."""
        table = self._table
        (own,), block = read_specs(table.document, [key], [self.ids[key]]), table.offered(key)
        if block is None or block.node is None:
            return own
        inferred = self.inferred_spec(key)
        names = lacking(table.document.reader(key).attr, inferred, is_authored=key in table.marks.nodes)
        return replace(own, **{name: getattr(inferred, name) for name in names})


def lacking(attr: AttributeReader, inferred: WciNodeSpec, *, is_authored: bool) -> list[str]:
    """The fields that an element's own annotations leave open. None, if the author took it for something else."""
    if is_authored and attr("data-wci-role") not in (None, inferred.role):
        return []
    names = (*_DESCRIBING, "state") if is_authored else (*_DESCRIBING, "state", *_PLACING)
    return [name for name in names if name == "state" or attr(f"data-wci-{name}") is None]
