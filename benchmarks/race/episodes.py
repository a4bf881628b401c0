"""The steps of an episode in each app, drawn from a seed."""

import random
from itertools import islice
from typing import NamedTuple

from benchmarks.race.inbox import FOLDERS, messages_in, subject
from benchmarks.race.orders import PAGES, TOWNS, orders_on
from benchmarks.race.trains import TRAINS

ACTIONS = 20
COLOURS = ["amber", "black", "coral", "green", "ivory", "olive", "slate", "white"]
KINDS = ["basket", "blanket", "candle", "chair", "clock", "kettle", "lamp", "mirror", "stool", "vase"]
LANES = ["Backlog", "Doing", "Review", "Done"]


class Step(NamedTuple):
    control: str
    """The name of the control, which is clicked unless there is a value to fill in."""
    shows: str
    """A pattern that the next view must hold."""
    value: str | None = None
    after: str = ""
    """Of several controls with that name, it is the first after this text."""


def phrase(draw):
    return f"{draw.choice(COLOURS)} {draw.choice(KINDS)} {draw.randrange(100, 1000)}"


def table(draw):
    waiting = draw.sample(range(100), ACTIONS)
    left = 100
    while True:
        if draw.random() < 0.5:
            left -= 1
            yield Step("Send", rf"\b{left}\W+(\d+ ')?to send", after=f"Parcel {waiting.pop()}")
        else:
            left += 1
            yield Step("Name", name := phrase(draw), value=name)
            yield Step("Add", name)


def board(draw):
    for card in draw.sample(range(40), ACTIONS):
        title, lane = f"Task {100 + card}", card % 4
        if draw.random() < 0.7:
            to = draw.choice([each for each in (lane - 1, lane + 1) if 0 <= each < len(LANES)])
            yield Step("Move left" if to < lane else "Move right", f"Now in {LANES[to]}: card {card}.", after=title)
        else:
            yield Step("Rename", "Rename the card", after=title)
            yield Step("Title", name := phrase(draw), value=name)
            yield Step("Save", f"Now in {LANES[lane]}: card {card}.")


def filtered_list(draw):
    """A query grows, a row that it left is ordered, and the next query brings other rows back."""
    names = [f"{colour} {kind}" for kind in KINDS for colour in COLOURS]
    for ordered in range(1, ACTIONS):
        name = draw.choice(names)
        word = draw.choice(name.split())
        for query in (word[:1], word[:2], word):
            yield Step("Filter", f"Showing {sum(query in each for each in names)} for", value=query)
        yield Step("Add", f"{ordered} in the cart", after=name)


def orders(draw):
    page = 1
    while True:
        number = draw.choice(orders_on(page))
        yield Step(f"Select {number}", "1 selected")
        if draw.random() < 0.4:
            page = draw.choice([each for each in range(1, PAGES + 1) if each != page])
            yield Step(f"Page {page}", f"Orders, page {page}")
        else:
            yield Step(f"Order {number}", f"Edit order {number}")
            note = phrase(draw)
            yield Step("Note", f"{200 - len(note)} characters left", value=note)
            yield Step("Save", f"Saved {number}: {note}")


def trains(draw):
    while True:
        origin, destination = draw.sample(TOWNS, 2)
        yield Step("Origin", f"From {origin} to", value=origin)
        yield Step("Destination", f"From {origin} to {destination}", value=destination)
        yield Step("Find trains", f"Train {TRAINS[-1]}")
        train = draw.choice(TRAINS)
        yield Step("Choose", f"Who takes train {train}", after=f"Train {train}")
        yield Step("Full name", f"ticket for {(name := phrase(draw))}", value=name)
        user = name.replace(" ", "")
        if draw.random() < 0.5:
            yield Step("Email", f"sent to {user}", value=user)
            yield Step("Book", "That is no email address")
        yield Step("Email", f"sent to {user}@example.test", value=f"{user}@example.test")
        if draw.random() < 0.5:
            yield Step("Flexible", "One flexible ticket")
        yield Step("Book", f"Booked as {train}-{user}")
        yield Step("Book another", "From anywhere to anywhere")


def inbox(draw):
    folder = FOLDERS[0]
    while True:
        for number in draw.sample(messages_in(folder), draw.randint(1, 3)):
            if draw.random() < 0.4:
                yield Step("Star", f"Starred {number}", after=subject(number))
            yield Step(subject(number), f"About {subject(number)}")
            if draw.random() < 0.5:
                yield Step("Reply", "0 characters typed")
                text = phrase(draw)
                yield Step("Your answer", f"{len(text)} characters typed", value=text)
                yield Step("Send", f"You wrote: {text}")
            else:
                yield Step("Archive", f"Archived {number}")
        folder = draw.choice([each for each in FOLDERS if each != folder])
        yield Step(folder, f"Mail in {folder}")


# What each app shows once it has started, and its steps.
APPS = {
    "table": ("Parcel 99", table),
    "board": ("Task 139", board),
    "list": ("white vase", filtered_list),
    "orders": ("Order 1024", orders),
    "trains": ("Where are you going", trains),
    "inbox": (subject(129), inbox),
}


def episode(app, seed):
    shows, steps = APPS[app]
    return shows, list(islice(steps(random.Random(seed)), ACTIONS))
