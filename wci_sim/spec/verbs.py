"""Which verb fits which element: one table, for everything that needs to know."""

from collections.abc import Callable

from wci_sim.dom import Control, Element, FormElement, InputElement, SelectElement, TextAreaElement
from wci_sim.dom.document import ActsAs
from wci_sim.dom.editability import is_editing_host
from wci_sim.spec.wire import PERSON_VERBS, VERBS, Verb

_CHECKABLE_ROLES = frozenset(("checkbox", "menuitemcheckbox", "menuitemradio", "radio", "switch"))


def form_around(element: Element) -> FormElement | None:
    """The form that `submit` on this element would send."""
    if isinstance(element, FormElement):
        return element
    return (element.form if isinstance(element, Control) else None) or element.enclosing(FormElement)


def file_input_of(element: Element) -> InputElement | None:
    """Where a person's `upload` goes: to a file input, or to the one whose chooser a click on the element opened."""
    if isinstance(element, InputElement) and element.kind.mode == "filename":
        return element
    opener, field = element.owner_document.file_chooser or (None, None)
    return field if opener is element else None


def _takes_text(element: Element) -> bool:
    return element.kind.mode == "value" if isinstance(element, InputElement) else isinstance(element, TextAreaElement)


def _is_typed_over(element: Element) -> bool:
    return _takes_text(element) or is_editing_host(element)


def has_checkable_role(element: Element) -> bool:
    """Whether ARIA alone makes it a checkbox, a radio or a switch."""
    role = element.attr("role")
    return (
        role is not None
        and not isinstance(element, InputElement)
        and not _CHECKABLE_ROLES.isdisjoint(role.lower().split())
    )


FITS: dict[Verb, Callable[[Element], bool]] = {
    "click": lambda element: True,
    "fill": _takes_text,
    "clear": _takes_text,
    "select": lambda element: isinstance(element, SelectElement),
    "check": lambda element: isinstance(element, InputElement) and element.kind.is_checkable,
    "focus": lambda element: element.is_focusable,
    "submit": lambda element: form_around(element) is not None,
    "navigate": lambda element: True,
    "upload": lambda element: isinstance(element, InputElement) and element.kind.mode == "filename",
}
FITS_AS_MARKUP: dict[Verb, Callable[[Element], bool]] = {**FITS, "focus": lambda element: element.wants_focus}
"""For judging an annotation: what is hidden or disabled now may not be later."""
FITS_AS: dict[ActsAs, dict[Verb, Callable[[Element], bool]]] = {
    "bridge": FITS,
    "person": {
        **FITS,
        "fill": _is_typed_over,
        "clear": _is_typed_over,
        "check": lambda element: FITS["check"](element) or has_checkable_role(element),
        "upload": lambda element: file_input_of(element) is not None,
        **dict.fromkeys(PERSON_VERBS[len(VERBS) :], FITS["click"]),
    },
}
