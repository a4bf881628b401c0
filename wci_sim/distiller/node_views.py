"""The views that list nodes: choosing them, and having them written within a budget."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from wci_sim.clock import timestamp
from wci_sim.distiller.abridging import abridged
from wci_sim.distiller.budget import TokenCounter, longest_within
from wci_sim.distiller.escaping import prose
from wci_sim.distiller.framed import FramedNodes
from wci_sim.distiller.json_layout import JsonLayout
from wci_sim.distiller.layout import Layout
from wci_sim.distiller.rendered import Rendered
from wci_sim.dom import Document, Element, ElementKey
from wci_sim.dom.search import EVERY_ELEMENT
from wci_sim.forks import Forkable, Shallow
from wci_sim.spec.index import AuthoredNodes, Follower, NodeIndex
from wci_sim.spec.shortfalls import shortfall_notice
from wci_sim.spec.wire import WCI_VERSION, SiteSummary, WciNodeSpec, WciView
from wci_sim.wording import counted

_REMEMBERED_SELECTIONS = 16
_LONG_NODE_TOKENS = 250
"""A node is long if it takes more than this, and more than a quarter of the budget."""

Nodes = NodeIndex | FramedNodes


class Filters(NamedTuple):
    """Which nodes a view is about."""

    scope: str | None
    roles: frozenset[str] | None
    max_priority: int
    include_hidden: bool


class _Pieces(Forkable):
    """What one kind of view last wrote of each of its nodes, in their order."""

    by_key: Shallow[dict[ElementKey, Any]]
    is_in_order = False

    def __init__(self) -> None:
        self.by_key = {}
        self.stale: dict[ElementKey, None] = {}


class _Memory(Follower, Forkable):
    """What views have made of an index's nodes, so that the next one rewrites only what has changed."""

    def __init__(self) -> None:
        self.rankings: dict[Filters, list[ElementKey]] = {}
        self.views: dict[Hashable, _Pieces] = {}

    @staticmethod
    def of(index: "Nodes") -> "_Memory":
        if not isinstance(index.follower, _Memory):
            index.follower = _Memory()
        return index.follower

    def node_changed(self, key: ElementKey) -> None:
        for pieces in self.views.values():
            if key in pieces.by_key:
                pieces.stale[key] = None

    def arrangement_changed(self) -> None:
        self.rankings = {}
        for pieces in self.views.values():
            pieces.is_in_order = False


class NodeView(msgspec.Struct):
    """How to make a view, in any layout."""

    filters: Filters
    max_nodes: int | None
    max_tokens: int | None
    count_tokens: TokenCounter
    include_state: bool
    site_context: SiteSummary | None

    def text(self, root: Document | Element, layout: Layout) -> str:
        """As a `Listing`, without the work of telling what the text holds."""
        if self.max_tokens is not None or layout.notice_start:
            return Listing(self, root, layout).within(self.max_tokens).text
        index, ranked = self.select(root)
        return self.write(index, self.pieces(index, ranked, layout, is_whole=root is index.document), layout)

    def select(self, root: Document | Element) -> tuple[Nodes, list[ElementKey]]:
        """The nodes that pass the filters, most important first."""
        document, scope = root.owner_document, self.filters.scope
        if root is document and document.has_frames:
            framed = FramedNodes(document, scope, self._rank)
            return framed, list(framed.ids)
        index = NodeIndex.of(document)
        if isinstance(root, Element):
            if document.body is None or not document.body.flat_contains(root):
                index = AuthoredNodes(document, root)
            inside = {root.key, *EVERY_ELEMENT.flat_keys(root)}
            return index, [key for key in self._rank(index, scope) if key in inside]
        return index, self._rank(index, scope)

    def _rank(self, index: NodeIndex, scope: str | None) -> list[ElementKey]:
        filters = self.filters if scope == self.filters.scope else self.filters._replace(scope=scope)
        if index.infers:
            index.refresh()
        rankings = _Memory.of(index).rankings
        ranked = rankings.get(filters)
        if ranked is None:
            keys = list(index.ids) if scope is None else index.scopes.members(scope)
            if len(keys) > 2 * (self.max_nodes or len(keys)):
                # Most will be cut, so only the others need be read whole.
                nodes = index.for_ranking(keys)
            else:
                nodes = index.all_specs() if scope is None else index.specs(keys)
            _, roles, lowest, with_hidden = self.filters
            by_priority: list[list[ElementKey]] = [[], [], [], [], [], []]
            for key, node in zip(keys, nodes, strict=True):
                if (with_hidden or not node.hidden) and (roles is None or node.role in roles):
                    by_priority[node.priority].append(key)
            if len(rankings) >= _REMEMBERED_SELECTIONS:
                rankings.clear()
            ranked = rankings[filters] = [
                key for level, each in enumerate(by_priority) if level <= lowest for key in each
            ]
        return ranked

    def pieces(self, index: Nodes, ranked: list[ElementKey], layout: Layout, *, is_whole: bool) -> Sequence[Any]:
        views = _Memory.of(index).views if is_whole else {}
        if (known := views.get(kind := (type(layout), self.include_state, self.filters))) is None:
            if len(views) >= _REMEMBERED_SELECTIONS:
                views.clear()
            known = views[kind] = _Pieces()
        count = len(ranked) if self.max_nodes is None else min(self.max_nodes, len(ranked))
        if not known.by_key:
            pieces = layout.pieces(self.nodes(index, ranked[:count])) if count else []
            known.by_key, known.is_in_order = dict(zip(ranked, pieces, strict=False)), True
            return pieces
        if not known.is_in_order or len(known.by_key) != count:
            old, keys = known.by_key, ranked[:count]
            known.by_key, known.is_in_order = dict(zip(keys, map(old.get, keys), strict=True)), True
            known.stale = {key: None for key in keys if key in known.stale or key not in old}
        if keys := list(known.stale):
            known.by_key.update(zip(keys, layout.pieces(self.nodes(index, keys)), strict=True))
            known.stale = {}
        return list(known.by_key.values())

    def nodes(self, index: Nodes, keys: list[ElementKey]) -> list[WciNodeSpec]:
        nodes = index.specs(keys)
        return nodes if self.include_state else [msgspec.structs.replace(node, state={}) for node in nodes]

    def write(self, nodes: Nodes, pieces: Sequence[Any], layout: Layout) -> str:
        text, secrets = layout.assemble(self.frame(nodes, len(pieces)), pieces), nodes.document.secrets
        return secrets.mask_encoded_json(text) if isinstance(layout, JsonLayout) else secrets.mask(text)

    def frame(self, nodes: Nodes, count: int) -> WciView:
        document, scope, scope_desc = nodes.document, self.filters.scope, None
        if scope is not None:
            index = nodes.own if isinstance(nodes, FramedNodes) else nodes
            if (landmark := index.scopes.landmark(scope)) is not None:
                scope_desc = index.specs([landmark])[0].desc or None
        return WciView(
            wci_version=WCI_VERSION,
            page_title=document.title,
            scope=scope,
            scope_desc=scope_desc,
            distilled_at=timestamp(document.clock.now()),
            node_count=count,
            site_context=self.site_context,
            nodes=[],
        )


class Listing:
    """A page's nodes, chosen and written once, from which a view is cut for any budget."""

    def __init__(self, view: NodeView, root: Document | Element, layout: Layout) -> None:
        self._view, self._layout = view, layout
        self._index, self._ranked = view.select(root)
        self._pieces = view.pieces(self._index, self._ranked, layout, is_whole=root is self._index.document)
        self._shortfall = shortfall_notice(self._index.document)
        self._whole = self._write(len(self._pieces), {})

    def within(self, budget: int | None) -> Rendered:
        """The longest start of the nodes that fits."""
        view, index, ranked, count_tokens = self._view, self._index, self._ranked, self._view.count_tokens
        kept, (text, notice) = len(self._pieces), self._whole
        if budget is not None and (tokens := count_tokens(text)) > budget:
            if short := dict(self._shortened(max(budget // 4, _LONG_NODE_TOKENS))):
                tokens = count_tokens(self._write(kept, short)[0])
            (kept,) = longest_within([budget], kept, tokens, lambda count: count_tokens(self._write(count, short)[0]))
            text, notice = self._write(kept, short)
        rendered, ids = Rendered(text, kept, len(ranked) - kept), index.ids
        rendered.notice, rendered.list_ids = notice, lambda: map(ids.__getitem__, ranked[:kept])
        frame, secrets = view.frame(index, kept), index.document.secrets
        frame.nodes = view.nodes(index, ranked[:kept])
        rendered.as_json = lambda: secrets.mask_encoded_json(msgspec.json.encode(frame).decode())
        return rendered

    def _write(self, count: int, short: dict[int, Any]) -> tuple[str, str]:
        """The text of the first nodes, and the notice if the text has no place for it."""
        pieces, start = list(self._pieces[:count]), self._layout.notice_start
        for place in (shortened := [place for place in short if place < count]):
            pieces[place] = short[place]
        text = self._view.write(self._index, pieces, self._layout)
        notice = _notice(len(self._ranked) - count, len(shortened))
        if self._shortfall:
            notice = f"{prose(self._shortfall)} {notice}".rstrip()
        return (f"{text}\n{start}{notice}", "") if notice and start else (text, notice)

    def _shortened(self, room: int) -> Iterator[tuple[int, Any]]:
        """The place of each piece that takes more than `room` tokens, with a shorter piece."""

        def is_long(text: str) -> bool:
            return len(text.encode()) > room and self._view.count_tokens(text) > room

        mask = self._index.document.secrets.mask
        for place, text in self._maybe_long:
            if is_long(text):
                (node,) = self._view.nodes(self._index, [self._ranked[place]])
                ample, scant = self._layout.pieces([abridged(node, members, mask) for members in (10, 3)])
                yield place, scant if is_long(str(ample)) else ample

    @cached_property
    def _maybe_long(self) -> list[tuple[int, str]]:
        return [each for each in enumerate(map(str, self._pieces)) if len(each[1].encode()) > _LONG_NODE_TOKENS]


def _notice(cut_count: int, long_count: int) -> str:
    if not (cut_count or long_count):
        return ""
    cuts = [f"{counted(cut_count, 'more node')} left out"] if cut_count else []
    cuts += [f"{counted(long_count, 'long node')} shortened"] if long_count else []
    return f"This view was cut: {', '.join(cuts)}. Give a scope, or a higher limit."
