"""An element's `style` attribute as properties: https://drafts.csswg.org/cssom/#the-cssstyledeclaration-interface

Values are kept as written, and a shorthand is not expanded.
"""

import re
from itertools import chain

from wci_sim.dom import rendering
from wci_sim.dom.element import Element
from wci_sim.dom.syntax.styles import inline_style
from wci_sim.dom.text import ascii_lower, split_tokens

# https://html.spec.whatwg.org/multipage/rendering.html; any other element is inline.
_DEFAULT_DISPLAY = {
    **dict.fromkeys(
        split_tokens("""
            address article aside blockquote body dd details dialog div dl dt fieldset figcaption figure footer form h1
            h2 h3 h4 h5 h6 header hgroup hr html legend main menu nav ol optgroup option p pre search section summary ul
        """),
        "block",
    ),
    **dict.fromkeys(("button", "input", "meter", "progress", "select", "textarea"), "inline-block"),
    **dict.fromkeys(("td", "th"), "table-cell"),
    "caption": "table-caption",
    "li": "list-item",
    "table": "table",
    "tbody": "table-row-group",
    "tfoot": "table-footer-group",
    "thead": "table-header-group",
    "tr": "table-row",
}
_INITIAL = {
    "opacity": "1",
    "position": "static",
    **dict.fromkeys(("animation-name", "transform"), "none"),
    **dict.fromkeys(("animation-delay", "animation-duration", "transition-delay", "transition-duration"), "0s"),
}


class InlineStyle:
    def __init__(self, element: Element) -> None:
        self._element = element

    @property
    def css_text(self) -> str:
        return _serialize(self._declarations())

    @css_text.setter
    def css_text(self, text: str) -> None:
        self._element.set_attribute("style", _serialize(_declarations(text)))

    def names(self) -> list[str]:
        return list(self._declarations())

    def get_property_value(self, name: str) -> str:
        return inline_style(self._element.attr("style") or "").get(name.lower(), "")

    def get_property_priority(self, name: str) -> str:
        return "important" if self._declarations().get(name.lower(), ("", False))[1] else ""

    def set_property(self, name: str, value: str, priority: str = "") -> None:
        if not value:
            self.remove_property(name)
        elif inline_style(f"{name}:{value}") == {name.lower(): value.strip()}:
            declaration = value.strip(), ascii_lower(priority) == "important"
            self._element.set_attribute("style", _serialize({**self._declarations(), name.lower(): declaration}))

    def remove_property(self, name: str) -> str:
        declarations = self._declarations()
        value, _ = declarations.pop(name.lower(), ("", False))
        if value:
            self._element.set_attribute("style", _serialize(declarations))
        return value

    def computed(self, name: str) -> str:
        """The value that markup and inline styles give a property. Style sheets are not read."""
        element = self._element
        if name == "display":
            return display_of(element)
        if name == "visibility":
            declared = (InlineStyle(each).get_property_value(name) for each in element.inclusive_ancestors())
            return next(filter(None, declared), "visible")
        return self.get_property_value(name) or _INITIAL.get(name, "")

    def _declarations(self) -> dict[str, tuple[str, bool]]:
        return _declarations(self._element.attr("style") or "")


def display_of(element: Element) -> str:
    if not rendering.is_displayed(element):
        return "none"
    return InlineStyle(element).get_property_value("display") or _DEFAULT_DISPLAY.get(element.local_name, "inline")


def _declarations(text: str) -> dict[str, tuple[str, bool]]:
    """Each property's value, and whether it is important."""
    values = inline_style(text)
    if "!" not in text:
        return {name: (value, False) for name, value in values.items()}
    written = re.findall(r"(?<![\w-])([\w-]++)\s*+:[^;!]*+(!\s*important)?", text.lower())
    important = {name for name, mark in written if mark}
    return {name: (values[name], name in important) for name in chain(dict(written), values) if name in values}


def _serialize(declarations: dict[str, tuple[str, bool]]) -> str:
    return " ".join(
        f"{name}: {value}{' !important' if is_important else ''};"
        for name, (value, is_important) in declarations.items()
    )
