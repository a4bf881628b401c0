"""What an agent is asked to do, where it starts, and how it is judged."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from dis import get_instructions
from inspect import signature
from itertools import chain
from types import FunctionType
from typing import SupportsFloat

from wci_sim.errors import UsageError
from wci_sim.importing import accepted
from wci_sim.session import Session


@dataclass(frozen=True)
class Task:
    """Something for an agent to do. Each seed gives one instance of it."""

    name: str
    instruction: str | Callable[[int], str]
    """What the agent is told, or a function that gives it for a seed."""
    start: Callable[[int], Session] | Callable[[], Session]
    """Gives a new, opened session for a seed. If all seeds start alike, it need not take one."""
    check: Callable[..., bool | float]
    """`check(session, answer)` judges the end: true, false or a score from 0 to 1. It may also take a `seed`."""

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name and callable(self.start) and callable(self.check)):
            raise UsageError("a Task takes a name, an instruction, start(seed) and check(session, answer)")

    def instruction_for(self, seed: int) -> str:
        """What the agent is told with this seed."""
        return self.instruction(seed) if callable(self.instruction) else self.instruction

    def session_for(self, seed: int) -> Session:
        """The session from `start`. If `start` opened no page, the site's first page is opened."""
        session = self.start(*[seed] * _takes_seed(self.start))
        if not isinstance(session, Session):
            raise UsageError(f"start of {self.name} returned {type(session).__name__}, not a Session")
        try:
            if session.url == "about:blank":
                session.open()
        except BaseException:
            session.close()
            raise
        return session

    def score(self, session: Session, answer: str | None, seed: int) -> float:
        """The result of `check` as a number. Any result but a bool or a score is an error, even if it is truthy."""
        if session.branch is not None:  # The check may read the database itself.
            session.branch.activate()
        verdict = self.check(session, answer, **accepted(self.check, seed=seed))
        if not (isinstance(verdict, SupportsFloat) and 0 <= float(verdict) <= 1):
            shown = verdict if isinstance(verdict, int | float | None) else type(verdict).__name__
            raise UsageError(f"check of {self.name} returned {shown}, not True, False or a score from 0 to 1")
        return float(verdict)


def _takes_seed(start: Callable[..., Session]) -> bool:
    try:
        signature(start).bind(0)
    except (TypeError, ValueError) as error:  # Compiled code need not have a signature.
        return isinstance(error, ValueError)
    return True


def reads_seed(start: Callable[..., Session]) -> bool:
    """False only if it is sure not to, as with `lambda seed: signed_in()`."""
    if not isinstance(start, FunctionType) or not (code := start.__code__).co_argcount:
        return _takes_seed(start)
    used = (step.argval if isinstance(step.argval, tuple) else (step.argval,) for step in get_instructions(code))
    return not {code.co_varnames[0], "locals", "vars"}.isdisjoint(chain.from_iterable(used))


class EpisodeRandom:
    """Inside each `with`, `random` draws from one episode's own sequence, so an app does the same on any worker."""

    def __init__(self, task_name: str, seed: int) -> None:
        self._other_state = random.Random(f"{task_name} {seed}").getstate()

    def _swap(self, *exception: object) -> None:
        state, self._other_state = self._other_state, random.getstate()
        random.setstate(state)

    __enter__ = __exit__ = _swap
