"""wci.json: the one reader, which serves both the policy and the validator."""

import re

from msgspec import Struct

from wci_sim.context.diagnostics import Diagnostic, quote
from wci_sim.context.directive_values import SEPARATOR, whole_rate
from wci_sim.context.json_fields import JsonFile, JsonObject, Path
from wci_sim.context.rules import EVERY_SCOPE, Rate, Rules, distinct, fold, folded

_SENSITIVITIES = ("low", "medium", "high", "critical")
# Read as a name, a list, a glob, a path or a selector would match no scope, and so restrict nothing.
_NOT_ONE_NAME = re.compile(SEPARATOR.pattern + r"|.\*|\*.|^[/#]|\.$")


class SiteInfo(Struct, frozen=True):
    name: str = ""
    base_url: str = ""
    purpose: str = ""
    language: str = ""
    contact: str = ""


class Authentication(Struct, frozen=True):
    required_for: tuple[str, ...] = ()
    method: str = ""
    auth_flow_scope: str = ""
    auth_flow_url: str = ""


class FlowStep(Struct, frozen=True):
    scope: str
    url_pattern: str = ""
    requires_auth: bool = False
    requires_human_confirmation: bool = False


class TaskFlow(Struct, frozen=True):
    id: str
    description: str = ""
    steps: tuple[FlowStep, ...] = ()


class ScopeInfo(Struct, frozen=True):
    id: str
    desc: str = ""
    url_pattern: str = ""
    sensitivity: str = ""
    requires_human_confirmation: bool = False
    key_actions: tuple[str, ...] = ()


class RateLimits(Struct, frozen=True):
    actions_per_minute: float | None = None
    distil_requests_per_minute: float | None = None


class Manifest(Struct, frozen=True, kw_only=True):
    """What a wci.json says. Text that it leaves out is empty."""

    wci_version: str = ""
    site: SiteInfo = SiteInfo()
    # Those that are true, such as `wci_supported`.
    capabilities: frozenset[str] = frozenset()
    authentication: Authentication = Authentication()
    task_flows: tuple[TaskFlow, ...] = ()
    scopes: tuple[ScopeInfo, ...] = ()
    denied_scopes: tuple[str, ...] = ()
    rate_limits: RateLimits = RateLimits()
    last_updated: str = ""
    # Each mention of a scope, with its line.
    scope_lines: tuple[tuple[str, int], ...] = ()

    @property
    def auth_required(self) -> tuple[str, ...]:
        steps = [step.scope for flow in self.task_flows for step in flow.steps if step.requires_auth]
        return distinct([*self.authentication.required_for, *steps])

    @property
    def confirmation_required(self) -> tuple[str, ...]:
        scopes = [
            scope.id
            for scope in self.scopes
            if scope.requires_human_confirmation or scope.sensitivity in ("high", "critical")
        ]
        steps = [step.scope for flow in self.task_flows for step in flow.steps if step.requires_human_confirmation]
        return distinct(scopes + steps)

    @property
    def rules(self) -> Rules:
        return Rules(
            folded(self.denied_scopes),
            folded(self.auth_required),
            folded(self.confirmation_required),
            action_rates=_rates(self.rate_limits.actions_per_minute),
            distil_rates=_rates(self.rate_limits.distil_requests_per_minute),
        )


def _rates(per_minute: float | None) -> frozenset[Rate]:
    return frozenset(() if per_minute is None else [whole_rate(per_minute, 60)])


def parse_manifest(text: str) -> tuple[Manifest, list[Diagnostic]]:
    """Never raises. The manifest must not be enforced if any diagnostic is `fatal`."""
    file = JsonFile(text)
    manifest = Manifest() if file.root is None else _Reader(file).manifest(file.root)
    file.report_unread_keys(free_form="capabilities")
    return manifest, sorted(file.diagnostics, key=lambda diagnostic: diagnostic.line)


class _Reader:
    def __init__(self, file: JsonFile) -> None:
        self._file = file
        self._mentions: dict[Path, str] = {}

    def manifest(self, root: JsonObject) -> Manifest:
        scopes = tuple(map(self._scope, root.children("scopes")))
        declared = folded(scope.id for scope in scopes)
        return Manifest(
            wci_version=root.text("wci_version", required=True),
            site=_site(root.child("site", required=True)),
            capabilities=_capabilities(root.child("capabilities", required=True)),
            authentication=self._authentication(root.child("authentication", restricts=True)),
            task_flows=tuple(self._flow(flow, declared) for flow in root.children("task_flows")),
            scopes=scopes,
            denied_scopes=self._scope_list(root, "denied_scopes"),
            rate_limits=_rate_limits(root.child("rate_limits", restricts=True)),
            last_updated=root.text("last_updated"),
            scope_lines=tuple(
                (name, self._file.lines[path]) for path, name in self._mentions.items() if name != EVERY_SCOPE
            ),
        )

    def _authentication(self, fields: JsonObject | None) -> Authentication:
        if fields is None:
            return Authentication()
        return Authentication(
            self._scope_list(fields, "required_for", required=True),
            fields.text("method", required=True),
            fields.text("auth_flow_scope"),
            fields.text("auth_flow_url"),
        )

    def _flow(self, fields: JsonObject, declared: frozenset[str]) -> TaskFlow:
        steps = tuple(self._step(step, declared) for step in fields.children("steps", required=True))
        return TaskFlow(fields.text("id", required=True), fields.text("description", required=True), steps)

    def _step(self, fields: JsonObject, declared: frozenset[str]) -> FlowStep:
        auth = bool(fields.get("requires_auth", bool, restricts=True))
        confirmation = bool(fields.get("requires_human_confirmation", bool, restricts=True))
        scope = self._scope_name(fields, "scope", is_restricted=auth or confirmation)
        if scope and declared and fold(scope) not in declared:
            problem, hint = f'names {quote(scope)}, which is not in "scopes"', "Declare the scope, or correct its id."
            self._file.report("json-unknown-scope-reference", (*fields.path, "scope"), problem, hint, level="warning")
        return FlowStep(scope, fields.text("url_pattern", required=True), auth, confirmation)

    def _scope(self, fields: JsonObject) -> ScopeInfo:
        sensitivity = fields.text("sensitivity", restricts=True).lower()
        if sensitivity and sensitivity not in _SENSITIVITIES:
            path, hint = (*fields.path, "sensitivity"), f"Use one of {', '.join(_SENSITIVITIES)}."
            self._file.report("json-invalid-sensitivity", path, f"is {quote(sensitivity)}", hint, fatal=True)
        confirmation = bool(fields.get("requires_human_confirmation", bool, restricts=True))
        return ScopeInfo(
            self._scope_name(fields, "id", is_restricted=confirmation or sensitivity in ("high", "critical")),
            fields.text("desc", required=True),
            fields.text("url_pattern"),
            sensitivity,
            confirmation,
            tuple(fields.texts("key_actions").values()),
        )

    def _scope_name(self, fields: JsonObject, key: str, *, is_restricted: bool) -> str:
        name = fields.text(key, required=not is_restricted, restricts=is_restricted)
        if name:
            self._mentions[(*fields.path, key)] = name
        elif is_restricted and isinstance(fields.values.get(key), str | None):
            problem = "is missing, so its restriction applies to nothing"
            self._file.report("json-missing-field", (*fields.path, key), problem, f'Add "{key}".', fatal=True)
        return name

    def _scope_list(self, fields: JsonObject, key: str, *, required: bool = False) -> tuple[str, ...]:
        names = fields.texts(key, required=required, restricts=True)
        for path, name in names.items():
            self._mentions[path] = name
            if _NOT_ONE_NAME.search(name):
                problem, hint = f"is {quote(name)}, which is not one scope name", 'Give each id a string, or write "*".'
                self._file.report("json-invalid-type", path, problem, hint, fatal=True)
        return distinct(names.values())


def _site(fields: JsonObject | None) -> SiteInfo:
    if fields is None:
        return SiteInfo()
    name, base_url, purpose = (fields.text(key, required=True) for key in ("name", "base_url", "purpose"))
    return SiteInfo(name, base_url, purpose, fields.text("language"), fields.text("contact"))


def _capabilities(fields: JsonObject | None) -> frozenset[str]:
    if fields is None:
        return frozenset()
    fields.get("wci_supported", bool, required=True)
    return frozenset(name for name, value in fields.values.items() if value is True)


def _rate_limits(fields: JsonObject | None) -> RateLimits:
    if fields is None:
        return RateLimits()
    return RateLimits(fields.amount("actions_per_minute"), fields.amount("distil_requests_per_minute"))
