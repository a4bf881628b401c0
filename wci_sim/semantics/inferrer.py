"""What can be said of one element, before it is compared with the others and given an id."""

from wci_sim.dom import Control, Document, Element, InputElement, Search, SelectElement, TextAreaElement
from wci_sim.semantics import states, widgets
from wci_sim.semantics.contexts import Contexts
from wci_sim.semantics.gestures import AREA, TELLING_EVENTS, add_gestures
from wci_sim.semantics.guesses import class_name, guessed_name, has_letter, icon_name
from wci_sim.semantics.kinds import DECLARED, GUESSED, classify
from wci_sim.semantics.names import Namer, tidy
from wci_sim.semantics.places import Place, Places
from wci_sim.spec.inferred import InferredNode, Kind
from wci_sim.wording import shortened

NAMELESS = 0.3

_WEAK_SOURCES = {"title": DECLARED, "placeholder": DECLARED, "aria-placeholder": DECLARED}
_BUTTONS = Search.for_tags("button", "input")


class Inferrer:
    """Valid until the page changes."""

    contexts_class = Contexts

    def __init__(self, document: Document, modals: tuple[Element, ...]) -> None:
        self.modals = modals
        self.namer = Namer(document)
        self.places = Places(document, self.modals)
        self.contexts = self.contexts_class(self.namer, self.places, document.secrets.mask)
        self._mask = document.secrets.mask

    def infer(self, element: Element, kind: Kind, place: Place, content: str | None) -> InferredNode | None:
        """None for what has nothing to say. `content` is what the element holds, if its block can tell."""
        if element.attr("data-wci-id") == "":
            return None
        if kind.role == "landmark":
            node: InferredNode | None = self._landmark(element, kind)
        elif kind is AREA:
            name, source = self.namer.name(element, from_content=False)
            noun = "page" if element is element.owner_document.body else "area"
            node = InferredNode(kind, name or noun, source, kind.confidence, kind.priority)
        elif kind.action is not None:
            node = self._control(element, kind, place, content)
        elif kind.role == "display":
            name, source = self.namer.name(element, from_content=True, content=content)
            priority = max(kind.priority, place.link_priority - 1)
            node = InferredNode(kind, name, source, kind.confidence, priority) if name else None
        else:
            node = self._message(element, kind)
        if node is not None and element.owner_document.hears_any(TELLING_EVENTS):
            add_gestures(element, node)
        if node is not None and place.is_in_dialog:
            node.priority = 1
        return node

    def kind_by_label(self, field: Element) -> Kind | None:
        """Pages hide a checkbox, a radio or a file input in order to draw their own, in its label."""
        kind = classify(field) if type(field) is InputElement else None
        if kind is None or kind.action not in ("check", "upload"):
            return None
        return kind if any(map(self.places.shows, self.namer.labels(field))) else None

    def _message(self, element: Element, kind: Kind) -> InferredNode | None:
        text = shortened(self.namer.text(element), states.MESSAGE_LENGTH - 1)
        if not text:
            return None
        label = self.namer.name(element, from_content=False)[0]
        name = f"{label}: {text}" if label and label not in text else text
        return InferredNode(kind, name, "content", kind.confidence, kind.priority, state={"text": text})

    def _landmark(self, element: Element, kind: Kind) -> InferredNode:
        name, source = self.namer.name(element, from_content=False)
        button = next(filter(self._is_shown_submitter, _BUTTONS.each(element)), None) if kind.noun == "form" else None
        if not name and kind.noun in ("dialog", "form"):
            if name := self.contexts.title(element):
                source = "heading"
            elif button is not None:
                name, source = self.namer.name(button, from_content=True)[0], "submit button"
        return InferredNode(
            kind, name, source, kind.confidence, kind.priority, kind.action, has_button=button is not None
        )

    def _is_shown_submitter(self, element: Element) -> bool:
        return isinstance(element, Control) and element.is_submit_button and self.places.shows(element)

    def _control(self, element: Element, kind: Kind, place: Place, content: str | None) -> InferredNode | None:
        is_field = kind.role == "form"
        has_value = is_field and (kind.noun in ("field", "combobox") or kind.evidence.startswith("<"))
        name, source = self.namer.name(element, from_content=not has_value, content=content)
        confidence = _WEAK_SOURCES.get(source, 1.0)
        if not name:
            name, source, confidence = self._guess_name(element, kind, is_empty=bool(content) and not has_value)
        elif source == "content" and not has_letter(name):
            name, source, confidence = self._explain_sign(element, name)
        priority = place.link_priority if kind.role == "nav" else kind.priority
        state = states.widget_state(element, kind)
        node = InferredNode(kind, name, source, min(confidence, kind.confidence), priority, kind.action, state)
        if is_field:
            self._add_field_facts(element, node)
        if "disabled" in state or "readonly" in state:
            node.action = None
        return self._adjust_for_widgets(element, place, node)

    def _adjust_for_widgets(self, element: Element, place: Place, node: InferredNode) -> InferredNode | None:
        kind = node.kind
        if "readonly" in node.state and "disabled" not in node.state and widgets.opens_on_click(element):
            node.action = "click"
        if kind.confidence == 1 and element.attr("role") is None:
            return node
        if place.is_in_control and kind.noun == "field" and element.attr("aria-readonly") == "true":
            return None  # It only shows the value of the control around it.
        if node.source not in ("aria-label", "label") and (name := self._name_of_replaced_select(element, kind)):
            node.name, node.source, node.confidence = name, "label", kind.confidence
        elif node.confidence == NAMELESS and node.source != "icon":
            if widgets.takes_keys(element) and kind.confidence == GUESSED:
                node.name = class_name(element) or node.name
                node.action = "press" if element.owner_document.acts_as == "person" else node.action
            elif self._is_empty_stop(node) or widgets.is_phantom(element, kind):
                return None
        return node

    def _is_empty_stop(self, node: InferredNode) -> bool:
        """Such as those that keep the focus in a dialog."""
        is_nameless = node.confidence == NAMELESS and node.source != "icon"
        return is_nameless and node.kind.evidence.startswith(("tabindex", "onkey", "onmouse"))

    def _name_of_replaced_select(self, widget: Element, kind: Kind) -> str:
        if (select := widgets.replaced_select(widget, kind)) is None:
            return ""
        self.namer.reads += [each.key for each in (select, select.flat_parent) if each is not None]
        if self.places.shows(select):
            return ""
        name = self.namer.name(select, from_content=False)[0]
        return name.removesuffix(f" {self.namer.text(widget)}")  # The label may be around both.

    def _explain_sign(self, element: Element, sign: str) -> tuple[str, str, float]:
        """Such as an arrow, or the count on a bell."""
        if (title := tidy(element.attr("title"))) and title != sign:
            return f"{self._mask(title)} {sign}", "title", DECLARED
        return (f"{icon} {sign}", "icon", GUESSED) if (icon := icon_name(element)) else (sign, "content", 1.0)

    def _add_field_facts(self, field: Element, node: InferredNode) -> None:
        node.state.update(states.field_state(field, self.namer))
        if node.kind.noun == "radio":
            node.question = self.contexts.question(field)
        if isinstance(field, SelectElement):
            node.options, labels = states.choices(field)
            if labels:
                node.state["labels"] = labels
            if not node.options:
                node.action = None
        if states.is_required(field):
            if states.is_checked_on_submit(field):
                node.required = True
            else:
                node.state["required"] = True

    def _guess_name(self, element: Element, kind: Kind, *, is_empty: bool) -> tuple[str, str, float]:
        is_checkable = isinstance(element, InputElement) and element.kind.is_checkable
        holds_its_value = kind.action == "fill" or isinstance(element, SelectElement | TextAreaElement)
        if not (is_empty or holds_its_value) and (text := self.namer.text(element)):
            return text, "content", GUESSED
        if kind.role == "form" and (text := self.contexts.beside(element, follows=is_checkable)):
            return text, "nearby text", GUESSED
        if kind.role == "form" and (text := self.contexts.column_of(element)):
            return text, "column", GUESSED
        name, source = guessed_name(element)
        if name and is_checkable:
            name = f"{name} {tidy(element.attr('value'))}".strip()
        return name or f"unnamed {kind.noun}", source, NAMELESS
