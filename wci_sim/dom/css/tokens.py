"""Short pieces of CSS as tinycss2 reads them, which is imported only when a piece is more than a keyword."""

import re
from collections.abc import Sequence
from typing import Any, TypeAlias

from wci_sim import limits

Token: TypeAlias = Any

_HUGE_NUMBER = re.compile("[0-9]{300}").search


def component_values(text: str) -> list[Token]:
    """Text with too many brackets to be walked by recursion, or too long a number, reads as nonsense."""
    from tinycss2 import parse_component_value_list

    is_rough = sum(map(text.count, "([{")) > limits.CSS_BRACKETS or _HUGE_NUMBER(text)
    return list(parse_component_value_list("!" if is_rough else text, skip_comments=True))


def written(tokens: Sequence[Token]) -> str:
    from tinycss2 import serialize

    return str(serialize(tokens)).strip()


def significant(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if token.type != "whitespace"]


def word(token: Token) -> str:
    """In lower case. Empty for any other kind of token."""
    return token.lower_value if token.type == "ident" else ""


def function_name(token: Token) -> str:
    """Likewise."""
    return token.lower_name if token.type == "function" else ""


def split(tokens: Sequence[Token], mark: str) -> list[list[Token]]:
    pieces: list[list[Token]] = [[]]
    for token in tokens:
        if token == mark:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return pieces
