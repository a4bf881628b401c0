"""The last view under each set of filters, so that a session can tell what has changed since."""

from collections.abc import Callable, Hashable
from typing import Any

import msgspec

from wci_sim.distiller import DistilOptions, Rendered
from wci_sim.forks import Forkable, Shared
from wci_sim.spec.wire import WciView

_REMEMBERED_VIEWS = 16


class LastViews(Forkable):
    _outline: Shared[tuple[Hashable, Rendered | None, Rendered] | None] = None
    """The options of the last outline, the one before it with the same options, and itself."""

    def __init__(self) -> None:
        self._json_texts: dict[Hashable, str | Callable[[], str]] = {}

    def remember(self, options: DistilOptions, json_text: str | Callable[[], str]) -> None:
        """A view in another format is written as JSON only if it is ever compared."""
        key, texts = _key(options) if options else _USUAL_KEY, self._json_texts
        if key not in texts and len(texts) >= _REMEMBERED_VIEWS:
            del texts[next(iter(texts))]
        texts[key] = json_text

    def last(self, options: DistilOptions) -> WciView | None:
        text = self._json_texts.get(_key(options))
        return None if text is None else msgspec.json.decode(text() if callable(text) else text, type=WciView)

    def remember_outline(self, options: DistilOptions, outline: Rendered) -> None:
        """A search, or a later part, is not a new look at the page."""
        if not options.get("find") and outline.part == 1:
            self._outline = _outline_key(options), self.last_outline(options), outline

    def last_outline(self, options: DistilOptions) -> Rendered | None:
        """What to compare with. The later parts of some changes go on from the first."""
        if self._outline is None or self._outline[0] != _outline_key(options):
            return None
        _, earlier, last = self._outline
        return last if options.get("part", 1) == 1 else earlier


def _outline_key(options: DistilOptions) -> Hashable:
    return options.get("scope"), options.get("include_state", True), options.get("links", False)


def _key(options: DistilOptions) -> Hashable:
    get: Any = options.get
    roles = None if get("roles") is None else frozenset(get("roles"))
    return get("scope"), roles, get("max_priority", 5), get("include_hidden", False), get("include_state", True)


_USUAL_KEY = _key({})
