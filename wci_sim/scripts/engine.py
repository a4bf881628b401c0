"""The host's end of the engine's process, and the journal that lets a page's JavaScript state be copied.

A context is a pure function of the messages that it is sent. So to copy one, or to bring back one that was dropped,
is to play those messages to a new context, which touches neither the DOM nor the site.
"""

import os
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from pathlib import Path
from typing import IO, Self, cast

from wci_sim.errors import UsageError
from wci_sim.forks import Cache, Fork, Forkable, Shared
from wci_sim.importing import import_extra
from wci_sim.scripts import worker

TURN_SECONDS = 3.0
HEAP_BYTES = 256 * 1024 * 1024
MESSAGE_BYTES = 8 * 1024 * 1024
TRAFFIC_BYTES = 256 * 1024 * 1024
LIVE_CONTEXTS = 32

OUT_OF_TIME = f"they ran for over {TURN_SECONDS:g} seconds without a break"
OUT_OF_MEMORY = f"they used over {HEAP_BYTES >> 20} MB of memory"

_START = "import sys; sys.path += sys.argv[1:3]; import worker; worker.main(*sys.argv[3:])"


class StoppedError(Exception):
    """The context cannot go on. The message says why."""


class Engine:
    """One process for a session and all its forks. It starts when first needed, and again after it had to be ended."""

    def __init__(self, table: bytes) -> None:
        self._library = str(Path(import_extra("_quickjs", "js", "running scripts").__file__).parent)
        self._table = table
        self.lock = threading.RLock()
        self.users: weakref.WeakSet[object] = weakref.WeakSet()
        self._process: subprocess.Popen[bytes] | None = None
        self._live: dict[Context, bytes] = {}
        """The id of each context that the process holds, the longest unused first."""
        self._current: Context | None = None
        self._made = 0
        self._owner = os.getpid()
        self._unsent = b""

    def send(self, context: "Context", message: bytes) -> bytes:
        """Send a message and return the reply."""
        if self._owner != os.getpid():  # A forked Python needs a process of its own.
            self.end()
            self._owner = os.getpid()
        if context is not self._current:
            self._switch_to(context)
        process = cast("subprocess.Popen[bytes]", self._process)
        data, self._unsent = self._unsent + message, b""
        try:
            with suppress(BrokenPipeError):
                self._input.write(data)
                self._input.flush()
            reply = self._output.readline(MESSAGE_BYTES)
        except BaseException:
            self.end()
            raise
        if reply.endswith(b"\n"):
            return reply
        status = None if len(reply) == MESSAGE_BYTES else process.wait()
        self.end()
        if status is None:
            raise StoppedError(f"they handed the page over {MESSAGE_BYTES >> 20} MB at once")
        reasons = {worker.OUT_OF_TIME: OUT_OF_TIME, worker.OUT_OF_MEMORY: OUT_OF_MEMORY}
        raise StoppedError(reasons.get(status, "the JavaScript engine crashed"))

    def drop(self, context: "Context") -> None:
        with self.lock:
            if context.depth and context in self._live:
                self.end()
            elif (name := self._live.pop(context, None)) is not None:
                self._unsent += b"D" + name
                self._current = None

    def end(self) -> None:
        with self.lock:
            if self._process is not None:
                self._finalizer()
                self._process, self._current, self._live, self._unsent = None, None, {}, b""

    def _switch_to(self, context: "Context") -> None:
        name = self._live.pop(context, None)
        if name is None and context.is_awaiting:
            raise StoppedError("the JavaScript engine had to be ended")
        if self._process is None:
            self._start()
        if name is None:
            if len(self._live) >= LIVE_CONTEXTS and (idle := next((c for c in self._live if not c.depth), None)):
                self.drop(idle)
            self._made += 1
            name = b"%d\n" % self._made
            self._unsent += b"S%bP%d\n%bT\n" % (name, len(context.journal), bytes(context.journal))
        else:
            self._unsent += b"S%bT\n" % name
        self._live[context], self._current = name, context

    def _start(self) -> None:
        # Ours first, so that no installed module of the same name is taken for the worker.
        paths = str(Path(worker.__file__).parent), self._library
        command = [sys.executable, "-I", "-S", "-c", _START, *paths, str(HEAP_BYTES), str(TURN_SECONDS)]
        # What Python itself may need to start, and nothing else of the environment.
        kept = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "SYSTEMROOT") if name in os.environ}
        self._process = process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**kept, "TZ": "UTC0"},
            start_new_session=True,  # A Ctrl-C at the host's prompt is not meant for it.
        )
        self._input, self._output = cast("IO[bytes]", process.stdin), cast("IO[bytes]", process.stdout)
        self._finalizer = weakref.finalize(self, _end, process, os.getpid())
        self._unsent = self._table + b"\n"


class Context(Forkable):
    """One page's JavaScript state."""

    engine: Shared[Engine]
    is_awaiting: Cache[bool]

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.journal = bytearray()
        self.depth = 0
        """How many entries are under way."""
        self.is_awaiting = False
        self._traffic = 0

    def exchange(self, message: bytes) -> bytes:
        reply = self.engine.send(self, message)
        self.journal += message
        self.is_awaiting = self.depth > 1 or reply.startswith(b"C")
        self._traffic += len(message) + len(reply)
        if self._traffic > TRAFFIC_BYTES:
            raise StoppedError(f"they have exchanged over {TRAFFIC_BYTES >> 20} MB with the page")
        return reply

    def make_twin(self, fork: Fork) -> Self:
        if self.depth:
            raise UsageError("a session cannot be forked while one of its page's scripts is running")
        return fork.blank(self)


def _end(process: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:
        process.kill()
        with suppress(BrokenPipeError), process:
            pass
