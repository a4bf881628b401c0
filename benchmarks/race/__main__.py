"""Race wci_sim against Lightpanda on saved pages and six apps. docs/performance.md has the method."""

import argparse
import compileall
import json
import os
import pstats
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.race.site import PACKAGES, saved_pages, site
from benchmarks.server import serving
from benchmarks.timing import HERE, print_table

ROOT = HERE.parent
OURS, PEER = "wci_sim", "Lightpanda"
# Each row's title, and how many times Lightpanda's speed it aims for.
ROWS = {
    "pages": ("Saved news and blog pages", 2),
    "table": ("React table", 1),
    "board": ("React board with a dialog", 1),
    "list": ("Vue list, filtered as you type", 1),
    "orders": ("Server-rendered jQuery and Bootstrap", 2),
    "trains": ("Svelte form in steps, with a JSON API", 1),
    "inbox": ("htmx and Alpine inbox", 1),
}
LEAST_SHARED_WORDS = 0.85


def parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.race", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; by default all")
    parser.add_argument("--against", metavar="COMMIT", help="also time the wci_sim of that commit")
    parser.add_argument("--alone", action="store_true", help="leave Lightpanda out")
    parser.add_argument("--rounds", type=int, default=3, help="new processes for each side and row")
    parser.add_argument("--episodes", type=int, default=5, help="in each round, after one that warms up")
    parser.add_argument("--seed", type=int, default=0, help="for other steps")
    parser.add_argument("--tuning", action="store_true", help="use the half of the pages that gives no figure")
    parser.add_argument("--pages", type=int, help="use only so many pages")
    parser.add_argument("--profile", type=Path, metavar="FILE", help="run one round of wci_sim under cProfile")
    parser.add_argument("--save-pages", type=Path, metavar="FOLDER", help="only write the pages, as they are served")
    arguments = parser.parse_args()
    arguments.rows = arguments.rows or list(ROWS)
    if not ROWS.keys() >= set(arguments.rows):
        parser.error(f"the rows are {', '.join(ROWS)}")
    if any(count is not None and count < 1 for count in (arguments.rounds, arguments.episodes, arguments.pages)):
        parser.error("--rounds, --episodes and --pages must be at least 1")
    if arguments.profile and len(arguments.rows) > 1:
        parser.error("--profile takes one row")
    if not (PACKAGES / "htmx.org").is_dir():
        parser.error("the pages and apps come from npm: run `npm install` in benchmarks/")
    return arguments


def check_out(commit, folder):
    archive = subprocess.run(["git", "archive", commit, "wci_sim"], cwd=ROOT, stdout=subprocess.PIPE)
    if archive.returncode:
        sys.exit(archive.returncode)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def run_heat(folder, **job):
    """The new process imports the wci_sim that is in `folder`."""
    command, env = [sys.executable, "-m", "benchmarks.race.heat"], os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(command, cwd=folder, env=env, input=json.dumps(job), stdout=subprocess.PIPE, text=True)
    return json.loads(done.stdout) if done.returncode == 0 else sys.exit(done.returncode)


def shared_words(ours, theirs):
    """Of the words in the views of each page, the share that both sides have."""
    pairs = [(set(ours[path]), set(theirs[path])) for path in ours]
    return sum(len(one & other) for one, other in pairs) / sum(len(one | other) for one, other in pairs)


def check_same_work(row, side, ours, theirs):
    if row != "pages" and ours != theirs:
        sys.exit(f"{OURS} and {side} left the {row} app in different states:\n{ours}\n{theirs}")
    if row == "pages" and (share := shared_words(ours, theirs)) < LEAST_SHARED_WORDS:
        sys.exit(f"the views of {OURS} and {side} share only {share:.0%} of their words")


def race(row, sides, origin, paths, arguments):
    """Each side's median milliseconds. The sides take turns, and in each round all take the same new steps."""
    times = {side: [] for side in sides}
    for number in range(1 if arguments.profile else arguments.rounds):
        seeds = [f"{arguments.seed} {number} {each}" for each in range(arguments.episodes)]
        job = {"origin": origin, "row": row, "paths": paths, "seeds": seeds}
        job["profile"] = arguments.profile and str(arguments.profile.absolute())
        results = {side: run_heat(folder, side=side, **job) for side, folder in sides.items()}
        for side, own in results.items():
            for (ms, state), (_, our_state) in zip(own, results[OURS], strict=True):
                check_same_work(row, side, our_state, state)
                times[side].append(ms)
    return {side: statistics.median(each) for side, each in times.items()}


def print_results(sides, results):
    others = [side for side in sides if side != OURS]
    header = ["", *sides, *(f"times as fast as {side}" for side in others), *["goal"] * (PEER in sides)]
    rows = [
        [ROWS[row][0], *ms.values(), *(f"{ms[side] / ms[OURS]:.2f}" for side in others)]
        + [str(ROWS[row][1])] * (PEER in sides)
        for row, ms in results.items()
    ]
    print_table("Milliseconds a page or an episode", header, rows)


def main():
    arguments = parse_arguments()
    pages = saved_pages(tuning=arguments.tuning, count=arguments.pages) if "pages" in arguments.rows else {}
    if arguments.save_pages:
        arguments.save_pages.mkdir(parents=True, exist_ok=True)
        for path, page in pages.items():
            (arguments.save_pages / path[1:]).write_bytes(page)
        return
    with tempfile.TemporaryDirectory() as folder, serving(site(arguments.rows, pages)) as origin:
        sides = {OURS: ROOT}
        if arguments.against and not arguments.profile:
            sides[arguments.against] = check_out(arguments.against, folder)
        for root in sides.values():  # as pip does when it installs
            compileall.compile_dir(Path(root, "wci_sim"), quiet=1)
        if not (arguments.alone or arguments.profile):
            sides[PEER] = ROOT
        results = {row: race(row, sides, origin, list(pages), arguments) for row in arguments.rows}
    if arguments.profile:
        pstats.Stats(str(arguments.profile)).strip_dirs().sort_stats("tottime").print_stats(40)
    else:
        print_results(sides, results)


main()
