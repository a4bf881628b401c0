"""Deciding whether an action may happen. One engine holds the grants and rate windows of one origin."""

from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from wci_sim.clock import Clock, VirtualClock
from wci_sim.context.address_book import AddressBook, Script
from wci_sim.context.addresses import addresses_in
from wci_sim.context.rules import EVERY_SCOPE, Rules, Subject, fold
from wci_sim.context.site_context import SiteContext
from wci_sim.context.windows import RateWindow, with_rates
from wci_sim.dom.navigation import Visit
from wci_sim.errors import UsageError
from wci_sim.forks import Cache, Forkable, Shared
from wci_sim.spec.results import ErrorCode

_NO_RULES = Rules()


class Denial(Struct, frozen=True):
    code: ErrorCode
    message: str
    hint: str


class PolicyEngine(Forkable):
    """Enforces a site's context. Scope names match in any letter case.

    `is_signed_in` and `human_agrees` are asked, with the scope's name, when a grant or a confirmation is missing.
    """

    on_decision: Cache[Callable[[str, str], object]] = staticmethod(lambda decision, scope: None)
    """Told of each grant, revocation and confirmation, with its scope."""
    is_signed_in: Shared[Callable[[str], bool] | None]
    human_agrees: Shared[Callable[[str], bool] | None]

    def __init__(
        self,
        context: SiteContext | None = None,
        *,
        clock: Clock | None = None,
        is_signed_in: Callable[[str], bool] | None = None,
        human_agrees: Callable[[str], bool] | None = None,
    ) -> None:
        for name, callback in (("is_signed_in", is_signed_in), ("human_agrees", human_agrees)):
            if callback is not None and not callable(callback):
                raise UsageError(f"{name} takes a function of the scope, such as `lambda scope: True`")
        self.clock = clock
        self.is_signed_in = is_signed_in
        self.human_agrees = human_agrees
        self.rules = _NO_RULES
        # False while it allows everything, so that a caller need not ask or tell it anything.
        self.has_rules = False
        # False when `check` passes whatever the subjects, so that a caller need not work them out.
        self.restricts_scopes = False
        self._where_to_sign_in = ""
        self._granted: set[str] = set()
        self._confirmed: set[str] = set()
        self._action_windows: tuple[RateWindow, ...] = ()
        self._distil_windows: tuple[RateWindow, ...] = ()
        if context is not None:
            self.tighten(context)

    @cached_property
    def addresses(self) -> AddressBook:
        return AddressBook()

    def tighten(self, context: SiteContext) -> None:
        """Enforce this context's restrictions as well."""
        if context.rules == _NO_RULES:
            return
        self._where_to_sign_in = context.where_to_sign_in or self._where_to_sign_in
        rules = self.rules = self.rules | context.rules
        self.has_rules = True
        self.restricts_scopes = any((rules.denied, rules.allow_lists, rules.auth_required, rules.confirmation_required))
        if self.restricts_scopes and rules != self.addresses.rules:
            self.addresses.tighten(rules)
        self._action_windows = with_rates(self._action_windows, rules.action_rates)
        self._distil_windows = with_rates(self._distil_windows, rules.distil_rates)

    def grant_auth(self, scope: str) -> None:
        """The user is signed in for this scope, or for all with `*`, until `revoke_auth`."""
        self._granted.add(_scope_name(scope))
        self.on_decision("grant", scope)

    def revoke_auth(self, scope: str) -> None:
        """Take back the grant for this scope, or all grants with `*`."""
        name = _scope_name(scope)
        if name == EVERY_SCOPE:
            self._granted.clear()
        elif EVERY_SCOPE in self._granted:
            self._granted = (self._granted | self.rules.auth_required) - {EVERY_SCOPE}
        self._granted.discard(name)
        self.on_decision("revoke", scope)

    def confirm(self, scope: str) -> None:
        """The human agrees to the next successful action in this scope, or in any with `*`."""
        self._confirmed.add(_scope_name(scope))
        self.on_decision("confirm", scope)

    def withdraw_confirmations(self) -> None:
        """Take back the confirmations that no action has used."""
        self._confirmed.clear()

    def is_scope_denied(self, scope: str) -> bool:
        """Whether the site denies the scope or leaves it off an allow list."""
        return self._scope_denial(Subject((scope,))) is not None

    def requires_auth(self, scope: str) -> bool:
        """Whether the scope needs a signed-in user, even if that has been granted."""
        return not self.rules.auth_required.isdisjoint((fold(scope), EVERY_SCOPE))

    def requires_human_confirmation(self, scope: str) -> bool:
        """Whether the scope needs a confirmation, even if one has been given."""
        return not self.rules.confirmation_required.isdisjoint((fold(scope), EVERY_SCOPE))

    def check(self, subjects: Sequence[Subject], *, may_ask: bool = True) -> Denial | None:
        """Why an action on these subjects is refused, if it is. The human is asked last, when nothing else stops it."""
        if not self.restricts_scopes:
            return None
        for subject in subjects:
            if denial := self._scope_denial(subject):
                return denial
        for scope in _unmet(subjects, self.rules.auth_required, self._granted):
            if not (may_ask and self.is_signed_in and _is_signed_in(self.is_signed_in(scope))):
                hint = "Sign in first, or ask the user to. Only the host program can grant it; do not retry until then."
                hint = f"{hint} {self._where_to_sign_in}".rstrip()
                return Denial("AUTH_REQUIRED", f'Scope "{scope}" requires authentication.', hint)
            self.on_decision("signed_in", scope)
        for scope in _unmet(subjects, self.rules.confirmation_required, self._confirmed):
            if not (may_ask and self.human_agrees and _is_consent(self.human_agrees(scope))):
                hint = "Tell the user what this action will do and ask for their consent. Retry only once they confirm."
                return Denial("HUMAN_CONFIRMATION_REQUIRED", f'Scope "{scope}" requires human confirmation.', hint)
            self.confirm(scope)
        return None

    def restricted(self, subjects: Iterable[Subject]) -> tuple[Subject, ...]:
        """Those that are denied, or need a grant or a confirmation, whether or not they have it."""
        needed = self.rules.auth_required | self.rules.confirmation_required
        return tuple(each for each in dict.fromkeys(subjects) if self._scope_denial(each) or _needs(each, needed))

    def needing_confirmation(self, subjects: Iterable[Subject]) -> tuple[Subject, ...]:
        return tuple(each for each in subjects if _needs(each, self.rules.confirmation_required))

    def subjects_at(self, visit: Visit, script: Script | None = None) -> list[Subject]:
        """What a request works on: as much as the least guarded link, form or frame that has led to its address."""
        reached = addresses_in("GET", visit.within) if visit.within else ()
        addresses = [each for each in addresses_in(visit.method, visit.url) if each not in reached]
        return self.addresses.guards_at(addresses, self._strictness, script)

    def _strictness(self, subjects: Sequence[Subject]) -> tuple[bool, ...]:
        """Orders what an action could be charged to, from the least guarded. Unlike `check`, it asks nobody."""
        rules = self.rules
        return (
            any(map(self._scope_denial, subjects)),
            any(_unmet(subjects, rules.confirmation_required, self._confirmed)),
            any(_unmet(subjects, rules.auth_required, self._granted)),
            any(_unmet(subjects, rules.confirmation_required, set())),
        )

    def commit(self, subjects: Sequence[Subject]) -> None:
        """An action on these subjects succeeded: use up the confirmations that it needed, and count it."""
        self.use_confirmations(subjects)
        for window in self._action_windows:
            window.record(self._now())

    def use_confirmations(self, subjects: Sequence[Subject]) -> None:
        """Use up the confirmations that an action on these subjects needs."""
        if self._confirmed and (required := self.rules.confirmation_required):
            names = {fold(scope) for subject in subjects for scope in subject.chain}
            if next(_unmet(subjects, required, self._confirmed - {EVERY_SCOPE}), None) is not None:
                self._confirmed.discard(EVERY_SCOPE)
            self._confirmed -= names if EVERY_SCOPE in required else names & required

    def count_distil(self) -> None:
        """Count a view against the site's rate."""
        for window in self._distil_windows:
            window.record(self._now())

    def action_delay(self) -> float:
        """Seconds until the site's rate allows another action: 0.0 if it does now, infinite if it never will."""
        return self._delay(self._action_windows) if self._action_windows else 0.0

    def distil_delay(self) -> float:
        """As `action_delay`, for a view."""
        return self._delay(self._distil_windows) if self._distil_windows else 0.0

    def _delay(self, windows: tuple[RateWindow, ...]) -> float:
        now = self._now()
        return windows[0].delay(now) if len(windows) == 1 else max(window.delay(now) for window in windows)

    def _now(self) -> float:
        if self.clock is None:
            self.clock = VirtualClock()
        return self.clock.now()

    def _scope_denial(self, subject: Subject) -> Denial | None:
        rules, chain = self.rules, subject.chain
        names = [fold(scope) for scope in chain]
        if EVERY_SCOPE in rules.denied:
            return Denial("SCOPE_DENIED", "The site denies agents every scope.", "Do not retry. Tell the user.")
        if not rules.denied.isdisjoint(names):
            scope = next(scope for scope in chain if fold(scope) in rules.denied)
            hint = "Do not retry, by this node or another. Tell the user that they must do this themselves."
            return Denial("SCOPE_DENIED", f'The site denies agents the scope "{scope}".', hint)
        if subject.must_be_allowed and (unmet := [scopes for scopes in rules.allow_lists if scopes.isdisjoint(names)]):
            message = f'Scope "{chain[0] if chain else ""}" is not among those that the site allows agents.'
            return Denial(
                "SCOPE_DENIED", message, f"Do not retry. Allowed scopes: {', '.join(min(map(sorted, unmet)))}."
            )
        return None


def _scope_name(scope: object) -> str:
    if not isinstance(scope, str):
        raise UsageError(f'name one scope, or "*" for all, not {type(scope).__name__}')
    return fold(scope)


def _is_signed_in(answer: object) -> bool:
    """A user or a cookie will do for a yes."""
    _refuse_awaitable("is_signed_in", answer)
    return bool(answer)


def _is_consent(answer: object) -> bool:
    """Only True is, since the text "no" is truthy too."""
    _refuse_awaitable("human_agrees", answer)
    if answer and answer is not True:
        raise UsageError(f"human_agrees must return True or False, not {type(answer).__name__}")
    return answer is True


def _refuse_awaitable(name: str, answer: object) -> None:
    if isinstance(answer, Coroutine):
        answer.close()
    if isinstance(answer, Awaitable):
        raise UsageError(f"{name} must be a plain function, not an async one: a session cannot await it")


def _needs(subject: Subject, required: frozenset[str]) -> bool:
    return next(_unmet([subject], required, set()), None) is not None


def _unmet(subjects: Sequence[Subject], required: frozenset[str], met: set[str]) -> Iterator[str]:
    """The scopes that lack a grant or a confirmation, each once.

    Every scope that the site names needs its own. Where it says `*`, one for any scope in a subject's chain will do.
    """
    if not required or EVERY_SCOPE in met:
        return
    scopes = {fold(scope): scope for subject in subjects for scope in subject.chain}
    for name, scope in scopes.items():
        if name in required and name not in met:
            yield scope
    if EVERY_SCOPE in required:
        for subject in subjects:
            if subject.must_be_allowed and met.isdisjoint(map(fold, subject.chain)):
                yield subject.chain[0] if subject.chain else EVERY_SCOPE
