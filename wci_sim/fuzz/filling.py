"""Choosing the values of a whole form, from what has been tried on it and what got through."""

import re
from collections import Counter
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from random import Random
from typing import Any

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from wci_sim.dom import Document
from wci_sim.fuzz.controls import Values
from wci_sim.fuzz.moves import ButtonPress, FormField
from wci_sim.spec.index import read_wci_node_spec

Filling = dict[str, Any]
"""A value for each field, by its name. A field that is left out stays as it is."""

# Pairs of values are tracked among this many fields of a form, and this many values of each.
_PAIRED_FIELDS = 12
_PAIRED_VALUES = 60
_KEPT_FILLINGS = 8
_REPEATS = re.compile(r"confirm|repeat|again|retype|verif|^(?:e-?mail|pass\w*|pw)\W?2$", re.IGNORECASE)
_ENDS = re.compile(r"end|until|out\b|return|^to\b|max", re.IGNORECASE)
_NOTABLE_WORDS = re.compile(r"""["“'`]([^\s"”'`]{2,30})["”'`]|\b([A-Z\d][A-Z\d-]{2,29}|\d{1,9})\b""")


class Sampler:
    """Draws from Hypothesis strategies with our own random bytes.

    Hypothesis's own engine would need every example to be a function of its draws alone, which rules out learning
    from earlier examples. It also mixes in constants from whichever modules are loaded, so a seed would not repeat.
    """

    def __init__(self, random: Random) -> None:
        self._random = random
        # @given refuses to be applied while the thread is in a Hypothesis test, as the caller's may be.
        with ThreadPoolExecutor(1) as elsewhere:
            self._run = elsewhere.submit(self._make_run).result()

    def _make_run(self) -> Callable[[bytes], object]:
        @settings(database=None, deadline=None, suppress_health_check=list(HealthCheck))
        @given(st.data())
        def draw(data: st.DataObject) -> None:
            self._drawn = data.draw(self._strategy)

        return draw.hypothesis.fuzz_one_input  # type: ignore[attr-defined,no-any-return]

    def draw(self, strategy: st.SearchStrategy[Any]) -> Any:
        """None if the strategy gave up."""
        self._strategy, self._drawn = strategy, None
        self._run(self._random.randbytes(1024))
        return self._drawn


class _FormMemory:
    def __init__(self) -> None:
        self.untried: dict[str, list[Any]] = {}
        self.pairs: Counter[Hashable] = Counter()
        self.accepted: dict[Hashable, Filling] = {}
        self.words: list[str] = []
        self.size = 1
        self.count = 0


class Filler:
    def __init__(self, random: Random) -> None:
        self._random, self._sampler = random, Sampler(random)
        self._values: dict[Hashable, Values] = {}
        self._forms: dict[Hashable, _FormMemory] = {}

    def need(self, key: Hashable) -> float:
        """From 1 for a button never pressed, falling the more slowly the more there is to try on its form."""
        form = self._forms.get(key)
        return 1.0 if form is None else (form.size / (form.size + form.count)) ** 2

    def plain(self, press: ButtonPress) -> Filling:
        """Likely to get through, with any of the options that the form offers."""
        form, fields = self._memory(press), self._with_values(press)
        filling = self._base(form, fields)
        if form.count and self._random.random() < 0.7:
            self._vary_pairs(
                form, {field.name: values.usual for field, values in fields if values.valid is None}, filling
            )
        if form.count and fields and self._random.random() < 0.3:
            field, values = self._random.choice(fields)
            filling[field.name] = self._random.choice(values.usual) if values.usual else None
        return self._finish(form, fields, filling)

    def probing(self, press: ButtonPress) -> Filling:
        """First each boundary alone, so that no other value hides what it does. Then pairs, and whatever is valid."""
        form, fields, random = self._memory(press), self._with_values(press), self._random
        if not (form.count and fields):
            return self.plain(press)
        filling, roll = self._base(form, fields), random.random()
        waiting = [field.name for field, _ in fields if form.untried.get(field.name)]
        if not waiting and roll < 0.02:
            # Again, since what a value does may depend on what came before it and what follows.
            self._list_boundaries(form, press)
        if waiting and roll < 0.7:
            name = random.choices(waiting, [len(form.untried[name]) + 10 for name in waiting])[0]
            filling[name] = form.untried[name].pop()
        elif (roll := random.random()) < 0.6:
            choices = {field.name: values.usual for field, values in fields if values.valid is None}
            for field, values in random.sample(fields, min(len(fields), random.choice((0, 1, 1, 2, 2)))):
                few = random.choice((2, 6, _PAIRED_VALUES))
                choices[field.name] = (*choices.get(field.name, values.usual[:1]), *values.boundaries[:few])
            self._vary_pairs(form, choices, filling)
        else:
            for field, values in random.sample(fields, random.choice((1, 1, min(2, len(fields)), len(fields)))):
                filling[field.name] = self.any_value(field, values, form.words)
        return self._finish(form, fields, filling)

    def proven(self, press: ButtonPress) -> Filling | None:
        return next(iter(self._memory(press).accepted.values()), None)

    def any_value(self, field: FormField, values: Values, words: list[str]) -> Any:
        random, roll = self._random, self._random.random()
        if words and field.verb == "fill" and roll < 0.3:
            return random.choice(words)
        if values.valid is not None and (roll < 0.8 or not values.usual):
            return self._sampler.draw(values.valid)
        return random.choice(values.usual) if values.usual else None

    def values(self, field: FormField) -> Values:
        if (shape := field.shape) not in self._values:
            self._values[shape] = field.values()
        return self._values[shape]

    def learn(self, press: ButtonPress, filling: Filling, outcome: Hashable) -> None:
        """The site took this filling, and answered with this kind of page."""
        form = self._memory(press)
        if outcome not in form.accepted and len(form.accepted) < _KEPT_FILLINGS:
            if not form.accepted and form.count > 1:
                # The boundaries tried so far were beside a value that the site turns away.
                self._list_boundaries(form, press)
            form.accepted[outcome] = filling

    def read_words(self, press: ButtonPress, document: Document) -> None:
        """Codes and limits that the page mentions, such as `SAVE10` or "only 7 left"."""
        form = self._memory(press)
        if press.fields and document.body and (form.count < 3 or self._random.random() < 0.05):
            hints = [node.desc for field in press.fields if (node := read_wci_node_spec(field.control))]
            found = ["".join(each) for each in _NOTABLE_WORDS.findall(" ".join([*hints, document.body.text_content]))]
            beside = [str(int(word) + change) for word in found[:20] if word.isdecimal() for change in (-1, 1)]
            form.words = list(dict.fromkeys([*form.words, *found[:40], *beside]))[:80]

    def _memory(self, press: ButtonPress) -> _FormMemory:
        if (form := self._forms.get(press.key)) is None:
            form = self._forms[press.key] = _FormMemory()
            self._list_boundaries(form, press)
            counts = [len(values.usual) + len(values.boundaries) for values in map(self.values, press.fields)]
            form.size = 5 + (3 if press.is_default else 1) * sum(counts)
        return form

    def _list_boundaries(self, form: _FormMemory, press: ButtonPress) -> None:
        for field, values in self._with_values(press):
            others = self._random.sample(values.usual, len(values.usual))
            form.untried[field.name] = [*others, *reversed(values.boundaries)]

    def _with_values(self, press: ButtonPress) -> list[tuple[FormField, Values]]:
        return [(field, self.values(field)) for field in press.fields]

    def _base(self, form: _FormMemory, fields: list[tuple[FormField, Values]]) -> Filling:
        random = self._random
        known = random.choice(list(form.accepted.values())) if form.accepted else {}
        is_searching = form.count > 0 and not form.accepted and random.random() < 0.5
        filling = {}
        for field, values in fields:
            value = known.get(field.name)
            if is_searching and values.usual:
                value = random.choice(values.usual) if random.random() < 0.5 else None
            if value is None or (values.valid is None and value not in values.usual):
                value = self._ordinary(field, values)
            filling[field.name] = value
        return filling

    def _ordinary(self, field: FormField, values: Values) -> Any:
        if field.verb == "fill" and field.control.attr("value") and self._random.random() < 0.5:
            return None
        if not values.usual:
            return self.any_value(field, values, [])
        return values.usual[1 if len(values.usual) > 1 and field.verb == "fill" and _ENDS.search(field.name) else 0]

    def _vary_pairs(self, form: _FormMemory, choices: dict[str, tuple[Any, ...]], filling: Filling) -> None:
        """Give each field in turn the value that has been tried least beside those chosen before it."""
        random, chosen = self._random, list[tuple[str, Any]]()
        names = [name for name, values in choices.items() if values]
        for name in random.sample(names, min(len(names), _PAIRED_FIELDS)):
            candidates = random.sample(choices[name], min(len(choices[name]), _PAIRED_VALUES))
            filling[name] = min(
                candidates,
                key=lambda value: sum(form.pairs[frozenset(((name, value), other))] > 0 for other in chosen),
            )
            chosen.append((name, filling[name]))
        form.pairs.update(map(frozenset, combinations(chosen, 2)))

    def _finish(self, form: _FormMemory, fields: list[tuple[FormField, Values]], filling: Filling) -> Filling:
        form.count += 1
        for (earlier, _), (field, _) in zip(fields, fields[1:], strict=False):  # noqa: RUF007
            is_alike = field.verb == "fill" and field.control.attr("type") == earlier.control.attr("type")
            if is_alike and _REPEATS.search(field.name) and self._random.random() < 0.95:
                filling[field.name] = filling[earlier.name]
        return filling
