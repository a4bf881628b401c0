"""The annotator's speed and accuracy on the WCI evaluation dataset: python -m benchmarks.annotator FOLDER

FOLDER holds */raw.html and */annotated.html, with targets.json (each page's goal element) and names.json (Chromium's
accessible name for each `a[href],button,input,select,textarea` of a raw page, in tree order).
"""

import argparse
import json
import re
from functools import partial
from pathlib import Path

from benchmarks.timing import best_ms, best_of_turns, has_node_packages, print_table, run_node
from wci_sim import Session, WciDistiller, parse_html
from wci_sim.annotator import annotate

CONTROLS = "a[href],button,input,select,textarea"
COMPARED_CHARACTERS = 60
HAS_TEXT = re.compile(r'(.*):has-text\("(.*)"\)')


def squeezed(text):
    return "".join(text.lower().split())


def missed_names(page, names):
    """The names that the descriptions of their controls do not hold, each with that description."""
    document = parse_html(page)
    document.ignores_sheets = True  # as when the names were taken
    described = {inference.element: inference.desc for inference in annotate(document)}
    pairs = zip(names, document.query_selector_all(CONTROLS), strict=True)
    found = [(name, described.get(control, "")) for name, control in pairs if name]
    return [(name, desc) for name, desc in found if squeezed(name[:COMPARED_CHARACTERS]) not in squeezed(desc)]


def shows_goal(page, selectors):
    document = parse_html(page)
    ids = {inference.element: inference.id for inference in annotate(document)}
    goal = next(filter(None, (first_match(document, selector) for selector in selectors)), None)
    return ids.get(goal) in {node.id for node in WciDistiller().distil(document).nodes}


def first_match(document, selector):
    """The selectors are Playwright's, which adds `:has-text`."""
    css, text = match.groups() if (match := HAS_TEXT.fullmatch(selector)) else (selector, "")
    matches = document.query_selector_all(css)
    return next((element for element in matches if squeezed(text) in squeezed(element.text_content)), None)


def time_loading(pages):
    session = Session({f"/{name}.html": page for name, page in pages.items()}, annotate=True)

    def load(name):
        session.open(f"/{name}.html")
        session.distil_json()

    return {"load": best_ms(list(pages), load)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true", help="list each name and goal that was missed")
    arguments = parser.parse_args()
    folder = arguments.folder
    pages = {path.parent.name: path.read_bytes() for path in sorted(folder.glob("*/raw.html"))}
    if not (pages and (folder / "names.json").exists() and (folder / "targets.json").exists()):
        parser.error(f"{folder} does not hold */raw.html, names.json and targets.json")
    names, targets = (json.loads((folder / file).read_bytes()) for file in ("names.json", "targets.json"))

    misses = [(page, *miss) for page in pages for miss in missed_names(pages[page], names[page])]
    lost = [page for page in pages if not shows_goal(pages[page], targets[page]["rawSelectors"])]
    named = sum(bool(name) for page in pages for name in names[page])
    scores = [
        ["descriptions that hold Chromium's name", f"{named - len(misses):,}", f"{named:,}"],
        ["goal elements in the default view", str(len(pages) - len(lost)), str(len(pages))],
    ]
    print_table("Accuracy", ["", "found", "of"], scores)
    if arguments.misses:
        print(*(f"{page}: {name!r} is described as {desc!r}" for page, name, desc in misses), sep="\n")
        print(*(f"{page}: the goal is not in the view" for page in lost), sep="\n")

    timers = {"wci_sim": partial(time_loading, pages)}
    if has_node_packages():
        # The peer times an action too, so it needs one.
        workload = [workload_for(folder / page / "annotated.html") for page in pages]
        timers["linkedom"] = partial(run_node, "peer.mjs", "linkedom", workload=workload)
    ours, *peers = (times["load"] for times in best_of_turns(timers).values())
    rows = [["wci_sim: parse + annotate + distil of the raw page, through Session", ours]]
    for peer in peers:
        rows += [["linkedom: parse + distil of the annotated page", peer], ["times faster", f"{peer / ours:.1f}"]]
    print_table(f"Milliseconds a page, over {len(pages)} pages", ["", "ms"], rows)
    if not has_node_packages():
        print("linkedom was not timed: it needs node, and `npm install` in benchmarks/.")


def workload_for(path):
    html = path.read_text(encoding="utf-8")
    first = WciDistiller().distil(parse_html(html)).nodes[0]
    return {"html": html, "steps": [{"nodeId": first.id, "action": "click"}]}


if __name__ == "__main__":
    main()
