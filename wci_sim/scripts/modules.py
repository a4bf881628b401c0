"""Where a module's specifier leads, and its source: https://html.spec.whatwg.org/multipage/webappapis.html#import-maps"""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from wci_sim.dom import Element, urls
from wci_sim.dom.scripting import JAVASCRIPT_TYPE
from wci_sim.errors import RequestError
from wci_sim.forks import Shallow, Shared
from wci_sim.net import Response
from wci_sim.net.content_policy import Requester
from wci_sim.net.preload_scanner import preload
from wci_sim.scripts.bindings import WrongTypeError
from wci_sim.scripts.remote_objects import shaped
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

MODULES = 5000

_Specifiers = dict[str, str | None]


class _ImportMap(msgspec.Struct):
    imports: dict[str, object] = {}
    scopes: dict[str, dict[str, object]] = {}
    integrity: dict[str, object] = {}


class Modules(Service):
    _responses: Shallow[dict[str, Response | None]]
    _scopes: Shared[dict[str, _Specifiers]]
    _integrity: Shallow[dict[str | None, str]]
    _importers: Shallow[dict[str, Requester]]
    _requesters: Shallow[dict[str, Requester]]

    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self._has_failed = False
        self._line: int | None = None
        self._running: Requester | None = None
        self._scopes = {}
        """All import maps merged, by the start of the URLs that they apply to. Replaced, never changed."""
        self._responses = {}
        """Each URL that has been requested, with its answer."""
        self._integrity = {}
        """By URL, from the import maps."""
        self._importers = {}
        """The scripts that have run, by URL. What one imports is asked for in its name."""
        self._requesters = {}
        """The first element that named each URL, as a browser asks for it at once."""

    def run(self, script: Element, requester: Requester) -> bool:
        """Run a module script. False if it, or something that it imports, could not be fetched."""
        calls, document, address = self.realm.calls, self.realm.document, script.attr("src")
        self._has_failed, self._line, self._running = False, script.source_line, requester._replace(integrity="")
        if address is None:
            calls.enter("runModule", document.url, script.text_content, script.source_line or 1, runs_jobs=True)
        else:
            url = address.strip() and (document.resolve_url(address) or address)
            self._requesters.setdefault(url, requester)
            calls.enter("runModule", url, None, 1, runs_jobs=True)
        self._line = self._running = None
        return not self._has_failed

    def run_fetched(self, response: Response) -> bool:
        """As `run`, for a worker's first module."""
        self._responses[response.url] = response
        self.realm.calls.enter("runModule", response.url, None, 1, runs_jobs=True)
        return not self._has_failed

    def preload(self, link: Element) -> None:
        """Soon fetch what a `modulepreload` link points to, unless an import has by then."""
        if "modulepreload" in (link.attr("rel") or "").lower().split() and link.attr("href"):
            requester = Requester.of(link, self.realm.loader.content_policy(), is_parser_inserted=False)
            url = self.realm.document.resolve_url(link.attr("href") or "")
            try:
                if url:
                    requester.check_url("script-src-elem", url)
                    self._requesters.setdefault(url, requester)
                    self._preload(url, requester)
            except RequestError:  # The module may still be asked for by a script that the policy trusts.
                url = None
            self.realm.tasks.queue(_preload, link, url)

    def note_importer(self, url: str, requester: Requester) -> None:
        # A page's inline scripts share its URL, so that each imports with the trust that any of them has.
        known = self._importers.get(url, requester)
        self._importers[url] = requester._replace(
            nonce=known.nonce or requester.nonce,
            integrity="",
            is_parser_inserted=known.is_parser_inserted and requester.is_parser_inserted,
        )

    def request(self, url: str, type: str = "javascript", importer: str | None = None) -> Response | None:
        """A module's file, requested once. None once the reason has been reported."""
        if url not in self._responses:
            if len(self._responses) >= MODULES:
                message = f"{url} was not run: a page may load {MODULES:,} modules"
                self.realm.reporter.record(message, is_unsupported=True)
                return None
            requester = self._requester(url, importer)
            self._responses[url] = self.realm.loader.fetch(url, requester, module_type=type, line=self._line)
        return self._responses[url]

    def add_import_map(self, script: Element) -> None:
        base = self.realm.document.base_uri
        try:
            given = msgspec.json.decode(script.text_content, type=_ImportMap)
        except (msgspec.DecodeError, RecursionError) as error:
            self.realm.reporter.record(f"an import map could not be read: {error}", line=script.source_line)
            return
        for key, hashes in given.integrity.items():
            self._integrity.setdefault(_as_url(key, base), str(hashes))
        scopes = [("", given.imports), *((urls.resolve(key, base), each) for key, each in given.scopes.items())]
        for prefix, specifiers in scopes:
            if prefix is not None:
                added = {
                    _as_url(key, base) or key: _as_url(address, base) if isinstance(address, str) else None
                    for key, address in specifiers.items()
                }
                self._scopes = {**self._scopes, prefix: added | self._scopes.get(prefix, {})}

    def _requester(self, url: str, importer: str | None) -> Requester:
        if (requester := self._requesters.get(url)) is None:
            policy = self.realm.loader.content_policy()
            trusted = self._running or self._importers.get(importer or "")
            requester = trusted._replace(policy=policy) if trusted else Requester(policy, is_parser_inserted=False)
        return requester._replace(integrity=requester.integrity or self._integrity.get(url, ""))

    def _preload(self, url: str, requester: Requester) -> None:
        if url not in self._responses and self.realm.network.preloads:
            preload(self.realm.runner.client, self.realm.document, url, "module", requester)

    # What scripts call

    def expect(self, specifiers: object, base: str) -> list[tuple[str, str]]:
        """These are about to be imported. Gives each that leads somewhere, with its URL."""
        found = []
        for specifier in shaped(specifiers, list[str]):
            with suppress(WrongTypeError):
                found.append((specifier, url := self.resolve(specifier, base)))
                if self.realm.network.preloads and url not in self._responses:
                    self._preload(url, self._requester(url, base))
        return found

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

    def fetch(self, url: str, type: str, importer: str | None) -> tuple[object, str] | None:
        """The source and the URL that it came from in the end, or None once the reason has been reported."""
        realm, response = self.realm, self.request(url, type, importer)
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


def _preload(realm: Realm, link: Element, url: str | None) -> None:
    link.fire("load" if url and realm.modules.request(url) else "error")


def _as_url(specifier: str, base: str) -> str | None:
    return urls.resolve(specifier, base if specifier.startswith(("/", "./", "../")) else None)


def _covers(key: str, name: str) -> bool:
    return key == name or (key.endswith("/") and name.startswith(key))
