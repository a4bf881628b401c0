"""The Markdown view. Page text can never start a line, a row or a cell, nor open a tag or a link."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from wci_sim.distiller.escaping import code, prose, table_cell
from wci_sim.spec.wire import SiteSummary, WciNodeSpec, WciView

_ACTIONABLE_HEAD = (
    "### Actionable Nodes\n\n"
    "| ID | Role | Description | Action | Required | State |\n"
    "|----|------|-------------|--------|----------|-------|"
)
_PASSIVE_HEAD = "### Status & Display Nodes\n\n| ID | Description | State |\n|----|-------------|-------|"


class _Piece(NamedTuple):
    is_actionable: bool
    rows: str
    warning: str


class MarkdownLayout:
    notice_start = None

    def pieces(self, nodes: Sequence[WciNodeSpec]) -> list[_Piece]:
        return list(map(_piece, nodes))

    def assemble(self, frame: WciView, pieces: Sequence[_Piece]) -> str:
        actionable = [piece.rows for piece in pieces if piece.is_actionable]
        passive = [piece.rows for piece in pieces if not piece.is_actionable]
        facts = site_facts(frame.site_context) if frame.site_context else []
        blocks = [
            [f"> **{label}:** {prose(text)}" for label, text in facts],
            _heading(frame),
            [_ACTIONABLE_HEAD, *actionable] if actionable else [],
            [_PASSIVE_HEAD, *passive] if passive else [],
            [piece.warning for piece in pieces if piece.warning],
            [f"*Distilled at {frame.distilled_at} · WCI v{frame.wci_version}*"],
        ]
        return "\n\n".join(["\n".join(lines) for lines in blocks if lines])


def _piece(node: WciNodeSpec) -> _Piece:
    warning = f"> ⚠️ **Precondition on {code(node.id)}:** {prose(node.precondition)}" if node.precondition else ""
    pairs = [f"{key}={msgspec.json.encode(value).decode()}" for key, value in node.state.items()]
    name, desc = code(table_cell(node.id)), node.desc and prose(table_cell(node.desc))
    state = prose(table_cell(", ".join(pairs))) if pairs else ""
    if node.role in ("display", "status"):
        return _Piece(False, f"| {name} | {desc} | {state} |", warning)
    action = f"`{node.action}`" if node.action else "—"
    rows = f"| {name} | {node.role} | {desc} | {action} | {'✅' if node.required else '—'} | {state} |"
    if node.options:
        rows += f"\n| | | *Options:* {', '.join([code(table_cell(option)) for option in node.options])} | | | |"
    return _Piece(True, rows, warning)


def _heading(frame: WciView) -> list[str]:
    lines = [f"## Page: {prose(frame.page_title)}"]
    if frame.scope is not None:
        lines.append(f"**Scope:** {code(frame.scope)}" + (f" — {prose(frame.scope_desc)}" if frame.scope_desc else ""))
    return lines


def site_facts(site: SiteSummary) -> list[tuple[str, str]]:
    step = "" if site.current_step is None else f" (step {site.current_step})"
    facts = {
        "Site": f"{site.name} — {site.purpose}",
        "Denied scopes": ", ".join(site.denied_scopes),
        "Auth required for": ", ".join(site.auth_required_for),
        "Active task flow": site.active_task_flow and site.active_task_flow + step,
    }
    return [(label, text) for label, text in facts.items() if text]
