"""Telling when a site asks its visitor to sign in."""

import re

from wci_sim.dom import urls
from wci_sim.net import Response

_PATH = re.compile(r"(?:log|sign)[-_]?[io]n\b|\bauth\b", re.IGNORECASE)
_PASSWORD_FIELD = re.compile(rb"type=.?[Pp]assword")


def asks_to_sign_in(response: Response) -> bool:
    if response.status in (401, 403) or _PATH.search(urls.path(response.url)):
        return True
    return response.status < 300 and _PASSWORD_FIELD.search(response.body) is not None
