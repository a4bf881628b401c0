"""Sharing entries out in batches, and getting their rows back in order."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError, Future, wait
from contextlib import closing
from time import monotonic
from typing import NamedTuple

import msgspec

from wci_sim.corpus import own_distillers
from wci_sim.corpus.entries import Entry
from wci_sim.corpus.measure import failed_row
from wci_sim.corpus.pages import PageReader
from wci_sim.corpus.settings import Settings
from wci_sim.corpus.storage import is_in_this_process, read_ahead, reason_for
from wci_sim.corpus.tasks import Measured, measure_batch
from wci_sim.corpus.workers import Workers
from wci_sim.errors import UsageError, WciError

_BATCH_PAGES = 64
_BATCH_BYTES = 2 << 20
# Rows are written in order, so this is how far the others can get ahead of one slow page.
_BATCHES_A_WORKER = 16
_BATCHES_BETWEEN_HEAD_COUNTS = 64
# Pages wait in memory only when they come out of a compressed stream.
_WAITING_BYTES = 32 << 20


class Batch(NamedTuple):
    entries: list[Entry]
    position: int
    """How many bytes of the corpus are done once these are."""


class Dispatcher:
    def __init__(self, workers: Workers, settings: Settings, run_id: str) -> None:
        self._workers = workers
        self._settings = settings
        self._run_id = run_id
        self._pending: deque[tuple[Batch, Future[Measured], int]] = deque()

    def measure(self, entries: Iterable[tuple[Entry, int]]) -> Iterator[tuple[Batch, Measured]]:
        pending = self._pending
        for number, batch in enumerate(self._batches(entries)):
            if number % _BATCHES_BETWEEN_HEAD_COUNTS == 0:
                window = self._workers.size() * _BATCHES_A_WORKER
            held = sum(len(entry.data) for entry in batch.entries if entry.data)
            pending.append((batch, self._submit(batch.entries), held))
            while pending and (len(pending) >= window or pending[0][1].done() or (held and self._holds_too_much())):
                yield from self._finish_oldest()
        while pending:
            yield from self._finish_oldest()

    def _holds_too_much(self) -> bool:
        return sum(held for _, _, held in self._pending) > _WAITING_BYTES

    def _batches(self, entries: Iterable[tuple[Entry, int]]) -> Iterator[Batch]:
        """They start small, so that a small corpus also reaches every worker."""
        batch: list[Entry] = []
        size = sent = position = 0
        with closing(PageReader(self._settings.html_field)) as reader:
            for entry, position in entries:
                batch.append(self._sendable(entry, reader))
                size += entry.length
                if len(batch) > min(_BATCH_PAGES - 1, sent // 32) or size >= _BATCH_BYTES:
                    yield Batch(batch, position)
                    batch, size, sent = [], 0, sent + len(batch)
        if batch:
            yield Batch(batch, position)

    def _sendable(self, entry: Entry, reader: PageReader) -> Entry:
        if self._workers.are_local and entry.kind == "html" and entry.length:
            read_ahead(entry.file.path)
        if not is_in_this_process(entry.file.path):
            return entry if entry.data is None or self._workers.are_local else entry._replace(data=None)
        if entry.problem or entry.data is not None:
            return entry
        try:
            return entry._replace(data=reader.stored_bytes(entry))
        except Exception as error:
            return entry._replace(problem=reason_for(error))

    def _finish_oldest(self) -> Iterator[tuple[Batch, Measured]]:
        batch, future, _ = self._pending.popleft()
        try:
            yield batch, self._result(future)
        except self._workers.death:
            # With nothing else running and one page to a call, a death can only be that page's doing.
            wait([future for _, future, _ in self._pending])
            for entry in batch.entries:
                yield Batch([entry], batch.position), self._measure_alone(entry)

    def _measure_alone(self, entry: Entry) -> Measured:
        start, limit = monotonic(), own_distillers.CALL_SECONDS
        try:
            return self._result(self._submit([entry]))
        except self._workers.death:
            is_late = self._settings.own_distillers and monotonic() - start >= limit
            reason = f"a distiller took over {limit:g} seconds" if is_late else "the worker died on this page"
            self._require_working()
            row = failed_row(self._settings, entry, reason)
            return Measured(msgspec.json.encode(row) + b"\n", 1)

    def _require_working(self) -> None:
        try:
            self._result(self._submit([]))
        except self._workers.death:
            raise UsageError("the workers die even without a page to measure") from None

    def _submit(self, entries: list[Entry]) -> Future[Measured]:
        return self._workers.executor.submit(measure_batch, self._settings, self._run_id, entries)

    def _result(self, future: Future[Measured]) -> Measured:
        try:
            return future.result()
        except CancelledError:
            raise UsageError("the cluster went away: run the same command again to resume") from None
        except (WciError, self._workers.death):
            raise
        except Exception as error:  # Such as a Dask worker that lacks wci_sim.
            raise UsageError(f"a worker could not do its task: {reason_for(error)}") from error
