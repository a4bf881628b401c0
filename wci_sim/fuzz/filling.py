"""Choosing the values of a whole form, from what has been tried on it and what got through."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from random import Random
from typing import Any

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from wci_sim.dom import Document
from wci_sim.fuzz.controls import Values
from wci_sim.fuzz.injection import markup_for
from wci_sim.fuzz.moves import ButtonPress, FormField
from wci_sim.spec.index import read_wci_node_spec

Filling = dict[str, Any]
"""A value for each field, by its name. A field that is left out stays as it is."""

# Pairs of values are tracked among this many fields of a form, and this many values of each.
_PAIRED_FIELDS = 12
_PAIRED_VALUES = 60
_KEPT_FILLINGS = 16
_HINTS_AT_ONCE = 40
_MARKUP_KINDS = 3
# The first boundaries of a number are its own limits, which come before any hint.
_LIMITS = 2
_TAKES_A_CODE = re.compile(
    r"(?<!post)(?<!zip)(?<!al.)code|coupon|promo|voucher|discount|gift|referr|invit", re.IGNORECASE
)
_CODE = re.compile(r"\b[A-Z][A-Z\d-]{3,29}\b")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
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
        self.onward: list[Filling] = []
        """Those of the accepted that led to another page. The others may have been turned away with a message."""
        self.words: list[str] = []
        self.hinted: set[tuple[str, str]] = set()
        self.codes_seen = self.markup_count = 0
        self.size = 1
        self.count = 0


class Filler:
    def __init__(self, random: Random, given: Iterable[str] = ()) -> None:
        self._random, self._sampler = random, Sampler(random)
        self._given = list(given)
        self._codes: dict[str, None] = {}
        """From the pages and the app's code. One may be advertised far from the form that takes it."""
        self._values: dict[Hashable, Values] = {}
        self._forms: dict[Hashable, _FormMemory] = {}

    def need(self, key: Hashable) -> float:
        """Greatest for a button never pressed. It then falls from 1, the more slowly the more its form has to try."""
        form = self._forms.get(key)
        if form is None:
            return 8.0
        return max((form.size / (form.size + form.count)) ** 2, 0.3 * any(form.untried.values()))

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
        if form.markup_count < _MARKUP_KINDS and random.random() < 0.3 and any(map(markup_for, press.fields)):
            return self.with_markup(press)
        if form.codes_seen < len(self._codes):
            form.codes_seen = len(self._codes)
            self._hint(form, [field for field in press.fields if _TAKES_A_CODE.search(field.name)], self._codes)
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

    def with_markup(self, press: ButtonPress) -> Filling:
        """In most text fields at once, since markup shows only on the pages that come later."""
        form, filling = self._memory(press), self.plain(press)
        for field in press.fields:
            is_chosen = form.markup_count < _MARKUP_KINDS or self._random.random() < 0.6
            if (texts := markup_for(field)) and is_chosen and not _TAKES_A_CODE.search(field.name):
                filling[field.name] = texts[form.markup_count % len(texts)]
        form.markup_count += 1
        return filling

    def with_options(self, press: ButtonPress, *, are_newest: bool) -> Filling:
        """Likely to get through: with the options that were just made, or else with any and with other scripts."""
        form, fields, random = self._memory(press), self._with_values(press), self._random
        filling = self._base(form, fields)
        for field, values in fields:
            if values.valid is None and values.usual:
                # A list mostly has what was just made at one of its ends.
                ends = (values.usual[0], *[values.usual[-1]] * 3)
                filling[field.name] = random.choice(ends if are_newest else values.usual)
            elif values.boundaries and not (are_newest or _TAKES_A_CODE.search(field.name)) and random.random() < 0.4:
                filling[field.name] = values.boundaries[0]
        return self._finish(form, fields, filling)

    def proven(self, press: ButtonPress) -> Filling | None:
        form = self._memory(press)
        return next(iter(form.onward or form.accepted.values()), None)

    def add_codes(self, text: str) -> None:
        self._codes |= dict.fromkeys(_CODE.findall(text)[:_HINTS_AT_ONCE])

    def add_constants(self, press: ButtonPress, constants: list[str]) -> None:
        """Those that the code behind this press compares with."""
        form = self._memory(press)
        self._hint(form, press.fields, constants)
        form.words = list(dict.fromkeys([*constants[:_HINTS_AT_ONCE], *form.words]))

    def _hint(self, form: _FormMemory, fields: list[FormField], texts: Iterable[str]) -> None:
        """Each is tried next in each field that can hold it."""
        for field in fields:
            kind = field.control.attr("type") or "text"
            if field.verb == "fill" and kind != "password":
                fitting = (each for each in texts if kind not in ("number", "range") or _NUMBER.fullmatch(each))
                new = [each for each in dict.fromkeys(fitting) if (field.name, each) not in form.hinted]
                new = new if texts is self._given else new[:_HINTS_AT_ONCE] * (kind in ("text", "search", "number"))
                form.hinted.update((field.name, each) for each in new)
                untried = form.untried.setdefault(field.name, [])
                at = max(0, len(untried) - _LIMITS) if kind == "number" else len(untried)
                untried[at:at] = reversed(new)

    def any_value(self, field: FormField, values: Values, words: list[str]) -> Any:
        random, roll = self._random, self._random.random()
        if field.verb == "fill" and roll < 0.3 and (known := words + self._given or list(self._codes)):
            return random.choice(known)
        if values.valid is not None and (roll < 0.8 or not values.usual):
            return self._sampler.draw(values.valid)
        return random.choice(values.usual) if values.usual else None

    def values(self, field: FormField) -> Values:
        if (shape := field.shape) not in self._values:
            self._values[shape] = field.values()
        return self._values[shape]

    def learn(self, press: ButtonPress, filling: Filling, outcome: Hashable, *, is_onward: bool) -> None:
        """The site took this filling, and answered with this kind of page."""
        form = self._memory(press)
        is_first = not form.accepted or (is_onward and not form.onward)
        if is_first or (outcome not in form.accepted and len(form.accepted) < _KEPT_FILLINGS):
            if is_first and form.count > 1:
                # The boundaries tried so far were beside a value that the site turns away.
                self._list_boundaries(form, press)
            form.accepted[outcome] = filling
            form.onward += [filling] if is_onward else []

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
            form.untried[field.name] = [*others, *reversed(values.boundaries), *reversed(markup_for(field))]
        hinted, form.hinted = sorted(form.hinted), set()
        for name, text in hinted:
            self._hint(form, [field for field in press.fields if field.name == name], [text])
        self._hint(form, press.fields, self._given)

    def _with_values(self, press: ButtonPress) -> list[tuple[FormField, Values]]:
        return [(field, self.values(field)) for field in press.fields]

    def _base(self, form: _FormMemory, fields: list[tuple[FormField, Values]]) -> Filling:
        random = self._random
        known = random.choice(form.onward or list(form.accepted.values()) or [{}])
        is_searching = form.count > 0 and not form.onward and random.random() < (0.15 if form.accepted else 0.5)
        filling = {}
        for field, values in fields:
            value = known.get(field.name)
            if is_searching and values.usual:
                value = random.choice(values.usual) if random.random() < 0.5 else None
            if value is None or (values.valid is None and value not in values.usual):
                value = self._ordinary(field, values)
            is_optional = field.verb == "fill" and field.control.attr("required") is None and len(fields) > 1
            if is_optional and field.name not in known and _TAKES_A_CODE.search(field.name):
                value = ""  # A made-up code would get the whole form turned away.
            elif is_optional and is_searching and random.random() < 0.3:
                value = None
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
