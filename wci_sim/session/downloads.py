"""The files that a browser would save. Nothing is written to disk."""

import mimetypes
import re
from email.message import Message
from urllib.parse import unquote

from wci_sim.dom import Navigation, urls
from wci_sim.masking import Secrets
from wci_sim.net import Response
from wci_sim.spec.results import Download

_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f\x7f-\x9f/\\:*?"<>|]')
_NAME_LENGTH = 255


def download_of(request: Navigation, response: Response, secrets: Secrets) -> Download:
    """https://html.spec.whatwg.org/multipage/links.html#getting-the-suggested-filename"""
    headers = Message()
    headers["content-disposition"] = next(iter(response.header_values("content-disposition")), "")
    in_url = urls.path(response.url).rpartition("/")[2] if urls.is_http(response.url) else ""
    # The standard's encoded form wins over the plain one that is there for old browsers.
    if encoded := re.search(r"filename\*\s*=\s*utf-8'[^']*'([^;\s]+)", headers["content-disposition"], re.IGNORECASE):
        name = unquote(encoded[1])
    else:
        name = headers.get_filename() or request.download_name or unquote(in_url)
    name = _NOT_IN_A_NAME.sub("_", secrets.mask(name)).strip(". ") or "download"
    if "." not in name and response.media_type != "application/octet-stream":
        name += mimetypes.MimeTypes().guess_extension(response.media_type) or ""
    download = Download(name[-_NAME_LENGTH:], response.media_type, len(response.body))
    download.content = response.body
    return download
