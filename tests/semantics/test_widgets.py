import re

import pytest

from wci_sim import Session


def opened(markup, script=""):
    session = Session({"/": f"<!doctype html>{markup}<script>{script}</script>"}, annotate=True, scripts=bool(script))
    session.open("/")
    return session


def lines_of(markup, script=""):
    return re.sub(r"@\d+", "@", opened(markup, script).distil_outline()).split("\n")[1:]


@pytest.mark.parametrize(
    ("attributes", "facts"),
    [
        ("onfocus=pick()", "click, readonly"),
        ("role=combobox", "click, readonly"),
        ("aria-haspopup=dialog", "click, readonly"),
        ("style=cursor:pointer", "click, readonly"),
        ("", "readonly"),
        ("role=combobox disabled", "disabled, readonly"),
    ],
)
def test_a_read_only_field_has_a_verb_if_it_opens_something(attributes, facts):
    assert lines_of(f"<input aria-label=Day readonly {attributes}>") == [f"[Day](@ {facts})"]


def test_a_partly_ticked_box_says_so_until_it_is_clicked():
    session = opened("<input type=checkbox id=every title=All>")
    session.document.get_element_by_id("every").indeterminate = True
    assert session.distil_outline().endswith('[All](@1 check, checked="mixed")')
    assert session.distil().nodes[0].state == {"checked": False, "indeterminate": True}
    assert session.check("every")
    assert session.distil_outline().endswith("[All](@1 check, checked)")


@pytest.mark.parametrize(
    ("markup", "event", "expected"),
    [
        ("<span id=it tabindex=0 class='slider-handle round'></span>", "keydown", ["[slider handle](@ press)"]),
        ("<span id=it tabindex=0></span>", "focus", []),
        ("<div id=it class=prose><span></span></div>", "click", []),
        ("<svg><g id=it class=hoverlayer></g></svg>", "click", []),
        ("<svg><g id=it><circle r=4 /></g></svg>", "click", ["[it](@ click)"]),
        ("<div id=it class=close></div>", "click", ["[it](@ click)"]),
        ("<div id=it style='height: 9px'></div>", "click", ["[it](@ click)"]),
        ("<style>#it::after { content: '\\f101' }</style><div id=it></div>", "click", ["[it](@ click)"]),
    ],
)
def test_an_empty_element_that_listens_is_offered_only_if_a_person_can_use_it(markup, event, expected):
    assert lines_of(f"<p>Page</p>{markup}", f"it.addEventListener('{event}', () => {{}})")[1:] == expected


@pytest.mark.parametrize(
    ("widget", "expected"),
    [
        (
            "{select}<span><span role=combobox aria-labelledby=v>"
            "<span id=v role=textbox aria-readonly=true>Red</span></span></span>",
            '[Colour](@ click "Red")',
        ),
        ("<div role=combobox>{select}Red</div>", '[Colour](@ click "Red")'),
        ("{select}<div class=nice-select onclick=a()>Red</div>", "[Colour: Red](@ click)"),
        ("{select}<div onclick=a()>Help</div>", "[Help](@ click)"),
    ],
)
def test_a_widget_takes_the_label_of_the_hidden_select_that_it_replaces(widget, expected):
    markup = "<p><label for=c>Colour</label></p>" + widget.format(select="<select id=c hidden><option>Red</select>")
    assert lines_of(markup)[-1] == expected


def test_a_label_around_the_select_and_its_widget_names_it_without_the_value():
    page = "<label>Size <select aria-hidden=true><option>L</select><span role=combobox>L</span></label>"
    assert lines_of(page) == ['[Size](@ click "L")']


def test_a_picker_that_listens_only_later_is_offered_then():
    session = opened(
        "<input id=day title=Day readonly>", "setTimeout(() => day.addEventListener('focus', alert), 5000)"
    )
    assert session.distil_outline().endswith("(@1 readonly)")
    session.wait(5)
    assert session.distil_outline().endswith("(@1 click, readonly)")


def test_a_field_in_a_table_is_named_after_its_column():
    rows = "".join(f"<tr><td>{name}<td><input name=q{n}>" for n, name in enumerate(["Lamp", "Mug"]))
    session = opened(f"<table><thead><tr><th>Item<th>Count<tbody>{rows}</table>")
    assert [node.desc for node in session.distil().nodes] == ["Count (Lamp)", "Count (Mug)"]
    session.document.query_selector("th + th").text_content = "Amount"
    assert session.distil_outline().endswith("| Mug | [Amount](@2 fill) |")


def test_a_columns_link_takes_no_context_from_the_next_column():
    page = "<h2>Filter</h2><a href=/f>Age</a><h2>Pets</h2><table><tr><th>Owner<th><a href=/s>Age</a></table>"
    assert [node.desc for node in opened(page).distil().nodes if node.action] == ["Age (Filter)", "Age (Pets)"]


def test_a_wrapper_that_says_what_its_control_says_lends_it_its_gesture():
    markup = "<div id=head><span id=sort>Town</span></div><div id=file><a href=/notes>Notes</a></div>"
    script = "sort.onclick = () => 0; head.oncontextmenu = file.oncontextmenu = () => document.body.append('Menu')"
    session = opened(markup, script)
    lines = session.distil_outline().split("\n")[1:]
    assert lines == ["[Town](@2 click, right_click)", "[Notes](@3 right_click) [Notes](@4)"]
    assert session.right_click("@2")
    assert session.distil_outline().endswith("Menu")


def test_a_presentational_wrapper_takes_no_other_clicks_of_its_own():
    markup = "<div id=head role=presentation><button>Name</button></div>"
    assert lines_of(markup, "head.oncontextmenu = () => 0") == ["[Name](@ click)"]


def test_a_root_that_listens_for_everything_offers_no_gesture():
    types = ["mousedown", "dblclick", "dragover", "lostpointercapture", *(f"own-{number}" for number in range(30))]
    script = f"for (const type of {types}) root.addEventListener(type, () => 0)"
    assert lines_of("<div id=root><p><button>Bold</button><p>Status</div>", script) == ["[Bold](@ click)", "Status"]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<label>Town</label><div><span><input></span></div>", "[Town](@ fill)"),
        ("<li><label><span><input type=checkbox></span></label><span>Ripe</span>", "- [Ripe](@ check, unchecked)"),
        ("<b>Town</b><div><input name=zip><input name=city></div>", "[zip](@ fill) [city](@ fill)"),
        (f"<p>{'word ' * 20}</p><div><input name=query></div>", "[query](@ fill)"),
        (
            "<i id=a>Due</i><b id=b role=spinbutton aria-label=day aria-labelledby='b a' aria-valuetext=Empty></b>",
            '[day Due](@ press "Empty")',
        ),
    ],
)
def test_a_field_is_named_by_what_stands_for_its_label(markup, expected):
    assert expected in lines_of(markup)[-1]


@pytest.mark.parametrize("around", ["role=treeitem", "role=button", "class=row"])
@pytest.mark.parametrize("hidden", ["", "aria-hidden=true"])
def test_an_icon_that_takes_clicks_is_offered_wherever_it_is(around, hidden):
    markup = f"<div {around}>Tea <svg id=cross class=icon-remove {hidden}></svg><svg class=icon-leaf></svg></div>"
    session = opened(markup, "cross.onclick = () => cross.parentNode.remove()")
    assert "leaf" not in (outline := session.distil_outline())
    assert session.click(re.search(r"\[remove\]\((@\d) click\)", outline)[1])
    assert "Tea" not in session.distil_outline()


def test_a_backdrop_that_is_hidden_from_screen_readers_is_not_offered():
    assert lines_of("<p>Tea</p><div aria-hidden=true class=close onclick=shut()></div>") == ["Tea"]


@pytest.mark.parametrize(
    ("props", "expected"),
    [
        ("onMouseDown", "[Tea](@ click)"),
        ("onMouseEnter", "[Tea](@ hover)"),
        ("onContextMenu", "[Tea](@ right_click)"),
        ("onContextMenu onDragLeave", "Tea"),
    ],
)
def test_what_react_listens_for_on_behalf_of_an_element_is_offered(props, expected):
    script = f"""root.__reactContainer$a = {{}}; root.addEventListener("compositionupdate", () => {{}}, true);
        tea.__reactProps$a = Object.fromEntries({props.split()}.map((name) => [name, () => {{}}]))"""
    assert lines_of("<div id=root><span id=tea>Tea</span></div>", script) == [expected]


def test_a_click_on_text_that_gives_way_to_its_field_succeeds():
    script = "words.onfocus = () => { words.hidden = true; field.hidden = false; field.focus() }"
    session = opened("<span id=words tabindex=0>Tea</span><input id=field title=Name hidden>", script)
    assert session.click("words")
    assert session.fill("field", "Coffee")


@pytest.mark.parametrize(("role", "shown"), [("combobox", "Germany"), ("textbox", "********")])
def test_a_combobox_that_turns_off_autofill_holds_no_secret(role, shown):
    script = f"""const made = document.createElement("input"); made.id = "made"; made.autocomplete = "new-password";
        made.value; made.setAttribute("role", "{role}"); document.body.append(made)"""
    session = opened(f"<input id=parsed role={role} autocomplete=new-password>", script)
    assert session.fill("parsed", "Germany")
    assert session.fill("made", "Germany")
    assert session.distil_outline().count(f'fill "{shown}"') == 2


def test_a_tooltip_does_not_take_the_place_of_the_control_around_it():
    markup = "<div id=sort><span onmouseenter=tip()>Age</span></div>"
    assert lines_of(markup, "sort.onclick = () => {}")[0].startswith("[Age](@ click)")


def test_the_box_around_a_field_is_no_entry_to_open():
    markup = "<div id=cell><input type=checkbox title=Pick></div>"
    assert lines_of(markup, "cell.ondblclick = () => {}") == ["[Pick](@ check, unchecked)"]


def test_what_react_hovers_inside_a_control_is_not_offered_again():
    script = "sort.onclick = () => {}; words.addEventListener('delegated:mouseenter', () => {})"
    assert lines_of("<div id=sort><span id=words>Age</span></div>", script) == ["[Age](@ click)"]


def test_a_link_that_takes_another_gesture_says_that_it_takes_clicks():
    assert lines_of("<a id=zoom href=#>Zoom</a>", "zoom.ondblclick = () => {}") == ["[Zoom](@ click, double_click)"]
