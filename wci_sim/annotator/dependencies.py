"""What each element's annotation was made from, so that a change finds those that it makes untrue."""

from collections.abc import Collection, Hashable, Iterable

from wci_sim.dom import ElementKey
from wci_sim.forks import Cache, Forkable


class Dependencies(Forkable):
    """A source is an element's key, an id, or any other value that stands for something that can change."""

    _dependants: Cache[dict[Hashable, dict[ElementKey, None]] | None] = None
    """Made when first needed, since most pages never change."""

    def __init__(self) -> None:
        self._sources: dict[ElementKey, tuple[Hashable, ...]] = {}

    def dependants(self, source: Hashable) -> Collection[ElementKey]:
        if self._dependants is None:
            self._dependants = {}
            for key, sources in self._sources.items():
                for each in sources:
                    self._dependants.setdefault(each, {})[key] = None
        return self._dependants.get(source, ())

    def sources(self, key: ElementKey) -> tuple[Hashable, ...]:
        return self._sources.get(key, ())

    def set(self, key: ElementKey, sources: Iterable[Hashable]) -> None:
        old, new = self._sources.pop(key, ()), tuple(sources)
        if new:
            self._sources[key] = new
        if self._dependants is not None and new != old:
            for source in set(old):
                del self._dependants[source][key]
                if not self._dependants[source]:
                    del self._dependants[source]
            for source in new:
                self._dependants.setdefault(source, {})[key] = None
