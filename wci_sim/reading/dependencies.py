"""What each answer was made from, so that a change finds those that it makes untrue."""

from collections.abc import Hashable, Iterable

from wci_sim.dom import ElementKey


class Dependencies:
    """A source is an element's key, an id, or any other value that stands for something that can change."""

    def __init__(self) -> None:
        self._sources: dict[ElementKey, set[Hashable]] = {}
        self._dependants: dict[Hashable, dict[ElementKey, None]] = {}

    def __bool__(self) -> bool:
        return bool(self._sources)

    def add(self, key: ElementKey, sources: Iterable[Hashable]) -> None:
        known = self._sources.setdefault(key, set())
        for source in sources:
            known.add(source)
            self._dependants.setdefault(source, {})[key] = None

    def take(self, changed: Iterable[Hashable]) -> list[ElementKey]:
        """Forget, and return, those that have changed or were made from something that has."""
        sources, dependants, taken = self._sources, self._dependants, []
        for each in changed:
            if each in dependants or each in sources:
                for key in [*dependants.get(each, ()), each]:
                    if key in sources:
                        taken.append(key)
                        self._forget(key)
        return taken

    def _forget(self, key: ElementKey) -> None:
        for source in self._sources.pop(key):
            del self._dependants[source][key]
            if not self._dependants[source]:
                del self._dependants[source]
