"""The fuzzer's actions a second, and whose time it is: `python -m benchmarks.fuzzer`."""

import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from benchmarks.timing import print_table
from tests.fuzz.apps import make_shop
from tests.fuzz.other_apps import make_hotel, make_tracker
from wci_sim import Session
from wci_sim.fuzz import fuzz
from wci_sim.fuzz.filling import Sampler

SHOP = Path(__file__).parent.parent / "corpora" / "shop"


class Stopwatches(Counter):
    def timed(self, owner, function):
        def call(*arguments):
            start = time.perf_counter()
            try:
                return function(*arguments)
            finally:
                self[owner] += time.perf_counter() - start

        return call

    def wsgi(self, make_app):
        app = self.timed("app", make_app)()
        answer = self.timed("app", lambda environ, start_response: list(app(environ, start_response)))
        return lambda environ, start_response: answer(environ, start_response)

    def asgi(self, make_app):
        app = self.timed("app", make_app)()

        async def timed_app(scope, receive, send):
            start = time.perf_counter()
            await app(scope, receive, send)
            # The lifespan lasts as long as the session, and spends that time waiting.
            self["app"] += time.perf_counter() - start if scope["type"] == "http" else 0

        return timed_app


SITES = {
    "corpora/shop (files)": lambda watches: Session(SHOP),
    "Flask shop": lambda watches: Session(watches.wsgi(make_shop)),
    "Flask wizard, annotate=True": lambda watches: Session(watches.wsgi(make_hotel), annotate=True),
    "Starlette tracker, annotate=True": lambda watches: Session(watches.asgi(make_tracker), annotate=True),
}


def measure(make_session):
    watches = Stopwatches()
    with patch.object(Sampler, "draw", watches.timed("hypothesis", Sampler.draw)):
        start = time.perf_counter()
        report = fuzz(lambda: make_session(watches))
        seconds = time.perf_counter() - start
    assert not report.findings, report
    shares = [seconds - watches.total(), watches["hypothesis"], watches["app"]]
    return [seconds, report.action_count, report.action_count / seconds, *(f"{each / seconds:.0%}" for each in shares)]


if __name__ == "__main__":
    header = ["site", "seconds", "actions", "actions/s", "wci_sim", "Hypothesis", "app"]
    print_table("The fuzzer at its default effort", header, [[name, *measure(make)] for name, make in SITES.items()])
