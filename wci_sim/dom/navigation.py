"""Requests to leave the page. The DOM only records them; a session carries them out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec

if TYPE_CHECKING:
    from wci_sim.dom.document import Document
    from wci_sim.dom.frames import FrameElement


class Navigation(msgspec.Struct, frozen=True):
    """What a link, a form or a script asks to load."""

    url: str
    method: str = "GET"
    body: bytes = b""
    content_type: str | None = None
    is_submission: bool = False
    is_download: bool = False
    is_typed: bool = False
    """Whether an agent gave the address, rather than a page or the host program."""
    target: str = ""
    """The name of the frame to load in, or a keyword such as `_top`."""
    replaces: bool = False
    """Whether it takes the place of the present history entry."""
    referrer: str | None = None
    """The page that asked, which the session fills in."""
    referrer_policy: str | None = None
    download_name: str = ""

    def __repr__(self) -> str:
        return f"<Navigation {self.method} {self.url.partition('?')[0]}>"


class Traversal(Navigation, frozen=True):
    """A move through the history by `delta` entries. Zero reloads."""

    delta: int = 0


class WindowClosing(Navigation, frozen=True):
    """The window over a page has closed. Nothing is loaded, but to a visitor it is a move."""


class Visit(NamedTuple):
    """Where a request or a move goes."""

    url: str
    method: str = "GET"
    within: str = ""
    """For a move that loads no page, the URL that the page has before it."""


class BrowsingContext:
    """What shows a document and keeps its history. This one, of a document that no session shows, keeps none."""

    number = 0
    name = ""
    parent: BrowsingContext | None = None
    opener: BrowsingContext | None = None
    """That whose script opened this window."""
    is_closing = False

    @property
    def top(self) -> BrowsingContext:
        return self

    @property
    def history_length(self) -> int:
        return 1

    def add_history_entry(self) -> None:
        """Remember where the document is, as it is about to move within itself."""

    def traverse(self, delta: int) -> None:
        """Go through the history: at once within the document, and otherwise as its pending navigation."""

    def visits_in_history(self, delta: int) -> list[Visit]:
        """What `traverse` would ask of the site, or of a page's router."""
        return []

    def find(self, target: str) -> BrowsingContext | None:
        """Where a link or form with this `target` loads, or None for a new window."""
        return self

    def save(self, navigation: Navigation) -> bool:
        """Download a `blob:` or `data:` URL at once, before it can be revoked. False if a browser would not."""
        return False

    def load_frames(self) -> None:
        """Load the document's frames that are new, or have a new source."""

    def content_of(self, element: FrameElement) -> Document | None:
        """The page in one of the document's frames: an empty one, until its source has been loaded."""
        return None

    def open_contexts(self) -> Sequence[BrowsingContext]:
        """All the tab's frames and windows."""
        return ()

    def open_window(self, name: str) -> BrowsingContext | None:
        """An empty window over this one, if it may have one."""
        return None

    def may_move(self, other: BrowsingContext) -> bool:
        """Whether its sandbox lets it load a page in the other."""
        return True

    def send(self, other: BrowsingContext, navigation: Navigation) -> None:
        """Have another frame go somewhere, as soon as the tab attends to it."""
