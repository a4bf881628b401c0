from tests.dom.syntax.recorded import ROUGH, disagreements
from wci_sim.dom.syntax.emails import is_valid_email, sanitize_email


def value_and_mismatch(case):
    text, multiple = case
    value = sanitize_email(text, multiple)
    return [value, not all(map(is_valid_email, value.split(",") if multiple else [value]))]


def test_agrees_with_chromium():
    assert not disagreements("email", value_and_mismatch)


def test_only_addresses_are_valid():
    assert is_valid_email("a.b+c@d-e.test")
    assert not any(map(is_valid_email, ROUGH))
