"""`wci-sim eval`"""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import click

from wci_sim.cli.inputs import tokenizer_option
from wci_sim.cli.output import prints_set_aside, say
from wci_sim.cli.runs import emit_table, resumable_run, worker_options
from wci_sim.distiller import FORMAT_NAMES
from wci_sim.wording import counted

_SHOWN_ERRORS = 3


@click.command()
@click.argument("tasks")
@click.option("--agent", required=True, metavar="MODULE:NAME", help="A function of messages, a class or a factory().")
@click.option("--out", metavar="DIR", help="A new folder for the results, or a run's to resume.  [default: eval-N]")
@click.option("--seeds", type=click.IntRange(1), help="Try each task with the seeds 0 to N-1.  [default: 5]")
@click.option("--max-steps", type=click.IntRange(1), help="Moves in an episode.  [default: 50]")
@click.option("--format", type=click.Choice(list(FORMAT_NAMES)), help="Of the views.  [default: outline, or json]")
@click.option("--max-tokens", type=click.IntRange(1), help="Cut each view to this many.")
@click.option("--text-moves", is_flag=True, default=None, help="Tell a model without tools how to write a move.")
@tokenizer_option
@click.option("--min-success", type=click.FloatRange(0, 1), default=0.0, help="Exit 1 below this success rate.")
@worker_options
@prints_set_aside()
def eval(tasks: str, agent: str, out: str | None, tokenizer: str | None, min_success: float, **given: Any) -> None:
    """Measure how often an agent solves TASKS, and at what cost. TASKS is module:name, for a list of Task."""
    from wci_sim.distiller.tokenizer import Tokenizer
    from wci_sim.runs.folder import REPORT, OtherRunError
    from wci_sim.runs.workers import core_count
    from wci_sim.tasks import evaluate

    options = {name: value for name, value in given.items() if value is not None}
    if "scheduler" not in options:
        options.setdefault("workers", core_count())
    if tokenizer:
        options["token_counter"] = Tokenizer(tokenizer)
    played: list[None] = []
    with resumable_run("episodes") as show:
        for folder in [out] if out else _default_folders():
            try:
                evaluation = evaluate(tasks, agent, folder, progress=lambda now: played.append(show(now)), **options)
                break
            except OtherRunError:
                if out:
                    raise
    emit_table(evaluation.table())
    overall = evaluation.overall
    if stored := overall.episodes - len(played):
        say(f"{folder} already held {counted(stored, 'episode')} of this run, which were not played again")
    say(f"the report is {Path(folder, REPORT)}")
    for error, times in Counter(each.error for each in evaluation.episodes if each.error).most_common(_SHOWN_ERRORS):
        say(f"error in {counted(times, 'episode')}: {error}")
    if overall.errors:
        say(f"episodes with an error count as not solved: the same command with --out {folder} plays them again")
    if min_success:
        evaluation.require_new()
    if is_below := overall.success_rate.value < min_success:
        say(f"the success rate is below {min_success:.0%}")
    sys.exit(1 if overall.errors or is_below else 0)


def _default_folders() -> Iterator[str]:
    """Those of eval-1, eval-2 and so on that hold no finished run, whose results could be out of date."""
    from wci_sim.runs.folder import SUMMARY

    return (name for name in map("eval-{}".format, count(1)) if not Path(name, SUMMARY).exists())
