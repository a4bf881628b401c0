"""`<meta http-equiv=refresh>` and the Refresh header."""

import re

from wci_sim.dom.text import ASCII_WHITESPACE

_SPACE = "[ \t\n\f\r]"
_DELAY = re.compile(rf"{_SPACE}*(?:([0-9]++)|(?=\.))[0-9.]*+(?:\Z|(?=[;,]|{_SPACE}){_SPACE}*[;,]?{_SPACE}*)")
_URL_LABEL = re.compile(rf"url{_SPACE}*={_SPACE}*", re.IGNORECASE | re.ASCII)


def parse_refresh(content: str) -> tuple[float, str | None] | None:
    """The delay in seconds and the URL as written (None to reload), or None if a browser would ignore the value.

    https://html.spec.whatwg.org/multipage/semantics.html#shared-declarative-refresh-steps
    """
    delay = _DELAY.match(content)
    if not delay:
        return None
    url = content[delay.end() :]
    if label := _URL_LABEL.match(url):
        url = url[label.end() :]
    if url.startswith(("'", '"')):
        url = url[1:].partition(url[0])[0]
    return float(delay[1] or 0), url.strip(ASCII_WHITESPACE) or None
