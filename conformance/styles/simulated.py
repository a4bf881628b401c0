"""Runs a style case in wci_sim. The twin of observe.js."""

import re

from conformance.cases import Case
from wci_sim.dom import DialogElement, Document, Element, InputElement, parse_html
from wci_sim.dom.css.screen import Screen
from wci_sim.dom.walks import shadow_including

Seen = list[dict[str, str]]
"""At first and after each change: the shown words, and what is computed for each element."""


def markup_of(case: Case) -> str:
    _, doctype, body = case["html"].rpartition("<!doctype html>")
    sheets = "".join(f"<style id=s{at}>{' '.join(rules)}</style>" for at, rules in enumerate(case["sheets"]))
    return f"{doctype}{sheets}<body>{body}"


def observe(case: Case) -> Seen:
    document = parse_html(markup_of(case))
    document.screen = Screen(has_scripts=True)
    document.styles.use_own_sheets()
    seen = [shown(document)]
    for number, change in enumerate(case["changes"]):
        apply(document, *change)
        if (number + len(case["html"])) % 3:  # Without this, each element is matched when it is asked about.
            document.styles.refresh()
        seen.append(shown(document))
    return seen


def shown(document: Document) -> dict[str, str]:
    styles = {"words": " ".join(re.findall("[stw][0-9]+", document.body.inner_text))}
    for element in _elements(document):
        style = document.styles.of(element)
        # How a control's own look bends its display is left out.
        display = "box" if element.local_name in ("button", "input") and style.display != "none" else style.display
        facts = (display, style.values["visibility"], style.cursor, style.white_space)
        is_left_out = any(each.is_left_out for each in (element, *element.flat_ancestors()))
        styles[element.id] = ",".join((str(element.check_visibility()).lower(), *(() if is_left_out else facts)))
    return styles


def _elements(document: Document) -> list[Element]:
    return [each for each in shadow_including([document.body]) if each.id]


def _find(document: Document, name: str) -> Element | None:
    return next((each for each in shadow_including([document.document_element]) if each.id == name), None)


def apply(document: Document, kind: str, name: str, *rest: str) -> None:
    if (element := _find(document, name)) is None:
        return
    match kind:
        case "class":
            element.class_list.toggle(*rest)
        case "set":
            element.set_attribute(*rest)
        case "unset":
            element.remove_attribute(*rest)
        case "sheet":
            element.text_content = rest[0]
        case "move":
            parent = _find(document, *rest)
            if parent is not None and parent.first_child and parent not in shadow_including([element]):
                parent.append(element)
        case "use":
            _use(element)
        case _:
            getattr(element, kind)()


def _use(element: Element) -> None:
    if isinstance(element, InputElement) and element.type in ("checkbox", "radio"):
        element.checked = not element.checked
    elif isinstance(element, InputElement):
        element.value = "x"
    elif element.has_attribute("popover"):
        if not getattr(element, "open", False):
            element.toggle_popover()
    elif isinstance(element, DialogElement):
        (element.close if element.open else element.show_modal)()
