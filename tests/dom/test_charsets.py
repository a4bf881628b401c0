import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.dom.syntax.recorded import seeded
from wci_sim.dom import charsets


def test_labels():
    labels = {" utf8\n": "UTF-8", "SJIS": "Shift_JIS", "latin1": "windows-1252", "gb2312": "GBK", "utf-16": "UTF-16LE"}
    labels |= {"iso-2022-kr": "replacement", "utf-7": None, "\ud800": None}
    assert {label: charsets.canonical_name(label) for label in labels} == labels


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("UTF-8", "a b~*é\ud800\0", "a+b%7E*%C3%A9%EF%BF%BD%00"),
        ("UTF-16LE", "é", "%C3%A9"),
        ("windows-1252", "€\x81😀", "%80%81%26%23128512%3B"),
        ("Shift_JIS", "あ¥−", "%82%A0%5C%81%7C"),
        ("EUC-JP", "あｱ", "%A4%A2%8E%B1"),
        ("ISO-2022-JP", "あa¥", "%1B%24B%24%22%1B%28Ba%1B%28J%5C%1B%28B"),
        ("Big5", "十", "%A4Q"),
        ("GBK", "€\ue78d", "%80%A6%D9"),
        ("gb18030", "€\ue7c7\ue5e5", "%A2%E3%815%F47%26%2358853%3B"),
    ],
)
def test_form_urlencode(name, text, expected):
    assert charsets.form_urlencode(text, name) == expected


@seeded
@given(st.text("aあ漢 ~"), st.sampled_from(["UTF-8", "Shift_JIS", "EUC-JP", "ISO-2022-JP", "GBK", "EUC-KR"]))
def test_encoded_text_decodes(text, name):
    assert charsets.decode(charsets.encode(text, name), name) == text
