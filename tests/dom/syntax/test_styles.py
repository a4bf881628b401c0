from tests.dom.syntax.recorded import ROUGH, disagreements
from wci_sim.dom.syntax.styles import inline_style


def test_agrees_with_chromium():
    assert not disagreements("style", lambda text: inline_style(text).get("display") == "none")


def test_the_winning_declarations():
    text = "COLOR: red ! important; color: blue; background: url(a;/*b); content: ';'; display: none; display: bogus"
    assert inline_style(text) == {"color": "red", "background": "url(a;/*b)", "content": "';'", "display": "none"}


def test_rough_text_declares_nothing():
    assert not any(map(inline_style, ROUGH))
