import pytest

from wci_sim.net import Response


@pytest.mark.parametrize(
    ("value", "media_type", "charset"),
    [
        ("TEXT/HTML", "text/html", None),
        ('text/html; Charset="Shift_JIS"', "text/html", "Shift_JIS"),
        ('text/plain; x=";charset=a"; charset=b; charset=c', "text/plain", "b"),
        ("text/html;charset=", "text/html", None),
        ("nonsense", "text/plain", None),
    ],
)
def test_content_type(value, media_type, charset):
    response = Response(200, [("content-type", value)])
    assert (response.media_type, response.charset) == (media_type, charset)


@pytest.mark.parametrize(
    ("body", "media_type"),
    [(b"\n<!DOCTYPE html>", "text/html"), (b"hello", "text/plain"), (b"PK\x03\x04", "application/octet-stream")],
)
def test_missing_type_is_sniffed(body, media_type):
    assert Response(200, [], body).media_type == media_type


@pytest.mark.parametrize(
    ("media_type", "disposition", "is_download"),
    [
        ("text/html", "inline; filename=a.html", False),
        ("text/html", "filename=a.html", False),
        ("text/html", "Attachment; filename=a.html", True),
        ("text/plain", "", False),
        ("application/problem+json", "", False),
        ("image/png", "", False),
        ("text/csv", "", True),
        ("application/zip", "inline", True),
    ],
)
def test_is_download(media_type, disposition, is_download):
    assert (
        Response(200, [("content-type", media_type), ("content-disposition", disposition)]).is_download is is_download
    )


def test_header_lookup():
    response = Response(200, [("vary", "a"), ("vary", "b")])
    assert (response.header("Vary"), response.header("age")) == ("a, b", None)
