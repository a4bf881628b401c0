"""The child process that runs matches which might never end."""

import atexit
import json
import os
import sys
import threading
import time
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen

from wci_sim.dom.syntax import pattern_worker
from wci_sim.errors import WciError


class PatternProcess:
    """Starts the worker when needed. The worker ends itself when a match takes too long."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._worker: Popen[bytes] | None = None
        atexit.register(self._stop)

    def mismatch(self, pattern: str, value: str, seconds: float) -> tuple[bool, float]:
        """Whether the value fails, and how many seconds it took to tell."""
        with self._lock:
            if self._worker is None or self._worker.poll() is not None:
                self._stop()
                self._worker = _start()
            answer, start = b"", time.monotonic()
            try:
                answer = _ask(self._worker, json.dumps([pattern, value, seconds]).encode() + b"\n")
            finally:
                if not answer:  # timed out or interrupted
                    self._stop()
            return not answer.startswith(b"0"), time.monotonic() - start

    def _stop(self) -> None:
        worker, self._worker = self._worker, None
        if worker is not None:
            with suppress(BrokenPipeError), worker:
                worker.kill()


def _ask(worker: Popen[bytes], question: bytes) -> bytes:
    assert worker.stdin
    assert worker.stdout
    worker.stdin.write(question)
    worker.stdin.flush()
    return worker.stdout.readline()


def _start() -> Popen[bytes]:
    # -P keeps this folder's numbers.py from hiding Python's.
    command = [sys.executable, "-P", pattern_worker.__file__]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    worker = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment)
    assert worker.stdout
    if not worker.stdout.readline():
        worker.communicate()
        raise WciError(f"cannot check a pattern attribute: {sys.executable} did not start the matcher")
    return worker
