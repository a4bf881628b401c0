"""The distiller's options, and the formats that it writes."""

from collections.abc import Callable, Collection
from typing import Any, Protocol, TypedDict, Unpack

import msgspec

from wci_sim.distiller.budget import TokenCounter, estimate_tokens
from wci_sim.distiller.compact import CompactLayout
from wci_sim.distiller.json_layout import JsonLayout
from wci_sim.distiller.layout import Layout
from wci_sim.distiller.markdown import MarkdownLayout
from wci_sim.distiller.node_views import Filters, Listing, NodeView
from wci_sim.distiller.rendered import Rendered
from wci_sim.dom import Document, Element
from wci_sim.dom.text import well_formed
from wci_sim.errors import UsageError
from wci_sim.spec.frames import find_node
from wci_sim.spec.handles import id_for
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.wire import ROLES, SiteSummary, WciNodeSpec, WciView

FORMATS: dict[str, Layout] = {"json": JsonLayout(), "markdown": MarkdownLayout(), "compact": CompactLayout()}
"""The formats that list nodes."""
FORMAT_NAMES = (*FORMATS, "outline")

_ROOTS = (Document, Element)
_VIEW = msgspec.json.Decoder(WciView)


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
    part: int
    find: str | None
    links: bool
    since: Rendered | None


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
        part: int = 1,
        find: str | None = None,
        links: bool = False,
        since: Rendered | None = None,
    ) -> None:
        wanted_roles = None if roles is None else _checked_roles(roles)
        self._view = NodeView(
            Filters(well_formed(scope) if scope else None, wanted_roles, max_priority, include_hidden),
            _checked_count("max_nodes", max_nodes),
            _checked_count("max_tokens", max_tokens),
            token_counter,
            include_state,
            None if site_context is None else _checked_site(site_context),
        )
        if type(part) is not int or part < 1:
            raise UsageError(f"part must be a whole number from 1 up, not {part!r}")
        if find is not None and not isinstance(find, str):
            raise UsageError(f"find takes the text to look for, not {type(find).__name__}")
        self._part, self._find, self._links, self._since = part, find and well_formed(find).strip(), links, since

    def distil(self, root: Document | Element) -> WciView:
        """The view that `distil_json` writes, as objects that you are free to change."""
        return _VIEW.decode(self.distil_json(root))

    def distil_json(self, root: Document | Element, *, indent: int | None = 2) -> str:
        """The protocol's JSON. `render` also tells whether it was cut."""
        return self._listing(root).text(root, FORMATS["json"] if indent == 2 else JsonLayout(indent))

    def distil_markdown(self, root: Document | Element) -> str:
        """The protocol's Markdown tables. `render` also tells whether they were cut."""
        return self.render(root, "markdown").text

    def distil_compact(self, root: Document | Element) -> str:
        """A line for each node."""
        return self.render(root, "compact").text

    def distil_outline(self, root: Document | Element) -> str:
        """The page as a person reads it: its shown text, with each node in its place."""
        return self.render(root, "outline").text

    def render(self, root: Document | Element, format: str = "json") -> Rendered:
        """A view in a format given by name, with what it holds and what was cut."""
        return self.renderer(root, format)(self._view.max_tokens)

    def renderer(self, root: Document | Element, format: str = "json") -> Callable[[int | None], Rendered]:
        """A function from `max_tokens` to a view. It reads the page only once, so use it before the page changes."""
        if format in FORMATS:
            return Listing(self._listing(root), root, FORMATS[format]).within
        if format != "outline":
            raise UsageError(f"unknown format {format!r}: choose from {', '.join(FORMAT_NAMES)}")
        from wci_sim.distiller.outline import excerpt, read_outline

        view = self._view_of(root)
        outline = read_outline(root, view.filters.scope, with_state=view.include_state, with_links=self._links)
        earlier = None if self._since is None else self._since.outline
        document = root.owner_document
        return lambda budget: excerpt(outline, document, earlier, self._find, self._part, budget, view.count_tokens)

    def _listing(self, root: Document | Element) -> NodeView:
        if self._find or self._part > 1 or self._since:
            raise UsageError("only an outline has parts, can be searched, or shows changes: use the format outline")
        return self._view_of(root)

    def _view_of(self, root: Document | Element) -> NodeView:
        if not isinstance(root, _ROOTS):
            raise UsageError(
                f"only a document or an element can be distilled, not {type(root).__name__}: use parse_html"
            )
        view = self._view
        if (scope := view.filters.scope) is None:
            return view
        return msgspec.structs.replace(view, filters=view.filters._replace(scope=id_for(root.owner_document, scope)))


def prune_dom(root: Document | Element, **options: Unpack[DistilOptions]) -> list[WciNodeSpec]:
    """The nodes that a view with these options holds."""
    return WciDistiller(**options).distil(root).nodes


def require_scope(document: Document, scope: str, format: str) -> None:
    """Raise unless a view can be narrowed to the scope, for callers to whom an empty one would hide a slip."""
    if format == "outline" and find_node(document, id_for(document, scope)) is not None:
        return
    if not WciDistiller(scope=scope, max_nodes=0, include_hidden=True).render(document).cut_count:
        NodeIndex.of(document).scopes.require(scope)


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
