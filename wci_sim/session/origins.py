"""Each origin's context and policy, which outlive its pages."""

from collections.abc import Callable

from wci_sim.context import Locations, PolicyEngine, SiteContext, asks_to_sign_in, discover
from wci_sim.dom import urls
from wci_sim.errors import UsageError
from wci_sim.forks import Forkable, Shallow, Shared
from wci_sim.net import Client, Response

Question = Callable[[str], bool]


class Origins(Forkable):
    _contexts: Shallow[dict[str, SiteContext]]

    _is_signed_in: Shared[Question | None]
    _human_agrees: Shared[Question | None]
    _searched: Shared[frozenset[tuple[str, Locations]]]
    _cookie_names: Shared[dict[str, frozenset[str] | None]]

    def __init__(
        self, client: Client, context: SiteContext | bool, is_signed_in: Question | None, human_agrees: Question | None
    ) -> None:
        if not isinstance(context, SiteContext | bool):
            raise UsageError(f"context takes True, False or a SiteContext, not {type(context).__name__}")
        self._given = None if context is True else context or SiteContext()
        """It stands for every origin's own, which is then not looked for."""
        self._client = client
        self._is_signed_in = is_signed_in
        self._human_agrees = human_agrees
        self.policies: dict[str, PolicyEngine] = {}
        self._contexts = {}
        self._locations: dict[str, Locations] = {}
        self._searched = frozenset()
        self._cookie_names = {}
        """As of each origin's last page, or None if that was a login. Replaced, never changed."""

    def policy(self, origin: str) -> PolicyEngine:
        """It can take grants at once, and gets its rules when the origin's first page loads."""
        if origin not in self.policies:
            self.policies[origin] = PolicyEngine(
                clock=self._client.clock, is_signed_in=self._is_signed_in, human_agrees=self._human_agrees
            )
        return self.policies[origin]

    @property
    def restricting(self) -> list[PolicyEngine]:
        """The policies that guard some scope."""
        return [policy for policy in self.policies.values() if policy.restricts_scopes]

    def context(self, origin: str) -> SiteContext:
        return self._contexts[origin]

    def learn(self, page: Response, locations: Locations) -> SiteContext:
        """Load what a page points to. Rules only add up, so entering a site by another page escapes none."""
        origin = urls.origin(page.url)
        if self._given is not None:
            self.policy(origin).tighten(self._contexts.setdefault(origin, self._given))
            return self._given
        context = self._contexts.get(origin)
        is_new = context is None or (locations and (origin, locations) not in self._searched)
        if context is not None and not (is_new or context.is_partial):
            return context
        # At a login, a search with cookies could replace the CSRF token or the page that the site means to return to.
        cookies = None if asks_to_sign_in(page) else frozenset(cookie.name for cookie in self._client.cookies)
        may_have_signed_in = cookies is not None and cookies != self._cookie_names.get(origin)
        if context is None or is_new or may_have_signed_in:
            known = locations | self._locations.get(origin, locations)
            context = discover(self._client, origin, known, with_cookies=cookies is not None)
            self.policy(origin).tighten(context)
            self._contexts[origin], self._locations[origin] = context, known
            self._searched |= {(origin, locations)}
        self._cookie_names = self._cookie_names | {origin: cookies}
        return context
