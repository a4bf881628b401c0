"""For each figure of a report, the pages that are most to blame for it."""

import heapq
from collections.abc import Callable, Iterator
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from wci_sim.corpus.columns import REFERENCES, Row, view_columns
from wci_sim.corpus.settings import CorpusSettings
from wci_sim.corpus.summary import Ranking

WORST_PAGES = 10

_TITLES = {
    "tokens": "Most tokens",
    **{name: f"Most tokens for each token of {label}" for name, label in REFERENCES.items()},
    "text_kept": "Most words lost",
    "answers_kept": "Answer lost",
    "nodes_kept": "Most nodes lost",
    "actionable_kept": "Most actionable nodes lost",
    "goals_kept": "Goal lost",
}
_SIZES = ("tokens", *REFERENCES)


class Figure(NamedTuple):
    format: str
    measure: str
    """`tokens`, the reference of a saving, or a field of `Retention`."""
    budget: int | None = None

    @property
    def is_a_loss(self) -> bool:
        return self.measure not in _SIZES

    @property
    def title(self) -> str:
        budget = "" if self.budget is None else f" at {self.budget:,} tokens"
        return f"{_TITLES[self.measure]} as {self.format}{budget}"


class BadPage(NamedTuple):
    name: str
    value: int | float
    place: tuple[int, int]
    """Its file's number, and its own among that file's entries."""


class WorstPages:
    """Those of one group. A page that has lost nothing is not among them."""

    def __init__(self, settings: CorpusSettings) -> None:
        self._badness = dict(chain.from_iterable(_figures(format, settings) for format in settings.formats))
        self.pages: dict[Figure, list[BadPage]] = {figure: [] for figure in self._badness}

    def add(self, rows: list[Row]) -> None:
        for figure, badness in self._badness.items():
            worst = heapq.nlargest(WORST_PAGES, rows, key=badness)
            new = [BadPage(row["page"], value, row["place"]) for row in worst if (value := badness(row))]
            self.pages[figure] = _worst_of(self.pages[figure] + new)


def rankings_of(format: str, settings: CorpusSettings, groups: list[WorstPages]) -> list[Ranking]:
    """The chief ones, over all groups."""

    def ranking(measure: str, budget: int | None = None) -> Ranking:
        figure = Figure(format, measure, budget)
        pages = _worst_of([page for group in groups for page in group.pages[figure]])
        return Ranking(figure.title, [(page.name, page.value) for page in pages])

    budgets = sorted(settings.budgets, reverse=True)
    goals: dict[str, int | float] = {}
    for budget in budgets:
        goals |= {name: budget for name, _ in ranking("goals_kept", budget).pages if name not in goals}
    losses = [ranking("actionable_kept", budget) for budget in budgets]
    return [
        ranking("tokens"),
        *heapq.nlargest(1, losses, key=lambda each: len(each.pages)),
        Ranking(f"Largest budget at which {format} loses the goal", list(goals.items())[:WORST_PAGES]),
    ]


def _worst_of(pages: list[BadPage]) -> list[BadPage]:
    return heapq.nlargest(WORST_PAGES, pages, key=attrgetter("value"))


def _figures(format: str, settings: CorpusSettings) -> Iterator[tuple[Figure, Callable[[Row], int | float]]]:
    for measure in _TITLES:
        for budget in (None,) if measure in _SIZES else (*settings.budgets, None):
            figure = Figure(format, measure, budget)
            yield figure, _badness(figure)


def _badness(figure: Figure) -> Callable[[Row], int | float]:
    columns, reference = view_columns(figure.format, figure.budget), f"{figure.measure}_tokens"
    ways: dict[str, Callable[[Row], int | float]] = {
        "tokens": lambda row: row[columns.tokens],
        "text_kept": lambda row: round(row["words"] * (1 - (row[columns.text_kept] or 0))),
        "answers_kept": lambda row: int(row[columns.answer_kept] is False),
        "nodes_kept": lambda row: row[columns.lost],
        "actionable_kept": lambda row: row[columns.actionable_lost],
        "goals_kept": lambda row: int(row[columns.goal_kept] is False),
    }
    return ways.get(figure.measure, lambda row: row[reference] and round(row[columns.tokens] / row[reference], 3))
