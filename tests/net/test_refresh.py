import math

import pytest

from wci_sim.net import parse_refresh


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("5", (5, None)),
        (" 1.9 ; ", (1, None)),
        (".5;url=/a", (0, "/a")),
        ("0, URL = '/a b' rest", (0, "/a b")),
        ('0;url="/a', (0, "/a")),
        ("3 /next", (3, "/next")),
        ("0;urlish", (0, "urlish")),
        ("0;url=", (0, None)),
        pytest.param("9" * 5000, (math.inf, None), id="huge"),
        ("", None),
        ("-1", None),
        ("5s", None),
        ("url=/a", None),
    ],
)
def test_parse_refresh(content, expected):
    assert parse_refresh(content) == expected
