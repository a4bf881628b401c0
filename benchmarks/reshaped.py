"""What a page costs once scripts have changed it, beside the same page freshly parsed.

python -m benchmarks.reshaped [FOLDER]
"""

import argparse
import gc
import time
from pathlib import Path

from benchmarks.timing import SAMPLE_PAGES, print_table
from wci_sim import WciBridge, WciDistiller, parse_html
from wci_sim.annotator import keep_annotated

SELECTORS = (
    "a[href]",
    "button, input, select",
    ".toast",
    "#nothing",
    "[role=dialog]",
    "li > a",
    "form input[name]",
    "h1, h2",
    "div.row span",
    "p",
)
ACTIONS_A_PAGE = 20
TURNS = 3


def mark(document):
    """What a feature test or a theme switch does."""
    document.document_element.class_list.add("js")


def reshape(document):
    """What widgets do: add a part, move one, drop some, and redraw a few."""
    mark(document)
    document.body.insert_adjacent_html("afterbegin", '<div class="toast">Saved <button>Undo</button></div>')
    for number, element in enumerate(document.query_selector_all("ul, p, button")[::4]):
        if number % 4 == 0:
            element.inner_html = element.inner_html
        elif number % 4 == 1:
            element.parent_node.append(element)
        elif number % 4 == 2:
            element.class_list.add("active")
        else:
            element.remove()


def redraw(document):
    """What a framework does: make every element itself."""
    document.body.inner_html = document.body.inner_html


def select(document):
    for selector in SELECTORS:
        document.query_selector_all(selector)


def look(document):
    keep_annotated(document)
    return WciDistiller().distil(document)


def seconds(job, *arguments):
    start = time.process_time()
    job(*arguments)
    return time.process_time() - start


def time_jobs(make):
    """Each job's seconds on a page that `make` gives."""
    document = make()
    times = {"selectors": seconds(select, document)}
    document.body.append(document.create_element("p"))
    times["again, after a change"] = seconds(select, document)
    document = make()
    times["annotate + distil"] = seconds(look, document)
    nodes = [node for node in look(document).nodes if node.action in ("click", "check", "fill")][:ACTIONS_A_PAGE]
    requests = [{"nodeId": node.id, "action": node.action, "value": node.action == "check" or "4"} for node in nodes]
    times["actions"] = seconds(list, map(WciBridge(document).dispatch, requests))
    return times


def compare(pages, change):
    """How many times as long each job takes on the changed pages as on their markup, parsed."""
    totals = {}
    for page in pages:

        def changed(page=page):
            document = parse_html(page)
            change(document)
            return document

        markup = changed().serialize()
        makers = {"changed": changed, "parsed": lambda markup=markup: parse_html(markup)}
        gc.collect()
        turns = [{name: time_jobs(make) for name, make in makers.items()} for _ in range(TURNS)]
        for name, jobs in turns[0].items():
            for job in jobs:
                totals[job, name] = totals.get((job, name), 0) + min(turn[name][job] for turn in turns)
    return {job: totals[job, "changed"] / totals[job, "parsed"] for job, _ in totals}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", default=SAMPLE_PAGES)
    files = sorted(Path(parser.parse_args().folder).rglob("*.htm*"))
    pages = [page for page in map(Path.read_bytes, files) if b"data-wci-" not in page] or [*map(Path.read_bytes, files)]
    changes = {"a class on <html>": mark, "parts added, moved and redrawn": reshape, "all redrawn": redraw}
    ratios = {name: compare(pages, change) for name, change in changes.items()}
    jobs = list(ratios["all redrawn"])
    rows = [[name, *(f"{each[job]:.2f}" for job in jobs)] for name, each in ratios.items()]
    print_table(f"Times the cost on the same page untouched: {len(pages)} pages", ["", *jobs], rows)


if __name__ == "__main__":
    main()
