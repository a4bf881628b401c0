"""From one page to its row."""

from collections.abc import Iterator, Sequence
from itertools import compress
from time import perf_counter
from typing import Any, NamedTuple

from wci_sim.annotator import keep_annotated
from wci_sim.corpus.columns import VERSION, Row, all_columns
from wci_sim.corpus.entries import Entry
from wci_sim.corpus.own_distillers import OwnDistiller
from wci_sim.corpus.pages import PageReader, StoredPage
from wci_sim.corpus.retention import longest_within, mentioned, without_cut_word
from wci_sim.corpus.settings import Settings, digests
from wci_sim.corpus.storage import problem_with
from wci_sim.corpus.targets import read_targets, target_for
from wci_sim.distiller import FORMATS, WciDistiller, estimate_tokens
from wci_sim.distiller.tokenizer import Tokenizer
from wci_sim.dom import Document, charsets, parse_html
from wci_sim.dom.search import Handle
from wci_sim.errors import UsageError
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.wire import ROLES

_ACTIONABLE_ROLES = frozenset(("action", "form", "nav"))
_RANKER = WciDistiller(max_nodes=0)


class _Nodes(NamedTuple):
    """Every node that a view could hold, most important first."""

    handles: list[Handle]
    roles: list[str]
    is_actionable: list[bool]
    goal_rank: int | None
    """None without a target; past the end if the goal is not among these."""
    goal_found: bool | None


def failed_row(settings: Settings, entry: Entry, reason: str) -> Row:
    blank = dict.fromkeys(all_columns(settings.formats, settings.budgets))
    return blank | {"version": VERSION, "page": entry.name, "file_number": entry.file.number, "error": reason}


class Measurer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._columns = all_columns(settings.formats, settings.budgets)
        tokenizer = Tokenizer(settings.tokenizer) if settings.tokenizer else None
        self._count, definition = tokenizer or estimate_tokens, tokenizer.definition if tokenizer else ""
        self._targets = read_targets(settings.targets) if settings.targets else {}
        self._distiller = WciDistiller(max_nodes=settings.max_nodes)
        self._cutters = [
            (budget, WciDistiller(max_nodes=settings.max_nodes, max_tokens=budget, token_counter=self._count))
            for budget in settings.budgets
        ]
        self._own = {name: OwnDistiller(name) for name in settings.own_distillers}
        if digests(definition, self._targets, settings.own_distillers) != settings.digests:
            raise UsageError("a worker has another version of wci_sim, a distiller, the tokenizer or the targets")
        _warm_up()

    def row(self, entry: Entry, reader: PageReader) -> Row:
        name = entry.name
        try:
            start = perf_counter()
            page = reader.read(entry)
            name = page.name
            return dict(zip(self._columns, self._values(page, entry, perf_counter() - start), strict=True))
        except Exception as error:
            return failed_row(self._settings, entry, problem_with(entry.file.path, error)) | {"page": name}

    def _values(self, page: StoredPage, entry: Entry, read_seconds: float) -> list[Any]:
        """In the order of `all_columns`."""
        start = perf_counter()
        document = parse_html(page.html, encoding=page.charset)
        parsed = perf_counter()
        is_bare = not NodeIndex.of(document).ids
        annotating = _annotate(document) if is_bare else 0.0
        ranked = _RANKER.draft(document).handles
        seconds = [read_seconds, parsed - start, annotating, perf_counter() - parsed - annotating]

        nodes = self._nodes(document, ranked, page, entry)
        text = charsets.decode_without_mark(page.html, document.character_set)
        values = [VERSION, page.name, entry.file.number, None, is_bare, len(page.html), self._count(text)]
        values += [len(ranked), sum(nodes.is_actionable), *map(nodes.roles.count, ROLES), nodes.goal_found]
        for format in self._settings.formats:
            measure = self._own_view if format in self._own else self._built_in_view
            seconds.append(measure(format, document, nodes, values))
        return values + [int(each * 1e6) / 1000 for each in seconds]

    def _nodes(self, document: Document, ranked: list[Handle], page: StoredPage, entry: Entry) -> _Nodes:
        specs = NodeIndex.of(document).specs(ranked)
        roles: list[str] = [spec.role for spec in specs]
        is_actionable = [spec.role in _ACTIONABLE_ROLES or spec.action is not None for spec in specs]
        target = target_for(self._targets, page.name, entry.file.path) if self._targets else None
        if target is None:
            return _Nodes(ranked, roles, is_actionable, None, None)
        goal = target.locate(document)
        rank = ranked.index(goal) if goal is not None and goal in ranked else len(ranked)
        return _Nodes(ranked, roles, is_actionable, rank, goal is not None)

    def _built_in_view(self, format: str, document: Document, nodes: _Nodes, values: list[Any]) -> float:
        """Adds the format's columns to `values`, and returns the seconds that writing its whole view took."""
        start = perf_counter()
        text, size, _ = self._distiller.render(document, format)
        seconds = perf_counter() - start
        count, rank = self._count, nodes.goal_rank
        tokens = count(text)
        values += [len(text) if text.isascii() else len(text.encode()), tokens]
        sizes = [
            size if tokens <= budget else each.render(document, format).node_count for budget, each in self._cutters
        ]
        for kept in (size, *sizes):
            lost = nodes.is_actionable[kept:]
            values += [len(lost), lost.count(True), None if rank is None else rank < kept]
        return seconds

    def _own_view(self, format: str, document: Document, nodes: _Nodes, values: list[Any]) -> float:
        distiller = self._own[format]
        text, seconds = distiller.call(document)
        tokens = self._count(text)
        values += [len(text.encode()), tokens]
        ids = list(map(NodeIndex.of(document).ids.__getitem__, nodes.handles))
        rank = nodes.goal_rank
        for view in (text, *self._within_budgets(distiller, document, text, tokens)):
            is_kept = mentioned(view, ids)
            is_lost = [not each for each in is_kept]
            goal_kept = None if rank is None else rank < len(ids) and is_kept[rank]
            values += [sum(is_lost), sum(compress(is_lost, nodes.is_actionable)), goal_kept]
        return seconds

    def _within_budgets(self, distiller: OwnDistiller, document: Document, whole: str, tokens: int) -> Iterator[str]:
        budgets = self._settings.budgets
        if not distiller.takes_budget:
            yield from self._cut(whole, tokens, budgets)
            return
        for budget in budgets:
            text, _ = distiller.call(document, max_tokens=budget)
            yield from self._cut(text, self._count(text), [budget])

    def _cut(self, text: str, tokens: int, budgets: Sequence[int]) -> list[str]:
        lengths = longest_within(budgets, len(text), tokens, lambda length: self._count(text[:length]))
        return [without_cut_word(text, length) for length in lengths]


def _warm_up() -> None:
    """Pays for what is loaded on first use, or each worker's first page would be listed among the slowest."""
    document = parse_html("<title>é</title><nav><a href=/>Home</a></nav><form><label>Name <input></label><button>Go")
    keep_annotated(document)
    for format in FORMATS:
        WciDistiller().render(document, format)


def _annotate(document: Document) -> float:
    start = perf_counter()
    keep_annotated(document)
    return perf_counter() - start
