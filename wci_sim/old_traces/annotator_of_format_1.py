"""The names and contexts whose words are in the inferred ids that a trace of format 1 holds.

They can mislead a reader, and must never change.
"""

import re
from collections.abc import Hashable, Iterator, Mapping

from wci_sim.annotator.namesakes import Namesakes
from wci_sim.annotator.table import NodeTable
from wci_sim.dom import (
    Document,
    Element,
    ElementKey,
    FieldSetElement,
    InputElement,
    LabelElement,
    SelectElement,
    TextAreaElement,
)
from wci_sim.old_traces.annotator_of_format_2 import AnnotatorOfFormat2, ContextsOfFormat2, InferrerOfFormat2
from wci_sim.semantics.clickables import sign_of_control
from wci_sim.semantics.contexts import ANY_HEADING
from wci_sim.semantics.inferrer import NAMELESS
from wci_sim.semantics.kinds import GUESSED, HEADINGS
from wci_sim.semantics.names import tidy
from wci_sim.semantics.places import Place
from wci_sim.spec.inferred import InferredNode, Kind

_WORD = re.compile(r"[A-Z]?[a-z]+|[^\W_]+")
_CARD_LENGTH = 600
_FIRST_PARTS = 40
_LISTS = frozenset(("ol", "table", "tbody", "tr", "ul"))
_TITLED = frozenset(("article", "dialog", "form", "li", "section"))


class _Contexts(ContextsOfFormat2):
    def _all_around(self, element: Element) -> Iterator[str]:
        child, may_be_card = element, True
        for parent in element.ancestors():
            tag = parent.local_name
            if tag == "html":
                return
            self._namer.reads += (parent.key, ANY_HEADING)
            if tag == "tr":
                yield from self._row_texts(parent, child)
            elif tag == "details" and child.local_name != "summary":
                yield next((self._text(each) for each in _first_children(parent) if each.local_name == "summary"), "")
            elif tag == "fieldset" or parent.attr("aria-label") or parent.attr("aria-labelledby"):
                yield self._group_name(parent)
            may_be_card = may_be_card and len(parent.text_content) <= _CARD_LENGTH
            is_card = may_be_card and tag not in _LISTS
            yield self._heading(parent, child, may_be_inside=is_card or tag in _TITLED)
            if is_card:
                yield self._lead(parent, child)
            child = parent

    def _row_texts(self, row: Element, own: Element) -> Iterator[str]:
        cells = _first_children(row)
        others = sorted((cell for cell in cells if cell is not own), key=lambda cell: cell.local_name != "th")
        texts = list(filter(None, map(self._text, others)))
        yield from (*texts[:1], self._column_header(row, cells, own), *texts[1:3])

    def _heading(self, parent: Element, child: Element, *, may_be_inside: bool) -> str:
        headings = self._headings_in(parent)
        above = self._headed_above.get(child) if headings else None
        while above is not None and not HEADINGS.matches(above):
            above = self._headed_above[above]
        if child in headings and HEADINGS.matches(child):
            above = child
        elif above is None and may_be_inside and headings:
            above = next(iter(headings.values()))[0]
        return "" if above is None else self._text(above)

    def _lead(self, card: Element, own: Element) -> str:
        for part in card.flat_parts()[:_FIRST_PARTS]:
            kind = None if isinstance(part, str) else self._places.of(part)[0]
            is_subject = kind is None or kind.role == "display" or (kind.role == "nav" and card.local_name == "li")
            is_other = part is not own and not isinstance(part, LabelElement | FieldSetElement)
            if is_subject and is_other and any(map(str.isalnum, text := self._text(part))):
                return text
        return ""


class _Inferrer(InferrerOfFormat2):
    contexts_class = _Contexts

    def __init__(self, document: Document, modals: tuple[Element, ...]) -> None:
        super().__init__(document, ())  # A modal dialog covered nothing.

    def infer(self, element: Element, kind: Kind, place: Place, content: str | None) -> InferredNode | None:
        """Of what only a script or a style makes clickable, it knew `onclick` alone."""
        is_later = kind is sign_of_control(element) and not element.attr("onclick")
        return None if is_later else super().infer(element, kind, place, content)

    def _explain_sign(self, element: Element, sign: str) -> tuple[str, str, float]:
        return sign, "content", 1.0

    def _guess_name(self, element: Element, kind: Kind, *, is_empty: bool) -> tuple[str, str, float]:
        is_checkable = isinstance(element, InputElement) and element.kind.is_checkable
        if not isinstance(element, SelectElement | TextAreaElement) and (text := self.namer.text(element)):
            return text, "content", GUESSED
        if kind.role == "form" and (text := self.contexts.beside(element, follows=is_checkable)):
            return text, "nearby text", GUESSED
        for source in ("name", "id", "href", "class"):
            if name := " ".join(_WORD.findall((element.attr(source) or "")[:200])[-4:]).lower():
                return (f"{name} {tidy(element.attr('value'))}".strip() if is_checkable else name), source, NAMELESS
        return f"unnamed {kind.noun}", "", NAMELESS


class _Namesakes(Namesakes):
    def _choices(self, targets: Mapping[ElementKey, Hashable], group: str) -> dict[ElementKey, Iterator[str]]:
        """Links to one place all take the contexts of the first."""
        firsts = {target: key for key, target in reversed(list(targets.items()))}
        return {key: self.contexts_of(firsts[target], group) for key, target in targets.items()}


class _Table(NodeTable):
    namesakes_class = _Namesakes


class AnnotatorOfFormat1(AnnotatorOfFormat2):
    inferrer_class, table_class = _Inferrer, _Table


def _first_children(parent: Element) -> list[Element]:
    return [part for part in parent.flat_parts()[:_FIRST_PARTS] if not isinstance(part, str)]
