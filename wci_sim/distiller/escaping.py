"""Page text that is written into Markdown stays text: it starts no line or cell, and opens no tag or link."""

import re

_BREAKS_AND_CONTROLS = re.compile(r"\r\n|[\0-\x08\n-\x1f\x7f-\x9f\u2028\u2029]")
# A tag, a comment, a declaration, or an address in angle brackets, which for mail can start with almost anything.
_TAG_START = re.compile(r"<(?=[A-Za-z/!?]|[^\s<>@]{1,64}@)")
_BACKTICKS = re.compile("`+")


def one_line(text: str) -> str:
    """The text with a space for each line break and control character."""
    return text if text.isprintable() else _BREAKS_AND_CONTROLS.sub(" ", text)


def without_live_markup(text: str) -> str:
    """The text with nothing in it that opens a tag or a link."""
    if "<" in text:
        text = _TAG_START.sub("&lt;", text)
    return text.replace("](", "]\\(")


def prose(text: str) -> str:
    """For a place outside code spans."""
    # A backtick without its partner would pair with the one that opens a later span, and lay that span's text bare.
    if "`" in text and (text.count("`") % 2 or "``" in text or "\\" in text):
        text = text.replace("`", "&#96;")
    return without_live_markup(one_line(text))


def code(text: str) -> str:
    """A code span that its text cannot close."""
    if "`" not in text:
        return f"`{one_line(text)}`"
    fence = "``" + max(_BACKTICKS.findall(text))
    return f"{fence} {one_line(text)} {fence}"


def table_cell(text: str) -> str:
    """The text with nothing in it that ends a cell."""
    return one_line(text).replace("\\", "\\\\").replace("|", "\\|")
