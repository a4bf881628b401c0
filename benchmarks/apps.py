"""Episodes on a React, a Vue and a jQuery app, beside Lightpanda and Playwright: python -m benchmarks.apps

An episode is a new session that opens a list of 100 rows, and then 20 fills and clicks with a view after each. The view
is our outline, Lightpanda's tree and Playwright's snapshot. All get the app from one server on the loopback address.
wci_sim looks for no context files, as the others do not. Also timed: the first view of each build that
`make front-ends` has made, the first session of a program, and forks early and late in a session.
"""

import argparse
import mimetypes
import os
import shutil
import statistics
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

from benchmarks.timing import HERE, has_node_packages, print_table
from conformance.chromium import FLAGS
from wci_sim import Session

ADDED = [f"Lamp {number}" for number in range(10)]
PEERS = ("Lightpanda", "Playwright")
BUILDS = HERE.parent / "tests" / "front_ends" / "dist"
LOOKS = 200
FIRST_SESSION = """
import sys, time
from wci_sim import Session
start = time.perf_counter()
session = Session(sys.argv[1], annotate=True, scripts=True, context=False)
session.open(sys.argv[2])
session.distil_outline()
print(time.perf_counter() - start)
"""


def bundle(name, form):
    flags = ["--bundle", "--minify", "--jsx=automatic", f"--format={form}", "--log-level=error"]
    return subprocess.run(
        ["npx", "esbuild", f"apps/{name}", *flags], cwd=HERE, check=True, stdout=subprocess.PIPE
    ).stdout


def build_site(rows):
    """The files by path, and each app's path by its name."""
    root = "<div id=root></div>"
    items = "".join(f"<li class=row><span>Parcel {number}</span><button>Remove</button>" for number in range(rows))
    controls = "<input id=name aria-label=Name><button id=add>Add</button>"
    rendered = f"<main><h1>Parcels</h1>{controls}<p>{rows} parcels</p><ul>{items}</ul></main>"
    apps = {
        "React": ("react.jsx", "iife", root),
        "React, as a module": ("react.jsx", "esm", root),
        "Vue, as a module": ("vue.js", "esm", root),
        "jQuery": ("jquery.js", "iife", rendered),
    }
    files, paths = {}, {}
    for number, (name, (source, form, body)) in enumerate(apps.items()):
        script = f"<script {'type=module' if form == 'esm' else ''} src=/{number}.js></script>"
        paths[name] = f"/{number}.html"
        files[paths[name]] = (
            f"<!doctype html><title>Parcels</title>{body}<script>ROWS = {rows}</script>{script}".encode()
        )
        files[f"/{number}.js"] = bundle(source, form)
    return files, paths


@contextmanager
def serving(files):
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            body = files.get(self.path, b"")
            self.send_response(200 if body else 404)
            self.send_header("Content-Type", mimetypes.guess_type(self.path)[0] or "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def first_view(view, wait, sign):
    """An app may render after it has loaded."""
    for _ in range(LOOKS):
        if sign in str(view()):
            return
        wait(0.002)
    raise LookupError(f"{sign!r} never showed")


def add_rows(fill, click, view, wait=time.sleep):
    first_view(view, wait, "Parcel 0")
    for name in ADDED:
        fill(name)
        view()
        click()
        last = view()
    if not all(name in str(last) for name in ADDED):
        raise SystemExit(f"an episode did not add its rows, so the figures would not compare:\n{last}")


def look_for_orders(fill, click, view, wait=time.sleep):
    first_view(view, wait, "rder")


def ours(site):
    def episode(path, play=add_rows):
        with Session(site, annotate=True, scripts=True, context=False) as session:
            session.open(path)
            fill, click = partial(session.fill, "name"), partial(session.click, "add")
            play(fill, click, session.distil_outline, session.wait)

    return episode


def lightpanda(stack, origin):
    os.environ["LIGHTPANDA_DISABLE_TELEMETRY"] = "true"
    from lightpanda import Browser

    browser = stack.enter_context(Browser())

    def episode(path, play=add_rows):
        with browser.new_session() as page:
            page.goto(url=origin + path)
            play(lambda name: page.fill(selector="#name", value=name), lambda: page.click(selector="#add"), page.tree)

    return episode


def playwright(stack, origin):
    from playwright.sync_api import sync_playwright

    driver = stack.enter_context(sync_playwright())
    browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)

    def episode(path, play=add_rows):
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(origin + path)
            play(lambda name: page.fill("#name", name), lambda: page.click("#add"), page.locator("body").aria_snapshot)

    return episode


def median_ms(players, path, play, rounds):
    """They take turns, after a round that warms each up. One that cannot show the page gets no figure."""
    times = {name: [] for name in players}
    for number in range(rounds + 1):
        for name, episode in players.items():
            if name in times and (name != "Playwright" or number <= 3):  # It is slow enough to need few rounds.
                start = time.perf_counter()
                try:
                    episode(path, play)
                    times[name].append(time.perf_counter() - start)
                except LookupError:
                    del times[name]
    return {name: statistics.median(each[1:]) * 1000 for name, each in times.items()}


def print_times(title, players, times):
    peers = [name for name in PEERS if name in players]
    rows = [
        [app, *(ms.get(name, "failed") for name in players)]
        + [f"{ms[peer] / ms['wci_sim']:.2f}" if {peer, "wci_sim"} <= ms.keys() else "-" for peer in peers]
        for app, ms in times.items()
    ]
    print_table(title, ["", *players, *(f"times as fast as {peer}" for peer in peers)], rows)


def time_builds(players, served, rounds):
    times = {}
    for folder in sorted(page.parent for page in BUILDS.glob("*/index.html")):
        served.clear()
        served.update(
            {f"/{file.relative_to(folder)}": file.read_bytes() for file in folder.rglob("*.*") if file.is_file()}
        )
        served["/"] = served["/index.html"]
        times[folder.name] = median_ms(players, "/", look_for_orders, rounds)
    return times


def first_session_ms(origin, path):
    command = [sys.executable, "-c", FIRST_SESSION, origin, path]
    return min(float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout) for _ in range(3)) * 1000


def fork_rows(files, path):
    """The list stays as long as it was, so only the record of the scripts grows."""

    def add_and_remove(session):
        session.click("add")
        session.document.query_selector_all("li button")[-1].click()

    def timed(step, *arguments):
        start = time.perf_counter()
        return step(*arguments), (time.perf_counter() - start) * 1000

    def fork_twice(session):
        (first, fork_ms), second = timed(session.fork), session.fork()
        costs = [fork_ms, timed(first.click, "add")[1], timed(second.click, "add")[1]]
        session.fill("name", "")  # It plays its record too.
        return costs

    with Session(files, annotate=True, scripts=True, context=False) as session:
        session.open(path)
        for label, clicks in (("after 1 click", 1), ("after 500", 499)):
            for _ in range(clicks):
                add_and_remove(session)
            yield [label, *map(min, zip(*(fork_twice(session) for _ in range(3)), strict=True))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--no-chromium", action="store_true")
    parser.add_argument("--episodes-only", action="store_true")
    arguments = parser.parse_args()
    if not has_node_packages():
        parser.error("the apps are built from npm's packages: run `npm install` in benchmarks/")
    files, paths = build_site(arguments.rows)
    with ExitStack() as stack:
        served = dict(files)
        origin = stack.enter_context(serving(served))
        players = {"wci_sim, in process": ours(served), "wci_sim": ours(origin)}
        if find_spec("lightpanda"):
            players["Lightpanda"] = lightpanda(stack, origin)
        if not arguments.no_chromium and find_spec("playwright") and shutil.which("chromium"):
            players["Playwright"] = playwright(stack, origin)
        times = {name: median_ms(players, path, add_rows, arguments.rounds) for name, path in paths.items()}
        print_times(f"Milliseconds an episode, with {arguments.rows} rows", players, times)
        if arguments.episodes_only:
            return
        print(f"The first view of React in a new program: {first_session_ms(origin, paths['React']):.0f} ms\n")
        if BUILDS.is_dir():
            players.pop("Playwright", None)
            times = time_builds(players, served, max(arguments.rounds // 3, 1))
            print_times("Milliseconds to open a production build and view it", players, times)
    header = ["", "fork", "a click in the first twin to run", "in any other twin"]
    print_table("Milliseconds for forks of the React app", header, fork_rows(files, paths["React"]))


if __name__ == "__main__":
    main()
