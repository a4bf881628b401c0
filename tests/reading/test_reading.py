import gc

import pytest

from wci_sim import Session, WciDistiller, parse_html
from wci_sim.annotator import Annotator
from wci_sim.reading import Block, Reading, blocks_in
from wci_sim.semantics.names import Namer

PAGE = "<div><h2>Today</h2><ul><li>Lamp <a href=/1>Send</a><li>Kettle <a href=/2>Send</a></ul></div><p>Footer"


def test_only_what_is_more_than_text_gets_a_block():
    assert [block.tag for block in blocks_in([Reading.of(parse_html(PAGE)).body])] == "body h2 li a li a".split()  # noqa: SIM905


def test_a_change_reads_its_own_path_again_and_leaves_the_earlier_reading_as_it_was():
    document = parse_html(PAGE)
    before = list(blocks_in([Reading.of(document).body]))
    document.query_selector("li").first_child.data = "Desk "
    after = list(blocks_in([Reading.of(document).body]))
    assert [new.tag for old, new in zip(before, after, strict=True) if old is not new] == ["body", "li"]
    assert (before[2].parts[0], after[2].parts[0]) == ("Lamp ", "Desk ")


def test_what_lies_in_a_new_control_is_read_again():
    document = parse_html("<div><p><span tabindex=0>Inner</span></p></div>")
    Annotator.on(document)
    assert "[Inner]" in WciDistiller().distil_outline(document)
    document.query_selector("div").set_attribute("contenteditable", "")
    document.query_selector("div").set_attribute("aria-hidden", "true")
    assert "[Inner]" not in WciDistiller().distil_outline(document)


def test_blocks_that_a_script_has_nested_very_deep_are_all_read():
    document = parse_html("<body>")
    Annotator.on(document)
    inner = document.body
    for _ in range(1500):
        inner = inner.append_child(document.create_element("li"))
    inner.inner_html = "<a href=/>Bottom</a>"
    assert "[Bottom](@1)" in WciDistiller().distil_outline(document)
    inner.append("Changed")
    assert "Changed" in WciDistiller().distil_outline(document)


@pytest.mark.parametrize(
    "content",
    [
        "Buy<img alt=' a  lamp'>now",
        "Buy<img>now",
        "Buy<img alt='' style=display:block>now",
        "<img title=Lamp>",
        "<img alt=Lamp style=visibility:hidden>Buy",
        "<img alt=Lamp role=none>Buy",
        "<img alt=Lamp inert>Buy",
    ],
)
def test_a_name_that_is_read_from_blocks_is_the_accessible_name(content):
    document = parse_html(f"<a href=/>{content}</a>")
    link = document.query_selector("a")
    assert Annotator.on(document).inferred(link).name == Namer(document).name(link, from_content=True)[0]


def test_a_page_that_is_left_frees_its_blocks_at_once_and_keeps_its_handles():
    def count_blocks():
        return sum(type(each) is Block and each.attr("href") == "/gone" for each in gc.get_objects())

    session = Session({"/": PAGE + "<li><a href=/gone>Gone</a>", "/2": "Sent"}, annotate=True)
    session.open("/")
    outline = session.distil_outline()
    gc.disable()
    try:
        assert count_blocks() == 1
        session.open("/2")
        assert count_blocks() == 0
    finally:
        gc.enable()
    session.back()
    assert session.distil_outline() == outline
    assert session.click("@2").node_id == "send-kettle-link"
