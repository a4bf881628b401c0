import itertools
import logging
import wsgiref.validate
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz.apps import LOGIN, make_shop
from tests.fuzz.other_apps import make_bank, make_hotel, make_tracker
from wci_sim import Session, WciBridge
from wci_sim.errors import UsageError
from wci_sim.fuzz import assert_no_faults, fuzz, runner, session_machine

SHOP = Path(__file__).parents[2] / "corpora" / "shop"


def only_finding(make_app, fault, *, annotate=False, **options):
    """Of a default run, which gets a Ctrl-C after the example that shows the fault."""
    kinds = []

    def stop_once_found(stage, done, total):
        if kinds and stage == "Exploring":
            raise KeyboardInterrupt

    options |= {"found": lambda kind, message: kinds.append(kind), "progress": stop_once_found}
    options["source"] = [make_app.__code__.co_filename]  # Or the answers in this file would be hints.
    with patch("wci_sim.fuzz.run.monotonic", lambda: 0):  # After Ctrl-C, shrinking has only a few seconds.
        (finding,) = fuzz(lambda: Session(make_app(fault), annotate=annotate), **options).findings
    passwords = {"password": LOGIN[2]["value"]}
    with Session(make_app(fault), annotate=annotate) as session, pytest.raises(AssertionError):
        assert_no_faults(session, finding.steps, passwords=passwords)
    with Session(make_app(), annotate=annotate) as session:
        assert_no_faults(session, finding.steps, passwords=passwords)
    return finding


def values_in(finding):
    return {step["nodeId"]: step["value"] for step in finding.steps if "value" in step}


def clicks_in(finding):
    return [step["nodeId"] for step in finding.steps if step.get("action") == "click"]


def test_a_boundary():
    finding = only_finding(make_shop, "boundary")
    assert "IndexError: list index out of range (tests/fuzz/apps.py:" in finding.message
    assert (len(finding.steps), values_in(finding)) == (3, {"qty": "25"})


def test_text_in_another_script():
    ((name, text),) = values_in(only_finding(make_shop, "text")).items()
    assert (name, len(text), text.isascii()) == ("name", 1, False)


def test_a_combination():
    values = values_in(only_finding(make_shop, "combination"))
    assert (values["country"], values["express"], "gift" in values) == ("no", True, False)


def test_a_sequence():
    assert clicks_in(only_finding(make_shop, "sequence")) == ["add", "coupon", "add", "remove", "coupon"]


def test_a_fault_behind_a_login():
    finding = only_finding(make_shop, "login", setup=LOGIN)
    assert values_in(finding) == {"user": "keeper", "password": "{{password:password}}", "per-box": "0"}


def test_a_broken_link():
    assert only_finding(make_shop, "link").steps == [{"open": "/"}, {"nodeId": "product-5", "action": "navigate"}]


def test_a_fault_at_the_end_of_a_wizard_in_plain_html():
    finding = only_finding(make_hotel, "boundary", annotate=True)
    assert "6" in values_in(finding).values()
    assert len(clicks_in(finding)) == 5


def test_a_sequence_in_an_asgi_app():
    clicks = clicks_in(only_finding(make_tracker, "sequence", annotate=True))
    presses = [each.removesuffix("-button") for each in clicks if each.endswith("-button")]
    assert presses == ["create", "start", "close", "reopen", "close"]


def test_a_code_that_the_page_mentions_after_registering():
    finding = only_finding(make_bank, "code", annotate=True)
    assert (finding.kind, "WELCOME25" in values_in(finding).values()) == ("server-error", True)


@pytest.mark.parametrize("make_app", [make_shop, make_hotel, make_tracker, make_bank])
def test_nothing_is_found_in_a_sound_app(make_app):
    assert fuzz(lambda: Session(make_app(), annotate=make_app is not make_shop), examples=18).findings == []


def test_coverage_of_the_demo_shop():
    report = fuzz(partial(Session, SHOP), examples=30)
    assert report
    assert "/thanks.html" in report.coverage.pages
    assert report.coverage.missed_nodes["apply-discount"] == "SCOPE_DENIED"
    assert "pay" in report.coverage.nodes


def test_a_seed_decides_the_report_and_logging_is_left_as_it_was():
    handlers = list(logging.getLogger().handlers)
    first, again, other = (fuzz(lambda: Session(make_shop("text")), examples=4, seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert first.coverage != other.coverage
    assert logging.getLogger().handlers == handlers


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("<p data-wci-id=a></p><p data-wci-id=a>", "duplicate-id"),
        ("<p data-wci-id=a data-wci-state='[1]'>", "malformed-state"),
        ("<p data-wci-id=a data-wci-action=fill>", "unusable-verb"),
        ("<p data-wci-id=a data-wci-action=type>", "unusable-verb"),
        ("<meta http-equiv=refresh content=0>", "request-failed"),
    ],
)
def test_faults_of_a_page(body, kind):
    pages = {"/": "<a data-wci-id=next href=/next>Next</a>", "/next": body}
    report = fuzz(partial(Session, pages), examples=1, steps=3)
    (finding,) = report.findings
    assert not report
    assert (finding.kind, finding.steps) == (kind, [{"open": "/"}, {"nodeId": "next", "action": "click"}])


@pytest.mark.parametrize(
    ("victim", "state", "kind"), [("#admin", '{"on": true}', "denied-scope-changed"), ("#free", "{", "malformed-state")]
)
def test_faults_that_a_listener_brings(victim, state, kind):
    page = "<button data-wci-id=go>Go</button><p id=admin data-wci-role=status><p id=free data-wci-role=status>"

    def make_session():
        session = Session({"/": page, "/wci.txt": "Deny-Scope: Admin"})
        session.on(
            "button", "click", lambda _: session.document.query_selector(victim).set_attribute("data-wci-state", state)
        )
        return session

    assert [each.kind for each in fuzz(make_session, examples=1).findings] == [kind]


def test_an_invariant_is_shrunk_to_its_threshold():
    def is_small(session):
        return float(session.document.query_selector("input").value or 0) < 700

    page = {"/": "<input data-wci-id=n type=number min=0 max=5000>"}
    (finding,) = fuzz(partial(Session, page), examples=3, invariants=[is_small]).findings
    assert (finding.message, values_in(finding)) == ("is_small does not hold", {"n": "700"})
    names = {"make_session": partial(Session, page), "assert_no_faults": assert_no_faults, "is_small": is_small}
    exec(finding.to_pytest(), names)
    with pytest.raises(AssertionError, match="is_small does not hold"):
        names["test_invariant"]()


def test_a_fault_that_does_not_repeat_says_so():
    answers = iter([False])
    report = fuzz(partial(Session, SHOP), examples=1, invariants=[lambda session: next(answers, True)])
    assert "did not happen again" in str(report)


def test_a_refused_set_up_step_is_an_error():
    with pytest.raises(UsageError, match="steps:2: this set-up step was refused"):
        fuzz(lambda: Session(make_shop()), setup=[LOGIN[0], {"nodeId": "usr", "action": "clear"}])


def test_the_default_effort_is_less_on_large_pages(monkeypatch):
    monkeypatch.setattr(runner, "NODES_BY_DEFAULT", 100)
    report = fuzz(partial(Session, SHOP))
    assert (report.example_count, "pages are large" in report.notes[0]) == (1, True)
    assert fuzz(partial(Session, SHOP), examples=2).example_count == 2


@pytest.mark.parametrize(
    "site",
    [
        {"/": "<div id=root></div>"},
        {"/": "<button data-wci-id=go data-wci-scope=admin>Go</button>", "/wci.txt": "Deny-Scope: admin"},
        {"/": "<a data-wci-id=away href=https://elsewhere.test/>Away</a>"},
    ],
)
def test_a_run_that_could_take_no_action_is_no_pass(site):
    report = fuzz(partial(Session, site), examples=2)
    assert (bool(report), report.findings) == (False, [])
    assert str(report).startswith("No verdict")


def test_a_machine_that_can_take_no_action_fails():
    with pytest.raises(UsageError, match="offers no action"):
        session_machine(partial(Session, {"/": "<button>Go</button>"})).TestCase().runTest()


def test_a_run_that_lost_its_set_up_is_no_pass():
    pages = iter(["<button data-wci-id=go>Go</button>", "<p>Closed"])
    report = fuzz(lambda: Session({"/": next(pages)}), setup=[{"nodeId": "go", "action": "click"}])
    assert (bool(report), report.example_count, "stopped early" in report.obstacles[0]) == (False, 1, True)


def test_an_exception_of_wci_sim_is_not_the_sites_fault(monkeypatch):
    monkeypatch.setattr(WciBridge, "dispatch", None)
    report = fuzz(partial(Session, {"/": "<button data-wci-id=go>Go</button>"}), examples=1)
    assert (bool(report), report.findings) == (False, [])
    assert report.obstacles[0].startswith("wci_sim itself raised TypeError")
    assert '"nodeId": "go"' in report.obstacles[0]


def test_an_exception_of_an_installed_app_is_the_sites_fault():
    report = fuzz(partial(Session, wsgiref.validate.validator(None)), examples=1)
    assert [finding.kind for finding in report.findings] == ["exception"]


def test_faults_that_are_too_many_to_shrink_are_all_reported(monkeypatch):
    monkeypatch.setattr(runner, "SHRUNK_FAULTS", 1)
    page = "".join(f"<a data-wci-id={name} href=/{name}>Gone</a>" for name in "abc")
    assert len(fuzz(partial(Session, {"/": page}), examples=3).findings) == 3


@settings(max_examples=2, deadline=None, database=None, derandomize=True)
@given(st.integers(0, 9))
def test_a_hypothesis_test_can_fuzz(seed):
    page = "<form><input name=a pattern='[a-z]{3}'><button>Go</button></form>"
    assert fuzz(partial(Session, {"/": page}, annotate=True), examples=1, seed=seed)


def as_a_person(page, **pages):
    site = {"/": page, **{f"/{name}": text for name, text in pages.items()}}
    return partial(Session, site, annotate=True)


@pytest.mark.parametrize(
    ("markup", "event", "is_faulty", "last_step"),
    [
        ("<button>Go</button>", "keydown", lambda event: event.key == "Escape", ("press", "Escape")),
        ("<input>", "keydown", lambda event: event.key == "Enter" and len(event.target.value) > 99, ("press", "Enter")),
        ("<div contenteditable></div>", "input", lambda event: "<" in event.target.text_content, ("fill", "<")),
        ("<p role=switch aria-checked=false>On</p>", "click", lambda event: True, ("check", True)),
    ],
)
def test_faults_that_only_a_person_can_bring_about(markup, event, is_faulty, last_step):
    def make_session():
        session = as_a_person(markup.replace(">", " data-wci-id=it>", 1))()
        session.on("[data-wci-id=it]", event, lambda event: 1 / (not is_faulty(event)))
        return session

    (finding,) = fuzz(make_session, examples=10).findings
    assert (finding.steps[-1]["action"], finding.steps[-1].get("value")) == last_step


def test_a_link_in_a_shadow_tree():
    page = "<div><template shadowrootmode=closed><a data-wci-id=old href=/gone>Old</a></template></div>"
    assert [each.kind for each in fuzz(as_a_person(page), examples=1).findings] == ["broken-link"]


def test_links_that_nobody_can_see_are_not_followed():
    page = """<style>.old { display: none }</style><a href=/>Home</a><a class=old href=/gone>Old</a>
        <div inert><a data-wci-id=own href=/gone>Blocked</a></div><a data-wci-id=too class=old href=/gone>Old</a>"""
    report = fuzz(as_a_person(page), examples=3)
    assert (bool(report), report.coverage.missed_pages, report.coverage.missed_nodes) == (True, [], {})


def test_a_link_in_a_menu_that_hovering_opens():
    page = """<style>li:not(:hover) > ul { display: none }</style><a href=/>Home</a>
        <li><a href=/more>More</a><ul><li><a href=/gone>Old</a></ul></li>"""
    (finding,) = fuzz(as_a_person(page, more="<a href=/>Home</a>"), examples=5).findings
    assert [step.get("action") for step in finding.steps] == [None, "hover", "click"]


def test_frames_are_fuzzed_and_a_missing_one_is_a_refused_request():
    frame = "<a href=/gone>Old</a><form action=/done><input name=n type=number max=5><button>Go</button></form>"
    pages = {"next": "<iframe name=box src=/frame></iframe><iframe src=/lost></iframe>", "frame": frame, "done": ""}
    report = fuzz(as_a_person("<a href=/next>Next</a>", **pages), examples=4)
    finding, missing = sorted(report.findings, key=lambda each: each.kind)
    assert (missing.kind, "/lost" in missing.message) == ("request-refused", True)
    assert finding.message.startswith('"box/old-link" leads to GET http://site.test/gone')
    assert "box/go-button" in report.coverage.nodes


def test_seconds_end_a_run(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr("wci_sim.fuzz.run.monotonic", lambda: next(ticks))
    assert fuzz(partial(Session, SHOP), seconds=3, steps=3).example_count == 3
