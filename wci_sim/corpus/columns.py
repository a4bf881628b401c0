"""The columns of a row. A row is flat, so that it loads straight into a data frame."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from wci_sim.spec.wire import ROLES

Row = dict[str, Any]

VERSION = 2
ROWS = "pages.jsonl"
REFERENCES = {"html": "raw HTML", "stripped": "stripped HTML", "plain": "plain text"}
"""What the formats are held against. These have text, but no nodes."""
ROLE_COLUMNS = tuple(f"{role}_nodes" for role in ROLES)
PAGE_COLUMNS = (
    "version", "page", "file_number", "error", "target", "auto_annotated", "words", "nodes", "actionable",
    *ROLE_COLUMNS, "goal_found", "answer_found",
)  # fmt: skip
STAGES = ("read", "parse", "text", "annotate", "select")


class ViewColumns(NamedTuple):
    """Those of one format at one budget. A reference has only the first three."""

    tokens: str
    text_kept: str
    answer_kept: str
    lost: str
    actionable_lost: str
    goal_kept: str


@cache
def view_columns(format: str, budget: int | None) -> ViewColumns:
    """A budget of None is the whole view."""
    return ViewColumns(*(f"{format}_{name}{'' if budget is None else f'_{budget}'}" for name in ViewColumns._fields))


def time_columns(formats: Sequence[str]) -> list[str]:
    return [f"{stage}_ms" for stage in (*STAGES, *formats)]


def all_columns(formats: Sequence[str], budgets: Sequence[int]) -> list[str]:
    columns = list(PAGE_COLUMNS)
    for name in (*REFERENCES, *formats):
        columns.append(f"{name}_bytes")
        for budget in (None, *budgets):
            columns += view_columns(name, budget)[: 3 if name in REFERENCES else None]
    return columns + time_columns(formats)
