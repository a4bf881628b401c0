"""Texts that hold markup, and finding them again as elements.

Each has an event handler, which no sanitizer lets through, so an app that allows harmless HTML is not blamed.
"""

import re
from collections.abc import Iterator
from zlib import crc32

from wci_sim.dom import Document, InputElement
from wci_sim.fuzz.moves import FormField, generic
from wci_sim.fuzz.refusals import Fault

_TAKES_HTML = re.compile(r"html|markup|source|template|embed|snippet|wysiwyg|rich|editor|tinymce", re.IGNORECASE)
_MARK = re.compile(r"7\d{3}")


def markup_for(field: FormField) -> tuple[str, ...]:
    """To break out of text, of an attribute, and of raw text. None for a field that says that it takes HTML."""
    control = field.control
    is_text = (
        control.type in ("text", "search") if isinstance(control, InputElement) else control.local_name == "textarea"
    )
    hints = [field.name, field.members[0][0], *map(control.attr, ("class", "id", "aria-label", "placeholder"))]
    if not is_text or _TAKES_HTML.search(" ".join(filter(None, hints))):
        return ()
    handler = f"oncut=7{crc32(generic(field.name).encode()) % 1000:03}"
    return f"\"'><b {handler}>x</b>", f"x\" {handler} ' {handler} z", f"</textarea></title></script><b {handler}>"


def holds_markup(value: object) -> bool:
    return isinstance(value, str) and "oncut=7" in value


def injections_in(document: Document, url: str) -> Iterator[Fault]:
    for element in document.query_selector_all("[oncut]"):
        if _MARK.fullmatch(mark := element.attr("oncut") or ""):
            yield Fault(
                "injection", mark, f"typed markup came back as a <{element.local_name}> with a handler on {url}"
            )
