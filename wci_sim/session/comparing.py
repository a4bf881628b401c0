"""Holding what happens against what was recorded. All counts, but for what varies by itself or the user names."""

import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice
from typing import Any
from urllib.parse import unquote

from wci_sim.errors import UsageError
from wci_sim.masking import map_text
from wci_sim.session import fresh_ids
from wci_sim.session.checksums import checksums_in
from wci_sim.session.fresh_ids import BASE64, CSRF_FIELD, HEX_ID, LONG_WORD, PARTLY_HIDDEN, SIGNED
from wci_sim.session.outcomes import as_json
from wci_sim.session.present_time import MOMENT, days_meant, present_times
from wci_sim.wording import counted

Ignored = Iterable[str | re.Pattern[str]] | str | re.Pattern[str]
IdKind = tuple[re.Pattern[str], Callable[[str, str], bool]]
"""What finds such ids, and whether a recorded one may have become another."""

_SHOWN_LINES = 12
_SHOWN_WIDTH = 200
# Aligning more lines than this could take long, and would show no more.
_ALIGNED_LINES = 1000
_NOT_COMPARED = ("format", "limits", "now", "number", "page", "target")
# Decoding `&`, `#` or `%` would make a value that holds one look like the end of it.
_ESCAPES = re.compile(r"(?:%(?!2[356])[\da-f]{2})+", re.IGNORECASE)
_PLAIN_IDS = (HEX_ID, BASE64, LONG_WORD)
_WITH_URLS = ("url", "requests", "elements")
_WORD = re.compile(r"[^\W_]+")


class Comparison:
    """One for a whole replay, since a random id must stand for the same recorded one throughout."""

    def __init__(self, outcomes: Iterable[Mapping[str, Any]], *ignored: Ignored) -> None:
        self._outcomes = outcomes
        lists = ([each] if isinstance(each, str | re.Pattern) else each for each in ignored)
        self._ignored = [_compiled(pattern) for patterns in lists for pattern in patterns]
        self.start = time.time()
        self._present_then: set[str] = set()
        self._typed_days: set[tuple[int, int]] = set()
        self._new_ids: dict[str, str] = {}
        self._taken_ids: set[str] = set()
        self._met_ids: set[str] = set()
        self._unsearched: list[Mapping[str, Any]] = []
        """This run's outcomes, whose ids are not yet among those met."""

    def id_kinds(self) -> list[IdKind]:
        """A line is cut at each kind in turn."""
        ids = [(pattern, self._is_fresh_id) for pattern in _PLAIN_IDS]
        hidden = (PARTLY_HIDDEN, fresh_ids.are_hidden_alike)
        return [(CSRF_FIELD, self._is_fresh_token), (SIGNED, self._is_signed_anew), hidden, *ids]

    def lines(self, key: str, value: Any) -> list[str]:
        """A part of an outcome, as it is compared."""
        return _as_lines(key, value)

    def follow(self, step: Mapping[str, Any]) -> dict[str, Any]:
        """The step with this run's ids for the recorded ones. What it brings to the page itself must not vary."""

        def translate(text: str) -> str:
            self._typed_days.update(*map(days_meant, MOMENT.findall(text)))
            return self._with_ids(text, self._new_ids.setdefault)

        is_upload = step.get("action") == "upload"
        return {key: each if key == "value" and is_upload else map_text(each, translate) for key, each in step.items()}

    def _with_ids(self, text: str, translate: Callable[[str, str], str]) -> str:
        for pattern, _ in self.id_kinds():
            text = pattern.sub(lambda word: translate(word[0], word[0]), text)
        return text

    def is_known_as(self, old: str, new: str, *, is_lenient: bool = False) -> bool:
        """Whether a recorded name is this one, by the ids met so far.

        If `is_lenient`, the ids may be cut up, and a time that told two rows apart in one run may not in the other.
        """
        if is_lenient:
            if not (old and new) and (self.was_present(old) or any(present_times(new, self.start, time.time()))):
                return True
            changed = {one: other for one, other in self._new_ids.items() if one != other}
            old, new = _without_pieces(old, changed), _without_pieces(new, changed.values())
        old = self._with_ids(old, self._new_ids.get)
        for pattern in self._ignored:
            old, new = pattern.sub("…", old), pattern.sub("…", new)
        return self._is_same(old, new, [])

    def was_present(self, old: str) -> bool:
        """Whether a recorded text holds what was the present time."""
        return not self._present_then.isdisjoint(MOMENT.findall(old))

    def differences(self, recorded: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
        """The lines of a diff of two outcomes."""
        self._unsearched.append(now)
        return self._differences(recorded, now)

    def _differences(self, recorded: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
        for key in dict.fromkeys([*now, *recorded]):
            old, new = recorded.get(key), now.get(key)
            if key == "page" and old and new:
                yield from self._differences(old, new)
            elif old != new and key not in _NOT_COMPARED:
                yield from self._line_differences(key, self._kept(key, old), self._kept(key, new))

    def note_present(self, recorded: Mapping[str, Any]) -> None:
        """Before a step, since the node that it acts on may be named by the time."""
        self._present_then.update(_as_lines("now", recorded.get("now")))

    def _kept(self, key: str, value: Any) -> list[str]:
        lines = self.lines(key, value)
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

    def _is_same(self, old: str, new: str, kinds: list[IdKind] | None = None) -> bool:
        if old == new:
            return True
        present = set(present_times(new, self.start, time.time()))

        def is_present_again(one: str, other: str) -> bool:
            return one in self._present_then and other in present and self._typed_days.isdisjoint(days_meant(one))

        return _has_same_parts(old, new, [*(self.id_kinds() if kinds is None else kinds), (MOMENT, is_present_again)])

    def _is_fresh_token(self, old: str, new: str) -> bool:
        """A CSRF token may be another on every page."""
        (name, _, one), (new_name, _, other) = old.partition("="), new.partition("=")
        if is_fresh := name == new_name and fresh_ids.is_token(one) and fresh_ids.is_token(other):
            self._new_ids[old] = new
        return is_fresh

    def _is_signed_anew(self, old: str, new: str) -> bool:
        if not self._checksums.isdisjoint(re.split("[.:]", old)):
            return False
        before, after = fresh_ids.signed_data(old), fresh_ids.signed_data(new)
        if not (before and after and len(before) == len(after) and fresh_ids.are_random_ids(old[-27:], new[-27:])):
            return False
        if len(before[-1]) == len(after[-1]) and fresh_ids.is_time_of_signing(after[-1]):
            del before[-1], after[-1]
        if is_same := all(map(self._is_same, before, after)):
            self._new_ids[old] = new
        return is_same

    def _is_fresh_id(self, old: str, new: str) -> bool:
        """A recorded id that has turned up in this run too is a fact."""
        if self._unsearched:
            self._met_ids |= _ids_in(_lines_in(self._unsearched))
            self._unsearched = []
        is_fact = old in self._met_ids or old in self._checksums
        return not is_fact and fresh_ids.are_random_ids(old, new) and self.stands_for(old, new)

    def stands_for(self, old: str, new: str) -> bool:
        """Pair two ids, unless either has been met with another."""
        if old not in self._new_ids and new not in self._taken_ids and new not in self._recorded_ids:
            self._new_ids[old] = new
            self._taken_ids.add(new)
        return self._new_ids.get(old) == new

    @cached_property
    def _recorded_ids(self) -> set[str]:
        return _ids_in(_lines_in(self._outcomes))

    @cached_property
    def _checksums(self) -> set[str]:
        found = set(checksums_in(_lines_in(self._outcomes)))
        return found | _ids_in(found)


def _lines_in(outcomes: Iterable[Mapping[str, Any]]) -> list[str]:
    lines: list[str] = []
    map_text(list(outcomes), lines.append)
    return lines


def _ids_in(lines: Iterable[str]) -> set[str]:
    return {word for line in set(lines) for pattern in _PLAIN_IDS for word in pattern.findall(line)}


def _has_same_parts(old: str, new: str, kinds: list[IdKind]) -> bool:
    if old == new or not kinds:
        return old == new
    (pattern, has_varied), *later = kinds
    old_parts, new_parts = pattern.split(old), pattern.split(new)
    if len(old_parts) != len(new_parts):
        old_parts, new_parts = [old], [new]
    return all(
        (at % 2 and one != other and has_varied(one, other)) or _has_same_parts(one, other, later)
        for at, (one, other) in enumerate(zip(old_parts, new_parts, strict=True))
    )


def _without_pieces(text: str, ids: Iterable[str]) -> str:
    known = " ".join(ids).lower()
    return _WORD.sub(lambda word: "*" if word[0].lower() in known else word[0], text)


def present_times_in(outcome: Mapping[str, Any], since: float, until: float) -> Iterator[str]:
    """What an outcome says that was the present time, which a trace notes for replay."""
    for key, value in outcome.items():
        if key == "page":
            yield from present_times_in(value, since, until)
        else:
            for line in _as_lines(key, value):
                yield from present_times(line, since, until)


def _as_lines(key: str, value: Any) -> list[str]:
    if key == "sideEffects" and isinstance(value, dict):
        return [f"{name}: {as_json(state)}" for name, state in value.items()]
    members = value if isinstance(value, list) else [] if value is None else [value]
    lines = [member if isinstance(member, str) else as_json(member) for member in members]
    if key in ("url", "requests"):
        lines = [line.replace("+", " ") for line in lines]
    return [_ESCAPES.sub(lambda run: unquote(run[0]), each) for each in lines] if key in _WITH_URLS else lines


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
