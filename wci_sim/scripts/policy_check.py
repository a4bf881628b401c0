"""Site policy for what a script does on the agent's behalf.

An allowed button whose handler submits a denied form would otherwise be a way round the denial. So a script's click,
submission, reset or request is put to the test that the agent's own would be, and is left undone if it fails.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from wci_sim.bridge.subjects import subjects_of
from wci_sim.bridge.ways import note_ways, visit_from
from wci_sim.context import PolicyEngine, Subject
from wci_sim.context.address_book import Script
from wci_sim.dom import AnchorElement, Element, FormElement, MouseEvent, Navigation, urls
from wci_sim.dom.navigation import Traversal, Visit, WindowClosing
from wci_sim.errors import OffSiteError
from wci_sim.net.client import RedirectCheck
from wci_sim.scripts.service import Service
from wci_sim.spec.frames import find_node
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.results import ActionError

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm


_FORM_OPERATIONS = ("HTMLFormElement.requestSubmit", "HTMLFormElement.reset", "HTMLFormElement.submit")
CHECKED_OPERATIONS = frozenset(("EventTarget.dispatchEvent", "HTMLElement.click", *_FORM_OPERATIONS))


class PolicyCheck(Service):
    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self.is_between_actions = True
        self.has_seen_action = False
        self._refusal: ActionError | None = None
        self._passed: list[Subject] = []
        self._read_forms: dict[FormElement, None] = {}

    @property
    def is_unprompted(self) -> bool:
        """Whether the page acts of itself, before the agent has touched it."""
        is_loading = self.realm.loader.is_loading and self.realm.document.frame_element is None
        return is_loading or (self.is_between_actions and not self.has_seen_action)

    def permits(self, operation: str, element: object, arguments: Sequence[object]) -> bool:
        if not isinstance(element, Element):
            return True
        if operation == "EventTarget.dispatchEvent":
            event = arguments[0]
            kind = "click" if isinstance(event, MouseEvent) else "submit" if isinstance(element, FormElement) else None
            return getattr(event, "type", "") != kind or self._permits(element, kind or "")
        return self._permits(element, "submit" if operation in _FORM_OPERATIONS else "click")

    def note_read(self, form: FormElement) -> None:
        self._read_forms[form] = None

    def permits_request(self, method: str, url: str) -> bool:
        """One with a body also counts as submitting the forms whose entries the script has just collected."""
        forms = () if method in ("GET", "HEAD") else self._read_forms
        is_allowed = all(self._permits(form, "submit") for form in forms) and self._permits_sending(method, url)
        if is_allowed and (person := self.realm.document.person) is not None:
            person.request_count += 1
        return is_allowed

    def redirect_check(self, method: str, url: str, check_url: Callable[[str, bool], None]) -> RedirectCheck:
        """An address that no link or form offers may be another name for a guarded one. `check_url` comes first."""

        def check(next_method: str, next_url: str) -> None:
            check_url(next_url, True)
            is_made_up = (policy := self.policy()) is not None and not policy.addresses.is_offered(url, method)
            if is_made_up and not self._permits_visit(Visit(next_url, next_method), Script(self.realm.document.url)):
                raise OffSiteError(f"{url} redirects to an address that the site restricts")

        return check

    def permits_frame(self, url: str) -> bool:
        return self._permits_visit(Visit(url), Script(self.realm.document.url, shows_frame=True))

    def permits_route(self, url: str) -> bool:
        """For a move within the page. A reload would ask for the address, and a router shows what is there."""
        here = self.realm.document.url
        return self._permits_visit(Visit(url, within=here), Script(here))

    def permits_link(self, url: str | None) -> bool:
        """For a move to a fragment, or one that is a reload. Any other is tested when the page has settled."""
        if url is not None and visit_from(self.realm.document, url).within:
            return self.permits_route(url)
        return url != self.realm.document.url or self._permits_visit(Visit(url))

    def take_over(self, outer: PolicyCheck) -> None:
        """A new frame's scripts are checked from the start, once the agent has acted on the page around it."""
        self.has_seen_action = outer.has_seen_action or not outer.is_between_actions

    def finish(self, *, is_action: bool) -> ActionError | None:
        """The page has settled. Returns why something that it tried was left undone."""
        document = self.realm.document
        if (leaving := document.pending_navigation) and not self._permits_leaving(leaving):
            document.pending_navigation = None
        refusal, self._refusal, self._read_forms = self._refusal, None, {}
        self.has_seen_action |= is_action
        self.is_between_actions = False
        if self._passed:
            passed, self._passed = self._passed, []
            if (policy := self.realm.runner.bridge.policy_for(document)) is not None:
                policy.use_confirmations(passed)
        return refusal

    def _permits(self, element: Element, action: str) -> bool:
        if not self._passes(action, lambda policy, index: subjects_of(index, element, action, None)):
            return False
        href = element.attr("href") if isinstance(element, AnchorElement) else None
        return href is None or self.permits_link(self.realm.document.resolve_url(href))

    def _permits_leaving(self, navigation: Navigation) -> bool:
        document = self.realm.document
        if isinstance(navigation, Traversal):
            return all(map(self._permits_visit, document.browsing_context.visits_in_history(navigation.delta)))
        return isinstance(navigation, WindowClosing) or self._permits_sending(navigation.method, navigation.url)

    def _permits_sending(self, method: str, url: str) -> bool:
        if (policy := self.policy()) is None or not urls.is_http(url):
            return True
        if not self._permits_visit(Visit(url, method), Script(self.realm.document.url)):
            return False
        if not self.is_unprompted and self.realm.runner.client.allows(url):
            policy.addresses.add_sent(method, url)
        policy.addresses.add_visit(method, url)
        return True

    def _permits_visit(self, visit: Visit, script: Script | None = None) -> bool:
        def worked_on(policy: PolicyEngine, index: NodeIndex) -> list[Subject]:
            for each in index.document.top_document.documents():
                if each.has_origin_of(index.document):
                    note_ways(policy, each, is_settled=False)
            return policy.subjects_at(visit, script)

        return self._passes("request", worked_on)

    def policy(self) -> PolicyEngine | None:
        """None unless it guards some scope."""
        policy = self.realm.runner.bridge.policy_for(self.realm.document)
        return policy if policy is not None and policy.restricts_scopes else None

    def _passes(self, action: str, worked_on: Callable[[PolicyEngine, NodeIndex], list[Subject]]) -> bool:
        realm, policy = self.realm, self.policy()
        if policy is None or self.is_unprompted:
            return True
        index = NodeIndex.of(realm.document)
        agreed = self._last_action_scopes() if self.is_between_actions else frozenset()
        subjects = []
        for subject in worked_on(policy, index):
            chain = tuple(scope for scope in subject.chain if scope not in agreed)
            subjects.append(Subject(chain, subject.must_be_allowed and bool(chain) and chain == subject.chain))
        denial = policy.check(subjects)
        if denial is None:
            self._passed += subjects
            policy.addresses.confirmed_action += policy.needing_confirmation(subjects) if action != "request" else ()
            return True
        message = f"The page's script was kept from a {action} that the site restricts. {denial.message}"
        self._refusal = self._refusal or ActionError(denial.code, message, denial.hint)
        realm.reporter.held_back(message)
        return False

    def _last_action_scopes(self) -> frozenset[str]:
        """A timer that an action set may finish what that action was allowed to do."""
        bridge = self.realm.runner.bridge
        last = next((result for result in reversed(bridge.history) if result.success), None)
        element = None if last is None else find_node(bridge.document, last.node_id)
        if last is None or element is None:
            return frozenset()
        index = NodeIndex.of(element.owner_document)
        return frozenset(scope for each in subjects_of(index, element, last.action, last.value) for scope in each.chain)
