"""Annotating markup. The attributes are spliced into the start tags, so all else stays as it was written."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from html import escape

from msgspec.structs import replace

from wci_sim.annotator.inference import Inference
from wci_sim.annotator.publishing import published_inferences
from wci_sim.dom import Document, Element, Search, charsets, parse_html
from wci_sim.spec.scopes import INFERRED

# The parser copies these to repair misnesting, and compares their attributes to decide how many to copy:
# https://html.spec.whatwg.org/multipage/parsing.html#the-list-of-active-formatting-elements
_FORMATTING = Search.for_tags(*"a b big code em font i nobr s small strike strong tt u".split())  # noqa: SIM905
_OF_ONE_NODE = ("data-wci-id", "data-wci-scope", INFERRED)
_LINE_END = re.compile(r"\r\n?|\n")
_TAG_NAME_END = r"[\t\n\f\r />]"
_CONTROLS = re.compile(r"[\0-\x1f\x7f\u2028-\u202e\u2066-\u2069]")
# In every other encoding, each byte that reads as `<` on its own is one.
_NOT_BYTEWISE = ("UTF-16LE", "UTF-16BE", "ISO-2022-JP", "replacement")

Additions = dict[int, str]
"""The text to put after a tag's name, by how many `<` there are up to and with the tag's own."""


def annotate_html(html: str | bytes, *, min_confidence: float = 0) -> str:
    """The page with `data-wci-*` attributes added. Bytes are decoded as `parse_html` decodes them."""
    document = parse_html(html)
    text = html if isinstance(html, str) else charsets.decode_without_mark(html, document.character_set)
    return _spliced(text, _additions(document, text, min_confidence))


def annotate_bytes(page: bytes, *, encoding: str | None = None, min_confidence: float = 0) -> bytes:
    """As `annotate_html`, in the page's own encoding; UTF-16 and ISO-2022-JP become UTF-8 with a byte order mark."""
    document = parse_html(page, encoding=encoding)
    text = charsets.decode_without_mark(page, document.character_set)
    additions = _additions(document, text, min_confidence)
    if document.character_set in _NOT_BYTEWISE:
        return codecs.BOM_UTF8 + _spliced(text, additions).encode()
    encoding = "utf-8" if document.character_set == "UTF-8" and not page.isascii() else "ascii"
    as_bytes = {at: added.encode(encoding, "xmlcharrefreplace").decode("latin-1") for at, added in additions.items()}
    return _spliced(page.decode("latin-1"), as_bytes).encode("latin-1")


def _additions(document: Document, text: str, min_confidence: float) -> Additions:
    inferences = _confident(published_inferences(document), min_confidence)
    copies = Counter(element.source_position for element in _FORMATTING.all(document))
    sharers: dict[tuple[int, int], list[dict[str, str]]] = {}
    elements: dict[tuple[int, int], Element] = {}
    for inference in sorted(inferences, key=lambda each: -each.confidence):
        if (position := inference.element.source_position) is not None:
            sharers.setdefault(position, []).append(_saved_attributes(inference))
            elements[position] = inference.element
    additions, compared = {}, []
    for position, count in _count_brackets(text.removeprefix("\ufeff"), sorted(sharers)):
        attributes = sharers[position][0]
        if copies[position] > 1:
            # One tag makes several elements, which cannot share an id: the reader makes one up for each.
            is_one_node = len(sharers[position]) == copies[position] and elements[position].local_name == "a"
            attributes = {name: text for name, text in attributes.items() if is_one_node and name not in _OF_ONE_NODE}
        elif copies[position] and elements[position].local_name != "a":
            compared.append(count)
        additions[count] = "".join(f" {name}={_quoted(value)}" for name, value in attributes.items())
    if compared and _count_formatting(parse_html(_spliced(text, additions))) != _count_formatting(document):
        additions.update(dict.fromkeys(compared, ""))
    return additions


def _confident(inferences: list[Inference], least: float) -> list[Inference]:
    """Those that are kept do not name a landmark that is left out."""
    left_out = {each.id for each in inferences if each.confidence < least and "data-wci-id" in each.attributes}
    kept = [each for each in inferences if each.confidence >= least]
    for position, each in enumerate(kept):
        if each.attributes.get("data-wci-scope") in left_out:
            attributes = {name: text for name, text in each.attributes.items() if name != "data-wci-scope"}
            kept[position] = replace(each, attributes=attributes)
    return kept


def _saved_attributes(inference: Inference) -> dict[str, str]:
    """Read as the author's, a landmark or a new id would take elements' own ids out of their scope chains."""
    attributes = inference.attributes
    is_inferred_node = "data-wci-id" in attributes and "data-wci-role" in attributes
    needs_mark = inference.role == "landmark" or inference.element.id not in ("", inference.id)
    return {**attributes, INFERRED: ""} if is_inferred_node and needs_mark else attributes


def _count_brackets(text: str, positions: list[tuple[int, int]]) -> Iterator[tuple[tuple[int, int], int]]:
    line_starts = [0, *(match.end() for match in _LINE_END.finditer(text))]
    count = counted_to = 0
    for line, column in positions:
        end = line_starts[line - 1] + column + 1
        count, counted_to = count + text.count("<", counted_to, end), end
        yield (line, column), count


def _spliced(text: str, additions: Additions) -> str:
    pieces = text.split("<")
    for count, added in additions.items():
        name = re.split(_TAG_NAME_END, pieces[count], maxsplit=1)[0]
        if name != pieces[count]:
            pieces[count] = name + added + pieces[count][len(name) :]
    return "<".join(pieces)


def _count_formatting(document: Document) -> int:
    return len(_FORMATTING.keys(document))


def _quoted(value: str) -> str:
    text = _CONTROLS.sub(lambda match: f"&#{ord(match[0])};", escape(value, quote=False))
    return f"'{text}'" if '"' in text and "'" not in text else '"' + text.replace('"', "&quot;") + '"'
