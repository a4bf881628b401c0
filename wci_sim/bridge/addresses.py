"""Which of a page's links and forms lead to an address, so that a request for it can be held to their policy."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from wci_sim.dom import Control, Document, Element, FormElement, Search, urls

Parameters = frozenset[tuple[str, str]]

_WAYS = Search("a[href],area[href],form")


class Way(NamedTuple):
    """What a person would work to get there. Without an element, it is the page's own address."""

    element: Element | None
    action: str = "click"

    @property
    def is_for_people(self) -> bool:
        """A script that builds its own request makes an empty link, or a form of hidden fields."""
        element = self.element
        if isinstance(element, FormElement):
            return any(control.attr("type") != "hidden" for control in element.controls)
        return element is None or isinstance(element, Control) or element.first_child is not None


def ways_to(document: Document, method: str, url: str) -> list[list[Way]]:
    """A request must be allowed by one way from each list.

    Servers overlook parameters that they do not know, so a request is for every address whose parameters it holds,
    apart from one that a more exact address covers: `/do?op=wipe&x=1` is for `/do?op=wipe` rather than for `/do`.
    """
    place, given = _place(url), _parameters(url)
    in_tab = [*document.top_document.documents(), *document.browsing_context.covered_documents()]
    pages = [each for each in in_tab if each.has_origin_of(document)]
    by_safety: dict[bool, dict[Parameters, list[Way]]] = {True: {}, False: {}}
    for way, its_method, address in chain.from_iterable(map(_ways, pages)):
        if address is not None and _place(address) == place and (needed := _parameters(address)) <= given:
            by_safety[_is_safe(its_method)].setdefault(needed, []).append(way)
    # An open link to /pay shows a form, and is no leave to post to it.
    found = by_safety[_is_safe(method)] or by_safety[not _is_safe(method)]
    return [ways for needed, ways in found.items() if not any(needed < other for other in found)]


def _ways(document: Document) -> Iterator[tuple[Way, str, str | None]]:
    yield Way(None), "GET", document.url
    in_shadows = _WAYS.flat(document) if document.has_shadow_trees else ()
    for element in dict.fromkeys((*_WAYS.all(document), *in_shadows)):
        if not isinstance(element, FormElement):
            yield Way(element), "GET", document.resolve_url(element.attr("href") or "")
        elif buttons := [control for control in element.controls if control.is_submit_button]:
            yield from ((Way(button), *element.destination(button)) for button in buttons)
        else:
            yield Way(element, "submit"), *element.destination(None)


def _is_safe(method: str) -> bool:
    return method.upper() in ("GET", "HEAD")


def _place(url: str) -> tuple[str, ...]:
    """Without what some server or other disregards: escapes, letter case, spare slashes and `;parameters`."""
    segments = (segment.partition(";")[0] for segment in unquote(urls.path(url)).casefold().split("/"))
    return urls.origin(url), *filter(None, segments)


def _parameters(url: str) -> Parameters:
    return frozenset(parse_qsl(urls.query(url), keep_blank_values=True))
