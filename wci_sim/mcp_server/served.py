"""The session behind the tools: its pace, and what only the human can allow in it."""

import math
from collections import deque
from collections.abc import Generator, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from wci_sim import limits
from wci_sim.agent.browsing import browse, let_a_turn_pass
from wci_sim.agent.moves import Browsing, Open
from wci_sim.agent.telling import dispatch_by_handles, told
from wci_sim.context.rules import EVERY_SCOPE, fold, folded
from wci_sim.errors import UsageError
from wci_sim.mcp_server.catalogue import Act
from wci_sim.mcp_server.questions import HumanAnswer, Obstacle, Question, explain, question_about
from wci_sim.mcp_server.sites import OnePage
from wci_sim.net import SiteSource
from wci_sim.session import Session
from wci_sim.session.verdicts import failed_requests
from wci_sim.spec.results import ActionRequest, ActionResult, WaitResult

# The longest that one call waits for a live site's rate limits, in all.
WAIT_SECONDS = 5.0
# The SDKs' clients give up on a call that asks more than ten times.
MOST_QUESTIONS = 8


class Allowance:
    """What is left to one call."""

    def __init__(self) -> None:
        self.seconds = WAIT_SECONDS
        self.questions = MOST_QUESTIONS
        self.is_cancelled = False
        """Set from the client's thread."""


class Acted(NamedTuple):
    result: ActionResult
    terms: dict[str, Any] | None
    """The model's own for the action, if it was shown an outline."""

    @property
    def for_model(self) -> object:
        return self.result if self.terms is None else told(self.result, self.terms)


class ServedSession:
    def __init__(self, site: SiteSource | None, grants: Iterable[str] = (), **options: Any) -> None:
        """Without a site, the first allowed origin stands in for one, and no page opens by itself."""
        self.history: deque[Acted] = deque(maxlen=limits.HISTORY)
        """Not the session's, which also has the refusals that the human then lifted."""
        self.has_shown_outline = False
        self._has_site = site is not None
        self._grants = folded(grants)
        self._wanted_scope = ""
        self._success_count = 0
        self._unreported: list[WaitResult] = []
        self._session: Session | None = None
        if site is None:
            site = next(iter(options.get("allow_origins", ())), None)
        elif isinstance(site, str | Path) and "://" not in str(site) and Path(site).is_file():
            site = OnePage(Path(site))
        if site is not None:
            self._session = Session(
                site, throttle=False, is_signed_in=self._is_granted, human_agrees=self._note_wanted, **options
            )

    def take_unreported(self) -> list[WaitResult]:
        """What the page has done that is in no action's result."""
        taken, self._unreported = self._unreported, []
        return taken if self._session is None else [*taken, self._session.backlog.take()]

    def mask(self, text: str) -> str:
        return text if self._session is None else self._session.secrets.mask(text)

    def close(self) -> None:
        if self._session is not None:
            self._session.close()

    @property
    def session(self) -> Session:
        if self._session is None:
            raise UsageError("no site is allowed: the user must start the server with a SITE or --allow-origin")
        return self._session

    def on_a_page(self) -> Session:
        session = self.session
        if session.url == "about:blank" and self._has_site:
            session.backlog.add(session.open())
        if session.url == "about:blank":
            raise UsageError("no page is open: call wci_open_page first")
        return session

    def ready_to_look(self, allowance: Allowance | None = None) -> Session:
        session = self.on_a_page()
        session.backlog.add(let_a_turn_pass(session))
        self._pause(session.policy.distil_delay(), allowance or Allowance())
        return session

    def act(self, act: Act | Browsing, allowance: Allowance) -> Generator[Question, HumanAnswer, Acted]:
        """Yields what the human must be asked. Other calls may run before the answer comes."""
        session = self.session if isinstance(act, Open) else self.on_a_page()
        if isinstance(act, Act):
            self._pause(session.policy.action_delay(), allowance)
        if allowance.is_cancelled:
            raise UsageError("the call was cancelled")
        confirmed: list[str] = []
        result, terms = self._dispatch(act, confirmed)
        while result.error and result.error.code in ("AUTH_REQUIRED", "HUMAN_CONFIRMATION_REQUIRED"):
            scope, is_about_auth = self._wanted_scope, result.error.code == "AUTH_REQUIRED"
            question = question_about(result, scope, session, is_about_auth=is_about_auth)
            if obstacle := (yield from self._ask(question, allowance)):
                explain(result, obstacle)
                break
            # Its script errors tell of the refusal, which has just been lifted.
            self._unreported.append(WaitResult(failed_requests(result), result.dialogs))
            if is_about_auth:
                session.policy.grant_auth(scope)
            else:
                confirmed.append(scope)
            result, terms = self._dispatch(act, confirmed)
        if isinstance(act, Act):
            self.history.append(Acted(result, terms))
        return Acted(result, terms)

    def _ask(self, question: Question, allowance: Allowance) -> Generator[Question, HumanAnswer, Obstacle | None]:
        if not allowance.questions:
            return "too_many_questions"
        allowance.questions -= 1
        before = self._mark()
        answer = yield question
        if answer != "yes":
            return answer
        return None if self._mark() == before else "page_changed"

    def _mark(self) -> object:
        document = self.session.document
        return document, document.version, self._success_count

    def _dispatch(self, act: Act | Browsing, confirmed: list[str]) -> Acted:
        """The human agreed to this action, so no confirmation is left behind for another."""
        policy = self.session.policy
        self._unreported.append(self.session.backlog.take())  # Or the action would fail for what came before it.
        for scope in confirmed:
            policy.confirm(scope)
        try:
            acted = self._carry_out(act)
        finally:
            policy.withdraw_confirmations()
        self._success_count += acted.result.success
        return acted

    def _carry_out(self, act: Act | Browsing) -> Acted:
        if not isinstance(act, Act):
            return Acted(browse(self.session, act), {} if self.has_shown_outline else None)
        request = ActionRequest(act.node_id, act.action, act.value)
        if self.has_shown_outline:
            return Acted(*dispatch_by_handles(self.session, request))
        return Acted(self.session.dispatch(request), None)

    def _pause(self, delay: float, allowance: Allowance) -> None:
        """A wait that is not made comes back to the model as a refusal, which says how long it would be."""
        cost = delay if self.session.live_origins else 0
        if 0 < delay < math.inf and cost <= allowance.seconds:
            allowance.seconds -= cost
            self.session.backlog.add(self.session.wait(delay))

    def _is_granted(self, scope: str) -> bool:
        return not self._grants.isdisjoint((fold(scope), EVERY_SCOPE)) or self._note_wanted(scope)

    def _note_wanted(self, scope: str) -> bool:
        """The policy asks in the middle of an action, when the client cannot be."""
        self._wanted_scope = scope
        return False
