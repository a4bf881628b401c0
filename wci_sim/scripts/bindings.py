"""Reads `interfaces.idl` into the functions that a script may call, and nothing else can be called."""

import re
from collections.abc import Callable
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, cast

import msgspec

from wci_sim import dom
from wci_sim.dom.attributes import ReflectedCount, ReflectedFlag, ReflectedNumber, ReflectedText, ReflectedUrl
from wci_sim.dom.css.cssom import StyleSheet
from wci_sim.dom.event_types import EVENT_CLASSES
from wci_sim.dom.forms.text_control import TextControl
from wci_sim.dom.inert import InertDocument, XmlDocument
from wci_sim.dom.namespaces import HTML, MATHML, SVG
from wci_sim.dom.node import CdataSection, ProcessingInstruction
from wci_sim.dom.scripting import HANDLER_TYPES, WINDOW_HANDLER_TYPES
from wci_sim.scripts.members import MEMBERS, VIEWS

_CLASSES: dict[str, Any] = {
    **vars(dom),
    "ProcessingInstruction": ProcessingInstruction,
    "CdataSection": CdataSection,
    "InertDocument": InertDocument,
    "XmlDocument": XmlDocument,
    "StyleSheet": StyleSheet,
    "TextControl": TextControl,
}
_FOREIGN = {SVG: "SVGElement", MATHML: "MathMLElement"}
_HEADING = re.compile(r"(interface|mixin|view|service) (\w+)(?: : (\w+))?((?: \+\w+)*)(?: = (\S+))?(?: with (\S+))?")
_GLOBALS = re.compile(r"^globals (\S+) (.*)", re.MULTILINE)
_LISTS = re.compile(r"^(plain|stable|derived) (.*)", re.MULTILINE)
_MEMBER = re.compile(r"(\w+)(?:\((.*)\))?(?::(\w+\??))?(?:=(\d+))?")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PRIMITIVES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("string", "text", "token", "id", "name", "markup"), (str,)),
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
    "number": ReflectedNumber,
}


class WrongTypeError(Exception):
    """Becomes a TypeError in the script."""


class Operation(NamedTuple):
    name: str
    service: str | None
    receiver: type
    parameters: tuple[tuple[type, ...], ...]
    repeats: bool
    """Whether the last parameter can be given any number of times."""
    kind: str
    """As the table names it, with `get` for any getter and `later` for any setter."""
    run: Callable[..., object]

    def receiver_of(self, handle: object, objects: dict[int, Any]) -> object:
        target = objects.get(handle) if type(handle) is int else None
        if isinstance(target, self.receiver):
            return target
        if self.receiver is dom.Document and isinstance(target, InertDocument):
            return target.owner_document
        raise WrongTypeError("Illegal invocation")

    def arguments_of(self, values: list[Any], objects: dict[int, Any]) -> list[Any]:
        """`values` with objects for handles, if each is of the type that the table asks for."""
        parameters = self.parameters
        if self.repeats:
            parameters = parameters[:-1] + parameters[-1:] * (len(values) - len(parameters) + 1)
        if len(values) != len(parameters):
            raise WrongTypeError(f"{self.name} was given the wrong number of arguments")
        for index, accepted in enumerate(parameters):
            if not isinstance(value := values[index], accepted):
                value = values[index] = objects.get(value, NotImplemented) if type(value) is int else NotImplemented
                if not isinstance(value, accepted):
                    raise WrongTypeError(f"{self.name}: parameter {index + 1} is not of type '{accepted[0].__name__}'")
        return values


class Interface(NamedTuple):
    name: str
    fixed: tuple[str, ...]
    """The Python names of what travels with an object."""


class Events:
    """The classes of events need no rows, as each says what its fields are."""

    def __init__(self) -> None:
        self.made_by_scripts = EVENT_CLASSES
        self._names: dict[Any, str] = {kind: name for name, kind in EVENT_CLASSES.items()}
        self._names[dom.FormDataEvent] = "FormDataEvent"
        fields = [field for kind in self._names for field in kind.FIELDS]
        self.script_names = {
            name: _camel(name) for name in (*fields, "bubbles", "cancelable", "composed", "is_trusted")
        }
        self.python_names = {script_name: name for name, script_name in self.script_names.items()}
        self.rows = {name: self._row(kind) for kind, name in self._names.items()}

    def name_of(self, kind: type) -> str:
        return self._names.get(kind) or self.name_of(kind.__mro__[1])

    def _row(self, kind: type[dom.Event]) -> tuple[str | None, dict[str, object]]:
        """The parent's name, and the defaults that differ from the parent's."""
        parent = next((each for each in kind.__mro__[1:] if each in self._names), None)
        inherited = getattr(parent, "FIELDS", {}).items()
        own = {_camel(name): default for name, default in kind.FIELDS.items() if (name, default) not in inherited}
        return self._names.get(parent), own


class Table:
    def __init__(self, text: str) -> None:
        self.operations: list[Operation] = []
        self.events = Events()
        self._interfaces: dict[str, Interface] = {}
        self._classes: dict[str, type] = {}
        self._by_class: dict[type, Interface] = {}
        self._by_tag: dict[str, Interface] = {}
        blocks = [block.splitlines() for block in re.split(r"\n(?=\S)", text) if _HEADING.match(block)]
        headings = [_HEADING.findall(lines[0])[0] for lines in blocks]
        for (group, name, parent, _, source, _), lines in zip(headings, blocks, strict=True):
            self._classes[name] = _CLASSES.get(source, dom.Element)
            if group == "interface":
                self._declare(name, parent, source, lines[1:])
        rows: dict[str, dict[str, object]] = {"interfaces": {}, "mixins": {}, "services": {}}
        for (group, name, parent, mixins, _, file), lines in zip(headings, blocks, strict=True):
            members = [
                self._bind(group, name, words[0], word) for words in map(str.split, lines[1:]) for word in words[1:]
            ]
            # The members stay text until a page needs them.
            row = group, parent, re.findall(r"\w+", mixins), file and f"./{file}", msgspec.json.encode(members).decode()
            rows["interfaces" if group == "view" else f"{group}s"][name] = row
        listed: dict[str, list[str]] = {"plain": [], "stable": [], "derived": []}
        for name, words in _LISTS.findall(text):
            listed[name] += words.split()
        # A getter comes before its setter.
        numbers = {each.name: number for number, each in reversed([*enumerate(self.operations)])}
        self.plain = {key: (key.rpartition("/")[2], SVG if "/" in key else HTML) for key in listed["plain"]}
        """The name and the namespace of each."""
        make = dom.parse_html("").create_element_ns
        self.json = msgspec.json.encode(
            {
                **rows,
                "events": self.events.rows,
                "globals": {name: f"./{file}" for file, names in _GLOBALS.findall(text) for name in names.split()},
                "handlerTypes": HANDLER_TYPES,
                "windowHandlerTypes": WINDOW_HANDLER_TYPES,
                "operationCount": len(self.operations),
                **{name: numbers[f"tree.{name}"] for name in ("build", "flush", "insertNew", "remove")},
                "listen": numbers["listeners.add"],
                "unneeded": numbers["readAhead.unneeded"],
                "plain": {key: self._interface_name(make(*reversed(each))) for key, each in self.plain.items()},
                **{name: [numbers[each] for each in listed[name]] for name in ("stable", "derived")},
            }
        ).decode()

    def interface_of(self, value: object) -> Interface | None:
        if isinstance(value, dom.Element):
            if not value.is_html:
                name = _FOREIGN.get(value.namespace_uri or "", "Element")
                return (name == "SVGElement" and self._by_tag.get(f"svg:{value.local_name}")) or self._interfaces[name]
            if value.local_name in self._by_tag:
                return self._by_tag[value.local_name]
        return self._by_class.get(type(value)) or next(filter(None, map(self._by_class.get, type(value).__mro__)), None)

    def _interface_name(self, element: dom.Element) -> str:
        return cast(Interface, self.interface_of(element)).name

    def _declare(self, name: str, parent: str, source: str, lines: list[str]) -> None:
        own = [_snake(word) for line in lines if line.split()[:1] == ["fixed"] for word in line.split()[1:]]
        interface = self._interfaces[name] = Interface(
            name, (*(self._interfaces[parent].fixed if parent else ()), *own)
        )
        if source.startswith("<"):
            self._by_tag.update(dict.fromkeys(source[1:-1].split(","), interface))
        elif self._classes[name] not in self._by_class or name in (
            "HTMLElement",
            "HTMLDocument",
            "Range",
            "CSSStyleSheet",
        ):
            self._by_class[self._classes[name]] = interface

    def _bind(self, group: str, owner: str, kind: str, member: str) -> object:
        """Add a member's operations, and return its row: kind, name, operation, parameter types, result type."""
        name, listed, type, default = _MEMBER.findall(member)[0]
        number, own = len(self.operations), MEMBERS.get(f"{owner}.{name}")
        parameters = listed.split(",") if listed else []
        if kind == "fixed":
            return kind, name, self._interfaces[owner].fixed.index(_snake(name)), None, None
        if kind == "reflect":
            attribute = name.lower().replace("httpequiv", "http-equiv")
            own = (
                ReflectedCount(int(default or 0), attribute)
                if type == "int"
                else _REFLECTED[type or "string"](attribute)
            )
            kind, type = "url" if type == "url" else "set", type or "string"
        if "(" in member:
            self._add(group, owner, name, parameters, own or _method(_snake(name)), kind)
            return kind, name, number, parameters, type
        reflected = own or getattr(self._classes.get(owner), _snake(name), None)
        if kind == "set" and reflected.__class__ in (ReflectedText, ReflectedFlag):
            return "mirror", name, cast(ReflectedText, reflected).attribute, None, type
        own = own or _property(_snake(name))
        self._add(group, owner, name, [], _getter(own), "live" if kind == "live" else "get")
        if kind in ("set", "rewrite"):
            self._add(group, owner, name, [type], own.__set__, "later")
        return kind, name, number, None, type

    def _add(
        self, group: str, owner: str, name: str, parameters: list[str], run: Callable[..., object], kind: str
    ) -> None:
        self.operations.append(
            Operation(
                f"{owner}.{name}",
                _snake(owner) if group == "service" else None,
                self._classes.get(owner, dom.Element),
                tuple(map(self._accepted, parameters)),
                "".join(parameters).endswith("..."),
                kind,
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


def _camel(name: str) -> str:
    return re.sub("_(url|.)", lambda match: match[1].upper(), name)


def _method(name: str) -> Callable[..., object]:
    return lambda target, *arguments: getattr(target, name)(*arguments)


def _getter(member: Any) -> Callable[..., object]:
    return member.fget if isinstance(member, property) and member.fget else lambda target: member.__get__(target, None)


def _property(name: str) -> property:
    return property(attrgetter(name), lambda target, value: setattr(target, name, value))
