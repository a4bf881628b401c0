import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wci_sim.clock import VirtualClock
from wci_sim.context import PolicyEngine, SiteContext, Subject, parse_directives
from wci_sim.forks import forked


def context(*lines):
    return SiteContext(parse_directives("\n".join(lines))[0])


def engine(*lines, **options):
    return PolicyEngine(context(*lines), **{"clock": VirtualClock()} | options)


def act(policy, *chains):
    """The refusal's code, or None after a committed action. A chain is its scopes with spaces between."""
    subjects = [Subject(tuple(chain.split()), True) for chain in chains]
    if denial := policy.check(subjects):
        return denial.code
    policy.commit(subjects)
    return None


def test_no_context_means_no_limits():
    policy = PolicyEngine(SiteContext())
    assert {act(policy, "admin") for _ in range(200)} == {None}
    assert (policy.restricts_scopes, policy.action_delay(), policy.distil_delay()) == (False, 0.0, 0.0)


def test_any_scope_of_any_subject_counts_and_denial_comes_first():
    asked = []
    policy = engine(
        "Deny-Scope: admin", "Auth-Required: cart", "Require-Human-Confirmation: pay", human_agrees=asked.append
    )
    assert act(policy, "pay", "cart", "users ADMIN") == "SCOPE_DENIED"
    assert act(policy, "pay", "items cart") == "AUTH_REQUIRED"
    assert asked == []
    assert act(policy, "pay") == "HUMAN_CONFIRMATION_REQUIRED"
    assert act(policy, "search") is None
    assert [
        policy.is_scope_denied("Admin"),
        policy.requires_auth("CART"),
        policy.requires_human_confirmation("Pay"),
    ] == [True] * 3
    assert [policy.is_scope_denied("x"), policy.requires_auth("x"), policy.requires_human_confirmation("x")] == [
        False
    ] * 3


def test_allow_list():
    policy = engine("Allow-Scope: shop, admin", "Deny-Scope: admin")
    assert [act(policy, chain) for chain in ("cart shop", "blog", "admin shop", "")] == [None] + ["SCOPE_DENIED"] * 3
    assert policy.check([Subject(("shop",), True), Subject(("page",), False)]) is None


def test_grant_holds_until_revoked():
    policy = engine("Auth-Required: cart, account")
    policy.grant_auth("CART")
    assert [act(policy, chain) for chain in ("cart", "cart", "cart account")] == [None, None, "AUTH_REQUIRED"]
    policy.grant_auth("*")
    policy.revoke_auth("Cart")
    assert [act(policy, "cart"), act(policy, "account")] == ["AUTH_REQUIRED", None]
    policy.revoke_auth("*")
    assert act(policy, "account") == "AUTH_REQUIRED"


@pytest.mark.parametrize("confirmed", ["PAY", "*"])
def test_confirmation_is_used_up_only_by_a_success_that_needed_it(confirmed):
    policy = engine("Require-Human-Confirmation: pay")
    policy.confirm(confirmed)
    assert policy.check([Subject(("pay",), True)]) is None
    assert [act(policy, chain) for chain in ("search", "card pay", "pay")] == [
        None,
        None,
        "HUMAN_CONFIRMATION_REQUIRED",
    ]


def test_star_is_every_scope():
    assert act(engine("Deny-Scope: *"), "any") == "SCOPE_DENIED"
    policy = engine("Require-Human-Confirmation: *")
    policy.confirm("pay")
    assert [act(policy, chain) is None for chain in ("cart", "card pay", "card pay")] == [False, True, False]


def test_callbacks():
    users, asked = ["ann"], []
    policy = engine(
        "Auth-Required: pay",
        "Require-Human-Confirmation: pay",
        is_signed_in=lambda scope: bool(users),
        human_agrees=lambda scope: not asked.append(scope),
    )
    policy.check([Subject(("pay",), True)])
    assert (act(policy, "pay", "pay"), asked) == (None, ["pay"])
    assert (act(policy, "pay"), asked) == (None, ["pay", "pay"])
    users.clear()
    assert act(policy, "pay") == "AUTH_REQUIRED"


def test_tighten_only_adds():
    policy = engine("Allow-Scope: a, b", "Rate-Limit-Actions: 5")
    act(policy, "a")
    policy.tighten(context("Allow-Scope: b, c", "Rate-Limit-Actions: 2"))
    policy.tighten(context("Rate-Limit-Actions: 1000"))
    assert [act(policy, chain) for chain in "abc"] == ["SCOPE_DENIED", None, "SCOPE_DENIED"]
    assert policy.action_delay() == 60


def test_fork_is_independent():
    policy = engine("Require-Human-Confirmation: pay", "Rate-Limit-Actions: 2")
    policy.confirm("pay")
    act(policy, "search")
    fork = forked(policy, (policy.clock, policy.clock.fork()))
    assert (act(fork, "pay"), fork.action_delay(), policy.action_delay()) == (None, 60, 0)
    assert act(policy, "pay") is None


def test_distils_have_their_own_window_and_zero_never_has_room():
    policy = engine("Rate-Limit-Actions: 0", "Rate-Limit-Distil: 1/s", clock=None)
    policy.clock = VirtualClock()
    policy.count_distil()
    policy.clock.sleep(0.25)
    assert (policy.action_delay(), policy.distil_delay()) == (math.inf, 0.75)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.floats(0, 2e9), st.lists(st.floats(0, 3), max_size=30))
def test_waiting_the_delay_keeps_every_rate_and_wastes_no_time(start, pauses):
    clock = VirtualClock(start)
    policy = engine("Rate-Limit-Actions: 2/s", "Rate-Limit-Actions: 5 per 7 s", clock=clock)
    times = [-math.inf] * 5
    for pause in pauses:
        clock.sleep(pause)
        earliest = max(clock.now(), times[-2] + 1, times[-5] + 7)
        clock.sleep(policy.action_delay())
        assert policy.action_delay() == 0.0
        assert earliest <= clock.now() <= earliest + 1e-6
        act(policy, "any")
        times.append(clock.now())
