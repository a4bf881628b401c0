"""What is recorded of a person's steps, in either engine."""

import re
from itertools import groupby
from operator import itemgetter

MOVES = tuple(
    f"{device}{move}" for device in ("pointer", "mouse") for move in ("out", "leave", "over", "enter", "move")
)
EVENTS = (
    *MOVES, "pointerdown", "mousedown", "pointerup", "mouseup", "click", "keydown", "keypress", "keyup", "beforeinput",
    "textInput", "input", "change", "focus", "blur", "focusin", "focusout", "submit", "reset", "invalid", "cancel",
    "copy", "cut", "paste", "dblclick", "contextmenu", "auxclick", "pointercancel", "dragstart", "dragenter",
    "dragover", "dragleave", "drop", "dragend", "wheel", "scroll",
)  # fmt: skip
TYPING = ("keydown", "keypress", "keyup", "beforeinput", "textInput", "input")
FIELDS = (
    "isTrusted", "bubbles", "cancelable", "composed", "detail", "which", "button", "buttons", "pointerId",
    "pointerType", "isPrimary", "pressure", "relatedTarget", "key", "code", "location", "keyCode", "charCode", "altKey",
    "ctrlKey", "metaKey", "shiftKey", "inputType", "data", "submitter",
)  # fmt: skip
"""An event is written as its type, its target, its class, and those of these that are set."""


def heard(events: list[str], unheard: list[str]) -> list[str]:
    """Without the types of event that a step cannot be compared on."""
    types = {*unheard, *(MOVES if "moves" in unheard else ()), *(TYPING if "typing" in unheard else ())}
    # Chromium marks `submit` as composed, and yet keeps it inside its shadow tree.
    kept = (event for event in events if event.split()[0] not in types)
    # How often a drag passes over an element depends on time.
    kept = (each for event, same in groupby(kept) for each in ([event] if event.startswith("dragover") else same))
    return [event.replace(" composed", "") if event.startswith("submit") else event for event in kept]


def lines_of(markup: str) -> list[str]:
    """Rich text is compared by its lines and each character's styles, not by the empty blocks that editing leaves."""
    lines: list[list[tuple[str, str]]] = [[]]
    styles: set[str] = set()
    for is_end, tag, text in re.findall(r"<(/?)(\w+)[^>]*>|([^<]+)", markup.replace("&nbsp;", " ")):
        if tag in ("br", "div", "h1", "li", "p", "ul"):
            lines.append([])
        elif tag:
            styles = styles - {tag} if is_end else styles | {tag}
        lines[-1] += [("".join(f"<{each}>" for each in sorted(styles)), character) for character in text]
    runs = (groupby(line, key=itemgetter(0)) for line in lines if line)
    return ["|".join(style + "".join(each[1] for each in run) for style, run in line) for line in runs]
