"""How `wci-sim bench` scales: python -m benchmarks.corpus [--pages N] [--layout folder|jsonl|jsonl.gz]

It generates the pages in a temporary folder (about 55 KB each), and needs Linux or macOS to read peak memory.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from benchmarks.timing import best_ms, print_table
from corpora.generate import generate, write
from wci_sim import WciDistiller, parse_html

BARE_PAGES = 1000
# Each run has a new process, so that the peaks are its own. Its time includes the listing, the summary and the report.
RUN = """
import json, resource, sys
from wci_sim.corpus import bench

summary = bench(**json.loads(sys.argv[1]))
unit = 1e6 if sys.platform == "darwin" else 1e6 / 1024
peaks = [resource.getrusage(who).ru_maxrss / unit for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
print(json.dumps([summary.pages, summary.pages_per_second, *peaks]))
"""


def run(corpus, pages, **options):
    """Pages a second, and the peak megabytes of the main process and of the largest worker."""
    with tempfile.TemporaryDirectory() as out:
        arguments = json.dumps({"paths": str(corpus), "out": out, **options})
        done = subprocess.run([sys.executable, "-c", RUN, arguments], check=True, stdout=subprocess.PIPE)
    measured, *figures = json.loads(done.stdout)
    if measured != pages:
        sys.exit(f"only {measured} of {pages} pages were measured")
    return figures


def bare_rate(pages):
    """Parse and distil alone, on bytes that are already in memory. Like the runs, it is a mean over that many pages."""
    sample = [html.encode() for _, html in generate(min(pages, BARE_PAGES), seed=0)]
    distiller = WciDistiller()
    stream = list(islice(cycle(sample), pages))
    return 1000 / best_ms(stream, lambda html: distiller.distil_json(parse_html(html)), rounds=1)


def main():
    parser = argparse.ArgumentParser(description="Measure the memory and scaling of wci-sim bench.")
    parser.add_argument("--pages", type=int, default=20_000)
    parser.add_argument("--layout", choices=["folder", "jsonl", "jsonl.gz"], default="folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, f"pages.{options.layout}")
        write(generate(options.pages, seed=0), corpus)
        one = run(corpus, options.pages, workers=1)
        two = run(corpus, options.pages, workers=2)
        json_only = run(corpus, options.pages, workers=1, formats=["json"])
    bare = bare_rate(options.pages)
    print_table(
        f"{options.pages:,} generated pages ({options.layout})",
        ["run", "pages a second", "main process, MB", "largest worker, MB"],
        [
            ["every format, one worker", *one],
            ["every format, two workers", *two],
            ["JSON only, one worker", *json_only],
            ["bare parse + distil", bare, "", ""],
        ],
    )
    print(f"Two workers are {two[0] / one[0]:.2f} times one.")
    print(f"JSON only reaches {json_only[0] / bare:.0%} of the bare rate.")


if __name__ == "__main__":
    main()
