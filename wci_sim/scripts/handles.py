"""The numbers by which JavaScript knows Python's nodes and events. No object ever crosses."""

from typing import Any, cast

import msgspec

from wci_sim.dom import Document
from wci_sim.dom.inert import InertDocument
from wci_sim.forks import Forkable
from wci_sim.scripts.bindings import Operation, table


class WrongTypeError(Exception):
    """Becomes a TypeError in the script."""


class Handles(Forkable):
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

    def _find(self, number: object) -> object:
        is_known = type(number) is int and 0 <= number < len(self._objects)
        return self._objects[cast(int, number)] if is_known else NotImplemented


def shaped(value: object, shape: Any) -> Any:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise WrongTypeError(str(error)) from None


def to_bytes(text: str) -> bytes:
    """Bytes cross as Latin-1 text."""
    return text.encode("latin-1", "replace")
