"""A form's entries as a request: urlencoded, multipart or plain text."""

import re
from itertools import count
from urllib.parse import quote

from wci_sim.dom import charsets, urls
from wci_sim.dom.forms.entries import Entry, File
from wci_sim.dom.navigation import Navigation
from wci_sim.dom.text import normalize_newlines

URLENCODED = "application/x-www-form-urlencoded"
MULTIPART = "multipart/form-data"
PLAIN_TEXT = "text/plain"


def as_query(url: str, entries: list[Entry], charset: str, *, is_plain: bool) -> Navigation:
    encode = _plain_query_part if is_plain else _urlencoded_pair
    query = (b"" if is_plain else b"&").join([encode(entry, charset) for entry in entries])
    return Navigation(urls.with_query(url, query.decode()), is_submission=True)


def as_post(url: str, entries: list[Entry], charset: str, enctype: str, *, is_plain: bool) -> Navigation:
    encode = _part if enctype == MULTIPART else _plain_line if is_plain else _urlencoded_pair
    parts = [encode(entry, charset) for entry in entries]
    body = (b"&" if encode is _urlencoded_pair else b"").join(parts)
    if enctype == MULTIPART:
        # The same length as Chromium's, but not random: the same steps must give the same bytes.
        boundaries = (b"----WebKitFormBoundary%016d" % number for number in count())
        boundary = next(each for each in boundaries if each not in body)
        body = b"".join([b"--%b\r\n%b" % (boundary, part) for part in parts]) + b"--%b--\r\n" % boundary
        enctype += f"; boundary={boundary.decode()}"
    return Navigation(url, "POST", body, enctype, is_submission=True)


def _as_text(entry: Entry) -> tuple[str, str]:
    value = entry.value.name if isinstance(entry.value, File) else entry.value
    return normalize_newlines(entry.name, "\r\n"), normalize_newlines(value, "\r\n")


def _urlencoded_pair(entry: Entry, charset: str) -> bytes:
    name, value = _as_text(entry)
    return f"{charsets.form_urlencode(name, charset)}={charsets.form_urlencode(value, charset)}".encode()


def _plain_line(entry: Entry, charset: str) -> bytes:
    name, value = _as_text(entry)
    return b"%b=%b\r\n" % (charsets.encode(name, charset), charsets.encode(value, charset))


def _plain_query_part(entry: Entry, charset: str) -> bytes:
    text = re.sub("[\t\r\n]", "", charsets.decode(_plain_line(entry, charset), "windows-1252"))
    return quote(text, safe="!$%&()*+,/:;=?@[\\]^`{|}").encode()


def _part(entry: Entry, charset: str) -> bytes:
    name, text = _as_text(entry)
    head = b"Content-Disposition: form-data; name=" + _quoted(name, charset)
    if isinstance(file := entry.value, File):
        media_type = (file.type or "application/octet-stream").encode()
        head += b"; filename=%b\r\nContent-Type: %b" % (_quoted(file.name, charset), media_type)
        return b"%b\r\n\r\n%b\r\n" % (head, file.content)
    return b"%b\r\n\r\n%b\r\n" % (head, charsets.encode(text, charset))


def _quoted(text: str, charset: str) -> bytes:
    encoded = charsets.encode(text, charset)
    return b'"%b"' % encoded.replace(b'"', b"%22").replace(b"\r", b"%0D").replace(b"\n", b"%0A")
