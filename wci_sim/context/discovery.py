"""Finding a site's context files."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from functools import lru_cache
from typing import TypeVar

import webencodings
from msgspec import Struct

from wci_sim.context.diagnostics import Diagnostic, check_narrative
from wci_sim.context.directives import holds_directives, parse_directives
from wci_sim.context.manifest import parse_manifest
from wci_sim.context.sign_in import asks_to_sign_in
from wci_sim.context.site_context import SiteContext
from wci_sim.dom import Document, parse_html, urls
from wci_sim.errors import ContextError, OffSiteError, RequestError, WciError
from wci_sim.net import Client, Response, SiteSource, header_url

T = TypeVar("T")

# The largest wci.txt, wci.json or wci.md that is read.
FILE_BYTES = 1024 * 1024

_HTML_DOCUMENT = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE)
# What a catch-all route answers, with a 200, for a path that it does not know.
_NOT_FOUND = re.compile(
    r"""\s*(?: (?:404\W*)?(?:page\ )?not\ found
    | \{\s*"(?:errors?|message|detail|status|code|success|ok)"\s*:
      (?!.*"\w*(?:wci_|scope|rate_limit|required_for)) )""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
# What a script's `fetch` sends. Asked for HTML, many servers answer any path with their home page.
_HEADERS = {"accept": "*/*"}
_OPT_OUT = "If the site has no wci.txt, wci.json or wci.md, skip the search for them with context=False (--no-context)."
_NOTHING_FOUND = SiteContext()


class _File(Struct, frozen=True):
    meta: str
    header: str
    paths: tuple[str, str]
    # Tells the file from a page when a framework has labelled it as HTML, as Flask does with any string.
    is_marked: Callable[[str], object]


_DIRECTIVES = _File(
    "wci:directives",
    "x-wci-directives",
    ("/.well-known/wci/directives.txt", "/wci.txt"),
    holds_directives,
)
_MANIFEST = _File(
    "wci:manifest", "x-wci-manifest", ("/.well-known/wci/manifest.json", "/wci.json"), re.compile(r"\s*\{").match
)
_NARRATIVE = _File(
    "wci:context", "x-wci-context", ("/.well-known/wci/context.md", "/wci.md"), re.compile(r"\s*#").match
)
_FILES = (_DIRECTIVES, _MANIFEST, _NARRATIVE)
USUAL_PATHS = {file.paths[-1].lstrip("/"): file.paths for file in _FILES}
"""Where each file is looked for, by its name."""
_ALL_PATHS = tuple(path for file in _FILES for path in file.paths)
_METAS = frozenset(file.meta for file in _FILES)


class Locations(Struct, frozen=True):
    """The URLs that a page gives for each file: its meta tag's, then its header's."""

    directives: tuple[str, ...] = ()
    manifest: tuple[str, ...] = ()
    narrative: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.directives or self.manifest or self.narrative)

    def __or__(self, earlier: "Locations") -> "Locations":
        """A file that this page does not name is still where an earlier page said."""
        return Locations(
            self.directives or earlier.directives,
            self.manifest or earlier.manifest,
            self.narrative or earlier.narrative,
        )


_NOT_DECLARED = Locations()


class WciContextLoader:
    """Loads a site's context without a session."""

    @staticmethod
    def load(site: SiteSource, *, base_url: str | None = None, allow_origins: Iterable[str] = ()) -> SiteContext:
        """Load the context files of any kind of site, from where its first page points or from the usual paths."""
        with closing(Client(site, base_url=base_url, allow_origins=allow_origins)) as client:
            page = _fetch(client, client.start_url, {})
            document = parse_html(page.body if page.is_html else b"", url=page.url, encoding=page.encoding)
            return discover(client, urls.origin(page.url), declared_in(document, page))


def declared_in(document: Document, response: Response) -> Locations:
    """`declared_locations` for a page whose meta tags have not been read."""
    metas = reversed(document.query_selector_all("meta[name][content]"))
    contents = {(meta.attr("name") or "").strip().lower(): meta.attr("content") or "" for meta in metas}
    return declared_locations(document.base_uri, response, contents)


def declared_locations(base_url: str, response: Response, metas: Mapping[str, str]) -> Locations:
    """`metas` maps the lower-case name of each meta tag to its content, which is relative to the page's base URL."""
    if _METAS.isdisjoint(metas) and not [name for name, _ in response.headers if name.startswith("x-wci-")]:
        return _NOT_DECLARED
    return Locations(
        *(
            _absolute([metas.get(file.meta)], base_url)
            + _absolute(map(header_url, response.header_values(file.header)), response.url)
            for file in _FILES
        )
    )


def discover(
    client: Client, origin: str, locations: Locations = _NOT_DECLARED, *, with_cookies: bool = True
) -> SiteContext:
    """Load an origin's files. Raises ContextError rather than give a policy that may be laxer than the site's."""
    if not locations and all(map(client.lacks, _ALL_PATHS)):
        return _NOTHING_FOUND
    # A fork, so that the 404 pages on the way cannot use up the visitor's flash message or replace its CSRF cookie.
    with closing(client.fork(client.clock)) as visitor:
        if not with_cookies:
            visitor.cookies.clear()
        finder = _FileFinder(visitor, origin)
        directives = manifest = None
        diagnostics: dict[str, tuple[Diagnostic, ...]] = {}
        manifest_urls, narrative_urls = locations.manifest, locations.narrative
        if found := finder.find(_DIRECTIVES, locations.directives):
            directives, diagnostics[found[0]] = _parse(parse_directives, *found)
            manifest_urls += _absolute([directives.manifest], found[0])
            narrative_urls += _absolute([directives.context], found[0])
        if found := finder.find(_MANIFEST, manifest_urls):
            manifest, diagnostics[found[0]] = _parse(parse_manifest, *found)
        found = finder.find(_NARRATIVE, narrative_urls)
    return SiteContext(directives, manifest, found[1] if found else None, diagnostics, is_partial=finder.met_a_login)


def _absolute(references: Iterable[str | None], base: str) -> tuple[str, ...]:
    """One that cannot be resolved is kept, so that fetching it fails with its text in the message."""
    return tuple(urls.resolve(url, base) or url for url in references if url and not url.isspace())


class _FileFinder:
    def __init__(self, client: Client, origin: str) -> None:
        self.met_a_login = False
        self._client, self._origin = client, origin

    def find(self, file: _File, declared: tuple[str, ...]) -> tuple[str, str] | None:
        """The URL and text of the first place that has the file."""
        client, origin = self._client, self._origin
        for url in dict.fromkeys([*declared, *(origin + path for path in file.paths if not client.lacks(path))]):
            try:
                response = _fetch(client, url, _HEADERS)
            except ContextError as error:
                if file is _NARRATIVE and isinstance(error.__cause__, OffSiteError):
                    continue  # it holds no restriction, so the site can do without it
                raise
            if response.status == 404 and file is not _NARRATIVE and client.withholds(urls.path(response.url)):
                reason = "is hidden or links outside the site's folder, so it is not served"
                raise ContextError(f"the site's policy is unknown: {response.url} {reason}")
            # Many servers refuse every path with a dot in it, whoever asks.
            self.met_a_login |= "/.well-known/" not in url and asks_to_sign_in(response)
            if response.status >= 300 or response.status in (204, 205):
                continue
            text = webencodings.decode(response.body, webencodings.lookup(response.charset or "") or "utf-8")[0]
            if _is_something_else(text, response, file):
                continue
            if len(response.body) > FILE_BYTES:
                raise ContextError(f"{response.url} is larger than {FILE_BYTES >> 20} MB")
            if file is _NARRATIVE:
                _refuse_fatal(response.url, check_narrative(response.body, text))
            return response.url, text
        return None


def _fetch(client: Client, url: str, headers: Mapping[str, str]) -> Response:
    try:
        response = client.fetch(url, headers=headers, log=False)
    except RequestError as error:
        advice = "; add its origin to allow_origins if you trust it" if isinstance(error, OffSiteError) else ""
        raise ContextError(f"the site's policy is unknown: {error}{advice}") from error
    except WciError:
        raise
    except Exception as error:
        cause = f"the app raised {type(error).__name__} when asked for {url}"
        raise ContextError(f"the site's policy is unknown: {cause}. {_OPT_OUT}") from error
    if response.status >= 500 or response.status in (408, 429):
        raise ContextError(f"the site's policy is unknown: {url} answered {response.status}. {_OPT_OUT}")
    return response


def _is_something_else(text: str, response: Response, file: _File) -> bool:
    if _NOT_FOUND.match(text) or (
        response.media_type == "application/json" and file is not _MANIFEST and not file.is_marked(text)
    ):
        return True
    if response.media_type == "text/html":
        return text.lstrip().startswith("<") or not file.is_marked(text)
    return bool(_HTML_DOCUMENT.match(text))


@lru_cache(maxsize=8)  # a test suite opens the same site again and again
def _parse(parse: Callable[[str], tuple[T, list[Diagnostic]]], url: str, text: str) -> tuple[T, tuple[Diagnostic, ...]]:
    parsed, diagnostics = parse(text)
    _refuse_fatal(url, diagnostics)
    return parsed, tuple(diagnostics)


def _refuse_fatal(url: str, diagnostics: list[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        if diagnostic.fatal:
            raise ContextError(f"{url}, line {diagnostic.line}: {diagnostic.message}. {diagnostic.hint}")
