"""Knowing a secret field again after a "Show" button has put a text field in its place."""

from __future__ import annotations

from typing import TYPE_CHECKING

from wci_sim.dom import urls

if TYPE_CHECKING:
    from wci_sim.dom.element import Element
    from wci_sim.dom.forms.input import InputElement


def remember(field: InputElement, url: str) -> None:
    """For a secret field that is removed, hidden or sent to this address."""
    field.owner_document.secrets.add_field(urls.path(url), _names_of(field))


def stands_for_secret_field(field: InputElement) -> bool:
    """Only at the same path, since `code` may be a one-time code on one page and a coupon on the next."""
    document = field.owner_document
    if field.type != "text" or not (known := document.secrets.field_names(urls.path(document.url))):
        return False
    return not known.isdisjoint(_names_of(field))


def could_be_for_anything(field: InputElement) -> bool:
    """Whether a text field came without words of its own, so that only its place says what it is for."""
    has_words = any(map(field.attr, ("name", "aria-label", "placeholder")))
    return field.type == "text" and not has_words and all(label.contains(field) for label in field.labels)


def _names_of(field: InputElement) -> set[str]:
    label = field.attr("aria-label") or " ".join(map(_words_of, field.labels)) or field.attr("placeholder")
    names = {key: field.attr(key) for key in ("name", "id", "data-wci-id")} | {"label": label}
    return {f"{key}={name}" for key, name in names.items() if name}


def _words_of(label: Element) -> str:
    """Without those of a button in it, which turn from "Show" to "Hide"."""
    text = label.text_content
    for button in label.query_selector_all("button, a, [role=button]"):
        text = text.replace(button.text_content, "")
    return " ".join(text.split())
