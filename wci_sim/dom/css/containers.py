"""`@container`: https://drafts.csswg.org/css-conditional-5/#container-queries

With no layout, every container is as large as the viewport, and is neither scrolled nor stuck.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from wci_sim.dom.css import conditions, media
from wci_sim.dom.css.conditions import Answer, MalformedError, condition
from wci_sim.dom.css.tokens import Token, component_values, function_name, significant, split, word, written

if TYPE_CHECKING:
    from wci_sim.dom.css.matcher import Matcher, Pending
    from wci_sim.dom.element import Element

_INLINE_FEATURES = ("inline-size", "width")
_BLOCK_FEATURES = ("aspect-ratio", "block-size", "height", "orientation")
_WITHOUT_SIZE = ("contents", "inline list-item", "inline-table", "ruby", "table")


class _Query(NamedTuple):
    name: str
    tokens: Sequence[Token]
    types: list[set[str]]
    """The container must have a type from each."""


def holds(prelude: str, element: Element, matcher: Matcher, pending: Pending) -> bool:
    """Whether any of the queries holds for the nearest container that can answer it."""
    for name, tokens, types in _queries(prelude):
        for each in element.flat_ancestors():
            if name and name not in (matcher.specified(each, "container-name", pending) or "").split():
                continue
            own = (matcher.specified(each, "container-type", pending) or "").lower().split() if types else ()
            if not any(wanted.isdisjoint(own) for wanted in types):
                leaf = partial(_answer, each, matcher, pending)
                if not tokens or conditions.holds(partial(condition, leaf=leaf), tokens):
                    return True
                break
    return False


@lru_cache(maxsize=1024)
def _queries(prelude: str) -> list[_Query]:
    queries = []
    for tokens in split(significant(component_values(prelude)), ","):
        is_named = bool(tokens) and word(tokens[0]) not in ("", "and", "none", "not", "or")
        rest = tokens[is_named:]
        if (rest or not is_named) and not conditions.holds(lambda each: condition(each, bool) is not None, rest):
            return []
        queries.append(_Query(tokens[0].value if is_named else "", rest, list(_types_for(rest))))
    return queries


def _types_for(tokens: Sequence[Token]) -> Iterator[set[str]]:
    for token in tokens:
        name = word(token).removeprefix("min-").removeprefix("max-")
        if name in _INLINE_FEATURES + _BLOCK_FEATURES:
            yield {"inline-size", "size"} if name in _INLINE_FEATURES else {"size"}
        elif function_name(token) == "scroll-state":
            yield {"scroll-state"}
        elif token.type == "() block":
            if not _is_known(significant(token.content)):
                yield set()
            yield from _types_for(token.content)


def _is_known(tokens: Sequence[Token]) -> bool:
    """No container can answer a query that has a test which Chromium does not know."""
    names = {word(each).removeprefix("min-").removeprefix("max-") for each in tokens}
    is_condition = bool(tokens) and tokens[-1].type in ("() block", "function") and names <= {"", "and", "not", "or"}
    return is_condition or not names.isdisjoint(_INLINE_FEATURES + _BLOCK_FEATURES)


def _answer(container: Element, matcher: Matcher, pending: Pending, token: Token) -> Answer:
    if function_name(token) in ("scroll-state", "style"):
        leaf = partial(_has_value, container, matcher, pending) if function_name(token) == "style" else _is_at_rest
        try:
            return condition(significant(token.arguments), lambda each: leaf(significant(getattr(each, "content", ()))))
        except MalformedError:
            return leaf(significant(token.arguments))
    screen, style_of = matcher.document.screen, matcher.document.styles.of
    style = style_of(container)
    has_no_box = not style.is_rendered and any(style_of(each).display == "none" for each in container.flat_lineage())
    if has_no_box or style.display == "inline" or style.display.startswith(_WITHOUT_SIZE):
        return None
    features = media.size_features(screen)
    return media.feature(features | {"inline-size": features["width"], "block-size": features["height"]}, screen, token)


def _is_at_rest(tokens: Sequence[Token]) -> Answer:
    return list(map(word, tokens[2:])) == ["none"]


def _has_value(container: Element, matcher: Matcher, pending: Pending, tokens: Sequence[Token]) -> Answer:
    """Chromium answers only for custom properties."""
    if not tokens or not word(tokens[0]).startswith("--") or tokens[1:2] not in ([], [":"]):
        return None
    name = tokens[0].value
    actual, registration = matcher.specified(container, name, pending), matcher.registration(name)
    initial = registration and registration.initial
    if len(tokens) == 1:
        return actual is not None and not (registration and registration.syntax and actual == initial)
    wanted = matcher.substitute(container, " ".join(written([each]) for each in tokens[2:]), pending)
    return _spelling(actual) == _spelling(initial if wanted == "initial" else wanted)


def _spelling(value: str | None) -> list[str] | None:
    return None if value is None else [written([each]) for each in significant(component_values(value))]
