"""What an element shows other than as text: where a link leads, a picture, a field's value, that a button is off."""

from collections.abc import Iterator, Mapping
from hashlib import sha256
from typing import Any, NamedTuple

from wci_sim.dom import Control, Element, OptionElement, Search, SelectElement
from wci_sim.session.outcomes import as_json
from wci_sim.spec.annotations import AttributeReader
from wci_sim.spec.live_state import control_state

_ARIA = "label checked current disabled expanded invalid pressed readonly required selected valuenow valuetext"
_OF_ANY_TAG = ("role", "title", "contenteditable", *(f"aria-{name}" for name in _ARIA.split()))
_OF_FIELDS = "name placeholder readonly required multiple maxlength"
_OWN = {
    "a": "href",
    "area": "href alt",
    "audio": "src",
    "button": "",
    "embed": "src",
    "iframe": "src",
    "img": "alt src srcset",
    "input": f"type {_OF_FIELDS} min max step alt src",
    "meter": "value min max",
    "object": "data",
    "progress": "value max",
    "select": _OF_FIELDS,
    "source": "src srcset",
    "textarea": _OF_FIELDS,
    "video": "src poster",
}
_BY_TAG = {tag: (*names.split(), *_OF_ANY_TAG) for tag, names in _OWN.items()}
_LONGEST_DATA_URL = 100

MAY_SHOW_MORE = Search(",".join([*_OWN, "fieldset[disabled]", *(f"[{name}]" for name in _OF_ANY_TAG)]))
"""Finds each element that has lines, but for custom controls."""


class ControlState(NamedTuple):
    """What a control shows that its attributes do not say."""

    held: Mapping[str, Any]
    """Its value, checkedness or files."""
    is_disabled: bool
    options: tuple[str, ...]

    @classmethod
    def of(cls, element: Element) -> "ControlState | None":
        if not isinstance(element, Control):
            return None
        options = tuple(map(_option_line, element.options)) if isinstance(element, SelectElement) else ()
        return cls(control_state(element), element.is_disabled, options)


def element_lines(tag: str, attr: AttributeReader, control: ControlState | None) -> tuple[str, ...]:
    """A shown element's line, such as `img alt="Kettle" src="/k.png"`, and one for each option. Most have none."""
    said = [_written(name, text) for name in _BY_TAG.get(tag, _OF_ANY_TAG) if (text := attr(name)) is not None]
    if control is not None:
        said += _control_words(control)
    return (" ".join([tag, *said]), *(control.options if control else ())) if said or tag == "button" else ()


def digest(data: bytes) -> str:
    """Too short to be taken for a fresh id."""
    return f"{len(data)} bytes, digest {sha256(data).hexdigest()[:12]}"


def _control_words(control: ControlState) -> Iterator[str]:
    yield from (name if value is True else f"{name}={as_json(value)}" for name, value in control.held.items() if value)
    if control.is_disabled:
        yield "disabled"


def _option_line(option: OptionElement) -> str:
    group = option.parent_element
    said = {
        "value": None if option.value == option.label else option.value,
        "label": option.label,
        "group": group.attr("label") if group is not None and group.local_name == "optgroup" else None,
        "disabled": "" if option.is_disabled else None,
        "hidden": option.attr("hidden"),
    }
    return " ".join(["option", *(_written(name, text) for name, text in said.items() if text is not None)])


def _written(name: str, text: str) -> str:
    if len(text) > _LONGEST_DATA_URL and text.startswith("data:"):
        text = f"data: {digest(text.encode(errors='replace'))}"
    return f'{name}="{" ".join(text.split())}"' if text else name
