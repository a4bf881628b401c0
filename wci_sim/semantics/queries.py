"""Finding elements as Playwright's locators do: https://playwright.dev/python/docs/locators"""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from wci_sim.dom import Control, Document, Element, FrameElement, InputElement, ParentNode, Text
from wci_sim.errors import DomError, UsageError
from wci_sim.semantics import roles
from wci_sim.semantics.names import tidy
from wci_sim.semantics.piercing import elements_in, select
from wci_sim.wording import listed

Wanted = str | re.Pattern[str]

_ATTRIBUTES = {"get_by_alt_text": "alt", "get_by_placeholder": "placeholder", "get_by_title": "title"}
_WITHOUT_TEXT = ("head", "noscript", "script", "style")
_UNSEEN = dict.fromkeys(map(ord, "\u200b\u00ad"))
_FILL_THEIR_BOX = frozenset(
    "audio button canvas embed hr iframe img input li meter object progress select svg td textarea th video".split()  # noqa: SIM905
)
_SIZING = frozenset(("aspect-ratio", "height", "inset", "min-height", "padding", "padding-bottom", "padding-top"))


class LocatorCall(NamedTuple):
    """One link of a locator's chain. The options `has` and `has_not` hold another chain."""

    method: str
    argument: Any
    options: dict[str, Any]


class Finder:
    """Valid until the page changes."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._texts: dict[ParentNode, str] = {}

    def find(self, calls: Sequence[LocatorCall], root: ParentNode | None = None) -> list[Element]:
        found: list[Any] = [self._document if root is None else root]
        for call in calls:
            method, argument, options = call
            if method == "nth":
                found = found[argument : argument + 1 or None]
            elif method == "filter":
                found = [each for each in found if self._passes(each, options)]
            else:
                found = list(dict.fromkeys(each for scope in found for each in self._within(scope, call)))
        return found

    def _within(self, scope: ParentNode, call: LocatorCall) -> Sequence[ParentNode]:
        method, wanted, options = call
        if method in ("locator", "frame_locator"):
            try:
                found = select(scope, wanted)
            except DomError:
                raise UsageError(f"{wanted!r} is no CSS selector") from None
            if method == "locator":
                return found
            return [each.content_document for each in found if isinstance(each, FrameElement) and each.content_document]
        if method == "get_by_role" and wanted not in roles.ROLES:
            raise UsageError(f"there is no role {wanted!r}: use one of {listed(sorted(roles.ROLES), 100)}")
        if method == "get_by_text":  # The only one that can find the scope itself.
            found = [*([scope] if isinstance(scope, Element) else ()), *elements_in(scope)]
            matching = {each for each in found if self._says(each, call)}
            return [each for each in found if each in matching and matching.isdisjoint(_children(each))]
        if method == "get_by_role":
            found = [each for each in elements_in(scope) if _has_role(each, wanted, options)]
            return [each for each in found if self._says(each, call)] if "name" in options else found
        return [each for each in elements_in(scope) if self._says(each, call)]

    def _says(self, element: Element, call: LocatorCall) -> bool:
        method, argument, options = call
        is_exact, is_prose = options.get("exact", method == "get_by_test_id"), method not in _ATTRIBUTES
        wanted = options.get("name", argument)
        return any(_fits(wanted, text, is_exact, is_prose) for text in self.texts_for(method, element))

    def texts_for(self, method: str, element: Element) -> list[str]:
        """What a method compares its argument with."""
        match method:
            case "get_by_role":
                return [roles.name_of(element)]
            case "get_by_text":
                return [] if element.closest("head") or element.local_name in _WITHOUT_TEXT else [self.text(element)]
            case "get_by_label":
                named = filter(None, map(element.element_by_id, (element.attr("aria-labelledby") or "").split()))
                own = [label] if (label := element.attr("aria-label") or "").strip() else []
                labels = element.labels if isinstance(element, Control) else ()
                return list(map(self.text, named)) or own or list(map(self.text, labels))
        return [] if (value := element.attr(_ATTRIBUTES.get(method, "data-testid"))) is None else [value]

    def _passes(self, element: Element, options: dict[str, Any]) -> bool:
        for name, wanted in options.items():
            if name == "visible":
                holds = is_visible(element) == wanted
            elif name.endswith("text"):
                holds = _fits(wanted, self.text(element), False, True)
            else:
                holds = bool(self.find(wanted, element))
            if holds == name.startswith("has_not"):
                return False
        return True

    def text(self, root: Element) -> str:
        """All that it holds, shown or not, with its shadow trees and the words on its buttons."""
        texts, pending = self._texts, list[ParentNode]([root])
        while pending:
            node = pending[-1]
            if isinstance(node, Element) and node.local_name in _WITHOUT_TEXT:
                texts[node] = ""
            elif isinstance(node, InputElement) and node.type in ("button", "reset", "submit"):
                texts[node] = node.value
            elif node not in texts:
                parts: list[Any] = [*node.child_nodes, getattr(node, "shadow_root", None)]
                if unread := [each for each in parts if isinstance(each, ParentNode) and each not in texts]:
                    pending += unread
                    continue
                texts[node] = "".join(each.data if isinstance(each, Text) else texts.get(each, "") for each in parts)
            pending.pop()
        return texts[root]


def _children(element: Element) -> list[Element]:
    return element.children + (element.shadow_root.children if element.shadow_root else [])


def _has_role(element: Element, role: str, options: dict[str, Any]) -> bool:
    if roles.role_of(element) != role or not (options.get("include_hidden") or roles.is_exposed(element)):
        return False
    states = options.keys() - {"name", "exact", "include_hidden"}
    return all(roles.state_of(element, name) == options[name] for name in states)


def _fits(wanted: Wanted, text: str, is_exact: bool, is_prose: bool) -> bool:
    if not isinstance(wanted, str):
        return wanted.search(text) is not None
    if is_prose:
        wanted, text = (tidy(each if each.isascii() else each.translate(_UNSEEN)) for each in (wanted, text))
    return wanted == text if is_exact else wanted.lower() in text.lower()


def is_visible(element: Element) -> bool:
    """Whether its box would not be empty. With no layout, that takes some content or a declared size."""
    styles = element.owner_document.styles
    if not styles.of(element).is_visible or element.closest("select option") is not None:
        return False
    pending = [element]
    while pending:
        if (style := styles.of(each := pending.pop())).is_rendered:
            parts = each.flat_parts()
            has_text = style.shows_children and any(isinstance(part, str) and part.strip(" \t\r\n") for part in parts)
            if has_text or each.local_name in _FILL_THEIR_BOX or not each.is_html or any(_sizes(each)):
                return True
            pending += [part for part in parts if isinstance(part, Element)]
    return False


def _sizes(element: Element) -> Iterator[bool]:
    winners = element.owner_document.styles.winners(element, _SIZING)
    return (re.search("[1-9]", winner.value) is not None for winner in winners.values())
