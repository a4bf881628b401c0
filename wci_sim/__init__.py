"""Run web agents against pages without a browser."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wci_sim.agent import (
        Episode,
        Transcript,
        Turn,
        build_prompt,
        handle_tool_call,
        run_agent,
        run_agent_async,
        tool_definition,
        tool_definitions,
    )
    from wci_sim.annotator import annotate, annotate_html
    from wci_sim.bridge import WciBridge, dispatch_action
    from wci_sim.clock import RealClock, VirtualClock
    from wci_sim.context import PolicyEngine, SiteContext, WciContextLoader
    from wci_sim.distiller import Rendered, ViewDiff, WciDistiller, diff_views, prune_dom
    from wci_sim.dom import CustomEvent, Document, Element, Event, parse_html
    from wci_sim.errors import (
        ContextError,
        DomError,
        JavaScriptError,
        LimitError,
        LocatorError,
        OffSiteError,
        PolicyError,
        RateLimitError,
        RequestError,
        UsageError,
        WaitError,
        WciError,
    )
    from wci_sim.session import DivergenceError, Session, Trace, replay
    from wci_sim.session.locators import Locator
    from wci_sim.spec.index import read_wci_node_spec
    from wci_sim.spec.results import ActionError, ActionRequest, ActionResult, NavigationResult
    from wci_sim.spec.wire import WciNodeSpec, WciView
    from wci_sim.validator import validate, validate_document

# Each name loads on first use, so that a command or the pytest plugin pays only for what it needs.
_NAMES = {
    "agent": "Episode Transcript Turn build_prompt handle_tool_call run_agent run_agent_async "
    "tool_definition tool_definitions",
    "annotator": "annotate annotate_html",
    "bridge": "WciBridge dispatch_action",
    "clock": "RealClock VirtualClock",
    "context": "PolicyEngine SiteContext WciContextLoader",
    "distiller": "Rendered ViewDiff WciDistiller diff_views prune_dom",
    "dom": "CustomEvent Document Element Event parse_html",
    "errors": "ContextError DomError JavaScriptError LimitError OffSiteError PolicyError RateLimitError RequestError "
    "LocatorError UsageError WaitError WciError",
    "session": "DivergenceError Session Trace replay",
    "session.locators": "Locator",
    "spec.index": "read_wci_node_spec",
    "spec.results": "ActionError ActionRequest ActionResult NavigationResult",
    "spec.wire": "WciNodeSpec WciView",
    "validator": "validate validate_document",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}

__all__ = [
    "ActionError",
    "ActionRequest",
    "ActionResult",
    "ContextError",
    "CustomEvent",
    "DivergenceError",
    "Document",
    "DomError",
    "Element",
    "Episode",
    "Event",
    "JavaScriptError",
    "LimitError",
    "Locator",
    "LocatorError",
    "NavigationResult",
    "OffSiteError",
    "PolicyEngine",
    "PolicyError",
    "RateLimitError",
    "RealClock",
    "Rendered",
    "RequestError",
    "Session",
    "SiteContext",
    "Trace",
    "Transcript",
    "Turn",
    "UsageError",
    "ViewDiff",
    "VirtualClock",
    "WaitError",
    "WciBridge",
    "WciContextLoader",
    "WciDistiller",
    "WciError",
    "WciNodeSpec",
    "WciView",
    "annotate",
    "annotate_html",
    "build_prompt",
    "diff_views",
    "dispatch_action",
    "handle_tool_call",
    "parse_html",
    "prune_dom",
    "read_wci_node_spec",
    "replay",
    "run_agent",
    "run_agent_async",
    "tool_definition",
    "tool_definitions",
    "validate",
    "validate_document",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
