"""A person's action beside the bridge's, on pages with no listeners: python -m benchmarks.person [FOLDER]"""

import sys
import time
from pathlib import Path

from benchmarks.timing import ROUNDS, SAMPLE_PAGES, print_table
from wci_sim import Session

FORM = """<form><input data-wci-id=a><input data-wci-id=b><input data-wci-id=box type=checkbox>
<select data-wci-id=pick><option>1<option>2</select><textarea data-wci-id=essay></textarea>
<button data-wci-id=one type=button>One</button><button data-wci-id=two type=button><b>Two</b></button></form>
<form action=/sent><input name=q><button data-wci-id=send>Send</button></form><a data-wci-id=link href=/sent>Go</a>"""
# Requests take turns, so that each moves the pointer and the focus, or changes a value.
JOBS = {
    "click a link": [("link", "click", None)],
    "click to submit": [("send", "click", None)],
    "click, to no effect": [("one", "click", None), ("two", "click", None)] * 10,
    "fill": [("a", "fill", "tea"), ("b", "fill", "toast"), ("a", "fill", "jam"), ("b", "fill", "milk")] * 10,
    "fill, 10,000 characters": [("essay", "fill", "x" * 10_000), ("essay", "fill", "y" * 10_000)] * 10,
    "check": [("box", "check", True), ("box", "check", False)] * 10,
    "select": [("pick", "select", "2"), ("pick", "select", "1")] * 10,
}


def microseconds(sessions, steps):
    """Processor time for one action."""
    start = time.process_time()
    for session in sessions:
        for node, action, value in steps:
            result = session.dispatch({"nodeId": node, "action": action, "value": value})
            assert result, result.error
    return (time.process_time() - start) * 1e6 / len(sessions) / len(steps)


def main():
    files = sorted(Path(sys.argv[1] if sys.argv[1:] else SAMPLE_PAGES).rglob("*.html"))[:10]
    pages = [file.read_text("utf-8", "replace").replace("</body>", f"{FORM}</body>") for file in files]
    for annotate in (True, False):
        sides = [
            [Session({"/": page, "/sent": page}, annotate=annotate, acts_as=acts_as) for page in pages]
            for acts_as in ("bridge", "person")
        ]
        for session in sides[0] + sides[1]:
            session.open()
        rows = []
        for job, steps in JOBS.items():
            rounds = [[microseconds(sessions, steps) for sessions in sides] for _ in range(2 * ROUNDS)]
            bridge, person = map(min, zip(*rounds, strict=True))
            rows.append((job, bridge, person, person / bridge))
        print_table(f"Microseconds, annotate={annotate}", ("Action", "Bridge", "Person", "Ratio"), rows)


if __name__ == "__main__":
    main()
