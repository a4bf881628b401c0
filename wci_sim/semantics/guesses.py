"""A name for a control that says nothing: from its icon, or else from what its attributes call it."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from wci_sim.dom import Element, Search

_PICTURES = Search("i,span,svg,use,img")
_INSPECTED_PICTURES = 8
_WORD = re.compile(r"[A-Z]?[a-z]+|[^\W_]+")
_ICON_SET = r"(?:fa|bi|mdi|ti|ri|ph|pi|la|bx|uil|ion|glyphicon|lucide|feather|octicon|dashicons|(?:[a-z]+-)?icon)"
_ICON_CLASS = re.compile(rf"{_ICON_SET}[-_]+([a-z][\w-]*)|([a-z][\w-]*)[-_]icon")
_ICON_STYLES = re.compile(
    r"solid|regular|light|thin|duotone|brands|sharp|outlined?|fw|spin|pulse|\d?x?[sl]|sm|md|lg|small|large|only"
    r"|btn|button|svg|has|with|wrap(?:per)?|container|white|dark|inline|icons?|el|q|v|n-base"
)
# Classes that say how a thing looks or which script minds it, and not what it is for.
_SAYS_NOTHING = re.compile(
    r"""(?:js|is|has|css|sc|ng|d|[mp][trblxyse]?|[wh]|text|bg|border|rounded|shadow|font|flex|grid|col|gap|items|justify
    |align|float|inline|block|absolute|relative|fixed|transition|cursor|opacity|outline|ring|top|right|bottom|left|z)
    (?:-.*)? | btn(?:-(?:outline|primary|secondary|default|light|dark|link|sm|lg|icon).*)? | button | link | icon
    | active | form-(?:control|check-input|select).* | .*[\d:/\[].*""",
    re.VERBOSE,
)
_NO_ADDRESS = re.compile(r"\s*(?:javascript|data|blob):", re.IGNORECASE)
_READ_CHARACTERS = 200


def guessed_name(element: Element) -> tuple[str, str]:
    """The name and what gave it; both are empty if nothing does."""
    return next(((name, source) for source, text in _hints(element) if (name := _as_words(text))), ("", ""))


def icon_name(element: Element) -> str:
    """What the first icon inside the element is called."""
    pictures = islice(_PICTURES.each(element), _INSPECTED_PICTURES)
    return next(filter(None, map(_as_words, map(_picture_name, pictures))), "")


def class_name(element: Element) -> str:
    """What its first telling class calls it."""
    return _as_words(next(iter(_telling_classes(element)), ""))


def has_letter(name: str) -> bool:
    return any(map(str.isalpha, name))


def _as_words(text: str | None) -> str:
    return " ".join(_WORD.findall(text[:_READ_CHARACTERS])[-4:]).lower() if text else ""


def _hints(element: Element) -> Iterator[tuple[str, str | None]]:
    attr = element.attr
    yield "icon", _picture_name(element) or icon_name(element)
    yield "name", attr("name")
    yield "id", attr("id")
    if (href := attr("href")) and not _NO_ADDRESS.match(href):
        yield "href", unquote(href)
    yield "class", " ".join(_telling_classes(element))


def _telling_classes(element: Element) -> list[str]:
    return [token for token in (element.attr("class") or "").split() if not _SAYS_NOTHING.fullmatch(token)]


def _picture_name(element: Element) -> str | None:
    if element.local_name == "use":
        symbol = (element.attr("href") or element.attr("xlink:href") or "").rpartition("#")[2]
        return _named_by(symbol) or symbol
    if element.local_name == "img" and (src := element.attr("src")) and not _NO_ADDRESS.match(src):
        stem = src.partition("?")[0].rpartition("/")[2].partition(".")[0]
        if not any(map(str.isdigit, stem)):
            return _named_by(stem) or stem
    return element.attr("data-icon") or next(filter(None, map(_named_by, (element.attr("class") or "").split())), None)


def _named_by(token: str) -> str | None:
    match = _ICON_CLASS.fullmatch(token[:_READ_CHARACTERS].lower())
    name = match and (match[1] or match[2])
    return None if not name or _ICON_STYLES.fullmatch(name) else name
