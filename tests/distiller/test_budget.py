import pytest

from wci_sim import WciDistiller, parse_html
from wci_sim.distiller import FORMAT_NAMES, estimate_tokens


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("", 0),
        ("The train is waiting for you at the station.", 11),
        ('{\n      "id": "a-12b",\n     "x": 7 of of }', 22),
        ("Привет, мир", 11),
        ("予約する 한국어 é 🙂", 25),
        ("half a pair \ud83d", 6),
    ],
)
def test_the_estimate_stays_comparable_with_stored_results(text, tokens):
    assert estimate_tokens(text) == tokens


@pytest.mark.parametrize("format", FORMAT_NAMES)
def test_one_reading_gives_the_view_for_each_budget(format):
    options = ",".join(f"Town {number}" for number in range(150))
    buttons = "".join(f"<p><button data-wci-id=b{number}>Send parcel {number}</button>" for number in range(200))
    document = parse_html(f"<select data-wci-id=town data-wci-options='{options}'></select>{buttons}")
    render, budgets = WciDistiller(max_nodes=None).renderer(document, format), [2000, 300, None, 900]
    views = list(map(render, budgets))
    assert views == [WciDistiller(max_nodes=None, max_tokens=each).render(document, format) for each in budgets]
    assert len({view.text for view in views}) == len(budgets)
