"""Independent copies of a web of objects, made from what each class declares.

Every field of a `Forkable` is state unless its class says otherwise, so a new field cannot be forgotten:

    class Basket(Forkable):
        shop: Shared[Shop]
        _total: Cache[int | None] = None

State is copied through lists, tuples, dicts, sets and deques, down to other `Forkable`s and their bound methods. Each
of those is copied once, however many fields point to it. Anything else, named tuples included, is a value that never
changes, and both sides keep it. Any other mutable container or iterator is refused, unless its field is declared.
"""

from __future__ import annotations

import inspect
from collections import deque
from collections.abc import Callable, Iterable, Iterator, MutableMapping, MutableSequence, MutableSet
from types import MethodType
from typing import Annotated, Any, ClassVar, Self, TypeAlias, TypeVar

from wci_sim.errors import UsageError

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

    def __init__(self, replacements: Iterable[tuple[object, object]]) -> None:
        self._twins: dict[int, Any] = {}
        self._blanks: list[tuple[Any, Any]] = []
        self._entry_count = 0
        for old, new in replacements:
            self._twins[id(old)] = new
            if _COPIERS[type(old)] is None:
                _COPIERS[type(old)] = Fork._shared
                _VALUES.remove(type(old))
                _PLANS.clear()

    @property
    def size(self) -> int:
        """About how many bytes the copy takes."""
        return 700 * len(self._blanks) + 50 * self._entry_count

    def twin(self, value: T) -> T:
        """What stands for `value` in the copy. A `Forkable` may still be blank."""
        copier = _COPIERS[type(value)]
        return value if copier is None else copier(self, value)

    def blank(self, original: T) -> T:
        """A new object that will get the original's state. What is set on it meanwhile takes the place of a cache."""
        twin: T | None = self._twins.get(id(original))
        if twin is None:
            twin = self._twins[id(original)] = object.__new__(type(original))
            self._blanks.append((original, twin))
        return twin

    def copy(self, container: Any) -> Any:
        """For a container whose members are all values."""
        self._entry_count += len(container)
        return container.copy()

    def fill(self) -> None:
        """Give each twin its state."""
        unfinished = []
        for original, twin in self._blanks:
            state = original.__dict__.copy()
            dropped, copied, needs_finish = _PLANS[type(original), *state, *map(type, state.values())]
            try:
                for name, copier in copied:
                    state[name] = copier(self, state[name])
            except _UnknownContainerError as error:
                raise UsageError(
                    f"cannot fork the {error} in {type(original).__name__}.{name}: "
                    "use a plain list, dict, set or deque, or declare the field Cache or Shared"
                ) from None
            for name in dropped:
                del state[name]
            if needs_finish:
                unfinished.append(twin)
            given = twin.__dict__
            twin.__dict__ = state | given if given else state
        for twin in unfinished:
            twin.finish_twin()

    def _shared(self, value: object) -> object:
        return self._twins.get(id(value), value)

    def _emptied(self, cache: object) -> object:
        return type(cache)()

    def _refuse(self, container: object) -> object:
        raise _UnknownContainerError(type(container).__name__)

    def _made(self, value: Forkable) -> object:
        twin = self._twins.get(id(value))
        return value.make_twin(self) if twin is None else twin

    def _method(self, method: MethodType) -> object:
        owner = method.__self__
        return MethodType(method.__func__, self.twin(owner)) if isinstance(owner, Forkable) else method

    def _dict(self, table: dict[Any, Any]) -> object:
        if not table:
            return {}
        if _VALUES.issuperset(map(type, table.values())):
            return self._keys(table)
        return {self.twin(key): self.twin(value) for key, value in table.items()}

    def _keys(self, table: dict[Any, Any]) -> object:
        self._entry_count += len(table)
        if not table or _VALUES.issuperset(map(type, table)):
            return table.copy()
        return dict(zip(map(self.twin, table), table.values(), strict=True))

    def _collection(self, members: Any) -> object:
        are_values = not members or _VALUES.issuperset(map(type, members))
        return type(members)(members if are_values else map(self.twin, members))

    def _deque(self, members: deque[Any]) -> object:
        return deque(map(self.twin, members), members.maxlen)


class _UnknownContainerError(TypeError):
    pass


Copier = Callable[[Fork, Any], Any]


class _Copiers(dict[type, Copier | None]):
    """None for a type that a fork keeps as it is."""

    def __missing__(self, kind: type) -> Copier | None:
        if issubclass(kind, Forkable):
            return self.setdefault(kind, Fork.blank if kind.make_twin is Forkable.make_twin else Fork._made)
        if issubclass(kind, MutableMapping | MutableSequence | MutableSet | Iterator):
            return self.setdefault(kind, Fork._refuse)
        _VALUES.add(kind)
        return self.setdefault(kind, None)


_Plan = tuple[list[str], list[tuple[str, Copier]], bool]


class _Plans(dict[tuple[Any, ...], _Plan]):
    """For a class, the names of an object's fields and then their types: those to drop, and those to copy."""

    def __missing__(self, shape: tuple[Any, ...]) -> _Plan:
        owner, count = shape[0], len(shape) // 2
        dropped, copied = [], []
        for name, kind in zip(shape[1 : count + 1], shape[count + 1 :], strict=True):
            declared = owner._declared.get(name)
            if declared == "Cache" and hasattr(owner, name):
                dropped.append(name)
            elif copier := _copier_for(kind, declared):
                copied.append((name, copier))
        if len(self) > _REMEMBERED_PLANS:
            self.clear()
        return self.setdefault(shape, (dropped, copied, owner.finish_twin is not Forkable.finish_twin))


def _copier_for(kind: type, declared: str | None) -> Copier | None:
    if declared == "Cache":
        return Fork._emptied
    copier = _COPIERS[kind]
    if copier is None or declared is None:
        return copier
    if declared == "Shallow":
        return Fork._keys if kind is dict else Fork.copy if kind in _CONTAINERS else copier
    return None if kind in _CONTAINERS else Fork._shared


_REMEMBERED_PLANS = 4096
_CONTAINERS: dict[type, Copier] = {dict: Fork._dict, deque: Fork._deque, bytearray: Fork.copy}
_CONTAINERS |= dict.fromkeys((list, tuple, set, frozenset), Fork._collection)
_VALUES: set[type] = set()
"""The types met so far that a fork keeps as they are."""
_COPIERS = _Copiers({**_CONTAINERS, MethodType: Fork._method})
_PLANS = _Plans()
