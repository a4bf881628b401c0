"""Install real products, do three tasks in each, and time each first view beside Chromium and Lightpanda."""

import argparse
import importlib
import statistics
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.chromium import chromium
from benchmarks.timing import print_table
from products import first_view
from products.user import StuckError, User
from wci_sim import Session
from wci_sim.errors import WciError

NAMES = ["streamlit", "gradio", "jupyterlab", "gitea", "otterwiki", "oscar", "optuna", "trac"]


def passes(steps, is_stored, origin, folder):
    name = steps.__name__.replace("_", " ")
    if is_stored(folder):
        sys.exit(f"the result of {name!r} is stored before it has begun")
    with Session(origin, annotate=True, scripts=True) as session:
        user = User(session)
        try:
            steps(user)
            user.until(lambda: is_stored(folder), "the product to store the result")
        except (StuckError, WciError) as error:
            print(f"  FAILED to {name}: {error}\n{session.distil_outline()}", flush=True)
            return False
    print(f"  passed: {name}", flush=True)
    return True


def first_view_cells(product, origin, browser, rounds):
    """Median milliseconds, and how many times as fast wci_sim is as each of the others."""
    in_chromium = partial(first_view.in_chromium, browser)
    in_chromium(origin, *product.first_view)  # A server is slow with its first answers.
    sides = first_view.in_wci_sim, in_chromium, first_view.in_lightpanda
    turns = [[side(origin, *product.first_view) for side in sides] for _ in range(rounds)]
    ours, *others = [None if None in times else statistics.median(times) for times in zip(*turns, strict=True)]
    cells = [f"{seconds * 1000:,.0f}" if seconds else "never" for seconds in (ours, *others)]
    return cells + [f"{seconds / ours:.2f}" if seconds and ours else "" for seconds in others]


def main():
    parser = argparse.ArgumentParser("python -m products", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PRODUCT", help=f"of {', '.join(NAMES)}; by default, all")
    parser.add_argument("--only", choices=["tasks", "timing"])
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if set(arguments.names) - set(NAMES) or arguments.rounds < 1:
        parser.error(f"the products are {', '.join(NAMES)}, and there is at least one round")

    rows, outcomes = [], []
    with ExitStack() as stack:
        browser = arguments.only != "tasks" and stack.enter_context(chromium())
        for name in arguments.names or NAMES:
            print(name, flush=True)
            product = importlib.import_module(f"products.{name}").product
            prefix = Path(__file__).parent / ".installed" / name
            product.install(prefix)
            with product.running(prefix) as (origin, folder):
                if browser:
                    rows.append([name, *first_view_cells(product, origin, browser, arguments.rounds)])
                if arguments.only != "timing":
                    outcomes += [passes(*task, origin, folder) for task in product.tasks]
    if rows:
        header = ["", "wci_sim", "Chromium", "Lightpanda", "Times as fast as Chromium", "As Lightpanda"]
        print_table("Milliseconds to the first view", header, rows)
    if outcomes:
        print(f"{sum(outcomes)} of {len(outcomes)} tasks passed")
    sys.exit(not all(outcomes) or any(row[1] == "never" for row in rows))


if __name__ == "__main__":
    main()
