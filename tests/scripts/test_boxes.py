import pytest

from tests.scripts.helpers import logged

MENU = """<ul id=menu><li id=file><b>File</b><li id=run><b>Run</b><li id=help><b>Help</b></ul><script>
    menu.addEventListener("TYPE", ({ clientX: x, clientY: y }) => {
        const boxes = [...menu.children].map((item) => item.getBoundingClientRect());
        console.log(boxes.map((box) => +(box.left <= x && x < box.right && box.top <= y && y < box.bottom)).join(""));
    });
</script>"""


@pytest.mark.parametrize("type", ["mousemove", "mousedown", "click"])
def test_the_pointer_is_within_the_box_of_only_the_item_that_it_is_on(visit, type):
    session = visit(MENU.replace("TYPE", type), acts_as="person")
    assert all(map(session.click, ("run", "help", "file")))
    assert logged(session) == ["010", "001", "100"]


def test_a_pseudo_element_has_the_style_that_its_rules_give(visit):
    session = visit("""<style>
        body { --ink: red } body::before { content: 'Wide'; display: none }
        @media (max-width: 9px) { body::before { content: "narrow" } }
    </style>""")
    read = "['content', 'display', '--ink'].map((name) => getComputedStyle(document.body, '{}').getPropertyValue(name))"
    assert session.evaluate(read.format(":before")) == ['"Wide"', "none", "red"]
    assert session.evaluate(read.format("::after")) == ["none", "inline", "red"]


def test_the_pane_that_takes_the_rest_of_a_column_has_room_for_many_rows(visit):
    pane = "<div style='flex: 1; overflow: hidden'></div>"
    session = visit(f"<main style='display: flex; flex-direction: column'>{pane}</main>")
    assert session.evaluate("document.querySelector('div').clientHeight") == 720


def test_a_list_can_measure_its_gap(visit):
    assert visit("<p>").evaluate("getComputedStyle(document.body).rowGap") == "normal"


def test_an_element_can_borrow_the_box_of_a_range_in_it(visit):
    script = """() => { const range = new Range(); range.selectNodeContents(leaf);
        leaf.getBoundingClientRect = range.getBoundingClientRect.bind(range);
        return leaf.getBoundingClientRect().height }"""
    assert visit("<b id=leaf>a</b>").evaluate(script) == 20


def test_a_stretched_row_has_room_before_it_has_items(visit):
    session = visit("<main style='display: flex'><div id=tags style='display: flex; flex: auto'></div></main>")
    assert session.evaluate("tags.clientWidth") == 1280
