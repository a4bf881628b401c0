"""The text of the three files. What a site should restrict is its owner's choice, so those lines are only suggested."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from wci_sim.context.directive_values import read_scopes
from wci_sim.context.rules import DEFAULT_ACTION_RATE, DEFAULT_DISTIL_RATE, EVERY_SCOPE
from wci_sim.distiller.escaping import one_line, prose, table_cell
from wci_sim.scaffold.survey import Scope, Survey
from wci_sim.spec.wire import WCI_VERSION
from wci_sim.wording import listed

_SUGGESTED = {
    "Deny-Scope": re.compile("admin|danger|staff", re.I),
    "Auth-Required": re.compile("account|profile|settings|billing|orders", re.I),
    "Require-Human-Confirmation": re.compile("checkout|pay|purchase|delet|transfer", re.I),
}


def draft_files(survey: Survey) -> dict[str, str]:
    """By file name."""
    name = _line(survey.name) or "This site"
    purpose = _line(survey.purpose) or f"What agents can do on {name}"
    return {
        "wci.txt": "\n".join(_directives(survey, name, purpose)) + "\n",
        "wci.json": json.dumps(_manifest(survey, name, purpose), indent=2, ensure_ascii=False) + "\n",
        "wci.md": "\n".join(_narrative(survey, name, purpose)) + "\n",
    }


def _directives(survey: Survey, name: str, purpose: str) -> Iterator[str]:
    names = list(filter(_can_be_listed, survey.scopes))
    yield from (f"WCI-Version: {WCI_VERSION}", f"Site-Name: {name}", f"Site-Purpose: {purpose}", "# Contact:", "")
    yield f"# The site's scopes: {', '.join(names) or 'none so far'}"
    yield "# Nothing is restricted until you take the # off a line."
    for key, pattern in _SUGGESTED.items():
        yield f"# {key}: {', '.join(filter(pattern.search, names))}".rstrip()
    yield from (
        "",
        f"Rate-Limit-Actions: {DEFAULT_ACTION_RATE.count}",
        f"Rate-Limit-Distil: {DEFAULT_DISTIL_RATE.count}",
    )


def _manifest(survey: Survey, name: str, purpose: str) -> dict[str, object]:
    site = {"name": name, "base_url": survey.origin, "purpose": purpose}
    return {
        "wci_version": WCI_VERSION,
        "site": site | ({"language": _line(survey.language)} if survey.language else {}),
        "capabilities": {"wci_supported": True},
        "scopes": [_entry(name, scope) for name, scope in survey.scopes.items()],
        "task_flows": [],
    }


def _entry(name: str, scope: Scope) -> dict[str, object]:
    place = {"url_pattern": scope.paths[0]} if len(set(scope.paths)) == 1 else {}
    return {"id": _line(name), "desc": _line(scope.desc or name), **place, "key_actions": scope.key_actions}


def _narrative(survey: Survey, name: str, purpose: str) -> Iterator[str]:
    yield from (f"# {prose(name)}", "", prose(purpose))
    if survey.scopes:
        yield from ("", "| Scope | What it is | Where |", "|---|---|---|")
    for scope_name, scope in survey.scopes.items():
        where = listed(scope.paths, 3)
        yield f"| {' | '.join(prose(table_cell(_line(text))) for text in (scope_name, scope.desc, where))} |"


def _line(text: str) -> str:
    """Without what would end the line, start a comment, or read as a broken encoding."""
    return " ".join(word for word in one_line(text).replace("\ufffd", "?").split() if word.strip("#"))


def _can_be_listed(name: str) -> bool:
    with suppress(ValueError):
        return name != EVERY_SCOPE and read_scopes(name) == [name]
    return False
