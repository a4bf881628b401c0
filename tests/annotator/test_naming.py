"""Ids are found when they are asked for, and are those that the nodes would have got at once."""

import pickle
import re

import msgspec
import pytest

from wci_sim import Session, read_wci_node_spec
from wci_sim.annotator.namesakes import Namesakes
from wci_sim.spec.results import SideEffect

ROW = "<li><b>{}</b> <button>Remove</button></li>".format


def opened(page, on_go, *, outlines):
    session = Session({"/": f"<button id=go>Go</button>{page}", "/next": "Next"}, annotate=True)
    session.on("#go", "click", lambda event: on_go(event.target.owner_document.query_selector))
    session.open("/")
    session.distil_outline() if outlines else session.distil()
    return session


def add_row(find):
    find("ul").insert_adjacent_html("beforeend", ROW("Cy"))


@pytest.mark.parametrize(
    ("page", "on_go", "expected"),
    [
        (f"<ul>{ROW('Ada')}</ul>", add_row, ["remove-button", "remove-cy-button"]),
        (f"<ul>{ROW('Ada')}{ROW('Bob')}</ul>", lambda find: find("li").remove(), ["remove-bob-button"]),
        ("<p><button>Follow</button>", lambda find: setattr(find("p *"), "text_content", "Stop"), ["follow-button"]),
        ("<p><a href=/a>Old</a>", lambda find: setattr(find("a"), "text_content", "New"), ["old-link"]),
        ("<a href=/a>Home</a> <a href=/a>Home</a>", lambda find: None, ["home-link", "home-link-2"]),
        ("<a href=/a>Top</a> <a href=/b id=top-link>Up</a>", lambda find: None, ["top-link-2", "top-link"]),
    ],
    ids=["gains-a-namesake", "loses-one", "renamed", "renamed-link", "same-address", "anothers-own-id"],
)
@pytest.mark.parametrize("outlines", [True, False])
def test_an_id_is_made_from_how_its_node_first_showed(page, on_go, expected, outlines):
    session = opened(page, on_go, outlines=outlines)
    assert session.click("@1" if outlines else "go")
    assert session.render("outline").ids == ["go", *expected]
    assert sorted(node.id for node in session.distil().nodes) == sorted(["go", *expected])


def test_only_the_namesakes_of_the_node_acted_on_are_told_apart(monkeypatch):
    groups, qualifiers = [], Namesakes.qualifiers
    monkeypatch.setattr(Namesakes, "qualifiers", lambda *given: groups.append(given[2]) or qualifiers(*given))
    rows = "".join(f"<li><b>{name}</b> <button>Edit</button> <button>Remove</button>" for name in ("Ada", "Bob"))
    session = opened(f"<ul>{rows}</ul>", add_row, outlines=True)
    assert session.click("@1")
    assert "Cy" in session.distil_outline()
    assert groups == []
    assert session.click("@4").node_id == "edit-bob-button"
    assert groups == ["edit"]


def test_a_side_effect_finds_its_id_when_it_is_read():
    session = opened(f"<ul>{ROW('Ada')}</ul>", add_row, outlines=True)
    result, expected = session.click("@1"), [SideEffect("remove-cy-button", {})]
    assert result.side_effects == expected
    assert msgspec.json.decode(msgspec.json.encode(result))["sideEffects"] == [expected[0].to_dict()]
    assert pickle.loads(pickle.dumps(result)).side_effects == expected
    assert session.click("remove-cy-button")


def test_a_side_effect_that_is_read_after_its_page_was_left_names_its_row():
    session = opened(f"<ul>{ROW('Ada')}</ul>", add_row, outlines=True)
    result = session.click("@1")
    session.open("/next")
    assert [effect.node_id for effect in result.side_effects] == ["remove-cy-button"]


@pytest.mark.parametrize("go", ["go", "@1"])
def test_a_side_effect_that_is_read_after_its_row_has_gone_names_no_other_row(go):
    moves = iter([add_row, lambda find: find("li + li").remove()])
    session = opened(f"<ul>{ROW('Ada')}</ul>", lambda find: next(moves)(find), outlines=True)
    first, _ = session.click(go), session.click(go)
    assert [effect.node_id for effect in first.side_effects] == ["remove-cy-button"]


def test_a_program_that_goes_by_ids_may_read_its_results_at_any_time():
    cards = "<div><h2>Tea</h2><button>Buy</button></div><div><h2>Rum</h2><button>Buy</button></div>"
    session = opened("<div></div>", lambda find: setattr(find("div"), "inner_html", cards), outlines=True)
    result = session.click("go")
    session.open("/next")
    assert [effect.node_id for effect in result.side_effects][1::2] == ["buy-tea-button", "buy-rum-button"]


def test_a_node_that_is_drawn_again_with_another_id_is_a_side_effect():
    session = opened(
        f"<ul>{ROW('Ada')}{ROW('Bob')}</ul>", lambda find: setattr(find("ul"), "inner_html", ROW("Bob")), outlines=False
    )
    assert [effect.node_id for effect in session.click("go").side_effects] == ["remove-button"]


def test_what_a_dialog_leaves_behind_is_a_side_effect_though_it_is_drawn_again():
    def close(find):
        find("dialog").close()
        find("ul").inner_html = ROW("Ada")

    page = f"<ul>{ROW('Ada')}</ul><dialog><button id=shut>Close</button></dialog>"
    session = opened(page, lambda find: find("dialog").show_modal(), outlines=False)
    session.on("#shut", "click", lambda event: close(session.document.query_selector))
    session.click("go")
    assert [effect.node_id for effect in session.click("shut").side_effects] == ["go", "remove-button"]


@pytest.mark.parametrize(
    ("row", "count"),
    [
        ("<li>{name} {button}</li>", 1),
        ("<div>{name} {button}</div>", 1),
        ("<table><tr><td>{number}<td>{state}<td>{button}</table>", 2),
        ("<table><tr><td>{state}<td>{number}<td>{button}</table>", 2),
        ("<table><tr><td>{state}<td>{name}<td>{button}</table>", 2),
        ("<div><h3><a href=/{name}>{name}</a></h3><div>{state} {button}</div></div>", 2),
        ("<li><input value={name}> {state} {button}</li>", 2),
    ],
)
@pytest.mark.parametrize("is_same", [True, False])
def test_a_handle_is_not_passed_to_another_row_that_begins_alike(row, count, is_same):
    def rows(*names):
        both = zip(names[:count], ("Open", "Paid"), strict=False)
        button = "<button>Cancel</button>"
        return "".join(row.format(name=name, number=ord(name[0]), state=state, button=button) for name, state in both)

    first = rows("Lamp", "Desk")
    second = first if is_same else rows("Sofa", "Bed")
    session = opened(f"<div>{first}</div>", lambda find: setattr(find("div"), "inner_html", second), outlines=True)
    handle = re.search(r"Cancel[^]]*\]\((@\d+)", session.distil_outline())[1]
    session.click("@1")
    assert session.click(handle).success == is_same


def test_the_row_that_is_acted_in_keeps_its_handles_when_its_figures_change():
    cart = "<li><b>Tea</b> <i>{}</i> <button>More</button><li><b>Rum</b> <i>1</i> <button>More</button>".format
    session, carts = opened(f"<ul>{cart(1)}</ul>", add_row, outlines=True), map(cart, "23")
    session.on("li *", "click", lambda _: setattr(session.document.query_selector("ul"), "inner_html", next(carts)))
    assert session.click("@2")
    assert session.click("@2").node_id == "more-tea-button"


def test_a_handle_follows_its_row_when_the_list_is_drawn_again():
    session = opened(
        f"<ul>{ROW('Ada')}{ROW('Bob')}</ul>",
        lambda find: setattr(find("ul"), "inner_html", ROW("Bob") + ROW("Cy")),
        outlines=True,
    )
    assert [effect.node_id for effect in session.click("@1").side_effects] == ["remove-cy-button"]
    assert session.distil_outline().endswith("- Bob [Remove](@3 click)\n- Cy [Remove](@4 click)")
    assert session.click("@2").error.code == "NODE_NOT_FOUND"


def test_a_handle_of_what_has_been_hidden_says_so():
    session = opened("<p><button>Undo</button>", lambda find: setattr(find("p"), "hidden", True), outlines=True)
    assert session.click("@1")
    refused = session.click("@2")
    assert (refused.node_id, refused.error.code) == ("undo-button", "PRECONDITION_UNMET")


CONFIRMING = (
    "<div role=dialog><h3>Please confirm</h3><div><div><a href=#>Cancel</a></div><div>{}</div></div></div>".format
)
DELETING = "<tr><td>{}<td><a href={}>Delete</a>".format


@pytest.mark.parametrize(
    ("page", "foreign"),
    [
        (f"<table>{DELETING('Oak', '/x')}{DELETING('Elm', '/x class=it')}{DELETING('Fir', '/y')}</table>", "Oak"),
        ("<button>Delete</button>" + CONFIRMING("<button class=it>Delete</button>"), "Cancel"),
        ("<button class=it>Delete</button>" + CONFIRMING("<button>Delete</button>"), "confirm"),
        ("<a href='javascript:void(0)' class='share-page it'><i></i></a>", "void"),
        ("<svg hidden><symbol id=i><title>Back</title></svg><a href=# class='js-nav it'><svg><use href=#i>", "js nav"),
    ],
)
def test_a_description_holds_only_what_is_the_controls_own(page, foreign):
    session = Session({"/": page}, annotate=True)
    session.open("/")
    description = read_wci_node_spec(session.document.query_selector(".it")).desc
    assert description
    assert foreign not in description
