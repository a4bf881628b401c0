"""The classes of events, each with its fields and their defaults: https://w3c.github.io/uievents/"""

from __future__ import annotations

from typing import Any

from wci_sim.dom.events import Event, EventTarget
from wci_sim.forks import Forkable


class CustomEvent(Event):
    """An event that carries any data in its `detail`."""

    detail: Any = None


class UIEvent(Event):
    """What the events of the mouse, the keyboard and the focus share."""

    view: EventTarget | None = None
    detail: int = 0
    which: int = 0


class FocusEvent(UIEvent):
    """`related_target` is the element at the other end of the move."""

    related_target: Any = None


class InputEvent(UIEvent):
    """An edit that is about to be made (`beforeinput`) or has been (`input`)."""

    data: str | None = None
    input_type: str = ""
    is_composing: bool = False


class TextEvent(UIEvent):
    """Chromium's `textInput`, which comes between `beforeinput` and `input`."""

    data: str = ""


class CompositionEvent(UIEvent):
    """Text from an input method."""

    data: str = ""


class _WithModifiers(UIEvent):
    alt_key: bool = False
    ctrl_key: bool = False
    meta_key: bool = False
    shift_key: bool = False

    def get_modifier_state(self, key: str) -> bool:
        """Whether `Alt`, `Control`, `Meta` or `Shift` was held."""
        return {"Alt": self.alt_key, "Control": self.ctrl_key, "Meta": self.meta_key, "Shift": self.shift_key}.get(
            key, False
        )


class KeyboardEvent(_WithModifiers):
    """`key` is what the key means, such as `A`, and `code` is where it lies, such as `KeyA`."""

    key: str = ""
    code: str = ""
    location: int = 0
    key_code: int = 0
    char_code: int = 0
    repeat: bool = False
    is_composing: bool = False


class MouseEvent(_WithModifiers):
    """One of type `click` activates what it is dispatched on; a plain Event of that name does not."""

    which: int = 1
    button: int = 0
    buttons: int = 0
    client_x: float = 0
    client_y: float = 0
    screen_x: float = 0
    screen_y: float = 0
    offset_x: float = 0
    offset_y: float = 0
    movement_x: float = 0
    movement_y: float = 0
    related_target: Any = None


class PointerEvent(MouseEvent):
    """An event of a mouse, a pen or a finger. A click is one too."""

    pointer_id: int = 0
    pointer_type: str = ""
    is_primary: bool = False
    width: float = 1
    height: float = 1
    pressure: float = 0


class WheelEvent(MouseEvent):
    """A turn of the mouse's wheel."""

    delta_x: float = 0
    delta_y: float = 0
    delta_z: float = 0
    delta_mode: int = 0


class DragEvent(MouseEvent):
    """A step of dragging and dropping."""

    data_transfer: Any = None


class DataTransfer(Forkable):
    """The texts that the clipboard holds or a drag carries, by media type."""

    drop_effect = effect_allowed = "none"

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}

    @property
    def types(self) -> list[str]:
        return list(self._texts)

    def get_data(self, type: str) -> str:
        return self._texts.get(_media_type(type), "")

    def set_data(self, type: str, text: str) -> None:
        self._texts[_media_type(type)] = text

    def clear_data(self, type: str | None = None) -> None:
        self._texts = {each: text for each, text in self._texts.items() if type and each != _media_type(type)}

    def take_from(self, other: DataTransfer) -> None:
        """In place of what it holds."""
        self._texts = dict(other._texts)


def _media_type(type: str) -> str:
    return {"text": "text/plain", "url": "text/uri-list"}.get(type.lower(), type.lower())


class ClipboardEvent(Event):
    """Copying, cutting or pasting."""

    clipboard_data: Any = None


class SubmitEvent(Event):
    """`submitter` is the button that was pressed, if any."""

    submitter: Any = None


class ToggleEvent(Event):
    """A popover, a dialog or details opening or closing."""

    old_state: str = ""
    new_state: str = ""


class AnimationEvent(Event):
    """A CSS animation starting or ending."""

    animation_name: str = ""
    elapsed_time: float = 0


class TransitionEvent(Event):
    """A CSS transition starting or ending."""

    property_name: str = ""
    elapsed_time: float = 0


class ErrorEvent(Event):
    """An exception that a script did not catch."""

    message: str = ""
    filename: str = ""
    lineno: int = 0
    colno: int = 0
    error: Any = None


class PromiseRejectionEvent(Event):
    """A rejected promise that nothing handles."""

    promise: Any = None
    reason: Any = None


class HashChangeEvent(Event):
    """A move to another fragment of the page."""

    old_url: str = ""
    new_url: str = ""


class PopStateEvent(Event):
    """A move to another entry in the page's own history."""

    state: Any = None


class PageTransitionEvent(Event):
    """`persisted` is true for a page that was kept whole."""

    persisted: bool = False


class MessageEvent(Event):
    """A message from a window or a port."""

    data: Any = None
    origin: str = ""
    last_event_id: str = ""
    source: Any = None
    ports: Any = ()


class CloseEvent(Event):
    """The end of a WebSocket."""

    was_clean: bool = False
    code: int = 0
    reason: str = ""


class ProgressEvent(Event):
    """How far a request or a read has come."""

    length_computable: bool = False
    loaded: int = 0
    total: int = 0


class StorageEvent(Event):
    """A change that another page made to the storage."""

    key: str | None = None
    old_value: str | None = None
    new_value: str | None = None
    url: str = ""
    storage_area: Any = None


EVENT_CLASSES: dict[str, type[Event]] = {
    name: kind for name, kind in vars().items() if name.endswith("Event") and issubclass(kind, Event)
}
