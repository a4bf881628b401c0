"""The columns of a row. A row is flat, so that it loads straight into a data frame."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from wci_sim.spec.wire import ROLES

Row = dict[str, Any]

VERSION = 1
ROLE_COLUMNS = tuple(f"{role}_nodes" for role in ROLES)
PAGE_COLUMNS = (
    "version", "page", "file_number", "error", "auto_annotated", "html_bytes", "html_tokens", "nodes", "actionable",
    *ROLE_COLUMNS, "goal_found",
)  # fmt: skip
STAGES = ("read", "parse", "annotate", "select")


class LossColumns(NamedTuple):
    nodes: str
    actionable: str
    goal_kept: str


def loss_columns(format: str, budget: int | None) -> LossColumns:
    """A budget of None is the whole view."""
    suffix = "" if budget is None else f"_{budget}"
    return LossColumns(f"{format}_lost{suffix}", f"{format}_actionable_lost{suffix}", f"{format}_goal_kept{suffix}")


def time_columns(formats: Sequence[str]) -> list[str]:
    return [f"{stage}_ms" for stage in (*STAGES, *formats)]


def all_columns(formats: Sequence[str], budgets: Sequence[int]) -> list[str]:
    columns = list(PAGE_COLUMNS)
    for format in formats:
        columns += [f"{format}_bytes", f"{format}_tokens"]
        for budget in (None, *budgets):
            columns += loss_columns(format, budget)
    return columns + time_columns(formats)
