"""Each feature through Python, the command line and MCP, at a usual size and at ten times that.

The usual page has 100 rows, and the usual database 1 MB. Python and MCP are timed from an open page, and a command as
a whole process, so the row `open` shows what every command costs. Each job stops the run unless it did its work.
"""

import argparse
import asyncio
import compileall
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mcp import Client, StdioServerParameters, stdio_client

from benchmarks.feature_site import DATABASE, fill_database, notes_app, parcels_app
from benchmarks.timing import HERE, print_table
from wci_sim import Episode, Session, replay
from wci_sim.fuzz import fuzz

SIZES = (100, 1000)
ROUNDS, ENOUGH_SECONDS = 3, 2
ENVIRONMENT = os.environ | {"PYTHONPATH": str(HERE.parent)}


class Job(NamedTuple):
    shows: str
    """A text that the result, or the page afterwards, must hold."""
    python: Callable | None = None
    """Takes what `prepare` gives."""
    command: Sequence = ()
    """The site goes after its first word."""
    tools: Sequence = ()
    prepare: Callable = lambda session: session
    app: Callable = parcels_app
    options: tuple = ({}, ())
    """For a session, and the same as flags."""


def act(node, action="click", value=None):
    return {"nodeId": node, "action": action} | ({} if value is None else {"value": value})


def log_in(user):
    return [{"open": "/login"}, act("user", "fill", user), act("log-in")]


def saved(steps):
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl", dir=".", delete=False) as file:
        file.writelines(f"{json.dumps(step)}\n" for step in steps)
    return file.name


def taking(steps, shows, *, in_mcp=True, **job):
    """The same steps everywhere. MCP has no locators, and runs no JavaScript of yours."""
    tools = [("wci_open_page", {"url": step["open"]}) if "open" in step else ("wci_act", step) for step in steps]
    steps = [*steps, {"wait_for": shows}]
    return Job(shows, partial(replay, steps), ["run", saved(steps)], tools * in_mcp, **job)


def viewing(shows, flags, arguments, **options):
    command = ["distil", "--format", "outline", *flags.split()]
    return Job(shows, lambda session: session.distil_outline(**options), command, [("wci_distil", arguments)])


def step_jobs(size, rows):
    def on_ten_rows(event, make_step, **job):
        return taking(list(map(make_step, rows)), f"{event} on row-{rows[-1]}", **job)

    by_locator = partial(on_ten_rows, in_mcp=False)
    by_row = "get_by_role('row').filter(has_text='Parcel {}.').get_by_role('button')"
    texts = {"evaluate": "[...document.querySelectorAll('tr')].map((row) => row.textContent)"}
    Path("cdn").mkdir()
    for number in range(size // 10):
        Path(f"cdn/{number}.js").write_text(f"document.body.append('Script {number}. ')")
    functions = "".join(f"function add{number}(x) {{ return x + {number} }}\n" for number in range(size * 10))
    Path("init.js").write_text(f"{functions}onload = () => tell(`Added ${{add7(1)}}`)")
    routes = {"routes": {"https://cdn.test": "cdn"}}, ["--route", "https://cdn.test=cdn"]
    init_scripts = {"init_scripts": [Path("init.js")]}, ["--init-script", "init.js"]
    return {
        "open": taking([{"open": "/"}], "Ready"),
        "10 clicks": on_ten_rows("click", lambda row: act(f"send-{row}")),
        "10 double clicks": on_ten_rows("dblclick", lambda row: act(f"send-{row}", "double_click")),
        "10 right clicks": on_ten_rows("contextmenu", lambda row: act(f"send-{row}", "right_click")),
        "10 drags": on_ten_rows("drop", lambda row: act(f"row-{row}", "drag", f"row-{row - 2}")),
        "10 scrolls": taking([act("area", "scroll", way) for way in ["down", "top"] * 5], "Scrolled"),
        "10 locators by role": by_locator("click", lambda row: act(by_row.format(row))),
        "10 locators by label": by_locator("click", lambda row: act(f"get_by_label('Note {row}.')")),
        "10 locators by text": by_locator(
            "contextmenu", lambda row: act(f"get_by_text('Parcel {row}.')", "right_click")
        ),
        "wait_for, through 20 changes": taking([act("count")], "Counted", in_mcp=False),
        "10 evaluates of every row": taking([texts] * 10, "Ready", in_mcp=False),
        "routes, 10 scripts": taking([{"open": "/routed"}], f"Script {size // 10 - 1}.", options=routes),
        "open with a 40 KB init script": taking([{"open": "/"}], "Added 8", options=init_scripts),
        "100 dialogs": taking([act("ask")], "Asked"),
        "a 1 MB download": taking([act("export")], "Exported"),
        "100 WebSocket messages": taking([act("socket")], f"Message {size}."),
        "100 server-sent events": taking([act("events")], f"Message {size}."),
        "a body in 100 parts": taking([act("stream")], f"Message {size}."),
    }


def view_jobs(rows):
    row, parcel = f"row-{rows[0]}", f"Parcel {rows[0]}."

    def change(session):
        session.distil_outline()
        session.click(f"send-{rows[0]}")
        return session

    return {
        "outline": viewing("Parcel 0.", "", {}),
        "outline, part 2": viewing(
            "art 2 of", "--max-tokens 1000 --part 2", {"maxTokens": 1000, "part": 2}, max_tokens=1000, part=2
        ),
        "outline, find": viewing(parcel, f"--find {rows[0]}.", {"find": f"{rows[0]}."}, find=f"{rows[0]}."),
        "outline, links": viewing("/parcels/0", "--links", {"links": True}, links=True),
        "outline, scope": viewing(parcel, f"--scope {row}", {"scope": row}, scope=row),
        "outline, changes": Job(
            f"click on {row}", lambda session: session.distil_outline(changes=True), prepare=change
        ),
    }


def fork_jobs(size):
    def signed_in(session):
        replay(log_in("ann"), session)
        return session

    def add_in_forks(session):
        for _ in range(10):
            with session.fork() as fork:
                fork.click("add")
                heading = fork.get_by_role("heading").inner_text()
        return heading

    def after_turns(session):
        episode = Episode(session, "Try some names.", max_steps=size)
        for number in range(size // 10):
            episode.take(f"<think>Perhaps this one.</think>{json.dumps(act('user', 'fill', f'user {number}'))}")
        return episode

    def fork_episode(episode):
        with (fork := episode.fork()).session:
            fork.take(act("user", "fill", "in a fork"))
            return fork.messages

    def chats(episode):
        return episode.transcript.to_chats()[-1]

    state = {"state": DATABASE}, ()
    return {
        "10 forks with state, each writing": Job(
            f"{size // 10 + 1} notes", add_in_forks, app=notes_app, prepare=signed_in, options=state
        ),
        "episode.fork after 10 turns": Job("in a fork", fork_episode, app=notes_app, prepare=after_turns),
        "to_chats of 10 turns": Job(f"user {size // 10 - 1}", chats, app=notes_app, prepare=after_turns),
    }


def trace_jobs(size):
    app, last_click = parcels_app(size), "click on row-9"
    with Session(app, annotate=True, scripts=True) as session:
        replay([{"open": "/"}, *(act(f"send-{row}") for row in range(10)), {"wait_for": last_click}], session)
        session.trace.save(trace := "trace.jsonl")

    def replaying(*flags, **options):
        return Job(last_click, lambda _: replay(trace, app, **options) or last_click, ["run", trace, *flags])

    def fuzzing(kind, *flags, **options):
        def find(_):
            return fuzz(lambda: Session(notes_app(size), annotate=True), examples=5, setup=log_in("ann"), **options)

        return Job(
            f"({kind})", find, ["fuzz", "--examples", "5", "--setup", saved(log_in("ann")), *flags], app=notes_app
        )

    return {
        "replay 10 clicks": replaying(),
        "the same in Chromium": replaying("--browser", browser=True),
        "the same with --update": replaying("--update")._replace(python=None),
        "fuzz 5 sessions for injection": fuzzing("injection"),
        "the same with another user": fuzzing(
            "other-user", "--other-user", saved(log_in("bob")), other_user=log_in("bob")
        ),
    }


def check(job, text):
    if job.shows not in text:
        sys.exit(f"a job did not lead to {job.shows!r}:\n{text[-2000:]}")


def time_python(job, size):
    times = []
    while len(times) < ROUNDS and sum(times) < ENOUGH_SECONDS:
        with Session(job.app(size), annotate=True, scripts=True, **job.options[0]) as session:
            session.open("/")
            prepared = job.prepare(session)
            start = time.perf_counter()
            result = job.python(prepared)
            times.append(time.perf_counter() - start)
            check(job, session.distil_outline() if result is None else str(result))
    return statistics.median(times)


def arguments_for(command, job, size):
    name, *rest = command
    site = f"benchmarks.feature_site:{job.app.__name__}({size})"
    return ["-m", "wci_sim", name, site, *rest, "--annotate", *["--scripts"] * (name != "fuzz"), *job.options[1]]


def time_command(job, size):
    command = [sys.executable, *arguments_for(job.command, job, size)]
    start = time.perf_counter()
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode != ("fuzz" in command):
        sys.exit(done.stdout + done.stderr)
    check(job, done.stdout)
    return seconds


async def time_tools(job, size):
    async def call(name, arguments):
        answer = await client.call_tool(name, arguments)
        text = "\n".join(block.text for block in answer.content)
        return sys.exit(text) if answer.is_error else text

    server = StdioServerParameters(command=sys.executable, args=arguments_for(["mcp"], job, size), env=ENVIRONMENT)
    times = []
    with Path(os.devnull).open("w") as quiet:
        async with Client(stdio_client(server, quiet)) as client:
            while len(times) < ROUNDS and sum(times) < ENOUGH_SECONDS:
                await call("wci_open_page", {"url": "/"})
                start = time.perf_counter()
                answers = [await call(*each) for each in job.tools]
                times.append(time.perf_counter() - start)
                check(job, answers[-1] + await call("wci_distil", {"find": job.shows}))
    return statistics.median(times)


def measure(size, arguments):
    """Each job's seconds by each way in, or None where it is not offered."""
    seconds = {}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        fill_database(size)
        rows = random.Random(0).sample(range(2, size), 10)
        jobs = step_jobs(size, rows) | view_jobs(rows) | fork_jobs(size) | trace_jobs(size)
        for name, job in jobs.items():
            if arguments.jobs in name:
                seconds[name] = [
                    time_python(job, size) if job.python else None,
                    time_command(job, size) if job.command and not arguments.python else None,
                    asyncio.run(time_tools(job, size)) if job.tools and not arguments.python else None,
                ]
                print(f"{size} rows, {name}:", *(f"{each:.4f} s" for each in seconds[name] if each), file=sys.stderr)
    return seconds


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.features", description=__doc__)
    parser.add_argument("jobs", nargs="?", default="", metavar="TEXT", help="only the jobs whose names hold this")
    parser.add_argument("--python", action="store_true", help="leave out the command line and MCP")
    arguments = parser.parse_args()
    compileall.compile_dir(HERE.parent / "wci_sim", quiet=1)  # as pip does when it installs
    usual, large = (measure(size, arguments) for size in SIZES)
    if not usual:
        parser.error(f"no job's name holds {arguments.jobs!r}")
    pairs = {name: zip(usual[name], large[name], strict=True) for name in usual}
    rows = [[name, *(each * 1000 if each else "" for pair in pairs[name] for each in pair)] for name in pairs]
    print_table("Milliseconds", ["", "Python", "10×", "Command", "10×", "MCP", "10×"], rows)


if __name__ == "__main__":
    main()
