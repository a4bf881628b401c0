"""Where a module's specifier leads, and its source: https://html.spec.whatwg.org/multipage/webappapis.html#import-maps"""

from __future__ import annotations

from typing import TYPE_CHECKING

import msgspec

from wci_sim.dom import Element, urls
from wci_sim.dom.scripting import JAVASCRIPT_TYPE
from wci_sim.forks import Shallow, Shared
from wci_sim.net import Response
from wci_sim.scripts.bindings import WrongTypeError
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

MODULES = 5000

_Specifiers = dict[str, str | None]


class _ImportMap(msgspec.Struct):
    imports: dict[str, object] = {}
    scopes: dict[str, dict[str, object]] = {}


class Modules(Service):
    _responses: Shallow[dict[str, Response | None]]
    _scopes: Shared[dict[str, _Specifiers]]

    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self._has_failed = False
        self._line: int | None = None
        self._scopes = {}
        """All import maps merged, by the start of the URLs that they apply to. Replaced, never changed."""
        self._responses = {}
        """Each URL that has been requested, with its answer."""

    def run(self, script: Element) -> bool:
        """Run a module script. False if it, or something that it imports, could not be fetched."""
        calls, document, address = self.realm.calls, self.realm.document, script.attr("src")
        self._has_failed, self._line = False, script.source_line
        if address is None:
            calls.enter("runModule", document.url, script.text_content, script.source_line or 1, runs_jobs=True)
        else:
            calls.enter(
                "runModule", address.strip() and (document.resolve_url(address) or address), None, 1, runs_jobs=True
            )
        self._line = None
        return not self._has_failed

    def preload(self, link: Element) -> None:
        """Soon fetch what a `modulepreload` link points to, unless an import has by then."""
        if "modulepreload" in (link.attr("rel") or "").lower().split() and link.attr("href"):
            self.realm.tasks.queue(_preload, link)

    def request(self, url: str) -> Response | None:
        """A module's file, requested once. None once the reason has been reported."""
        if url not in self._responses:
            if len(self._responses) >= MODULES:
                message = f"{url} was not run: a page may load {MODULES:,} modules"
                self.realm.reporter.record(message, is_unsupported=True)
                return None
            self._responses[url] = self.realm.loader.fetch(url, is_module=True, line=self._line)
        return self._responses[url]

    def add_import_map(self, script: Element) -> None:
        base = self.realm.document.base_uri
        try:
            given = msgspec.json.decode(script.text_content, type=_ImportMap)
        except (msgspec.DecodeError, RecursionError) as error:
            self.realm.reporter.record(f"an import map could not be read: {error}", line=script.source_line)
            return
        scopes = [("", given.imports), *((urls.resolve(key, base), each) for key, each in given.scopes.items())]
        for prefix, specifiers in scopes:
            if prefix is not None:
                added = {
                    _as_url(key, base) or key: _as_url(address, base) if isinstance(address, str) else None
                    for key, address in specifiers.items()
                }
                self._scopes = {**self._scopes, prefix: added | self._scopes.get(prefix, {})}

    # What scripts call

    def resolve(self, specifier: str, base: str) -> str:
        document = self.realm.document
        if not base or urls.without_fragment(base) == urls.without_fragment(document.url):
            base = document.base_uri
        url = _as_url(specifier, base)
        wanted = url or specifier
        for prefix in sorted(self._scopes, reverse=True):
            if not prefix or _covers(prefix, base):
                specifiers = self._scopes[prefix]
                if key := max((key for key in specifiers if _covers(key, wanted)), default=None):
                    address = specifiers[key]
                    url = address and (address if key == wanted else urls.resolve(wanted[len(key) :], address))
                    if address is None or url is None or not url.startswith(address):
                        raise WrongTypeError(f'The import map blocks the module specifier "{specifier}".')
                    return url
        if url is None:
            hint = 'Relative references must start with either "/", "./", or "../".'
            raise WrongTypeError(f'Failed to resolve module specifier "{specifier}". {hint}')
        return url

    def fetch(self, url: str, type: str) -> tuple[object, str] | None:
        """The source and the URL that it came from in the end, or None once the reason has been reported."""
        realm, response = self.realm, self.request(url)
        if response is None:
            return None
        served = response.media_type
        fits = {"json": served.endswith(("/json", "+json")), "css": served == "text/css"}
        if not fits.get(type, type == "javascript" and JAVASCRIPT_TYPE.fullmatch(served)):
            realm.reporter.record(f"a module was not run: {url} is {served}, and not {type}")
            return None
        return realm.calls.context.source(response.body.decode("utf-8-sig", "replace")), response.url

    def failed(self) -> None:
        self._has_failed = True


def _preload(realm: Realm, link: Element) -> None:
    url = realm.document.resolve_url(link.attr("href") or "")
    link.fire("load" if url and realm.modules.request(url) else "error")


def _as_url(specifier: str, base: str) -> str | None:
    return urls.resolve(specifier, base if specifier.startswith(("/", "./", "../")) else None)


def _covers(key: str, name: str) -> bool:
    return key == name or (key.endswith("/") and name.startswith(key))
