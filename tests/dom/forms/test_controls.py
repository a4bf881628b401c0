import pytest

from wci_sim import parse_html
from wci_sim.dom import Entry, File
from wci_sim.dom.forms.input_types import INPUT_TYPES


def elements(markup):
    return parse_html(f"<!doctype html>{markup}").query_selector_all("[id]")


def test_every_input_type_is_known():
    fields = elements("".join(f"<input id type={name.upper()}>" for name in INPUT_TYPES))
    assert len({field.type for field in fields}) == 22


def test_the_value_follows_its_attribute_until_dirty():
    form, field = elements("<form id><input id value=a></form>")
    field.default_value = "b"
    assert field.value == "b"
    field.value = "c\n"
    field.default_value = "d"
    assert field.value == "c"
    form.reset()
    assert field.value == "d"


def test_checkedness_follows_its_attribute_until_dirty():
    (box,) = elements("<input id type=checkbox>")
    box.default_checked = True
    assert box.checked
    box.checked = True
    box.default_checked = False
    assert box.checked


@pytest.mark.parametrize(
    ("kind", "value", "attribute"),
    [("number", "", None), ("hidden", "abc", "abc"), ("file", "", None), ("url", "abc", None)],
)
def test_changing_type(kind, value, attribute):
    (field,) = elements("<input id>")
    field.value = "abc"
    field.type = kind
    assert (field.value, field.get_attribute("value")) == (value, attribute)


def test_radio_groups_follow_changes():
    a, b, c = elements("<input id type=radio name=r checked>" * 2 + "<input id type=radio name=s checked>")
    b.remove()
    assert (a.checked, b.checked) == (False, True)
    a.checked = True
    c.name = "r"
    assert (a.checked, c.checked) == (False, True)
    a.after(b)
    assert [radio.checked for radio in (a, b, c)] == [False, True, False]


def test_a_select_keeps_a_selection_as_options_come_and_go():
    (menu,) = elements("<select id><option>a<option>b</select>")
    menu.insert_adjacent_html("afterbegin", "<option>z")
    assert (menu.value, menu.selected_index) == ("a", 1)
    menu.insert_adjacent_html("beforeend", "<optgroup><option selected>y</optgroup>")
    assert menu.value == "y"
    menu.last_child.remove()
    assert menu.value == "z"
    menu.value = "missing"
    assert (menu.value, menu.selected_index) == ("", -1)
    menu.inner_html = "<option disabled>p<option>q"
    assert menu.value == "q"


def test_the_form_owner_follows_ids_and_moves():
    one, field, two = elements("<form id=one><input id form=two></form><form id=other></form>")
    assert (field.form, two.elements) == (None, [])
    two.id = "two"
    assert (field.form, two.elements) == (two, [field])
    field.remove_attribute("form")
    assert (one.elements, two.elements) == ([field], [])


def test_a_control_leaves_a_misnested_form_when_moved():
    form, field = elements("<table><form id><tr><td><input id></table>")
    assert field.form is form
    form.owner_document.body.append(field)
    assert field.form is None


def test_custom_validity():
    form, field = elements("<form id><input id type=number min=2 value=1></form>")
    field.set_custom_validity("Taken.")
    assert (field.validity.custom_error, field.validity.range_underflow, field.validation_message) == (
        True,
        True,
        "Taken.",
    )
    assert form.matches(":invalid")
    field.set_custom_validity("")
    field.value = "2"
    assert (field.validity.valid, form.check_validity()) == (True, True)


def test_output_resets_to_its_first_text():
    form, output = elements("<form id><output id>1</output></form>")
    output.value = "2"
    form.reset()
    assert output.value == "1"


def test_a_formdata_listener_adds_entries():
    (form,) = elements("<form id method=post><input name=a value=1></form>")
    form.add_event_listener("formdata", lambda event: event.entries.append(Entry("b", "2")))
    form.submit()
    assert form.owner_document.pending_navigation.body == b"a=1&b=2"


def test_a_multipart_body_cannot_be_broken_by_its_content():
    form, field = elements("<form id method=post enctype=multipart/form-data><input id type=file name=f></form>")
    field.files = [File("a\r\nb", b"----WebKitFormBoundary" + b"0" * 16, "x\r\nEvil: 1")]
    form.submit()
    sent = form.owner_document.pending_navigation
    assert sent.body.count(sent.content_type.split("=")[1].encode()) == 2
    assert b'filename="a%0D%0Ab"\r\nContent-Type: application/octet-stream\r\n\r\n' in sent.body


@pytest.mark.parametrize(
    ("markup", "checked"),
    [
        ("<form><R><R form=m></form>", [False, True]),
        ("<form><R form=m><R></form>", [True, True]),
        ("<form><R><input form=m type=radio name=r checked></form>", [True, True]),
        ("<R form=g><R><form id=g></form>", [False, True]),
        ("<R form=g><form id=g><R></form>", [False, True]),
        ("<R form=g><form id=g></form><R>", [True, True]),
        ("<form id=g><R></form><R><R form=g>", [False, True, True]),
        ("<R form=g><R form=h><form id=g></form><form id=h></form>", [False, True]),
    ],
)
def test_radios_that_name_their_form_settle_as_chromium_parses_them(markup, checked):
    document = parse_html(markup.replace("<R", "<input type=radio name=r checked"))
    assert [radio.checked for radio in document.query_selector_all("input")] == checked


def test_asking_for_a_radios_group_leaves_the_forms_controls_as_they_are():
    form, radio = elements("<form id=f><input name=a><input id=r type=radio name=r required></form>")
    controls = form.controls
    assert radio.validity.value_missing
    assert form.controls == controls
