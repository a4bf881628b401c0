"""The verbs in Chromium: Playwright's mouse and keyboard for a person, and what WCI's own script does for a bridge."""

from typing import Any

from playwright.sync_api import ElementHandle, Page, TimeoutError

from wci_sim.bridge.requests import as_text
from wci_sim.browser import scripts

_LONGEST_TYPED = 200
_LABEL = """element =>
    /checkbox|file|radio/.test(element.type) && [...element.labels].find((each) => each.checkVisibility()) || element"""
_IS_TYPED_INTO = "element => !/^(color|date|datetime-local|month|range|time|week)$/.test(element.type)"


def act(page: Page, element: ElementHandle, action: str, value: Any, *, as_person: bool) -> None:
    """The value of a `drag` is the element to drop it on."""
    if action in ("fill", "clear"):
        action, value = "fill", "" if action == "clear" else as_text(value)
    elif action == "select":
        value = list(map(as_text, value if isinstance(value, list) else [value]))
    elif action == "check":
        value = value not in (False, "false")
    if action == "upload":
        _upload(page, element, value if isinstance(value, list) else [value])
    elif as_person and action not in ("focus", "navigate", "scroll", "submit"):
        _as_person(page, element, action, value)
    else:
        element.evaluate(scripts.VERBS, [action, value])


def _as_person(page: Page, element: ElementHandle, action: str, value: Any) -> None:
    match action:
        case "click":
            _click(element)
        case "check" if element.is_checked() != value:
            _click(element)
        case "fill" if 0 < len(value) <= _LONGEST_TYPED and element.evaluate(_IS_TYPED_INTO):
            element.focus()
            page.keyboard.press("ControlOrMeta+a")
            page.keyboard.type(value)
        case "fill":
            element.fill(value)
        case "select":
            element.focus()
            element.select_option(value)
        case "press":
            element.press(value)
        case "hover":
            element.hover()
        case "double_click":
            element.dblclick()
        case "right_click":
            element.click(button="right")
        case "drag":
            element.hover()
            page.mouse.down()
            for _ in range(3):  # The first moves only start the drag.
                value.hover(force=True)
            page.mouse.up()


def _click(element: ElementHandle) -> None:
    """Pages hide an input, or draw their own over it. A person clicks the label, or what lies on top."""
    if not element.evaluate("element => element.localName === 'input'"):
        element.click()
        return
    try:
        element.click(timeout=500)
    except TimeoutError:
        (element.evaluate_handle(_LABEL).as_element() or element).click(force=True)


def _upload(page: Page, element: ElementHandle, given: list[dict[str, Any]]) -> None:
    files: Any = []
    for file in given:
        content = file.get("content") or b""
        buffer = content.encode() if isinstance(content, str) else content
        files.append({"name": file["name"], "mimeType": file.get("type") or "text/plain", "buffer": buffer})
    if element.evaluate("element => element.type === 'file'"):
        return element.set_input_files(files)
    with page.expect_file_chooser() as chooser:
        element.click()
    return chooser.value.set_files(files)
