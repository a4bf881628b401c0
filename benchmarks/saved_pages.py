"""Real pages from a folder, without their scripts or anything from another host, and a loopback server for them."""

import multiprocessing
import random
import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

from wci_sim import parse_html

LARGEST_PAGE = 1_000_000
FETCHING = "script, iframe, frame, object, embed, base, meta[http-equiv], link:not([rel=stylesheet]), link[href*='//']"
OUTSIDE_IMPORT = re.compile(rb"@import[^;]*//[^;]*;")


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def end_headers(self):
        if self.path.partition("?")[0].endswith(".css"):
            self.send_header("Cache-Control", "max-age=3600")
        super().end_headers()

    def log_message(self, *arguments):
        """Keep the access log out of the report."""


def copy_site(folder, site, count, seed):
    """Returns the path of each page. The pages are spread over the folder's packages, so that no one style decides."""
    packages = {}
    for path in sorted(folder.rglob("*.html")):
        if path.is_file() and 2000 < path.stat().st_size < LARGEST_PAGE and b" data-wci-id" not in path.read_bytes():
            packages.setdefault(path.relative_to(folder).parts[0], []).append(path)
    weighted = [(path, len(paths) ** -0.5) for paths in packages.values() for path in paths]
    draw = random.Random(seed).random
    chosen = [path for path, _ in sorted(weighted, key=lambda each: -(draw() ** (1 / each[1])))[:count]]
    for path in (*chosen, *filter(Path.is_file, folder.rglob("*.css"))):
        data = path.read_bytes()
        if path.suffix == ".html":
            document = parse_html(data)
            for element in document.query_selector_all(f"{FETCHING}, meta[charset]"):
                element.remove()
            data = document.serialize().encode("utf-8-sig")
        copy = site / path.relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(OUTSIDE_IMPORT.sub(b"", data))
    return ["/" + quote(path.relative_to(folder).as_posix()) for path in chosen]


def start_server(site, stack):
    """In a process of its own, so that it takes no time from the Python that is being timed."""
    server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site)))
    process = multiprocessing.get_context("fork").Process(target=server.serve_forever)
    process.start()
    stack.callback(process.terminate)
    return f"http://127.0.0.1:{server.server_port}"


def lightpanda(cache):
    from lightpanda import Browser

    return Browser(env={"LIGHTPANDA_DISABLE_TELEMETRY": "true"}, args=["--http-cache-dir", str(cache)])
