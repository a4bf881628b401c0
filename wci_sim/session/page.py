"""A response made into a page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from wci_sim.clock import Clock, VirtualClock
from wci_sim.dom import Document, FrameElement, Navigation, charsets, parse_html, urls
from wci_sim.dom.css.screen import Screen
from wci_sim.dom.document import ActsAs
from wci_sim.dom.parsing import Parser
from wci_sim.dom.scripting import has_handler_attributes, script_elements
from wci_sim.dom.search import Search
from wci_sim.forks import Cache, Forkable, Shared
from wci_sim.net import Response, parse_refresh
from wci_sim.spec.wire import SiteSummary

if TYPE_CHECKING:
    from wci_sim.dom.css.loading import SheetFile
    from wci_sim.session.frame import Frame

_METAS = Search.for_tags("meta")


class Refresh(NamedTuple):
    due: float
    """By the clock."""
    target: str | None
    """None for the page itself."""
    is_redirect: bool
    """Chromium leaves a page that moves on within a second out of the history."""


class PageSource(NamedTuple):
    """All that it takes to make a page without scripts again, as it was when it had loaded."""

    response: Response
    parser: Parser
    annotates: bool
    acts_as: ActsAs
    screen: Screen
    sheets: "Mapping[str, SheetFile] | None"
    """None if no sheet counts."""
    frames: "tuple[tuple[PageSource | None, str | None], ...]"
    """For each frame element, its page and why it failed."""

    @property
    def size(self) -> int:
        return len(self.response.body) + sum(source.size for source, _ in self.frames if source)

    def open(self, within: FrameElement | None = None) -> Document:
        document = _parse(self.response, self.parser, VirtualClock())
        document.acts_as = self.acts_as
        document.screen, document.ignores_sheets = self.screen, self.sheets is None
        if within is not None:
            if not urls.is_http(document.url):
                document.inherit_from(within.owner_document)
            within.show(document)
        if self.sheets is not None:
            document.styles.use_sheets(self.sheets.get)
        document.focus_on_load()
        for element, (source, failure) in zip(document.frame_elements, self.frames, strict=False):
            if source is not None:
                source.open(element)
            if failure is not None:
                element.fail(failure)
        if self.annotates:
            from wci_sim.annotator import Annotator

            Annotator.on(document)
        return document


@dataclass
class Page(Forkable):
    number: int
    document: Document
    status: int
    request: Navigation
    """What a reload sends."""
    metas: Shared[dict[str, str]]
    """The content of each `<meta>`, by its lower-cased name."""
    may_be_kept: bool
    """False when the site forbids showing it again without asking."""
    refresh: Refresh | None
    site_summary: SiteSummary | None = None
    frames: Sequence["Frame"] = ()
    is_initial: bool = False
    """Whether it is the empty page that a frame begins with, which is none to come back to."""
    response: Cache[Response | None] = None
    """A copy of the page has none, as it may have changed since."""
    sheets: Cache["Mapping[str, SheetFile] | None"] = None
    """Those that it has got, if any count."""


def read_page(number: int, response: Response, sent: Navigation, parser: Parser, clock: Clock) -> Page:
    document = _parse(response, parser, clock)
    metas: dict[str, str] = {}
    refresh = parse_refresh(header) if (header := response.header("refresh")) else None
    document.content_policy = response.header("content-security-policy") or ""
    for meta in document.readers(_METAS.keys(document)):
        attr = meta.attr
        if (content := attr("content")) is not None:
            metas.setdefault((attr("name") or "").strip().lower(), content)
            if refresh is None and (attr("http-equiv") or "").lower() == "refresh":
                refresh = parse_refresh(content)
    document.referrer = response.referrer
    document.referrer_policy = metas.get("referrer") or response.header("referrer-policy")
    if is_repeatable := response.method == "GET":
        sent = Navigation(response.url, referrer=sent.referrer, referrer_policy=sent.referrer_policy)
    return Page(
        number,
        document,
        response.status,
        msgspec.structs.replace(sent, url=response.url),
        metas,
        not is_repeatable or "no-store" not in (response.header("cache-control") or "").lower(),
        None if refresh is None else Refresh(clock.now() + refresh[0], refresh[1], refresh[0] <= 1),
        response=response,
    )


def has_scripts(document: Document) -> bool:
    """Whether a browser would run anything on this page."""
    return bool(script_elements(document)) or has_handler_attributes(document)


def _parse(response: Response, parser: Parser, clock: Clock) -> Document:
    if response.is_html:
        return parse_html(response.body, url=response.url, encoding=response.encoding, parser=parser, clock=clock)
    # A browser shows text, JSON and the like as text, never as markup.
    is_media = response.media_type.startswith(("image/", "audio/", "video/"))
    text = "" if is_media else charsets.decode(response.body, response.encoding or "UTF-8")
    return parse_html(f"<!doctype html><pre>\n{escape(text, quote=False)}", url=response.url, clock=clock)
