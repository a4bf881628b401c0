"""What is recorded of a person's steps, in either engine."""

import re

MOVES = tuple(
    f"{device}{move}" for device in ("pointer", "mouse") for move in ("out", "leave", "over", "enter", "move")
)
EVENTS = (
    *MOVES, "pointerdown", "mousedown", "pointerup", "mouseup", "click", "keydown", "keypress", "keyup", "beforeinput",
    "textInput", "input", "change", "focus", "blur", "focusin", "focusout", "submit", "reset", "invalid", "cancel",
    "copy", "cut", "paste",
)  # fmt: skip
FIELDS = (
    "isTrusted", "bubbles", "cancelable", "composed", "detail", "which", "button", "buttons", "pointerId",
    "pointerType", "isPrimary", "pressure", "relatedTarget", "key", "code", "location", "keyCode", "charCode", "altKey",
    "ctrlKey", "metaKey", "shiftKey", "inputType", "data", "submitter",
)  # fmt: skip
"""An event is written as its type, its target, its class, and those of these that are set."""


def heard(events: list[str], unheard: list[str]) -> list[str]:
    """Without the types of event that a step cannot be compared on."""
    types = {*unheard, *(MOVES if "moves" in unheard else ())}
    # Chromium marks `submit` as composed, and yet keeps it inside its shadow tree.
    kept = (event for event in events if event.split()[0] not in types)
    return [event.replace(" composed", "") if event.startswith("submit") else event for event in kept]


def lines_of(markup: str) -> list[str]:
    """Rich text is compared by its lines and their styles, not by the empty blocks that editing leaves."""
    lines = re.split(r"</?(?:br|div|h1|li|p|ul)>", markup.replace("&nbsp;", " "))
    return [line for line in lines if re.sub("<.*?>", "", line)]
