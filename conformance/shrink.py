"""Cuts a case down to the steps and markup that a disagreement needs."""

import re
from collections.abc import Callable
from typing import Any

from conformance.cases import Case

TOKEN = re.compile(r"<[^>]*>|[^<]+|<")
ATTRIBUTE = re.compile(r""" [\w-]+(?:=(?:"[^"]*"|'[^']*'|[^\s>]*))?(?=[^<>]*>)""")


def shrink(case: Case, still_fails: Callable[[Case], bool]) -> Case:
    def reduce(key: str, parts: list[Any], join: Callable[[list[Any]], Any]) -> Case:
        return {**case, key: join(fewest(parts, lambda kept: still_fails({**case, key: join(kept)})))}

    case = reduce("steps", case["steps"], list)
    case = reduce("cancel", case.get("cancel", []), list)
    case = reduce("html", TOKEN.findall(case["html"]), "".join)
    for attribute in reversed(list(ATTRIBUTE.finditer(case["html"]))):
        smaller = {**case, "html": case["html"][: attribute.start()] + case["html"][attribute.end() :]}
        if still_fails(smaller):
            case = smaller
    case = reduce("html", TOKEN.findall(case["html"]), "".join)
    plain = {key: value for key, value in case.items() if key != "charset"}
    if plain != case and still_fails(plain):
        case = plain
    return {key: value for key, value in case.items() if key != "cancel" or value}


def fewest(parts: list[Any], enough: Callable[[list[Any]], bool]) -> list[Any]:
    """Drop runs of parts from the end backwards, in halves, then quarters, and so on down to single parts."""
    size = len(parts)
    while size:
        for end in range(len(parts), 0, -size):
            kept = parts[: max(end - size, 0)] + parts[end:]
            if enough(kept):
                parts = kept
        size = min(size // 2, len(parts))
    return parts
