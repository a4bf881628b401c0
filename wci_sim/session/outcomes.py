"""What a trace keeps of how a step went, and whether two such outcomes are the same."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import msgspec

from wci_sim.dom import Document
from wci_sim.spec.annotations import AttributeReader
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.results import ActionError, ActionResult, NavigationResult
from wci_sim.spec.wire import WciNodeSpec

Result = ActionResult | NavigationResult | None

GLANCED_NODES = 32

_MONTH = (
    r"\b(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sept?|Oct(?:ober)?"
    r"|Nov|Dec|(?:Sept|Nov|Dec)ember)\b\.?"
)
_WEEKDAY = r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)"
_COLON = r"(?::|%3A)"
_VOLATILE_NAME = r"csrf|xsrf|token|nonce|timestamp|signature|session_?id"
_VOLATILE_KEY = re.compile(_VOLATILE_NAME, re.IGNORECASE)
_VOLATILE_TEXT = re.compile(
    "|".join(
        (
            rf"(?i:{_VOLATILE_NAME})\w{{0,20}}=[^&#\s]*",
            rf"(?:\d{{4}}-\d\d-\d\d[T +]?)?\d\d?{_COLON}\d\d(?:{_COLON}\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?",
            r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}",
            rf"{_WEEKDAY} {_MONTH} +\d\d? \d\d:\d\d:\d\d (?:[A-Z]{{3,4}} )?\d{{4}}",  # as C's ctime writes it
            rf"(?:{_WEEKDAY},? )?(?:\b\d\d? {_MONTH}|{_MONTH} +\d\d?\b)(?:,? \d{{4}})?",
            r"\b\d+ (?:second|minute|hour|day)s? ago",
            r"\b[12]\d{9}(?:\d{3}){0,3}(?:\.\d+)?\b",  # since the Unix epoch
        )
    )
)
_HEX_ID = re.compile(r"(?<![^\W_])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,})(?![^\W_])")
_LONG_WORD = re.compile(r"([\w-]{16,}(?:==?(?!\w))?)", re.ASCII)
_BASE64 = re.compile(r"(?<![\w+/-])(?:[A-Za-z\d+/]{4}){4,}+(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?(?![\w+/-])")
_WORD_OF_A_URL = re.compile(r"(?:^|[+/])[A-Z]?[a-z]{3,}(?:[+/]|$)")
# Such as PAYMENT_FAILED or Error_404.
_NAME = re.compile(r"(?:(?:[A-Z][a-z]++|[A-Z]++|[a-z]++)?\d*+(?:[-_]|$))++")
_CHANGE_OF_KIND = re.compile(r"[a-z](?=[A-Z\d])|[A-Z](?=[A-Z\d])|\d(?=[A-Za-z])")


class Glance(NamedTuple):
    """What a page tells its reader: its title, and its first display and status nodes."""

    title: str
    nodes: list[WciNodeSpec]


def refusal_of(result: Result) -> ActionError | None:
    return result.error if isinstance(result, ActionResult) else None


def glance_at(document: Document) -> Glance:
    index = NodeIndex.of(document)
    nodes = zip(index.ids, index.all_specs(), strict=True)
    shown = ((handle, node) for handle, node in nodes if node.role in ("display", "status"))
    telling = (node for handle, node in shown if _tells(document.attribute_reader(handle)))
    return Glance(document.title, list(islice(telling, GLANCED_NODES)))


def _tells(attr: AttributeReader) -> bool:
    role = attr("data-wci-role")
    return role in ("display", "status") if role else not (attr("data-wci-action") or attr("name") or attr("type"))


def describe(result: Result, glance: Glance | None, origin: str) -> dict[str, Any]:
    """URLs of `origin` lose it, so that a trace fits the same site on another port."""
    outcome: dict[str, Any] = {}
    navigation = result
    if isinstance(result, ActionResult):
        navigation = result.navigation
        if result.error:
            outcome["error"] = result.error.code
        if result.state_change:
            state = outcome["state"] = result.state_change.after
            if isinstance(href := state.get("navigating"), str):
                outcome["state"] = state | {"navigating": within(origin, href)}
        if result.side_effects:
            outcome["sideEffects"] = {effect.node_id: effect.change for effect in result.side_effects}
    if isinstance(navigation, NavigationResult):
        outcome |= {"method": navigation.method, "url": within(origin, navigation.url), "status": navigation.status}
    if glance is not None:
        outcome["title"] = glance.title
        if glance.nodes:
            outcome["nodes"] = {node.id: _said_by(node) for node in glance.nodes}
    return outcome


def _said_by(node: WciNodeSpec) -> dict[str, Any]:
    return {"desc": node.desc, "state": node.state} if node.state else {"desc": node.desc}


def within(origin: str, url: str) -> str:
    path = url.removeprefix(origin)
    return path if path.startswith("/") and not path.startswith("//") else url


def differences(recorded: Any, replayed: Any, path: str = "") -> Iterator[str]:
    """The lines of a diff, which leaves out what differs only by tokens and times."""
    if isinstance(recorded, dict) and isinstance(replayed, dict):
        old, new = ({steady(key): key for key in each} for each in (recorded, replayed))
        for name, key in (new | old).items():
            if not (name in old and name in new and _VOLATILE_KEY.search(key)):
                before, after = recorded.get(old.get(name)), replayed.get(new.get(name))
                yield from differences(before, after, f"{path}.{key}" if path else key)
    elif recorded != replayed and not _is_same(_as_json(recorded), _as_json(replayed)):
        if recorded is not None:
            yield f"- {path}: {_as_json(recorded)}"
        if replayed is not None:
            yield f"+ {path}: {_as_json(replayed)}"


def steady(text: str) -> str:
    """With a star for each part that differs from run to run."""
    text = _BASE64.sub(lambda word: "*" if _is_token(word[0]) else word[0], _HEX_ID.sub("*", text))
    return _VOLATILE_TEXT.sub("*", _LONG_WORD.sub(lambda word: "*" if _is_random(word[0]) else word[0], text))


def _is_same(recorded: str, replayed: str) -> bool:
    """Now and then a token happens to look like a word, so one that stands opposite a token counts as one too."""
    for pattern, is_random in ((_BASE64, _is_token), (_LONG_WORD, _is_random)):
        for old, new in zip(pattern.findall(recorded), pattern.findall(replayed), strict=False):
            if len(old) == len(new) and is_random(old) != is_random(new) and steady(recorded) != steady(replayed):
                replayed = replayed.replace(new, old)
    return steady(recorded) == steady(replayed)


def _is_token(base64: str) -> bool:
    """A path or a query can be made of the same characters."""
    return _is_random(base64) and (base64.endswith("=") or not _WORD_OF_A_URL.search(base64))


def _is_random(word: str) -> bool:
    """A token keeps changing between small letters, capitals and digits, as no name or slug does."""
    is_restless = len(_CHANGE_OF_KIND.findall(word)) * 6 >= len(word)
    return is_restless and word.count("-") * 5 < len(word) and not _NAME.fullmatch(word)


def _as_json(value: Any) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
