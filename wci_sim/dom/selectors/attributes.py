"""Type, id, class and attribute selectors: https://html.spec.whatwg.org/#case-sensitivity-of-selectors"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from wci_sim.dom.selectors.matching import MatchRun, Test
from wci_sim.dom.text import ascii_lower, split_tokens

if TYPE_CHECKING:
    from wci_sim.dom import Element

_CASELESS_VALUES = frozenset(
    """accept accept-charset align alink axis bgcolor charset checked clear codetype color compact declare defer dir
    direction disabled enctype face frame hreflang http-equiv lang language link media method multiple nohref noresize
    noshade nowrap readonly rel rev rules scope scrolling selected shape target text type valign valuetype
    vlink""".split()  # noqa: SIM905
)
_NAMESPACE_PREFIXES = ("xlink:", "xml:", "xmlns:")

_OPERATORS: dict[str, Callable[[str, str], bool]] = {
    "": lambda actual, wanted: True,
    "=": lambda actual, wanted: actual == wanted,
    "~=": lambda actual, wanted: wanted in actual and wanted in split_tokens(actual),
    "|=": lambda actual, wanted: actual == wanted or actual.startswith(wanted + "-"),
    "^=": lambda actual, wanted: wanted != "" and actual.startswith(wanted),
    "$=": lambda actual, wanted: wanted != "" and actual.endswith(wanted),
    "*=": lambda actual, wanted: wanted != "" and wanted in actual,
}


def has_tag(name: str) -> Test:
    lower = ascii_lower(name)

    def matches(element: Element, run: MatchRun) -> bool:
        # Chromium: SVG names such as foreignObject match in any letter case too.
        return (element.local_name if element.is_html else ascii_lower(element.local_name)) == lower

    return matches


def has_attribute(
    name: str, operator: str = "", value: str = "", *, ignore_case: bool = False, any_namespace: bool = False
) -> Test:
    name = ascii_lower(name)
    compare = _OPERATORS[operator]
    lower = ascii_lower(value)
    ignore_html_case = ignore_case or (name in _CASELESS_VALUES and not any_namespace)

    def accepts(actual: str, caseless: bool) -> bool:
        return compare(ascii_lower(actual), lower) if caseless else compare(actual, value)

    def matches(element: Element, run: MatchRun) -> bool:
        if element.is_html:
            actual = element.attr(name)
            return actual is not None and accepts(actual, ignore_html_case)
        return any(accepts(actual, ignore_case) for actual in _foreign_values(element, name, any_namespace))

    return matches


def _foreign_values(element: Element, name: str, any_namespace: bool) -> list[str]:
    """Chromium: SVG and MathML attribute names such as viewBox match in any letter case too."""
    values = []
    for stored in element.get_attribute_names():
        local = stored.partition(":")[2] if stored.startswith(_NAMESPACE_PREFIXES) else stored
        if ascii_lower(local) == name and (any_namespace or local == stored):
            values.append(element.attr(stored) or "")
    return values
