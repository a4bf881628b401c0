"""The seconds from an empty tab, with nothing cached, to a view that shows a text. Starting a browser is not timed."""

import http.client
import multiprocessing
import socket
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing

from benchmarks.race.sides import Lightpanda
from products.user import PATIENCE_SECONDS
from wci_sim import Session

POLL_SECONDS = 0.02


def seconds_until_shown(text, open_page, look_again):
    """None if it never shows."""
    start = time.perf_counter()
    view = open_page()
    while text not in view:
        if time.perf_counter() - start > PATIENCE_SECONDS:
            return None
        view = look_again()
    return time.perf_counter() - start


def in_wci_sim(origin, path, text):
    """In a new process, since one keeps the sheets and scripts that it has read."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(in_this_process, origin, path, text).result()


def in_this_process(origin, path, text):
    with Session({"/": "<p>Started<script>0</script>"}, annotate=True, scripts=True) as session:
        session.open()
        session.distil_outline()
    with Session(origin, annotate=True, scripts=True) as session:

        def open_page():
            session.open(path)
            return session.distil_outline()

        def look_again():
            session.wait(POLL_SECONDS)
            return session.distil_outline()

        return seconds_until_shown(text, open_page, look_again)


def in_chromium(browser, origin, path, text):
    with closing(browser.new_page()) as page:

        def open_page():
            page.goto(origin + path)
            return look_again()

        def look_again():
            page.wait_for_function("text => document.body.innerText.includes(text)", arg=text)
            return page.aria_snapshot(mode="ai")

        page.aria_snapshot(mode="ai")
        return seconds_until_shown(text, open_page, look_again)


def in_lightpanda(origin, path, text):
    from lightpanda.client import Client

    def look_again():
        time.sleep(POLL_SECONDS)
        return tab.view()

    # Requests for other hosts go to a proxy that never listens, so not even their names are looked up.
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        args = ["--http-proxy", f"http://127.0.0.1:{dead_end.getsockname()[1]}"]
        args += ["--load-resources", "stylesheet", "--load-resources", "worker", "--load-resources", "iframe"]
        env = {"LIGHTPANDA_DISABLE_TELEMETRY": "true", "no_proxy": "127.0.0.1"}
        with closing(Client(env=env, args=args)) as client:
            tab = Lightpanda(http.client.HTTPConnection(client.base_url.split("/")[2]), "products", origin)
            tab.call("tree", url="about:blank")
            return seconds_until_shown(text, lambda: tab.open(path), look_again)
