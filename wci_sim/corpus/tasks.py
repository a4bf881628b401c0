"""What a worker is asked to do, whether it is a process here or a Dask worker elsewhere."""

import gc
import threading
from functools import lru_cache
from typing import NamedTuple

import msgspec

from wci_sim.corpus.entries import Entry
from wci_sim.corpus.measure import Measurer
from wci_sim.corpus.pages import PageReader
from wci_sim.corpus.settings import Settings


class Measured(NamedTuple):
    lines: bytes
    failures: int


def measure_batch(settings: Settings, run_id: str, entries: list[Entry]) -> Measured:
    measurer, reader = _measurer(settings), _reader(settings.html_field, run_id, threading.get_ident())
    rows = []
    for entry in entries:
        rows.append(measurer.row(entry, reader))
        gc.collect(0)  # A page is a cycle. Freed now, its memory is still in the processor's cache for the next.
    gc.collect()
    return Measured(msgspec.json.Encoder().encode_lines(rows), sum(row["error"] is not None for row in rows))


@lru_cache(maxsize=1)
def _measurer(settings: Settings) -> Measurer:
    measurer = Measurer(settings)
    # What is alive now is modules and caches. Setting them aside makes each later collection cheap.
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    return measurer


@lru_cache(maxsize=64)
def _reader(html_field: str, run_id: str, thread: int) -> PageReader:
    """One for each run and thread. It outlives a batch, so a compressed file is not read again from its start."""
    return PageReader(html_field)
