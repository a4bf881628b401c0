"""Going through a site's pages for its name and its scopes."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import msgspec

from wci_sim.distiller import WciDistiller
from wci_sim.dom import Document, urls
from wci_sim.errors import RequestError
from wci_sim.session import Session
from wci_sim.spec.index import NodeIndex
from wci_sim.validator.files import files_under

# Some sites act on a GET, so a link that says so is not followed.
_MAY_ACT = re.compile(
    r"delet|remov|destroy|wipe|clear|cancel|reset|revoke|unsubscribe|confirm|approve|(?:log|sign)[-_ ]?o(?:ut|ff)", re.I
)
_KEY_ACTIONS = 5


class Scope(msgspec.Struct):
    desc: str = ""
    paths: list[str] = []
    key_actions: list[str] = []


class Survey:
    def __init__(self) -> None:
        self.page_count = 0
        self.name = self.purpose = self.language = self.origin = ""
        self.scopes: dict[str, Scope] = {}

    def add(self, document: Document) -> None:
        """The first page speaks for the site."""
        if not self.page_count:
            self.name = _attribute(document, 'meta[property="og:site_name"]', "content") or document.title
            self.purpose = _attribute(document, "meta[name=description i]", "content")
            self.language, self.origin = _attribute(document, "html", "lang"), urls.origin(document.url)
        self.page_count += 1
        for name in NodeIndex.of(document).scopes.names():
            view = WciDistiller(scope=name, max_nodes=sys.maxsize).distil(document)
            scope = self.scopes.setdefault(name, Scope())
            scope.desc = scope.desc or view.scope_desc or ""
            scope.paths.append(urls.path(document.url))
            scope.key_actions = scope.key_actions or [node.id for node in view.nodes if node.action][:_KEY_ACTIONS]


def pages_in_folder(session: Session, folder: Path) -> Iterator[Document]:
    """Every page, linked or not, with the home page first."""
    names = [Path(file.name).relative_to(folder).as_posix() for file in files_under(str(folder)) if file.kind == "page"]
    for name in sorted(names, key=lambda name: name != "index.html"):
        session.open(quote(f"/{name}".removesuffix("index.html") if Path(name).name == "index.html" else f"/{name}"))
        yield session.document


def pages_by_links(session: Session) -> Iterator[Document]:
    """The first page and those that its links lead to, nearest first. No form is sent."""
    if (answer := session.open()).status >= 400 or session.url == "about:blank":
        raise RequestError(f"{answer.url} answered {answer.status}, with no page to read")
    origin, seen = urls.origin(session.document.url), {urls.path(session.document.url)}
    waiting = list(_new_links(session.document, origin, seen))
    yield session.document
    for url in waiting:
        before = session.document
        with suppress(RequestError):
            if session.open(url).status < 400 and session.document is not before:
                waiting += _new_links(session.document, origin, seen)
                yield session.document


def _new_links(document: Document, origin: str, seen: set[str]) -> Iterator[str]:
    for link in document.query_selector_all("a[href]:not([rel~=nofollow], [data-method], [data-turbo-method])"):
        url = document.resolve_url(link.attr("href") or "") or ""
        is_safe = urls.origin(url) == origin and not _MAY_ACT.search(f"{url.removeprefix(origin)} {link.text_content}")
        if is_safe and urls.path(url) not in seen:
            seen.add(urls.path(url))
            yield url


def _attribute(document: Document, selector: str, name: str) -> str:
    element = document.query_selector(selector)
    return "" if element is None else element.attr(name) or ""
