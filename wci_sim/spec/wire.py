"""What an agent reads of a page: nodes and views, in the protocol's JSON shape."""

from typing import Any, Literal, get_args

import msgspec

WCI_VERSION = "1.0"
DEFAULT_PRIORITY = 3

Role = Literal["action", "form", "display", "nav", "status", "landmark"]
BridgeVerb = Literal["click", "fill", "clear", "select", "check", "focus", "submit", "navigate", "upload"]
Verb = Literal[BridgeVerb, "press", "hover", "double_click", "right_click", "drag", "scroll"]
State = dict[str, Any]

ROLES: tuple[Role, ...] = get_args(Role)
VERBS: tuple[Verb, ...] = get_args(BridgeVerb)
"""Those of the protocol, which a page may write in `data-wci-action`."""
PERSON_VERBS: tuple[Verb, ...] = get_args(Verb)


class WireType(msgspec.Struct, omit_defaults=True):
    def to_dict(self) -> dict[str, Any]:
        """The JSON form as plain dicts and lists, with absent keys left out."""
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return plain


class WciNodeSpec(WireType, gc=False):
    """One annotated element."""

    id: str
    role: Role
    desc: str = ""
    action: Verb | None = None
    state: State = {}
    precondition: str | None = None
    required: bool = False
    options: list[str] | None = None
    emits: str | None = None
    scope: str | None = None
    hidden: bool = False
    priority: int = DEFAULT_PRIORITY

    def to_dict(self) -> dict[str, Any]:
        plain = super().to_dict()
        plain.setdefault("state", {})
        return plain


class SiteSummary(msgspec.Struct, omit_defaults=True, frozen=True):
    """A view's `site_context`."""

    name: str
    purpose: str
    auth_required_for: tuple[str, ...]
    denied_scopes: tuple[str, ...]
    active_task_flow: str | None = None
    current_step: int | None = None


class WciView(WireType, kw_only=True):
    """A page's nodes, most important first, in the protocol's JSON shape."""

    wci_version: str
    page_title: str
    scope: str | None = None
    scope_desc: str | None = None
    distilled_at: str
    node_count: int
    site_context: SiteSummary | None = None
    nodes: list[WciNodeSpec]

    def to_dict(self) -> dict[str, Any]:
        plain = super().to_dict()
        for node in plain["nodes"]:
            node.setdefault("state", {})
        return plain
