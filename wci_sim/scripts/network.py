"""A script's requests, and the URLs and cookies that go into them. Bytes cross as Latin-1 text."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl

from ada_url import URL

from wci_sim.dom import charsets, urls
from wci_sim.errors import DomError, LimitError, OffSiteError, RequestError
from wci_sim.net import FetchOptions, Response
from wci_sim.net.connections import End, Message, NoSocketsError
from wci_sim.net.content_policy import Requester
from wci_sim.net.cors import unsafe_headers
from wci_sim.net.data_urls import data_response
from wci_sim.net.headers import FORBIDDEN_HEADER, navigation_headers
from wci_sim.net.hosts import host_of
from wci_sim.net.integrity import check_integrity
from wci_sim.net.subresources import check_classic_script_type, options_for
from wci_sim.scripts.engine import StoppedError
from wci_sim.scripts.remote_objects import shaped, to_bytes
from wci_sim.scripts.service import Service
from wci_sim.scripts.settings import raise_it
from wci_sim.scripts.storage import storage_url

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

Row = tuple[object, ...]
"""An event as `js/connections.js` takes it. That of a failure says whether it is no use to try again."""

_REASONS = {status.value: status.phrase for status in HTTPStatus}
_DIRECTIVES = {"json": "connect-src", "css": "style-src-elem", "worker": "worker-src"}
_URL_PARTS = ("href", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash")


class _Rules(FetchOptions, frozen=True, rename="camel"):
    referrer: str = ""
    referrer_policy: str = ""
    integrity: str = ""


def as_row(event: Response | bytes | Message | End) -> Row:
    match event:
        case bytes():
            return "chunk", event.decode("latin-1")
        case Message(data):
            return ("text", data) if isinstance(data, str) else ("binary", data.decode("latin-1"))
        case End():
            return "end", *event
    return "head", {
        "status": event.status,
        "statusText": _REASONS.get(event.status, "") if event.reason is None else event.reason,
        "url": urls.without_fragment(event.url),
        "type": event.type,
        "redirected": event.redirected,
        "headers": [pair for pair in event.headers if pair[0] != "set-cookie"],
        "charset": event.charset,
    }


class Network(Service):
    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self._sent = 0
        self.blobs: dict[str, tuple[str, str]] = {}

    def begin_turn(self) -> None:
        self._sent = 0

    def get_script(self, url: str, requester: Requester, module_type: str | None) -> Response:
        """Raises `RequestError` for all that a browser would not run, apart from a module of the wrong type."""
        options = options_for(requester.cross_origin, is_module=module_type is not None)
        options = FetchOptions("same-origin", "same-origin") if module_type == "worker" else options
        directive = _DIRECTIVES.get(module_type or "", "script-src-elem")
        response = self._send(url, "script", partial(requester.check_url, directive), options=options)
        if response.status // 100 != 2:
            raise RequestError(f"{url} answered {response.status}")
        if module_type in (None, "worker"):
            check_classic_script_type(response)
        check_integrity(response, requester.integrity)
        return response

    @property
    def preloads(self) -> bool:
        """Whether files are fetched ahead. A site's policy could refuse one when its turn comes."""
        return self.realm.runner.client.is_live and self.realm.page.policy_check.policy() is None

    def conceal(self, url: str, body: bytes = b"") -> None:
        """Keep any password that a script has put into a request out of the client's log."""
        if secrets := self.realm.runner.client.secrets:
            secrets.notice_sent(url)
            secrets.notice_sent(body.decode(errors="surrogateescape"))

    def count_request(self, url: str, body: bytes = b"") -> None:
        self._sent += 1
        if self._sent > (most := self.realm.runner.settings.limits.requests):
            raise StoppedError(f"they made over {most} requests without a break{raise_it('requests')}")
        self.conceal(url, body)

    def describe_request(self, method: str, url: str, headers: object, body: str, options: object) -> dict[str, Any]:
        """A script's request as the client takes it."""
        pairs, rules = shaped(headers, list[tuple[str, str]]), shaped(options, _Rules)
        self.count_request(url, data := to_bytes(body))
        dropped = unsafe_headers(dict(pairs)) if rules.mode == "no-cors" else ()
        allowed = {name: value for name, value in pairs if not (FORBIDDEN_HEADER.fullmatch(name) or name in dropped)}
        return {"method": method, "headers": allowed, "body": data, "options": rules, **self._referrer(rules)}

    def report_failure(self, error: Exception, what: str = "request") -> Row:
        is_unsupported = isinstance(error, OffSiteError | NoSocketsError)
        self.realm.reporter.record(f"a script's {what} failed: {error}", is_unsupported=is_unsupported)
        return "failed", is_unsupported or isinstance(error, LimitError)

    # What scripts call

    def permits(self, method: str, url: str) -> bool:
        return self.realm.policy_check.permits_request(method, url)

    def fetch(self, method: str, url: str, headers: object, body: str, options: object) -> list[Row]:
        """The whole answer, for which the page waits."""
        request = self.describe_request(method, url, headers, body, options)
        try:
            check_url = partial(Requester(self.realm.loader.content_policy()).check_url, "connect-src")
            response = self._send(url, "empty", check_url, **request)
            check_integrity(response, request["options"].integrity)
        except (RequestError, LimitError) as error:
            return [self.report_failure(error)]
        return [as_row(response), as_row(response.body), ("end",)]

    def user_agent(self) -> str:
        return navigation_headers(urls.origin(self.realm.document.effective_url))["user-agent"]

    def cookie(self) -> str:
        url = storage_url(self.realm.document)
        return self.realm.runner.client.cookies.script_view(url, is_third_party=self._is_third_party())

    def set_cookie(self, text: str) -> None:
        url = storage_url(self.realm.document)
        self.realm.runner.client.cookies.set_from_script(url, text, is_third_party=self._is_third_party())

    def url_parts(self, address: str, base: str | None) -> dict[str, str] | None:
        href = urls.resolve(address, base)
        if href is None:
            return None
        url = URL(href)
        return {"origin": urls.origin(href), **{name: getattr(url, name) for name in _URL_PARTS}}

    def with_url_part(self, href: str, name: str, value: str) -> str:
        with suppress(ValueError):
            if name in _URL_PARTS:
                url = URL(href)
                setattr(url, name, value)
                return url.href
        return href

    def parse_query(self, query: str) -> list[tuple[str, str]]:
        return parse_qsl(query, keep_blank_values=True)

    def write_query(self, pairs: object) -> str:
        return "&".join(
            "=".join(charsets.form_urlencode(text, "UTF-8") for text in pair)
            for pair in shaped(pairs, list[tuple[str, str]])
        )

    def encoding_name(self, label: str) -> str | None:
        return charsets.canonical_name(label)

    def decode(self, data: str, label: str, is_fatal: bool) -> str | None:
        """None if malformed bytes are fatal and there are some."""
        source, name = to_bytes(data), charsets.canonical_name(label) or "UTF-8"
        text = charsets.decode(source, name)
        is_malformed = is_fatal and "\ufffd" in text and not (name.startswith("UTF-") and text.encode(name) == source)
        return None if is_malformed else text

    def keep_script(self, url: str, type: str, data: str) -> None:
        """A blob that may be imported or run. JavaScript answers all other requests for blobs itself."""
        self.blobs[url] = type, data

    def digest(self, algorithm: str, data: str) -> str:
        if algorithm.upper() not in ("SHA-1", "SHA-256", "SHA-384", "SHA-512"):
            raise DomError("NotSupportedError", f"there is no algorithm {algorithm!r}")
        return hashlib.new(algorithm.lower().replace("-", ""), to_bytes(data)).digest().decode("latin-1")

    def _referrer(self, rules: _Rules) -> dict[str, str]:
        """What the request says in place of its page. It can name another page only of the same origin."""
        policy = rules.referrer_policy if rules.referrer else "no-referrer"
        is_own = urls.origin(rules.referrer) == urls.origin(self.realm.document.effective_url)
        return ({"referrer": rules.referrer} if is_own else {}) | ({"referrer_policy": policy} if policy else {})

    def _is_third_party(self) -> bool:
        """Whether any page around this one is of another site."""
        pages = [self.realm.document]
        while (frame := pages[-1].frame_element) is not None:
            pages.append(frame.owner_document)
        own, *around = (host_of(urls.origin(page.effective_url)) for page in pages)
        return not all(map(own.is_same_site, around))

    def _send(self, url: str, destination: str, check_url: Callable[[str, bool], None], **request: Any) -> Response:
        """`check_url` is given each URL, and whether a redirect led there."""
        check_url(url, False)
        if url.startswith("data:"):
            return data_response(url)
        if url.startswith("blob:") and destination == "script":
            if url not in self.blobs:
                raise RequestError(f"{url} is the address of no blob that holds a script of under 1 MB")
            return Response(200, [("content-type", self.blobs[url][0])], to_bytes(self.blobs[url][1]), url)
        with self.realm.calls.untimed():
            request["before_redirect"] = self.realm.page.policy_check.redirect_check(
                request.get("method", "GET"), url, check_url
            )
            return self.realm.runner.client.fetch_for(self.realm.document, url, destination, **request)
