"""Recording a trace again, once the site has changed on purpose."""

import json
import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from wci_sim.session.replaying import Played
from wci_sim.session.session import Session
from wci_sim.session.steps import VERSION, Fields, StepFile, save_text

_SIGN_OF_FAILURE = re.compile(r"(?:\+| .* more lines? of) (?:error|raised|requests|scriptErrors|status)(?::|$)")
"""A line of a diff, or the note that stands for those which a long one leaves out."""


def has_broken(played: Played) -> bool:
    """Whether a recorded step fails in a new way, which must not become what is expected of it."""
    return bool(played.error or played.failures) and any(map(_SIGN_OF_FAILURE.match, played.diff))


def save_again(file: StepFile, session: Session, *, has_changed: bool) -> bool:
    """False if the file is up to date. It is then left alone, although its times and random ids would differ."""
    header = file.header
    is_current = header.version == VERSION and any(step.outcome is not None for step in file.steps)
    if is_current and not has_changed and header.ignore_regions == session.trace.ignored_regions:
        return False
    save_text(Path(file.name), "".join(_with_comments(session.trace.to_jsonl(ignore=header.ignore), file)))
    return True


def _with_comments(trace: str, old: StepFile) -> Iterator[str]:
    """Each stays above its step. The new trace has the same steps, and may have others between them."""
    header, *lines = trace.split("\n")[:-1]
    steps, comments = deque(step for step in old.steps if "idle" not in step.fields), deque(old.comments)
    yield f"{header}\n"
    for line in lines:
        if comments and steps and _kind(json.loads(line)) == _kind(steps[0].fields):
            place = steps.popleft().line
            while comments and comments[0][0] < place:
                yield f"{comments.popleft()[1]}\n"
        yield f"{line}\n"
    yield from (f"{text}\n" for _, text in comments)


def _kind(step: Fields) -> set[str]:
    return step.keys() - {"as_agent", "origin", "outcome", "timeout", "value"}
