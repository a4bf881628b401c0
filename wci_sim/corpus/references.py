"""HTML as a model could be given it with no distiller at all."""

import re

# Each pattern also ends at the end of the text, so that what is never closed is not searched again and again.
_UNREAD = re.compile(r"<(?:(script|style|template|noscript)[\s>].*?(?:</\1\s*>|\Z)|!--.*?(?:-->|\Z))", re.DOTALL | re.I)
_TAG = re.compile(r"""(</?([a-zA-Z][^\s/>]*+))((?:[^>=]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|=)*+)>?""")
_ATTRIBUTE = re.compile(r"""(([^\s=/]++)(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?)""")
_WITHOUT_WORDS = frozenset(
    ("link", "meta", "path", "circle", "ellipse", "rect", "line", "polyline", "polygon", "g", "defs", "use", "stop")
)
_TELLING = frozenset((
    "id", "name", "type", "role", "href", "for", "value", "placeholder", "alt", "title", "aria-label", "checked",
    "selected", "disabled",
))  # fmt: skip


def stripped_html(markup: str) -> str:
    """Without scripts, styles, comments, drawings, indentation, and attributes that neither name nor set anything."""
    return " ".join(_TAG.sub(_stripped_tag, _UNREAD.sub("", markup)).split())


def without_tags(markup: str) -> str:
    """So that `<a>` and `<table>` are not taken for words of the page."""
    return _TAG.sub(" ", markup)


def _stripped_tag(tag: re.Match[str]) -> str:
    start, name, attributes = tag.groups()
    if name.lower() in _WITHOUT_WORDS:
        return ""
    if not attributes:
        return f"{start}>"
    return " ".join([start, *(each for each, key in _ATTRIBUTE.findall(attributes) if key.lower() in _TELLING)]) + ">"
