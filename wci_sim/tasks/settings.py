"""A digest of all that a user's functions and objects are set up with, however deep in dicts, lists or objects."""

import argparse
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum
from functools import partial
from numbers import Number
from pathlib import PurePath
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from wci_sim.importing import is_users_own
from wci_sim.runs.folder import digest

_DEEPEST = 50


def settings_digest(agent: object, others: Iterable[object]) -> str:
    """What a library's objects hold, such as a client's connections, is left out, unless that object is the agent."""
    digests: dict[int, tuple[object, str]] = {}  # Each value is held, so that no other gets its id.

    def digest_of(value: Any, depth: int) -> str:
        kind = type(value)  # A proxy such as Flask's `request` raises when it is itself asked what it is.
        if issubclass(kind, str | bytes | Number | PurePath | Enum | None):
            return ascii(value)
        if id(value) not in digests:
            digests[id(value)] = value, ""  # for one that holds itself
            parts = [digest_of(part, depth - 1) for part in _parts_of(value)] if depth else []
            if issubclass(kind, dict | MappingProxyType | set | frozenset):
                parts.sort()
            digests[id(value)] = value, digest([ascii(parts).encode()])
        return digests[id(value)][1]

    owner = getattr(agent, "__self__", agent)
    public = {name: each for name, each in _attributes(owner).items() if not name.startswith("_")}
    return digest_of([agent, public, *others], _DEEPEST)


def _parts_of(value: Any) -> list[object]:
    kind = type(value)
    if issubclass(kind, dict | MappingProxyType):
        return list(value.items())
    if issubclass(kind, list | tuple | set | frozenset | deque):
        return list(value)
    if kind is partial:
        return [value.func, value.args, value.keywords]
    if kind is MethodType:
        return [value.__func__, value.__self__]
    if kind is FunctionType:
        return list(_used_by(value)) if is_users_own(value) else []
    if kind is not ModuleType and (is_users_own(value) or kind in (SimpleNamespace, argparse.Namespace)):
        return [_attributes(value), value.__bases__ if issubclass(kind, type) else kind]
    return []


def _used_by(function: FunctionType) -> Iterator[object]:
    yield from (function.__defaults__, function.__kwdefaults__)
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # It has no value yet.
            yield cell.cell_contents
    names = sorted(set(_names_in(function.__code__)))
    for value in (function.__globals__[name] for name in names if name in function.__globals__):
        is_own_module = type(value) is ModuleType and is_users_own(value)
        yield [vars(value).get(name) for name in names] if is_own_module else value


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        yield from _names_in(inner) if isinstance(inner, CodeType) else ()


def _attributes(value: object) -> dict[str, object]:
    with suppress(Exception):
        slots = {name: getattr(value, name, None) for name in getattr(type(value), "__slots__", ())}
        held = slots | dict(getattr(value, "__dict__", {}))
        return {name: each for name, each in held.items() if not name.startswith("__")}
    return {}
