"""The logic of the agent loop, without the call to the model: a turn's messages, and what a reply does."""

from collections.abc import Callable
from typing import Unpack

import msgspec

from wci_sim.agent.browsing import browse, let_a_turn_pass
from wci_sim.agent.moves import Answer, Browsing, Move, Read
from wci_sim.agent.prompt import build_prompt, record_of
from wci_sim.agent.replies import Act, Declined, Unreadable, read_reply
from wci_sim.agent.transcript import Message, StopReason, Transcript, Turn
from wci_sim.agent.viewing import Viewer, default_format
from wci_sim.clock import timestamp
from wci_sim.context import SiteContext
from wci_sim.distiller import DistilOptions, estimate_tokens
from wci_sim.distiller.escaping import one_line
from wci_sim.errors import UsageError
from wci_sim.session import Session
from wci_sim.session.verdicts import failed_requests
from wci_sim.spec.results import ActionError, ActionResult, WaitResult


class AgentOptions(DistilOptions, total=False):
    """The options of an agent's run: those of its views, and these."""

    max_steps: int
    """The most replies that the agent may give. 50 by default."""
    format: str
    """Of the views. By default the outline if the session annotates, and otherwise JSON."""
    current_scope: Callable[[Session], str | None]
    """Picks the scope to show, each turn."""
    prompt: str | Callable[[SiteContext], str]
    """Takes the place of `build_prompt`. The task follows it."""
    distiller: Callable[[Session], str]
    """Writes each view, in place of a format."""


class Episode:
    """An agent's run, for a loop of your own: show `messages`, `take` the reply, until `is_over`."""

    def __init__(self, session: Session, task: str = "", **options: Unpack[AgentOptions]) -> None:
        self.session = session
        self._task = task
        self._steps_left = options.pop("max_steps", 50)
        format, scope = options.pop("format", default_format(session)), options.pop("current_scope", None)
        self._prompt = options.pop("prompt", build_prompt)
        self._distiller = options.pop("distiller", None)
        self._viewer = Viewer(session, format, scope, options)
        self._count = options.get("token_counter", estimate_tokens)
        self._start = session.url
        self._turns: list[Turn] = []
        self._results: list[ActionResult] = []
        self._stop_reason: StopReason | None = None if self._steps_left > 0 else "step_limit"
        self._answer: str | None = None
        self._notes: list[str] = []
        self._messages: list[Message] | None = None
        self._opening = WaitResult()
        if (last := session.backlog.latest_result) is not None:  # Views tell of its other problems.
            self._opening = WaitResult(failed_requests(last), last.dialogs)
        self._let_a_turn_pass()

    @property
    def is_over(self) -> bool:
        """Whether the agent has answered, stopped or used up its steps."""
        return self._stop_reason is not None

    @property
    def transcript(self) -> Transcript:
        """The turns so far."""
        return Transcript(list(self._turns), self._stop_reason, self._answer, self._opening)

    @property
    def messages(self) -> list[Message]:
        """The system prompt, the view and, after the first turn, the last result and a record of earlier steps."""
        if self._messages is None:
            self._messages = self._compose()
        return [message.copy() for message in self._messages]

    def take(self, reply: object) -> ActionResult | None:
        """Carry out the agent's reply. The result is None if that ended the episode, as an answer does."""
        if self.is_over:
            raise UsageError("the episode is over")
        messages, self._messages = self.messages, None
        move, *others = [None] if reply is None else read_reply(reply)
        if move is None or isinstance(move, Answer | Declined):
            result, self._answer = None, None if move is None else move.answer
            self._stop_reason = "refusal" if isinstance(move, Declined) else "agent"
            written = self._answer or ""
        else:
            result = self._carry_out(move)
            self._results.append(result)
            self._notes = ["Only the first of your calls was carried out."] if others else []
            self._steps_left -= 1
            self._stop_reason = None if self._steps_left else "step_limit"
            written = _json({"nodeId": result.node_id, "action": result.action, "value": result.value})
        shown = sum(self._count(message["content"]) for message in messages)
        self._turns.append(Turn(messages, result, shown, self._count(reply if isinstance(reply, str) else written)))
        if result is not None:
            self._let_a_turn_pass()
        return result

    def _let_a_turn_pass(self) -> None:
        self.session.backlog.add(let_a_turn_pass(self.session))
        self._take_backlog()

    def _take_backlog(self) -> None:
        self.session.backlog.append_to(self._results[-1] if self._results else self._opening)

    def _carry_out(self, move: Act | Move | Unreadable) -> ActionResult:
        session, now = self.session, timestamp(self.session.clock.now())
        if isinstance(move, Act):
            return session.dispatch(move.request)
        if isinstance(move, Browsing):
            return browse(session, move)
        if isinstance(move, Read):
            try:
                self._viewer.read(move)
                return ActionResult(True, "", "read", msgspec.to_builtins(move), now)
            except UsageError as error:
                move = Unreadable(f"{error}.")
        assert isinstance(move, Unreadable)
        refusal = ActionError("VALIDATION_FAILED", move.why, "Call one of your tools, as its schema says.")
        return ActionResult(False, "", "", timestamp=now, error=refusal)

    def _compose(self) -> list[Message]:
        view, session = self._view(), self.session
        self._take_backlog()  # The view may have waited for the site's rate.
        if not self._results and self._opening != WaitResult():
            self._notes.append(f"The page's result before your first step: {one_line(_json(self._opening))}")
        prompt = self._prompt if isinstance(self._prompt, str) else self._prompt(session.context)
        task = f"\n\n## The user's task\n{self._task}" if self._task else ""
        contents = [view, *map(_json, self._results[-1:])]
        if self._results or self._notes:
            contents.append("\n".join([f"You are at {session.url}", *self._notes, *record_of(self._results)]))
        system = Message(role="system", content=f"{prompt}\n\nYou start at {self._start}{task}")
        return [system, *(Message(role="user", content=content) for content in contents)]

    def _view(self) -> str:
        if self._distiller is not None:
            return self._distiller(self.session)
        view = self._viewer.view()
        if view.notice:
            self._notes.append(view.notice + " wci_read shows the whole page." * bool(view.cut_count))
        return view.text


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
