"""What can be said of one element, before it is compared with the others and given an id."""

import re

import msgspec

from wci_sim.annotator import states
from wci_sim.annotator.contexts import ANY_HEADING, HEADINGS, Contexts
from wci_sim.annotator.kinds import BY_TAG, DECLARED, GUESSED, HEADING_TAGS, NATIVE, TELLING, Kind
from wci_sim.annotator.names import LabelsFor, Namer, tidy
from wci_sim.annotator.places import Place, Places
from wci_sim.annotator.reading import MAY_HIDE, Reading
from wci_sim.dom import Control, Document, Element, InputElement, SelectElement, TextAreaElement
from wci_sim.dom.native import NativeElement
from wci_sim.dom.search import Handle, Query
from wci_sim.spec.wire import State, Verb

NAMELESS = 0.3

_WEAK_SOURCES = {"title": DECLARED, "placeholder": DECLARED, "aria-placeholder": DECLARED}
_WORD = re.compile(r"[A-Z]?[a-z]+|[^\W_]+")
_SUBMITS = Query("button,input", lambda each: isinstance(each, Control) and each.is_submit_button)

# The links, buttons and headings that hold only text, and that no attribute here or around has more to say about.
_UNUSUAL = ",".join(f"[{name}]" for name in ("aria-label", "aria-labelledby", "data-wci-id", *states.WIDGET_ATTRIBUTES))
_PLAIN = (
    f":is(a[href],button,{','.join(HEADING_TAGS)}):not(:has(> *),{_UNUSUAL},{TELLING},{MAY_HIDE})"
    f":not(:is({MAY_HIDE}) > *,:is(label,fieldset[disabled],svg,math) *)"
)


class Draft(msgspec.Struct, gc=False):
    """Never changed once it is made, so forks share it."""

    kind: Kind
    name: str
    source: str
    """What gave the name."""
    confidence: float
    priority: int
    action: Verb | None = None
    state: State = {}
    options: list[str] | None = None
    required: bool = False
    reach: str | None = None
    """For a landmark or a message, what it means for the elements inside it."""


class Drafter:
    """Valid until the page changes."""

    def __init__(self, document: Document, labels_for: LabelsFor, *, with_landmarks: bool) -> None:
        reading = self.reading = Reading(document)
        self.namer = Namer(reading, labels_for)
        self.places = Places(reading, document)
        self.contexts = Contexts(reading, self.namer, self.places)
        self.element_for = document.element_for
        self._labels_for = labels_for
        self._with_landmarks = with_landmarks
        self._plain = reading.as_parsed(_PLAIN)

    def in_tree_order(self, handles: list[Handle]) -> list[Handle]:
        return sorted(handles, key=lambda each: self.element_for(each).tree_position()) if handles[1:] else handles

    def draft(self, handle: Handle) -> Draft | None:
        """None for what is hidden, of no interest, or has nothing to say."""
        if handle in self._plain and (draft := self._plain_draft(handle)):
            return draft
        element, (kind, place, inside) = self.element_for(handle), self.places.standing(handle)
        if kind is None or place is None or element.attr("data-wci-id") == "":
            return None
        if kind.role == "landmark":
            return self._landmark(element, kind) if self._with_landmarks else None
        if kind.action is not None:
            return self._control(element, kind, place)
        if kind.role == "display":
            name, source = self.namer.name(element, from_content=True)
            return _heading(kind, name, source, place) if name else None
        text = states.cut(self.namer.text(element), states.MESSAGE_LENGTH)
        if not text:
            return None
        label = self.namer.name(element, from_content=False)[0]
        name = f"{label}: {text}" if label and label not in text else text
        reach = "quotes" if inside and inside.is_quoted else None
        return Draft(kind, name, "content", kind.confidence, kind.priority, state={"text": text}, reach=reach)

    def _plain_draft(self, source: NativeElement) -> Draft | None:
        """A short cut to the same draft for most of a page's nodes, without making their elements."""
        place, name = self.places.around(source), " ".join(source.text.split())
        if place is None or not name or place.is_quoted or not place.is_inked:
            return None
        kind = BY_TAG[source.tag]
        if kind.role == "nav":
            state = states.link_state(source.attr("href"))
            return Draft(kind, name, "content", NATIVE, place.link_priority, "click", state)
        if kind.role == "display":
            return _heading(kind, name, "content", place)
        if own_id := source.attr("id"):
            if self._labels_for(own_id, source):
                return None
            self.namer.reads.append(own_id)
        return Draft(kind, name, "content", NATIVE, kind.priority, "click")

    def _landmark(self, element: Element, kind: Kind) -> Draft:
        name, source = self.namer.name(element, from_content=False)
        if not name and kind.noun in ("dialog", "form"):
            self.namer.reads.append(ANY_HEADING)
            if (heading := next(filter(self.places.shows, HEADINGS.elements(element)), None)) is not None:
                name, source = self.namer.text(heading), "heading"
            elif kind.noun == "form" and (button := next(filter(self.places.shows, _SUBMITS.elements(element)), None)):
                name, source = self.namer.name(button, from_content=True)[0], "submit button"
        return Draft(kind, name, source, kind.confidence, kind.priority, kind.action, reach=kind.noun)

    def _control(self, element: Element, kind: Kind, place: Place) -> Draft:
        is_field = kind.role == "form"
        name, source = self.namer.name(
            element, from_content=kind.action == "click" and kind.noun not in ("field", "combobox")
        )
        confidence = _WEAK_SOURCES.get(source, 1.0)
        if not name:
            name, source, confidence = self._guess_name(element, kind)
        if kind.noun == "radio" and (question := self.contexts.question(element)):
            name = f"{name} ({question})"
        priority = place.link_priority if kind.role == "nav" else kind.priority
        state = states.widget_state(element, kind)
        draft = Draft(kind, name, source, min(confidence, kind.confidence), priority, kind.action, state)
        if is_field:
            self._add_field_facts(element, draft)
        if "disabled" in state or "readonly" in state:
            draft.action = None
        return draft

    def _add_field_facts(self, field: Element, draft: Draft) -> None:
        draft.state.update(states.field_state(field, self.namer))
        if isinstance(field, SelectElement):
            draft.options, labels = states.choices(field)
            if labels:
                draft.state["labels"] = labels
            if not draft.options:
                draft.action = None
        if states.is_required(field):
            if states.is_checked_on_submit(field):
                draft.required = True
            else:
                draft.state["required"] = True

    def _guess_name(self, element: Element, kind: Kind) -> tuple[str, str, float]:
        is_checkable = isinstance(element, InputElement) and element.kind.is_checkable
        if not isinstance(element, SelectElement | TextAreaElement) and (text := self.namer.text(element)):
            return text, "content", GUESSED
        if kind.role == "form" and (text := self.contexts.beside(element, follows=is_checkable)):
            return text, "nearby text", GUESSED
        for source in ("name", "id", "href", "class"):
            if words := _WORD.findall((element.attr(source) or "")[:200]):
                name = " ".join(words[-4:]).lower()
                return (f"{name} {tidy(element.attr('value'))}".strip() if is_checkable else name), source, NAMELESS
        return f"unnamed {kind.noun}", "", NAMELESS


def _heading(kind: Kind, name: str, source: str, place: Place) -> Draft:
    return Draft(kind, name, source, kind.confidence, max(kind.priority, place.link_priority - 1))
