"""What is recorded of a person's steps, in either engine."""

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
