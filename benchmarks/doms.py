"""wci_sim beside the JavaScript DOMs: python -m benchmarks.doms [FOLDER]"""

import argparse
from functools import partial

from benchmarks.timing import (
    SAMPLE_PAGES,
    annotated_pages,
    best_ms,
    best_of_turns,
    has_node_packages,
    print_table,
    run_node,
)
from wci_sim import Session
from wci_sim.dom import charsets

PEERS = ("linkedom", "happy-dom", "jsdom")
JOBS = {"load": "parse + distil", "action": "action", "step": "action + distil", "fork": "fork"}
STEPS_A_PAGE = 20


def opened(pages, path):
    session = Session(pages)
    session.open(path)
    return session


def steps_for(session):
    """Actions from all over the page that succeed there. The peers send no requests, so none of them navigates."""
    steps = []
    for node in session.distil(max_nodes=None).nodes:
        if node.action in ("click", "check", "fill"):
            step = {"nodeId": node.id, "action": node.action}
            step |= {"check": {"value": True}, "fill": {"value": "42"}}.get(node.action, {})
            trial = session.fork()
            if all((result := trial.dispatch(step)) and not result.navigation for _ in range(2)):
                steps.append(step)
    spread = steps[:: max(1, len(steps) // STEPS_A_PAGE)][:STEPS_A_PAGE]
    # One step can make a later one fail or navigate, so they are also tried together, as they will be timed.
    trial = session.fork()
    for step in spread * 2:
        branch = trial.fork()
        if (result := branch.dispatch(step)) and not result.navigation:
            trial = branch
        elif step in spread:
            spread.remove(step)
    return spread


def time_wci_sim(pages, steps_by_path):
    browser = Session(pages)
    sessions = {path: opened(pages, path) for path in pages}
    steps = [(sessions[path], step) for path, page_steps in steps_by_path.items() for step in page_steps]

    def load(path):
        browser.open(path)
        browser.distil_json()

    def act_and_distil(pair):
        pair[0].dispatch(pair[1])
        pair[0].distil_json()

    times = {
        "load": best_ms(list(pages), load),
        "action": best_ms(steps, lambda pair: pair[0].dispatch(pair[1])),
        "step": best_ms(steps, act_and_distil),
        "fork": best_ms(list(sessions.values()), Session.fork),
    }
    if not all(result.success for session in sessions.values() for result in session.history):
        raise SystemExit("a timed action failed, so the figures would not compare")
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", default=SAMPLE_PAGES)
    parser.add_argument("--peer", action="append", choices=PEERS, help="only this one")
    arguments = parser.parse_args()
    pages = annotated_pages(arguments.folder)
    steps = {path: steps_for(opened(pages, path)) for path in pages}
    if not any(steps.values()):
        parser.error("no page has a node that can be clicked, checked or filled without navigating")
    texts = {path: charsets.decode(data, opened(pages, path).document.character_set) for path, data in pages.items()}
    workload = [{"html": texts[path], "steps": steps[path]} for path in pages]

    names = (arguments.peer or PEERS) if has_node_packages() else ()
    timers = {name: partial(run_node, "peer.mjs", name, workload=workload) for name in names}
    peers = best_of_turns({"wci_sim": partial(time_wci_sim, pages, steps), **timers})
    ours = peers.pop("wci_sim")
    rows = [[name, *(times[job] for job in JOBS)] for name, times in {"wci_sim": ours, **peers}.items()]
    if peers:
        ratios = (min(times[job] for times in peers.values()) / ours[job] for job in JOBS)
        rows.append(["times faster than the fastest", *(f"{ratio:.1f}" for ratio in ratios)])
    title = f"Milliseconds through Session: {len(pages)} pages, {sum(map(len, steps.values()))} actions"
    print_table(title, ["", *JOBS.values()], rows)
    if not peers:
        print("The JavaScript DOMs were not timed: they need node, and `npm install` in benchmarks/.")


if __name__ == "__main__":
    main()
