"""Open a real, unannotated page and give its outline, beside Lightpanda: python -m benchmarks.outline [FOLDER]

The pages are drawn from the HTML files below FOLDER, by default the system's documentation. Their scripts are taken
out, as is whatever would be fetched from another host. Both sides may keep style sheets from page to page.
"""

import argparse
import multiprocessing
import random
import re
import statistics
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path

from benchmarks.timing import print_table
from wci_sim import Session, parse_html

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
        if path.is_file() and 2000 < path.stat().st_size < LARGEST_PAGE:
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
    return ["/" + path.relative_to(folder).as_posix() for path in chosen]


def start_server(site, stack):
    """In a process of its own, so that it takes no time from the Python that is being timed."""
    server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site)))
    process = multiprocessing.get_context("fork").Process(target=server.serve_forever)
    process.start()
    stack.callback(process.terminate)
    return f"http://127.0.0.1:{server.server_port}"


def outline(session, path):
    session.open(path)
    return session.distil_outline()


def best_times(readers, paths, turns):
    """Each reader's best milliseconds for each page. They take turns at every page."""
    best = {name: dict.fromkeys(paths, float("inf")) for name in readers}
    for _ in range(turns):
        for path in paths:
            for name, read in readers.items():
                start = time.perf_counter()
                text = read(path)
                best[name][path] = min(best[name][path], (time.perf_counter() - start) * 1000)
                assert len(text) > 100, f"{name} read nothing on {path}"
    return {name: list(times.values()) for name, times in best.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("/usr/share/doc"))
    parser.add_argument("--pages", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0, help="for another draw of pages")
    parser.add_argument("--turns", type=int, default=5)
    arguments = parser.parse_args()
    with ExitStack() as stack:
        site, cache = (Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(2))
        paths = copy_site(arguments.folder, site, arguments.pages, arguments.seed)
        if not paths:
            parser.error(f"{arguments.folder} holds no HTML pages")
        origin = start_server(site, stack)
        readers = {
            f"wci_sim, {way}": partial(outline, stack.enter_context(Session(source, annotate=True)))
            for way, source in (("from the folder", site), ("over HTTP", origin))
        }
        if find_spec("lightpanda"):
            from lightpanda import Browser

            browser = Browser(env={"LIGHTPANDA_DISABLE_TELEMETRY": "true"}, args=["--http-cache-dir", str(cache)])
            page = stack.enter_context(browser).new_session()
            readers["Lightpanda"] = lambda path: page.tree(url=origin + path)
        times = best_times(readers, paths, arguments.turns)
        size = statistics.mean((site / path[1:]).stat().st_size for path in paths)
    peer, rows = times.get("Lightpanda"), []
    for name, own in times.items():
        ratios = [sum(peer) / sum(own), statistics.median(map(float.__truediv__, peer, own))] if peer else ["", ""]
        rows.append([name, statistics.mean(own), statistics.median(own), *ratios])
    header = ["", "mean ms", "median ms", "times faster in all", "on the median page"]
    print_table(f"Open and outline, over {len(paths)} pages of {size / 1000:.0f} KB on average", header, rows)
    if not peer:
        print("Lightpanda was not timed: pip install lightpanda")


if __name__ == "__main__":
    main()
