"""The value of `<input type=color>`: https://html.spec.whatwg.org/#color-state-(type=color)"""

import re

from wci_sim.dom.text import ASCII_WHITESPACE

_BLACK = "#000000"
_SIMPLE_COLOR = re.compile(r"#[0-9a-fA-F]{6}")
_LONGEST_COLOR = 500


def sanitize_color(text: str) -> str:
    """Any CSS colour as opaque `#rrggbb`; black if `text` is none."""
    if _SIMPLE_COLOR.fullmatch(text):
        return text.lower()
    if "#" in text or "(" in text:  # Chromium allows no white space around a name
        text = text.strip(ASCII_WHITESPACE)
    if "(" in text and ")" not in text:  # the end of CSS text closes a function
        text += ")"
    # ColorAide has colour spaces of its own, named with two hyphens.
    if not 0 < len(text) <= _LONGEST_COLOR or not text.isascii() or "--" in text:
        return _BLACK
    from coloraide import Color

    try:
        return Color(text).convert("srgb").to_string(hex=True, alpha=False, fit="clip")
    except (ValueError, ArithmeticError):
        return _BLACK
