"""Reading `data-wci-*` attributes. It never fails: a bad value is repaired."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import Any

import msgspec

from wci_sim import limits
from wci_sim.dom import PASSWORD_MASK, Document, ElementKey, Reader, Search
from wci_sim.dom.forms.input_types import declares_secret
from wci_sim.dom.syntax.numbers import js_number
from wci_sim.spec.wire import DEFAULT_PRIORITY, PERSON_VERBS, ROLES, VERBS, Role, State, Verb, WciNodeSpec

AttributeReader = Callable[[str], str | None]

DESC_LENGTH = 120

_ROLES: dict[str | None, Role] = {role: role for role in ROLES}
_VERBS: dict[str, dict[str | None, Verb]] = {
    "bridge": {verb: verb for verb in VERBS},
    "person": {verb: verb for verb in PERSON_VERBS},
}
_PRIORITIES = {None: DEFAULT_PRIORITY, "1": 1, "2": 2, "3": 3, "4": 4, "5": 5}
_UNUSUAL = [f"data-wci-{name}" for name in ("precondition", "required", "options", "emit", "hidden")]
_WITH_UNUSUAL = Search(",".join(f"[{name}]" for name in _UNUSUAL))
_FEW = 24
_LEADING_INTEGER = re.compile(r"\s*([+-]?)0*([0-9]{1,2})")
# What JavaScript's `trim` removes.
_SPACES = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))


def read_specs(
    document: Document, keys: Sequence[ElementKey], ids: Iterable[str], *, are_in_page: bool = False
) -> list[WciNodeSpec]:
    """Nodes without a state share one empty dict."""
    no_state: State = {}
    verbs, nodes = _VERBS[document.acts_as], document.readers(keys)
    # One expression, with the usual cases inline, since it runs for every node of every page.
    specs = [
        WciNodeSpec(
            node_id,
            _ROLES.get(node.attr("data-wci-role"), "display"),
            desc if (desc := node.attr("data-wci-desc")) is not None else _text_of(document, key),
            verbs.get(node.attr("data-wci-action")),
            read_state(node.attr) if node.attr("data-wci-state") else no_state,
            scope=node.attr("data-wci-scope") or None,
            priority=_PRIORITIES.get(priority := node.attr("data-wci-priority")) or read_priority(priority or ""),
        )
        for node_id, key, node in zip(ids, keys, nodes, strict=True)
    ]
    # Most nodes have none of the other annotations, and for many nodes one search is quicker than asking each.
    if len(keys) > _FEW and are_in_page:
        unusual = set(_WITH_UNUSUAL.flat_keys(document))
        to_read: Iterable[tuple[WciNodeSpec, Reader]] = compress(
            zip(specs, nodes, strict=True), map(unusual.__contains__, keys)
        )
    else:
        to_read = zip(specs, nodes, strict=True)
    for spec, node in to_read:
        _read_unusual(spec, node.attr)
    return specs


def read_for_ranking(document: Document, keys: Sequence[ElementKey]) -> list[WciNodeSpec]:
    """Nodes with nothing but their role, their priority and whether they are hidden."""
    kinds = [
        (node.attr("data-wci-role"), node.attr("data-wci-priority"), node.attr("data-wci-hidden"))
        for node in document.readers(keys)
    ]
    specs = {
        (role, priority, hidden): WciNodeSpec(
            "", _ROLES.get(role, "display"), "", priority=read_priority(priority or ""), hidden=read_flag(hidden)
        )
        for role, priority, hidden in set(kinds)
    }
    return list(map(specs.__getitem__, kinds))


def _read_unusual(spec: WciNodeSpec, attr: AttributeReader) -> None:
    spec.precondition = attr("data-wci-precondition") or None
    spec.required = (flag := attr("data-wci-required")) is not None and read_flag(flag)
    spec.options = read_options(options) if (options := attr("data-wci-options")) else None
    spec.emits = attr("data-wci-emit") or None
    spec.hidden = (flag := attr("data-wci-hidden")) is not None and read_flag(flag)


def read_state(attr: AttributeReader) -> State:
    state = read_json(text) if (text := attr("data-wci-state")) else None
    if type(state) is not dict:
        return {}
    if "value" in state and state["value"] and declares_secret(attr):
        state["value"] = PASSWORD_MASK
    return state


def read_flag(text: str | None) -> bool:
    return text is not None and text.lower() in ("", "true")


def read_options(text: str) -> list[str]:
    members = read_json(text)
    if isinstance(members, list):
        return [member if type(member) is str else _js_string(member) for member in members]
    return [option for part in text.split(",") if (option := part.strip(_SPACES))]


def read_priority(text: str) -> int:
    match = _LEADING_INTEGER.match(text)
    return DEFAULT_PRIORITY if match is None else min(max(int(match[1] + match[2]), 1), 5)


def read_json(text: str) -> Any:
    """The value as JavaScript would read it, or None if the text is not JSON or is nested past the limit."""
    try:
        value = _DECODER.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return None
    return None if len(text) > 2 * limits.JSON_DEPTH and json_depth(value) > limits.JSON_DEPTH else value


def json_depth(value: Any) -> int:
    depth, level = 0, [value]
    while containers := [each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)]:
        depth, level = depth + 1, [member for container in containers for member in container]
    return depth


def _text_of(document: Document, key: ElementKey) -> str:
    # Masked first, as a secret that has been cut is not recognised.
    return document.secrets.mask(document.element_for(key).text_content.strip(_SPACES))[:DESC_LENGTH]


def _js_float(text: str) -> float | None:
    """JavaScript has one number type: `1.0` is written back as `1`, and an overflow as `null`."""
    number = float(text)
    if not math.isfinite(number):
        return None
    return int(number) if number.is_integer() and abs(number) < 1e21 else number


def _js_string(value: Any) -> str:
    match value:
        case str():
            return value
        case None | bool():
            return msgspec.json.encode(value).decode()
        case list():
            return ",".join("" if member is None else _js_string(member) for member in value)
        case dict():
            return "[object Object]"
    return js_number(value)


_DECODER = msgspec.json.Decoder(float_hook=_js_float)
