"""Shadow trees, slots, and events and forms across them."""

import pytest

from wci_sim import Session, limits, parse_html
from wci_sim.dom import Entry, Event, Observer, Search
from wci_sim.dom.forms.custom import upgrade
from wci_sim.errors import DomError, LimitError
from wci_sim.forks import forked

CARD = """<!doctype html><body><x-card id=card>
<template shadowrootmode={mode}><header id=head><slot name=title id=titles>Untitled</slot></header
><input id=inner><slot id=rest></slot><input id=last></template
><b id=text>Text</b><i id=title slot=title>Title</i><u id=lost slot=nowhere>Lost</u></x-card><input id=outer>"""


def card(mode="open"):
    document = parse_html(CARD.format(mode=mode).replace("\n", ""))
    return document, {each.id: each for each in Search("[id]").flat(document)}


def texts_in(element):
    return [text for part in element.flat_parts() for text in ([part] if isinstance(part, str) else texts_in(part))]


def test_the_flat_tree_puts_children_in_their_slots():
    document, named = card()
    assert list(named) == ["card", "head", "titles", "title", "inner", "rest", "text", "last", "lost", "outer"]
    assert sorted(named.values(), key=lambda each: each.flat_position()) == list(named.values())
    assert texts_in(document.body) == ["Title", "Text"]
    assert [each.id for each in named["title"].flat_ancestors()][:3] == ["titles", "head", "card"]
    assert [name for name, each in named.items() if each.is_left_out] == ["lost"]
    assert (document.query_selector("#inner"), document.get_element_by_id("inner")) == (None, None)
    assert named["card"].shadow_root.get_element_by_id("inner").is_connected
    assert document.query_selector("template") is None


def test_slots_follow_changes_and_tell_of_them_afterwards():
    document, named = card()
    document.signal_slot_changes()
    heard = []
    named["card"].shadow_root.add_event_listener("slotchange", lambda event: heard.append(event.target.id))
    named["title"].slot = ""
    assert (texts_in(document.body), heard) == (["Untitled", "Text", "Title"], [])
    document.signal_slot_changes()
    assert heard == ["titles", "rest"]
    named["titles"].name = "nowhere"
    named["rest"].remove()
    assert (named["lost"].assigned_slot, named["text"].assigned_slot) == (named["titles"], None)


def test_slots_can_be_assigned_by_hand():
    host = parse_html("<div><b>1</b><i>2</i>3</div>").query_selector("div")
    shadow = host.attach_shadow(slot_assignment="manual")
    shadow.inner_html = "<slot></slot><slot></slot>"
    (first, second), (bold, italic) = shadow.children, host.children
    first.assign(italic, bold)
    assert texts_in(host) == ["2", "1"]
    second.assign(italic)
    assert (first.assigned_elements(), second.assigned_elements()) == ([bold], [italic])


@pytest.mark.parametrize(("mode", "seen_inside"), [("open", True), ("closed", False)])
def test_an_event_is_retargeted_as_it_leaves_a_tree(mode, seen_inside):
    document, named = card(mode)
    heard = []
    for target in (named["card"].shadow, named["card"], document):
        target.add_event_listener("ping", lambda e: heard.append((e.target.id, named["inner"] in e.composed_path())))
    named["inner"].dispatch_event(Event("ping", bubbles=True, composed=True))
    assert heard == [("inner", True), ("card", seen_inside), ("card", seen_inside)]
    heard.clear()
    named["inner"].dispatch_event(Event("ping", bubbles=True))
    named["inner"].dispatch_event(Event("ping", composed=True))
    named["text"].dispatch_event(Event("ping", bubbles=True))
    assert [name for name, _ in heard] == ["inner", "card", "text", "text", "text"]


def test_the_focus_moving_within_a_host_is_not_heard_outside():
    document, named = card()
    heard = []
    document.add_event_listener(
        "focusin", lambda e: heard.append((e.target.id, e.related_target and e.related_target.id))
    )
    named["inner"].focus()
    named["last"].focus()
    assert (document.active_element, named["card"].shadow.active_element) == (named["card"], named["last"])
    named["outer"].focus()
    assert heard == [("card", None), ("outer", "card")]
    named["inner"].focus()
    named["card"].remove()
    assert document.focused_element is None


def test_a_host_can_delegate_the_focus():
    host = parse_html(
        "<p><template shadowrootmode=open shadowrootdelegatesfocus><input><input autofocus>"
    ).body.children[0]
    host.focus()
    assert host.owner_document.focused_element is host.shadow.children[1]


def test_ids_labels_and_forms_stay_within_their_tree():
    inner = "<label for=a>A</label><input id=a type=checkbox name=inner><input form=f name=stray>"
    document = parse_html(
        f"<form id=f><input id=a name=outer><p><template shadowrootmode=open>{inner}</template></form>"
    )
    label, box, _ = document.query_selector("p").shadow.children
    label.click()
    assert box.checked
    assert [entry.name for entry in document.forms[0].entry_list()] == ["outer"]


def test_a_custom_element_can_take_part_in_a_form():
    document = parse_html("<form><label>Stars <x-stars name=stars></x-stars></label></form>")
    form, stars = document.forms[0], document.query_selector("x-stars")
    assert (form.elements, stars.has_state("defined")) == ([], False)
    upgrade(stars, is_form_associated=True)
    stars.set_validity(["value_missing"], "Pick some.")
    assert (form.check_validity(), stars.labels) == (False, [document.query_selector("label")])
    stars.set_validity([])
    stars.set_form_value("4")
    assert forked(document).forms[0].entry_list() == [Entry("stars", "4")]
    stars.remove()
    assert form.elements == []


def test_observers_hear_of_each_element_that_comes_and_goes():
    class Log(Observer):
        def connected(self, element):
            heard.append(element.id)

        def disconnected(self, element):
            heard.append(f"-{element.id}")

    (document, named), heard = card("closed"), []
    document.observe(Log())
    named["head"].remove()
    document.body.append(named["card"])
    moved = ["card", "inner", "rest", "last", "text", "title", "lost"]
    assert heard == ["-head", "-titles", *(f"-{name}" for name in moved), *moved]


def test_only_a_clonable_tree_is_cloned_and_none_goes_inside_itself():
    markup = "<p><template shadowrootmode=open shadowrootclonable>in</template></p><p><template shadowrootmode=open>"
    clonable, other = parse_html(markup).query_selector_all("p")
    assert (clonable.clone_node().shadow.inner_html, other.clone_node(True).shadow) == ("in", None)
    with pytest.raises(DomError, match="inside itself"):
        other.shadow.append(other)
    with pytest.raises(DomError, match="already has"):
        other.attach_shadow("closed")


def test_nodes_and_policy_reach_across_trees_and_forks():
    inner = "<div data-wci-scope=admin><slot></slot></div><input data-wci-id=name data-wci-role=form>"
    page = (
        f"<x-panel><template shadowrootmode=closed>{inner}</template><button data-wci-id=wipe>Wipe</button></x-panel>"
    )
    session = Session({"/": page, "/wci.txt": "Deny-Scope: admin"})
    session.open()
    assert [node.id for node in session.distil().nodes] == ["wipe", "name"]
    assert session.click("wipe").error.code == "SCOPE_DENIED"
    fork = session.fork()
    assert fork.fill("name", "Ada")
    assert [each.distil().nodes[1].state for each in (session, fork)] == [{}, {"value": "Ada"}]
    fork.document.query_selector("x-panel").shadow.prepend(fork.document.create_element("slot"))
    assert fork.click("wipe")


def test_shadow_trees_cannot_nest_past_the_limit():
    with pytest.raises(LimitError, match="shadow trees"):
        parse_html("<div><template shadowrootmode=open>" * 1000)
    document = parse_html("")
    inner = document.create_element("div")
    for _ in range(limits.SHADOW_DEPTH):
        outer = document.create_element("div")
        outer.attach_shadow().append(inner)
        inner = outer
    with pytest.raises(LimitError, match="shadow trees"):
        document.body.attach_shadow().append(inner)
