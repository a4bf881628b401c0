"""Holding what happens against what was recorded. All counts, but for what varies by itself or the user names."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice
from typing import Any
from urllib.parse import unquote_plus

from wci_sim.errors import UsageError
from wci_sim.masking import map_text
from wci_sim.session import varying
from wci_sim.session.outcomes import as_json
from wci_sim.session.varying import BASE64, HEX_ID, LONG_WORD, MOMENT
from wci_sim.wording import counted

Ignored = Iterable[str | re.Pattern[str]] | str | re.Pattern[str]

_SHOWN_LINES = 12
_SHOWN_WIDTH = 200
# Aligning more lines than this could take long, and would show no more.
_ALIGNED_LINES = 1000
_ID_KINDS: tuple[tuple[re.Pattern[str], Callable[[str], bool]], ...] = (
    (HEX_ID, lambda word: not word.isdigit()),
    (BASE64, varying.is_random_base64),
    (LONG_WORD, varying.is_random_word),
)
# An IBAN or a tracking number is a fact. Random ids without small letters are UUIDs, Base32 or ULIDs.
_CODE = re.compile(r"(?![A-Z2-7]+=*$|0[0-9A-HJKMNP-TV-Z]{25}$|.{8}(?:-.{4}){3}-.{12}$)[A-Z\d_-]+")


class Comparison:
    """One for a whole replay, since a random id must stand for the same recorded one throughout."""

    def __init__(self, outcomes: Iterable[Mapping[str, Any]], *ignored: Ignored) -> None:
        self._outcomes = outcomes
        lists = ([each] if isinstance(each, str | re.Pattern) else each for each in ignored)
        self._ignored = [_compiled(pattern) for patterns in lists for pattern in patterns]
        self._start = time.time()
        self._present_then: set[str] = set()
        self._typed_days: set[tuple[int, int]] = set()
        self._new_ids: dict[str, str] = {}
        self._taken_ids: set[str] = set()

    def follow(self, step: Mapping[str, Any]) -> dict[str, Any]:
        """The step with this run's ids for the recorded ones. What it brings to the page itself must not vary."""

        def translate(text: str) -> str:
            self._typed_days.update(*map(varying.days_meant, MOMENT.findall(text)))
            for pattern, _ in _ID_KINDS:
                text = pattern.sub(lambda word: self._new_ids.setdefault(word[0], word[0]), text)
            return text

        is_upload = step.get("action") == "upload"
        return {key: each if key == "value" and is_upload else map_text(each, translate) for key, each in step.items()}

    def differences(self, recorded: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
        """The lines of a diff of two outcomes."""
        self._present_then.update(_as_lines("now", recorded.get("now")))
        for key in dict.fromkeys([*now, *recorded]):
            old, new = recorded.get(key), now.get(key)
            if key == "page" and old and new:
                yield from self.differences(old, new)
            elif old != new and key not in ("now", "number", "page"):
                yield from self._line_differences(key, self._kept(key, old), self._kept(key, new))

    def _kept(self, key: str, value: Any) -> list[str]:
        lines = _as_lines(key, value)
        for pattern in () if key in ("error", "raised", "method", "status") else self._ignored:
            lines = [pattern.sub("…", line) for line in lines if not pattern.fullmatch(line)]
        return lines

    def _line_differences(self, key: str, old: list[str], new: list[str]) -> Iterator[str]:
        start = next((at for at, pair in enumerate(zip(old, new, strict=False)) if not self._is_same(*pair)), None)
        start = min(len(old), len(new)) if start is None else start
        if start == len(old) == len(new):
            return
        old, new = old[start:][:_ALIGNED_LINES], new[start:][:_ALIGNED_LINES]
        lines = list(self._aligned_differences(old, new))
        yield from (f"{sign} {key}: {line}" for sign, line in islice(lines, _SHOWN_LINES))
        if len(lines) > _SHOWN_LINES:
            yield f"  and {counted(len(lines) - _SHOWN_LINES, 'more line')} of {key}"

    def _aligned_differences(self, old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
        matcher = SequenceMatcher(None, list(map(_skeleton, old)), list(map(_skeleton, new)))
        for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
            before, after = old[old_start:old_end], new[new_start:new_end]
            for one, other in zip(before, after, strict=False):
                if not self._is_same(one, other):
                    yield from (("-", _excerpt(one, other)), ("+", _excerpt(other, one)))
            yield from (("-", _excerpt(line)) for line in before[len(after) :])
            yield from (("+", _excerpt(line)) for line in after[len(before) :])

    def _is_same(self, old: str, new: str) -> bool:
        if old == new:
            return True
        present = set(varying.present_times(new, self._start, time.time()))
        return self._has_same_parts(old, new, 0, present)

    def _has_same_parts(self, old: str, new: str, level: int, present: set[str]) -> bool:
        """Both are cut at each kind of id in turn, and at last at their dates and times."""
        if old == new or level > len(_ID_KINDS):
            return old == new
        pattern, is_random = _ID_KINDS[level] if level < len(_ID_KINDS) else (MOMENT, None)
        old_parts, new_parts = pattern.split(old), pattern.split(new)
        if len(old_parts) != len(new_parts):
            old_parts, new_parts = [old], [new]

        def has_varied(one: str, other: str) -> bool:
            if is_random is None:
                was_typed = not self._typed_days.isdisjoint(varying.days_meant(one))
                return one in self._present_then and other in present and not was_typed
            # Now and then a token happens to look like a word, so it is enough if one of the two does not.
            return len(one) == len(other) and (is_random(one) or is_random(other)) and self._is_fresh(one, other)

        return all(
            (at % 2 and one != other and has_varied(one, other)) or self._has_same_parts(one, other, level + 1, present)
            for at, (one, other) in enumerate(zip(old_parts, new_parts, strict=True))
        )

    def _is_fresh(self, old: str, new: str) -> bool:
        is_new = old not in self._new_ids and new not in self._taken_ids and new not in self._recorded_ids
        if is_new and not (_CODE.fullmatch(old) and _CODE.fullmatch(new)):
            self._new_ids[old] = new
            self._taken_ids.add(new)
        return self._new_ids.get(old) == new

    @cached_property
    def _recorded_ids(self) -> set[str]:
        lines: set[str] = set()
        map_text(list(self._outcomes), lines.add)
        return {word for pattern, _ in _ID_KINDS for line in lines for word in pattern.findall(line)}


def present_times_in(outcome: Mapping[str, Any], since: float, until: float) -> Iterator[str]:
    """What an outcome says that was the present time, which a trace notes for replay."""
    for key, value in outcome.items():
        if key == "page":
            yield from present_times_in(value, since, until)
        else:
            for line in _as_lines(key, value):
                yield from varying.present_times(line, since, until)


def _as_lines(key: str, value: Any) -> list[str]:
    if key == "sideEffects" and isinstance(value, dict):
        return [f"{name}: {as_json(state)}" for name, state in value.items()]
    members = value if isinstance(value, list) else [] if value is None else [value]
    lines = [member if isinstance(member, str) else as_json(member) for member in members]
    return list(map(unquote_plus, lines)) if key in ("url", "requests") else lines


def _compiled(pattern: str | re.Pattern[str]) -> re.Pattern[str]:
    try:
        compiled = re.compile(pattern)
    except (re.error, TypeError) as error:
        raise UsageError(f"{pattern!r} cannot be ignored, as it is no regular expression: {error}") from None
    if compiled.search(""):
        raise UsageError(f"{compiled.pattern!r} cannot be ignored, as it matches everywhere: name the text that varies")
    return compiled


def _skeleton(line: str) -> str:
    return MOMENT.sub("", LONG_WORD.sub("", line))


def _excerpt(line: str, other: str = "") -> str:
    """Of a long line, the part around where it first differs from the other."""
    if len(line) <= _SHOWN_WIDTH:
        return line
    common = next((at for at, pair in enumerate(zip(line, other, strict=False)) if pair[0] != pair[1]), len(other))
    start = max(0, min(common, len(line)) - _SHOWN_WIDTH // 4)
    return "…" * bool(start) + line[start : start + _SHOWN_WIDTH] + "…" * (start + _SHOWN_WIDTH < len(line))
