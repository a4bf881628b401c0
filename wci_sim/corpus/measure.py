"""From one page to its row."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import zip_longest
from time import perf_counter

from wci_sim.annotator import Annotator
from wci_sim.corpus.columns import ROLE_COLUMNS, VERSION, Row, all_columns, view_columns
from wci_sim.corpus.cutting import cut_to
from wci_sim.corpus.entries import CorpusEntry
from wci_sim.corpus.losses import PageContents, is_actionable
from wci_sim.corpus.own_distillers import OwnDistiller, View
from wci_sim.corpus.pages import CorpusReader, StoredPage
from wci_sim.corpus.references import stripped_html, without_tags
from wci_sim.corpus.settings import CorpusSettings, digests
from wci_sim.corpus.sheets import address_of
from wci_sim.corpus.storage import problem_with
from wci_sim.corpus.targets import CorpusTarget, key_for, read_targets
from wci_sim.corpus.words import ShownWords, without_syntax
from wci_sim.corpus.worst import Figure
from wci_sim.distiller import FORMAT_NAMES, WciDistiller, estimate_tokens
from wci_sim.distiller.outline import shown_text
from wci_sim.distiller.tokenizer import Tokenizer
from wci_sim.dom import Document, charsets, parse_html
from wci_sim.errors import UsageError
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.wire import ROLES

_RECENT_COUNTS = 256


def failed_row(settings: CorpusSettings, entry: CorpusEntry, reason: str) -> Row:
    blank = dict.fromkeys(all_columns(settings.formats, settings.budgets))
    return blank | {"version": VERSION, "page": entry.name, "file_number": entry.file.number, "error": reason}


class Measurer:
    def __init__(self, settings: CorpusSettings) -> None:
        self._settings = settings
        self._blank = dict.fromkeys(all_columns(settings.formats, settings.budgets))
        tokenizer = Tokenizer(settings.tokenizer) if settings.tokenizer else None
        self._count = tokenizer or estimate_tokens
        self._targets = read_targets(settings.targets) if settings.targets else {}
        self._own = {name: OwnDistiller(name) for name in settings.own_distillers}
        if digests(tokenizer, self._targets, settings.own_distillers) != settings.digests:
            raise UsageError("a worker has another version of wci_sim, a distiller, the tokenizer or the targets")
        _warm_up()

    def row(self, entry: CorpusEntry, reader: CorpusReader) -> Row:
        row: Row = self._blank | {"version": VERSION, "page": entry.name, "file_number": entry.file.number}
        try:
            with _timed(row, "read"):
                page = reader.read(entry)
            row["page"], row["target"] = page.name, key_for(self._targets, page.name, entry.file.path)
            with _timed(row, "parse"):
                document = _parsed(entry, page, reader)
            target = self._targets.get(row["target"], CorpusTarget())
            words = self._add_references(row, page, document, target)
            self._add_formats(row, page, document, target, words)
            return row
        except Exception as error:
            failed = failed_row(self._settings, entry, problem_with(entry.file.path, error))
            return failed | {"page": row["page"], "target": row["target"]}

    def losses(self, entry: CorpusEntry, reader: CorpusReader, figures: Sequence[Figure]) -> dict[Figure, list[str]]:
        page = reader.read(entry)
        document = _parsed(entry, page, reader)
        if not NodeIndex.of(document).ids:
            Annotator.on(document).give_ids_at_once()
        nodes = [node for node in NodeIndex.of(document).all_specs() if not node.hidden]
        target = self._targets.get(key_for(self._targets, page.name, entry.file.path) or "", CorpusTarget())
        contents = PageContents(shown_text(document), nodes, target, target.locate(document)[1])
        budgets, ids = (None, *self._settings.budgets), [node.id for node in nodes]
        formats = dict.fromkeys(figure.format for figure in figures)
        views = {format: list(self._views(format, document, page, ids)) for format in formats}
        return {each: contents.lost_in(views[each.format][budgets.index(each.budget)], each) for each in figures}

    def _add_references(self, row: Row, page: StoredPage, document: Document, target: CorpusTarget) -> ShownWords:
        """Uncut, each reference holds all that the page shows."""
        with _timed(row, "text"):
            row["auto_annotated"] = not NodeIndex.of(document).ids
            if row["auto_annotated"]:
                Annotator.on(document)  # So that the one reading finds the nodes too.
            plain = shown_text(document)
        words = ShownWords(plain, target.answer)
        row["words"], row["answer_found"] = words.count, words.has_answer
        raw = charsets.decode_without_mark(page.html, document.character_set)
        for name, text in ("html", raw), ("stripped", stripped_html(raw)), ("plain", plain):
            row[f"{name}_bytes"] = len(page.html if name == "html" else text.encode())
            tokens, budgets = self._count(text), self._settings.budgets
            cuts = [cut for cut in cut_to(budgets, text, tokens, self._count) if len(cut) < len(text)]
            kept = words.kept_in(cuts if name == "plain" else list(map(without_tags, cuts)))
            values = [(self._count(cut), *each) for cut, each in zip(cuts, kept, strict=True)]
            whole = tokens, 1.0 if words.count else None, words.has_answer
            for budget, each in zip_longest((*budgets, None), values, fillvalue=whole):
                row.update(zip(view_columns(name, budget), each, strict=False))
        return words

    def _add_formats(
        self, row: Row, page: StoredPage, document: Document, target: CorpusTarget, words: ShownWords
    ) -> None:
        with _timed(row, "annotate"):
            if row["auto_annotated"]:
                Annotator.on(document).give_ids_at_once()
        with _timed(row, "select"):
            nodes = [node for node in NodeIndex.of(document).all_specs() if not node.hidden]
        ids, roles = [node.id for node in nodes], [node.role for node in nodes]
        actionable = [node.id for node in nodes if is_actionable(node)]
        row.update(zip(ROLE_COLUMNS, map(roles.count, ROLES), strict=True), nodes=len(ids), actionable=len(actionable))
        row["goal_found"], goal = target.locate(document)

        for format in self._settings.formats:
            whole, *cuts = self._views(format, document, page, ids)
            row[f"{format}_bytes"], row[f"{format}_ms"] = len(whole.text.encode()), _ms(whole.seconds)
            views = (*cuts, whole)
            texts = list(dict.fromkeys(view.text for view in views))
            kept = dict(zip(texts, words.kept_in([without_syntax(text, format) for text in texts]), strict=True))
            for budget, view in zip((*self._settings.budgets, None), views, strict=True):
                has_goal = None if row["goal_found"] is None else goal in view.ids
                values = view.tokens, *kept[view.text], _lost(ids, view.ids), _lost(actionable, view.ids), has_goal
                row.update(zip(view_columns(format, budget), values, strict=True))

    def _views(self, format: str, document: Document, page: StoredPage, ids: list[str]) -> Iterator[View]:
        """The whole view, and then that for each budget."""
        if own := self._own.get(format):
            yield from own.views(document, page, ids, self._settings.budgets, self._count)
            return
        count = lru_cache(maxsize=_RECENT_COUNTS)(self._count)  # A view is counted as it is cut, and again here.
        start = perf_counter()
        render = WciDistiller(max_nodes=self._settings.max_nodes, token_counter=count).renderer(document, format)

        def view(budget: int | None) -> View:
            rendered = render(budget)
            seconds = perf_counter() - start
            return View(rendered.text, count(rendered.text), set(rendered.ids), seconds)

        yield (whole := view(None))
        yield from (whole if whole.tokens <= budget else view(budget) for budget in self._settings.budgets)


def _parsed(entry: CorpusEntry, page: StoredPage, reader: CorpusReader) -> Document:
    document = parse_html(page.html, url=address_of(entry, page.url), encoding=page.charset)
    document.styles.use_sheets(partial(reader.sheets.read, entry))
    return document


def _lost(ids: list[str], kept: Collection[str]) -> int:
    return len(ids) - sum(map(kept.__contains__, ids))


def _ms(seconds: float) -> float:
    return int(seconds * 1e6) / 1000


@contextmanager
def _timed(row: Row, stage: str) -> Iterator[None]:
    start = perf_counter()
    yield
    row[f"{stage}_ms"] = _ms(perf_counter() - start)


def _warm_up() -> None:
    """Pays for what is loaded on first use, or each worker's first page would be listed among the slowest."""
    document = parse_html("<title>é</title><nav><a href=/>Home</a></nav><form><label>Name <input></label><button>Go")
    Annotator.on(document).give_ids_at_once()
    for format in FORMAT_NAMES:
        WciDistiller().render(document, format)
