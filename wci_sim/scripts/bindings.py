"""Reads `interfaces.idl` into the functions that a script may call, and nothing else can be called."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from wci_sim import dom
from wci_sim.dom.attributes import ReflectedCount, ReflectedFlag, ReflectedNumber, ReflectedText, ReflectedUrl
from wci_sim.dom.inert import InertDocument
from wci_sim.dom.node import CharacterData
from wci_sim.dom.scripting import HANDLER_TYPES
from wci_sim.scripts.members import MEMBERS, VIEWS

_CLASSES: dict[str, Any] = {**vars(dom), "CharacterData": CharacterData, "InertDocument": InertDocument}
_HEADING = re.compile(r"(interface|view|service) (\w+)(?: : (\w+))?(?: = (\S+))?")
_MEMBER = re.compile(r"(\w+)(?:\((.*)\))?(?::(\w+))?")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PRIMITIVES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("string", "text", "token", "id", "markup"), (str,)),
    "bool": (bool,),
    "int": (int,),
    "number": (int, float, type(None)),  # JSON has null for NaN.
    "data": (object,),
    "child": (str, dom.Node),
}
_REFLECTED: dict[str, Callable[[str], Any]] = {
    "string": ReflectedText,
    "url": ReflectedUrl,
    "bool": ReflectedFlag,
    "int": lambda attribute: ReflectedCount(0, attribute),
    "number": ReflectedNumber,
}


class Operation(NamedTuple):
    name: str
    service: str | None
    receiver: type
    parameters: tuple[tuple[type, ...], ...]
    repeats: bool
    """Whether the last parameter can be given any number of times."""
    is_live: bool
    run: Callable[..., object]


class Interface(NamedTuple):
    name: str
    fixed: tuple[str, ...]
    """The Python names of what travels with an object."""


class Table:
    def __init__(self, text: str) -> None:
        self.operations: list[Operation] = []
        self._interfaces: dict[str, Interface] = {}
        self._classes: dict[str, type] = {}
        self._by_class: dict[type, Interface] = {}
        self._by_tag: dict[str, Interface] = {}
        blocks = [block.splitlines() for block in re.split(r"\n(?=\S)", text) if _HEADING.match(block)]
        headings = [re.findall(_HEADING, lines[0])[0] for lines in blocks]
        for heading, lines in zip(headings, blocks, strict=True):
            if heading[0] == "interface":
                self._declare(heading[1], heading[2], heading[3], lines[1:])
        rows = [
            [*heading[:3], self._bind_all(heading[0], heading[1], lines[1:])]
            for heading, lines in zip(headings, blocks, strict=True)
        ]
        self.json = msgspec.json.encode({"rows": rows, "handlerTypes": HANDLER_TYPES})

    def interface_of(self, value: object) -> Interface:
        if isinstance(value, dom.Element):
            if not value.is_html:
                return self._interfaces["SVGElement"]
            if value.local_name in self._by_tag:
                return self._by_tag[value.local_name]
        return self._by_class.get(type(value)) or next(filter(None, map(self._by_class.get, type(value).__mro__)))

    def _declare(self, name: str, parent: str, source: str, lines: list[str]) -> None:
        own = [_snake(word) for line in lines if line.split()[:1] == ["fixed"] for word in line.split()[1:]]
        interface = self._interfaces[name] = Interface(
            name, (*(self._interfaces[parent].fixed if parent else ()), *own)
        )
        self._classes[name] = _CLASSES.get(source, dom.Element)
        if source.startswith("<"):
            self._by_tag.update(dict.fromkeys(source[1:-1].split(","), interface))
        elif self._classes[name] not in self._by_class or name == "HTMLElement":
            self._by_class[self._classes[name]] = interface

    def _bind_all(self, group: str, owner: str, lines: list[str]) -> list[object]:
        members = [(words[0], word) for words in map(str.split, lines) for word in words[1:]]
        return [self._bind(group, owner, kind, word) for kind, word in members]

    def _bind(self, group: str, owner: str, kind: str, member: str) -> object:
        """Add a member's operations, and return its row: kind, name, operation, parameter types, result type."""
        name, listed, type = _MEMBER.findall(member)[0]
        number, own = len(self.operations), MEMBERS.get(f"{owner}.{name}")
        parameters = listed.split(",") if listed else []
        if kind == "fixed":
            return kind, name, self._interfaces[owner].fixed.index(_snake(name)), None, None
        if kind == "reflect":
            attribute = name.lower().replace("aria", "aria-")
            kind, own, type = "set", _REFLECTED[type or "string"](attribute), type.replace("url", "") or "string"
        if "(" in member:
            self._add(group, owner, name, parameters, own or _method(_snake(name)), is_live=kind == "live")
            return kind, name, number, parameters, type
        own = own or _property(_snake(name))
        self._add(group, owner, name, [], lambda target: own.__get__(target, None), is_live=kind == "live")
        if kind == "set":
            self._add(group, owner, name, [type], own.__set__, is_live=False)
        return kind, name, number, None, type

    def _add(
        self, group: str, owner: str, name: str, parameters: list[str], run: Callable[..., object], *, is_live: bool
    ) -> None:
        self.operations.append(
            Operation(
                f"{owner}.{name}",
                owner if group == "service" else None,
                self._classes.get(owner, dom.Element),
                tuple(map(self._accepted, parameters)),
                "".join(parameters).endswith("..."),
                is_live,
                (lambda element, *rest: run(VIEWS[owner](element), *rest)) if group == "view" else run,
            )
        )

    def _accepted(self, parameter: str) -> tuple[type, ...]:
        name = parameter.rstrip("?.")
        accepted = _PRIMITIVES.get(name) or (self._classes[name],)
        return (*accepted, type(None)) if "?" in parameter else accepted


@cache
def table() -> Table:
    return Table(Path(__file__).with_name("interfaces.idl").read_text("utf-8"))


def _snake(name: str) -> str:
    return _WORD_START.sub("_", name).lower()


def _method(name: str) -> Callable[..., object]:
    return lambda target, *arguments: getattr(target, name)(*arguments)


def _property(name: str) -> property:
    return property(lambda target: getattr(target, name), lambda target, value: setattr(target, name, value))
