"""A whole run, from paths to a folder of results."""

import os
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from time import perf_counter

from wci_sim.corpus.baseline import Baseline
from wci_sim.corpus.batches import batches_of, find_losses, measure_batch, row_for_a_death, sendable
from wci_sim.corpus.columns import ROWS, VERSION
from wci_sim.corpus.entries import CorpusEntry, entries_of
from wci_sim.corpus.files import Corpus
from wci_sim.corpus.pages import CorpusReader
from wci_sim.corpus.report import Losses, render_report
from wci_sim.corpus.results import CorpusRun, ResumePoint, row_chunks
from wci_sim.corpus.settings import DEFAULT_BUDGETS, CorpusSettings, checked_settings
from wci_sim.corpus.summary import Summary, read_summary
from wci_sim.corpus.tally import Tally
from wci_sim.corpus.targets import read_targets
from wci_sim.corpus.worst import Figure, WorstPages
from wci_sim.errors import UsageError
from wci_sim.files import PathName
from wci_sim.reasons import without_secrets
from wci_sim.runs.dispatch import Batch, Dispatcher, Progress
from wci_sim.runs.folder import REPORT, SUMMARY, ResultFolder, claimed_folder
from wci_sim.runs.workers import WorkerGroup, workers_for


def bench(
    paths: PathName | Sequence[PathName],
    out: PathName,
    *,
    formats: Sequence[str] | None = None,
    distillers: Sequence[str] = (),
    budgets: Sequence[int] = DEFAULT_BUDGETS,
    max_nodes: int | None = None,
    targets: PathName | None = None,
    tokenizer: PathName | None = None,
    html_field: str = "html",
    baseline: PathName | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[Progress], object] = lambda progress: None,
) -> Summary:
    """Measure every page below `paths`, and write pages.jsonl, summary.json and report.html to the folder `out`.

    If `out` holds the same run, unfinished, it is resumed; if finished, its summary is returned and nothing is written.
    """
    start = perf_counter()
    staff = workers_for(workers, scheduler)
    given = _names(paths)
    settings = checked_settings(
        None if formats is None else _names(formats),
        [distillers] if isinstance(distillers, str) else distillers,
        budgets,
        max_nodes,
        html_field,
        None if tokenizer is None else os.fspath(tokenizer),
        None if targets is None else os.fspath(targets),
    )
    if baseline is not None and Path(baseline).expanduser().resolve() == Path(out).expanduser().resolve():
        raise UsageError(f"{out} would be compared with itself: choose a new folder for the results")
    earlier = None if baseline is None else Baseline(Path(baseline).expanduser(), settings)
    corpus = Corpus(given)
    with staff as pool, claimed_folder(out, ROWS, CorpusRun(VERSION, corpus.fingerprint, settings)) as folder:
        if folder.is_finished:
            summary = read_summary(out)
            summary.resumed = summary.pages + summary.failed
            summary.comparison = earlier.compare(folder.path) if earlier else None
            return summary
        resumed = _measure(corpus, settings, pool, folder, progress)
        tally = Tally(settings, row_chunks(folder.path))
        summary = _summarise(tally, settings, given, resumed, perf_counter() - start, pool.size())
        losses = {name: _losses(worst, corpus, settings, pool) for name, worst in tally.worst.items()}
        try:
            summary.comparison = earlier.compare(folder.path) if earlier else None
        finally:  # The run itself is good even if the comparison is refused.
            folder.write(REPORT, render_report(summary, tally, losses))
            folder.write(SUMMARY, summary.to_json())
        return summary


def _names(given: PathName | Sequence[PathName]) -> list[str]:
    return [os.fspath(given)] if isinstance(given, str | os.PathLike) else [os.fspath(each) for each in given]


def _measure(
    corpus: Corpus,
    settings: CorpusSettings,
    pool: WorkerGroup,
    folder: ResultFolder,
    progress: Callable[[Progress], object],
) -> int:
    """Appends the rows that the folder lacks, and returns how many it had."""
    point = ResumePoint.of(folder)
    rows, failed = point.rows, point.failed
    work = partial(measure_batch, settings, uuid.uuid4().hex)
    batches = batches_of(_entries_after(point, corpus), settings.html_field, are_local=pool.are_local)
    for batch, measured in Dispatcher(pool, work, partial(row_for_a_death, settings)).run(batches, in_order=True):
        folder.append(measured.lines)
        rows, failed = rows + len(batch.items), failed + measured.failures
        progress(Progress(rows, failed, point.rows, batch.share))
    return point.rows


def _entries_after(point: ResumePoint, corpus: Corpus) -> Iterator[tuple[CorpusEntry, float]]:
    """Each with the share of the corpus's bytes that lie behind it."""
    done = 0
    for file in corpus:
        if file.number >= point.file_number:
            written = point.rows_of_file if file.number == point.file_number else 0
            for number, (entry, position) in enumerate(entries_of(file), 1):
                if number > written:
                    yield entry, min(1, (done + position) / (corpus.size or 1))
            if number < written:
                raise UsageError(f"cannot resume in {file.name}: it gives fewer pages than it did ({entry.problem})")
        done += file.size


def _losses(worst: WorstPages, corpus: Corpus, settings: CorpusSettings, pool: WorkerGroup) -> Losses:
    """What was lost on the worst page of each figure."""
    wanted: dict[int, dict[int, list[Figure]]] = {}
    for figure, pages in worst.pages.items():
        if pages and figure.is_a_loss:
            file_number, entry_number = pages[0].place
            wanted.setdefault(file_number, {}).setdefault(entry_number, []).append(figure)
    with closing(CorpusReader(settings.html_field)) as reader:
        batches = (
            Batch([(sendable(entry, reader, pool.are_local), figures[number])])
            for file in islice(corpus, max(wanted, default=-1) + 1)
            if (figures := wanted.get(file.number))
            for number, (entry, _) in enumerate(islice(entries_of(file), max(figures) + 1))
            if number in figures
        )
        dispatcher = Dispatcher(pool, partial(find_losses, settings, uuid.uuid4().hex), lambda page, seconds: {})
        return {figure: lost for _, found in dispatcher.run(batches, in_order=False) for figure, lost in found.items()}


def _summarise(
    tally: Tally, settings: CorpusSettings, paths: list[str], resumed: int, seconds: float, workers: int
) -> Summary:
    targets = read_targets(settings.targets) if settings.targets else {}
    groups = {name: group.group() for name, group in tally.groups.items()}
    return Summary(
        version=VERSION,
        pages=tally.pages,
        failed=tally.failed,
        auto_annotated=groups["auto_annotated"].pages if "auto_annotated" in groups else 0,
        paths=[without_secrets(path) for path in paths],
        tokenizer=settings.token_source,
        max_nodes=settings.max_nodes,
        resumed=resumed,
        seconds=round(seconds, 3),
        pages_per_second=round((tally.pages + tally.failed - resumed) / seconds, 1),
        workers=workers,
        mean_ms=tally.mean_ms(),
        groups=groups,
        worst=tally.rankings(),
        failures=tally.failures(),
        damaged_files=tally.damaged_files,
        unmatched_targets=[key for key in targets if key not in tally.matched_targets],
    )
