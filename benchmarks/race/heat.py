"""One side's run of one row, in a process of its own. It reads its job as JSON, and prints its times and end states."""

import cProfile
import json
import random
import re
import sys
import time
from contextlib import closing

from benchmarks.race.episodes import episode
from benchmarks.race.sides import lightpanda_sessions, our_sessions

PATIENCE_SECONDS = 2


def view_that_shows(session, view, pattern):
    """An app may render a little after an action has returned."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not re.search(pattern, view):
        if time.monotonic() > deadline:
            sys.exit(f"{type(session).__name__} never showed {pattern!r}:\n{view}")
        view = session.view()
    return view


def find_control(session, view, step):
    start = re.search(rf"{step.after}\b", view)
    control = start and re.compile(session.CONTROL.format(name=step.control)).search(view, start.start())
    if not control:
        sys.exit(f"{type(session).__name__} does not offer the control of {step}:\n{view}")
    return control[1]


def play(new_session, app, seed):
    """The milliseconds of an episode, and the text that it left in the page."""
    shows, steps = episode(app, seed)
    start = time.perf_counter()
    with closing(new_session()) as session:
        view = view_that_shows(session, session.open(f"/{app}"), shows)
        for step in steps:
            session.act(find_control(session, view, step), step.value)
            view = view_that_shows(session, session.view(), step.shows)
        paused = time.perf_counter()
        text = " ".join(session.text().split())
        start += time.perf_counter() - paused
    return (time.perf_counter() - start) * 1000, text


def read_pages(new_session, paths, seed):
    """The mean milliseconds of a page, and the words in each one's view."""
    start = time.perf_counter()
    with closing(new_session()) as session:
        views = {path: session.open(path) for path in random.Random(seed).sample(paths, len(paths))}
    ms = (time.perf_counter() - start) * 1000 / len(paths)
    return ms, {path: sorted(set(re.findall("[a-z]{4,}", view))) for path, view in views.items()}


def run(side, origin, row, paths, seeds, profile):
    sessions = lightpanda_sessions if side == "Lightpanda" else our_sessions
    with sessions(origin, scripts=row != "pages") as new_session:

        def timed():
            if row == "pages":
                return [read_pages(new_session, paths, seeds[0])]
            return [play(new_session, row, seed) for seed in seeds]

        if row != "pages":
            play(new_session, row, "warm-up")
        if not profile:
            return timed()
        with cProfile.Profile() as profiler:
            results = timed()
        profiler.dump_stats(profile)
        return results


if __name__ == "__main__":
    print(json.dumps(run(**json.load(sys.stdin))))
