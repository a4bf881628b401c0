from tests.dom.syntax.recorded import disagreements
from wci_sim.dom.syntax.direction import text_direction


def test_agrees_with_chromium():
    assert not disagreements("dir", lambda text: text_direction(text) == "rtl")


def test_only_strong_characters_count():
    assert [text_direction(text) for text in ("1. a", "1. \0", "")] == ["ltr", None, None]
