"""Episodes on a React, a Vue and a jQuery app, beside Lightpanda and Playwright: python -m benchmarks.apps

An episode is a new session that opens a list of 100 rows, and then 20 fills and clicks with a view after each. The view
is our outline, Lightpanda's tree and Playwright's snapshot. All get the app from one server on the loopback address.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

from benchmarks.timing import HERE, has_node_packages, print_table
from conformance.chromium import FLAGS
from wci_sim import Session

ADDED = [f"Lamp {number}" for number in range(10)]
PEERS = ("Lightpanda", "Playwright")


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
            self.send_header("Content-Type", "text/javascript" if self.path.endswith(".js") else "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def play(fill, click, view):
    view()
    for name in ADDED:
        fill(name)
        view()
        click()
        last = view()
    if not all(name in str(last) for name in ADDED):
        raise SystemExit(f"an episode did not add its rows, so the figures would not compare:\n{last}")


def ours(site):
    def episode(path):
        with Session(site, annotate=True, scripts=True, context=False) as session:
            session.open(path)
            play(lambda name: session.fill("name", name), lambda: session.click("add"), session.distil_outline)

    return episode


def lightpanda(stack, origin):
    os.environ["LIGHTPANDA_DISABLE_TELEMETRY"] = "true"
    from lightpanda import Browser

    browser = stack.enter_context(Browser())

    def episode(path):
        with browser.new_session() as page:
            page.goto(url=origin + path)
            page.wait_for_selector(selector="#add")
            play(lambda name: page.fill(selector="#name", value=name), lambda: page.click(selector="#add"), page.tree)

    return episode


def playwright(stack, origin):
    from playwright.sync_api import sync_playwright

    driver = stack.enter_context(sync_playwright())
    browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)

    def episode(path):
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(origin + path)
            play(lambda name: page.fill("#name", name), lambda: page.click("#add"), page.locator("body").aria_snapshot)

    return episode


def median_ms(players, path, rounds):
    """They take turns, after a round that warms each up. Playwright is slow enough to need few rounds."""
    times = {name: [] for name in players}
    for number in range(rounds + 1):
        for name, episode in players.items():
            if name != "Playwright" or number <= 2:
                start = time.perf_counter()
                episode(path)
                times[name].append(time.perf_counter() - start)
    return {name: statistics.median(each[1:]) * 1000 for name, each in times.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--no-chromium", action="store_true")
    arguments = parser.parse_args()
    if not has_node_packages():
        parser.error("the apps are built from npm's packages: run `npm install` in benchmarks/")
    files, paths = build_site(arguments.rows)
    with ExitStack() as stack:
        origin = stack.enter_context(serving(files))
        players = {"wci_sim, in process": ours(files), "wci_sim": ours(origin)}
        if find_spec("lightpanda"):
            players["Lightpanda"] = lightpanda(stack, origin)
        if not arguments.no_chromium and find_spec("playwright") and shutil.which("chromium"):
            players["Playwright"] = playwright(stack, origin)
        times = {name: median_ms(players, path, arguments.rounds) for name, path in paths.items()}
    peers = [name for name in PEERS if name in players]
    rows = [[app, *ms.values(), *(f"{ms[peer] / ms['wci_sim']:.2f}" for peer in peers)] for app, ms in times.items()]
    header = ["", *players, *(f"times as fast as {peer}" for peer in peers)]
    print_table(f"Milliseconds an episode, with {arguments.rows} rows", header, rows)


if __name__ == "__main__":
    main()
