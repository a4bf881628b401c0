"""The steps that no page offers, by which the fuzzer's findings replay: a forged request, and a change of user."""

from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlencode

import msgspec

from wci_sim.dom import Document, Element, Navigation, urls
from wci_sim.net import CookieJar
from wci_sim.session.forgery import Forgery
from wci_sim.session.fresh_ids import is_csrf_name
from wci_sim.session.session import Session
from wci_sim.spec.results import NavigationResult


def tokens_in(document: Document, url: str = "") -> Iterator[tuple[str, str]]:
    """The CSRF fields of the forms that go to `url`, or else those of the whole page."""
    forms = [each for each in document.query_selector_all("form") if getattr(each, "action", None) == url]
    roots: Sequence[Document | Element] = forms or (document,)
    for root in roots:
        for field in root.query_selector_all("input[type=hidden]"):
            if is_csrf_name(name := field.attr("name") or ""):
                yield name, field.attr("value") or ""


def forge(session: Session, argument: dict[str, Any]) -> NavigationResult:
    """The answer becomes the page."""
    tab, forgery = session._tab, Forgery.read(argument)
    page = tab.bridge.document
    url, body, content_type = urls.resolve(forgery.url, tab.client.base_url) or forgery.url, b"", None
    if forgery.json is not None:
        body, content_type = msgspec.json.encode(forgery.json), "application/json"
    elif forgery.fields is not None:
        body = urlencode({**dict(tokens_in(page, url)), **forgery.fields}, doseq=True).encode()
        content_type = "application/x-www-form-urlencoded"
    request = Navigation(url, forgery.method, body, content_type, referrer=page.url)
    return session._move("forge", argument, lambda: tab.load(request))


def switch_user(session: Session) -> None:
    """Swap the cookies and the storage for those that were set aside last time, or at first for empty ones."""
    tab = session._tab
    client, scripts = tab.client, tab.runner.scripts
    cookies, *storage = tab.other_user or (CookieJar(client.clock), {}, {})
    tab.other_user = (client.cookies, *((scripts.local_storage, scripts.session_storage) if scripts else ({}, {})))
    client.cookies = cookies
    if scripts:
        scripts.local_storage, scripts.session_storage = storage
    session.trace.add_plain("switch_user", True)
