import pytest

from wci_sim import Session

FILES = """<div id=browser><ul><li><b tabindex=0>notes.txt</b> 2 KB<li><b tabindex=-1>rates.csv</b> 1 KB</ul></div>
    <ol><li tabindex=-1>A footnote</ol>"""


@pytest.mark.parametrize("holder", ["#browser", "ul"])
def test_each_item_of_a_list_that_listens_for_keys_is_offered(holder):
    session = Session({"/": FILES}, annotate=True)
    session.open()
    assert "[rates.csv]" not in session.distil_outline()
    session.document.query_selector(holder).add_event_listener("keydown", lambda _: None)
    outline = session.distil_outline()
    assert [f"[{name}]" in outline for name in ("notes.txt", "rates.csv", "A footnote")] == [True, True, False]
