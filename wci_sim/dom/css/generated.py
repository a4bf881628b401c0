"""The text of `::before` and `::after`: https://drafts.csswg.org/css-content-3/#content-property"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from wci_sim.dom.css.clues import PSEUDO_ELEMENTS
from wci_sim.dom.css.tokens import Token, component_values, function_name, significant, split, word

if TYPE_CHECKING:
    from wci_sim.dom.css.matcher import Matcher
    from wci_sim.dom.element import Element

_GAPS = [box + side for box in ("margin", "padding") for side in ("", "-inline", "-left", "-right")]
_OWN = ("content", "display", "float", "font-family", "position", "visibility", *_GAPS)
_NAMES = {pseudo: frozenset((pseudo, *_OWN)) for pseudo in PSEUDO_ELEMENTS}
_QUOTES = {"open-quote": "“", "close-quote": "”"}
_PRIVATE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff\ud800-\udfff]")


def generated_text(matcher: Matcher, element: Element, pseudo: str) -> str:
    """On one line, between spaces if its box stands apart from the element's own text."""
    values = {name: winner.value for name, winner in matcher.closer(element, _NAMES[pseudo]).items()}
    if values.get("display") == "none" or values.get("visibility") in ("collapse", "hidden"):
        return ""
    # What follows a slash is said in place of the rest.
    tokens = split(significant(component_values(values.get("content", ""))), "/")[-1]
    text = _PRIVATE.sub("", "".join(_text_of(each, matcher, element, pseudo) for each in tokens)).replace("\n", " ")
    is_icon = len(text) == 1 and text.isalpha() and "font-family" in values
    if is_icon or text.strip() in ("", "."):
        return ""
    is_inline = values.get("display", "inline") == "inline" and values.get("float", "none") == "none"
    has_gap = any(values.get(name, "").strip("0 px") for name in _GAPS)
    return text if is_inline and not has_gap and values.get("position") not in ("absolute", "fixed") else f" {text} "


def _text_of(token: Token, matcher: Matcher, element: Element, pseudo: str) -> str:
    if token.type == "string":
        return str(token.value)
    if (name := function_name(token)) not in ("attr", "counter", "counters"):
        return _QUOTES.get(word(token), "")
    arguments = [str(getattr(each[0], "value", "")) for each in split(significant(token.arguments), ",") if each]
    first, second, third, *_ = *arguments, "", "", ""
    if name == "attr":
        return second if (value := element.attr(first)) is None else value
    from wci_sim.dom.css.counters import in_style

    values = matcher.counters(element).at(element, pseudo, first)
    return in_style(values[-1], second) if name == "counter" else second.join(in_style(n, third) for n in values)
