import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wci_sim.context import Rate, parse_directives

HEAD = "Site-Name: Shop #1\nSite-Purpose: Sells tea: loose, mostly\nContact: https://shop.test/#contact\n"
CLEAN = f"{HEAD}Deny-Scope: admin, billing\nAuth-Required: cart\nRate-Limit-Actions: 30\n"


def findings(text):
    return [(found.rule, found.level, found.line) for found in parse_directives(HEAD + text)[1]]


def test_clean_file():
    directives, diagnostics = parse_directives(CLEAN)
    assert diagnostics == []
    assert (directives.site_name, directives.site_purpose) == ("Shop #1", "Sells tea: loose, mostly")
    assert directives.contact == "https://shop.test/#contact"
    assert (directives.denied_scopes, directives.auth_required) == (("admin", "billing"), ("cart",))
    assert (directives.action_rates, directives.distil_rates) == ((Rate(30, 60),), (Rate(120, 60),))
    assert directives.scope_lines == (("admin", 4), ("billing", 4), ("cart", 5))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n") + "\x1a",
        CLEAN.replace("\n", "\r"),
        CLEAN.upper(),
        CLEAN.replace("\n", " # why\n\n# note\n\t"),
        CLEAN.replace("billing", "billing #why"),
        CLEAN.replace(", ", ";").replace("billing", "billing;"),
        CLEAN.replace(": ", "\xa0:\t"),
        CLEAN.replace("-", "_"),
        CLEAN.replace("admin, ", "admin\u200b\nDeny-Scope: none\nDeny-Scope:\nDeny-Scope: Admin, "),
        CLEAN.replace("admin, billing", "\"admin\", 'billing'"),
        CLEAN + "Allow-Scope: *",
        CLEAN.replace(", ", "\u3001"),
    ],
)
def test_file_as_people_type_it_gives_the_same_rules(text):
    directives, diagnostics = parse_directives(text)
    assert (directives.rules, diagnostics) == (parse_directives(CLEAN)[0].rules, [])


@pytest.mark.parametrize(
    ("text", "rate"),
    [
        ("60/minute", Rate(60, 60)),
        ("2/s", Rate(2, 1)),
        ("100 per hour", Rate(100, 3600)),
        ("10 requests / 30 Seconds", Rate(10, 30)),
        ("5 actions a day", Rate(5, 86400)),
        ("0.5/s", Rate(1, 2)),
        ("0", Rate(0, 60)),
    ],
)
def test_rates(text, rate):
    assert parse_directives(f"Rate-Limit-Distil: {text}")[0].distil_rates == (rate,)


@pytest.mark.parametrize("value", ["sixty", "", "-1", "1,000", "1.000", "6 0", "5/ms", "5/0s", "1e3", "9" * 50])
def test_unreadable_rate_is_an_error(value):
    assert findings(f"Rate-Limit-Actions: {value}") == [("txt-invalid-number", "error", 4)]


@pytest.mark.parametrize(
    "line",
    [
        "Deny-Scope admin",
        "Deny-Scope = admin",
        "Deny-Scope shop:admin",
        "1. Deny-Scope: admin",
        "Rate-Limit-Actions 5",
        "Deny-Scope: a b",
        "Deny-Scope: admin*",
        "Deny-Scope: /admin",
        "Deny-Scope: #admin",
        "Deny-Scope: cart, #admin",
        "Deny-Scope: admin#why",
        "Deny-Scope: [a, b]",
        "Deny-Scope: admin.",
        "Deny-Scope: a\u3002b",
        "Deny-Scopes: admin",
        "Deny-Scopes admin",
        "Denied-Scopes: admin",
        "Deny-Scpoe: admin",
        "Disallow: admin",
        "Allowed-Scopes: cart",
        "Requires-Auth: cart",
        "Authentication-Required: cart",
        "Requires-Human-Confirmation: pay",
        "Require-Confirmation: pay",
        "Rate-Limit: 5",
        "Rate-Limit-Distill: 5",
        "Actions-Per-Minute: 5",
        "Deny-Scope: caf\ufffd",
        "D\0e\0n\0y\0",
    ],
)
def test_unreadable_restriction_is_fatal(line):
    [diagnostic] = parse_directives(HEAD + line)[1]
    assert (diagnostic.rule, diagnostic.level, diagnostic.line, diagnostic.fatal) == (
        "txt-malformed-line",
        "error",
        4,
        True,
    )


@pytest.mark.parametrize(
    "line", ["Sitemap: /map", "Allow-Origin: a", "Auth-Provider: b", "Auth-Flow-Scopes: c", "Allow me to explain"]
)
def test_a_line_that_is_no_restriction_is_only_reported(line):
    assert [level for _, level, _ in findings(line)] == ["warning"]


def test_list_that_seems_to_go_on_is_an_error():
    assert findings("Deny-Scope: a,\n  b") == [("txt-malformed-line", "error", 5)]
    assert findings("Deny-Scope:\n\n  - b") == [("txt-malformed-line", "error", 6)]
    assert findings("Deny-Scope: a\nRates follow") == [("txt-malformed-line", "warning", 5)]


def test_what_only_the_validator_reports():
    assert findings("hello\nSite-Nmae: a\nAllow-Scope: B\nDeny-Scope: b") == [
        ("txt-malformed-line", "warning", 4),
        ("txt-unknown-directive", "warning", 5),
        ("txt-conflicting-scope", "warning", 6),
    ]
    assert parse_directives(HEAD + "Site-Nmae: a")[1][0].hint == "Did you mean Site-Name?"
    assert {(found.rule, found.level) for found in parse_directives("")[1]} == {("txt-missing-recommended", "info")}


PIECES = [
    "Deny-Scope",
    "Rate-Lımıt-Actions",
    "Rate-Limit-Actions",
    "Site-Name",
    ":",
    "\n",
    " ",
    "#",
    ",",
    "1",
    "/s",
    ".",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_any_text_is_read_and_each_message_is_one_line(text):
    assert all(diagnostic.message.isprintable() for diagnostic in parse_directives(text)[1])


def test_no_break_spaces_in_prose_are_spaces():
    assert parse_directives("Site-Name: Tea\xa0Shop")[0].site_name == "Tea Shop"


@pytest.mark.parametrize(
    ("text", "level", "cause"),
    [
        ("Deny-Scope: b\ufffdro", "error", "UTF-8"),
        ("Site-Name: Caf\ufffd", "error", "UTF-8"),
        ("{\\rtf1\\ansi\n\\f0 Deny-Scope: admin\\\n}", "error", "plain text"),
    ],
)
def test_a_file_saved_in_another_form_is_told_so(text, level, cause):
    first = parse_directives(HEAD + text)[1][0]
    assert first.level == level
    assert cause in first.hint
