"""Open a real, unannotated page and give its outline, beside Lightpanda: python -m benchmarks.outline [FOLDER]

The pages are drawn from the HTML files below FOLDER, by default the system's documentation. Their scripts are taken
out, as is whatever would be fetched from another host. Both sides may keep style sheets from page to page.
"""

import argparse
import statistics
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote

from benchmarks.saved_pages import copy_site, lightpanda, start_server
from benchmarks.timing import print_table
from wci_sim import Session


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
            page = stack.enter_context(lightpanda(cache)).new_session()
            readers["Lightpanda"] = lambda path: page.tree(url=origin + path)
        times = best_times(readers, paths, arguments.turns)
        size = statistics.mean((site / unquote(path[1:])).stat().st_size for path in paths)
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
