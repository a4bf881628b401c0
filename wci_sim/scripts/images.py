"""Whether an image loads. It is fetched only when a script wants to know."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING

from wci_sim.dom import Element, urls
from wci_sim.errors import LimitError, OffSiteError, RequestError
from wci_sim.forks import Shallow
from wci_sim.net.content_policy import Requester
from wci_sim.net.data_urls import data_response
from wci_sim.net.subresources import options_for
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

# https://mimesniff.spec.whatwg.org/#matching-an-image-type-pattern, and AVIF
_SIGNATURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|BM|\0\0[\1\2]\0|....ftypavi", re.DOTALL)


class Images(Service):
    _outcomes: Shallow[dict[str, bool]]

    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self._outcomes = {}

    def loads(self, image: Element) -> bool:
        """One that cannot be asked for, as it lies outside the allowed origins, is taken to load."""
        address = (image.attr("src") or "").strip() or next(iter((image.attr("srcset") or "").split()), "").rstrip(",")
        if not (url := address and self.realm.document.resolve_url(address)):
            return False
        if url not in self._outcomes:
            if len(self._outcomes) >= self.realm.runner.settings.limits.requests:
                return True
            try:
                self._outcomes[url] = self._fetch(url, image.attr("crossorigin"))
            except (RequestError, LimitError) as error:
                self._outcomes[url] = isinstance(error, OffSiteError | LimitError)
        return self._outcomes[url]

    def _fetch(self, url: str, cross_origin: str | None) -> bool:
        realm = self.realm
        check = partial(Requester(realm.loader.content_policy()).check_url, "img-src")
        check(url)
        if url.startswith("data:"):
            response = data_response(url)
        elif not urls.is_http(url):
            return url.startswith("blob:")
        elif not realm.policy_check.permits_request("GET", url):
            return False
        else:
            check_redirect = realm.page.policy_check.redirect_check("GET", url, check)
            request = {"options": options_for(cross_origin), "before_redirect": check_redirect}
            with realm.calls.untimed():
                response = realm.runner.client.fetch_for(realm.document, url, "image", log=False, **request)
        is_drawing = response.media_type == "image/svg+xml" and b"svg" in response.body
        return is_drawing or bool(_SIGNATURE.match(response.body))
