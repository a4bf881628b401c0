"""A page as it stands, as one HTML file: with its styles and its fields' values, and without secrets or scripts."""

import re
from collections.abc import Iterable, Iterator
from html import escape

from wci_sim.dom import (
    PASSWORD_MASK,
    Document,
    Element,
    FrameElement,
    InputElement,
    Node,
    OptionElement,
    Text,
    TextAreaElement,
)
from wci_sim.dom.css.cascade import Imported
from wci_sim.dom.css.loading import PageSheets
from wci_sim.dom.css.sheets import Rule
from wci_sim.dom.serializing import VOID
from wci_sim.net import Client

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; form-action 'none'"
_HEAD = f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
_LEFT_OUT = ("base", "embed", "link", "meta", "noembed", "noframes", "noscript", "script", "style", "template")
_SCRIPT_URL = re.compile(r"[\x00- ]*javascript:", re.IGNORECASE)


def saved_page(document: Document, client: Client) -> str:
    def fetch(url: str) -> bytes | None:
        response = client.fetch_for(document, url, "style", log=False)
        return response.body if response.status == 200 else None

    sheets, mask = document.styles.sheets or PageSheets(document, fetch, None), document.secrets.mask
    parts = ["" if document.compat_mode == "BackCompat" else "<!doctype html>", _HEAD, _style(sheets, document)]
    pending: list[Node | str] = [*document.children]
    while pending:
        node = pending.pop()
        if isinstance(node, str | Text):
            parts.append(node if isinstance(node, str) else escape(mask(node.data), quote=False))
        elif isinstance(node, Element) and node.local_name not in _LEFT_OUT:
            attributes = "".join(f' {name}="{escape(mask(value))}"' for name, value in _attributes(node, client))
            parts.append(f"<{node.local_name}{attributes}>")
            if not (node.is_html and node.local_name in VOID):
                pending += reversed([*_content(node, sheets), f"</{node.local_name}>"])
    return "".join(parts)


def _attributes(element: Element, client: Client) -> Iterator[tuple[str, str]]:
    now: dict[str, str | None] = {}
    if isinstance(element, InputElement) and element.kind.is_checkable:
        now["checked"] = "" if element.checked else None
    elif isinstance(element, InputElement) and element.kind.mode == "value":
        now["value"] = PASSWORD_MASK if element.holds_secret and element.value else element.value
    elif isinstance(element, OptionElement):
        now["selected"] = "" if element.selected else None
    elif isinstance(element, FrameElement):
        inner = element.content_document
        now = {"src": None, "srcdoc": None if inner is None else saved_page(inner, client)}
    for name, value in {**element.attributes, **now}.items():
        if value is not None and not name.startswith("on") and not _SCRIPT_URL.match(value):
            yield name, value


def _content(element: Element, sheets: PageSheets) -> Iterator[Node | str]:
    mask = element.owner_document.secrets.mask
    if element.shadow is not None:
        yield f'<template shadowrootmode="open">{_style(sheets, element.shadow)}'
        yield from element.shadow.child_nodes
        yield "</template>"
    if isinstance(element, TextAreaElement):
        yield "\n" + escape(mask(element.value))
    elif element.owner_document.secrets and _splits_a_secret(element):
        yield escape(mask(element.text_content))
    else:
        yield from element.child_nodes


def _splits_a_secret(element: Element) -> bool:
    """Such as a card number with a `span` for each group."""
    mask, texts = element.owner_document.secrets.mask, [child.text_content for child in element.child_nodes]
    return len(texts) > 1 and mask(joined := "".join(map(mask, texts))) != joined


def _style(sheets: PageSheets, root: Node) -> str:
    text = sheets.document.secrets.mask("\n".join(_sheet_text(each) for each, _ in sheets.in_force(root)))
    return "<style>" + text.replace("</", "<\\/") + "</style>" if text else ""


def _sheet_text(imported: Imported) -> str:
    inlined = {
        rule: _sheet_text(inner) if layer is None else f"@layer {layer} {{{_sheet_text(inner)}}}"
        for rule, layer, inner in imported.imports
    }
    rules = imported.sheet.rules()
    return "\n".join(inlined.get(rule, "") if rule.keyword == "import" else _written([rule]) for rule in rules)


def _written(content: Iterable[Rule | str]) -> str:
    texts = []
    for each in content:
        if isinstance(each, str):
            texts.append(each.strip().rstrip(";") + ";")
        else:
            start = f"@{each.keyword} {each.prelude}" if each.keyword else each.prelude
            texts.append(f"{start};" if each.content is None else f"{start} {{ {_written(each.content)} }}")
    return " ".join(texts)
