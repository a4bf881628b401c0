"""Accessible names as Chromium computes them: https://w3c.github.io/accname/"""

from collections.abc import Hashable
from typing import cast

from wci_sim.dom import Document, Element, InputElement, LabelElement, SelectElement, TextAreaElement
from wci_sim.semantics.kinds import FIELD_TAGS, GAUGE_TAGS, is_aria_hidden

VISITED_ELEMENTS = 150
READ_CHARACTERS = 10_000
"""How much of a page one name may be read from. Chromium has such limits too."""

_LABELABLE = frozenset(("button", "output", *FIELD_TAGS, *GAUGE_TAGS))
_UNSPOKEN = frozenset(("metadata", "noscript", "rt", "script", "style"))
# Chromium leaves the content of these out of the name of a link or button around them.
_CONTAINERS = frozenset(("article", "aside", "blockquote", "dialog", "figure", "form", "header", "main", "nav"))
_CONTAINER_ROLES = frozenset(("article", "dialog", "group", "listbox", "menu", "navigation"))
_CAPTIONS = {"fieldset": "legend", "svg": "title", "table": "caption"}
_NAMED_NATIVELY = frozenset(("area", "img", "input", *_CAPTIONS))
_DEFAULT_LABELS = {"submit": "Submit", "reset": "Reset"}
_BREAKS = frozenset(("br", "desc", "wbr"))

NOT_AS_SHOWN = _UNSPOKEN | _CONTAINERS | _NAMED_NATIVELY | _BREAKS | {*GAUGE_TAGS, "q"}
"""The tags that add something other than their shown text to a name."""


def tidy(text: str | None) -> str:
    return " ".join(text.split()) if text else ""


class Namer:
    """Names elements, and notes in `reads` what else it looked at: elements by key, and ids as text."""

    def __init__(self, document: Document) -> None:
        self.reads: list[Hashable] = []
        self._style_of = document.styles.of
        self._secrets = document.secrets
        self._visited: set[Element] = set()
        self._follows_references = True
        self._includes_hidden = False
        self._is_prose = False
        self._room = 0

    def name(self, element: Element, *, from_content: bool, content: str | None = None) -> tuple[str, str]:
        """The name and what gave it; both are empty if there is none. `content` is its text, if that has been read."""
        named = self._name(element, from_content, content)
        # Before it is cut or made into an id, after which a secret could no longer be found.
        return (self._secrets.mask(named[0]), named[1]) if self._secrets else named

    def _name(self, element: Element, from_content: bool, content: str | None) -> tuple[str, str]:
        self._visited, self._room = {element}, READ_CHARACTERS
        attr = element.attr
        if attr("aria-labelledby") and (text := self._follow(element, "aria-labelledby")):
            return text, "aria-labelledby"
        if (text := attr("aria-label") or "") and (text := tidy(text)):
            return text, "aria-label"
        if element.local_name in _LABELABLE and (text := tidy(" ".join(map(self._part, self.labels(element))))):
            return text, "label"
        if element.local_name in _NAMED_NATIVELY and (named := self._native_name(element))[0]:
            return named
        if from_content and (text := tidy(self._content(element) if content is None else content)):
            return text, "content"
        for source in ("title", "placeholder", "aria-placeholder"):
            if text := tidy(attr(source)):
                return text, source
        if element.local_name == "body" and (frame := element.owner_document.frame_element) is not None:
            return tidy(frame.attr("aria-label") or frame.attr("title")), "title"
        return "", ""

    def text(self, element: Element) -> str:
        """What the element says to a reader, without the buttons and fields in it."""
        self._visited, self._room, self._is_prose = {element}, READ_CHARACTERS, True
        text = tidy(self._content(element))
        self._is_prose = False
        return text

    def referenced(self, element: Element, attribute: str) -> str:
        """The text of the elements that an attribute lists by id. They count even when they are hidden."""
        self._visited, self._room = {element}, READ_CHARACTERS
        return self._secrets.mask(self._follow(element, attribute))

    def labels(self, control: Element) -> list[LabelElement]:
        """A control's labels that show, in tree order."""
        labels = []
        if name := control.attr("id"):
            self.reads.append(name)
            labels = [each for each in control.referrers("for") if isinstance(each, LabelElement)]
        if (around := control.enclosing(LabelElement)) is not None and around not in labels:
            labels.append(around)
        if not labels:
            return labels
        self.reads += [label.key for label in labels]
        labels = [each for each in labels if each.control is control and self._is_exposed(each)]
        return sorted(labels, key=Element.tree_position) if len(labels) > 1 else labels

    def _follow(self, element: Element, attribute: str) -> str:
        parts, included_hidden, self._follows_references = [], self._includes_hidden, False
        for name in (element.attr(attribute) or "").split():
            if (target := self._element_with_id(name, element)) is not None:
                self._includes_hidden = not self._is_exposed(target)
                parts.append(self._part(target, is_named=target is element))
        self._includes_hidden, self._follows_references = included_hidden, True
        return tidy(" ".join(parts))

    def _element_with_id(self, name: str, referrer: Element) -> Element | None:
        target = referrer.element_by_id(name)
        self.reads += (name,) if target is None else (name, target.key)
        return target

    def _is_exposed(self, element: Element) -> bool:
        style = self._style_of(element)
        return style.is_visible and not style.is_inert and not is_aria_hidden(element)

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
            caption = next((child for child in element.children if child.local_name == caption_tag), None)
            if caption is not None:
                return tidy(self._content(caption)), caption_tag
        return "", ""

    def _content(self, element: Element) -> str:
        parts, visited = [], self._visited
        has_text = self._includes_hidden or not element.is_html or self._style_of(element).shows_text
        for child in element.flat_parts():
            if self._room <= 0 or len(visited) > VISITED_ELEMENTS:
                break
            if isinstance(child, str):
                parts.append(child[: self._room] if has_text else "")
                self._room -= len(child)
            elif child not in visited and self._counts(child):
                parts.append(self._part(child))
        return self._secrets.mask("".join(parts))

    def _counts(self, child: Element) -> bool:
        if child.local_name in _UNSPOKEN:
            return False
        if self._includes_hidden or child.local_name == "desc":
            return child.has_box_of_its_own
        return self._is_exposed(child)

    def _part(self, element: Element, *, is_named: bool = False) -> str:
        """What an element adds to the name of another."""
        self._visited.add(element)
        tag, attr = element.local_name, element.attr
        if self._is_prose and (tag == "button" or tag in FIELD_TAGS or attr("role") == "listbox"):
            return " "
        if text := self._stand_in(element, is_named):
            return f" {text} "
        is_container = tag in _CONTAINERS or attr("role") in _CONTAINER_ROLES
        if tag in FIELD_TAGS or (is_container and self._follows_references and not self._is_prose):
            return " "
        text = self._content(element)
        # Chromium reads the title of an image, but not that of an icon made of an empty element.
        if (title := attr("title")) and (self._is_prose or tag in ("img", "svg")) and attr("alt") != "":
            text = text if text.strip() else f" {title} "
        if tag == "q":
            return f"“{text}”"
        stands_apart = tag in _BREAKS or self._style_of(element).display not in ("inline", "contents", "none")
        return f" {text} " if stands_apart else text

    def _stand_in(self, element: Element, is_named: bool) -> str:
        """What is said in place of the element's content."""
        tag, attr = element.local_name, element.attr
        if tag in FIELD_TAGS and not is_named:
            self.reads.append(element.key)
            if value := _shown_value(element):
                return value
        level = attr("aria-valuetext") or attr("aria-valuenow") or (tag in GAUGE_TAGS and attr("value"))
        if level and not is_named:
            return level
        if attr("aria-labelledby") and self._follows_references and (text := self._follow(element, "aria-labelledby")):
            return text
        if tag == "use" and (href := attr("href") or attr("xlink:href") or "").startswith("#"):
            symbol = self._element_with_id(href[1:], element)
            title = symbol and next((child for child in symbol.children if child.local_name == "title"), None)
            return tidy(title.text_content) if title else ""
        if attr("role") in ("none", "presentation"):
            return ""
        return tidy(attr("aria-label")) or self._native_name(element)[0]


def _shown_value(field: Element) -> str:
    if isinstance(field, SelectElement):
        return " ".join(option.label for option in field.selected_options)
    if isinstance(field, InputElement):
        return field.value if field.kind.mode == "value" and not field.holds_secret else ""
    return cast("TextAreaElement", field).value if field.is_html else ""
