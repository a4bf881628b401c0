"""HTML as a model could be given it with no distiller at all."""

import re
from functools import cache

# Each pattern also ends at the end of the text, so that what is never closed is not searched again and again.
_UNREAD = re.compile(
    r"<(?:(script|style|template|noscript)[\s>][^<]*+.*?(?:</\1\s*>|\Z)|!--.*?(?:-->|\Z))", re.DOTALL | re.I
)
_TAG = re.compile(r"""(</?[a-zA-Z][^\s/>]*+(?:[^>=]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|=)*+>?)""")
_TAG_START = re.compile(r"(</?([^\s/>]*))")
_TELLING = "id|name|type|role|href|for|value|placeholder|alt|title|aria-label|checked|selected|disabled"
_VALUE = r"""(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?"""
# It passes over any other attribute.
_TELLING_ATTRIBUTE = re.compile(rf"((?ai:{_TELLING})(?![^\s=/]){_VALUE})|[^\s=/]++{_VALUE}")
_WITHOUT_WORDS = frozenset(
    ("link", "meta", "path", "circle", "ellipse", "rect", "line", "polyline", "polygon", "g", "defs", "use", "stop")
)


def stripped_html(markup: str) -> str:
    """Without scripts, styles, comments, drawings, indentation, and attributes that neither name nor set anything."""
    pieces = _TAG.split(_UNREAD.sub("", markup))
    pieces[1::2] = map(cache(_stripped_tag), pieces[1::2])  # Most of a page's tags are repeats.
    return " ".join("".join(pieces).split())


def without_tags(markup: str) -> str:
    """So that `<a>` and `<table>` are not taken for words of the page."""
    return _TAG.sub(" ", markup)


def _stripped_tag(tag: str) -> str:
    _, start, name, attributes = _TAG_START.split(tag.removesuffix(">"), maxsplit=1)
    if name.lower() in _WITHOUT_WORDS:
        return ""
    return " ".join([start, *filter(None, _TELLING_ATTRIBUTE.findall(attributes))]) + ">"
