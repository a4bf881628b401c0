"""What an agent sends and gets back, in the protocol's JSON shape."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from wci_sim.spec.wire import State, WireType

ErrorCode = Literal[
    "VALIDATION_FAILED",
    "NODE_NOT_FOUND",
    "SCOPE_DENIED",
    "AUTH_REQUIRED",
    "HUMAN_CONFIRMATION_REQUIRED",
    "RATE_LIMITED",
    "PRECONDITION_UNMET",
    "ACTION_NOT_SUPPORTED",
    "UNKNOWN_ERROR",
]


class ActionRequest(WireType, rename="camel"):
    """An action as an object. A dict with `nodeId`, `action` and `value` does as well."""

    node_id: str
    action: str
    value: Any = None


class StateChange(WireType, gc=False):
    before: State
    after: State


class SideEffect(WireType, rename="camel"):
    node_id: str
    change: State
    """The node's whole new state."""


class ActionError(WireType):
    """Why an action failed. The hint tells a model what to do next."""

    code: ErrorCode
    message: str
    hint: str


class Problem(WireType):
    """Something that went wrong on the page because of a step, although the step itself was carried out."""

    kind: Literal["request", "script", "style", "unsupported"]
    """A request got a 4xx, a 5xx or no answer; a script threw; a style sheet was passed over; or the page needs
    something that cannot run here."""
    message: str


class Dialog(msgspec.Struct, frozen=True):
    """An `alert`, a `confirm` or a `prompt` that a script opened."""

    kind: str
    message: str
    """The page's text, with any secret masked."""
    answer: bool | str | None
    """What the script was given: None for an alert, or for a prompt that was cancelled."""

    def __str__(self) -> str:
        message, answer = (msgspec.json.encode(each).decode() for each in (self.message, self.answer))
        return f"{self.kind}({message})" + ("" if self.kind == "alert" else f", answered {answer}")


class Download(msgspec.Struct, dict=True):
    """A file that a browser would have saved. Its `content`, in bytes, is for the host program and is in no JSON."""

    name: str
    type: str
    size: int
    if TYPE_CHECKING:
        content: bytes = b""

    def __str__(self) -> str:
        return f"{msgspec.json.encode(self.name).decode()} ({self.type}, {self.size} bytes)"


class NavigationResult(WireType, repr_omit_defaults=True):
    """Where a step took the tab."""

    method: str
    """The method of the first request. The URL and status are those after any redirects."""
    url: str
    status: int
    problems: Sequence[Problem] = ()
    """What went wrong during `open`, `back` or `reload`. An action has its problems in its own result."""
    dialogs: Sequence[Dialog] = ()
    """The dialogs that opened during `open`, `back` or `reload`."""
    downloads: Sequence[Download] = ()


class WaitResult(WireType):
    """What went wrong on the page while time passed, and its dialogs and downloads."""

    problems: Sequence[Problem] = ()
    dialogs: Sequence[Dialog] = ()
    downloads: Sequence[Download] = ()


class EvaluationResult(WaitResult):
    """That of an `evaluate` step."""

    value: Any = None


class ActionResult(WireType, rename="camel", repr_omit_defaults=True, gc=False):
    """True when the action succeeded, so `assert session.click("pay")` checks it."""

    success: bool
    node_id: str
    action: str
    value: Any = None
    timestamp: str = ""
    state_change: StateChange | None = None
    side_effects: list[SideEffect] = []  # noqa: RUF012 (msgspec makes a new one each time)
    error: ActionError | None = None
    navigation: NavigationResult | None = None
    problems: Sequence[Problem] = ()
    """The failed requests and script errors that the action caused in a session."""
    dialogs: Sequence[Dialog] = ()
    """Each `alert`, `confirm` and `prompt` that it led to, with the answer that was given."""
    downloads: Sequence[Download] = ()

    def __bool__(self) -> bool:
        return self.success
