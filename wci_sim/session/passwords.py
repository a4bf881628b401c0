"""Secrets in steps: `{{password:ID}}` is written in their place, and filled in again when the steps run.

Text that only looks like a placeholder gets a backslash, as in `{{\\password:ID}}`.
"""

import os
import re
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any
from urllib.parse import quote

from wci_sim.errors import UsageError
from wci_sim.masking import Secrets, map_text

_PLACEHOLDER = re.compile(r"\{\{\s*+password\s*+:(.+?)\}\}|\{\{\\(\\*+\s*+password\s*+:)")
_CODE_KEYS = ("evaluate", "init_scripts")
_FILLED_KEYS = ("open", "wait_for", "value", "forge", *_CODE_KEYS)
_LOOKALIKE = re.compile(r"\{\{(\\*+\s*+password\s*+:)")


class Placeholders:
    """A secret keeps the name that it was given by. Any other is named after the node that it was first typed into."""

    def __init__(self, named: Iterable[tuple[str, str]], code: Iterable[str], secrets: Secrets) -> None:
        """One that is only in the user's code is named after its key there, or else `script`."""
        self._secrets = secrets
        self._names: dict[str, str] = {}
        self._taken_names: set[str] = set()
        for name, secret in named:
            self._name(secret, name)
        for source in code:
            self.withhold_code(source)

    def _name(self, secret: str, name: str) -> str:
        """Another secret for the node `pw` is named `pw.2` if it is the session's second, and so on."""
        if secret not in self._names:
            self._names[secret] = f"{name}.{len(self._names) + 1}" if name in self._taken_names else name
            self._taken_names.add(name)
        return f"{{{{password:{self._names[secret]}}}}}"

    def standing_for(self, secret: str) -> str:
        return self._name(secret, "secret")

    def withhold(self, value: Any) -> Any:
        """A step's value or URL, with a placeholder for each secret."""
        return map_text(value, lambda text: self._secrets.replace(_LOOKALIKE.sub(r"{{\\\1", text), self.standing_for))

    def withhold_code(self, source: str) -> str:
        """A word is masked only after some keys, so what was found to be a credential is replaced where it stands."""
        from wci_sim.session.credentials import credentials_in

        source, pieces, done = _LOOKALIKE.sub(r"{{\\\1", source), list[str](), 0
        unnamed = partial(self._name, name="script")
        for start, end, name, secret in credentials_in(source):
            if secret in self._secrets:
                pieces += self._secrets.replace(source[done:start], unnamed), self._name(secret, name)
                done = end
        return "".join(pieces) + self._secrets.replace(source[done:], unnamed)


class GivenPasswords:
    """Those that some steps need, as the user gave them or else from the environment."""

    def __init__(self, steps: Iterable[Mapping[str, Any]], given: Mapping[str, str] | None) -> None:
        names = dict.fromkeys(name for step in steps for name in _names_in(step))
        in_environment = {name: os.environ[_variable_for(name)] for name in names if _variable_for(name) in os.environ}
        self.by_name = in_environment | dict(given or {})
        if missing := [name for name in names if name not in self.by_name]:
            ids, variables = ", ".join(missing), ", ".join(map(_variable_for, missing))
            raise UsageError(f"the steps need a password for {ids}: give it by that id, or set {variables}")
        self.secrets = Secrets()
        for name, password in self.by_name.items():
            if not isinstance(password, str):
                raise UsageError(f"the password for {name} must be a string, not {type(password).__name__}")
            self.secrets.add(password)

    def used_by(self, step: Mapping[str, Any]) -> dict[str, str]:
        return {name: self.by_name[name] for name in _names_in(step)}

    def fill_in(self, step: Mapping[str, Any]) -> dict[str, Any]:
        is_url = "open" in step or step.get("action") == "navigate"

        def meaning(match: re.Match[str]) -> str:
            if match[1] is None:
                return "{{" + match[2]
            password = self.by_name[match[1].strip()]
            if step.keys() & _CODE_KEYS:  # It stands in a string.
                return re.sub(r"""[\\'"`$]""", r"\\\g<0>", password)
            return quote(password, safe="") if is_url else password

        return {
            key: map_text(each, lambda text: _PLACEHOLDER.sub(meaning, text)) if key in _FILLED_KEYS else each
            for key, each in step.items()
        }


def variables_for(steps: Iterable[Mapping[str, Any]]) -> list[str]:
    """Where in the environment these steps look for their passwords."""
    return list(dict.fromkeys(_variable_for(name) for step in steps for name in _names_in(step)))


def _names_in(step: Mapping[str, Any]) -> list[str]:
    found: list[tuple[str, str]] = []
    map_text(list(map(step.get, _FILLED_KEYS)), lambda text: found.extend(_PLACEHOLDER.findall(text)))
    return [name.strip() for name, _ in found if name]


def _variable_for(name: str) -> str:
    return "WCI_SIM_PASSWORD_" + re.sub(r"\W", "_", name).upper()
