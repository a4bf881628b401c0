"""Every feature through the library, the command line and MCP: python -m benchmarks.features [PAGE ...]

A page without annotations is annotated first.
"""

import asyncio
import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mcp import Client, StdioServerParameters, stdio_client

from benchmarks.timing import HERE, SAMPLE_PAGES, best_ms, has_node_packages, print_table
from wci_sim import Session, annotate_html, parse_html, prune_dom, validate_document
from wci_sim.annotator import keep_annotated
from wci_sim.fuzz import fuzz
from wci_sim.session import replay

# Every page gets the same form to act on.
FORM = """<form data-wci-id=probe data-wci-role=landmark method=post action=/done.html>
<input data-wci-id=probe-field data-wci-role=form data-wci-action=fill name=q></form>"""
FILL = {"nodeId": "probe-field", "action": "fill", "value": "tea"}
SUBMIT = {"nodeId": "probe", "action": "submit"}
RULES = "Deny-Scope: admin\nRate-Limit-Actions: 1000000\nRate-Limit-Distil: 1000000"
CALLS = {"wci_open_page": {"url": "/"}, "wci_distil": {}, "wci_act": FILL, "wci_distil_changes": {}, "wci_validate": {}}
OUTLINE_CALLS = {"wci_open_page": {"url": "/source.html"}, "wci_distil": {}}
COMMAND = [sys.executable, "-m", "wci_sim"]


def write_site(source, folder):
    text = parse_html(source.read_bytes()).serialize()
    annotated = text if prune_dom(parse_html(text)) else annotate_html(text)
    (folder / "source.html").write_text(text, "utf-8-sig")
    (folder / "index.html").write_text(annotated.replace("</body>", f"{FORM}</body>"), "utf-8-sig")
    (folder / "done.html").write_text("Done")
    (folder / "wci.txt").write_text(RULES)
    (folder / "steps.jsonl").write_text(f"{json.dumps(FILL)}\n{json.dumps(SUBMIT)}\n")


def time_library(folder):
    def opened():
        session = Session(folder)
        session.open()
        return session

    def first_time(job):
        return min(best_ms([opened()], job, rounds=1) for _ in range(3))

    def after_an_action(job):
        session = opened()
        return best_ms(range(5), lambda _: (session.dispatch(FILL), job(session)))

    def outline(**options):
        session = Session(folder, annotate=True)
        session.open("/source.html")
        return session.distil_outline(**options)

    def fuzz_briefly(_):
        fuzz(lambda: Session(folder), examples=3, steps=3)

    recorded, source = opened(), (folder / "source.html").read_bytes()
    recorded.dispatch_sequence([FILL, SUBMIT])
    return {
        "open": best_ms([None], lambda _: opened()),
        "first JSON view": first_time(Session.distil_json),
        "first Markdown view": first_time(Session.distil_markdown),
        "first compact view": first_time(Session.distil_compact),
        "first scoped view": first_time(lambda session: session.distil_json(scope="probe")),
        "action under a policy": after_an_action(lambda session: None),
        "action + JSON": after_an_action(Session.distil_json),
        "action + Markdown": after_an_action(Session.distil_markdown),
        "action + compact": after_an_action(Session.distil_compact),
        "action + budgeted view": after_an_action(lambda session: session.distil_json(max_tokens=1000)),
        "action + diff": after_an_action(Session.distil_changes),
        "action + selector": after_an_action(lambda session: session.document.query_selector_all("form input:valid")),
        "action + fork": after_an_action(Session.fork),
        "first submit": first_time(lambda session: session.dispatch(SUBMIT)),
        "parse + annotate": best_ms([source], lambda page: keep_annotated(parse_html(page)), rounds=3),
        "open + outline, unannotated": best_ms([None], lambda _: outline()),
        "the same, part 1 at 2,000 tokens": best_ms([None], lambda _: outline(max_tokens=2000)),
        "the same, searched": best_ms([None], lambda _: outline(find="the")),
        "action + outline": after_an_action(Session.distil_outline),
        "validate": first_time(lambda session: validate_document(session.document)),
        "replay 3 steps": best_ms([recorded.trace], lambda trace: replay(trace, folder), rounds=3),
        "fuzz 3 sessions": best_ms([None], fuzz_briefly, rounds=1),
    }


def time_commands(folder):
    page = folder / "index.html"
    commands = {
        "wci-sim distil": [*COMMAND, "distil", page],
        "wci-sim distil, outline": [*COMMAND, "distil", folder / "source.html", "--annotate", "--format", "outline"],
        "wci-sim run": [*COMMAND, "run", folder, folder / "steps.jsonl"],
        "wci-sim annotate": [*COMMAND, "annotate", folder / "source.html"],
        "wci-sim validate": [*COMMAND, "validate", page],
    }
    if has_node_packages():
        commands["node with linkedom, distilling"] = ["node", HERE / "distil.mjs", page]

    def run(command):
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode > ("validate" in command):
            raise SystemExit(done.stderr)

    return {name: best_ms([command], run, rounds=5) for name, command in commands.items()}


async def time_tools(folder, calls, *options):
    server, times = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp", str(folder), *options]), {}
    with Path(os.devnull).open("w") as quiet:
        async with Client(stdio_client(server, quiet)) as client:
            for name, arguments in list(calls.items()) * 3:
                start = time.perf_counter()
                if (answer := await client.call_tool(name, arguments)).is_error:
                    raise SystemExit(answer.content[0].text)
                times.setdefault(" ".join(["MCP", name, *options]), []).append((time.perf_counter() - start) * 1000)
    return {name: min(each) for name, each in times.items()}


def main():
    pages = list(map(Path, sys.argv[1:])) or [SAMPLE_PAGES / "sign-in.html", SAMPLE_PAGES / "seat-map.html"]
    compileall.compile_dir(HERE.parent / "wci_sim", quiet=1)  # as installing it does
    columns = []
    for page in pages:
        with tempfile.TemporaryDirectory() as name:
            write_site(page, folder := Path(name))
            nodes = len(prune_dom(parse_html((folder / "index.html").read_bytes()), max_nodes=None))
            size = {"kB of source": f"{page.stat().st_size / 1000:,.0f}", "nodes": f"{nodes:,}"}
            tools = asyncio.run(time_tools(folder, CALLS))
            tools |= asyncio.run(time_tools(folder, OUTLINE_CALLS, "--annotate"))
            columns.append(size | time_library(folder) | time_commands(folder) | tools)
    rows = [[job, *(column[job] for column in columns)] for job in columns[0]]
    print_table("Milliseconds", ["", *(page.name for page in pages)], rows)


if __name__ == "__main__":
    main()
