"""Outcomes as traces of format 1 hold them, and the looser way in which those were compared."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from wci_sim.dom import Document
from wci_sim.masking import PASSWORD_MASK
from wci_sim.session.outcomes import as_json
from wci_sim.session.varying import BASE64, HEX_ID, LONG_WORD, MONTH, WEEKDAY, is_random_base64, is_random_word
from wci_sim.spec.annotations import AttributeReader
from wci_sim.spec.index import NodeIndex

_RECORDED_NODES = 32

_COLON = r"(?::|%3A)"
_VOLATILE_NAME = r"csrf|xsrf|token|nonce|timestamp|signature|session_?id"
_VOLATILE_KEY = re.compile(_VOLATILE_NAME, re.IGNORECASE)
_VOLATILE_TEXT = re.compile(
    "|".join(
        (
            rf"(?i:{_VOLATILE_NAME})\w{{0,20}}=[^&#\s]*",
            rf"(?:\d{{4}}-\d\d-\d\d[T +]?)?\d\d?{_COLON}\d\d(?:{_COLON}\d\d(?:[.,]\d+)?)?(?: ?[AaPp][Mm])?",
            r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}",
            rf"{WEEKDAY} {MONTH} +\d\d? \d\d:\d\d:\d\d (?:[A-Z]{{3,4}} )?\d{{4}}",  # as C's ctime writes it
            rf"(?:{WEEKDAY},? )?(?:\b\d\d? {MONTH}|{MONTH} +\d\d?\b)(?:,? \d{{4}})?",
            r"\b\d+ (?:second|minute|hour|day)s? ago",
            r"\b[12]\d{9}(?:\d{3}){0,3}(?:\.\d+)?\b",  # since the Unix epoch
        )
    )
)


def page_summary(document: Document) -> dict[str, Any]:
    """What followed a navigation or a wait: the title, and the first display and status nodes."""
    index = NodeIndex.of(document)
    nodes = zip(index.ids, index.all_specs(), strict=True)
    shown = ((key, node) for key, node in nodes if node.role in ("display", "status"))
    telling = (node for key, node in shown if _tells(document.reader(key).attr))
    said = {
        node.id: {"desc": node.desc, "state": node.state} if node.state else {"desc": node.desc}
        for node in islice(telling, _RECORDED_NODES)
    }
    return {"title": document.title, "nodes": said} if said else {"title": document.title}


@contextmanager
def its_ids() -> Iterator[None]:
    """Meanwhile, the annotator gives the ids that such a trace holds."""
    from wci_sim.annotator.contexts_of_format_1 import ContextsOfFormat1
    from wci_sim.annotator.drafter import CONTEXTS

    token = CONTEXTS.set(ContextsOfFormat1)
    try:
        yield
    finally:
        CONTEXTS.reset(token)


def _tells(attr: AttributeReader) -> bool:
    role = attr("data-wci-role")
    return role in ("display", "status") if role else not (attr("data-wci-action") or attr("name") or attr("type"))


def differences(recorded: Any, replayed: Any, path: str = "") -> Iterator[str]:
    """The lines of a diff, which leaves out what differs only by tokens and times."""
    if isinstance(recorded, dict) and isinstance(replayed, dict):
        old, new = ({steady(key): key for key in each} for each in (recorded, replayed))
        for name, key in (new | old).items():
            if not (name in old and name in new and _VOLATILE_KEY.search(key)):
                before, after = recorded.get(old.get(name)), replayed.get(new.get(name))
                yield from differences(before, after, f"{path}.{key}" if path else key)
    # Card numbers and one-time codes were not masked then.
    elif replayed not in (recorded, PASSWORD_MASK) and not _is_same(as_json(recorded), as_json(replayed)):
        if recorded is not None:
            yield f"- {path}: {as_json(recorded)}"
        if replayed is not None:
            yield f"+ {path}: {as_json(replayed)}"


def steady(text: str) -> str:
    """With a star for each part that differs from run to run."""
    text = text.replace(" …", "…")
    text = BASE64.sub(lambda word: "*" if is_random_base64(word[0]) else word[0], HEX_ID.sub("*", text))
    return _VOLATILE_TEXT.sub("*", LONG_WORD.sub(lambda word: "*" if is_random_word(word[0]) else word[0], text))


def _is_same(recorded: str, replayed: str) -> bool:
    """Now and then a token happens to look like a word, so one that stands opposite a token counts as one too."""
    for pattern, is_random in ((BASE64, is_random_base64), (LONG_WORD, is_random_word)):
        for old, new in zip(pattern.findall(recorded), pattern.findall(replayed), strict=False):
            if len(old) == len(new) and is_random(old) != is_random(new) and steady(recorded) != steady(replayed):
                replayed = replayed.replace(new, old)
    return steady(recorded) == steady(replayed)
