"""What a page shows other than as text: a picture's alt, an icon's name, where a link leads, that a button is off."""

from collections.abc import Iterator

from wci_sim.dom import Document, Element
from wci_sim.dom.search import Search

_ARIA_STATES = "checked current disabled expanded invalid pressed required selected valuenow valuetext"
_NAMES = (
    *("alt", "aria-label", "title", "placeholder", "label", "disabled", "readonly", "required"),
    *(f"aria-{state}" for state in _ARIA_STATES.split()),
)
_SHOWING_VALUE = Search("progress, meter, input[type=button], input[type=submit], input[type=reset]")
_SHOWING = Search(", ".join([_SHOWING_VALUE.css, *(f"[{name}]" for name in _NAMES)]))
_SHOWING_OR_LINKS = Search(f"{_SHOWING.css}, a[href]")


def shown_attributes(document: Document, *, with_links: bool) -> list[str]:
    """A line for each shown element that has any."""
    found = (_SHOWING_OR_LINKS if with_links else _SHOWING).flat(document.body or document)
    lines = ((element, " ".join(_written(element, with_links))) for element in found)
    return [f"{element.local_name} {said}" for element, said in lines if said and element.check_visibility()]


def _written(element: Element, with_links: bool) -> Iterator[str]:
    names = (*_NAMES, "value", "max") if _SHOWING_VALUE.matches(element) else _NAMES
    names += ("href",) if with_links and element.local_name == "a" else ()
    attributes = element.attributes
    for name in sorted(attributes.keys() & names):
        yield f'{name}="{" ".join(attributes[name].split())}"' if attributes[name] else name
