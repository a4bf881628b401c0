"""What can be said of one element, before it is compared with the others and given an id."""

from collections.abc import Container

from wci_sim.annotator import states
from wci_sim.annotator.contexts import ANY_HEADING, Contexts
from wci_sim.annotator.guesses import guessed_name, has_letter, icon_name
from wci_sim.annotator.kinds import DECLARED, GUESSED, classify
from wci_sim.annotator.names import LabelsFor, Namer, tidy
from wci_sim.annotator.places import Place, Places
from wci_sim.dom import Control, Document, Element, ElementKey, InputElement, Search, SelectElement, TextAreaElement
from wci_sim.spec.drafts import Draft, Kind
from wci_sim.wording import shortened

NAMELESS = 0.3

_WEAK_SOURCES = {"title": DECLARED, "placeholder": DECLARED, "aria-placeholder": DECLARED}
_BUTTONS = Search.for_tags("button", "input")


class Drafter:
    """Valid until the page changes."""

    _kind_of_contexts = Contexts
    _explains_signs = _minds_modals = True

    def __init__(
        self, document: Document, labels_for: LabelsFor, candidates: Container[Element] | None, *, with_landmarks: bool
    ) -> None:
        self.namer = Namer(document, labels_for)
        self.places = Places(document, candidates, minds_modals=self._minds_modals)
        self.contexts = self._kind_of_contexts(self.namer, self.places, document.secrets.mask)
        self.element_for = document.element_for
        self._with_landmarks, self._mask = with_landmarks, document.secrets.mask

    def in_tree_order(self, keys: list[ElementKey]) -> list[ElementKey]:
        return sorted(keys, key=lambda each: self.element_for(each).flat_position()) if keys[1:] else keys

    def draft(self, element: Element) -> Draft | None:
        """None for what is hidden, of no interest, or has nothing to say."""
        kind, place, inside = self.places.of(element)
        if kind is None and place is not None and type(element) is InputElement:
            kind = self._kind_by_label(element)
        if kind is None or place is None or element.attr("data-wci-id") == "":
            return None
        if kind.role == "landmark":
            draft = self._landmark(element, kind, place) if self._with_landmarks else None
        elif kind.action is not None:
            draft = self._control(element, kind, place)
        elif kind.role == "display":
            name, source = self.namer.name(element, from_content=True)
            priority = max(kind.priority, place.link_priority - 1)
            draft = Draft(kind, name, source, kind.confidence, priority) if name else None
        else:
            draft = self._message(element, kind)
        if draft is not None:
            draft.reach = None if inside is place else (kind.noun, inside and inside.is_quoted)
            if place.is_in_dialog:
                draft.priority = 1
        return draft

    def _kind_by_label(self, field: InputElement) -> Kind | None:
        """Pages hide a checkbox, a radio or a file input in order to draw their own, in its label."""
        kind = classify(field)
        if kind is None or kind.action not in ("check", "upload"):
            return None
        return kind if any(map(self.places.shows, self.namer.labels(field))) else None

    def _message(self, element: Element, kind: Kind) -> Draft | None:
        text = shortened(self.namer.text(element), states.MESSAGE_LENGTH - 1)
        if not text:
            return None
        label = self.namer.name(element, from_content=False)[0]
        name = f"{label}: {text}" if label and label not in text else text
        return Draft(kind, name, "content", kind.confidence, kind.priority, state={"text": text})

    def _landmark(self, element: Element, kind: Kind, place: Place) -> Draft:
        name, source = self.namer.name(element, from_content=False)
        button = next(filter(self._is_shown_submitter, _BUTTONS.each(element)), None) if kind.noun == "form" else None
        if not name and kind.noun in ("dialog", "form"):
            self.namer.reads.append(ANY_HEADING)
            if name := self.contexts.title(element):
                source = "heading"
            elif button is not None:
                name, source = self.namer.name(button, from_content=True)[0], "submit button"
        action = None if place.is_blocked else kind.action
        return Draft(kind, name, source, kind.confidence, kind.priority, action, has_button=button is not None)

    def _is_shown_submitter(self, element: Element) -> bool:
        return isinstance(element, Control) and element.is_submit_button and self.places.shows(element)

    def _control(self, element: Element, kind: Kind, place: Place) -> Draft | None:
        is_field = kind.role == "form"
        has_value = is_field and (kind.noun in ("field", "combobox") or kind.evidence.startswith("<"))
        name, source = self.namer.name(element, from_content=not has_value)
        confidence = _WEAK_SOURCES.get(source, 1.0)
        if not name:
            name, source, confidence = self._guess_name(element, kind)
            if (
                confidence == NAMELESS
                and source != "icon"
                and kind.evidence.startswith(("tabindex", "onkey", "onmouse"))
            ):
                return None  # such as the empty stops that keep the focus in a dialog
        elif source == "content" and not has_letter(name) and self._explains_signs:  # an arrow, or a bell's count
            if (title := tidy(element.attr("title"))) and title != name:
                name, source, confidence = f"{self._mask(title)} {name}", "title", DECLARED
            elif icon := icon_name(element):
                name, source, confidence = f"{icon} {name}", "icon", GUESSED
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
        if draft.kind.noun == "radio":
            draft.question = self.contexts.question(field)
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
        holds_its_value = kind.action == "fill" or isinstance(element, SelectElement | TextAreaElement)
        if not holds_its_value and (text := self.namer.text(element)):
            return text, "content", GUESSED
        if kind.role == "form" and (text := self.contexts.beside(element, follows=is_checkable)):
            return text, "nearby text", GUESSED
        name, source = guessed_name(element)
        if name and is_checkable:
            name = f"{name} {tidy(element.attr('value'))}".strip()
        return name or f"unnamed {kind.noun}", source, NAMELESS
