"""Local processes or a Dask cluster, behind one interface."""

import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NamedTuple

from wci_sim.errors import UsageError
from wci_sim.importing import import_extra
from wci_sim.reasons import reason_for, without_secrets
from wci_sim.runs.pool import ProcessPool, WorkerDiedError

CONNECT_SECONDS = 10

_ADDRESS = re.compile(r"(?!https?://).+:\d{1,5}/?|inproc://.+")


class WorkerGroup(NamedTuple):
    submit: Callable[[Callable[[Any], Any], Any], Future[Any]]
    """Has a function called with one argument."""
    size: Callable[[], int]
    """How many calls can run at once. A cluster's can change, and be 0."""
    death: type[Exception]
    """What a call raises when its worker dies."""
    are_local: bool


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def workers_for(count: int | None, scheduler: str | None) -> AbstractContextManager[WorkerGroup]:
    """By default, one process a core."""
    if count is not None and (scheduler or type(count) is not int or count < 1):
        raise UsageError("workers is a whole number from 1 up, and cannot be given with a scheduler")
    return _cluster(scheduler) if scheduler else _processes(count)


@contextmanager
def _processes(count: int | None) -> Iterator[WorkerGroup]:
    size = count or core_count()
    with ProcessPool(size) as pool:
        yield WorkerGroup(pool.submit, lambda: size, WorkerDiedError, are_local=True)


@contextmanager
def _cluster(address: str) -> Iterator[WorkerGroup]:
    import asyncio

    distributed = import_extra("distributed", "dask", "a Dask scheduler")
    shown = without_secrets(address)
    if not _ADDRESS.fullmatch(address):
        raise UsageError(f"{shown} is not a scheduler's address, such as tcp://127.0.0.1:8786")
    try:
        # A client that fails over its address waits, and then prints a traceback, when it is collected.
        distributed.comm.resolve_address(address)
        if (
            address.startswith(("tls:", "wss:"))
            and not distributed.Security().get_connection_args("client")["ssl_context"]
        ):
            raise ValueError("TLS needs certificates in Dask's configuration")
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {shown}: {reason_for(error)}") from None

    def submit(function: Callable[[Any], Any], argument: Any) -> Future[Any]:
        # Dask's own executor never ends a call whose result is lost with its worker.
        async def result(call: Any) -> Any:
            return await call

        call = client.submit(function, argument, pure=False)
        return asyncio.run_coroutine_threadsafe(result(call), client.loop.asyncio_loop)

    def size() -> int:
        try:
            return sum(client.nthreads().values()) if client.status == "running" else 0
        except OSError:  # The scheduler has gone.
            return 0

    with client:
        yield WorkerGroup(submit, size, distributed.KilledWorker, are_local=False)
