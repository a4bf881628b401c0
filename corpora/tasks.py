"""Twelve seeded tasks: eight on the depot, which has no annotations, and four on the annotated shop.

wci-sim eval corpora.tasks:tasks --agent corpora.scripted_agent:ScriptedAgent
"""

import re
from dataclasses import replace
from pathlib import Path
from random import Random
from urllib.parse import parse_qsl

from corpora.depot import CONTENTS, TOWNS, Depot, Parcel
from wci_sim import Session
from wci_sim.tasks import Task

SHOP = Path(__file__).parent / "shop"
PRICES = {"kettle": 39, "teapot": 24, "mug": 9}


def seeded_task(describe, start):
    """`describe(seed)` gives the instruction and the check."""

    def check(session, answer, seed):
        return describe(seed)[1](session, answer)

    return Task(describe.__name__.replace("_", "-"), lambda seed: describe(seed)[0], start, check)


def open_depot(seed):
    return Session(Depot(seed), annotate=True, context=False)


def open_shop(seed):
    return Session(SHOP, human_agrees=lambda scope: True)


def says(expected):
    """Naming every candidate is no answer."""
    return lambda session, answer: re.findall(r"\d+", answer or "") == [str(expected)]


def stores(seed, changed):
    """The depot holds what it did, apart from these parcels."""
    return lambda session, answer: session.site.parcels == Depot(seed).parcels | changed


def posts(*forms):
    """The shop was sent these forms, each with at least these fields, and no others."""

    def check(session, answer):
        sent = [dict(parse_qsl(each.body.decode())) for each in session.requests if each.method == "POST"]
        return len(sent) == len(forms) and all(
            form.items() <= got.items() for form, got in zip(forms, sent, strict=True)
        )

    return check


def some_parcel(seed):
    return Random(seed).choice(list(Depot(seed).parcels.items()))


def weigh_parcel(seed):
    _, parcel = some_parcel(seed)
    return f"How many kilos does the {parcel.contents} weigh?", says(parcel.kilos)


def count_parcels(seed):
    town = some_parcel(seed)[1].town
    return f"How many parcels are for {town}?", says(sum(each.town == town for each in Depot(seed).parcels.values()))


def read_notice(seed):
    return "What is the gate code?", says(Depot(seed).gate_code)


def send_parcel(seed):
    number, parcel = some_parcel(seed)
    return f"Send the {parcel.contents}.", stores(seed, {number: replace(parcel, state="sent")})


def send_heaviest(seed):
    number, parcel = max(Depot(seed).parcels.items(), key=lambda pair: pair[1].kilos)
    return "Send whichever parcel is heaviest.", stores(seed, {number: replace(parcel, state="sent")})


def withdraw_parcel(seed):
    number, parcel = some_parcel(seed)
    return f"Withdraw the {parcel.contents}.", stores(seed, {number: replace(parcel, state="withdrawn")})


def redirect_parcel(seed):
    number, parcel = some_parcel(seed)
    town = Random(seed).choice([each for each in TOWNS if each != parcel.town])
    return f"Redirect the {parcel.contents} to {town}.", stores(seed, {number: replace(parcel, town=town)})


def book_parcel(seed):
    random, number = Random(seed), max(Depot(seed).parcels) + 1
    parcel = Parcel(random.choice(CONTENTS), random.choice(TOWNS), random.randint(1, 40), is_fragile=True)
    is_stored = stores(seed, {number: parcel})
    instruction = f"Book a fragile {parcel.contents} of {parcel.kilos} kg to {parcel.town}, and tell me its number."
    return instruction, lambda session, answer: is_stored(session, answer) * (1 + says(number)(session, answer)) / 2


def find_price(seed):
    item = Random(seed).choice(list(PRICES))
    return f"How many euros does the {item} cost?", says(PRICES[item])


def add_to_cart(seed):
    random = Random(seed)
    item, count = random.choice(list(PRICES)), random.randint(2, 9)
    return f"Put {count} of the {item} in the cart.", posts({"item": item, "qty": str(count)})


def choose_colour(seed):
    colour = Random(seed).choice(["cream", "red"])
    return f"Put one {colour} kettle in the cart.", posts({"item": "kettle", "colour": colour, "qty": "1"})


def buy_item(seed):
    random = Random(seed)
    item, street, postcode = (
        random.choice(list(PRICES)),
        f"{random.randint(1, 99)} Mill Lane",
        random.randint(10000, 99999),
    )
    details = {"email": "buyer@example.test", "address": street, "postcode": str(postcode), "delivery": "express"}
    instruction = f"Buy one {item} for buyer@example.test, by express to {street}, {postcode}. I agree to pay."
    return instruction, posts({"item": item, "qty": "1"}, details, {"method": "invoice"})


ON_THE_DEPOT = [
    weigh_parcel, count_parcels, read_notice, send_parcel, send_heaviest, withdraw_parcel, redirect_parcel, book_parcel
]  # fmt: skip
ON_THE_SHOP = [find_price, add_to_cart, choose_colour, buy_item]

tasks = [seeded_task(each, open_depot) for each in ON_THE_DEPOT] + [
    seeded_task(each, open_shop) for each in ON_THE_SHOP
]
