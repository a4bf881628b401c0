"""One fuzzer on one app. It prints each finding as a JSON line, with the CPU seconds at which it first showed."""

import json
import logging
import sys
from importlib import import_module
from os import times
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from wci_sim import Session
from wci_sim.fuzz import fuzz


def cpu_seconds():
    """Those of this process and of its running children, which is where scripts run."""
    children = Path("/proc/thread-self").resolve().parent.glob("*/children")
    stats = [Path(f"/proc/{child}/stat").read_text() for each in children for child in each.read_text().split()]
    return (
        sum(times()[:4]) + sum(int(ticks) for stat in stats for ticks in stat.rpartition(")")[2].split()[11:13]) / 100
    )


def login(name, password):
    return [
        {"open": "/login"},
        {"nodeId": "username-field", "action": "fill", "value": name},
        {"nodeId": "password-field", "action": "fill", "value": password},
        {"nodeId": "log-in-button", "action": "click"},
    ]


def main(name, version, seconds, seed):
    module = import_module(f"benchmarks.fuzzer.{name}")
    logging.getLogger().addHandler(logging.NullHandler())
    with TemporaryDirectory() as folder:
        app, reset, rules = module.build(folder, set(module.BUGS if version == "buggy" else ()))

        def make_session():
            reset()
            return Session(app, annotate=True, scripts=name == "tracker")

        def tell(kind, message):
            print(json.dumps([round(cpu_seconds() - start, 1), f"{kind}: {message}"]), flush=True)

        first, second = (login(*user) for user in module.USERS.items())
        options = {"setup": first, "other_user": second, "invariants": [rules], "found": tell}
        start = cpu_seconds()
        with patch("wci_sim.fuzz.run.monotonic", cpu_seconds):
            print(fuzz(make_session, seconds=float(seconds), seed=int(seed), **options), file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
