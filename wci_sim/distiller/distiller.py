"""Choosing the nodes of a view, and having them written."""

from collections.abc import Collection, Iterator, Sequence
from itertools import filterfalse
from typing import Any, NamedTuple, Protocol, TypedDict, Unpack

import msgspec

from wci_sim.clock import timestamp
from wci_sim.distiller.abridging import abridged
from wci_sim.distiller.budget import TokenCounter, estimate_tokens, longest_fitting
from wci_sim.distiller.compact import CompactLayout
from wci_sim.distiller.json_layout import JsonLayout
from wci_sim.distiller.layout import Layout
from wci_sim.distiller.markdown import MarkdownLayout
from wci_sim.distiller.rendered import Rendered
from wci_sim.dom import Document, Element
from wci_sim.dom.search import Handle
from wci_sim.dom.text import well_formed
from wci_sim.errors import UsageError
from wci_sim.spec.index import WCI_NODES, NodeIndex
from wci_sim.spec.wire import ROLES, WCI_VERSION, SiteSummary, WciNodeSpec, WciView
from wci_sim.wording import counted

FORMATS: dict[str, Layout] = {"json": JsonLayout(), "markdown": MarkdownLayout(), "compact": CompactLayout()}

_VIEW = msgspec.json.Decoder(WciView)
_REMEMBERED_SELECTIONS = 64
_LONG_NODE_TOKENS = 250
"""A node is long if it takes more than this, and more than a quarter of the budget."""


class Summarised(Protocol):
    def summary(self) -> SiteSummary | None: ...


SiteFacts = SiteSummary | Summarised | dict[str, Any]
"""What a view can say of its site, or a loaded context that gives it."""


class DistilOptions(TypedDict, total=False):
    """The arguments of `WciDistiller`."""

    scope: str | None
    max_nodes: int | None
    max_tokens: int | None
    roles: Collection[str] | None
    max_priority: int
    include_hidden: bool
    include_state: bool
    site_context: SiteFacts | None
    token_counter: TokenCounter


class Draft(NamedTuple):
    """The nodes of a view before its token budget is applied."""

    handles: list[Handle]
    """Every node that passes the filters, most important first."""
    size: int
    """How many of them `max_nodes` leaves."""


class WciDistiller:
    """Makes views of documents, or of one element and what is inside it."""

    def __init__(
        self,
        *,
        scope: str | None = None,
        max_nodes: int | None = 128,
        max_tokens: int | None = None,
        roles: Collection[str] | None = None,
        max_priority: int = 5,
        include_hidden: bool = False,
        include_state: bool = True,
        site_context: SiteFacts | None = None,
        token_counter: TokenCounter = estimate_tokens,
    ) -> None:
        self._scope = well_formed(scope) if scope else None
        self._max_nodes = _checked_count("max_nodes", max_nodes)
        self._max_tokens = _checked_count("max_tokens", max_tokens)
        self._roles = None if roles is None else _checked_roles(roles)
        self._max_priority = max_priority
        self._include_hidden = include_hidden
        self._include_state = include_state
        self._site_context = None if site_context is None else _checked_site(site_context)
        self._count_tokens = token_counter
        self._selection_key = (self._scope, self._roles, max_priority, include_hidden)

    def distil(self, root: Document | Element) -> WciView:
        """The view that `distil_json` writes, as objects that are the caller's own."""
        return _VIEW.decode(self.distil_json(root))

    def distil_json(self, root: Document | Element, *, indent: int | None = 2) -> str:
        return self._render(root, FORMATS["json"] if indent == 2 else JsonLayout(indent)).text

    def distil_markdown(self, root: Document | Element) -> str:
        return self._render(root, FORMATS["markdown"]).text

    def distil_compact(self, root: Document | Element) -> str:
        return self._render(root, FORMATS["compact"]).text

    def render(self, root: Document | Element, format: str = "json") -> Rendered:
        """The text of a view in a format given by name, with how many nodes it holds and how many were cut."""
        return self._render(root, _layout_named(format))

    def draft(self, root: Document | Element) -> Draft:
        ranked = self._select(root)[1]
        return Draft(ranked, len(ranked[: self._max_nodes]))

    def _render(self, root: Document | Element, layout: Layout) -> Rendered:
        index, ranked = self._select(root)
        pieces = self._pieces(index, ranked[: self._max_nodes], layout)
        frame, kept = self._frame(index), len(pieces)
        short: dict[int, Any] = {}

        def write(count: int) -> tuple[str, str]:
            frame.node_count = count
            text = index.document.secrets.mask(layout.assemble(frame, pieces[:count]))
            notice = _notice(len(ranked) - count, sum(place < count for place in short) if short else 0)
            return (f"{text}\n{layout.notice_start}{notice}", "") if notice and layout.notice_start else (text, notice)

        text, notice = write(kept)
        if (budget := self._max_tokens) is not None and self._count_tokens(text) > budget:
            short = dict(self._shorten(index, ranked, pieces, layout, max(budget // 4, _LONG_NODE_TOKENS)))
            pieces = [short.get(place, piece) for place, piece in enumerate(pieces)]
            kept = longest_fitting(kept, lambda count: self._count_tokens(write(count)[0]) <= budget)
            text, notice = write(kept)
        view, ids = Rendered(text, kept, len(ranked) - kept), index.ids
        view.notice, view.list_ids = notice, lambda: map(ids.__getitem__, ranked[:kept])
        return view

    def _shorten(
        self, index: NodeIndex, ranked: list[Handle], pieces: Sequence[Any], layout: Layout, room: int
    ) -> Iterator[tuple[int, Any]]:
        """The place of each piece that takes more than `room` tokens, with a shorter piece."""

        def is_long(piece: object) -> bool:
            return len((text := str(piece)).encode()) > room and self._count_tokens(text) > room

        for place, piece in enumerate(pieces):
            if is_long(piece):
                (node,) = self._nodes(index, [ranked[place]])
                ample, scant = layout.pieces([abridged(node, 10), abridged(node, 3)])
                yield place, scant if is_long(ample) else ample

    def _select(self, root: Document | Element) -> tuple[NodeIndex, list[Handle]]:
        """The nodes that pass the filters, most important first."""
        if not isinstance(root, Document | Element):
            raise UsageError(
                f"only a document or an element can be distilled, not {type(root).__name__}: use parse_html"
            )
        document = root.owner_document
        index = NodeIndex.of(document)
        if isinstance(root, Element):
            if document.body is None or not document.body.contains(root):
                index = NodeIndex(document, root)
            inside = {root.handle, *WCI_NODES.handles(root)}
            return index, [handle for handle in self._rank(index) if handle in inside]
        return index, self._rank(index)

    def _rank(self, index: NodeIndex) -> list[Handle]:
        ranked: list[Handle] | None = index.selections.get(self._selection_key)
        if ranked is None:
            handles = list(index.ids) if self._scope is None else index.scopes.members(self._scope)
            nodes = index.all_specs() if self._scope is None else index.specs(handles)
            roles, lowest, with_hidden = self._roles, self._max_priority, self._include_hidden
            priorities = {
                handle: node.priority
                for handle, node in zip(handles, nodes, strict=True)
                if node.priority <= lowest
                and (with_hidden or not node.hidden)
                and (roles is None or node.role in roles)
            }
            if len(index.selections) >= _REMEMBERED_SELECTIONS:
                index.selections.clear()
            ranked = index.selections[self._selection_key] = sorted(priorities, key=priorities.__getitem__)
        return ranked

    def _pieces(self, index: NodeIndex, handles: list[Handle], layout: Layout) -> Sequence[Any]:
        known = index.pieces.setdefault((type(layout), self._include_state), {})
        if not known:
            pieces = layout.pieces(self._nodes(index, handles)) if handles else []
            known.update(zip(handles, pieces, strict=True))
            return pieces
        if missing := list(filterfalse(known.__contains__, handles)):
            known.update(zip(missing, layout.pieces(self._nodes(index, missing)), strict=True))
        return list(map(known.__getitem__, handles))

    def _nodes(self, index: NodeIndex, handles: list[Handle]) -> list[WciNodeSpec]:
        nodes = index.specs(handles)
        return nodes if self._include_state else [msgspec.structs.replace(node, state={}) for node in nodes]

    def _frame(self, index: NodeIndex) -> WciView:
        document = index.document
        landmarks = [] if self._scope is None else index.scopes.landmarks.get(self._scope, [])
        return WciView(
            wci_version=WCI_VERSION,
            page_title=document.title,
            scope=self._scope,
            scope_desc=(index.specs(landmarks[:1])[0].desc or None) if landmarks else None,
            distilled_at=timestamp(document.clock.now()),
            node_count=0,
            site_context=self._site_context,
            nodes=[],
        )


def prune_dom(root: Document | Element, **options: Unpack[DistilOptions]) -> list[WciNodeSpec]:
    """The nodes that a view with these options holds."""
    return WciDistiller(**options).distil(root).nodes


def _notice(cut_count: int, long_count: int) -> str:
    if not (cut_count or long_count):
        return ""
    cuts = [f"{counted(cut_count, 'more node')} left out"] if cut_count else []
    cuts += [f"{counted(long_count, 'long node')} shortened"] if long_count else []
    return f"This view was cut: {', '.join(cuts)}. Give a scope, or a higher limit."


def _layout_named(format: str) -> Layout:
    if format not in FORMATS:
        raise UsageError(f"unknown format {format!r}: choose from {', '.join(FORMATS)}")
    return FORMATS[format]


def _checked_count(name: str, count: int | None) -> int | None:
    if count is not None and (type(count) is not int or count < 0):
        raise UsageError(f"{name} must be a whole number from 0 up, not {count!r}")
    return count


def _checked_roles(roles: Collection[str]) -> frozenset[str]:
    wanted = frozenset([roles] if isinstance(roles, str) else roles)
    if unknown := sorted(wanted.difference(ROLES)):
        raise UsageError(f"unknown role {unknown[0]!r}: choose from {', '.join(ROLES)}")
    return wanted


def _checked_site(facts: SiteFacts) -> SiteSummary | None:
    if isinstance(facts, SiteSummary):
        return facts
    if hasattr(facts, "summary"):
        return facts.summary()
    lists = {"auth_required_for": (), "denied_scopes": ()}
    try:
        return msgspec.convert(lists | facts if isinstance(facts, dict) else facts, SiteSummary)
    except msgspec.ValidationError as error:
        raise UsageError(f"site_context: {error}") from None
