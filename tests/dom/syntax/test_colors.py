from tests.dom.syntax.recorded import ROUGH, disagreements
from wci_sim.dom.syntax.colors import sanitize_color


def test_agrees_with_chromium():
    assert not disagreements("color", sanitize_color)


def test_rough_text_is_black():
    assert set(map(sanitize_color, ROUGH)) == {"#000000"}
