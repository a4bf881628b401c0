"""What a page shows other than as text: a picture's alt, an icon's name, where a link leads, that a button is off."""

from collections.abc import Iterator

from wci_sim.dom import Document, Element
from wci_sim.dom.search import Search

_ARIA_STATES = "checked current disabled expanded invalid pressed required selected valuenow valuetext"
_NAMES = (
    *("alt", "aria-label", "title", "placeholder", "label", "href", "disabled", "readonly", "required"),
    *(f"aria-{state}" for state in _ARIA_STATES.split()),
)
_SHOWING_VALUE = Search("progress, meter, input[type=button], input[type=submit], input[type=reset]")
_SHOWING = Search(", ".join([_SHOWING_VALUE.css, *(f"[{name}]" for name in _NAMES)]))


def shown_attributes(document: Document, *, with_links: bool) -> list[str]:
    """A line for each shown element that has any."""
    lines = ((element, " ".join(_written(element, with_links))) for element in _SHOWING.flat(document.body or document))
    return [f"{element.local_name} {said}" for element, said in lines if said and element.check_visibility()]


def _written(element: Element, with_links: bool) -> Iterator[str]:
    names = (*_NAMES, "value", "max") if _SHOWING_VALUE.matches(element) else _NAMES
    attributes = element.attributes
    for name in sorted(attributes.keys() & names):
        if name != "href" or (with_links and element.local_name == "a"):
            yield f'{name}="{" ".join(attributes[name].split())}"' if attributes[name] else name
