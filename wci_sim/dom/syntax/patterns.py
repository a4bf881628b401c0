"""The `pattern` attribute: https://html.spec.whatwg.org/#the-pattern-attribute

regress cannot be interrupted, so a match runs here only if it is sure to be short, and otherwise in a child process.
"""

import os
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from wci_sim import limits
from wci_sim.dom import charsets
from wci_sim.dom.syntax.pattern_worker import compile_pattern

if TYPE_CHECKING:
    from wci_sim.dom.syntax.pattern_process import PatternProcess

_SAFE_STEPS = 10_000_000
_QUICK_SECONDS = 0.05
_SAFE_PATTERN_LENGTH = 300
# A repeated group can backtrack exponentially, as can a class that holds strings: \q{…} and the emoji properties.
# A large count takes its time even on something empty, such as \b.
_UNBOUNDED = re.compile(r"\)[*+{]|[{,][0-9]{4}|\\q|Emoji")
_ESCAPE = re.compile(r"\\[^q]", re.DOTALL)
_REPEAT = re.compile(r"[*+]|\{[0-9]*,")


class PatternTime:
    """How long one match on a page may take. A slow one shortens that, so that the limits do not add up."""

    def __init__(self) -> None:
        self.seconds = limits.PATTERN_SECONDS


def pattern_mismatch(pattern: str, value: str, time: PatternTime | None = None) -> bool:
    """Whether `value` fails `pattern`. As in Chromium, a match that takes too long is a mismatch."""
    if not (pattern.isascii() and value.isascii()):
        pattern, value = (charsets.encode(text, "UTF-8").decode() for text in (pattern, value))  # lone surrogates
    if len(value) > _longest_safe_value(pattern):
        return _mismatch_in_child(pattern, value, time or PatternTime())
    regex = compile_pattern(pattern)
    return regex is not None and regex.find(value) is None


@lru_cache(maxsize=256)
def _longest_safe_value(pattern: str) -> float:
    """Each repeat multiplies the ways to match by at most the value's length, and each other choice by two."""
    syntax = _ESCAPE.sub("x", pattern)
    if len(pattern) > _SAFE_PATTERN_LENGTH or _UNBOUNDED.search(syntax):
        return -1
    steps_per_length = (len(pattern) + 1) * 2 ** (syntax.count("?") + syntax.count("|"))
    return float((_SAFE_STEPS / steps_per_length) ** (1 / (len(_REPEAT.findall(syntax)) + 1))) - 1


def _mismatch_in_child(pattern: str, value: str, time: PatternTime) -> bool:
    answer = _remembered(pattern, value)
    if not answer and time.seconds > _QUICK_SECONDS:
        mismatch, seconds = _child_of(os.getpid()).mismatch(pattern, value, time.seconds)
        answer.append(mismatch)
        if seconds > _QUICK_SECONDS:
            time.seconds -= min(seconds, time.seconds) / 2
    return answer[0] if answer else True


@lru_cache(maxsize=256)
def _remembered(pattern: str, value: str) -> list[bool]:
    """Holds the answer once there is one: validity is read often, and a runaway match should be waited for once."""
    return []


@cache
def _child_of(pid: int) -> "PatternProcess":
    """One for each process, so that a fork does not share its parent's pipes."""
    from wci_sim.dom.syntax.pattern_process import PatternProcess

    return PatternProcess()
