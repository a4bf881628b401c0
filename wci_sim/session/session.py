"""The one object that most programs use."""

import math
from collections.abc import Hashable, Iterable
from copy import copy
from typing import Any, Self, Unpack

import msgspec

from wci_sim.bridge import Request, Shorthands, WciBridge
from wci_sim.clock import Clock
from wci_sim.context import PolicyEngine, SiteContext
from wci_sim.distiller import DistilOptions, Rendered, ViewDiff, WciDistiller, diff_views
from wci_sim.dom import Document, urls
from wci_sim.dom.events import Callback
from wci_sim.dom.parsing import Parser, check_parser
from wci_sim.errors import RateLimitError
from wci_sim.net import Client, CookieJar, SentRequest, SiteSource
from wci_sim.session.origins import Origins, Question
from wci_sim.session.tab import Tab
from wci_sim.spec.results import ActionResult, NavigationResult
from wci_sim.spec.wire import WciView

_REMEMBERED_LOOKS = 16


class Session(Shorthands):
    """A visit to a WSGI or ASGI app, a folder, a file, a `{path: text}` dict or a live `https://origin`."""

    def __init__(
        self,
        site: SiteSource,
        *,
        base_url: str | None = None,
        parser: Parser = "native",
        annotate: bool = False,
        throttle: bool = True,
        allow_origins: Iterable[str] = (),
        clock: Clock | None = None,
        is_signed_in: Question | None = None,
        human_agrees: Question | None = None,
    ) -> None:
        check_parser(parser)
        client = Client(site, base_url=base_url, allow_origins=allow_origins, clock=clock)
        self._tab = Tab(client, Origins(client, is_signed_in, human_agrees), parser, annotates=annotate)
        self._throttles = throttle
        self._last_looks: dict[Hashable, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """An app's lifespan ends, and connections close, when the last fork of a session has closed."""
        self._tab.close()

    def fork(self) -> Self:
        """An independent copy of everything on this side of the site. The app behind it is shared."""
        twin = copy(self)
        twin._tab, twin._last_looks = self._tab.fork(), self._last_looks.copy()
        return twin

    # Where it stands

    @property
    def document(self) -> Document:
        return self._tab.page.document

    @property
    def url(self) -> str:
        """The page's address, with any password that a form put there masked."""
        return self._tab.client.redact(self._tab.bridge.document.url)

    @property
    def status(self) -> int:
        return self._tab.page.status

    @property
    def requests(self) -> list[SentRequest]:
        """The latest requests, one for each hop, oldest first. Those that look for the site's context are left out."""
        return self._tab.client.requests

    @property
    def request_count(self) -> int:
        """How many requests there have been, including those that `requests` no longer holds."""
        return self._tab.client.sent_count

    @property
    def cookies(self) -> CookieJar:
        return self._tab.client.cookies

    @property
    def clock(self) -> Clock:
        return self._tab.client.clock

    @property
    def bridge(self) -> WciBridge:
        return self._tab.bridge

    @property
    def history(self) -> list[ActionResult]:
        return self._tab.bridge.history

    @property
    def policy(self) -> PolicyEngine:
        """That of the current page's origin or, before a page is open, of the site's own."""
        return self._tab.policy

    @property
    def context(self) -> SiteContext:
        return self._tab.origins.context(urls.origin(self.document.url))

    # Moving

    def open(self, url: str | None = None) -> NavigationResult:
        """Go to a URL, which may be relative to the site; by default, to its first page."""
        return self._tab.open(self._tab.client.start_url if url is None else url)

    def back(self) -> NavigationResult:
        return self._tab.back()

    def reload(self) -> NavigationResult:
        return self._tab.reload()

    def wait(self, seconds: float) -> None:
        self._tab.wait(seconds)

    # Acting

    def on(self, selector: str, type: str, handler: Callback) -> None:
        """Call `handler(event)` for events on the elements that match, on this page and every later one."""
        self._tab.on(selector, type, handler)

    def dispatch(self, request: Request) -> ActionResult:
        tab = self._tab
        tab.catch_up()
        delay = tab.policy.action_delay()
        if delay and self._throttles and delay < math.inf:
            tab.wait(delay)
        return tab.bridge.dispatch(request)

    # Looking

    def distil(self, **options: Unpack[DistilOptions]) -> WciView:
        return msgspec.json.decode(self.distil_json(**options), type=WciView)

    def distil_json(self, *, indent: int | None = 2, **options: Unpack[DistilOptions]) -> str:
        text = self._prepare_to_look(options).distil_json(self.document, indent=indent)
        self._remember(options, text)
        return text

    def distil_markdown(self, **options: Unpack[DistilOptions]) -> str:
        return self.render("markdown", **options).text

    def render(self, format: str = "json", **options: Unpack[DistilOptions]) -> Rendered:
        """The text of a view in a format given by name, with how many nodes it holds and how many were cut."""
        rendered = self._prepare_to_look(options).render(self.document, format)
        same_nodes: DistilOptions = {**options, "max_nodes": rendered.node_count, "max_tokens": None}
        self._remember(options, WciDistiller(**same_nodes).distil_json(self.document))
        return rendered

    def distil_changes(self, **options: Unpack[DistilOptions]) -> ViewDiff:
        """What has changed since the last view, in any format, with the same scope and filters."""
        last_look = self._last_looks.get(_look_key(options))
        view = self.distil(**options)
        earlier = (
            msgspec.structs.replace(view, nodes=[])
            if last_look is None
            else msgspec.json.decode(last_look, type=WciView)
        )
        return diff_views(earlier, view)

    def _prepare_to_look(self, options: DistilOptions) -> WciDistiller:
        tab = self._tab
        tab.catch_up()
        policy = tab.policy
        if delay := policy.distil_delay():
            if not self._throttles or math.isinf(delay):
                raise RateLimitError(f"the site's limit on distils is used up for the next {delay:g} seconds")
            tab.wait(delay)
        policy.count_distil()
        options.setdefault("site_context", tab.page.site_summary)
        return WciDistiller(**options)

    def _remember(self, options: DistilOptions, json_text: str) -> None:
        key, looks = _look_key(options), self._last_looks
        if key not in looks and len(looks) >= _REMEMBERED_LOOKS:
            del looks[next(iter(looks))]
        looks[key] = json_text


def _look_key(options: DistilOptions) -> Hashable:
    get: Any = options.get
    roles = get("roles") and frozenset(get("roles"))
    return get("scope"), roles, get("max_priority", 5), get("include_hidden", False), get("include_state", True)
