"""Independent copies of a web of objects, made from what each class declares.

Every field of a `Forkable` is state unless its class says otherwise, so a new field cannot be forgotten:

    class Basket(Forkable):
        shop: Shared[Shop]
        _total: Cache[int | None] = None

State is copied through lists, tuples, dicts, sets and deques, down to other `Forkable`s and their bound methods. Each
of those is copied once, however many fields point to it. Anything else, named tuples included, is a value that never
changes, and both sides keep it.
"""

from __future__ import annotations

import inspect
from collections import deque
from collections.abc import Callable
from types import MethodType
from typing import Annotated, Any, ClassVar, Self, TypeAlias, TypeVar

T = TypeVar("T")

Cache: TypeAlias = Annotated[T, "Cache"]
"""A fork starts without it: with the class's default, or else with an empty one of its type."""
Shared: TypeAlias = Annotated[T, "Shared"]
"""Not copied: it never changes, or it belongs to someone else. An owner that the fork has copied gives its twin."""
Shallow: TypeAlias = Annotated[T, "Shallow"]
"""A container whose values never change, so that a fork need not look inside them. A dict's keys are still state."""


class Forkable:
    """What `forked` copies, field by field. Declarations are annotations in the class's body."""

    _declared: ClassVar[dict[str, str]] = {}
    _caches: ClassVar[frozenset[str]] = frozenset()

    def __init_subclass__(cls) -> None:
        cls._declared = {name: kind for base in cls.__bases__ for name, kind in getattr(base, "_declared", {}).items()}
        for name, hint in inspect.get_annotations(cls).items():
            kind = hint.partition("[")[0] if isinstance(hint, str) else getattr(hint, "__metadata__", ("",))[0]
            if kind in ("Cache", "Shared", "Shallow"):
                cls._declared[name] = kind
        cls._caches = frozenset(name for name, kind in cls._declared.items() if kind == "Cache")

    def make_twin(self, fork: Fork) -> Self:
        """The object that stands for this one in a fork, which fills it in later. Raise here to refuse the fork."""
        return fork.blank(self)

    def finish_twin(self) -> None:
        """Runs on the copy once the whole fork is filled in, for what no declaration can say."""


def forked(original: T, *replacements: tuple[object, object]) -> T:
    """An independent copy. Each pair gives an object, such as a clock, and what takes its place in the copy."""
    fork = Fork(replacements)
    twin = fork.twin(original)
    fork.fill()
    return twin


class Fork:
    """One copying under way. It keeps a queue rather than recursing, since trees can be very deep."""

    def __init__(self, replacements: tuple[tuple[object, object], ...]) -> None:
        self._twins: dict[int, Any] = {id(old): new for old, new in replacements}
        self._originals: list[Any] = []
        for old, _ in replacements:
            if not isinstance(old, Forkable):
                _COPIERS[type(old)] = Fork._kept
                _VALUES.discard(type(old))

    def twin(self, value: T) -> T:
        """What stands for `value` in the copy. A `Forkable` may still be blank."""
        twin: T = self._twins.get(id(value))  # type: ignore[assignment]
        return _COPIERS[type(value)](self, value) if twin is None else twin

    def blank(self, original: T) -> T:
        """A new object that will get the original's state. What is set on it meanwhile takes the place of a cache."""
        twin = self._twins[id(original)] = object.__new__(type(original))
        self._originals.append(original)
        return twin

    def blanks(self, originals: list[T]) -> list[T]:
        """`blank` for each that has no twin yet."""
        twins = self._twins
        new = [each for each in originals if id(each) not in twins]
        twins.update(zip(map(id, new), map(object.__new__, map(type, new)), strict=True))
        self._originals += new
        return list(map(twins.__getitem__, map(id, originals)))

    def fill(self) -> int:
        """Give each twin its state, and tell how many there are."""
        # This loop is most of what a fork costs, so the usual cases come first and call nothing.
        twins, values, copiers = self._twins, _VALUES, _COPIERS
        for original in self._originals:
            twin, state, declared = twins[id(original)], original.__dict__.copy(), original._declared
            given = {} if original._caches.isdisjoint(state) else _without_caches(original, state) | twin.__dict__
            for name, value in state.items():
                kind = type(value)
                if kind in values:
                    continue
                if id(value) in twins:
                    state[name] = twins[id(value)]
                elif name not in declared:
                    state[name] = kind() if kind in _CONTAINERS and not value else copiers[kind](self, value)
                elif declared[name] == "Shallow":
                    state[name] = self._shallow(value)
            twin.__dict__ = state | given if given else state
        for original in self._originals:
            if type(original).finish_twin is not Forkable.finish_twin:
                twins[id(original)].finish_twin()
        return len(self._originals)

    def _kept(self, value: object) -> object:
        return value

    def _forkable(self, value: Forkable) -> object:
        return value.make_twin(self)

    def _method(self, method: MethodType) -> object:
        owner = method.__self__
        return MethodType(method.__func__, self.twin(owner)) if isinstance(owner, Forkable) else method

    def _dict(self, table: dict[Any, Any]) -> object:
        if _VALUES.issuperset(map(type, table.values())):
            return self._shallow(table)
        return dict(zip(map(self.twin, table), map(self.twin, table.values()), strict=True))

    def _collection(self, members: Any) -> object:
        are_values = _VALUES.issuperset(map(type, members))
        return type(members)(members if are_values else map(self.twin, members))

    def _deque(self, members: deque[Any]) -> object:
        return deque(map(self.twin, members), members.maxlen)

    def _shallow(self, container: Any) -> object:
        if type(container) is not dict or not container or _VALUES.issuperset(map(type, container)):
            return container.copy()
        return dict(zip(map(self.twin, container), container.values(), strict=True))


def _without_caches(original: Forkable, state: dict[str, Any]) -> dict[str, Any]:
    """Take the caches out of `state`, and give empty ones for those that have no default."""
    kind, empty = type(original), {}
    for name in kind._caches.intersection(state):
        value = state.pop(name)
        if not hasattr(kind, name):
            empty[name] = type(value)()
    return empty


class _Copiers(dict[type, Callable[[Fork, Any], Any]]):
    def __missing__(self, kind: type) -> Callable[[Fork, Any], Any]:
        if issubclass(kind, Forkable):
            return self.setdefault(kind, Fork._forkable)
        _VALUES.add(kind)
        return self.setdefault(kind, Fork._kept)


_CONTAINERS = frozenset((dict, list, tuple, set, frozenset))
_VALUES: set[type] = {str, int, float, bool, bytes, type(None)}
"""The types met so far that a fork keeps as they are."""
_COPIERS = _Copiers({dict: Fork._dict, deque: Fork._deque, bytearray: Fork._shallow, MethodType: Fork._method})
_COPIERS.update(dict.fromkeys(_CONTAINERS - {dict}, Fork._collection))
