"""What an element shows other than as text: where a link leads, a picture, a field's value, that a button is off."""

from __future__ import annotations

from collections.abc import Iterator
from hashlib import sha256
from typing import TYPE_CHECKING

from wci_sim.session.outcomes import as_json
from wci_sim.spec.annotations import AttributeReader

if TYPE_CHECKING:
    from wci_sim.reading.controls import ControlState, Option

_ARIA = "label checked current disabled expanded invalid pressed readonly required selected valuenow valuetext"
_OF_ANY_TAG = ("role", "title", "contenteditable", *(f"aria-{name}" for name in _ARIA.split()))
_OF_FIELDS = "name placeholder readonly required multiple maxlength"
_OWN = {
    "a": "href",
    "area": "href alt",
    "audio": "src",
    "button": "formaction",
    "embed": "src",
    "form": "method action",
    "iframe": "src",
    "image": "href xlink:href",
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


def element_lines(tag: str, attr: AttributeReader, control: ControlState | None) -> tuple[str, ...]:
    """A shown element's line, such as `img alt="Kettle" src="/k.png"`, and one for each option. Most have none."""
    said = [_written(name, text) for name in _BY_TAG.get(tag, _OF_ANY_TAG) if (text := attr(name)) is not None]
    if control is None:
        return (" ".join([tag, *said]),) if said or tag == "form" else ()
    return (" ".join([tag, *said, *_control_words(control)]), *map(_option_line, control.options))


def digest(data: bytes) -> str:
    """Too short to be taken for a fresh id."""
    return f"{len(data)} bytes, digest {sha256(data).hexdigest()[:12]}"


def _control_words(control: ControlState) -> Iterator[str]:
    yield from (name if value is True else f"{name}={as_json(value)}" for name, value in control.held.items() if value)
    if control.is_disabled:
        yield "disabled"


def _option_line(option: Option) -> str:
    said = {
        "value": None if option.value == option.label else option.value,
        "label": option.label,
        "group": option.group,
        "disabled": "" if option.is_disabled else None,
        "hidden": option.hidden,
    }
    return " ".join(["option", *(_written(name, text) for name, text in said.items() if text is not None)])


def _written(name: str, text: str) -> str:
    if len(text) > _LONGEST_DATA_URL and text.startswith("data:"):
        text = f"data: {digest(text.encode(errors='replace'))}"
    return f'{name}="{" ".join(text.split())}"' if text else name
