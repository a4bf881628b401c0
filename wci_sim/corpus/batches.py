"""Entries in batches, and what a worker does with one, whether it is a process here or a Dask worker elsewhere."""

import gc
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import lru_cache
from itertools import cycle
from typing import NamedTuple

import msgspec

from wci_sim.corpus import own_distillers
from wci_sim.corpus.entries import CorpusEntry
from wci_sim.corpus.measure import Measurer, failed_row
from wci_sim.corpus.pages import CorpusReader
from wci_sim.corpus.settings import CorpusSettings
from wci_sim.corpus.storage import is_in_this_process, read_ahead
from wci_sim.corpus.worst import Figure
from wci_sim.reasons import reason_for
from wci_sim.runs.dispatch import Batch

_BATCH_PAGES = 64
_BATCH_BYTES = 2 << 20
_generations = cycle([0] * 99 + [2])
"""What to collect after each page. A full collection also walks the caches, so it comes seldom."""


class Measured(NamedTuple):
    lines: bytes
    failures: int


def batches_of(
    entries: Iterable[tuple[CorpusEntry, float]], html_field: str, *, are_local: bool
) -> Iterator[Batch[CorpusEntry]]:
    """They start small, so that a small corpus also reaches every worker."""
    batch: list[CorpusEntry] = []
    size = held = sent = 0
    with closing(CorpusReader(html_field)) as reader:
        for entry, share in entries:
            batch.append(sendable(entry, reader, are_local))
            size, held = size + entry.length, held + len(batch[-1].data or b"")
            if len(batch) > min(_BATCH_PAGES - 1, sent // 32) or size >= _BATCH_BYTES:
                yield Batch(batch, share, held)
                batch, size, held, sent = [], 0, 0, sent + len(batch)
    if batch:
        yield Batch(batch, share, held)


def sendable(entry: CorpusEntry, reader: CorpusReader, are_local: bool) -> CorpusEntry:
    """Local workers are also sent any bytes that are already read, rather than only their place."""
    if are_local and entry.kind == "html" and entry.length:
        read_ahead(entry.file.path)
    if not is_in_this_process(entry.file.path):
        return entry if entry.data is None or are_local else entry._replace(data=None)
    if entry.problem or entry.data is not None:
        return entry
    try:
        return entry._replace(data=reader.stored_bytes(entry))
    except Exception as error:
        return entry._replace(problem=reason_for(error))


def row_for_a_death(settings: CorpusSettings, entry: CorpusEntry, seconds: float) -> Measured:
    limit = own_distillers.CALL_SECONDS
    is_late = settings.own_distillers and seconds >= limit
    reason = f"a distiller took over {limit:g} seconds" if is_late else "the worker died on this page"
    return Measured(msgspec.json.encode(failed_row(settings, entry, reason)) + b"\n", 1)


def measure_batch(settings: CorpusSettings, run_id: str, entries: list[CorpusEntry]) -> Measured:
    measurer, reader = _measurer(settings), _reader(settings.html_field, run_id, threading.get_ident())
    rows = []
    for entry in entries:
        rows.append(measurer.row(entry, reader))
        # A page is a cycle. Freed now, its memory is still in the processor's cache for the next.
        gc.collect(next(_generations))
    return Measured(msgspec.json.Encoder().encode_lines(rows), sum(row["error"] is not None for row in rows))


def find_losses(
    settings: CorpusSettings, run_id: str, pages: list[tuple[CorpusEntry, list[Figure]]]
) -> dict[Figure, list[str]]:
    losses: dict[Figure, list[str]] = {}
    for entry, figures in pages:
        with suppress(Exception):  # The figures stand even if a page or a distiller fails the second time.
            reader = _reader(settings.html_field, run_id, threading.get_ident())
            losses |= _measurer(settings).losses(entry, reader, figures)
    return losses


@lru_cache(maxsize=1)
def _measurer(settings: CorpusSettings) -> Measurer:
    measurer = Measurer(settings)
    # What is alive now is modules and caches. Setting them aside makes each later collection cheap.
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    return measurer


@lru_cache(maxsize=64)
def _reader(html_field: str, run_id: str, thread: int) -> CorpusReader:
    """One for each run and thread. It outlives a batch, so a compressed file is not read again from its start."""
    return CorpusReader(html_field)
