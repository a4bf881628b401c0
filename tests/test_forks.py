"""Forks by declaration, and that forks and caches stay invisible with classes, style sheets and scripts."""

import dataclasses
from collections import Counter, OrderedDict, defaultdict, deque
from enum import Enum
from itertools import count
from weakref import WeakSet

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wci_sim import Session, WciError, parse_html
from wci_sim.distiller import FORMATS
from wci_sim.dom import Search
from wci_sim.forks import Cache, Forkable, Shallow, Shared, forked


class Shop(Forkable):
    def __init__(self):
        self.baskets = [Basket(self)]


class Basket(Forkable):
    shop: Shared[Shop]
    prices: Shallow[dict]
    memo: Cache[dict]
    total: Cache[int | None] = None

    def __init__(self, shop):
        self.shop, self.prices, self.memo, self.total = shop, {self: [1]}, {"a": 1}, 5
        self.items, self.on_add = {"tea": [deque([self], 3)]}, self.add

    def add(self, name):
        self.items[name] = []


def test_a_field_is_state_unless_it_is_declared_otherwise():
    shop = Shop()
    twin_shop = forked(shop)
    (basket,), (twin,) = shop.baskets, twin_shop.baskets
    twin.on_add("jam")
    assert (list(basket.items), list(twin.items)) == (["tea"], ["tea", "jam"])
    assert (twin.items["tea"][0], twin.items["tea"][0].maxlen) == (deque([twin]), 3)
    assert twin.prices[twin] is basket.prices[basket]
    assert (twin.memo, twin.total) == ({}, None)
    assert (twin.shop, forked(basket).shop) == (twin_shop, shop)


@pytest.mark.parametrize("container", [defaultdict(list), OrderedDict(), Counter(), WeakSet(), count()])
def test_a_container_that_a_fork_cannot_copy_is_refused_unless_it_is_declared(container):
    for field, value in (("items", container), ("items", {"tea": [container]}), ("prices", container)):
        basket = Basket(None)
        setattr(basket, field, value)
        with pytest.raises(WciError, match=f"{type(container).__name__} in Basket.{field}"):
            forked(basket)
    basket = Basket(container)
    basket.total = container
    assert (forked(basket).shop, forked(basket).total) == (container, None)


SHEET = ".a .b, .shut > *, :checked + p, li:not(:hover) > u { display: none } .b:focus-within i { visibility: hidden }"
PAGE = f"""<!doctype html><style>{SHEET}</style><body><ul><li class=b><input type=checkbox><p>one</p><u>under</u>
<li><button class=b>two <i>more</i></button></ul><div class=shut><b>three</b></div>
<x-box><template shadowrootmode=open><h2 class=b><slot></slot></h2><input></template><a href=#>four</a></x-box>"""
SCRIPT = """<button id=count>Count</button><script>
let count = 0; const seen = new Map();
document.addEventListener("click", (event) => {
  seen.set(event.target, ++count);
  document.querySelector("ul").insertAdjacentHTML("beforeend", `<li class=b>${count} of ${seen.size}`);
  setTimeout(() => document.body.classList.toggle("a"), 100);
});</script>"""
CHANGES = st.lists(
    st.tuples(st.sampled_from(["a", "b", "shut", "click", "focus", "hover", "move", "add"]), st.integers(0, 99)),
    max_size=6,
)


def change(document, kind, number):
    elements = Search("*").flat(document.body)
    element = elements[number % len(elements)]
    if kind in ("click", "focus"):
        getattr(element, kind)()
    elif kind == "hover":
        document.hovered_element = element
    elif kind == "move":
        document.body.append(element)
    elif kind == "add":
        element.insert_adjacent_html("beforeend", f"<span class=b>{number}</span>")
    else:
        element.class_list.toggle(kind)


def shown(document):
    elements = Search("*").flat(document.body)
    classes = [len(document.query_selector_all(selector)) for selector in (".a", ".b", ".a > .b")]
    return [(each.local_name, each.check_visibility()) for each in elements], classes


@settings(max_examples=60)
@given(CHANGES)
def test_a_page_that_was_looked_at_and_forked_shows_what_an_unwatched_one_does(changes):
    watched, unwatched = parse_html(PAGE), parse_html(PAGE)
    watched.styles.use_own_sheets()
    unwatched.styles.use_own_sheets()
    for kind, number in changes:
        before, left = shown(watched), watched
        watched = forked(watched) if number % 2 else watched
        change(watched, kind, number)
        change(unwatched, kind, number)
        assert left is watched or shown(left) == before
    assert shown(watched) == shown(unwatched)


def play(session, changes):
    for kind, number in changes:
        change(session.document, kind, number)
        session.wait(number / 1000)
    return session.distil_json(), session.document.serialize(), shown(session.document)


@pytest.fixture(scope="module")
def scripted():
    with Session({"/": PAGE + SCRIPT}, scripts=True, annotate=True) as session:
        session.open()
        yield session


@settings(max_examples=8, deadline=None)
@given(CHANGES, CHANGES)
def test_a_fork_with_scripts_goes_on_as_the_original_would(scripted, earlier, later):
    with scripted.fork() as original:
        before = play(original, [("click", 2), *earlier])
        with original.fork() as fork:
            in_fork = play(fork, later)
        assert play(original, []) == before
        assert play(original, later) == in_fork


def can_change(value):
    kind = type(value)
    if isinstance(value, msgspec.Struct):
        return not kind.__struct_config__.frozen
    if dataclasses.is_dataclass(value):
        return not kind.__dataclass_params__.frozen
    return (
        kind.__module__.startswith("wci_sim") and not isinstance(value, Enum) and bool(getattr(value, "__dict__", ()))
    )


def undeclared_sharing(root):
    """The fields that hold something of ours which can change, yet which a fork would keep without being told to."""
    pending, seen = [("", root)], set()
    while pending:
        field, value = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, Forkable):
            fields = {name: each for name, each in vars(value).items() if name not in value._declared}
            pending += [(f"{type(value).__name__}.{name}", each) for name, each in fields.items()]
        elif type(value) in (dict, list, tuple, set, frozenset, deque):
            pending += [(field, each) for each in (*value, *(value.values() if type(value) is dict else ()))]
        elif can_change(value) and not field.endswith(("clock", "observers")):  # It is replaced; they stay behind.
            yield field


def test_all_that_a_session_can_change_is_forked_or_declared(scripted):
    with scripted.fork() as session:
        session.click("count")
        for format in FORMATS:
            session.render(format)
        session.document.get_selection().select_all_children(session.document.body)
        assert set(undeclared_sharing(session)) == set()
    basket = Basket(None)
    basket.search = Search("p")
    assert list(undeclared_sharing(basket)) == ["Basket.search"]
