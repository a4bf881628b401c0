"""The child process that holds the JavaScript engine. It is imported alone, without the package, to start fast.

Each message is one line that begins with a letter. From the host:

    S id        what follows is for this context, which is made if it is new
    D id        drop that context
    P size      so many bytes follow: earlier messages to play again, with the replies thrown away
    T           a new turn begins, with fresh time
    E json      run an entry point; F does the same and then runs the promise jobs
    A json      the answer to a call

To the host go `C json`, calls that await an answer, and `R json`, the last calls of an entry that has returned.
"""

import _thread
import io
import os
import sys
import time

TYPE_CHECKING = False  # Importing `typing` would add a third to the time that this process takes to start.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

CRASHED, OUT_OF_TIME, OUT_OF_MEMORY = 1, 3, 4
_STACK_BYTES = 12 * 1024 * 1024  # About as many calls as Chromium allows.
_CORE = ("bindings", "collections", "names", "listeners", "events", "nodes", "views", "controls", "time", "window")
_PARTS = __file__.removesuffix("worker.py") + "js"


class Worker:
    def __init__(self, memory_bytes: int) -> None:
        self._memory_bytes = memory_bytes
        self._input: Any = sys.stdin.buffer
        self._output: Any = sys.stdout.buffer
        self._table = self._input.readline().decode()
        self._contexts: dict[bytes, Context] = {}
        self._current: Context
        self.turn = 0

    def serve(self) -> str:
        """Obey messages until one is an answer, and return that."""
        while line := self._input.readline():
            kind, rest = line[:1], line[1:]
            if kind == b"A":
                return rest.decode()  # type: ignore[no-any-return]
            if kind in b"EF":
                self._send("R", self._current.enter(rest.decode(), runs_jobs=kind == b"F"))
            elif kind == b"T":
                self.turn += 1
            elif kind == b"S":
                if rest not in self._contexts:
                    self._contexts[rest] = Context(self._table, self._memory_bytes, self._call)
                self._current = self._contexts[rest]
            elif kind == b"D":
                del self._contexts[rest]
            else:
                self._replay(self._input.read(int(rest)))
        if self._input is sys.stdin.buffer:
            os._exit(0)  # The host has gone.
        return ""

    def _call(self, calls: str) -> str:
        self._send("C", calls)
        return self.serve()

    def _send(self, kind: str, text: str) -> None:
        if self._output is not None:
            self._output.write(f"{kind}{text}\n".encode())
            self._output.flush()

    def _replay(self, journal: bytes) -> None:
        pipes, self._input, self._output = (self._input, self._output), io.BytesIO(journal), None
        self.serve()
        self._input, self._output = pipes


class Context:
    """One page's global object."""

    def __init__(self, table: str, memory_bytes: int, call: "Callable[[str], str]") -> None:
        import _quickjs  # type: ignore[import-not-found]

        self._engine = engine = _quickjs.Context()
        self._thrown: type[Exception] = _quickjs.JSException
        engine.set_memory_limit(memory_bytes)
        engine.set_max_stack_size(_STACK_BYTES)
        engine.add_callable("callHost", call)
        engine.add_callable("evaluate", self._evaluate)
        engine.add_callable("readPart", _read_part)
        core = "".join(map(_read_part, _CORE))
        start = engine.eval(f'(table, callHost, evaluate, readPart) => {{ "use strict"; {core} }}')
        self._enter = start(engine.parse_json(table), *map(engine.get, ("callHost", "evaluate", "readPart")))
        self._tracker = _track_rejections(engine, _quickjs.__file__)

    def enter(self, message: str, *, runs_jobs: bool) -> str:
        try:
            if runs_jobs:
                self._enter(message, False)
                while self._engine.execute_pending_job():
                    pass
            return str(self._enter('[null, "jobsDone"]' if runs_jobs else message, True))
        except Exception as error:
            # Entries report what scripts throw, so one that fails has no memory left to do even that.
            os._exit(OUT_OF_MEMORY if str(error).startswith(("null", "InternalError: out of memory")) else CRASHED)

    def _evaluate(self, source: str, first_line: float) -> str | None:
        """Run a classic script, and return what it threw. Scripts have no names here, so each has its own lines."""
        try:
            self._engine.eval("\n" * (int(first_line) - 1) + source.replace("\0", "\\0") + "\n;void 0")
        except self._thrown as error:
            return str(error)
        return None


def _read_part(name: str) -> str:
    with open(os.path.join(_PARTS, f"{os.path.basename(name)}.js"), encoding="utf-8") as file:  # noqa: PTH118, PTH119, PTH123
        return file.read()


def _track_rejections(engine: "Any", library_path: str) -> object:
    """Have the engine call `trackRejection`. The binding leaves that hook out, so this uses the C interface."""
    import ctypes as c

    library = c.PyDLL(library_path)
    if c.sizeof(c.c_void_p) < 8 or not hasattr(library, "JS_SetHostPromiseRejectionTracker"):
        return None

    class Value(c.Structure):
        _fields_ = (("payload", c.c_int64), ("tag", c.c_int64))

    library.JS_GetGlobalObject.restype = library.JS_GetPropertyStr.restype = library.JS_Call.restype = Value
    runtime, address = (c.c_void_p * 2).from_address(id(engine) + object.__basicsize__)
    context = c.c_void_p(address)
    window = library.JS_GetGlobalObject(context)
    track = library.JS_GetPropertyStr(context, window, b"trackRejection")
    # The engine insists at its end that nothing is still held. The context itself keeps both alive.
    library.JS_FreeValue(context, window)
    library.JS_FreeValue(context, track)

    @c.CFUNCTYPE(None, c.c_void_p, Value, Value, c.c_bool, c.c_void_p)  # type: ignore[untyped-decorator]
    def tracker(_: int, promise: Value, reason: Value, is_handled: bool, __: int) -> None:
        library.JS_Call(context, track, window, 1 if is_handled else 2, (Value * 2)(promise, reason))

    library.JS_SetHostPromiseRejectionTracker(c.c_void_p(runtime), tracker, None)
    return tracker


def _serve(worker: Worker) -> None:
    try:
        worker.serve()
    finally:
        os._exit(CRASHED)


def _watch(worker: Worker, seconds: float) -> None:
    """End the process when a turn has used too much processor time. Nothing less stops every built-in function."""
    turn, start = -1, 0.0
    while True:
        before = time.process_time()
        time.sleep(0.1)
        now = time.process_time()
        if turn != worker.turn:
            turn, start = worker.turn, now
        elif now - before < 0.001:  # Idle, and looking must not add up to a turn.
            start += now - before
        elif now - start > seconds:
            os._exit(OUT_OF_TIME)


def main(memory_bytes: str, turn_seconds: str) -> None:
    worker = Worker(int(memory_bytes))
    _thread.stack_size(5 * _STACK_BYTES)
    _thread.start_new_thread(_serve, (worker,))
    import ctypes  # noqa: F401 (loads while the other thread compiles the core)

    _watch(worker, float(turn_seconds))
