from tests.dom.syntax.recorded import ROUGH, disagreements
from wci_sim.dom import parse_html
from wci_sim.dom.css.properties import declarations
from wci_sim.dom.style import InlineStyle


def styled(text):
    element = parse_html("<p>").query_selector("p")
    element.set_attribute("style", text)
    return element


def test_agrees_with_chromium():
    assert not disagreements("style", lambda text: not styled(text).check_visibility())


def test_the_winning_declarations():
    text = "COLOR: red ! important; color: blue; background: url(a;/*b); content: ';'; display: none; display: bogus"
    kept = 'color: red !important; background: url(a;/*b); content: ";"; display: none;'
    assert InlineStyle(styled(f"{text}; -moz-appearance: none")).css_text == kept


def test_a_custom_property_keeps_its_case_and_may_be_empty():
    assert declarations("--Wide: 1;--on: ; --off:") == (
        ("--Wide", "1", False),
        ("--on", "", False),
        ("--off", "", False),
    )


def test_rough_text_declares_nothing():
    assert not any(map(declarations, ROUGH))
