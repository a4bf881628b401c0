"""Cutting the steps that led to a fault down to those that it needs."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import partial
from itertools import chain, pairwise, product, takewhile
from typing import Any

from wci_sim.fuzz.example import Example, Examples, FuzzPlan, SetupError
from wci_sim.fuzz.moves import moves_on, route_of, sets_a_field
from wci_sim.fuzz.site_map import SiteMap
from wci_sim.masking import map_text
from wci_sim.session.outcomes import within
from wci_sim.session.steps import Fields, Step, format_line
from wci_sim.spec.frames import find_node
from wci_sim.spec.index import NodeIndex

_NUMBER = re.compile(r"[-_]?\d+")
_ID = re.compile(r"(?<![\d.])[1-9]\d{0,8}(?![\d.])")
_FEW_MOVES = 10
_RENUMBERED_IDS = 4
_PLAIN_VALUES = ("a", "1")


class Shrinker:
    """Every candidate runs in a new session, and `best` is always an example in which the fault did happen."""

    def __init__(
        self, plan: FuzzPlan, source: Examples, key: tuple[str, str], first: Example, site: SiteMap, *, runs: int
    ) -> None:
        self.best, self._source = first, source
        self.was_repeated = False
        self._plan, self._key, self._site, self._runs = plan, key, site, runs
        self._tried: set[str] = set()
        self._ending: list[Fields] = []
        self._is_out_of_time: Callable[[], bool] = lambda: False

    @property
    def steps(self) -> list[Fields]:
        return self.best.steps[: self.best.faults[self._key][1]]

    def shrink(self, is_out_of_time: Callable[[], bool]) -> None:
        steps = self.steps
        # The turn of a second user proves nothing unless it is whole.
        switch = next((at for at, step in enumerate(steps) if "switch_user" in step), None)
        self._ending = [] if switch is None else steps[switch - 1 :]
        self.was_repeated = (self._runs > 1 and self._attempt(self._only_changes())) or self._attempt(steps)
        self._is_out_of_time = is_out_of_time
        earlier = None
        while self.was_repeated and self.steps != earlier:
            earlier = self.steps
            self._remove_moves()
            self._remove_records()
            self._remove_settings()
            self._replace_reloads()
            self._simplify_values()
        self._skip_first_pages()

    def _only_changes(self) -> list[Fields]:
        """The moves that sent something, and the last ones. A page is opened where the way to it is left out."""
        best, steps, starts = self.best, self.steps, self._move_starts()
        kept: list[Fields] = []
        is_on_its_page = True
        for start, end in pairwise([*starts, len(steps)]):
            is_needed = any(best.changes[start:end]) or end >= len(steps) - len(self._ending) - 1
            if is_needed and not is_on_its_page and "open" not in steps[start]:
                kept.append(self._open(best.urls[start]))
            kept += steps[start:end] if is_needed else []
            is_on_its_page = is_needed
        return kept

    def _skip_first_pages(self) -> None:
        """Without a set-up, the steps can begin on the page where they first do more than follow a link."""
        steps, plan = self.steps, self._plan
        if not self.was_repeated or plan.setup.steps:
            return
        outcomes = [step.get("outcome", {}) for step in self.best.session.trace][1 : len(steps)]
        if count := len(list(takewhile(lambda outcome: outcome.get("method") == "GET", outcomes))):
            setup = plan.setup._replace(steps=[Step(1, self._open(self.best.urls[count]))])
            self._plan, self._tried = plan._replace(setup=setup), set()
            self._attempt(steps[count:])

    def _attempt(self, steps: list[Fields]) -> bool:
        text = "".join(map(format_line, steps))
        if text in self._tried or len(self._tried) >= self._runs or self._is_out_of_time():
            return False
        if steps[len(steps) - len(self._ending) :] != self._ending:
            return False
        self._tried.add(text)
        with suppress(SetupError), self._source.begin(self._plan) as example:
            for step in steps:
                if self._key not in example.faults:
                    example.take(self._fitted(step, example))
            if self._key in example.faults and self._is_as_certain(example):
                self.best = example
                return True
        return False

    def _is_as_certain(self, example: Example) -> bool:
        return example.faults[self._key][0].unless_accepted in ("", self.best.faults[self._key][0].unless_accepted)

    def _fitted(self, step: Fields, example: Example) -> Fields:
        """Without the steps that made two other items, `remove-3` is `remove-1`. A node of its kind stands in."""
        document, node_id = example.session.bridge.document, step.get("nodeId")
        if node_id is None or find_node(document, node_id):
            return step
        best, ids = self.best, NodeIndex.of(document).targets
        routes = [route_of(url) for each, url in zip(best.steps, best.urls[1:], strict=False) if each is step]
        alike = [link.node_id for link in moves_on(document).links if route_of(link.url) in routes]
        alike = alike or [each for each in ids if _NUMBER.sub("", each) == _NUMBER.sub("", node_id)]
        return {**step, "nodeId": alike[-1]} if alike else step

    def _open(self, url: str) -> Fields:
        return {"open": within(self.best.session.trace.origin, url)}

    def _remove_moves(self) -> None:
        """Runs of whole moves, long before short. Only a short list can afford every run."""
        length = len(self._move_starts()) - 1
        while length > 0:
            first = 0
            while first + length < len(starts := self._move_starts()):
                if not any(map(self._attempt, self._without(starts[first], starts[first + length]))):
                    first += 1 if len(starts) <= _FEW_MOVES else max(1, length // 2)
            length = min(length - 1 if len(starts) <= _FEW_MOVES else length * 2 // 3, len(starts) - 1)

    def _remove_records(self) -> None:
        """Without the move that made one record, a later record has the id before its own."""
        for start, end in reversed(list(pairwise(self._move_starts()))):
            if end < len(steps := self.steps) and any(self.best.changes[start:end]):
                found = [each for step in steps[end:] for each in _ID.findall(str(_naming_parts(step)))]
                ids = list(dict.fromkeys(found))[:_RENUMBERED_IDS]
                lowered = [{each} for each in ids] + [set(found)] * (len(ids) > 1)
                for shorter, which in product(self._without(start, end), lowered):
                    if self._attempt(shorter[:start] + [_renumbered(step, which) for step in shorter[start:]]):
                        break

    def _move_starts(self) -> list[int]:
        """A move is a step together with the fields that are set just before it."""
        steps = self.steps
        return [at for at in range(len(steps)) if at == 0 or not sets_a_field(steps[at - 1])]

    def _remove_settings(self) -> None:
        for at in reversed(range(len(self.steps) - 1)):
            if at < len(self.steps) - 1 and sets_a_field(self.steps[at]):
                self._attempt(self.steps[:at] + self.steps[at + 1 :])

    def _replace_reloads(self) -> None:
        """If making the move again shows the fault too, a reload would point the reader the wrong way."""
        for start, at in reversed(list(pairwise(self._move_starts()))):
            if at < len(steps := self.steps) and "reload" in steps[at]:
                self._attempt([*steps[:at], *steps[start:at], *steps[at + 1 :]])

    def _without(self, start: int, end: int) -> Iterator[list[Fields]]:
        steps, urls = self.steps, self.best.urls
        if end - start > 1 and urls[end] in self._site.entrances and urls[start] != urls[end]:
            yield [*steps[:start], self._open(urls[end]), *steps[end:]]
        yield steps[:start] + steps[end:]

    def _simplify_values(self) -> None:
        for number in range(len(self.steps)):
            while number < len(self.steps) and self.steps[number].get("action") == "fill":
                steps = self.steps
                text, ordinary = steps[number]["value"], self._site.ordinary_texts.get(steps[number]["nodeId"])
                is_kept = text == ordinary or (self._key[0] == "injection" and self._key[1] in text)
                simpler = () if is_kept else chain([ordinary] if ordinary else [], _simpler(text))
                if not any(self._attempt(_with_value(steps, number, value)) for value in simpler):
                    break


def _naming_parts(step: Fields) -> Fields:
    """Those in which a number may be a record's id."""
    keys = ("open", "nodeId", "forge", *["value"] * (step.get("action") in ("select", "drag")))
    return {key: step[key] for key in keys if key in step}


def _renumbered(step: Fields, ids: set[str]) -> Fields:
    lower = partial(_ID.sub, lambda match: str(int(match[0]) - (match[0] in ids)))
    changed: Fields = step | map_text(_naming_parts(step), lower)
    return step if changed == step else changed


def _with_value(steps: list[Fields], number: int, value: Any) -> list[Fields]:
    """Fields that had the same value keep having it, since they may have to, like a password and its repetition."""
    old = steps[number]["value"]
    twins = [at for at in (number, number + 1) if at < len(steps) and steps[at].get("value") == old]
    return [{**step, "value": value} if at in twins else step for at, step in enumerate(steps)]


def _simpler(text: str) -> Iterator[str]:
    """Nearer to zero, shorter or plainer, the boldest first."""
    if text in _PLAIN_VALUES:
        return
    yield from _PLAIN_VALUES
    with suppress(InvalidOperation):
        if (number := Decimal(text)).is_finite() and text.isascii() and len(text) < 30 and number.adjusted() < 30:
            whole = int(number)
            yield from [str(whole)] if str(whole) != text and len(str(whole)) <= len(text) else []
            for power in range(1, abs(whole).bit_length()):
                yield str(whole - (abs(whole) >> power) * (1 if whole > 0 else -1))
            return
    cut = len(text) // 2
    while cut:
        starts = range(0, len(text), cut) if len(set(text)) > 1 and len(text) <= 60 else (0, len(text) - cut)
        yield from (text[:start] + text[start + cut :] for start in starts)
        cut //= 2
