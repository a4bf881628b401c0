"""An evaluation's report.html."""

from collections import Counter
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

import msgspec

from wci_sim.runs import html
from wci_sim.runs.tables import percent
from wci_sim.spec.results import Dialog
from wci_sim.tasks.results import TRACE, TRANSCRIPT, EpisodeResult, Evaluation, Score, stored_turns
from wci_sim.wording import counted

# Each task's first failure is written out, and more in turn while the report stays this small.
_EPISODE_CHARACTERS = 10_000_000


def render_report(evaluation: Evaluation, folder: Path) -> bytes:
    overall = evaluation.overall
    figures = [
        (percent(overall.success_rate.value), f"solved (95% interval: {overall.success_rate.interval})"),
        (f"{overall.mean_steps:.1f}", "steps an episode"),
        (f"{overall.mean_tokens:,.0f}", "tokens an episode"),
        (f"{overall.errors:,}", "episodes with an error"),
    ]
    table = evaluation.table()
    ranges = {
        name: _range(score)
        for name, score in zip((row[0] for row in table.rows), [*evaluation.tasks.values(), overall], strict=True)
    }
    sections = [html.section("Tasks", "", [html.card(table.title, html.table(table, ranges))])]
    if not evaluation:
        sections.append(_failures(evaluation, folder))
    note = f"{evaluation.agent}, in {counted(overall.episodes, 'episode')} of {counted(len(evaluation.tasks), 'task')}."
    return html.page("Agent evaluation", note, figures, sections)


def _range(score: Score) -> str:
    rate = score.success_rate
    return f'<span class="range" style="--low:{rate.low:.1%};--at:{rate.value:.1%};--high:{rate.high:.1%}"></span>'


def _failures(evaluation: Evaluation, folder: Path) -> str:
    failed = [each for each in evaluation.episodes if not each.is_solved]
    counts: Counter[str] = Counter()
    ranks = {}
    for each in failed:
        ranks[each] = counts[each.task]
        counts[each.task] += 1
    bodies, room = {}, _EPISODE_CHARACTERS
    for each in sorted(failed, key=ranks.__getitem__):
        bodies[each] = "".join(_story(each, folder)) if room > 0 or not ranks[each] else ""
        room -= len(bodies[each])
    items = dict.fromkeys(counts, "")
    for each in failed:
        files = (
            f"<p>In <code>{each.path}{TRANSCRIPT}</code>. Its steps replay from <code>{each.path}{TRACE}</code>.</p>"
        )
        items[each.task] += (
            f"<details><summary>Seed {each.seed}: {escape(_ending(each))}</summary>{bodies[each]}{files}</details>"
        )
    note = f"{counted(len(failed), 'episode')} did not get the full score. Open one to read what the agent saw and did."
    return html.section("Failed episodes", note, *([html.card(task, content)] for task, content in items.items()))


def _ending(result: EpisodeResult) -> str:
    if result.error is not None:
        how = f"error: {result.error}"
    elif result.stop_reason == "step_limit":
        how = "reached the limit"
    elif result.stop_reason == "refusal":
        how = "the model refused"
    else:
        how = "stopped without an answer" if result.answer is None else "answered"
    return f"score {result.score:g} after {counted(result.steps, 'step')}, {how}"


def _story(result: EpisodeResult, folder: Path) -> Iterator[str]:
    """Each view, with the move that the agent made on it."""
    last_prompt = None
    for number, turn in enumerate(stored_turns(result, folder), 1):
        prompt, view = (message["content"] for message in turn["messages"][:2])
        if prompt != last_prompt:
            yield f"<h4>Prompt and task</h4><pre class=whole>{escape(prompt)}</pre>"
        yield f"<h4>View {number}</h4><pre>{escape(view)}</pre>"
        if (reply := turn.get("reply")) and reply["content"][:1] not in ("", "{"):  # A bare move follows anyway.
            yield f"<h4>Reply {number}</h4><pre>{escape(reply['content'])}</pre>"
        yield _move(turn["result"], result.answer)
        last_prompt = prompt


def _move(result: dict[str, Any] | None, answer: str | None) -> str:
    if result is None:
        move, outcome = "stop" if answer is None else f"answer: {answer}", ""
    else:
        value = msgspec.json.encode(result["value"]).decode() if result.get("value") is not None else ""
        move, outcome = f"{result['action']} {result['nodeId']} {value}", "done"
        if error := result.get("error"):
            outcome = f"{error['code']}: {error['message']} {error.get('hint', '')}"
        elif navigation := result.get("navigation"):
            outcome = f"{navigation['method']} {navigation['url']} ({navigation['status']})"
        outcome += "".join(f"; {problem['message']}" for problem in result.get("problems", ()))
        outcome += "".join(f"; {msgspec.convert(dialog, Dialog)}" for dialog in result.get("dialogs", ()))
    kind = "move refused" if result and (result.get("error") or result.get("problems")) else "move"
    return f'<p class="{kind}"><code>{escape(move)}</code> {escape(outcome)}</p>'
