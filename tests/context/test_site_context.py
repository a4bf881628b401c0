import json

import pytest

from wci_sim.context import Rate, SiteContext, parse_directives, parse_manifest
from wci_sim.spec.wire import SiteSummary


def context(txt=None, **manifest):
    return SiteContext(
        None if txt is None else parse_directives(txt)[0], parse_manifest(json.dumps(manifest))[0] if manifest else None
    )


def with_steps(*patterns):
    return context(task_flows=[{"id": "buy", "steps": [{"scope": "s", "url_pattern": each} for each in patterns]}])


def test_narrative_alone_is_no_policy():
    assert (SiteContext(narrative="# Hi").summary(), SiteContext(narrative="# Hi").rules.action_rates) == (None, set())


def test_summary_joins_both_files():
    txt = "Site-Name: Old\nSite-Purpose: Tea\nDeny-Scope: adminPanel\nAuth-Required: cart"
    both = context(txt, site={"name": "Shop"}, denied_scopes=["ADMINPANEL", "logs"])
    assert both.summary() == SiteSummary("Shop", "Tea", ("cart",), ("adminPanel", "logs"))


def test_default_rates():
    rules = context(rate_limits={"actions_per_minute": 500}).rules
    assert (rules.action_rates, rules.distil_rates) == ({Rate(500)}, {Rate(120)})
    assert context("Rate-Limit-Actions: 500", wci_version="1.0").rules.action_rates == {Rate(500)}


@pytest.mark.parametrize(
    ("pattern", "target", "matches"),
    [
        ("/", "/", True),
        ("/", "/cart", False),
        ("/cart", "/cart/?x=1#y", True),
        ("/cart", "/carts", False),
        ("/item/*", "/item/1/reviews", True),
        ("/item/*", "/items", False),
        ("/item/:id", "/item/1", True),
        ("/item/{id}", "/item/1/reviews", False),
        ("/*.html", "/a.html", True),
        ("/café", "/caf%C3%A9", True),
        ("/find?q=*", "/find?page=2&q=tea", True),
        ("/find?q=*", "/find", False),
        ("http://site.test/cart", "/cart", True),
        ("http://other.test/cart", "/cart", False),
        ("", "/", False),
    ],
)
def test_current_step(pattern, target, matches):
    summary = with_steps("/never", pattern).summary(f"http://site.test{target}")
    assert (summary.active_task_flow, summary.current_step) == (("buy", 2) if matches else (None, None))


def test_ambiguous_step_is_left_out():
    assert with_steps("/cart", "/c*").summary("http://site.test/cart").active_task_flow is None
