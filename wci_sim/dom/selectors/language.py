"""`:lang()`: https://html.spec.whatwg.org/#language"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from wci_sim.dom.native import MATHML
from wci_sim.dom.selectors.matching import MatchRun, Test
from wci_sim.dom.text import ascii_lower

if TYPE_CHECKING:
    from wci_sim.dom import Element

_WELL_FORMED = re.compile(r"[a-z]{1,8}(-[a-z0-9]{1,8})*")


def in_language(wanted: str) -> Test:
    """Chromium: one range, compared as a prefix, without the standard's wildcards."""
    prefix = ascii_lower(wanted) + "-"
    return lambda element, run: (_language(element, run) + "-").startswith(prefix)


def _language(element: Element, run: MatchRun) -> str:
    """In lower case; empty where it is unknown or malformed, as `en_US` is."""
    languages: dict[Element, str] = run.memos[_language]
    heirs = []
    while element not in languages:
        declared, parent = _declared(element), element.parent_element
        if declared is None and parent is not None:
            heirs.append(element)
            element = parent
        else:
            language = ascii_lower(_page_default(element) if declared is None else declared)
            languages[element] = language if _WELL_FORMED.fullmatch(language) else ""
    languages.update(dict.fromkeys(heirs, languages[element]))
    return languages[element]


def _declared(element: Element) -> str | None:
    if not element.is_html and (language := element.attr("xml:lang")) is not None:
        return language
    return None if element.namespace_uri == MATHML else element.attr("lang")


def _page_default(root: Element) -> str:
    pragmas = root.query_selector_all("meta[http-equiv=content-language][content]")
    return pragmas[-1].attr("content") or "" if pragmas else ""
