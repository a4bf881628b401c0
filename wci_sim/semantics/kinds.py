"""What an element is to an agent, going by its tag, its ARIA role and, for messages, its class."""

import re
from functools import lru_cache
from itertools import islice

from wci_sim.dom import AnchorElement, Element, InputElement, LabelElement, Search
from wci_sim.spec.inferred import Kind
from wci_sim.spec.verbs import FITS, FITS_AS
from wci_sim.spec.wire import Verb

DECLARED, GUESSED = 0.9, 0.6
"""Confidence in what ARIA claims, and in a convention. That in what the browser itself does is 1."""

HEADING_TAGS = ("h1", "h2", "h3", "h4", "h5", "h6")
HEADINGS = Search.for_tags(*HEADING_TAGS)
FIELD_TAGS = ("input", "select", "textarea")
GAUGE_TAGS = ("meter", "progress")

BY_TAG = {
    tag: Kind(role, noun, action, priority, f"<{tag}>")  # type: ignore[arg-type]
    for tag, role, noun, action, priority in (
        ("button", "action", "button", "click", 2),
        ("select", "form", "select", "select", 2),
        ("textarea", "form", "field", "fill", 2),
        ("summary", "action", "toggle", "click", 2),
        ("a", "nav", "link", "click", 3),
        ("area", "nav", "link", "click", 3),
        ("output", "status", "output", None, 2),
        ("form", "landmark", "form", "submit", 2),
        ("dialog", "landmark", "dialog", None, 1),
        ("main", "landmark", "main", None, 2),
        ("search", "landmark", "search", None, 2),
        ("nav", "landmark", "nav", None, 2),
        ("section", "landmark", "section", None, 3),
        ("aside", "landmark", "sidebar", None, 3),
        ("header", "landmark", "header", None, 3),
        ("footer", "landmark", "footer", None, 3),
        *((tag, "display", "heading", None, 2 if tag == "h1" else 3) for tag in HEADING_TAGS),
    )
}
_BY_ROLE = {
    name: Kind(role, noun or name, action, priority, f"role={name}", DECLARED)  # type: ignore[arg-type]
    for names, role, noun, action, priority in (
        ("button tab menuitem option treeitem", "action", "", "click", 2),
        # To a bridge, which cannot type or press, these are only things to click.
        ("checkbox radio switch menuitemcheckbox menuitemradio combobox", "form", "", "click", 2),
        ("textbox searchbox slider spinbutton", "form", "field", "click", 2),
        ("link", "nav", "", "click", 3),
        ("heading", "display", "", None, 3),
        ("alert", "status", "", None, 1),
        ("status log timer", "status", "", None, 2),
        ("dialog alertdialog", "landmark", "dialog", None, 1),
        ("main search form", "landmark", "", None, 2),
        ("navigation", "landmark", "nav", None, 2),
        ("region", "landmark", "section", None, 3),
        ("complementary", "landmark", "sidebar", None, 3),
        ("banner", "landmark", "header", None, 3),
        ("contentinfo", "landmark", "footer", None, 3),
    )
    for name in names.split()
}
_LIVE_REGION = Kind("status", "status", None, 2, "aria-live", DECLARED)
_EDITOR = Kind("form", "field", "fill", 2, "contenteditable")

_MESSAGE_CLASS = re.compile(
    r"""(?:\w+[-_]+)*? (?:
        (?P<error> errors? (?:[-_]?(?:list|note|message|msg|text|summary|explanation))? | invalid-feedback )
        | (?P<alert> alert ) | flash(?:es)? | toast | notice | messagelist | (?:success|status)[-_]?message
    ) | success | warning""",
    re.VERBOSE,
)
# These are styles like any other, unless they follow a field that is marked invalid.
_ERRORS_IN_PLACE = ("text-danger", "help-block")
_CLASS_PARTS = ("rror", "invalid-feedback", "alert", "flash", "toast", "notice", "essage", "success", "warning")
# As Rails writes them.
BY_ID = {
    "error_explanation": Kind("status", "error", None, 1, "id=error_explanation", GUESSED),
    "notice": Kind("status", "message", None, 2, "id=notice", GUESSED),
}
MESSAGES = ",".join(
    [
        *(f"[class*={part}]" for part in _CLASS_PARTS),
        *(f".{name}" for name in _ERRORS_IN_PLACE),
        *(f"#{name}" for name in BY_ID),
    ]
)
"""Selects at least the elements that a class or an id makes messages."""
_HIDING_CLASSES = frozenset(("hidden", "hide", "d-none", "is-hidden"))
_CONDITIONAL = frozenset(("a", "area", "footer", "header", "section", "summary"))
_SECTIONING = frozenset(("article", "aside", "dialog", "main", "nav", "section"))
_FIELDS = Search.for_tags(*FIELD_TAGS)


def classify(element: Element) -> Kind | None:
    """What the element's markup makes it, whether it shows or not."""
    tag, attr = element.local_name, element.attr
    native = BY_TAG.get(tag)
    if native is None:
        if isinstance(element, InputElement):
            return _input_kind(element)
    elif (tag in _CONDITIONAL or not element.is_html) and not _lives_up_to_tag(element):
        native = None
    elif native.action is not None:
        return _as_declared(element, native) if tag == "button" and attr("role") else native
    if attr("contenteditable") is not None and _fits("fill", element):
        return _EDITOR
    if attr("role") and (declared := _declared_kind(element)):
        return declared
    if native is not None and native.role != "display":
        return native
    if (live := attr("aria-live")) and live.lower() != "off":
        return _LIVE_REGION
    message = (classes := attr("class")) and message_class(classes)
    if not message and tag in ("div", "p") and not attr("onclick"):
        message = BY_ID.get(attr("id") or "")
    return message if message and _is_message(element, message) else native


def is_aria_hidden(element: Element) -> bool:
    text = element.attr("aria-hidden")
    return text is not None and text.lower() == "true"


@lru_cache(maxsize=4096)
def message_class(classes: str) -> Kind | None:
    """The kind of message that a `class` attribute conventionally stands for."""
    tokens = classes.split()
    if _HIDING_CLASSES.isdisjoint(tokens):
        for token in tokens:
            has_part = len(token) < 80 and any(part in token for part in _CLASS_PARTS)
            if has_part and (match := _MESSAGE_CLASS.fullmatch(token.lower())):
                noun = match.lastgroup or "message"
                return Kind("status", noun, None, 1 if noun == "error" else 2, f"class={token}", GUESSED)
        for token in filter(tokens.__contains__, _ERRORS_IN_PLACE):
            return Kind("status", "error", None, 1, f"class={token}", GUESSED)
    return None


def holds_fields(element: Element) -> bool:
    return any(field.has_box_of_its_own for field in _FIELDS.each(element))


def _declared_kind(element: Element) -> Kind | None:
    kind = next(filter(None, map(_BY_ROLE.get, (element.attr("role") or "").lower().split())), None)
    if kind is None or kind.role != "form":
        return kind
    if _fits("check", element):
        return kind._replace(action="check")
    is_stepped = kind.evidence in ("role=slider", "role=spinbutton") and _fits("press", element)
    return kind._replace(action="press") if is_stepped else kind


def _as_declared(button: Element, native: Kind) -> Kind:
    """Component libraries make their checkboxes, switches and selects of buttons."""
    declared = _declared_kind(button)
    return declared if declared is not None and declared.role == "form" else native


def _fits(verb: Verb, element: Element) -> bool:
    fits = FITS_AS[element.owner_document.acts_as].get(verb)
    return fits is not None and fits(element)


def _input_kind(field: InputElement) -> Kind | None:
    kind = field.kind
    evidence = f"<input type={kind.name}>"
    if kind.role is not None:
        return Kind("action", "button", "click", 2, evidence)
    if FITS["check"](field):
        return Kind("form", kind.name, "check", 2, evidence)
    if FITS["upload"](field):
        return Kind("form", "upload", "upload", 2, evidence)
    return Kind("form", "field", "fill", 2, evidence) if FITS["fill"](field) else None


def _lives_up_to_tag(element: Element) -> bool:
    """https://w3c.github.io/html-aam/#html-element-role-mappings"""
    if isinstance(element, AnchorElement):
        return element.written_href is not None
    match element.local_name:
        case "section":
            return bool(element.attr("aria-label") or element.attr("aria-labelledby"))
        case "header" | "footer":
            return not any(
                each.local_name in _SECTIONING or each.attr("role") == "main" for each in element.ancestors()
            )
        case "summary":
            details = element.parent_element
            return (
                details is not None
                and details.local_name == "details"
                and details.first_child_named("summary") is element
            )
    return element.is_html


def _is_message(element: Element, kind: Kind) -> bool:
    name = kind.evidence.removeprefix("class=")
    # Bootstrap leaves its feedback in the page, and its style sheet shows it after an invalid field.
    if name == "invalid-feedback" and "d-block" not in element.class_list:
        return _follows_invalid_field(element)
    if name in _ERRORS_IN_PLACE:
        return _follows_invalid_field(element) and not (element.attr("onclick") or element.enclosing(LabelElement))
    # Rails puts this one around the label of a faulty field too.
    return name != "field_with_errors" and not holds_fields(element)


def _follows_invalid_field(element: Element) -> bool:
    sibling: Element | None = element
    for _ in range(4):
        sibling = sibling and sibling.previous_element_sibling
        if sibling is not None and "is-invalid" in sibling.class_list:
            return True
    return any("has-error" in each.class_list for each in islice(element.ancestors(), 2))
