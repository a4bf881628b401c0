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

    def __init_subclass__(cls) -> None:
        cls._declared = {name: kind for base in cls.__bases__ for name, kind in getattr(base, "_declared", {}).items()}
        for name, hint in inspect.get_annotations(cls).items():
            kind = hint.partition("[")[0] if isinstance(hint, str) else getattr(hint, "__metadata__", ("",))[0]
            if kind in ("Cache", "Shared", "Shallow"):
                cls._declared[name] = kind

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
        self._blanks: list[tuple[Forkable, Forkable]] = []

    def twin(self, value: T) -> T:
        """What stands for `value` in the copy. A `Forkable` may still be blank."""
        kind = type(value)
        twin: T = (_COPIERS.get(kind) or _copier_for(kind))(self, value)
        return twin

    def blank(self, original: T) -> T:
        """A new object that will get the original's state."""
        twin = self._twins[id(original)] = object.__new__(type(original))
        self._blanks.append((original, twin))  # type: ignore[arg-type]
        return twin

    def fill(self) -> None:
        twins, copiers = self._twins, _COPIERS
        for original, twin in self._blanks:
            declared, state = original._declared, twin.__dict__
            for name, value in original.__dict__.items():
                if name not in declared:
                    kind = type(value)
                    state[name] = value if kind in _ATOMS else (copiers.get(kind) or _copier_for(kind))(self, value)
                elif (declaration := declared[name]) == "Shared":
                    state[name] = twins.get(id(value), value)
                elif declaration == "Shallow":
                    state[name] = self._shallow(value)
                elif name not in state and not hasattr(type(original), name):
                    state[name] = type(value)()
        for _, twin in self._blanks:
            twin.finish_twin()

    def _kept(self, value: object) -> object:
        return self._twins.get(id(value), value)

    def _forkable(self, value: Forkable) -> object:
        twin = self._twins.get(id(value))
        return value.make_twin(self) if twin is None else twin

    def _method(self, method: MethodType) -> object:
        owner = method.__self__
        return MethodType(method.__func__, self.twin(owner)) if isinstance(owner, Forkable) else method

    def _dict(self, table: dict[Any, Any]) -> object:
        if _VALUES.issuperset(map(type, table.values())):
            return self._shallow(table)
        twin = self.twin
        return {twin(key): twin(value) for key, value in table.items()}

    def _collection(self, members: Any) -> object:
        if _VALUES.issuperset(map(type, members)):
            return type(members)(members)
        return type(members)(map(self.twin, members))

    def _deque(self, members: deque[Any]) -> object:
        return deque(map(self.twin, members), members.maxlen)

    def _shallow(self, container: Any) -> object:
        if type(container) is not dict or _VALUES.issuperset(map(type, container)):
            return None if container is None else container.copy()
        return dict(zip(map(self.twin, container), container.values(), strict=True))


_ATOMS: frozenset[type] = frozenset((str, int, float, bool, bytes, type(None)))
_VALUES: set[type] = set(_ATOMS)
"""The types met so far that a fork keeps as they are."""
_COPIERS: dict[type, Callable[[Fork, Any], Any]] = {
    dict: Fork._dict,
    deque: Fork._deque,
    bytearray: Fork._shallow,
    MethodType: Fork._method,
    **dict.fromkeys((list, tuple, set, frozenset), Fork._collection),
}


def _copier_for(kind: type) -> Callable[[Fork, Any], Any]:
    if issubclass(kind, Forkable):
        _COPIERS[kind] = Fork._forkable
    else:
        _COPIERS[kind] = Fork._kept
        _VALUES.add(kind)
    return _COPIERS[kind]
