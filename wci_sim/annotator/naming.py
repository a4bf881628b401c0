"""Giving nodes the ids that they would have had if each had got its own when it first showed."""

from __future__ import annotations

from collections.abc import Container, Iterable

from msgspec.structs import replace

from wci_sim.annotator.history import NodeHistory, in_tree_order
from wci_sim.annotator.ids import Ids, family_of, stem_for
from wci_sim.annotator.namesakes import Members, Namesakes, Qualifier, group_of, groups_in
from wci_sim.annotator.redrawing import row_words
from wci_sim.dom import Document, ElementKey
from wci_sim.reading import Block, Reading
from wci_sim.spec.inferred import InferredNode, Kind


class Naming:
    """Valid until the page changes."""

    def __init__(
        self, reading: Reading, history: NodeHistory, ids: Ids, namesakes: Namesakes, authored: Container[ElementKey]
    ) -> None:
        self._reading, self._history, self._ids = reading, history, ids
        self._namesakes, self._authored = namesakes, authored

    def give_own(self, block: Block) -> bool:
        """Give a node its element's `id`, if that will do and is sure not to be another's."""
        name, document = block.attr("id"), self._reading.document
        if name and self._ids.may_be_own(name) and self._owner_of(name) is block and not document.has_shadow_trees:
            self._give(block.key, name)
        return block.key in self._ids.given

    def give_families(self, blocks: Iterable[Block], among: Container[ElementKey] | None) -> None:
        """To these nodes, and to those `among` which they have to be told apart."""
        history, reading, given = self._history, self._reading, self._ids.given
        names = {family_of(name): name for block in blocks if (name := self._stem_name(block)) is not None}
        members = {key: block for name in names.values() for key, block in history.family(reading, name).items()}
        for key in history.first_names:
            if key not in given and (block := reading.node_block(key)) is not None:
                if family_of(self._stem_name(block) or "") in names:
                    members[key] = block
                else:
                    members.pop(key, None)
        self.give_all(in_tree_order(reading, {key: each for key, each in members.items() if not among or key in among}))

    def give_all(self, blocks: list[Block]) -> None:
        """They are in tree order, and include each other's namesakes."""
        given, born = self._ids.given, self._history.born
        nodes = {block.key: node for block in blocks if (node := self._as_born(block)) is not None}
        by_step: dict[int, list[Block]] = {}
        for block in blocks:
            if block.key not in given and block.key in nodes and block.key not in self._authored:
                by_step.setdefault(born.get(block.key, 0), []).append(block)
        groups = groups_in(nodes) if by_step else {}
        for step in sorted(by_step):
            wanting = {block.key: nodes[block.key] for block in by_step[step] if not self._takes_own(block)}
            qualifiers: dict[ElementKey, Qualifier] = {}
            for group in filter(None, dict.fromkeys(map(group_of, wanting.values()))):
                members = {key: node for key, node in groups[group].items() if born.get(key, 0) <= step}
                qualifiers |= self._namesakes.qualifiers(members, group) or self._beside_those_gone(
                    members, group, step
                )
            stems = {key: _stem(node.kind, node.full_name, qualifiers.get(key)) for key, node in wanting.items()}
            self._ids.give_stems(stems, lambda name, step=step: self._is_wanted(name, step))  # type: ignore[misc]
            for key in stems:
                self._history.inherit(key, given[key])

    def give_hidden(self, keys: Iterable[ElementKey]) -> None:
        """What is hidden has no contexts."""
        history, reader = self._history, self._reading.document.reader
        for key in keys:
            if key not in self._ids.given:
                kind, name = history.hidden[key]
                if (own := reader(key).attr("id")) and self._ids.may_be_own(own):
                    self._ids.give(key, own)
                else:
                    stem = _stem(kind, history.first_names.get(key) or name, None)
                    self._ids.give_stems({key: stem}, lambda name: self._is_wanted(name, history.step))

    def _give(self, key: ElementKey, name: str) -> None:
        self._ids.give(key, name)
        self._history.inherit(key, name)

    def _takes_own(self, block: Block) -> bool:
        if (name := block.attr("id")) and self._ids.may_be_own(name):
            self._give(block.key, name)
        return block.key in self._ids.given

    def _owner_of(self, name: str) -> Block | None:
        element = self._reading.document.get_element_by_id(name)
        return None if element is None else self._reading.node_block(element.key)

    def _is_wanted(self, name: str, step: int) -> bool:
        """Whether it is the own id of a node that is as old, and has not been asked for its id."""
        owner = self._owner_of(name)
        return (
            owner is not None
            and owner.key not in self._ids.given
            and self._history.born.get(owner.key, 0) <= step
            and self._reading.node(owner) is not None
        )

    def _as_born(self, block: Block) -> InferredNode | None:
        node, first_name = block.node or self._reading.node(block), self._history.first_names.get(block.key)
        if node is None or first_name is None or block.key in self._ids.given:
            return node
        return replace(node, name=first_name) if first_name or node.role != "display" else node

    def _stem_name(self, block: Block) -> str | None:
        node = self._as_born(block)
        return None if node is None else "" if node.role == "status" else node.name

    def _beside_those_gone(self, members: Members, group: str, step: int) -> dict[ElementKey, Qualifier]:
        """A control that is alone now takes its nearest context if it had namesakes when it came."""
        key, node = next(iter(members.items()))
        stays, href = self._history.stays.get(group, ()), node.state.get("href")
        count = sum(each.first <= step < each.last and (href is None or each.href != href) for each in stays)
        if count <= (key in self._history.first_names):  # One that was renamed is among them itself.
            return {}
        contexts = {key: next(self._namesakes.contexts_of(key, group)) for key in members}
        return {key: Qualifier((context,)) for key, context in contexts.items() if context}


def plain_id(document: Document, block: Block, kind: Kind) -> str:
    """For a node that has left the page before anyone asked for its id. Without its row's words, it is a namesake's."""
    row = row_words(document.element_for(block.key)) if kind.role in ("action", "form") else ""
    return block.attr("id") or _stem(kind, block.name, Qualifier((row,)))


def _stem(kind: Kind, name: str, qualifier: Qualifier | None) -> str:
    # A message is named for what it is, since what it says will change.
    return stem_for("" if kind.role == "status" else name, qualifier.contexts if qualifier else (), kind.noun)
