"""The state, options and requiredness that an element's markup and live value give it."""

from wci_sim.dom import Control, Element, InputElement, SelectElement, TextAreaElement
from wci_sim.semantics.names import Namer, tidy
from wci_sim.spec.inferred import Kind
from wci_sim.spec.live_state import held_state
from wci_sim.spec.wire import State
from wci_sim.wording import shortened

MESSAGE_LENGTH = 500
HREF_LENGTH = 200

_ARIA_STATES = tuple((f"aria-{key}", key) for key in ("expanded", "selected", "pressed", "checked"))
WIDGET_ATTRIBUTES = ("aria-disabled", "aria-current", *(name for name, _ in _ARIA_STATES))
_ARIA_VALUES: dict[str, object] = {"true": True, "false": False, "mixed": "mixed"}


def link_state(href: str | None) -> State:
    if not href or href == "#" or len(href) > HREF_LENGTH or href.lstrip().lower().startswith("javascript:"):
        return {}
    return {"href": href}


def widget_state(element: Element, kind: Kind) -> State:
    """For anything that can be acted on."""
    attr = element.attr
    state = link_state(attr("href")) if kind.role == "nav" else {}
    if attr("aria-current") not in (None, "", "false"):
        state["current"] = True
    for attribute, key in _ARIA_STATES:
        if (text := attr(attribute)) and (value := _ARIA_VALUES.get(text.lower())) is not None:
            state[key] = value
    if kind.noun == "toggle" and (details := element.parent_element) is not None:
        state["expanded"] = details.attr("open") is not None
    if element.is_disabled or attr("aria-disabled") == "true":
        state["disabled"] = True
    return state


def field_state(field: Element, namer: Namer) -> State:
    state, attr = held_state(field), field.attr
    if not state and (level := attr("aria-valuetext") or attr("aria-valuenow")):
        state["value"] = level
    elif not state and attr("role") == "combobox" and (chosen := namer.text(field)):
        state["value"] = shortened(chosen, MESSAGE_LENGTH - 1)
    if isinstance(field, InputElement) and field.kind.mode == "value":
        if field.type != "text":
            state["type"] = field.type
        if field.kind.scale is not None:
            state.update({limit: text for limit in ("min", "max", "step") if (text := attr(limit))})
    if is_partly_checked(field):
        state["indeterminate"] = True
    if isinstance(field, InputElement | TextAreaElement) and field.is_read_only:
        state["readonly"] = True
    if attr("aria-invalid") not in (None, "", "false"):
        state["invalid"] = True
        if error := namer.referenced(field, "aria-errormessage"):
            state["error"] = shortened(error, MESSAGE_LENGTH - 1)
        elif help_text := namer.referenced(field, "aria-describedby"):
            state["help"] = shortened(help_text, MESSAGE_LENGTH - 1)
    return state


def is_partly_checked(field: Element) -> bool:
    return isinstance(field, InputElement) and field.indeterminate and field.type == "checkbox"


def choices(menu: SelectElement) -> tuple[list[str], dict[str, str]]:
    """The values that can be selected, and the labels of those that do not speak for themselves."""
    labels: dict[str, str] = {}
    for option in menu.options:
        if not option.is_disabled:
            labels.setdefault(option.value, tidy(option.label))
    return list(labels), {value: label for value, label in labels.items() if label.lower() != value.lower()}


def is_required(field: Element) -> bool:
    return field.attr("aria-required") == "true" or (field.attr("required") is not None and field.has_state("required"))


def is_checked_on_submit(field: Element) -> bool:
    """Whether a browser would hold the form back for this field, as the bridge does for `data-wci-required`."""
    if not isinstance(field, Control):
        return True
    form = field.form
    return field.will_validate and (form is None or form.attr("novalidate") is None)
