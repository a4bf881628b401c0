"""The compact view: a line for each node, grouped by scope, with nothing of a node left out.

    # Page title
    [scope]
    id verb: description {state}; required; options ["a","b"]

The verb or the role is left out where the other implies it. Text that could be mistaken for syntax is a JSON string.
"""

import re
from collections.abc import Sequence

import msgspec

from wci_sim.distiller.escaping import one_line
from wci_sim.distiller.markdown import site_facts
from wci_sim.spec.wire import DEFAULT_PRIORITY, Role, Verb, WciNodeSpec, WciView

USUAL_ROLES: dict[Verb | None, Role] = {
    None: "display",
    "click": "action",
    "submit": "action",
    "navigate": "nav",
    "fill": "form",
    "clear": "form",
    "select": "form",
    "check": "form",
    "focus": "form",
    "upload": "form",
    "press": "form",
    "hover": "action",
    "double_click": "action",
    "right_click": "action",
    "drag": "action",
    "scroll": "display",
}

_PLAIN_NAME = re.compile(r"\w[\w./-]*")
_PLAIN_TEXT = re.compile(r'[^\s"{;][^{;]*(?<!\s)')
# JSON may hold these raw, but some readers take them for line breaks.
_RAW_BREAKS = re.compile("[\x7f-\x9f\u2028\u2029]")


class CompactLayout:
    notice_start = "# "

    def pieces(self, nodes: Sequence[WciNodeSpec]) -> list[tuple[str | None, str]]:
        return [(node.scope, _line(node)) for node in nodes]

    def assemble(self, frame: WciView, pieces: Sequence[tuple[str | None, str]]) -> str:
        heading = [frame.page_title]
        if frame.scope is not None:
            heading.append(f"Scope: {frame.scope}" + (f" — {frame.scope_desc}" if frame.scope_desc else ""))
        if frame.site_context is not None:
            heading += [f"{label}: {text}" for label, text in site_facts(frame.site_context)]
        groups: dict[str | None, list[str]] = {None: [f"# {one_line(text)}" for text in heading]}
        for scope, line in pieces:
            if scope not in groups:
                groups[scope] = [f"[{_name(scope or '')}]"]
            groups[scope].append(line)
        return "\n".join(["\n".join(lines) for lines in groups.values()])


def _line(node: WciNodeSpec) -> str:
    line = _name(node.id)
    if node.role != USUAL_ROLES[node.action]:
        line += f" {node.role}"
    if node.action:
        line += f" {node.action}"
    if node.priority != DEFAULT_PRIORITY:
        line += f" p{node.priority}"
    line += f": {_text(node.desc)}" if node.desc else ":"
    if node.state:
        line += " {" + ", ".join([f"{_name(key)}={_json(value)}" for key, value in node.state.items()]) + "}"
    extras = (
        "; required" if node.required else "",
        "; hidden" if node.hidden else "",
        f"; options {_json(node.options)}" if node.options is not None else "",
        f"; needs {_text(node.precondition)}" if node.precondition else "",
        f"; emits {_text(node.emits)}" if node.emits else "",
    )
    return line + "".join(extras)


def _name(text: str) -> str:
    return text if _PLAIN_NAME.fullmatch(text) else _json(text)


def _text(text: str) -> str:
    return text if text.isprintable() and _PLAIN_TEXT.fullmatch(text) else _json(text)


def _json(value: object) -> str:
    text = msgspec.json.encode(value).decode()
    return text if text.isprintable() else _RAW_BREAKS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
