"""Planted bugs found against time: `python -m benchmarks.fuzzer --seconds 120 --bombadil PATH`."""

import argparse
import json
import os
import re
import subprocess
import sys
from importlib import import_module

from benchmarks.timing import print_table

APPS = ("shop", "rooms", "tracker")


def findings(module, *arguments):
    """Each with its time."""
    command = [sys.executable, "-m", f"benchmarks.fuzzer.{module}", *map(str, arguments)]
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode:
        sys.exit(run.stderr)
    return list(map(json.loads, filter(None, run.stdout.splitlines())))


def row(app, fuzzer, found, seconds, false_alarms):
    bugs = import_module(f"benchmarks.fuzzer.{app}").BUGS
    first = {bug: next((at for at, text in found if re.search(sign, text)), None) for bug, sign in bugs.items()}
    times = [at for at in first.values() if at is not None]
    counts = [*(sum(at <= seconds * share for at in times) for share in (1 / 8, 1 / 4, 1 / 2)), len(times)]
    print(f"{app}, {fuzzer} missed: {', '.join(bug for bug in bugs if first[bug] is None)}", file=sys.stderr)
    return [app, fuzzer, *map(str, (len(bugs), *counts, false_alarms))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("apps", nargs="*", default=APPS)
    parser.add_argument("--seconds", type=int, default=30, help="CPU seconds a run; for Bombadil, real ones")
    parser.add_argument("--sound-seconds", type=int, help="the same for the sound versions")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--bombadil", help="its executable")
    options = parser.parse_args()
    seconds, rows = options.seconds, []
    for app in options.apps:
        alarms = findings("one_run", app, "sound", options.sound_seconds or seconds, options.seed)
        print(*(text for _, text in alarms), sep=os.linesep, file=sys.stderr)
        rows.append(row(app, "wci_sim", findings("one_run", app, "buggy", seconds, options.seed), seconds, len(alarms)))
        if options.bombadil:
            rows.append(
                row(app, "Bombadil", findings("bombadil", app, "buggy", seconds, options.bombadil), seconds, "")
            )
    moments = [f"{seconds * share:g} s" for share in (1 / 8, 1 / 4, 1 / 2, 1)]
    print_table("Planted bugs found", ["App", "Fuzzer", "Bugs", *moments, "Findings when sound"], rows)


if __name__ == "__main__":
    main()
