"""An agent without a model, which solves the sample tasks from its messages alone, and one that does nothing.

Each plan is a generator. It yields a move, and is sent the next view.
"""

import json
import re

PLANS = {}


class ScriptedAgent:
    def __init__(self):
        self.plan = None

    def __call__(self, messages):
        prompt, view = (message["content"] for message in messages[:2])
        if self.plan is None:
            instruction = prompt.splitlines()[-1]
            match, plan = next((match, plan) for form, plan in PLANS.items() if (match := re.match(form, instruction)))
            self.plan, view = plan(view, *match.groups()), None
        try:
            return self.plan.send(view)
        except StopIteration as end:
            return {"answer": str("Done." if end.value is None else end.value)}


def do_nothing(messages):
    return None


def plan_for(form):
    return lambda plan: PLANS.setdefault(form, plan)


def on(view, name, action="click", value=None):
    """The move on the last node whose name starts so, in an outline or a JSON view."""
    if view.startswith("{"):
        ids = [node["id"] for node in json.loads(view)["nodes"] if re.search(name, node["desc"]) and "action" in node]
    else:
        ids = re.findall(rf"\[{name}[^]]*\]\((@\d+)", view)
    return {"nodeId": ids[-1], "action": action} | ({} if value is None else {"value": value})


# The depot


def all_rows(view):
    """The contents, town and kilos of every parcel, and the last view."""
    rows = []
    while True:
        rows += re.findall(r"\| \[(\w+)\]\S+ \| (\w+) \| (\d+) kg", view)
        if "[Next page]" not in view:
            return rows, view
        view = yield on(view, "Next page")


def open_parcel(view, contents):
    view = yield on(view, "Contents", "fill", contents)
    view = yield on(view, "Search")
    return (yield on(view, contents))


@plan_for(r"How many kilos does the (\w+)")
def weigh(view, contents):
    view = yield from open_parcel(view, contents)
    return re.search(r"(\d+) kg", view)[1]


@plan_for(r"How many parcels are for (\w+)")
def count(view, town):
    rows, _ = yield from all_rows(view)
    return sum(row[1] == town for row in rows)


@plan_for(r"What is the gate code")
def read_notice(view):
    view = yield on(view, "Notices")
    return re.search(r"gate code is (\d+)", view)[1]


@plan_for(r"Send the (\w+)")
def send(view, contents):
    view = yield from open_parcel(view, contents)
    yield on(view, "Send")


@plan_for(r"Send whichever parcel is heaviest")
def send_heaviest(view):
    rows, view = yield from all_rows(view)
    yield from send(view, max(rows, key=lambda row: int(row[2]))[0])


@plan_for(r"Withdraw the (\w+)")
def withdraw(view, contents):
    view = yield from open_parcel(view, contents)
    view = yield on(view, "More")
    yield on(view, "Withdraw")


@plan_for(r"Redirect the (\w+) to (\w+)")
def redirect(view, contents, town):
    view = yield from open_parcel(view, contents)
    view = yield on(view, "Town", "select", town)
    yield on(view, "Redirect")


@plan_for(r"Book a fragile (\w+) of (\d+) kg to (\w+)")
def book(view, contents, kilos, town):
    view = yield on(view, "New parcel")
    view = yield on(view, "Contents", "fill", contents)
    view = yield on(view, "Town", "select", town)
    view = yield on(view, "Kilos", "fill", kilos)
    view = yield on(view, "Fragile", "check", True)
    view = yield on(view, "Book")
    return re.search(r"Parcel (\d+)", view)[1]


# The shop


@plan_for(r"How many euros does the (\w+)")
def find_price(view, item):
    view = yield on(view, item)
    return re.search(r'"eur": (\d+)', view)[1]


@plan_for(r"Put (\d) of the (\w+)")
def add_to_cart(view, count, item):
    view = yield on(view, item)
    view = yield on(view, "Quantity", "fill", count)
    yield on(view, "Add to the cart")


@plan_for(r"Put one (\w+) (\w+)")
def choose_colour(view, colour, item):
    view = yield on(view, item)
    view = yield on(view, "Colour", "select", colour)
    yield on(view, "Add to the cart")


@plan_for(r"Buy one (\w+) for (\S+), by express to (.+), (\d+)")
def buy(view, item, email, street, postcode):
    for name in item, "Add to the cart", "Go to the checkout":
        view = yield on(view, name)
    for name, value in ("Email", email), ("Street", street), ("Postcode", postcode):
        view = yield on(view, name, "fill", value)
    for name in "Express", "Accept the terms":
        view = yield on(view, name, "check", True)
    for name in "Continue to payment", "Place the order":
        view = yield on(view, name)
