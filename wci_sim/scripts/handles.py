"""The numbers by which JavaScript knows Python's nodes and events. No object ever crosses."""

from copy import copy
from typing import Any, Self, cast

import msgspec

from wci_sim.dom import Document, Event, EventTarget, Node, Window
from wci_sim.dom.events import LoneTarget
from wci_sim.dom.forking import Fork
from wci_sim.dom.inert import InertDocument
from wci_sim.scripts.bindings import Operation, table


class WrongTypeError(Exception):
    """Becomes a TypeError in the script."""


class Handles:
    def __init__(self, document: Document) -> None:
        self._objects: list[Any] = [document.default_view, document]
        self._numbers: dict[object, int] = {document.default_view: 0, document: 1}

    def encode(self, value: object) -> object:
        """The JSON form of an object. The first time, it also tells how to make its wrapper."""
        number = self._numbers.get(value)
        if number is not None:
            return {"$": number}
        interface = table().interface_of(value)
        number = self._numbers[value] = len(self._objects)
        self._objects.append(value)
        return {"$": number, "as": interface.name, "with": [getattr(value, name) for name in interface.fixed]}

    def receiver(self, operation: Operation, number: object) -> object:
        target = self._find(number)
        if isinstance(target, operation.receiver):
            return target
        if operation.receiver is Document and isinstance(target, InertDocument):
            return target.owner_document
        raise WrongTypeError("Illegal invocation")

    def arguments(self, operation: Operation, values: list[Any]) -> list[Any]:
        """`values` with objects for handles, if each is of the type that the table asks for."""
        parameters = operation.parameters
        if operation.repeats:
            parameters = parameters[:-1] + parameters[-1:] * (len(values) - len(parameters) + 1)
        if len(values) != len(parameters):
            raise WrongTypeError(f"{operation.name} was given the wrong number of arguments")
        for index, accepted in enumerate(parameters):
            value = values[index]
            if type(value) is dict and accepted[0] is not object:
                value = values[index] = self._find(value.get("$"))
            if not isinstance(value, accepted):
                wanted = accepted[0].__name__
                raise WrongTypeError(f"{operation.name}: parameter {index + 1} is not of type '{wanted}'")
        return values

    def fork(self, fork: Fork) -> Self:
        twin = copy(self)
        twins: dict[object, Any] = {}
        # Events come last, as they point to the rest.
        for value in sorted(self._objects, key=lambda each: isinstance(each, Event)):
            twins[value] = _twin(value, fork, twins)
        twin._objects = [twins[value] for value in self._objects]
        twin._numbers = {value: number for number, value in enumerate(twin._objects)}
        return twin

    def _find(self, number: object) -> object:
        is_known = type(number) is int and 0 <= number < len(self._objects)
        return self._objects[cast(int, number)] if is_known else NotImplemented


def _twin(value: object, fork: Fork, twins: dict[object, Any]) -> object:
    if isinstance(value, Node):
        return fork.twin(value)
    if isinstance(value, Window):
        return fork.document.default_view
    if isinstance(value, Event):
        event = copy(value)
        for name, field in vars(value).items():
            if isinstance(field, EventTarget):
                setattr(event, name, twins.get(field) or _twin(field, fork, twins))
        return event
    return cast("LoneTarget", value).copy_for(fork.document)


def shaped(value: object, shape: Any) -> Any:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise WrongTypeError(str(error)) from None


def to_bytes(text: str) -> bytes:
    """Bytes cross as Latin-1 text."""
    return text.encode("latin-1", "replace")
