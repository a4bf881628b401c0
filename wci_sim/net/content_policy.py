"""What a page's Content-Security-Policy lets it load, run and send, and where it may be framed: https://w3c.github.io/webappsec-csp/"""

import re
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple
from urllib.parse import unquote

from wci_sim.dom import Document, Element, Search, urls
from wci_sim.dom.comparing import FOLLOWING, compare_document_position
from wci_sim.errors import RequestError
from wci_sim.net.hosts import host_of, split_url
from wci_sim.net.integrity import Digest, digest_of, read_digests
from wci_sim.net.messages import Response

_METAS = Search('meta[http-equiv="content-security-policy" i][content]')
_SCHEME_SOURCE = re.compile(r"([a-z][a-z0-9+.-]*):", re.IGNORECASE)
_HOST_SOURCE = re.compile(
    r"(?:([a-z][a-z0-9+.-]*)://)?(\*|(?:\*\.)?[a-z0-9.-]+)(?::(\d{1,5}|\*))?(/[^?#]*)?(?:[?#].*)?", re.I
)
_NONCE_SOURCE = re.compile(r"'nonce-([\w+/-]+={0,2})'", re.IGNORECASE)
_FALLBACKS = {
    "script-src-elem": ("script-src", "default-src"),
    "script-src-attr": ("script-src", "default-src"),
    "style-src-elem": ("style-src", "default-src"),
    "frame-src": ("child-src", "default-src"),
    "worker-src": ("child-src", "script-src", "default-src"),
    **dict.fromkeys(("script-src", "connect-src", "img-src"), ("default-src",)),
}


class _Directive(NamedTuple):
    name: str
    sources: list[str]

    def has(self, *keywords: str) -> bool:
        return any(source.lower() in keywords for source in self.sources)

    @property
    def nonces(self) -> list[str]:
        return [found[1] for found in map(_NONCE_SOURCE.fullmatch, self.sources) if found]

    @property
    def digests(self) -> set[Digest]:
        return read_digests(" ".join(source[1:-1] for source in self.sources if source[0] == source[-1] == "'"))

    def lists(self, url: str, own: str, *, ignores_path: bool = False) -> bool:
        return any(_matches(source, url, own, ignores_path=ignores_path) for source in self.sources)

    def refusal(self, what: str) -> RequestError:
        return RequestError(f"the {self.name} of the page's Content-Security-Policy forbids {what}")


class ContentPolicy(NamedTuple):
    text: str
    """Policies with commas between them, all of which must allow a thing."""
    origin: str

    @classmethod
    def of(cls, document: Document, is_unparsed: Callable[[Element], bool] = lambda meta: False) -> "ContentPolicy":
        """That of the header, and of each `<meta>` in the head that the parser has come to."""
        texts = [document.content_policy]
        if (head := document.head) is not None:
            texts += [meta.attr("content") or "" for meta in _METAS.all(head) if not is_unparsed(meta)]
        if document.frame_element is not None and not urls.is_http(document.url):
            texts.append(cls.of(document.frame_element.owner_document).text)
        return cls(",".join(filter(None, texts)), urls.origin(document.effective_url))

    def allows_script_source(self, *keywords: str) -> bool:
        """Whether each policy's `script-src` has one of these, such as `'unsafe-eval'`."""
        return all(directive.has(*keywords) for directive in self._governing("script-src"))

    def _governing(self, name: str) -> Iterator[_Directive]:
        """The directive of each policy that has the say."""
        for policy in self.text.split(",") if self.text else ():
            # Of two with the same name, the first counts.
            sources = {words[0].lower(): words[1:] for words in map(str.split, reversed(policy.split(";"))) if words}
            if found := next((each for each in (name, *_FALLBACKS.get(name, ())) if each in sources), None):
                yield _Directive(found, sources[found])


class Requester(NamedTuple):
    """Whatever asks for a file or holds code, with the attributes that speak for it. A check raises `RequestError`."""

    policy: ContentPolicy
    nonce: str = ""
    integrity: str = ""
    cross_origin: str | None = None
    is_parser_inserted: bool = True

    @classmethod
    def of(cls, element: Element, policy: ContentPolicy, *, is_parser_inserted: bool = True) -> "Requester":
        attr = element.attr
        return cls(policy, attr("nonce") or "", attr("integrity") or "", attr("crossorigin"), is_parser_inserted)

    @classmethod
    def in_markup(cls, element: Element) -> "Requester":
        """A policy in a `<meta>` holds only for what follows it."""

        def follows(meta: Element) -> bool:
            return compare_document_position(element, meta) == FOLLOWING

        return cls.of(element, ContentPolicy.of(element.owner_document, follows))

    def check_url(self, name: str, url: str, is_redirected: bool = False) -> None:
        for directive in self.policy._governing(name):
            if self.nonce in directive.nonces and name != "connect-src":
                continue
            if name in ("script-src-elem", "worker-src"):
                if (digests := read_digests(self.integrity)) and digests <= directive.digests:
                    continue
                if directive.has("'strict-dynamic'"):
                    if self.is_parser_inserted:
                        raise directive.refusal(url)
                    continue
            if not directive.lists(url, self.policy.origin, ignores_path=is_redirected):
                raise directive.refusal(url)

    def check_code(self, name: str, code: str, *, is_attribute: bool = False) -> None:
        """Code in the page itself. That of an attribute is a handler's or a `javascript:` URL."""
        for directive in self.policy._governing(name):
            digests, is_dynamic = directive.digests, directive.has("'strict-dynamic'")
            if directive.has("'unsafe-inline'") and not (digests or directive.nonces or is_dynamic):
                continue
            if self.nonce in directive.nonces or (is_dynamic and not self.is_parser_inserted):
                continue
            body = code.encode(errors="replace")
            is_listed = any(each == digest_of(body, each.algorithm) for each in digests)
            if not is_listed or (is_attribute and not directive.has("'unsafe-hashes'")):
                raise directive.refusal("this inline code")


def lets_form_go(document: Document, url: str, *, is_redirected: bool = False) -> bool:
    policy = ContentPolicy.of(document)
    return all(each.lists(url, policy.origin, ignores_path=is_redirected) for each in policy._governing("form-action"))


def sandbox_forbids_scripts(document: Document) -> bool:
    """Only the header can ask for a sandbox."""
    sandboxes = ContentPolicy(document.content_policy, "")._governing("sandbox")
    return not all(each.has("allow-scripts") for each in sandboxes)


def header_against_framing(response: Response, ancestors: Sequence[str]) -> str | None:
    """The header that keeps the response out of a frame within pages of these origins, if one does."""
    own = split_url(response.url)[0]
    policy = ContentPolicy(response.header("content-security-policy") or "", own)
    if directives := list(policy._governing("frame-ancestors")):
        passes = all(each.lists(f"{origin}/", own, ignores_path=True) for each in directives for origin in ancestors)
        return None if passes else "Content-Security-Policy"
    options = {each.strip() for each in (response.header("x-frame-options") or "").lower().split(",")}
    return "X-Frame-Options" if "deny" in options or ("sameorigin" in options and set(ancestors) != {own}) else None


def _matches(source: str, url: str, own: str, *, ignores_path: bool) -> bool:
    """https://w3c.github.io/webappsec-csp/#match-url-to-source-expression"""
    if found := _SCHEME_SOURCE.fullmatch(source):
        return _is_as_secure(url.partition(":")[0], found[1].lower())
    is_socket = url.startswith(("ws:", "wss:"))
    if not urls.is_http(url := "http" + url[2:] if is_socket else url):
        return False
    origin, target = split_url(url)
    if source == "*" or (source.lower() == "'self'" and origin == own):
        return True
    if not (found := _HOST_SOURCE.fullmatch(own if source.lower() == "'self'" else source)):
        return False
    host, (scheme, name, port, path) = host_of(origin), found.groups()
    has_port = port in ("*", str(host.port)) or (port in (None, "80") and origin == f"https://{host.name}")
    has_port |= port is None and host.authority == host.name
    asked = unquote(target.partition("?")[0])
    has_path = ignores_path or not path or (asked.startswith if path[-1] == "/" else asked.__eq__)(unquote(path))
    # Only `'self'` and `*` stand for both kinds of scheme.
    used = host.scheme.replace("http", "ws") if is_socket and source.lower() != "'self'" else host.scheme
    has_scheme = _is_as_secure(used, (scheme or own.partition(":")[0]).lower())
    return has_scheme and has_port and has_path and fnmatchcase(host.name, name.lower())


def _is_as_secure(scheme: str, allowed: str) -> bool:
    return scheme == allowed or (allowed, scheme) in (("http", "https"), ("ws", "wss"))
