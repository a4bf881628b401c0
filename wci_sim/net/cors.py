"""What one origin lets the scripts of another send and read: https://fetch.spec.whatwg.org/#http-cors-protocol"""

import re
from collections.abc import Generator, Mapping

from wci_sim.errors import RequestError
from wci_sim.net.hosts import Host, host_of
from wci_sim.net.messages import Request, Response

_SAFE_METHODS = ("GET", "HEAD", "POST")
_SAFE_TEXT = r'[^"():<>?@\[\\\]{}]'
_LANGUAGES = re.compile(r"[0-9A-Za-z *,\-.;=]{0,128}")
_SAFE_VALUES = {
    "accept": re.compile(f"{_SAFE_TEXT}{{0,128}}"),
    "accept-language": _LANGUAGES,
    "content-language": _LANGUAGES,
    "content-type": re.compile(
        rf"(application/x-www-form-urlencoded|multipart/form-data|text/plain) *(;{_SAFE_TEXT}*)?", re.IGNORECASE
    ),
    "range": re.compile(r"bytes=\d+-\d*"),
}
_READABLE = (
    "cache-control",
    "content-language",
    "content-length",
    "content-type",
    "expires",
    "last-modified",
    "pragma",
)
_NOT_IN_A_PREFLIGHT = ("authorization", "content-length", "cookie")


def unsafe_headers(headers: Mapping[str, str]) -> list[str]:
    """The names of those that a plain form could not have sent."""
    return sorted(
        name for name, value in headers.items() if name not in _SAFE_VALUES or not _SAFE_VALUES[name].fullmatch(value)
    )


def ask_first(
    request: Request, own_headers: Mapping[str, str], has_credentials: bool
) -> Generator[Request, Response, None]:
    """Give a preflight to be sent, if the request needs one, and raise unless its answer allows the request."""
    method, unsafe = request.method, unsafe_headers(own_headers)
    if method in _SAFE_METHODS and not unsafe:
        return
    headers = {
        name: value for name, value in request.headers.items() if name not in (*own_headers, *_NOT_IN_A_PREFLIGHT)
    }
    headers |= {"accept": "*/*", "access-control-request-method": method}
    if unsafe:
        headers["access-control-request-headers"] = ",".join(unsafe)
    answer = yield Request("OPTIONS", request.origin, request.target, headers)
    if answer.status // 100 != 2:
        raise _blocked(request, f"its preflight was answered {answer.status}")
    check(request, answer, has_credentials)
    if method not in _SAFE_METHODS and not _lists(answer, "allow-methods", method, has_credentials):
        raise _blocked(request, f"Access-Control-Allow-Methods lacks {method}")
    for name in unsafe:
        if not _lists(answer, "allow-headers", name, has_credentials):
            raise _blocked(request, f"Access-Control-Allow-Headers lacks {name}")


def check(request: Request, response: Response, has_credentials: bool) -> None:
    """Raise unless the page that sent the request may read the response."""
    allowed, asker = response.header("access-control-allow-origin"), request.headers["origin"]
    if allowed != asker and (allowed != "*" or has_credentials):
        raise _blocked(request, f"Access-Control-Allow-Origin is not {asker}")
    if has_credentials and response.header("access-control-allow-credentials") != "true":
        raise _blocked(request, "Access-Control-Allow-Credentials is not true")


def check_resource_policy(request: Request, response: Response, asker: Host) -> None:
    """For a request without CORS: https://fetch.spec.whatwg.org/#cross-origin-resource-policy-header"""
    policy, host = response.header("cross-origin-resource-policy"), host_of(request.origin)
    if (policy == "same-origin" and host != asker) or (policy == "same-site" and not host.has_domain_of(asker)):
        raise RequestError(f"the Cross-Origin-Resource-Policy of {request.url} keeps it from this page")


def readable_headers(response: Response, has_credentials: bool) -> list[tuple[str, str]]:
    return [
        (name, value)
        for name, value in response.headers
        if name in _READABLE or _lists(response, "expose-headers", name, has_credentials)
    ]


def _lists(response: Response, what: str, name: str, has_credentials: bool) -> bool:
    text = response.header(f"access-control-{what}") or ""
    listed = [each.strip() for each in (text if what == "allow-methods" else text.lower()).split(",")]
    return name in listed or ("*" in listed and not has_credentials)


def _blocked(request: Request, reason: str) -> RequestError:
    return RequestError(f"CORS blocked {request.method} {request.url}: {reason}")
