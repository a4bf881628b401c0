import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wci_sim.context import Rate, Rules, parse_manifest

MINIMAL = {
    "wci_version": "1.0",
    "site": {"name": "Shop", "base_url": "https://shop.test", "purpose": "Sells tea"},
    "capabilities": {"wci_supported": True},
}
STEPS = [
    {"scope": "cart", "url_pattern": "/cart", "requires_auth": True},
    {"scope": "pay", "url_pattern": "/pay", "requires_human_confirmation": True},
]
FULL = MINIMAL | {
    "authentication": {"required_for": ["Account"], "method": "session"},
    "task_flows": [{"id": "buy", "description": "Buy tea", "steps": STEPS}],
    "scopes": [
        {"id": "cart", "desc": "Cart", "sensitivity": "medium"},
        {"id": "pay", "desc": "Pay"},
        {"id": "close", "desc": "Close the account", "sensitivity": "Critical"},
        {"id": "post", "desc": "Post", "requires_human_confirmation": True},
    ],
    "denied_scopes": ["admin"],
    "rate_limits": {"actions_per_minute": 30, "distil_requests_per_minute": 0},
    "extra": None,
}


def findings(fields):
    return [(found.rule, found.fatal) for found in parse_manifest(json.dumps(MINIMAL | fields))[1]]


def test_every_restriction_reaches_the_rules():
    manifest, diagnostics = parse_manifest("\ufeff" + json.dumps(FULL))
    assert diagnostics == []
    assert manifest.rules == Rules(
        {"admin"}, {"account", "cart"}, {"pay", "close", "post"}, set(), {Rate(30)}, {Rate(0)}
    )


@pytest.mark.parametrize(
    ("fields", "rule", "fatal"),
    [
        ({"site": None}, "json-missing-field", False),
        ({"wci_version": 1.0}, "json-invalid-type", False),
        ({"scopes": [{"desc": "No id"}]}, "json-missing-field", False),
        ({"scopes": [{"desc": "No id", "sensitivity": "high"}]}, "json-missing-field", True),
        ({"scopes": [{"id": "a", "desc": "A", "sensitivity": "extreme"}]}, "json-invalid-sensitivity", True),
        ({"scopes": [{"id": "a", "desc": "A", "requires_human_confirmation": "yes"}]}, "json-invalid-type", True),
        ({"scopes": {"a": {}}}, "json-invalid-type", True),
        ({"denied_scopes": "admin"}, "json-invalid-type", True),
        ({"denied_scopes": ["a\u3001b"]}, "json-invalid-type", True),
        ({"site": MINIMAL["site"] | {"name": "Caf\ufffd"}}, "json-parse-error", True),
        ({"deniedScopes": ["admin"]}, "json-unknown-field", True),
        ({"deny_scopes": ["admin"]}, "json-unknown-field", True),
        ({"allowed_scopes": ["cart"]}, "json-unknown-field", True),
        ({"auth_required": ["cart"]}, "json-unknown-field", True),
        ({"taskFlows": FULL["task_flows"]}, "json-unknown-field", True),
        ({"rateLimit": {"actions": 1}}, "json-unknown-field", True),
        ({"policy": {"denied_scopes": ["admin"]}}, "json-unknown-field", True),
        ({"scopes": [{"id": "a", "desc": "A", "requiresHumanConfirmation": True}]}, "json-unknown-field", True),
        ({"scopes": [{"id": "a", "desc": "A", "requires_auth": True}]}, "json-unknown-field", True),
        ({"scopes": [{"id": "a", "desc": "A", "sensitivty": "high"}]}, "json-unknown-field", True),
        ({"lastUpdated": "2026"}, "json-unknown-field", False),
        ({"logo": "/logo.png", "$schema": "a", "x-shop": {"rate_limit": 1}}, "json-unknown-field", False),
        ({"denied_scopes": [7]}, "json-invalid-type", True),
        ({"denied_scopes": ["caf\ufffd"]}, "json-parse-error", True),
        ({"rate_limits": {"actions_per_minute": True, "distil_requests_per_minute": 1}}, "json-invalid-type", True),
        ({"rate_limits": {"actions_per_minute": -1, "distil_requests_per_minute": 1}}, "json-invalid-type", True),
        ({"rate_limits": {"actions_per_minute": 10**400, "distil_requests_per_minute": 1}}, "json-invalid-type", True),
        ({"scopes": FULL["scopes"][:1], "task_flows": FULL["task_flows"]}, "json-unknown-scope-reference", False),
    ],
)
def test_only_an_unreadable_restriction_is_fatal(fields, rule, fatal):
    assert findings(fields) == [(rule, fatal)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_lines(line_end):
    lines = [
        '{"scopes": [',
        '{"id": "a,]\\"", "desc": "A"},',
        '{"id": "b",',
        '"desc": 3}],',
        '"denied_scopes": [',
        '"c"]}',
    ]
    manifest, diagnostics = parse_manifest(line_end.join(lines))
    assert (diagnostics[-1].line, diagnostics[-1].message) == (4, "scopes[1].desc is a number")
    assert manifest.scope_lines == (('a,]"', 2), ("b", 3), ("c", 6))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("", 1),
        ('{\n"a": oops}', 2),
        ("[]", 1),
        ('{"denied_scopes": ["a"],\n"denied_scopes": []}', 2),
        pytest.param('{"a":\n' + "[" * 50_000, 2, id="deep"),
    ],
)
def test_unreadable_file_is_fatal(text, line):
    assert [found.line for found in parse_manifest(text)[1] if found.fatal] == [line]


KEYS = st.sampled_from([*FULL, *STEPS[0], "id", "steps", "sensitivity", "required_for", "actions_per_minute"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.sampled_from(["high", "", "\ud800", "a\n"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.dictionaries(KEYS, VALUES).map(json.dumps) | st.text('{}[],:"\\a1 \n'))
def test_any_text_is_read(text):
    manifest, diagnostics = parse_manifest(text)
    assert all(rate.count >= 0 for rate in manifest.rules.action_rates)
    assert all(1 <= found.line <= text.count("\n") + 1 and found.message.isprintable() for found in diagnostics)


@pytest.mark.parametrize("name", ["admin, billing", "admin/*", "*-admin", "/admin", "#admin", "admin."])
def test_a_listed_scope_that_is_not_one_name_is_fatal(name):
    for fields in ({"denied_scopes": [name]}, {"authentication": {"required_for": [name], "method": "session"}}):
        (found,) = parse_manifest(json.dumps(MINIMAL | fields))[1]
        assert (found.fatal, "not one scope name" in found.message) == (True, True)
    assert parse_manifest(json.dumps(MINIMAL | {"denied_scopes": ["*", "my account", "a.b"]}))[1] == []
