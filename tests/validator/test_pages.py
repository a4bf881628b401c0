import re

import pytest

from wci_sim import Session, WciError, parse_html
from wci_sim.validator import validate_document
from wci_sim.validator.findings import RULES


def node(tag="button", inside="", **changes):
    """A faultless node, but for the attributes given. None removes one."""
    attributes = {"id": "n", "role": "form", "desc": "A long enough description", **changes}
    written = " ".join(f"data-wci-{name}='{value}'" for name, value in attributes.items() if value is not None)
    return f"<{tag} {written}>{inside}</{tag.split()[0]}>"


def found(html, **options):
    return [(each.level, each.rule) for each in validate_document(parse_html(html), **options).findings]


FAULTS = [
    (node() + node(), "duplicate-id"),
    (node() + node("a id=n", id=None), "duplicate-id"),
    (node(id=None), "missing-id"),
    (node() + "<button data-wci-action=click>", "missing-id"),
    (node(id=None, role="landmark"), "landmark-without-id"),
    (node(role="Action"), "invalid-role"),
    (node(action="press"), "invalid-action"),
    (node("div", action="fill"), "action-element-mismatch"),
    (node("input type=checkbox", action="fill"), "action-element-mismatch"),
    (node("div", action="focus"), "action-element-mismatch"),
    (node("input type=hidden", action="focus"), "action-element-mismatch"),
    (node(action="submit"), "action-element-mismatch"),
    (node(state="{a: 1}"), "malformed-state"),
    (node(state="[]"), "malformed-state"),
    (node(state='{"a":' * 70 + "1" + "}" * 70), "malformed-state"),
    (node("input type=PASSWORD", state='{"value": "hunter2"}'), "password-in-state"),
    (node("input type=password", state='{"value": 1234}'), "password-in-state"),
    (node("form", state='{"user": {"newPassword": "hunter2"}}'), "password-in-state"),
    (node(priority="high"), "invalid-priority"),
    (node(priority="2.5"), "invalid-priority"),
    (node("input value=a", state='{"value": "b"}'), "state-contradicts-control"),
    (node("input type=password", state='{"value": "********"}'), "state-contradicts-control"),
    (node("input type=checkbox checked", state='{"checked": false}'), "state-contradicts-control"),
    (node("select", "<option>a<option selected>b", state='{"value": "a"}'), "state-contradicts-control"),
    ("<fieldset disabled>" + node(state='{"disabled": false}'), "state-contradicts-control"),
    (node(scope="nowhere"), "unknown-scope"),
    (node(desc=None), "missing-desc"),
    (node(desc="  "), "missing-desc"),
    (node(desc="Nine char"), "weak-desc"),
    (node(role=None, action="click"), "action-without-role"),
    (node(descr="x"), "unknown-attribute"),
    (node() + "<p data-wci-idd=x>", "unknown-attribute"),
    (node("select", options='["a", "b"'), "malformed-options"),
    (node("select", options="a|b"), "malformed-options"),
    ("<p>Plain<template>" + node(), "empty-document"),
    (node(role="action", required=""), "required-without-form-role"),
    (node("input", options="a, b"), "options-without-choice-element"),
    (node(precondition="Signed in"), "precondition-without-action"),
]


@pytest.mark.parametrize(("html", "rule"), FAULTS)
def test_a_fault_gives_its_rule_and_no_other(html, rule):
    [finding] = validate_document(parse_html(html)).findings
    assert (finding.level, finding.rule, finding.line) == (RULES[rule], rule, 1)
    assert finding.hint.endswith(".")


def test_every_markup_rule_has_a_case():
    assert {rule for _, rule in FAULTS} == {rule for rule in RULES if not re.match("txt|json|md|policy", rule)}


@pytest.mark.parametrize(
    "html",
    [
        node("button id=own", id=None),
        node(desc="Ten chars!", priority="1", hidden="", emit="x"),
        "<dialog>" + node(action="focus"),
        node("button hidden disabled", action="focus"),
        node("div tabindex=-1", action="focus"),
        "<form id=f></form>" + node("button form=f", action="submit"),
        node("div", id="cart", role="landmark") + "<div data-wci-scope=cart>" + node(scope="cart"),
        node() + "<input data-wci-required>",
        node(role="action", required="false"),
        node("input type=number value=2.50", state='{"value": 2.5}'),
        node("input", state='{"value": null, "other": 1}'),
        node("input type=checkbox value=yes", state='{"value": "no", "checked": "false"}'),
        node("select multiple", "<option selected>1<option selected>2", state='{"value": [2, 1]}'),
        node("input type=password value=x", state='{"value": "••••", "showPassword": "no", "password": true}'),
        node("button aria-disabled=true", state='{"disabled": true}'),
        node("div", state='{"value": "shown"}'),
        node("input list=sizes", options="s, m"),
        node("div role=listbox", options="[]"),
    ],
)
def test_sound_markup_has_no_finding(html):
    assert found(html) == []


@pytest.mark.parametrize("priority", ["0", "6", "-1", "9" * 5000])
def test_a_priority_out_of_range_is_only_a_warning(priority):
    assert found(node(priority=priority)) == [("warning", "invalid-priority")]


def test_findings_have_their_lines_and_nodes_and_suggest_the_right_spelling():
    html = f"{node('div', id='cart', role='landmark')}\n\n{node(scope='carts')}\n{node(action='clik', priorty='1')}"
    findings = validate_document(parse_html(html), name="page.html").findings
    assert [(each.file, each.line, each.node_id) for each in findings] == [("page.html", n, "n") for n in (3, 4, 4, 4)]
    assert "<button> at line 3" in findings[1].message
    assert re.findall(r"Did you mean '(\w+)'", "".join(each.hint for each in findings)) == ["cart", "click", "priority"]


@pytest.mark.parametrize("state", ['{"value": "hunter2"}', '{"value": "hunter2"', '{"value": ["hunter2"]}'])
@pytest.mark.parametrize("tag", ["input type=password", "input type=hidden value=hunter2x"])
def test_no_finding_quotes_a_secret(tag, state):
    report = validate_document(parse_html(node(tag, state=state), url="http://site.test/?pw=hunter2"))
    assert report.findings
    assert "hunter2" not in repr(report)


def test_strictness_ignored_rules_and_allowed_attributes():
    document = parse_html(node(desc="Short", mine="1", yours="2", precondition="x"))
    assert validate_document(document)
    assert not validate_document(document, strict=True)
    report = validate_document(document, strict=True, ignore="weak-desc", allow_attributes=["data-wci-mine", "yours"])
    assert (report.valid, report.counts) == (True, {"error": 0, "warning": 0, "info": 1})
    with pytest.raises(WciError, match="Did you mean 'weak-desc'"):
        validate_document(document, ignore=["week-desc"])


def test_an_open_page_is_checked_as_it_is_now_with_its_sites_files():
    session = Session({"/": node("input", state='{"value": ""}'), "/wci.txt": "Site-Name: A\nSitemap: x"})
    session.open()
    assert session.fill("n", "typed")
    session.document.body.insert_adjacent_html("beforeend", node(id="new", role="button"))
    report = validate_document(session.document, session.context, ignore=["txt-missing-recommended"])
    assert [(each.file, each.line, each.rule) for each in report.findings] == [
        ("http://site.test/", None, "invalid-role"),
        ("http://site.test/wci.txt", 2, "txt-unknown-directive"),
    ]


def test_what_the_annotator_inferred_is_not_the_authors_fault():
    session = Session({"/": "<main><button>Go</button><button id=ok>OK</button>" + node(role="x")}, annotate=True)
    session.open()
    assert [each.rule for each in validate_document(session.document).findings] == ["invalid-role"]
