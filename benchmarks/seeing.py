"""What the outline holds, against Chromium, and what it costs in tokens: python -m benchmarks.seeing FOLDER...

Unannotated pages are drawn from each FOLDER, and every side gets them without their scripts. It needs `chromium` on
PATH, a Playwright that has `Page.aria_snapshot`, Lightpanda and tokenizers.
"""

import argparse
import re
from collections import Counter
from pathlib import Path
from urllib.parse import quote

from benchmarks.chromium import chromium
from benchmarks.race.sides import lightpanda_sessions
from benchmarks.saved_pages import draw_site
from benchmarks.server import serving, static
from benchmarks.timing import print_table
from wci_sim import Session
from wci_sim.distiller import FORMAT_NAMES
from wci_sim.distiller.tokenizer import Tokenizer
from wci_sim.spec.handles import Handles

BUDGETS = (500, 2000)
CONTROL_ROLES = re.compile(
    "button|checkbox|combobox|link|listbox|menuitem.*|radio|searchbox|slider|spinbutton|switch|tab|textbox|treeitem"
    "|ColorWell|Date|DateTime|DisclosureTriangle.*|InputTime|doc-(backlink|biblioref|glossref|noteref)"
)
# A hidden checkbox or file input shows through its label.
SHOWN = """() => {
  const shows = (each) => each.checkVisibility({ visibilityProperty: true });
  return [...document.querySelectorAll("*")].map((each) => [each, ...(each.labels ?? [])].some(shows));
}"""


def words(text):
    return Counter(re.findall(r"\w+", text.casefold()))


def elements_below(node):
    for child in node.get("children", ()):
        if child["nodeType"] == 1:
            yield child["backendNodeId"]
            yield from elements_below(child)


def chromiums_controls(devtools):
    """The place in tree order of each element that the accessibility tree has as a control."""
    nodes = devtools.send("Accessibility.getFullAXTree")["nodes"]
    exposed = [node for node in nodes if not node["ignored"] and CONTROL_ROLES.fullmatch(node["role"]["value"])]
    ids = {node.get("backendDOMNodeId") for node in exposed}
    root = devtools.send("DOM.getDocument", {"depth": -1})["root"]
    return {place for place, each in enumerate(elements_below(root)) if each in ids}


def our_controls(document, outline):
    """Likewise for the nodes of an outline, apart from its regions."""
    numbers, given = (
        set(map(int, re.findall(r"\]\(@(\d+)(?!\d| scope| submit)", outline))),
        Handles.of(document).numbers,
    )
    return {place for place, each in enumerate(document.descendants()) if given.get(each.key) in numbers}


def compare(session, tab, devtools):
    """Gives the counts for one page, the outline, and a line for each miss."""
    outline, shown = session.distil_outline(), tab.evaluate(SHOWN)
    elements = list(session.document.descendants())
    assert len(elements) == len(shown), f"the two trees of {session.url} differ"
    theirs, ours = chromiums_controls(devtools), our_controls(session.document, outline)
    # A picture link is left out beside another link to its address.
    addresses = {elements[place].attr("href") for place in ours} - {None, "#"}
    twins = {place for place in theirs - ours if elements[place].attr("href") in addresses}
    missed, hidden = theirs - ours - twins, {place for place in ours if not shown[place]}
    text = words(tab.inner_text("body"))
    # A link can begin or end inside a word.
    lost = text - (words(outline) | words(re.sub(r"\[(?=[^\[]*\]\(@)|\]\(@\d+\)", "", outline)))
    counts = Counter(controls=len(theirs), missed=len(missed), offered=len(ours), hidden=len(hidden))
    counts.update(words=text.total(), lost=lost.total(), twins=len(twins))
    misses = [f"not offered: {elements[place].outer_html[:200]!r}" for place in sorted(missed)]
    misses += [f"hidden: {elements[place].outer_html[:200]!r}" for place in sorted(hidden)]
    return counts, outline, misses + [f"words lost: {dict(lost.most_common(12))}"] * bool(lost)


def is_over_budget(session, count):
    """Whether the default counter lets any view of the page be a tenth over its budget."""
    views = ((session.render(format, max_tokens=budget), budget) for format in FORMAT_NAMES for budget in BUDGETS)
    return any(count(view.text) > 1.1 * budget for view, budget in views)


def measure(folder, arguments, tab, count):
    totals, devtools = Counter(), tab.context.new_cdp_session(tab)
    pages, sheets = draw_site(folder, arguments.pages, arguments.seed)
    with serving(static(pages | sheets)) as origin, Session(origin, annotate=True) as session:
        for path in map(quote, pages):
            tab.goto(origin + path)
            session.open(path)
            counts, outline, misses = compare(session, tab, devtools)
            with lightpanda_sessions(origin) as new_session:  # afresh, since its ids grow
                tree = new_session().open(path)
            totals.update(counts, pages=1, over=is_over_budget(session, count))
            totals.update(ours=count(outline), playwright=count(tab.aria_snapshot(mode="ai")), lightpanda=count(tree))
            totals.update(text=count(" ".join(tab.inner_text("body").split())))
            for line in misses if arguments.misses else ():
                print(f"{path}: {line}")
    if not totals:
        raise SystemExit(f"{folder} holds no unannotated HTML pages")
    return totals


def rows_for(totals):
    def share(part, whole):
        return f"{part / whole:.2%}"

    return {
        "pages": str(totals["pages"]),
        "Chromium's controls": f"{totals['controls']:,}",
        "  offered": share(totals["controls"] - totals["missed"], totals["controls"]),
        "    through another link to their address": share(totals["twins"], totals["controls"]),
        "offered, but hidden in Chromium": share(totals["hidden"], totals["offered"]),
        "shown words in the outline": share(totals["words"] - totals["lost"], totals["words"]),
        "tokens": f"{totals['ours']:,}",
        "  of Playwright's snapshot": share(totals["ours"], totals["playwright"]),
        "  of Lightpanda's tree": share(totals["ours"], totals["lightpanda"]),
        "the shown text alone": f"{totals['text']:,}",
        "  of Playwright's": share(totals["text"], totals["playwright"]),
        "  of Lightpanda's": share(totals["text"], totals["lightpanda"]),
        "pages a tenth over a budget": str(totals["over"]),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--pages", type=int, default=50, help="from each folder")
    parser.add_argument("--seed", type=int, default=0, help="for another draw of pages")
    parser.add_argument("--tokenizer", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--misses", action="store_true", help="list the controls and words that differ")
    arguments = parser.parse_args()
    count = Tokenizer(arguments.tokenizer)
    with chromium() as browser:
        tab = browser.new_page(viewport={"width": 1280, "height": 720})
        columns = [rows_for(measure(folder, arguments, tab, count)) for folder in arguments.folders]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    print_table("The outline", ["", *(folder.name for folder in arguments.folders)], rows)


if __name__ == "__main__":
    main()
