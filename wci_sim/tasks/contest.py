"""The tasks, the agent and its options: found by name, sent to workers, and told apart from another run's."""

import inspect
import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from types import CodeType, FunctionType, MethodType
from typing import Any, cast

import cloudpickle  # type: ignore[import-untyped]

from wci_sim.agent import Agent, AgentOptions
from wci_sim.errors import UsageError
from wci_sim.importing import Reference, files_behind, is_users_own, users_code
from wci_sim.reasons import reason_for
from wci_sim.runs.folder import code_digest, digest
from wci_sim.tasks.settings import settings_digest
from wci_sim.tasks.task import Task

Tasks = Task | Iterable[Task] | str

_DESCRIBED_DEPTH = 4


class Contest:
    """Tasks and an agent that are given as `module:name` are imported by each worker. Others are pickled for it."""

    def __init__(self, tasks: Tasks, agent: Agent | str, options: AgentOptions) -> None:
        if unknown := sorted(options.keys() - AgentOptions.__optional_keys__):
            raise UsageError(f"there is no option {unknown[0]}")
        self._tasks = tasks if isinstance(tasks, str) else _listed(tasks)
        self._agent, self.options = agent, options

    @cached_property
    def tasks(self) -> dict[str, Task]:
        tasks = _listed(_maker(self._tasks)()) if isinstance(self._tasks, str) else self._tasks
        return {task.name: task for task in tasks}

    @property
    def agent_name(self) -> str:
        return self._agent if isinstance(self._agent, str) else _name_of(self._agent)

    @cached_property
    def _make_agent(self) -> Callable[[], Any]:
        return _maker(self._agent) if isinstance(self._agent, str) else lambda: self._agent

    def new_agent(self) -> Agent:
        """A class or a `module:factory()` gives each episode an agent of its own."""
        agent = self._make_agent()
        with users_code(f"{self.agent_name}() failed"):
            agent = agent() if inspect.isclass(agent) else agent
        if not callable(agent):
            raise UsageError(f"{self.agent_name} is no agent: that is a function of a turn's messages")
        return cast("Agent", agent)

    def pickled(self) -> bytes:
        try:
            return bytes(cloudpickle.dumps(Contest(self._tasks, self._agent, self.options)))
        except (pickle.PicklingError, TypeError) as error:
            raise UsageError(
                f'the tasks and the agent cannot be sent to workers ({reason_for(error)}): give them as "module:name"'
            ) from None

    def digests(self) -> dict[str, str]:
        """They keep the episodes of one agent, model or version of a task from being counted for another."""
        parts = [part for task in self.tasks.values() for part in vars(task).values()]
        return {
            "other or changed tasks": _digest_of(parts),
            "another or a changed agent": _digest_of([self.agent_name, self.new_agent()]),
            "other options": _digest_of([each for pair in sorted(self.options.items()) for each in pair]),
        }

    def settings(self) -> str:
        """A digest of what `digests` passes over. Playing may change it, as when an agent keeps a cache."""
        return settings_digest(self.new_agent(), [self.options, *map(vars, self.tasks.values())])


def _maker(name: str) -> Callable[[], Any]:
    if (reference := Reference.read(name)) is None:
        raise UsageError(f"{name} is not of the form module:name, file.py:name or module:factory()")
    return reference.maker()


def _listed(given: Any) -> list[Task]:
    tasks = list(given) if isinstance(given, Iterable) else [given]
    if not (tasks and all(isinstance(task, Task) for task in tasks)):
        raise UsageError("the tasks must be a Task, or a list of one or more")
    name, count = Counter(task.name for task in tasks).most_common(1)[0]
    if count > 1:
        raise UsageError(f"more than one task is named {name}")
    return tasks


def _name_of(value: Any) -> str:
    named = value.func if isinstance(value, partial) else value if hasattr(value, "__qualname__") else type(value)
    return f"{getattr(named, '__module__', '')}:{getattr(named, '__qualname__', '')}"


def _digest_of(values: list[Any]) -> str:
    functions = (each.func if isinstance(each, partial) else each for each in values if callable(each))
    files = dict.fromkeys(path for function in functions for path in files_behind(function))
    words = (word for value in values for word in _described(value, _DESCRIBED_DEPTH))
    return digest([code_digest(files).encode(), *map(str.encode, words)])


def _described(value: Any, depth: int) -> Iterator[str]:
    """A function's code, and the plain values that it is set up with, such as a model's name.

    Lists and dicts are left to `settings_digest`, since an agent also keeps in them what changes as it runs.
    """
    kind = type(value)  # A proxy such as Flask's `request` raises when it is itself asked what it is.
    parts: Iterable[Any] = ()
    if issubclass(kind, str | bytes | int | float | None):
        yield ascii(value)
    elif issubclass(kind, tuple):
        parts = value
    elif kind is CodeType:
        parts = (value.co_code, *value.co_names, *value.co_consts)
    elif kind is partial:
        parts = (value.func, *value.args, *value.keywords.items())
    elif kind is MethodType:
        parts = (value.__func__, value.__self__)
    elif kind is FunctionType:
        used = inspect.getclosurevars(value)
        named = {**used.globals, **used.nonlocals, **(value.__kwdefaults__ or {})}
        parts = (value.__code__, value.__defaults__, *(named[name] for name in sorted(named)))
    elif callable(value):
        yield _name_of(value if issubclass(kind, type) else kind)
        with suppress(Exception):
            # What a library's object keeps to itself, such as whether an app has answered yet, is no setting.
            is_own = is_users_own(value)
            settings = {} if issubclass(kind, type) else vars(value)
            parts = [each for name, each in settings.items() if is_own or not name.startswith("_")]
    for part in parts if depth else ():
        yield from _described(part, depth - 1)
