"""The last view under each set of filters, so that a session can tell what has changed since."""

from collections.abc import Hashable
from typing import Any

import msgspec

from wci_sim.distiller import DistilOptions
from wci_sim.forks import Forkable
from wci_sim.spec.wire import WciView

_REMEMBERED_VIEWS = 16


class LastViews(Forkable):
    def __init__(self) -> None:
        self._json_texts: dict[Hashable, str] = {}

    def remember(self, options: DistilOptions, json_text: str) -> None:
        key, texts = _key(options), self._json_texts
        if key not in texts and len(texts) >= _REMEMBERED_VIEWS:
            del texts[next(iter(texts))]
        texts[key] = json_text

    def last(self, options: DistilOptions) -> WciView | None:
        text = self._json_texts.get(_key(options))
        return None if text is None else msgspec.json.decode(text, type=WciView)


def _key(options: DistilOptions) -> Hashable:
    get: Any = options.get
    roles = get("roles") and frozenset(get("roles"))
    return get("scope"), roles, get("max_priority", 5), get("include_hidden", False), get("include_state", True)
