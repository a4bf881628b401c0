"""Sharing batches of work out, and getting their results back, whichever workers die meanwhile."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from time import monotonic
from typing import Generic, NamedTuple, TypeVar

from wci_sim.errors import UsageError, WciError
from wci_sim.reasons import reason_for
from wci_sim.runs.workers import WorkerGroup

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

SECONDS_WITHOUT_WORKERS = 60.0
RESUME = "run the same command again to resume"

# When results must come in order, this is how far the others can get ahead of one slow batch.
_BATCHES_A_WORKER = 16
_SECONDS_BETWEEN_HEAD_COUNTS = 1.0
_WAITING_BYTES = 32 << 20


class Progress(NamedTuple):
    """How far a run is. A row is a page of a corpus, or an episode."""

    rows: int
    failed: int
    resumed: int
    """How many of the rows an earlier call wrote."""
    share: float
    """How much of the work is done, from 0 to 1."""


class Batch(NamedTuple, Generic[Item]):
    items: list[Item]
    share: float = 0.0
    """How much of the work is done once this batch and those before it are."""
    held_bytes: int = 0
    """The memory that it takes while it waits."""


class Dispatcher(Generic[Item, Outcome]):
    """Workers call `work` with a list of items. `died` stands in for an item that kills them, after so many seconds."""

    def __init__(
        self, workers: WorkerGroup, work: Callable[[list[Item]], Outcome], died: Callable[[Item, float], Outcome]
    ) -> None:
        self._workers, self._work, self._died = workers, work, died
        self._pending: dict[Future[Outcome], Batch[Item]] = {}
        self._counted_at = self._staffed_at = monotonic()
        self._size = workers.size() or 1

    def run(self, batches: Iterable[Batch[Item]], *, in_order: bool) -> Iterator[tuple[Batch[Item], Outcome]]:
        pending = self._pending
        for batch in batches:
            pending[self._submit(batch.items)] = batch
            while pending and (next(iter(pending)).done() or self._is_full(batch)):
                yield from self._finish_one(in_order)
        while pending:
            yield from self._finish_one(in_order)

    def _is_full(self, latest: Batch[Item]) -> bool:
        holds_too_much = latest.held_bytes and sum(each.held_bytes for each in self._pending.values()) > _WAITING_BYTES
        return holds_too_much or len(self._pending) >= self._size * _BATCHES_A_WORKER

    def _finish_one(self, in_order: bool) -> Iterator[tuple[Batch[Item], Outcome]]:
        future = self._first_done([next(iter(self._pending))] if in_order else list(self._pending))
        batch = self._pending.pop(future)
        try:
            outcome = self._outcome(future)
        except self._workers.death:
            # With nothing else running and one item to a call, a death can only be that item's doing.
            for other in self._pending:
                self._first_done([other])
            yield from ((batch._replace(items=[item]), self._alone(item)) for item in batch.items)
        else:
            yield batch, outcome

    def _alone(self, item: Item) -> Outcome:
        start = monotonic()
        try:
            return self._outcome(self._submit([item]))
        except self._workers.death:
            seconds = monotonic() - start
        try:
            self._outcome(self._submit([]))
        except self._workers.death:
            raise UsageError("the workers die even with nothing to do") from None
        return self._died(item, seconds)

    def _submit(self, items: list[Item]) -> Future[Outcome]:
        try:
            return self._workers.submit(self._work, items)
        except Exception as error:  # Dask has several ways to say that its scheduler has gone.
            raise UsageError(f"the workers take no more work ({reason_for(error)}): {RESUME}") from error

    def _first_done(self, futures: list[Future[Outcome]]) -> Future[Outcome]:
        """A cluster would keep a call waiting for ever for a worker, so they are counted meanwhile."""
        while True:
            done = wait(futures, _SECONDS_BETWEEN_HEAD_COUNTS, FIRST_COMPLETED).done
            if (now := monotonic()) - self._counted_at >= _SECONDS_BETWEEN_HEAD_COUNTS:
                self._counted_at, size = now, self._workers.size()
                if size or done:
                    self._staffed_at, self._size = now, size or self._size
                elif now - self._staffed_at > SECONDS_WITHOUT_WORKERS:
                    raise UsageError(f"the cluster has had no workers for {SECONDS_WITHOUT_WORKERS:g} s: {RESUME}")
            if done:
                return next(future for future in futures if future in done)

    def _outcome(self, future: Future[Outcome]) -> Outcome:
        try:
            return self._first_done([future]).result()
        except CancelledError:
            raise UsageError(f"the cluster went away: {RESUME}") from None
        except (WciError, self._workers.death):
            raise
        except Exception as error:  # Such as a Dask worker that lacks wci_sim.
            raise UsageError(f"a worker could not do its work: {reason_for(error)}") from error
