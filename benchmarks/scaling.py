"""How cost grows with the page, and memory with use: python -m benchmarks.scaling"""

import gc
import os
import time
from pathlib import Path

from benchmarks.timing import SAMPLE_PAGES, best_ms, print_table
from wci_sim import Session

SIZES = (100, 1_000, 10_000)
ACTIONS = {
    "fill": lambda session, row: session.fill(f"text-{row}", "x"),
    "click a radio": lambda session, row: session.click(f"radio-{row}"),
    "click a radio's label": lambda session, row: session.click(f"label-{row}"),
    "focus": lambda session, row: session.focus(f"text-{row}"),
    "check, and a listener adds a node": lambda session, row: session.check(f"box-{row}"),
    "fill + distil": lambda session, row: (session.fill(f"text-{row}", "x"), session.distil_json()),
}
WHOLE_PAGE_JOBS = {
    "open + distil": lambda session: (session.open(), session.distil_json(max_nodes=None)),
    "scoped Markdown": lambda session: session.distil_markdown(scope="form", max_nodes=None),
    "select": lambda session: session.select("menu", "0"),
    "reset": lambda session: session.click("reset"),
    "submit": lambda session: session.submit("form"),
}


def form_session(controls):
    """One form with that many controls, all its radios in one group, and a select with five times as many options."""
    rows = "".join(
        f"""<label data-wci-id=label-{row} for=r{row}>Pick</label><input data-wci-id=radio-{row} id=r{row} type=radio
        name=one><input data-wci-id=text-{row} name=t{row}><input data-wci-id=box-{row} type=checkbox name=b{row}>"""
        for row in range(controls // 3)
    )
    options = "".join(f"<option>{number}" for number in range(5 * controls))
    page = f"""<form data-wci-id=form data-wci-role=landmark method=post action=/done>{rows}
        <select data-wci-id=menu name=menu>{options}</select><input data-wci-id=reset type=reset></form><p id=out>"""
    session = Session({"/": page, "/done": "Done"})

    def add_node(event):
        event.target.owner_document.get_element_by_id("out").inner_html = "<b data-wci-id=saved>Saved</b>"

    session.on("[type=checkbox]", "change", add_node)
    session.open()
    return session


def time_actions():
    rows = [[name] for name in ACTIONS]
    for size in SIZES:
        for row, act in zip(rows, ACTIONS.values(), strict=True):
            session, places = form_session(size), range(0, size // 3, size // 100)
            row.append(1000 * best_ms(places, lambda place, act=act, session=session: act(session, place)))
    header = ["controls", *(f"{size:,}" for size in SIZES), "largest / smallest"]
    print_table("Microseconds for an action", header, [[*row, row[-1] / row[1]] for row in rows])


def time_whole_page_jobs():
    rows = [[name] for name in WHOLE_PAGE_JOBS]
    for size in SIZES:
        rounds = []
        for _ in range(3):
            session = form_session(size)
            rounds.append([best_ms([session], job, rounds=1) for job in WHOLE_PAGE_JOBS.values()])
        for row, times in zip(rows, zip(*rounds, strict=True), strict=True):
            row.append(min(times))
    header = ["controls (and 5 times the options)", *(f"{size:,}" for size in SIZES), "last step's growth"]
    print_table("Milliseconds, the first time on a page", header, [[*row, row[-1] / row[-2]] for row in rows])


def resident_megabytes():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def memory_row(name, count, use):
    start, sizes = time.perf_counter(), []
    for number in range(1, count + 1):
        use(number)
        if number in (count // 10, count // 2, count):
            sizes.append(resident_megabytes())
    return [name, *sizes, time.perf_counter() - start]


def measure_memory():
    session, site = form_session(100), {"/": (SAMPLE_PAGES / "long-form.html").read_bytes()}
    actions = list(ACTIONS.values())

    def visit(_):
        with Session(site) as visitor:
            visitor.open()
            visitor.distil_json()

    rows = [
        memory_row("10,000 sessions", 10_000, visit),
        memory_row("60,000 actions", 60_000, lambda number: actions[number % 6](session, number // 6 % 33)),
    ]
    print_table("Megabytes resident", ["", "after a tenth", "after half", "at the end", "seconds"], rows)


if __name__ == "__main__":
    if Path("/proc/self/statm").exists():
        measure_memory()
    time_actions()
    time_whole_page_jobs()
