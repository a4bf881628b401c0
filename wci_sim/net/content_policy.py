"""Where a page may be framed and may send its forms, by Content-Security-Policy and X-Frame-Options."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from wci_sim.net.hosts import host_of, split_url
from wci_sim.net.messages import Response

_SOURCE = re.compile(r"(?:([a-z]+):(?://|$))?([^:/]*)(?::(\d+|\*))?")


def header_against_framing(response: Response, ancestors: Sequence[str]) -> str | None:
    """The header that keeps the response out of a frame within pages of these origins, if one does."""
    own = split_url(response.url)[0]
    if lists := _source_lists(response.header("content-security-policy") or "", "frame-ancestors"):
        passes = all(any(_matches(source, each, own) for source in sources) for sources in lists for each in ancestors)
        return None if passes else "Content-Security-Policy"
    options = {each.strip() for each in (response.header("x-frame-options") or "").lower().split(",")}
    return "X-Frame-Options" if "deny" in options or ("sameorigin" in options and set(ancestors) != {own}) else None


def lets_form_go(policy: str, own: str, url: str) -> bool:
    """Whether `form-action` lets a page of the origin `own` send a form to the origin of an http or https URL."""
    lists = _source_lists(policy, "form-action")
    return all(any(_matches(source, split_url(url)[0], own) for source in sources) for sources in lists)


def _source_lists(policy: str, directive: str) -> list[list[str]]:
    return [words[1:] for words in map(str.split, re.split("[;,]", policy.lower())) if words[:1] == [directive]]


def _matches(source: str, origin: str, own: str) -> bool:
    """https://w3c.github.io/webappsec-csp/#match-url-to-source-expression"""
    if source in ("*", "'self'"):
        return source == "*" or origin == own
    host, (scheme, name, port) = host_of(origin), _SOURCE.match(source).groups()  # type: ignore[union-attr]
    has_port = port in ("*", str(host.port)) if port else host.authority == host.name
    is_secure_enough = host.scheme in (scheme or host_of(own).scheme, "https")
    return is_secure_enough and (not name or (fnmatchcase(host.name, name) and has_port))
