"""Passwords in steps: `{{password:ID}}` is written in their place, and filled in again when the steps run."""

import html
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any
from urllib.parse import quote

from wci_sim.distiller.escaping import table_cell
from wci_sim.dom.forms.entries import PASSWORD_MASK, SHORTEST_DISTINCTIVE_PASSWORD
from wci_sim.errors import UsageError

_PLACEHOLDER = re.compile(r"\{\{password:(.+?)\}\}")
# Nobody types a longer one, and a pattern for it would be slow to compile.
_LONGEST_ENCODED = 256
# Older passwords are still withheld as whole values.
_SOUGHT_IN_TEXT = 100


class Passwords:
    """Passwords by name, which is the id of the node that each was first typed into."""

    def __init__(self, by_name: dict[str, str]) -> None:
        self._by_name = by_name

    def including(self, node_id: str, password: str) -> "Passwords":
        """Another password for the node `pw` is named `pw.2` if it is the session's second, and so on."""
        if password in self._by_name.values():
            return self
        name = node_id if node_id not in self._by_name else f"{node_id}.{len(self._by_name) + 1}"
        return Passwords({**self._by_name, name: password})

    @classmethod
    def needed_by(cls, steps: Iterable[Mapping[str, Any]], given: Mapping[str, str] | None) -> "Passwords":
        """Those given, and from the environment the others that the steps name."""
        found = dict(given or {})
        if missing := [name for name in _names_in(steps) if name not in found]:
            found |= {name: os.environ[_variable_for(name)] for name in missing if _variable_for(name) in os.environ}
        if missing := [name for name in missing if name not in found]:
            names, variables = ", ".join(missing), ", ".join(map(_variable_for, missing))
            raise UsageError(f"the steps need a password for {names}: give it by that id, or set {variables}")
        return cls(found)

    def withhold(self, value: Any) -> Any:
        """With a placeholder for each password."""
        return self._replace(value, lambda name: f"{{{{password:{name}}}}}")

    def mask(self, value: Any) -> Any:
        return self._replace(value, lambda name: PASSWORD_MASK)

    def fill_in(self, step: Mapping[str, Any]) -> dict[str, Any]:
        is_url = "open" in step or step.get("action") == "navigate"

        def password(match: re.Match[str]) -> str:
            return quote(self._by_name[match[1]], safe="") if is_url else self._by_name[match[1]]

        filled: dict[str, Any] = _map_text(dict(step), lambda text: _PLACEHOLDER.sub(password, text))
        return filled

    def _replace(self, value: Any, replacement: Callable[[str], str]) -> Any:
        def replace(text: str) -> str:
            if text in self._names:
                return replacement(self._names[text])
            pattern, names = self._search
            return pattern.sub(lambda match: replacement(names[(match.lastindex or 1) - 1]), text)

        return _map_text(value, replace) if self._names else value

    @cached_property
    def _names(self) -> dict[str, str]:
        return {password: name for name, password in self._by_name.items() if password}

    @cached_property
    def _search(self) -> tuple[re.Pattern[str], list[str]]:
        # The longest first, or a password that begins another would leave the rest of that one showing.
        sought = sorted(list(self._names)[-_SOUGHT_IN_TEXT:], key=len, reverse=True)
        return re.compile("|".join(f"({_pattern(each)})" for each in sought)), [self._names[each] for each in sought]


def _names_in(steps: Iterable[Mapping[str, Any]]) -> list[str]:
    names: list[str] = []
    _map_text([dict(step) for step in steps], lambda text: names.extend(_PLACEHOLDER.findall(text)))
    return list(dict.fromkeys(names))


def _variable_for(name: str) -> str:
    return "WCI_SIM_PASSWORD_" + re.sub(r"\W", "_", name).upper()


def _pattern(password: str) -> str:
    """Matches it as typed, however often a URL has encoded it, and as an error message or a view may quote it."""
    pattern = re.escape(password) if len(password) > _LONGEST_ENCODED else "".join(map(_in_any_encoding, password))
    if len(password) < SHORTEST_DISTINCTIVE_PASSWORD:  # so only as a whole value in a URL
        return rf"(?<=[=:]){pattern}(?=[&#@]|\Z)"
    literals = (repr(password), repr(password.encode(errors="replace"))[1:], json.dumps(password))
    quoted = [html.escape(password), *(each[1:-1] for each in (*literals, json.dumps(password, ensure_ascii=False)))]
    escaped = {*quoted, *map(table_cell, (password, quoted[-1]))} - {password}
    return "|".join([*map(re.escape, sorted(escaped, key=len, reverse=True)), pattern])


def _in_any_encoding(character: str) -> str:
    encoded = "".join(f"%(?:25)*(?i:{byte:02x})" for byte in character.encode(errors="replace"))
    return f"(?:{encoded}|{re.escape(character)}" + (r"|\+|%(?:25)*2[Bb])" if character == " " else ")")


def _map_text(value: Any, change: Callable[[str], object]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [_map_text(member, change) for member in value]
    if isinstance(value, dict):
        return {key: _map_text(member, change) for key, member in value.items()}
    return value
