"""What an element takes beside a click: the other clicks, being dragged or dropped on, and scrolling."""

from wci_sim.dom import Element
from wci_sim.dom.css.properties import GRIPS
from wci_sim.dom.scrolling import Scrolling, is_catch_all, is_listened_to
from wci_sim.semantics.kinds import GUESSED, holds_fields
from wci_sim.spec.inferred import InferredNode, Kind
from wci_sim.spec.wire import State, Verb

_BY_EVENT = {"dblclick": "double_click", "contextmenu": "right_click", "dragover": "takes_drops", "drop": "takes_drops"}
_BY_EVENT |= {f"delegated:{type}": key for type, key in _BY_EVENT.items()}  # See `js/react-props.js`.
EVENTS = frozenset((*_BY_EVENT, "scroll", "wheel"))
_PRESSES = frozenset(("mousedown", "pointerdown"))
_DRAGS = _PRESSES | {"dragstart", "dragover", "drop"}
TELLING_EVENTS = EVENTS | _DRAGS
"""A page that hears none of these takes no gesture."""
VERBS: tuple[Verb, ...] = ("double_click", "drag", "right_click", "scroll")
FACTS = {"more_below": "more may follow", "more_above": "more may come before", "takes_drops": "takes drops"}
"""The keys that a node's state may have beside those verbs, and their wording in an outline."""

AREA = Kind("display", "area", None, 3, "listener", GUESSED)
"""It scrolls or takes drops, and is no control."""
DRAGGABLE = Kind("action", "draggable", "drag", 3, "draggable", GUESSED)
WITH_MENU = Kind("action", "entry", "right_click", 3, "oncontextmenu", GUESSED)
OPENED = Kind("action", "entry", "double_click", 3, "ondblclick", GUESSED)
KINDS = (AREA, DRAGGABLE, OPENED, WITH_MENU)

LONGEST_TEXT = 300
"""An element that listens and says more than this is a panel, not a control."""


def kind_by_gesture(element: Element) -> Kind | None:
    """For an element that nothing else makes a node."""
    if not (found := gestures_of(element)):
        return None
    if "drag" in found or "scroll" in found:
        return DRAGGABLE if "drag" in found else AREA
    # A panel may listen only in order to keep the browser's menu away, and a wrapper on behalf of what it holds.
    is_wrapper = element.attr("role") in ("none", "presentation") and bool(element.children)
    is_wrapper = is_wrapper or (not element.text_content.strip() and holds_fields(element))
    takes_clicks = ("double_click" in found or "right_click" in found) and not is_wrapper
    if takes_clicks and len(element.text_content.strip()) <= LONGEST_TEXT:
        return OPENED if "double_click" in found else WITH_MENU
    return AREA if "takes_drops" in found else None


def add_gestures(element: Element, node: InferredNode) -> None:
    """Where a click is only a guess and nothing listens for one, a gesture takes its place."""
    if not (found := gestures_of(element)) or "disabled" in node.state:
        return
    verb = next((each for each in VERBS if each in found), None)
    is_guess = node.action == "click" and node.kind.confidence == GUESSED and not element.callbacks("click")
    if node.action is None and "scroll" in found and node.role != "form":
        node.action = "scroll"
    elif is_guess and verb is not None:
        node.action = verb
    node.state = node.state | {key: True for key in found if key != node.action}


def gestures_of(element: Element) -> State:
    document, heard, is_body = element.owner_document, element.listened_types, element.local_name == "body"
    if document.acts_as != "person" or not document.hears_any(TELLING_EVENTS):
        return {}
    found: State = {"drag": True} if not is_body and document.hears_any(_DRAGS) and _is_dragged(element) else {}
    if not is_body and EVENTS.isdisjoint(heard):
        return found
    if not is_body and not is_catch_all(element):
        found |= {key: True for type, key in _BY_EVENT.items() if type in heard}
    if is_listened_to(element):
        scrolling = document.observer(Scrolling)
        found["scroll"] = True
        if scrolling is None or scrolling.may_have_more(element):
            found["more_below"] = True
        if scrolling is not None and scrolling.may_have_more_above(element):
            found["more_above"] = True
    return found


def sorts_children(element: Element | None) -> bool:
    """Whether it is a list that makes a child draggable only once that is pressed."""
    if element is None or _PRESSES.isdisjoint(heard := element.listened_types):
        return False
    return ("dragover" in heard or "sortable" in (element.attr("class") or "")) and not is_catch_all(element)


def _is_dragged(element: Element) -> bool:
    attr, parent, style_of = element.attr, element.flat_parent, element.owner_document.styles.of
    if attr("draggable") == "true" or attr("aria-roledescription") in ("draggable", "sortable"):
        return True
    is_grip = style_of(element).cursor in GRIPS and (parent is None or style_of(parent).cursor not in GRIPS)
    return is_grip or sorts_children(parent)
