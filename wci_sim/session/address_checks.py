"""Holding a tab's moves to the policy of the links and forms that have led to their addresses."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from wci_sim.bridge.ways import note_ways
from wci_sim.context import PolicyEngine
from wci_sim.context.address_book import OPEN, Way
from wci_sim.context.addresses import addresses_in
from wci_sim.dom import Navigation, urls
from wci_sim.dom.navigation import Visit
from wci_sim.errors import PolicyError
from wci_sim.net import Response

if TYPE_CHECKING:
    from wci_sim.session.frame import Frame
    from wci_sim.session.tab import Tab


def note_pages(tab: Tab, frames: Iterable[Frame]) -> None:
    """Enter what these pages lead to, before a script or a navigation can take it away."""
    for frame in frames if tab.origins.restricting else ():
        if frame.shown is None or not (policy := tab.policy_of(frame.document)).restricts_scopes:
            continue
        tab.annotate(frame.document)  # A rule may name an inferred landmark.
        note_ways(policy, frame.document)


def admit(tab: Tab, visits: Iterable[Visit], *, asked_already: PolicyEngine | None = None) -> None:
    """Raise unless each origin's policy allows these, whichever page is shown. Use up the confirmations they need."""
    note_pages(tab, tab.frames)
    policies = [policy for policy in tab.origins.restricting if policy is not asked_already]
    asked = [(policy, policy.subjects_at(visit)) for visit in visits for policy in policies]
    for policy, subjects in asked:
        if (denial := policy.check(subjects, may_ask=policy is tab.policy)) is None:
            continue
        if policy is tab.policy or denial.code == "SCOPE_DENIED":
            raise PolicyError(denial.code, denial.message, denial.hint)
        # A grant or a confirmation given now would go to the wrong origin.
        hint = "That is the rule of another origin. Go to the page there that leads to this address, and try from it."
        raise PolicyError("ACTION_NOT_SUPPORTED", denial.message, hint)
    for policy, subjects in asked:
        policy.use_confirmations(subjects)


def admit_reload(tab: Tab) -> None:
    if tab.policy.restricts_scopes and tab.page.request.method != "GET":
        message = "This page answered a form, which a reload would send again without the site's checks."
        raise PolicyError("ACTION_NOT_SUPPORTED", message, "Go back and send the form, or open the address.")
    admit(tab, tab.frame.visits_in_history(0))


def check_redirect(frame: Frame, request: Navigation, hop: Visit) -> None:
    """An address that an agent or a script has made up may be another name for a guarded one."""
    tab = frame.tab
    is_loading = frame.top.loads_in_a_row > 0
    may_be_scripted = tab.scripts is not None and request.referrer and not (request.is_submission or is_loading)
    if (request.is_typed or may_be_scripted) and _is_unknown(tab, request.url):
        admit(tab, [hop])


def note_arrival(tab: Tab, request: Navigation, response: Response) -> None:
    """A page is open if something unguarded has led to it, by whatever redirects: the host program too."""
    if not (policies := tab.origins.restricting) or response.method != "GET":
        return
    url = urls.resolve(request.url, tab.client.base_url) or response.url
    asked, reached = addresses_in(request.method, url), addresses_in("GET", response.url)
    guards = {policy: tuple(policy.subjects_at(Visit(url, request.method))) for policy in policies}
    # A typed address that is no redirect is as open as the links to it have made it.
    is_new = response.redirected or not request.is_typed or url == tab.client.start_url
    is_open = is_new and not (any(guards.values()) or (request.is_typed and _is_unknown(tab, request.url)))
    # From /pay?sum=5, a redirect to /en/pay or to /send?sum=5 is the same request, and one to /receipt is its outcome.
    given = asked[0].without_tracking().parameters
    is_same = asked[0].place[-1] == reached[0].place[-1] or (given and given <= reached[0].parameters)
    has_moved = response.redirected and request.method == "GET" and is_same
    for policy in policies:
        if is_open:
            for address in asked + reached if request.method == "GET" else reached:
                policy.addresses.add(address, OPEN)
        elif has_moved and guards[policy]:
            policy.addresses.add(reached[0], Way("indirect", guards[policy]))


def _is_unknown(tab: Tab, url: str) -> bool:
    return url != tab.client.start_url and not any(each.addresses.is_offered(url) for each in tab.origins.restricting)
