import gc
import tracemalloc

import pytest

from wci_sim import Session, WciDistiller, WciError, parse_html
from wci_sim.annotator import annotate, annotate_html


def nodes_of(markup, parser="native"):
    document = parse_html(f"<!doctype html><body>{markup}", parser=parser)
    annotate(document)
    return {node.id: node for node in WciDistiller(max_nodes=None).distil(document).nodes}


def descs(markup, role="action"):
    return [node.desc for node in nodes_of(markup).values() if node.role == role]


def opened(markup, directives=None, *, annotate=True):
    files = {"/": f"<!doctype html><body>{markup}", "/sent": "sent"} | ({"/wci.txt": directives} if directives else {})
    session = Session(files, annotate=annotate)
    session.open("/")
    return session


def view(session):
    return {node.id: node for node in session.distil().nodes}


def effects(result):
    return {effect.node_id: effect.change for effect in result.side_effects or ()}


@pytest.mark.parametrize("parser", ["native", "html5lib"])
def test_a_form_becomes_a_scope_of_typed_fields(parser):
    nodes = nodes_of(
        """<form><h2>Join</h2><label>Email <input type=email required value=a@b.co></label>
        <label>Plan <select><option value=1>Free<option>Pro<option disabled>Gone</select></label>
        <input type=password aria-label=Password value=hunter2><input type=hidden name=token value=secret>
        <input type=file aria-label=Photo><input aria-label=Code readonly><button disabled>Send</button></form>""",
        parser,
    )
    assert {name: (node.action, node.state) for name, node in nodes.items()} == {
        "join-form": ("submit", {}),
        "join-heading": (None, {}),
        "email-field": ("fill", {"value": "a@b.co", "type": "email"}),
        "plan-select": ("select", {"value": "1", "labels": {"1": "Free"}}),
        "password-field": ("fill", {"value": "********", "type": "password"}),
        "photo-upload": ("upload", {"files": []}),
        "code-field": (None, {"value": "", "readonly": True}),
        "send-button": (None, {"disabled": True}),
    }
    assert nodes["plan-select"].options == ["1", "Pro"]
    assert [name for name, node in nodes.items() if node.required] == ["email-field"]
    assert {node.scope for node in nodes.values()} == {None, "join-form"}


def test_a_form_that_a_browser_would_send_empty_is_still_sent():
    session = opened("<form novalidate action=/sent><input aria-label=Name required><button>Back</button></form>")
    assert view(session)["name-field"].state == {"value": "", "required": True}
    assert session.click("back-button").navigation.status == 200


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<table><tr><td>1<th>Ada<td>@<tr><td>2<th>Bob<td>@</table>", ["Ada", "Bob"]),
        ("<table><tr><td>May<td>Rent<td>@<tr><td>May<td>Gas<td>@</table>", ["Rent", "Gas"]),
        ("<table><tr><th>Who<th>Home<th>Work<tr><td>Ada<td>@<td>@</table>", ["Home", "Work"]),
        ("<ul><li>Milk @<li><a href=/e>Eggs</a> @</ul>", ["Milk", "Eggs"]),
        ("<fieldset><legend>Home</legend>@</fieldset><fieldset><legend>Work</legend>@</fieldset>", ["Home", "Work"]),
        ("<h2>One</h2><p>@</p><h2>Two</h2><p>@</p>", ["One", "Two"]),
        ("<div><p>New<div><h3>Hat</h3></div>@</div><div><p>New<div><h3>Cap</h3></div>@</div>", ["Hat", "Cap"]),
        ("<details open><summary>Size</summary>@</details><details open><summary>Hue</summary>@", ["Size", "Hue"]),
        ("@@", ["#1", "#2"]),
    ],
)
def test_namesakes_are_told_apart(markup, expected):
    found = descs(markup.replace("@", "<button>Edit</button>"))
    assert [desc for desc in found if "Edit" in desc] == [f"Edit ({context})" for context in expected]


def test_links_to_one_place_need_no_telling_apart_and_a_radio_has_its_question():
    assert descs("<h2>A</h2><a href=/x>More</a><h2>B</h2><a href=/x>More</a>", "nav") == ["More", "More"]
    radio = "<fieldset><legend>Smoker?</legend><label><input type=radio>No</label></fieldset>"
    assert descs(radio, "form") == ["No (Smoker?)"]


def test_a_form_without_a_title_is_named_for_its_button_and_long_names_keep_their_ends():
    boxes = "".join(f"<input type=checkbox aria-label='Select this row to act on: {who}'>" for who in ("Ada", "Bob"))
    assert list(nodes_of(f"<form>{boxes}<input aria-label=Find><button>Find</button></form>")) == [
        "find-form",
        "select-this-row-on-ada-checkbox",
        "select-this-row-on-bob-checkbox",
        "find-field",
        "find-button",
    ]


def test_ids_are_readable_and_unique():
    markup = "<button>Go</button><a id=go-button href=/>A</a><a id=go-button href=/>B</a><a id=:r1: href=/>Über uns</a>"
    assert sorted(nodes_of(markup)) == ["b-link", "go-button", "go-button-2", "über-uns-link"]


@pytest.mark.parametrize(
    "hiding",
    [
        "<div hidden>",
        "<div aria-hidden=true>",
        "<p style='display: none'>",
        "<p style=visibility:hidden>",
        "<dialog>",
        "<div inert>",
        "<details>",
        "<template>",
        "<div popover>",
        "<noscript>",
    ],
)
def test_what_is_hidden_is_left_out(hiding):
    assert nodes_of(f"{hiding}<button>Go</button><input><span role=alert>Oops</span>") == {}


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p role=alert>No <button>Close</button></p><p aria-live=polite></p><output>3</output>", ["No", "3"]),
        ("<div class='row errors'><ul class=errorlist><li>Too short</ul><input></div>", ["Too short"]),
        ("<div class='alert alert-success'><i class=alert-icon></i><b class=success>Saved</b> it</div>", ["Saved it"]),
        ("<p class='error hidden'>No</p><p class=terror>No</p><input><p class=invalid-feedback>No</p>", []),
        ("<input class=is-invalid><p class=invalid-feedback>Too long</p>", ["Too long"]),
    ],
)
def test_messages_become_status_nodes(markup, expected):
    assert descs(markup, "status") == expected


def test_what_appears_or_changes_its_text_is_a_side_effect_and_what_hides_leaves():
    session = opened(
        """<h1>Cart</h1><p id=note role=status>Empty</p><p id=oops role=alert hidden>Too many</p>
        <input id=n aria-label=Count aria-errormessage=oops><a id=help href=/>Help</a><button>Add</button>"""
    )
    find = session.document.query_selector

    def add(event):
        find("#note").text_content, find("h1").text_content = "1 item", "Cart (1)"
        find("#oops").hidden, find("#help").hidden = False, True
        find("#n").set_attribute("aria-invalid", "true")

    session.on("button", "click", add)
    assert effects(session.click("add-button")) == {
        "cart-heading": {"text": "Cart (1)"},
        "note": {"text": "1 item"},
        "oops": {"text": "Too many"},
        "n": {"value": "", "invalid": True, "error": "Too many"},
    }
    assert "help" not in view(session)
    assert session.click("help").error.code == "PRECONDITION_UNMET"
    assert effects(session.click("add-button")) == {}


def test_opening_details_shows_what_it_holds_with_its_live_value():
    session = opened("<details><summary>More</summary><input aria-label=Note></details>")
    assert effects(session.click("more-toggle")) == {"note-field": {"value": ""}}
    session.fill("note-field", "hello")
    assert session.click("more-toggle").state_change.after["expanded"] is False
    assert effects(session.click("more-toggle")) == {"note-field": {"value": "hello"}}


def test_a_name_follows_the_field_inside_it():
    session = opened("<label><input type=checkbox id=wait> Wait <input id=n value=5></label>")
    session.fill("n", "9")
    assert view(session)["wait"].desc == "Wait 9"


def test_ids_stay_put_when_rows_come_and_go_and_when_a_list_is_drawn_again():
    session = opened("<main><ul><li>Ada <button>Edit</button><li>Bob <button>Edit</button></ul></main>")
    rows = session.document.query_selector("ul")
    session.on(
        "button", "click", lambda event: setattr(rows, "inner_html", "<li>Cy <button>Edit</button>" + rows.inner_html)
    )
    assert effects(session.click("edit-ada-button")).keys() - {"edit-ada-button"} == {"edit-cy-button"}
    rows.last_element_child.previous_element_sibling.remove()
    assert {name: node.desc for name, node in view(session).items()} == {
        "main": "Main",
        "edit-cy-button": "Edit (Cy)",
        "edit-bob-button": "Edit (Bob)",
    }


def test_a_fork_has_the_same_ids_and_changes_alone():
    session = opened("<button>Go</button>")
    session.document.body.insert_adjacent_html("afterbegin", "<button>Go</button>")
    before, branch = view(session), session.fork()
    assert view(branch) == before
    assert before["go-button"].desc == "Go (#2)"
    branch.document.query_selector("button").remove()
    assert {name: node.desc for name, node in view(branch).items()} == {"go-button": "Go"}
    assert view(session) == before


def test_neither_inferring_nor_acting_writes_into_the_page():
    session = opened("<input aria-label=Name>")
    version = session.document.version
    session.fill("name-field", "Ada")
    session.distil()
    assert session.document.version == version
    assert "data-wci" not in session.document.serialize()


def test_what_the_author_wrote_wins():
    nodes = nodes_of(
        """<button>Go</button><button data-wci-id=go-button data-wci-desc=Mine data-wci-state='{"a":1}'>Stop</button>
        <a href=/ data-wci-id=logo data-wci-role=display>Home</a><input data-wci-priority=5 aria-label=Note>
        <button data-wci-hidden>Secret</button>"""
    )
    assert {name: (node.role, node.desc, node.action, node.state, node.priority) for name, node in nodes.items()} == {
        "go-button-2": ("action", "Go", "click", {}, 2),
        "go-button": ("action", "Mine", "click", {"a": 1}, 3),
        "logo": ("display", "Home", None, {}, 3),
        "note-field": ("form", "Note", "fill", {"value": ""}, 5),
    }


def test_what_the_author_writes_later_wins_too():
    session = opened("<button id=a>A</button><button id=b data-wci-priority=5>B</button>")
    first, second = session.document.query_selector_all("button")
    first.set_attribute("data-wci-desc", "Mine")
    first.text_content = "Other"
    second.after(second.clone_node(deep=True))
    session.document.body.insert_adjacent_html("beforeend", "<p data-wci-id=a>Taken</p>")
    nodes = view(session)
    assert [(node.desc, node.priority) for node in nodes.values()] == [
        ("Mine", 2),
        ("Taken", 3),
        ("B (#1)", 5),
        ("B (#2)", 5),
    ]
    assert nodes["a"].desc == "Taken"


@pytest.mark.parametrize(
    ("markup", "directives", "node_id"),
    [
        ("<main><button data-wci-id=wipe>Wipe</button></main>", "Deny-Scope: wipe", "wipe"),
        (
            "<main><button data-wci-role=action><img alt=X>Wipe</button></main>",
            "Deny-Scope: action-wipe",
            "action-wipe",
        ),
        ("<main id=shop><button data-wci-id=wipe>Wipe</button></main>", "Allow-Scope: shop", "wipe"),
        ("<form><input id=ssn><button data-wci-id=send>Send</button></form>", "Deny-Scope: ssn", "send"),
        ("<form id=f><input id=ssn></form><button form=f data-wci-id=send>Send</button>", "Deny-Scope: ssn", "send"),
        ("<div data-wci-scope=admin><nav><button>Wipe</button></nav></div>", "Deny-Scope: admin", "wipe-button"),
        ("<main><button id=wipe>Wipe</button></main>", "Deny-Scope: wipe", "wipe"),
        ("<main><p id=wipe role=alert>A</p><button id=wipe>Wipe</button></main>", "Deny-Scope: wipe", "wipe-button"),
        ("<main><button>Wipe</button></main>", "Deny-Scope: wipe-button", "wipe-button"),
        ("<main><form id=pay><button>Pay</button></form></main>", "Deny-Scope: pay", "pay-button"),
        ("<button id=1st>Wipe</button>", "Deny-Scope: 1st", "wipe-button"),
        ("<main><form><input type=hidden id=ssn><button>Send</button></form></main>", "Deny-Scope: ssn", "send-button"),
    ],
)
@pytest.mark.parametrize("way", ["in the session", "saved", "saved, and again in the session"])
def test_policy_is_never_weakened(markup, directives, node_id, way):
    session = opened(annotate_html(markup) if "saved" in way else markup, directives, annotate="session" in way)
    assert session.fork().click(node_id).error.code == "SCOPE_DENIED"
    assert session.click(node_id).error.code == "SCOPE_DENIED"


def test_an_authors_node_that_comes_later_is_not_covered_by_an_inferred_landmark():
    session = opened("<main id=shop><button>Buy</button></main>", "Allow-Scope: shop")
    assert session.click("buy-button").success
    session.document.query_selector("main").insert_adjacent_html("beforeend", "<button data-wci-id=wipe>Wipe</button>")
    assert session.click("wipe").error.code == "SCOPE_DENIED"


def test_a_field_without_a_name_does_not_take_the_label_of_its_neighbour():
    markup = "<label><input type=checkbox> Remember me</label><input name=town>"
    assert descs(markup, "form") == ["Remember me", "town"]


@pytest.mark.parametrize("href", ["#", "javascript:go()", " JavaScript:go()"])
def test_a_link_that_leads_nowhere_has_no_href(href):
    assert nodes_of(f"<a href='{href}'>Go</a>")["go-link"].state == {}


def test_markup_in_place_of_a_document_is_refused():
    with pytest.raises(WciError, match="use parse_html"):
        annotate("<button>Go</button>")


@pytest.mark.parametrize("parser", ["native", "html5lib"])
def test_a_page_that_hides_itself_until_its_scripts_run_still_has_nodes(parser):
    document = parse_html("<html hidden role=main><title>T</title><body style=display:none><button>Go", parser=parser)
    assert [each.id for each in annotate(document)] == ["go-button"]


def test_a_page_can_lose_its_body_and_get_another():
    document = parse_html("<main><button>Go</button></main>")
    annotate(document)
    document.body.remove()
    assert annotate(document) == []
    document.document_element.append(document.create_element("body"))
    document.body.inner_html = "<button>Stop</button>"
    assert [each.id for each in annotate(document)] == ["stop-button"]


@pytest.mark.parametrize(
    ("markup", "messages"),
    [
        (
            "<div id=error_explanation><li>Too short</div><div class=field_with_errors><label>Name</label></div>",
            ["Too short"],
        ),
        ("<p id=notice>Saved", ["Saved"]),
        ("<h2 id=notice>Terms</h2><div id=notice onclick=close()>Dismiss</div>", []),
        ("<div class=has-error>Wrong password</div>", ["Wrong password"]),
        ("<div class=has-error><label><b class=text-danger>*</b><input></label></div>", []),
        ("<div class=has-error><input><span class=help-block>Taken</span></div>", ["Taken"]),
        ("<input class=is-invalid><div class=text-danger>Taken</div>", ["Taken"]),
        ("<input><span class=help-block>Any name</span><b class=text-danger>*</b>", []),
    ],
)
def test_the_messages_of_common_frameworks(markup, messages):
    assert descs(markup, "status") == messages


def test_controls_that_only_a_number_tells_apart_get_their_row():
    rows = (f"<tr><td>{name}<td><input type=checkbox name=ids value={key}>" for name, key in (("Ada", 17), ("Bob", 42)))
    assert descs(f"<table>{''.join(rows)}</table>", "form") == ["ids 17 (Ada)", "ids 42 (Bob)"]


def test_an_aria_slider_has_its_value():
    assert nodes_of("<div id=volume role=slider aria-valuenow=3></div>")["volume"].state == {"value": "3"}


def test_an_inferred_requirement_does_not_keep_a_click_from_its_listeners():
    session = opened("<form><input required><button id=cancel></button><button id=save></button></form>")
    assert session.click("save").error.code == "PRECONDITION_UNMET"
    session.on("#cancel", "click", lambda event: event.prevent_default())
    assert session.click("cancel")
    assert session.click("save").error.code == "VALIDATION_FAILED"


def test_the_authors_requirement_holds_whoever_listens():
    session = opened("<form novalidate><input required data-wci-required><button id=save></button></form>")
    session.on("#save", "click", lambda event: None)
    assert session.click("save").error.code == "PRECONDITION_UNMET"


def test_nodes_that_come_and_go_are_not_remembered_without_end(monkeypatch):
    monkeypatch.setattr("wci_sim.limits.REMEMBERED_NODES", 10)
    document, sizes = parse_html("<body>"), []
    tracemalloc.start()
    for number in range(1500):
        document.body.inner_html = f"<button>Item {number}</button>"
        annotate(document)
        if number in (500, 1499):
            gc.collect()
            sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 100_000


def test_a_button_is_not_described_by_the_fieldset_before_it():
    markup = "<a href=/book>Book</a><form><fieldset><legend>Board</legend></fieldset><button>Book</button></form>"
    assert "Board" not in descs(markup)[0]
