"""Local processes or a Dask cluster, behind one interface."""

import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import NamedTuple

from wci_sim.corpus.pool import ProcessPool, WorkerDiedError
from wci_sim.corpus.storage import reason_for, without_secrets
from wci_sim.errors import UsageError
from wci_sim.importing import import_extra

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 60

_ADDRESS = re.compile(r"(?!https?://).+:\d{1,5}/?|inproc://.+")


class Workers(NamedTuple):
    executor: Executor
    size: Callable[[], int]
    """How many calls can run at once. A cluster's can change."""
    death: type[Exception]
    """What a call raises when its worker dies."""
    are_local: bool
    """Local workers are also sent any bytes that are already read, rather than only their place."""


@contextmanager
def local_workers(count: int | None) -> Iterator[Workers]:
    size = count or (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
    with ProcessPool(size) as pool:
        yield Workers(pool, lambda: size, WorkerDiedError, are_local=True)


@contextmanager
def dask_workers(address: str) -> Iterator[Workers]:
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
    with client:
        try:
            client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise UsageError(f"the Dask scheduler at {shown} has no workers") from None
        executor = client.get_executor(pure=False)
        yield Workers(executor, lambda: sum(client.nthreads().values()) or 1, distributed.KilledWorker, are_local=False)
