"""The JavaScript engine: V8, in Deno processes that have no permissions. Nothing else knows which engine it is.

A context is a pure function of the messages that it is sent. So to copy one, to move it to another process, or to
bring back one that was dropped, is to play its journal to a new context, which touches neither the DOM nor the site.
That lets all the sessions of a program share a few processes, each of which compiles a library once.
"""

import atexit
import base64
import hashlib
import itertools
import os
import subprocess
import threading
from collections import deque
from contextlib import suppress
from functools import cache, lru_cache
from importlib import metadata
from io import BufferedReader, FileIO
from pathlib import Path
from typing import Self, cast

import msgspec

from wci_sim.errors import UsageError
from wci_sim.forks import Cache, Fork, Forkable, Shallow, Shared
from wci_sim.importing import import_extra
from wci_sim.scripts.bindings import table
from wci_sim.scripts.settings import ScriptLimits, raise_it

IDLE_PROCESSES = 8
PROCESS_LOAD = 96
"""What the contexts of one process may weigh together: one each, and one more for each 300 KB that it has been sent."""

_OWN_BYTES = 256 * 1024 * 1024  # What a process may need beside the heap: its own code, and the collector's room.
_LONG_TEXT = 2000
_KEPT_TEXT_BYTES = 32 * 1024 * 1024
_HERE = Path(__file__).parent
_CLOSED_OFF = ("--no-config", "--no-lock", "--no-npm", "--no-prompt", "--no-remote", "--quiet")
_V8_FLAGS = ("--expose-gc", "--min-semi-space-size=16", "--no-flush-bytecode")
_ENVIRONMENT = {
    "DENO_DIR": os.devnull,  # So it keeps its caches in memory.
    "HOME": str(_HERE),  # So it finds none of the user's settings.
    **dict.fromkeys(("DENO_NO_PACKAGE_JSON", "DENO_NO_UPDATE_CHECK", "NO_COLOR"), "1"),
    "LC_ALL": "en_US.UTF-8",
    "TZ": "UTC",
}


class StoppedError(Exception):
    """The context cannot go on. The message says why."""


@cache
def find_program() -> str:
    """The engine's executable, or a UsageError that says how to install it."""
    deno = import_extra("deno", "js", "running scripts")
    # The package's record is wrong after `pip install --target`, and its finder misses an inherited environment.
    recorded = (str(file.locate()) for file in metadata.files("deno") or () if file.stem == "deno")
    try:
        return next(filter(os.path.isfile, recorded), None) or str(deno.find_deno_bin())
    except FileNotFoundError as error:
        raise UsageError(f"the deno package has no program at {error}: install it again") from None


class _DiedError(StoppedError):
    """The process has died, and the context that was running may not be to blame."""


@lru_cache(64)
def _long_text(text: str) -> tuple[str, bytes]:
    """Its name, and the message that brings it. All the journals that hold that share one copy."""
    encoded = msgspec.json.encode(text)
    name = hashlib.sha256(encoded).hexdigest()
    return name, b"L%b %b\n" % (name.encode(), encoded)


class _Process:
    """`worker/main.js` describes the messages."""

    def __init__(self, limits: ScriptLimits) -> None:
        self.limits = limits
        self.is_busy = True
        self.contexts: dict[bytes, int] = {}
        """The weight of each context that it holds, the longest unused first."""
        self.dropped: list[bytes] = []
        self.prepared = 0
        """How many of the two stages of making the next context it has been asked for."""
        self._selected: bytes | None = None
        self._texts: set[bytes] = set()
        self._text_bytes = 0
        # As a file, it would tell each stack trace where the package is installed.
        worker = "data:text/javascript;base64," + base64.b64encode((_HERE / "worker/main.js").read_bytes()).decode()
        flags = f"--v8-flags={','.join(_V8_FLAGS)},--max-old-space-size={limits.megabytes}"
        self._popen = subprocess.Popen(
            [find_program(), "run", *_CLOSED_OFF, flags, worker],
            bufsize=0,
            cwd=_HERE,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # What any program may need to start, and nothing else of the host's.
            env={name: os.environ[name] for name in ("LD_LIBRARY_PATH", "SYSTEMROOT") if name in os.environ}
            | _ENVIRONMENT,
            process_group=0,  # A Ctrl-C at the host's prompt is not meant for it.
        )
        self._input = cast(FileIO, self._popen.stdin)
        self._output = BufferedReader(cast(FileIO, self._popen.stdout), 1 << 16)
        settings = {
            "table": table().json,
            "files": {f"./{file.name}": file.read_text("utf-8") for file in _HERE.glob("js/*.js")},
            **{name: (_HERE / f"worker/{name}.js").read_text("utf-8") for name in ("compiler", "watchdog")},
            "limits": {"seconds": limits.seconds, "bytes": limits.bytes + _OWN_BYTES},
        }
        self._unsent: list[bytes] = []
        self.write(msgspec.json.encode(settings) + b"\n")
        if not self._output.readline():
            last_words = " ".join(self._last_words().replace("#", "").split())[:200]
            advice = " It reserves over 32 GB of address space, so lift `ulimit -v`." * ("memory" in last_words)
            raise UsageError(f"the JavaScript engine could not start: {last_words}{advice}")

    def has_room(self, weight: int) -> bool:
        while self.dropped:
            if self.contexts.pop(old := self.dropped.pop(), 0):
                self._unsent.append(b"D%b\n" % old)
        return sum(self.contexts.values()) + weight <= PROCESS_LOAD

    def select(self, name: bytes, journal: list[bytes], weight: int, *, is_returning: bool) -> None:
        """Have the next messages go to this context, which is made from its journal unless the process holds it."""
        contexts, unsent = self.contexts, self._unsent
        is_held = bool(contexts.pop(name, 0))
        while (self.dropped or not is_held) and not self.has_room(0 if is_held else weight) and contexts:
            # Pages that come back after they were dropped take turns, so the one that has just run is needed last.
            self.dropped.append(next(reversed(contexts) if is_returning else iter(contexts)))
        contexts[name] = weight
        if name is self._selected and is_held:
            return
        unsent.append(b"S%b\n" % name)
        self._selected = name
        if not is_held:
            self.prepared = 0
        if not is_held and journal:
            unsent.append(b"Q1\n")
            for message in journal:
                if message.startswith(b"L"):
                    self.offer(message)
                else:
                    unsent.append(message)
            unsent.append(b"Q0\n")

    def offer(self, text: bytes) -> None:
        """Send a long text along with the next message, unless the process has it."""
        if text not in self._texts:
            if self._text_bytes > _KEPT_TEXT_BYTES:
                self._texts, self._text_bytes = set(), 0
                self._unsent.append(b"L\n")
            self._texts.add(text)
            self._text_bytes += len(text)
            self._unsent.append(text)

    def write(self, message: bytes) -> None:
        if self._unsent:
            message, self._unsent = b"".join([*self._unsent, message]), []
        try:
            while (count := self._input.write(message)) < len(message):
                message = message[count:]
        except BrokenPipeError:  # Reading tells why.
            return

    def read(self) -> bytes:
        reply = self._output.readline(self.limits.message_bytes)
        if reply.endswith(b"\n"):
            return reply
        limits = self.limits
        if len(reply) == limits.message_bytes:
            self.end()
            raise StoppedError(f"they handed the page over {len(reply) >> 20} MB at once{raise_it('megabytes')}")
        last_words = self._last_words()
        if "out of time" in last_words:
            raise StoppedError(limits.out_of_time)
        if "out of memory" in last_words or "invalid size" in last_words:
            raise _DiedError(f"they used over {limits.megabytes} MB of memory{raise_it('megabytes')}")
        raise _DiedError(f"the JavaScript engine crashed: {last_words.strip().partition(chr(10))[0]}")

    def _last_words(self) -> str:
        said = cast(FileIO, self._popen.stderr).read().decode(errors="replace")
        self.end()
        return said

    def end(self) -> None:
        _pool.processes.pop(self, None)
        self._popen.kill()
        with self._popen:
            pass

    def disown(self) -> None:
        """In a forked Python, let go of the parent's process without a word to it."""
        for pipe in (self._popen.stdin, self._popen.stdout, self._popen.stderr):
            cast(FileIO, pipe).close()
        self._popen.returncode = 0


class _Pool:
    """A process serves one entry at a time. Another thread, or a page that is entered from another's, gets its own."""

    def __init__(self) -> None:
        self.processes: dict[_Process, None] = {}
        self._lock = threading.Lock()
        self._thread = threading.local()

    def take(self, preferred: "_Process | None", room: int, limits: ScriptLimits) -> _Process:
        """One with this much room, as long as more may be started."""
        with self._lock:
            for process in (preferred, getattr(self._thread, "process", None), *self.processes):
                if process not in self.processes or process.is_busy or process.limits != limits:
                    continue
                if not room or process.has_room(room) or len(self.processes) >= IDLE_PROCESSES:
                    process.is_busy = True
                    return process
        return self.start(limits)

    def start(self, limits: ScriptLimits) -> _Process:
        self._thread.process = process = _Process(limits)
        self.processes[process] = None
        return process

    def prepare(self, process: _Process, stage: int) -> None:
        with self._lock:
            if process.prepared < stage and process in self.processes and not process.is_busy:
                process.prepared = stage
                process.write(b"W%d\n" % stage)

    def give_back(self, process: _Process) -> None:
        if len(self.processes) > IDLE_PROCESSES and sum(not p.is_busy for p in [*self.processes]) >= IDLE_PROCESSES:
            process.end()
        process.is_busy = False


_pool = _Pool()
_names = itertools.count()


@atexit.register
def end_processes() -> None:
    """Pages that go on afterwards start another."""
    for process in [*_pool.processes]:
        process.end()


def _leave_parents_pool() -> None:
    global _pool
    for process in _pool.processes:
        process.disown()
    _pool = _Pool()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_parents_pool)


class _Place:
    """A context in a process, which lasts as long as this object."""

    def __init__(self, process: _Process) -> None:
        self.process, self.name = process, b"%d" % next(_names)
        self.has_process = False

    def __del__(self) -> None:
        self.process.dropped.append(self.name)
        if self.has_process:  # Nothing else rids it of an entry or of promise jobs.
            self.process.end()


class ScriptContext(Forkable):
    """One page's JavaScript state. Exchange messages with it in a `with` block, one for each entry."""

    _journal: Shallow[list[bytes]]
    _place: Cache[_Place | None] = None
    _offered: Shared[deque[_Place] | None] = None
    """The place that it shares with its forks. The first to run takes it, and the others play their journals."""
    _texts: Cache[tuple[bytes, ...]] = ()
    _message: Cache[bytes] = b""
    _replies: Cache[int] = 0
    """How many replies have come to that message."""

    def __init__(self, limits: ScriptLimits) -> None:
        self.limits = limits
        self.depth = 0
        """How many entries are under way."""
        self.may_have_jobs = False
        """A process has one queue of promise jobs, so a context keeps its process until they have run."""
        self.has_forks = False
        self._journal = []
        self._traffic = 0

    def __enter__(self) -> None:
        if self._offered is not None:
            with suppress(IndexError):
                self._place = self._offered.pop()
            self._offered = None
        place = self._place
        if place is None or not place.has_process or place.process not in _pool.processes:
            # A new page pushes out others, which are mostly forgotten. If one of those comes back, more room is needed.
            is_returning = place is not None and place.name not in place.process.contexts
            room = self._weight if is_returning else 0
            process = _pool.take(None if place is None else place.process, room, self.limits)
            self._move_to(process, is_returning=is_returning)
        self.depth += 1

    def __exit__(self, *exception: object) -> None:
        self.depth -= 1
        if not (self.depth or self.may_have_jobs) and self._place is not None:
            self._place.has_process = False
            _pool.give_back(self._place.process)

    def source(self, text: str) -> str | list[str]:
        """What stands for a script's text in the next message. A long one goes to each process only once."""
        if len(text) < _LONG_TEXT:
            return text
        name, message = _long_text(text)
        self._texts += (message,)
        return [name]

    def send(self, message: bytes) -> None:
        process = cast(_Place, self._place).process
        if self._texts:
            for text in self._texts:
                process.offer(text)
                self._traffic += len(text)
            self._journal += self._texts
            self._texts = ()
        self._message, self._replies = message, 0
        self._traffic += len(message)
        process.write(message)

    def receive(self) -> bytes:
        """The next reply to the last message."""
        try:
            reply = cast(_Place, self._place).process.read()
        except _DiedError:
            # Other pages may have filled the heap, or someone else has killed it. Alone, the page has one more try.
            self._move_to(process := _pool.start(self.limits))
            process.write(self._message)
            for _ in range(self._replies + 1):
                reply = process.read()
        self._replies += 1
        if not reply.startswith(b"P"):
            self._journal.append(self._message)
        self._traffic += len(reply)
        if self._traffic > self.limits.bytes:
            raise StoppedError(f"they exchanged over {self.limits.megabytes} MB with the page{raise_it('megabytes')}")
        return reply

    def prepare_another(self, *, is_needed: bool) -> None:
        """Make the next page's context: half while the host reads this page, and half while it fetches that one."""
        if self._place is not None:
            _pool.prepare(self._place.process, 2 if is_needed else 1)

    def drop(self) -> None:
        """Free what the engine holds. Only the journal is left."""
        self._place = self._offered = None

    def make_twin(self, fork: Fork) -> Self:
        if self.depth:
            raise UsageError("a session cannot be forked while one of its page's scripts is running")
        self.has_forks = True
        if self._place is not None and not self._place.has_process:
            self._offered, self._place = deque([self._place]), None
        return super().make_twin(fork)

    @property
    def _weight(self) -> int:
        return min(1 + self._traffic // 300_000, PROCESS_LOAD // 8 or 1)

    def _move_to(self, process: _Process, *, is_returning: bool = False) -> None:
        if self._place is None or self._place.process is not process:
            self._place = _Place(process)
        self._place.has_process = True
        process.select(self._place.name, self._journal, self._weight, is_returning=is_returning)
