"""A style sheet cut into its rules: https://drafts.csswg.org/css-syntax-3/#parsing

A rule keeps its text, since few are ever read. Tokenizing a whole sheet with tinycss2 takes far longer; the tests check
that the two agree.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from wci_sim import limits
from wci_sim.dom.text import ASCII_WHITESPACE, ascii_lower
from wci_sim.errors import LimitError

_COMMENT = r"/\*.*?(?:\*/|\Z)"
_STRING = r""" "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.)*+'? """
_URL = r"""(?<=(?<![\w-])[uU][rR][lL])\((?!\s*+["'])(?:[^)\\]|\\.)*+\)?"""
_OPAQUE = rf"""{_COMMENT} | {_STRING} | {_URL} | \\.? | / | \([^][(){{}}"'/\\]*+\) | \[[^][(){{}}"'/\\]*+\]"""
# Each takes the text up to the next mark that matters, and that mark.
_TO_MARK = re.compile(rf"""(?:[^][(){{}};"'/\\]++ | {_OPAQUE})*+ (.|\Z)""", re.DOTALL | re.VERBOSE).match
_TO_BRACKET = re.compile(rf"""(?:[^][(){{}}"'/\\]++ | {_OPAQUE})*+ (.|\Z)""", re.DOTALL | re.VERBOSE).match
_FLAT = r"""(?:[^][(){}"'/\\@%s]++ | \((?:[^][(){}"'/\\]++|\([^][(){}"'/\\]*+\))*+\) | \[[\w=^$*-]*+\] | /(?!\*)
    | \\. | "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+')*+"""
_FLAT_RULE = re.compile(rf"[\ \t\r\n]*+(?=[.\#a-z\[:*])({_FLAT % ';'})\{{({_FLAT % ''})\}}", re.VERBOSE).match
"""Takes a style rule that holds no comment, block or odd bracket, as nearly all are."""
_HEAD = re.compile(
    rf"(?:[{ASCII_WHITESPACE}]++|{_COMMENT}|<!--|-->)*+(?:@([\w-]++)|(--[^\s:]*+\s*+:))?", re.DOTALL
).match
_IS_PLAIN = re.compile(
    r"""(?:[^[({"'/\\]++ | /(?!\*) | \((?:[^[(){"'/\\;]++|\([^[(){"'/\\;]*+\))*+\)
    | "[^"\\;\n]*+" | '[^'\\;\n]*+')*+""",
    re.VERBOSE,
).fullmatch
"""Whether each semicolon ends a declaration."""
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Rule(NamedTuple):
    keyword: str
    """Such as `media`; empty for a style rule."""
    prelude: str
    """The selectors, or what follows the keyword."""
    content: tuple[Rule | str, ...] | None
    """The rules and the runs of declarations in its block, in order. None if it has no block."""


class Sheet:
    """It never changes, so every page and session that has the same text shares one."""

    def __init__(self, source: str | tuple[Rule, ...]) -> None:
        """Raises `LimitError` for a text that is too long. One that is too deep raises it when it is cut."""
        if isinstance(source, str) and len(source) > limits.SHEET_CHARACTERS:
            raise LimitError(f"the style sheet is longer than {limits.SHEET_CHARACTERS:,} characters")
        if isinstance(source, str) and source.count("{") > limits.SHEET_RULES:
            raise LimitError(f"the style sheet has more than {limits.SHEET_RULES:,} rules")
        self._source = source
        self.indexes: dict[object, Any] = {}
        """What the cascade has made of it."""

    def rules(self) -> Iterator[Rule]:
        if not isinstance(self._source, str):
            return iter(self._source)
        return (item for item in _Cutter(self._source).content(0) if isinstance(item, Rule))


sheet_of = lru_cache(maxsize=limits.KEPT_SHEETS)(Sheet)


def without_comments(names: str) -> str:
    """For text that holds no strings."""
    return re.sub(_COMMENT, "", names, flags=re.DOTALL)


def cut_declarations(text: str) -> Iterator[str]:
    """The text between the semicolons of a run of declarations."""
    return iter(text.split(";")) if _IS_PLAIN(text) else _Cutter(text).declarations()


class _Cutter:
    def __init__(self, text: str) -> None:
        self._text, self._position = text, 0

    def content(self, depth: int) -> Iterator[Rule | str]:
        """Read to the end of the block, or of the sheet."""
        if depth > limits.SHEET_DEPTH:
            raise LimitError(f"the style sheet's rules nest more than {limits.SHEET_DEPTH} deep")
        text = self._text
        run = self._position
        while True:
            while run == self._position and (flat := _FLAT_RULE(text, run, run + limits.SELECTOR_CHARACTERS)):
                run = self._position = flat.end()
                yield Rule("", flat[1].rstrip(ASCII_WHITESPACE), (flat[2],))
            start, head = self._position, _matched(_HEAD(text, self._position))
            keyword = ascii_lower(head[1] or "")
            self._position = begin = head.end(1) if keyword else head.start(2) if head[2] else head.end()
            # At the top, only an at-rule ends at a semicolon. A custom property's value may hold a block.
            mark = self._advance(("{;" if keyword else "{") if not depth else ";}" if head[2] else "{;}")
            end = self._position - len(mark)
            if mark == "{" or keyword:
                if not keyword and end - begin > limits.SELECTOR_CHARACTERS:
                    raise LimitError(f"a selector is longer than {limits.SELECTOR_CHARACTERS:,} characters")
                if text[run:start].strip():
                    yield text[run:start]
                block = self._block(depth + 1) if mark == "{" else None
                yield Rule(keyword, text[begin:end].strip(ASCII_WHITESPACE), block)
                run = self._position
            if mark in ("}", ""):
                if text[run:end].strip():
                    yield text[run:end]
                return

    def declarations(self) -> Iterator[str]:
        while (start := self._position) < len(self._text):
            mark = self._advance(";")
            yield self._text[start : self._position - len(mark)]

    def _block(self, depth: int) -> tuple[Rule | str, ...]:
        found = _matched(_TO_BRACKET(self._text, self._position))
        if found[1] == "}" and "@" not in found[0]:  # Nothing but declarations.
            self._position = found.end()
            return (found[0][:-1],)
        return tuple(self.content(depth))

    def _advance(self, stops: str) -> str:
        """Move past the first of these marks that is outside all brackets, and give it. At the end, give nothing."""
        awaited: list[str] = []
        while True:
            found = _matched(_TO_MARK(self._text, self._position))
            mark, self._position = found[1], found.end()
            if not mark or (mark in stops and not awaited):
                return mark
            if mark in _CLOSERS:
                awaited.append(_CLOSERS[mark])
            elif awaited and mark == awaited[-1]:
                awaited.pop()


def _matched(found: re.Match[str] | None) -> re.Match[str]:
    assert found is not None  # Each of the patterns matches anywhere.
    return found
