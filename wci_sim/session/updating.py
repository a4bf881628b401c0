"""Recording a trace again, once the site has changed on purpose."""

from pathlib import Path

from wci_sim.session.replaying import Played
from wci_sim.session.session import Session
from wci_sim.session.steps import VERSION, StepFile
from wci_sim.session.verdicts import failures_of

_SIGNS_OF_FAILURE = tuple(f"+ {key}:" for key in ("error", "raised", "requests", "scriptErrors", "status"))


def has_broken(played: Played) -> bool:
    """Whether a recorded step fails in a new way, which must not become what is expected of it."""
    result = played.result
    fails = played.error is not None or (result is not None and bool(failures_of(result, result.problems)))
    return fails and any(line.startswith(_SIGNS_OF_FAILURE) for line in played.diff)


def save_again(file: StepFile, session: Session, *, has_changed: bool) -> bool:
    """False if the file is up to date. It is then left alone, although its times and random ids would differ."""
    header = file.header
    is_current = header.version == VERSION and any(step.outcome is not None for step in file.steps)
    if is_current and not has_changed and header.ignore_regions == session.trace.ignored_regions:
        return False
    session.trace.save(Path(file.name), ignore=header.ignore)
    return True
