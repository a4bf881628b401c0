"""A site's three context files, read as one."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from wci_sim.context.diagnostics import Diagnostic, quote
from wci_sim.context.directives import Directives
from wci_sim.context.manifest import Manifest, TaskFlow
from wci_sim.context.rules import DEFAULT_ACTION_RATE, DEFAULT_DISTIL_RATE, Rules, distinct
from wci_sim.context.url_patterns import UrlParts
from wci_sim.spec.wire import SiteSummary

_NO_DIRECTIVES = Directives(action_rates=(), distil_rates=())
_NO_MANIFEST = Manifest()


class SiteContext:
    """What a site's context files say. A file that the site lacks is None. Lists of scopes cover both policy files."""

    def __init__(
        self,
        directives: Directives | None = None,
        manifest: Manifest | None = None,
        narrative: str | None = None,
        diagnostics: Mapping[str, Sequence[Diagnostic]] | None = None,
        *,
        is_partial: bool = False,
    ) -> None:
        # Whether a login stood in the way of a file, so that a user who has signed in may find more.
        self.is_partial = is_partial
        self.directives = directives
        self.manifest = manifest
        self.narrative = narrative
        # What the readers had to say of wci.txt and wci.json, by the URL of each.
        self.diagnostics = diagnostics or {}

        txt, json = directives or _NO_DIRECTIVES, manifest or _NO_MANIFEST
        self.name: str = json.site.name or txt.site_name or ""
        self.purpose: str = json.site.purpose or txt.site_purpose or ""
        self.task_flows: tuple[TaskFlow, ...] = json.task_flows
        self.allowed_scopes: tuple[str, ...] = txt.allowed_scopes
        self.denied_scopes: tuple[str, ...] = distinct(txt.denied_scopes + json.denied_scopes)
        self.auth_required: tuple[str, ...] = distinct(txt.auth_required + json.auth_required)
        self.confirmation_required: tuple[str, ...] = distinct(txt.confirmation_required + json.confirmation_required)
        # Where a user signs in, if the site says.
        self.auth_flow_scope: str = json.authentication.auth_flow_scope or txt.auth_flow_scope or ""
        self.auth_flow_url: str = json.authentication.auth_flow_url
        self.rules: Rules = txt.rules | json.rules
        self._summary: SiteSummary | None = None
        if directives or manifest:
            self.rules = replace(
                self.rules,
                action_rates=self.rules.action_rates or frozenset([DEFAULT_ACTION_RATE]),
                distil_rates=self.rules.distil_rates or frozenset([DEFAULT_DISTIL_RATE]),
            )
            self._summary = SiteSummary(self.name, self.purpose, self.auth_required, self.denied_scopes)

    def __repr__(self) -> str:
        files = [name for name in ("directives", "manifest", "narrative") if getattr(self, name) is not None]
        return f"<SiteContext {self.name!r} with {', '.join(files) or 'no files'}>"

    @property
    def where_to_sign_in(self) -> str:
        """A sentence that tells a model where to sign in. It is empty if the site does not say."""
        scope, url = self.auth_flow_scope, self.auth_flow_url
        places = [f"in the scope {quote(scope)}"] * bool(scope) + [f"at {quote(url, 300)}"] * bool(url)
        return f"The site's sign-in is {', '.join(places)}." if places else ""

    def summary(self, url: str | None = None) -> SiteSummary | None:
        """A view's `site_context`. It names a task flow and its step, from 1, if just one step matches the URL."""
        if self._summary is None or url is None or not self.task_flows:
            return self._summary
        parts = UrlParts.of(url)
        steps = [
            (flow.id, number)
            for flow in self.task_flows
            for number, step in enumerate(flow.steps, 1)
            if flow.id and parts.matches(step.url_pattern)
        ]
        if len(steps) != 1:
            return self._summary
        return replace(self._summary, active_task_flow=steps[0][0], current_step=steps[0][1])
