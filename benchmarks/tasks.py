"""`TaskEnv` resets and steps a second, beside the same task in Playwright: python -m benchmarks.tasks

A reset starts the app afresh and gives the first view, and a step is one move and the next view. The view is the
outline, or Playwright's snapshot. Chromium is already running. It gets a new context for each episode, as each of ours
has a new session, and is also timed with one page that is used again.
"""

import argparse
import json
import re
import statistics
import time
from contextlib import ExitStack
from typing import NamedTuple

from benchmarks.chromium import chromium
from benchmarks.race.site import bundled_app
from benchmarks.server import serving, static
from benchmarks.timing import has_node_packages, print_table
from corpora.depot import Depot
from wci_sim import Session
from wci_sim.tasks import Task, TaskEnv

PLAYWRIGHT_VERBS = {"click": "click", "fill": "fill", "select": "select_option", "check": "set_checked"}


class Case(NamedTuple):
    make_app: object
    path: str
    has_scripts: bool
    moves: list
    """Each is a control's name, Playwright's selector for it, a verb and any value."""
    sign_of_success: str


FORM_APP = Case(
    Depot,
    "/",
    False,
    [
        ("New parcel", "[href='/new']", "click"),
        ("Contents", "[name=contents]", "fill", "Harp"),
        ("Town", "[name=town]", "select", "Elgin"),
        ("Kilos", "[name=kilos]", "fill", "12"),
        ("Fragile", "[name=fragile]", "check", True),
        ("Book", "button", "click"),
    ],
    "Harp, 12 kg, for Elgin",
)


def react_app():
    app = static(bundled_app("table"))
    pairs = [[("Name", "#name", "fill", f"Lamp {number}"), ("Add", "#add", "click")] for number in range(5)]
    return Case(lambda seed: app, "/table", True, [move for pair in pairs for move in pair], "105 to send")


class Ours:
    def __init__(self, case):
        def start(seed):
            session = Session(case.make_app(seed), annotate=True, scripts=case.has_scripts)
            session.open(case.path)
            return session

        self.env = TaskEnv(Task("timed", "Do it.", start, lambda session, answer: True))

    def reset(self, seed):
        return self.env.reset(seed=seed)[0]

    def step(self, view, name, selector, verb, *value):
        handle = re.search(rf"\[{name}\]\((@\d+)", view)[1]
        return self.env.step(
            json.dumps(dict(zip(("nodeId", "action", "value"), (handle, verb, *value), strict=False)))
        )[0]


class InPlaywright:
    def __init__(self, case, browser, stack, *, is_isolated):
        self.case, self.browser, self.is_isolated = case, browser, is_isolated
        self.origin = stack.enter_context(serving(lambda *request: self.app(*request)))
        self.page = browser.new_page()

    def reset(self, seed):
        self.app = self.case.make_app(seed)
        if self.is_isolated:
            self.page.close()
            self.page = self.browser.new_page()
        self.page.goto(self.origin + self.case.path)
        return self.page.locator("body").aria_snapshot()

    def step(self, view, name, selector, verb, *value):
        getattr(self.page.locator(selector), PLAYWRIGHT_VERBS[verb])(*value)
        return self.page.locator("body").aria_snapshot()


def timed_episode(player, case, seed):
    """The seconds of its reset, and of its steps together."""
    start = time.perf_counter()
    view = player.reset(seed)
    reset = time.perf_counter()
    for move in case.moves:
        view = player.step(view, *move)
    end = time.perf_counter()
    if case.sign_of_success not in view:
        raise SystemExit(f"an episode did not finish its task, so the figures would not compare:\n{view}")
    return reset - start, end - reset


def rates(players, case, rounds):
    """Resets, steps and episodes a second, by the median. The players take turns, after a round that warms them up."""
    times = {name: [] for name in players}
    for number in range(rounds + 1):
        for name, player in players.items():
            episodes = [timed_episode(player, case, seed) for seed in range(10 if isinstance(player, Ours) else 1)]
            times[name] += episodes if number else []
    medians = {name: list(map(statistics.median, zip(*each, strict=True))) for name, each in times.items()}
    return {name: [1 / reset, len(case.moves) / steps, 1 / (reset + steps)] for name, (reset, steps) in medians.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    if not has_node_packages():
        parser.error("the React app comes from npm: run `npm install` in benchmarks/")
    with ExitStack() as stack, chromium() as browser:
        for title, case in {"A form app": FORM_APP, "A React app": react_app()}.items():
            players = {
                "TaskEnv": Ours(case),
                "Playwright": InPlaywright(case, browser, stack, is_isolated=True),
                "Playwright, one page": InPlaywright(case, browser, stack, is_isolated=False),
            }
            measured = rates(players, case, arguments.rounds)
            rows = [
                [name, *own, *(ours / each for ours, each in zip(measured["TaskEnv"], own, strict=True))]
                for name, own in measured.items()
            ]
            nouns = ["resets", "steps", "episodes"]
            print_table(
                title, ["", *(f"{noun} a second" for noun in nouns), *(f"our lead in {noun}" for noun in nouns)], rows
            )


if __name__ == "__main__":
    main()
