"""Accessible names as Chromium computes them, without style sheets: https://w3c.github.io/accname/"""

from collections.abc import Callable, Hashable, Sequence
from typing import cast

from wci_sim.annotator.reading import Reading, is_inked
from wci_sim.dom import Element, InputElement, LabelElement, SelectElement, TextAreaElement
from wci_sim.dom.search import Handle

VISITED_ELEMENTS = 150
READ_CHARACTERS = 10_000
"""How much of a page one name may be read from. Chromium has such limits too."""

_LABELABLE = frozenset(("button", "input", "meter", "output", "progress", "select", "textarea"))
_FIELDS = frozenset(("input", "select", "textarea"))
_GAUGES = ("meter", "progress")
_UNSPOKEN = frozenset(("metadata", "noscript", "rt", "script", "style"))
# Chromium leaves the content of these out of the name of a link or button around them.
_CONTAINERS = frozenset(("article", "aside", "blockquote", "dialog", "figure", "form", "header", "main", "nav"))
_CONTAINER_ROLES = frozenset(("article", "dialog", "group", "listbox", "menu", "navigation"))
_CAPTIONS = {"fieldset": "legend", "svg": "title", "table": "caption"}
_DEFAULT_LABELS = {"submit": "Submit", "reset": "Reset"}
# Elements that do not run on with the text around them.
_APART = ("br", "desc", "wbr")

LabelsFor = Callable[[str, Handle], Sequence[LabelElement]]
"""The labels whose `for` is this id, if it is this element's and no earlier one's."""


def tidy(text: str | None) -> str:
    return " ".join(text.split()) if text else ""


class Namer:
    """Names elements, and notes in `reads` what else it looked at: elements by handle, and ids as text."""

    def __init__(self, reading: Reading, labels_for: LabelsFor) -> None:
        self.reads: list[Hashable] = []
        self._reading = reading
        self._labels_for = labels_for
        self._visited: set[Element] = set()
        self._follows_references = True
        self._includes_hidden = False
        self._is_prose = False
        self._room = 0

    def name(self, element: Element, *, from_content: bool) -> tuple[str, str]:
        """The name and what gave it; both are empty if there is none."""
        self._start(element)
        attr = element.attr
        if attr("aria-labelledby") and (text := self._follow(element, "aria-labelledby")):
            return text, "aria-labelledby"
        if (text := attr("aria-label") or "") and (text := tidy(text)):
            return text, "aria-label"
        if element.local_name in _LABELABLE and (text := self._label_text(element)):
            return text, "label"
        text, source = self._native_name(element)
        if text:
            return text, source
        if from_content and (text := tidy(self._content(element))):
            return text, "content"
        for source in ("title", "placeholder", "aria-placeholder"):
            if text := tidy(attr(source)):
                return text, source
        return "", ""

    def text(self, element: Element) -> str:
        """What the element says to a reader, without the buttons and fields in it."""
        self._start(element)
        self._is_prose = True
        text = tidy(self._content(element))
        self._is_prose = False
        return text

    def referenced(self, element: Element, attribute: str) -> str:
        """The text of the elements that an attribute lists by id. They count even when they are hidden."""
        self._start(element)
        return self._follow(element, attribute)

    def _follow(self, element: Element, attribute: str) -> str:
        parts, included_hidden, self._follows_references = [], self._includes_hidden, False
        for name in (element.attr(attribute) or "").split():
            self.reads.append(name)
            if (target := element.owner_document.get_element_by_id(name)) is not None:
                self.reads.append(target.handle)
                self._includes_hidden = self._reading.is_hidden(target) or not target.check_visibility()
                parts.append(self._part(target, is_named=target is element))
        self._includes_hidden, self._follows_references = included_hidden, True
        return tidy(" ".join(parts))

    def _label_text(self, control: Element) -> str:
        labels = []
        if name := control.attr("id"):
            self.reads.append(name)
            labels = list(self._labels_for(name, control.handle))
        around = control.enclosing(LabelElement)
        if around is not None and around not in labels:
            labels.append(around)
        elif not labels:
            return ""
        self.reads += [label.handle for label in labels]
        labels = [
            each
            for each in labels
            if (each is not around or each.control is control) and not self._reading.is_hidden(each)
        ]
        if len(labels) > 1:
            labels.sort(key=Element.tree_position)
        return tidy(" ".join([self._part(label) for label in labels]))

    def _native_name(self, element: Element) -> tuple[str, str]:
        tag, attr = element.local_name, element.attr
        if tag in ("img", "area"):
            return tidy(attr("alt")), "alt"
        if isinstance(element, InputElement) and (role := element.kind.role):
            is_image = not element.kind.is_in_elements
            for source in ("alt", "value", "title") if is_image else ("value",):
                if (text := attr(source)) or (text is not None and not is_image):
                    return tidy(text), source
            return _DEFAULT_LABELS.get(role, ""), "default label"
        if caption_tag := _CAPTIONS.get(tag):
            caption = next(
                (child for child in self._reading.children(element) if child.local_name == caption_tag), None
            )
            if caption is not None:
                return tidy(self._content(caption)), caption_tag
        return "", ""

    def _start(self, element: Element) -> None:
        self._visited, self._room = {element}, READ_CHARACTERS

    def _content(self, element: Element) -> str:
        parts, visited = [], self._visited
        for child in self._reading.parts(element):
            if self._room <= 0 or len(visited) > VISITED_ELEMENTS:
                break
            if isinstance(child, str):
                parts.append(child[: self._room])
                self._room -= len(child)
            elif child not in visited and self._counts(element, child):
                parts.append(self._part(child))
        return "".join(parts)

    def _counts(self, parent: Element, child: Element) -> bool:
        if child.local_name in _UNSPOKEN:
            return False
        if self._includes_hidden:
            return child.has_box_of_its_own
        return not self._reading.hides(parent, child) and (is_inked(child) or not is_inked(parent))

    def _part(self, element: Element, *, is_named: bool = False) -> str:
        """What an element adds to the name of another."""
        self._visited.add(element)
        tag, attr = element.local_name, element.attr
        if self._is_prose and (tag == "button" or tag in _FIELDS):
            return " "
        if text := self._stand_in(element, is_named):
            return f" {text} "
        is_container = tag in _CONTAINERS or attr("role") in _CONTAINER_ROLES
        if tag in _FIELDS or (is_container and self._follows_references and not self._is_prose):
            return " "
        text = self._content(element)
        # Chromium reads the title of an image, but not that of an icon made of an empty element.
        if (title := attr("title")) and (self._is_prose or tag in ("img", "svg")) and attr("alt") != "":
            text = text if text.strip() else f" {title} "
        if tag == "q":
            return f"“{text}”"
        return f" {text} " if _stands_apart(element) else text

    def _stand_in(self, element: Element, is_named: bool) -> str:
        """What is said in place of the element's content."""
        tag, attr = element.local_name, element.attr
        if tag in _FIELDS and not is_named:
            self.reads.append(element.handle)
            if value := _shown_value(element):
                return value
        if level := attr("aria-valuetext") or attr("aria-valuenow") or (tag in _GAUGES and attr("value")):
            return level
        if attr("aria-labelledby") and self._follows_references and (text := self._follow(element, "aria-labelledby")):
            return text
        if attr("role") in ("none", "presentation"):
            return ""
        return tidy(attr("aria-label")) or self._native_name(element)[0]


def _shown_value(field: Element) -> str:
    if isinstance(field, SelectElement):
        return " ".join(option.label for option in field.selected_options)
    if isinstance(field, InputElement):
        return field.value if field.kind.mode == "value" and not field.holds_secret else ""
    return cast("TextAreaElement", field).value if field.is_html else ""


def _stands_apart(element: Element) -> bool:
    return element.local_name in _APART or element.owner_document.styles.of(element).display != "inline"
