"""One fuzzer on one app. It prints each finding as a JSON line, with the CPU seconds at which it first showed.

It runs with whichever wci_sim is on the path, so 0.2's is given only what it has.
"""

import json
import logging
import sys
from contextlib import suppress
from importlib import import_module
from inspect import signature
from os import times
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from wci_sim import Session
from wci_sim.fuzz import example, fuzz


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


class TimeIsUpError(Exception):
    pass


def run_for(seconds, make_session, *, other_user=(), source=(), **options):
    """The report, which 0.2 has none of when it is stopped."""
    start, seen, note = cpu_seconds(), set(), example.Example._note

    def tell(kind, message):
        print(json.dumps([round(cpu_seconds() - start, 1), f"{kind}: {message}"]), flush=True)

    if "seconds" in signature(fuzz).parameters:
        with patch("wci_sim.fuzz.run.monotonic", cpu_seconds):
            return fuzz(make_session, seconds=seconds, other_user=other_user, source=source, found=tell, **options)

    def note_and_tell(self, faults):
        note(self, faults)
        for fault in faults:
            if fault.key not in seen:
                seen.add(fault.key)
                tell(fault.kind, fault.message)

    def stop_in_time(*_):
        if cpu_seconds() - start > seconds:
            raise TimeIsUpError

    with patch.object(example.Example, "_note", note_and_tell), suppress(TimeIsUpError):
        fuzz(make_session, examples=10**9, progress=stop_in_time, **options)
    return None


def main(name, version, seconds, seed):
    module = import_module(f"benchmarks.fuzzer.{name}")
    logging.getLogger().addHandler(logging.NullHandler())
    with TemporaryDirectory() as folder:
        app, reset, rules = module.build(folder, set(module.BUGS if version == "buggy" else ()))

        def make_session():
            reset()
            return Session(app, annotate=True, scripts=name == "tracker")

        first, second = (login(*user) for user in module.USERS.items())
        report = run_for(
            float(seconds), make_session, seed=int(seed), setup=first, other_user=second, invariants=[rules]
        )
    print("" if report is None else report, file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
