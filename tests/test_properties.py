"""What holds for every page and every sequence of actions."""

import json
from itertools import zip_longest

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.strategies import IDS, REQUESTS, SCOPES, change, pages, snapshot
from wci_sim import Session, WciBridge, WciDistiller, parse_html, read_wci_node_spec
from wci_sim.distiller import FORMATS, estimate_tokens
from wci_sim.dom import Control, InputElement
from wci_sim.spec.annotations import read_state
from wci_sim.spec.index import AuthoredNodes, NodeIndex
from wci_sim.spec.roster import Roster
from wci_sim.spec.scopes import Scopes
from wci_sim.spec.wire import ROLES

EVENTS = ["click", "input", "change", "submit", "reset", "invalid", "focus", "blur", "wci:state-change"]
NO_DATA = "button, fieldset, [type=submit], [type=reset], [type=button], [type=image]"
KEYS = st.sampled_from(["Enter", "Space", "Tab", "Shift+Tab", "ArrowDown", "Backspace", "a"])
KEY_REQUESTS = st.lists(
    st.fixed_dictionaries({"nodeId": st.sampled_from(IDS), "action": st.just("press"), "value": KEYS}), min_size=3
)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "scope": st.sampled_from(SCOPES),
        "max_nodes": st.integers(0, 8),
        "roles": st.lists(st.sampled_from(ROLES)),
        "max_priority": st.integers(1, 5),
        "include_hidden": st.booleans(),
        "include_state": st.booleans(),
    },
)


def visit(page, **options):
    """A session whose forms and links are answered with 204, so that the page stays."""

    def app(environ, start_response):
        if environ["PATH_INFO"] == "/page" and "HTTP_REFERER" not in environ:
            start_response("200 OK", [("Content-Type", "text/html; charset=utf-8")])
            return [page.encode()]
        start_response("204 No Content" if "HTTP_REFERER" in environ else "404 Not Found", [])
        return []

    session = Session(app, **options)
    session.open("/page")
    return session


def views(document, **options):
    return [WciDistiller(**options).render(document, name) for name in FORMATS]


def play(session, requests):
    results = [session.dispatch(request).to_dict() for request in requests]
    return json.dumps(results), session.requests, views(session.document), snapshot(session.document)


@given(pages(), REQUESTS)
def test_a_refusal_changes_nothing_and_fires_nothing(page, requests):
    session, events = visit(page), []
    for kind in EVENTS:
        session.document.add_event_listener(kind, lambda event: events.append(event.type), capture=True)
    for request in requests:
        events.clear()
        before, sent = snapshot(session.document), len(session.requests)
        if not session.dispatch(request):
            assert len(session.requests) == sent
            # Constraint validation is not a refusal: it runs as in a browser.
            if "invalid" not in events:
                assert (snapshot(session.document), events) == (before, [])


def true_state(control):
    if isinstance(control, InputElement) and control.type in ("checkbox", "radio"):
        return {"checked": control.checked}
    if control.type == "file":
        return {"files": [file.name for file in control.files]}
    if control.type == "select-multiple":
        return {"value": [option.value for option in control.selected_options]}
    return {"value": "********" if control.type == "password" and control.value else control.value}


@given(pages(), REQUESTS)
def test_state_equals_the_live_dom_and_every_change_is_reported(page, requests):
    session = visit(page)
    elements = session.document.query_selector_all("[data-wci-id]")
    controls = [each for each in elements if isinstance(each, Control) and each.local_name != "fieldset"]
    initial = {control: true_state(control) for control in controls}
    for request in requests:
        before = {each.id: read_wci_node_spec(each).state for each in elements}
        result = session.dispatch(request)
        after = {each.id: read_wci_node_spec(each).state for each in elements}
        for control in controls:
            live, state = true_state(control), after[control.id]
            if live != initial[control] or live.keys() <= state.keys():
                assert live.items() <= state.items()
        for element in elements:
            assert not after[element.id].get("focused") or element is session.document.focused_element
        if result:
            target = request["nodeId"]
            assert (result.state_change.before, result.state_change.after) == (before[target], after[target])
            others = {name: state for name, state in after.items() if name != target and state != before[name]}
            assert {effect.node_id: effect.change for effect in result.side_effects} == others


@given(pages(), REQUESTS)
def test_the_same_steps_give_the_same_bytes_with_either_parser(page, requests):
    first = play(visit(page), requests)
    assert play(visit(page), requests) == first
    assert play(visit(page, parser="html5lib"), requests) == first


@given(pages(), REQUESTS, OPTIONS, st.data())
def test_cached_views_equal_fresh_ones(page, requests, options, data):
    document = parse_html(page)
    bridge = WciBridge(document)
    for request in requests:
        views(document, **options)
        bridge.dispatch(request) if data.draw(st.booleans()) else change(document, data)
        fresh = parse_html(document.serialize())
        for name in IDS:
            assert document.get_element_by_id(name) is next((e for e in document.descendants() if e.id == name), None)
        # A generated id stays with its node, which markup cannot carry.
        if fresh.query_selector("[data-wci-role]:not([data-wci-id], [id])"):
            return
        assert views(document, **options) == views(fresh, **options)


@given(pages(), st.data())
def test_what_a_listener_does_to_the_tree_is_followed_and_reported(page, data):
    document = parse_html(f"{page}<a data-wci-id=trigger></a>")
    bridge, index = WciBridge(document), NodeIndex.of(document)
    document.on("a", "click", lambda _: [change(document, data) for _ in range(2)])

    def states():
        fresh = Roster(document)
        nodes = {name: document.element_for(handle) for name, handle in fresh.targets.items()}
        return nodes, {name: read_state(node.attr) for name, node in nodes.items()}

    for _ in range(4):
        before, result, (nodes, after) = states()[1], bridge.click("trigger"), states()
        if not result or document.query_selector("[data-wci-role]:not([data-wci-id], [id])"):
            return
        assert {name: index.find(name) for name in {*before, *after}} == dict.fromkeys(before) | nodes
        changed = {name for name in after if after[name] != before.get(name) and nodes[name].local_name != "a"}
        assert changed <= {effect.node_id for effect in result.side_effects}
        scopes = Scopes(AuthoredNodes(document))
        assert [index.scopes.chain(node) for node in nodes.values()] == list(map(scopes.chain, nodes.values()))


@given(pages(), REQUESTS, REQUESTS, st.sampled_from(["native", "html5lib"]), st.data())
def test_a_fork_goes_on_as_the_original_would_and_leaves_it_alone(page, earlier, later, parser, data):
    original = visit(page, parser=parser)
    for request in earlier:
        original.dispatch(request) if data.draw(st.booleans()) else change(original.document, data)
        original.distil_json()
    before = snapshot(original.document), views(original.document)
    in_fork = play(original.fork().fork(), later)
    assert (snapshot(original.document), views(original.document)) == before
    assert play(original, later) == in_fork


@settings(max_examples=60)
@given(pages(), st.integers(0, 500), st.sampled_from(list(FORMATS)), st.sampled_from([estimate_tokens, len]))
def test_a_budget_keeps_the_longest_prefix_that_fits(page, budget, format_name, counter):
    document = parse_html(page)
    view = WciDistiller(max_tokens=budget, token_counter=counter).render(document, format_name)
    assert view == WciDistiller(max_nodes=view.node_count).render(document, format_name)
    assert counter(view.text) <= budget or view.node_count == 0
    if view.cut_count:
        assert counter(WciDistiller(max_nodes=view.node_count + 1).render(document, format_name).text) > budget


@pytest.mark.parametrize("acts_as", ["bridge", "person"])
@given(pages(), REQUESTS, KEY_REQUESTS, st.sampled_from(SCOPES), st.sampled_from([None, *IDS]))
def test_nothing_in_a_denied_scope_is_changed_or_submitted(acts_as, page, requests, keys, denied, lure):
    session = Session({"/": page, "/wci.txt": f"Deny-Scope: {denied}"}, acts_as=acts_as)
    session.open()
    document, submitted = session.document, []
    in_scope = {node.id for node in session.distil(scope=denied, include_hidden=True).nodes}
    guarded = [each for each in document.query_selector_all("[data-wci-id]") if each.id in in_scope]

    def keep_the_page(event):
        event.prevent_default()
        submitted.extend([event.target, *(each for each in event.target.controls if not each.matches(NO_DATA))])

    def look():
        return [
            (each.attr("data-wci-state"), getattr(each, "checked", None), getattr(each, "live_value", None))
            for each in guarded
        ]

    document.add_event_listener("submit", keep_the_page)
    if acts_as == "person":
        requests = [each for pair in zip_longest(keys, requests) for each in pair if each]
        if (lured := document.get_element_by_id(lure or "")) is not None:
            session.on("input", "keydown", lambda event: lured.focus())
        for form in document.forms:
            session.on("textarea, span", "blur", lambda event, form=form: form.request_submit())
    before = look()
    for request in requests:
        if request["action"] != "navigate":
            session.dispatch(request)
    assert look() == before
    assert set(submitted).isdisjoint(guarded)
