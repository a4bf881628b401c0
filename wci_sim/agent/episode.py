"""The logic of the agent loop, without the call to the model: a turn's messages, and what a reply does."""

from collections.abc import Callable
from copy import copy
from typing import Any, Self, Unpack

import msgspec
from msgspec.structs import replace

from wci_sim.agent.browsing import browse, let_a_turn_pass
from wci_sim.agent.chats import Message, text_of, without_value
from wci_sim.agent.moves import Answer, Browsing, Move, Read
from wci_sim.agent.prompt import ON_MEMORY, ON_TEXT_MOVES, build_prompt
from wci_sim.agent.record import MEMORY_TOKENS, RecordedStep, note_of, record_of
from wci_sim.agent.replies import Declined, Dispatch, Unreadable, read_reply
from wci_sim.agent.telling import dispatch_by_handles, told
from wci_sim.agent.transcript import StopReason, Transcript, Turn
from wci_sim.agent.viewing import Viewer, default_format
from wci_sim.bridge.requests import as_text, read_request
from wci_sim.clock import timestamp
from wci_sim.context import SiteContext
from wci_sim.distiller import DistilOptions, estimate_tokens
from wci_sim.distiller.escaping import one_line
from wci_sim.errors import UsageError
from wci_sim.masking import PASSWORD_MASK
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
    memory_tokens: int
    """How much of its own words the agent is shown again. 2,000 by default."""
    text_moves: bool
    """For a model without tools: the prompt says how to write a move in the text of a reply."""


class Episode:
    """An agent's run, for a loop of your own. Until `is_over`, send `messages` to the model and `take` its reply."""

    def __init__(self, session: Session, task: str = "", **options: Unpack[AgentOptions]) -> None:
        self.session = session
        self._task = task
        self._steps_left = options.pop("max_steps", 50)
        format, scope = options.pop("format", default_format(session)), options.pop("current_scope", None)
        self._prompt = options.pop("prompt", None)
        self._memory_tokens = options.pop("memory_tokens", MEMORY_TOKENS)
        self._text_moves = options.pop("text_moves", False)
        self._distiller = options.pop("distiller", None)
        self._viewer = Viewer(session, format, scope, options)
        self._count = options.get("token_counter", estimate_tokens)
        self._start = session.url
        self._turns: list[Turn] = []
        self._steps: list[RecordedStep] = []
        self._has_outline = False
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
        """The turns so far. A secret is masked in all of them, even in turns from before it was typed."""
        mask = self.session.secrets.mask_json
        turns = [replace(turn, messages=mask(turn.messages), reply=mask(turn.reply)) for turn in self._turns]
        return Transcript(turns, self._stop_reason, self._answer, self._opening)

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
        shown = sum(self._count(message["content"]) for message in messages)
        if reply is None:
            self._stop_reason = "agent"
            self._turns.append(Turn(messages, None, shown, 0))
            return None
        (move, *others), words, sent = read_reply(reply, text_moves=self._text_moves)
        written = self._count(text_of(sent))
        if isinstance(move, Answer | Declined):
            self._answer, self._stop_reason = move.answer, "refusal" if isinstance(move, Declined) else "agent"
            self._turns.append(Turn(messages, None, shown, written, sent))
            return None
        result, terms = self._carry_out(move)
        if isinstance(move, Dispatch) and result.value == PASSWORD_MASK:
            value = as_text(read_request(move.request)[2]) or ""
            words, sent = without_value(words, value), without_value(sent, value)
        note = note_of(self.session.secrets.mask(words), self._memory_tokens, self._count)
        self._steps.append(RecordedStep(result, terms, *note))
        self._turns.append(Turn(messages, result, shown, written, sent))
        self._notes = ["Only the first of your calls was carried out."] if others else []
        self._steps_left -= 1
        self._stop_reason = None if self._steps_left else "step_limit"
        self._let_a_turn_pass()
        return result

    def fork(self) -> Self:
        """An independent copy on a fork of the session. Close its `session` when you are done."""
        twin = copy(self)
        twin.session = self.session.fork()
        twin._viewer, twin._opening = self._viewer.fork(twin.session), copy(self._opening)
        twin._turns, twin._steps, twin._notes = self._turns.copy(), self._steps.copy(), self._notes.copy()
        if self._steps:  # The last result still gets what the page does before the next view.
            last, result = len(self._steps) - 1, copy(self._steps[-1].result)
            twin._steps[last] = self._steps[last]._replace(result=result)
            twin._turns[last] = replace(self._turns[last], result=result)
        return twin

    def _let_a_turn_pass(self) -> None:
        self.session.backlog.add(let_a_turn_pass(self.session))
        self._take_backlog()

    def _take_backlog(self) -> None:
        self.session.backlog.append_to(self._steps[-1].result if self._steps else self._opening)

    def _carry_out(self, move: Dispatch | Move | Unreadable) -> tuple[ActionResult, dict[str, Any] | None]:
        if isinstance(move, Dispatch) and self._has_outline:
            return dispatch_by_handles(self.session, move.request)
        return self._result_of(move), {} if self._has_outline else None

    def _result_of(self, move: Dispatch | Move | Unreadable) -> ActionResult:
        session, now = self.session, timestamp(self.session.clock.now())
        if isinstance(move, Dispatch):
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
        hint = "Write one move as JSON." if self._text_moves else "Call one of your tools, as its schema says."
        refusal = ActionError("VALIDATION_FAILED", move.why, hint)
        return ActionResult(False, "", "", timestamp=now, error=refusal)

    def _compose(self) -> list[Message]:
        view, session = self._view(), self.session
        self._take_backlog()  # The view may have waited for the site's rate.
        if not self._steps and self._opening != WaitResult():
            self._notes.append(f"The page's result before your first step: {one_line(_json(self._opening))}")
        contents = [view, *(_json(told(step.result, step.terms)) for step in self._steps[-1:])]
        if self._steps or self._notes:
            record = map(session.secrets.mask, record_of(self._steps, self._memory_tokens))
            contents.append("\n".join([f"You are at {session.url}", *self._notes, *record]))
        system = Message(role="system", content=self._system_prompt())
        return [system, *(Message(role="user", content=content) for content in contents)]

    def _system_prompt(self) -> str:
        prompt, context = self._prompt, self.session.context
        if prompt is None:
            prompt = build_prompt(context, tool=None) if self._text_moves else build_prompt(context)
            prompt += f"\n- {ON_MEMORY}" * (self._memory_tokens > 0)
        sections = [
            prompt if isinstance(prompt, str) else prompt(context),
            ON_TEXT_MOVES if self._text_moves else "",
            f"You start at {self._start}",
            self._task and f"## The user's task\n{self._task}",
        ]
        return "\n\n".join(filter(None, sections))

    def _view(self) -> str:
        if self._distiller is not None:
            return self._distiller(self.session)
        view = self._viewer.view()
        self._has_outline = view.outline is not None
        if view.notice:
            means = '{"part": 1}' if self._text_moves else "wci_read"
            self._notes.append(view.notice + f" {means} shows the whole page." * bool(view.cut_count))
        return view.text


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
