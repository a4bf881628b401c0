"""An executor of local worker processes.

`ProcessPoolExecutor` would not do: one death breaks all of it, its workers outlive a killed parent, and it either
forks a process that has threads or runs the caller's script again.
"""

import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import IO, Any, cast

_START = "import sys; sys.path[:] = sys.argv[1:]; from wci_sim.runs.pool_worker import serve; serve()"


class WorkerDiedError(Exception):
    pass


class ProcessPool(ThreadPoolExecutor):
    """Each thread hands its calls to a process of its own, and starts another when that dies."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._starting = threading.Lock()
        self._is_closed = False

    def submit(self, function: Callable[..., Any], /, *arguments: Any) -> Future[Any]:  # type: ignore[override]
        return super().submit(self._call, pickle.dumps((function, arguments)))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Stops the workers at once, whatever they are doing."""
        with self._starting:
            self._is_closed = True
            for process in list(self._processes.values()):
                process.kill()
        super().shutdown(cancel_futures=True)
        for thread in list(self._processes):
            self._bury(thread)

    def _call(self, request: bytes) -> Any:
        process = self._own_process()
        requests, answers = cast("IO[bytes]", process.stdin), cast("IO[bytes]", process.stdout)
        try:
            requests.write(request)
            requests.flush()
            error, result = pickle.load(answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._bury(threading.get_ident())
            raise WorkerDiedError from None
        if error is not None:
            raise error
        return result

    def _own_process(self) -> subprocess.Popen[bytes]:
        thread = threading.get_ident()
        with self._starting:
            if self._is_closed:
                raise WorkerDiedError
            if thread not in self._processes:
                command = [sys.executable, "-c", _START, *sys.path]
                self._processes[thread] = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            return self._processes[thread]

    def _bury(self, thread: int) -> None:
        # Leaving the block closes the pipes and waits, and unsent bytes make that raise.
        with suppress(OSError), self._processes.pop(thread) as process:
            process.kill()
