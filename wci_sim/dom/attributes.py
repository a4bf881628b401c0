"""Views of an element's attributes: reflected properties, `class_list` and `dataset`."""

from __future__ import annotations

import re
from collections.abc import Iterator, MutableMapping
from typing import TYPE_CHECKING, Generic, Self, TypeVar, overload

from wci_sim.dom.syntax.numbers import js_number, parse_integer, parse_number
from wci_sim.dom.text import ascii_lower, split_tokens
from wci_sim.errors import DomError

if TYPE_CHECKING:
    from wci_sim.dom.element import Element

Value = TypeVar("Value")


class _Reflected(Generic[Value]):
    """A property that mirrors the attribute of the same name, without underscores unless one is given."""

    def __init__(self, attribute: str = "") -> None:
        self.attribute = attribute

    def __set_name__(self, owner: type, name: str) -> None:
        self.attribute = self.attribute or name.replace("_", "")

    @overload
    def __get__(self, element: None, owner: type) -> Self: ...
    @overload
    def __get__(self, element: Element, owner: type) -> Value: ...
    def __get__(self, element: Element | None, owner: type) -> Self | Value:
        return self if element is None else self.read(element.attr(self.attribute))

    def __set__(self, element: Element, value: Value) -> None:
        element.set_attribute(self.attribute, str(value))

    def read(self, text: str | None) -> Value:
        raise NotImplementedError


class ReflectedText(_Reflected[str]):
    def read(self, text: str | None) -> str:
        return text or ""


class ReflectedUrl(ReflectedText):
    def __get__(self, element: Element, owner: type) -> str:  # type: ignore[override]
        written = element.attr(self.attribute)
        return "" if written is None else element.owner_document.resolve_url(written) or written


class ReflectedNumber(_Reflected[float]):
    def read(self, text: str | None) -> float:
        return float(parse_number(text or "") or 0)

    def __set__(self, element: Element, value: float) -> None:
        element.set_attribute(self.attribute, js_number(value or 0))


class ReflectedFlag(_Reflected[bool]):
    def read(self, text: str | None) -> bool:
        return text is not None

    def __set__(self, element: Element, value: bool) -> None:
        element.toggle_attribute(self.attribute, bool(value))


class ReflectedCount(_Reflected[int]):
    def __init__(self, default: int, attribute: str = "") -> None:
        super().__init__(attribute)
        self.default = default

    def read(self, text: str | None) -> int:
        count = None if text is None else parse_integer(text)
        return self.default if count is None or count < 0 else count


class ReflectedKeyword(_Reflected[str]):
    """The first keyword is the default."""

    def __init__(self, *keywords: str) -> None:
        super().__init__()
        self.keywords = keywords

    def read(self, text: str | None) -> str:
        keyword = ascii_lower(text or "")
        return keyword if keyword in self.keywords else self.keywords[0]


class TokenList:
    """https://dom.spec.whatwg.org/#interface-domtokenlist"""

    def __init__(self, element: Element, attribute: str) -> None:
        self._element = element
        self._attribute = attribute

    def __repr__(self) -> str:
        return f"TokenList({list(self)})"

    def __iter__(self) -> Iterator[str]:
        return iter(self._tokens())

    def __len__(self) -> int:
        return len(self._tokens())

    def __getitem__(self, index: int) -> str:
        return self._tokens()[index]

    def contains(self, token: str) -> bool:
        return token in self._tokens()

    def add(self, *tokens: str) -> None:
        self._write([*self, *_checked(tokens)])

    def remove(self, *tokens: str) -> None:
        unwanted = _checked(tokens)
        self._write([token for token in self if token not in unwanted])

    def toggle(self, token: str, force: bool | None = None) -> bool:
        present = self.contains(*_checked((token,)))
        wanted = not present if force is None else force
        if wanted != present:
            (self.add if wanted else self.remove)(token)
        return wanted

    def replace(self, old: str, new: str) -> bool:
        _checked((old, new))
        present = self.contains(old)
        if present:
            self._write([new if token == old else token for token in self])
        return present

    def _tokens(self) -> list[str]:
        return list(dict.fromkeys(split_tokens(self._element.attr(self._attribute) or "")))

    def _write(self, tokens: list[str]) -> None:
        if tokens or self._element.has_attribute(self._attribute):
            self._element.set_attribute(self._attribute, " ".join(dict.fromkeys(tokens)))


def _checked(tokens: tuple[str, ...]) -> tuple[str, ...]:
    for token in tokens:
        if split_tokens(token) != [token]:
            raise DomError("InvalidCharacterError" if token else "SyntaxError", f"{token!r} is not one token")
    return tokens


class Dataset(MutableMapping[str, str]):
    """The `data-*` attributes. `data-user-id` is listed as `userId`, and also answers to `user_id`."""

    def __init__(self, element: Element) -> None:
        self._element = element

    def __repr__(self) -> str:
        return f"Dataset({dict(self)})"

    def __iter__(self) -> Iterator[str]:
        names = [name[5:] for name in self._element.get_attribute_names() if name.startswith("data-")]
        return (re.sub("-([a-z])", lambda match: match[1].upper(), name) for name in names)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, key: str) -> str:
        value = self._element.attr(self._attribute(key))
        if value is None:
            raise KeyError(key)
        return value

    def __setitem__(self, key: str, value: str) -> None:
        self._element.set_attribute(self._attribute(key), value)

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        self._element.remove_attribute(self._attribute(key))

    def _attribute(self, key: str) -> str:
        name = data_attribute(key)
        return name if self._element.has_attribute(name) else name.replace("_", "-")


def data_attribute(key: str) -> str:
    return "data-" + re.sub("[A-Z]", lambda match: "-" + match[0].lower(), key)
