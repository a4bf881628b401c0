"""Nominal boxes, which stand in for layout. None is empty.

Each lies at the top left of the screen, or a line lower if the pointer is over something else.

The sizes keep only the proportions that scripts go by: a row has room for its items, and what scrolls for many rows.
"""

from wci_sim.dom.arrangement import Box
from wci_sim.dom.document import Document
from wci_sim.dom.element import Element
from wci_sim.dom.events import retarget
from wci_sim.dom.parent import ParentNode
from wci_sim.dom.scrolling import LINE, Scrolling, is_row, pixels, screenful
from wci_sim.dom.walks import descendant_keys

_SIZING = frozenset(("flex", "flex-grow", "height", "max-height", "overflow", "overflow-y", "width"))
_SIZED_BY_CONTENT = ("", "auto", "fit-content", "inherit", "initial", "max-content", "min-content", "unset")


def size_of(element: Element) -> tuple[int, int] | None:
    """The width and the height. None for an element that is not rendered."""
    document = element.owner_document
    screen, styles = document.screen, document.styles
    if not styles.of(element).has_box:
        return None
    if element is document.document_element or element is document.body:
        return screen.width, screen.height
    declared = {name: winner.value for name, winner in styles.winners(element, _SIZING).items()}
    scrolls = any(word in declared.get(name, "") for name in ("overflow", "overflow-y") for word in ("auto", "scroll"))
    fills = scrolls or (declared.get("overflow") == "hidden" and _grows_down(element, declared))
    # A row of tags or tabs takes what room is left, and is measured before it has any items.
    is_stretched = declared.get("flex") == "auto" and styles.of(element).holds_items
    width = _length(declared.get("width", "100%" * is_stretched), screen.width) or _natural_width(element, screen.width)
    height = _length(declared.get("height", ""), screen.height) or (screen.height if fills else LINE)
    return width, min(height, screenful(element)) if scrolls and "max-height" in declared else height


def box_of(element: Element) -> Box | None:
    """Only what is longer than its scroller moves as that scrolls, so all else stays in view."""
    document = element.owner_document
    if (size := size_of(element)) is None:
        return None
    if element is document.document_element:
        return Box(0, 0, *size)
    if document.arrangement is not None:
        return document.arrangement.box_of(element)
    if (scrolling := document.observer(Scrolling)) is not None and scrolling.offsets:
        around = element.flat_lineage() if element is document.body else element.flat_ancestors()
        if element is document.body or element not in scrolling.offsets:
            scroller = next((each for each in around if scrolling.offsets.get(each)), None)
            if scroller and (height := max(size[1], scrolling.content_height(element))) > screenful(scroller):
                return Box(0, -scrolling.offsets[scroller], size[0], height)
    return Box(0, 0 if _may_be_under_pointer(element) else LINE, *size)


def offset_parent(element: Element) -> Element | None:
    """https://drafts.csswg.org/cssom-view/#dom-htmlelement-offsetparent"""
    document = element.owner_document
    style = document.styles.of(element)
    if not style.has_box or style.values["position"] == "fixed" or element is document.body:
        return None
    tags = ("body", "table", "td", "th") if style.values["position"] == "static" else ("body",)
    for each in element.flat_ancestors():
        around = document.styles.of(each)
        is_candidate = around.has_box and (around.values["position"] != "static" or each.local_name in tags)
        if is_candidate and retarget(each, element) == each:
            return each
    return None


def pointer_position(document: Document) -> tuple[float, float]:
    """A point in the boxes that it is over. It is new after each move, as menus ignore a pointer that stands still."""
    if document.arrangement is not None:
        return document.arrangement.pointer
    return 2 + document.pointer_moves % (LINE - 4), LINE // 2


def elements_at(root: ParentNode, x: float | None, y: float | None) -> list[Element]:
    """Innermost first, as seen from a document or a shadow root. What the pointer is over lies on top."""
    document = root.owner_document
    if x is None or y is None or min(x, y) < 0 or (top := document.hovered_element or document.body) is None:
        return []
    top = top if top.is_connected else document.body or top
    found = [each for each in top.flat_lineage() if (box := box_of(each)) and box.holds(x, y)]
    return list(dict.fromkeys(retarget(each, root) for each in found))


def _may_be_under_pointer(element: Element) -> bool:
    """Some menus and lists find the item that was clicked by its box, and would take the first of several."""
    over = element.owner_document.hovered_element
    return over is None or not over.is_connected or element.flat_contains(over) or over.flat_contains(element)


def _grows_down(element: Element, declared: dict[str, str]) -> bool:
    """Whether it takes what room is left in a column, as the pane of a data grid does."""
    grows = (declared.get("flex-grow") or declared.get("flex", "")).startswith("1")
    return grows and (parent := element.flat_parent) is not None and not is_row(parent)


def _length(value: str, whole: int) -> int | None:
    """A share of the parent or of the screen counts as the whole screen."""
    if (length := pixels(value)) is None:
        return None if value in _SIZED_BY_CONTENT else whole
    return max(LINE, length)


def _natural_width(element: Element, whole: int) -> int:
    styles = element.owner_document.styles
    style, parent = styles.of(element), element.flat_parent
    is_in_flow = style.values["float"] == "none" and style.values["position"] not in ("absolute", "fixed")
    is_item = style.display == "table-cell" or (parent is not None and styles.of(parent).holds_items)
    if style.is_block and is_in_flow and not is_item:
        return whole
    return min(whole, LINE * (1 + len(descendant_keys(element))))
