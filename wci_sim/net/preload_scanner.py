"""Which of a live page's scripts and sheets are fetched ahead. A site's policy is the caller's to ask."""

from contextlib import suppress

from wci_sim.dom import Document, Element, Search
from wci_sim.dom.frames import sandbox_allows
from wci_sim.dom.scripting import script_kind
from wci_sim.errors import RequestError
from wci_sim.net.client import Client
from wci_sim.net.content_policy import Requester, sandbox_forbids_scripts
from wci_sim.net.subresources import options_for

_SHEETS = Search("link[rel~=stylesheet]")
_ALL = Search("script[src],link[rel~=stylesheet],link[rel~=modulepreload],link[as=script]")


def preload_page(client: Client, document: Document) -> None:
    if document.ignores_sheets and not document.screen.has_scripts:
        return
    search = _ALL if document.screen.has_scripts else _SHEETS
    addresses = (each.attr("src") or each.attr("href") or "" for each in document.readers(search.keys(document)))
    if sum(client.would_preload(document.resolve_url(each) or "about:blank") for each in addresses) > 1:
        for element in filter(_kind_of, search.all(document)):
            preload_element(client, element, Requester.in_markup(element))


def preload_element(client: Client, element: Element, requester: Requester) -> None:
    address = element.attr("src" if element.local_name == "script" else "href") or ""
    if (kind := _kind_of(element)) and address.strip() and (url := element.owner_document.resolve_url(address)):
        preload(client, element.owner_document, url, kind, requester)


def preload(client: Client, document: Document, url: str, kind: str, requester: Requester) -> None:
    """`kind` is `style`, `classic` or `module`."""
    destination = "style" if kind == "style" else "script"
    with suppress(RequestError):
        requester.check_url(f"{destination}-src-elem", url)
        client.preload_for(document, url, destination, options_for(requester.cross_origin, is_module=kind == "module"))


def _kind_of(element: Element) -> str | None:
    """None if the page will not use the file."""
    document = element.owner_document
    if element.local_name == "script":
        kind = None if script_kind(element) == "classic" and element.has_attribute("nomodule") else script_kind(element)
    elif "stylesheet" in (relations := (element.attr("rel") or "").lower().split()):
        is_off = document.ignores_sheets or "alternate" in relations or element.has_attribute("disabled")
        return None if is_off else "style"
    else:
        is_script = "preload" in relations and element.attr("as") == "script"
        kind = "module" if "modulepreload" in relations else "classic" if is_script else None
    if kind not in ("classic", "module") or not document.screen.has_scripts:
        return None
    return kind if sandbox_allows(document, "scripts") and not sandbox_forbids_scripts(document) else None
