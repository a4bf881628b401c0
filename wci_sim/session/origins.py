"""Each origin's context and policy, which outlive its pages."""

from collections.abc import Callable
from copy import copy
from typing import Self

from wci_sim.context import Locations, PolicyEngine, SiteContext, discover
from wci_sim.net import Client

Question = Callable[[str], bool]


class Origins:
    def __init__(self, client: Client, is_signed_in: Question | None, human_agrees: Question | None) -> None:
        self._client = client
        self._is_signed_in = is_signed_in
        self._human_agrees = human_agrees
        self._policies: dict[str, PolicyEngine] = {}
        self._contexts: dict[str, SiteContext] = {}
        self._locations: dict[str, Locations] = {}
        self._searched: frozenset[tuple[str, Locations]] = frozenset()
        self._cookies: dict[str, set[tuple[str, str]]] = {}
        """Those with which each origin's files were last refused. Replaced, never changed."""

    def policy(self, origin: str) -> PolicyEngine:
        """It can take grants at once, and gets its rules when the origin's first page loads."""
        if origin not in self._policies:
            self._policies[origin] = PolicyEngine(
                clock=self._client.clock, is_signed_in=self._is_signed_in, human_agrees=self._human_agrees
            )
        return self._policies[origin]

    def context(self, origin: str) -> SiteContext:
        return self._contexts[origin]

    def learn(self, origin: str, locations: Locations) -> SiteContext:
        """Load what a page points to. Rules only add up, so entering a site by another page escapes none."""
        if (
            origin not in self._contexts
            or (locations and (origin, locations) not in self._searched)
            or (self._contexts[origin].is_partial and self._cookies[origin] != self._cookie_values())
        ):
            known = locations | self._locations.get(origin, locations)
            context = discover(self._client, origin, known)
            self.policy(origin).tighten(context)
            self._contexts[origin], self._locations[origin] = context, known
            self._searched |= {(origin, locations)}
            if context.is_partial:
                self._cookies = self._cookies | {origin: self._cookie_values()}
        return self._contexts[origin]

    def fork(self, client: Client) -> Self:
        twin = copy(self)
        twin._client, twin._contexts, twin._locations = client, self._contexts.copy(), self._locations.copy()
        twin._policies = {origin: policy.fork(client.clock) for origin, policy in self._policies.items()}
        return twin

    def _cookie_values(self) -> set[tuple[str, str]]:
        return {(cookie.name, cookie.value) for cookie in self._client.cookies}
