"""Run web agents against pages without a browser."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wci_sim.agent import (
        Episode,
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
    from wci_sim.context import PolicyEngine, WciContextLoader
    from wci_sim.distiller import WciDistiller, diff_views, prune_dom
    from wci_sim.dom import CustomEvent, Event, parse_html
    from wci_sim.errors import WciError
    from wci_sim.session import Session, replay
    from wci_sim.spec.index import read_wci_node_spec
    from wci_sim.spec.results import ActionRequest, ActionResult
    from wci_sim.spec.wire import WciNodeSpec, WciView
    from wci_sim.validator import validate, validate_document

# Each name loads on first use, so that a command or the pytest plugin pays only for what it needs.
_HOMES = {
    "ActionRequest": "spec.results",
    "ActionResult": "spec.results",
    "CustomEvent": "dom",
    "Episode": "agent",
    "Event": "dom",
    "PolicyEngine": "context",
    "RealClock": "clock",
    "Session": "session",
    "VirtualClock": "clock",
    "WciBridge": "bridge",
    "WciContextLoader": "context",
    "WciDistiller": "distiller",
    "WciError": "errors",
    "WciNodeSpec": "spec.wire",
    "WciView": "spec.wire",
    "annotate": "annotator",
    "annotate_html": "annotator",
    "build_prompt": "agent",
    "diff_views": "distiller",
    "dispatch_action": "bridge",
    "handle_tool_call": "agent",
    "parse_html": "dom",
    "prune_dom": "distiller",
    "read_wci_node_spec": "spec.index",
    "replay": "session",
    "run_agent": "agent",
    "run_agent_async": "agent",
    "tool_definition": "agent",
    "tool_definitions": "agent",
    "validate": "validator",
    "validate_document": "validator",
}

__all__ = [
    "ActionRequest",
    "ActionResult",
    "CustomEvent",
    "Episode",
    "Event",
    "PolicyEngine",
    "RealClock",
    "Session",
    "VirtualClock",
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
