"""What an element shows other than as text: where a link leads, a picture, a field's value, that a button is off."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from hashlib import sha256
from typing import TYPE_CHECKING

from wci_sim.dom import Document, Element, OptionElement, Search
from wci_sim.session.outcomes import as_json
from wci_sim.spec.annotations import AttributeReader

if TYPE_CHECKING:
    from wci_sim.reading.controls import ControlState, Option

_ARIA = (
    "label checked current disabled expanded invalid pressed readonly required selected valuenow valuetext"
    " valuemin valuemax sort haspopup level"
)
_OF_ANY_TAG = ("role", "title", "contenteditable", "inert", *(f"aria-{name}" for name in _ARIA.split()))
_OF_FIELDS = "name placeholder readonly required multiple minlength maxlength"
_OF_BUTTONS = "formaction formmethod formenctype formnovalidate formtarget"
_OWN = {
    "a": "href target download",
    "area": "href alt",
    "audio": "src controls autoplay loop muted",
    "button": f"type {_OF_BUTTONS}",
    "embed": "src",
    "form": "method action enctype novalidate target",
    "iframe": "src",
    "image": "href xlink:href",
    "img": "alt src srcset",
    "input": f"type {_OF_FIELDS} min max step pattern accept alt src {_OF_BUTTONS}",
    "meter": "value min max",
    "object": "data",
    "progress": "value max",
    "select": _OF_FIELDS,
    "source": "src srcset type media",
    "textarea": _OF_FIELDS,
    "track": "src kind srclang label",
    "video": "src poster controls autoplay loop muted",
}
_BY_TAG = {tag: (*names.split(), *_OF_ANY_TAG) for tag, names in _OWN.items()}
_LONGEST_DATA_URL = 100
_BOXLESS = Search("area,audio:not([controls]),datalist,source,track")


def element_lines(tag: str, attr: AttributeReader, control: ControlState | None) -> tuple[str, ...]:
    """A shown element's line, such as `img alt="Kettle" src="/k.png"`, and one for each option. Most have none."""
    said = [_written(name, text) for name in _BY_TAG.get(tag, _OF_ANY_TAG) if (text := attr(name)) is not None]
    if control is None:
        return (" ".join([tag, *said]),) if said or tag == "form" else ()
    return (" ".join([tag, *said, *_control_words(control)]), *map(_option_line, control.options))


def boxless_lines(document: Document, regions: Collection[Element]) -> Iterator[str]:
    """For what counts although it has no box, such as a video's source, unless it is in one of those regions."""
    for element in _BOXLESS.flat(document):
        if regions and any(each in regions for each in element.flat_lineage()):
            continue
        yield from element_lines(element.local_name, element.attr, None)
        if element.local_name == "datalist":
            from wci_sim.reading.controls import Option

            options = element.query_selector_all("option")
            yield from (_option_line(Option.of(each)) for each in options if isinstance(each, OptionElement))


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
