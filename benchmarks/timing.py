"""What the benchmarks share: pages, a stopwatch, the JavaScript peers and a table."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from wci_sim import parse_html, prune_dom

HERE = Path(__file__).parent
SAMPLE_PAGES = HERE.parent / "corpora" / "pages"
ROUNDS = 6
TURNS = 3


def annotated_pages(folder):
    """The bytes of each annotated page below `folder`, by a path to serve it at."""
    files = sorted(Path(folder).rglob("*.htm*"))
    pages = [data for data in map(Path.read_bytes, files) if prune_dom(parse_html(data))]
    if not pages:
        sys.exit(f"{folder} holds no HTML pages with data-wci-* attributes")
    return {f"/page-{number}.html": data for number, data in enumerate(pages)}


def best_ms(items, run, rounds=ROUNDS):
    """Milliseconds an item in the fastest round, which is how peer.mjs measures."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        for item in items:
            run(item)
        times.append(time.perf_counter() - start)
    return min(times) * 1000 / len(items)


def best_of_turns(timers):
    """Each timer's best time for each job. They take turns, so that a slow spell of the machine decides no ratio."""
    turns = [{name: timer() for name, timer in timers.items()} for _ in range(TURNS)]
    return {name: {job: min(turn[name][job] for turn in turns) for job in turns[0][name]} for name in timers}


def has_node_packages():
    return shutil.which("node") is not None and (HERE / "node_modules").is_dir()


def run_node(script, *arguments, workload):
    """Run a script of this folder on a JSON workload, and return the JSON that it prints."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "workload.json")
        path.write_text(json.dumps(workload))
        command = ["node", "--max-old-space-size=8192", script, *arguments, str(path)]
        return json.loads(subprocess.run(command, cwd=HERE, check=True, stdout=subprocess.PIPE).stdout)


def print_table(title, header, rows):
    table = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD)
    for number, name in enumerate(header):
        table.add_column(name, justify="right" if number else "left")
    for row in rows:
        table.add_row(
            *(cell if isinstance(cell, str) else f"{cell:,.0f}" if cell >= 99.95 else f"{cell:#.3g}" for cell in row)
        )
    Console(width=120).print(table)
