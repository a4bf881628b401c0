"""Ids are found when they are asked for, and are those that the nodes would have got at once."""

import pickle

import msgspec
import pytest

from wci_sim import Session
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
    assert session.click("go")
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
    result, expected = session.click("go"), [SideEffect("remove-cy-button", {})]
    assert result.side_effects == expected
    assert msgspec.json.decode(msgspec.json.encode(result))["sideEffects"] == [expected[0].to_dict()]
    assert pickle.loads(pickle.dumps(result)).side_effects == expected
    assert session.click("remove-cy-button")


def test_a_side_effect_that_is_read_after_its_page_was_left_has_no_context():
    session = opened(f"<ul>{ROW('Ada')}</ul>", add_row, outlines=True)
    result = session.click("go")
    session.open("/next")
    assert [effect.node_id for effect in result.side_effects] == ["remove-button"]


def test_a_handle_follows_its_row_when_the_list_is_drawn_again():
    session = opened(
        f"<ul>{ROW('Ada')}{ROW('Bob')}</ul>",
        lambda find: setattr(find("ul"), "inner_html", ROW("Bob") + ROW("Cy")),
        outlines=True,
    )
    assert [effect.node_id for effect in session.click("go").side_effects] == ["remove-cy-button"]
    assert session.distil_outline().endswith("- Bob [Remove](@3 click)\n- Cy [Remove](@4 click)")
    assert session.click("@2").error.code == "NODE_NOT_FOUND"


def test_a_handle_of_what_has_been_hidden_says_so():
    session = opened("<p><button>Undo</button>", lambda find: setattr(find("p"), "hidden", True), outlines=True)
    assert session.click("go")
    refused = session.click("@2")
    assert (refused.node_id, refused.error.code) == ("undo-button", "PRECONDITION_UNMET")
