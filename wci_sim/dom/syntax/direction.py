"""The direction of text under `dir=auto`: https://html.spec.whatwg.org/#text-node-directionality"""

import unicodedata
from typing import Literal


def text_direction(text: str) -> Literal["ltr", "rtl"] | None:
    """The direction of the first strongly directional character, if there is one."""
    for kind in map(unicodedata.bidirectional, text):
        if kind == "L":
            return "ltr"
        if kind in ("R", "AL"):
            return "rtl"
    return None
