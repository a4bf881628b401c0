"""Calling a distiller that the user wrote, which may change its page, raise or hang."""

import faulthandler
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from inspect import Parameter, signature
from itertools import compress
from time import perf_counter
from typing import Any, NamedTuple

from wci_sim.annotator import annotate
from wci_sim.corpus.cutting import cut_to
from wci_sim.corpus.pages import StoredPage
from wci_sim.distiller.budget import TokenCounter
from wci_sim.dom import Document
from wci_sim.dom.text import well_formed
from wci_sim.errors import UsageError
from wci_sim.forks import forked
from wci_sim.importing import Crash, Reference, accepted
from wci_sim.spec.index import NodeIndex

CALL_SECONDS = 60.0

_AMPLE_BUDGET = 10**9
_WORD = re.compile(r"[\w-]+")
_TAGGED = "-zq7"


class View(NamedTuple):
    text: str
    tokens: int
    ids: Collection[str]
    """Of the nodes that it holds."""
    seconds: float


class _Written(NamedTuple):
    text: str
    labels: dict[str, str] | None
    """For each node that the distiller says it kept, what stands for it in the text."""
    seconds: float


class OwnDistiller:
    def __init__(self, name: str) -> None:
        if not (isinstance(name, str) and (reference := Reference.read(name))):
            raise UsageError(f"a distiller is named as module:function, so that workers can import it, not as {name!r}")
        self._name = name
        self.function: Callable[..., Any] = reference.maker()()
        if not callable(self.function):
            raise UsageError(f"{name} is not a function")

    def views(
        self, document: Document, page: StoredPage, ids: list[str], budgets: Sequence[int], count: TokenCounter
    ) -> Iterator[View]:
        """The whole view, and then that for each budget. Text that is over its budget is cut at the end."""
        if NodeIndex.of(document).infers:  # It may well read the attributes.
            annotate(document := forked(document))
        about = accepted(self.function, name=page.name, url=page.url)
        takes_budget = bool(accepted(self.function, max_tokens=0))
        if takes_budget and signature(self.function).parameters["max_tokens"].default is Parameter.empty:
            about["max_tokens"] = _AMPLE_BUDGET  # It may well do sums with it, which None would break.
        whole = self._call(forked(document), about)
        guessed = self._ids_written(document, about, whole.text, ids) if whole.labels is None else {}

        def view(written: _Written, text: str) -> View:
            labels = guessed if written.labels is None else written.labels
            is_as_said = written.labels is not None and len(text) == len(written.text)
            kept = labels.keys() if is_as_said else set(compress(labels, mentioned(text, list(labels.values()))))
            return View(text, count(text), kept, written.seconds)

        yield (uncut := view(whole, whole.text))
        if not takes_budget:
            yield from (view(whole, text) for text in cut_to(budgets, whole.text, uncut.tokens, count))
            return
        for budget in budgets:
            written = self._call(forked(document), {**about, "max_tokens": budget})
            yield view(written, *cut_to([budget], written.text, count(written.text), count))

    def _ids_written(self, document: Document, about: Mapping[str, Any], text: str, ids: list[str]) -> dict[str, str]:
        """An id that is also a word of the page proves nothing, so it is changed and the distiller asked again."""
        labels = {each: each for each in ids}
        index, present = NodeIndex.of(document), list(compress(ids, mentioned(text, ids)))
        words = [document.title, document.body.text_content if document.body else ""]
        words += [node.desc for node in index.all_specs()]
        if ambiguous := list(compress(present, mentioned(" ".join(words), present))):
            copy = forked(document)
            for element in list(filter(None, map(NodeIndex.of(copy).find, ambiguous))):
                element.set_attribute("data-wci-id", f"{NodeIndex.of(copy).id_of(element)}{_TAGGED}")
            again = mentioned(self._call(copy, about).text, [each + _TAGGED for each in ambiguous])
            for each in compress(ambiguous, (not is_there for is_there in again)):
                labels.pop(each, None)
        return labels

    def _call(self, document: Document, options: Mapping[str, Any]) -> _Written:
        """Past `CALL_SECONDS`, the process ends."""
        known = set(NodeIndex.of(document).targets)
        # Its thread needs no GIL, so it also stops a regular expression. It prints the line that was running.
        faulthandler.dump_traceback_later(CALL_SECONDS, exit=True, file=2)
        try:
            start = perf_counter()
            result = self.function(document, **options)
            seconds = perf_counter() - start
        except (Exception, SystemExit) as error:
            raise UsageError(f"{self._name} raised {Crash.of(error)}") from None
        finally:
            faulthandler.cancel_dump_traceback_later()
        match result:
            case str():
                return _Written(well_formed(result), None, seconds)
            case (str(text), Collection() as kept) if all(isinstance(each, str) for each in kept):
                if unknown := next((each for each in kept if each not in known), None):
                    raise UsageError(f"{self._name} says that it kept {unknown!r}, which is no node's id")
                labels = {each: str(kept[each]) if isinstance(kept, Mapping) else each for each in kept}
                return _Written(well_formed(text), labels, seconds)
        raise UsageError(f"{self._name} returned {type(result).__name__}, not text or a pair of text and node ids")


def mentioned(text: str, labels: Sequence[str]) -> list[bool]:
    """Whether each label stands whole in a text of unknown layout, as it is or as JSON would escape it."""
    words = set(_WORD.findall(text))

    def holds(label: str) -> bool:
        if label in words:
            return True
        if _WORD.fullmatch(label) or label not in text:
            return False
        start, end = r"(?<![\w-])" * bool(_WORD.match(label)), r"(?![\w-])" * bool(_WORD.match(label[-1:]))
        return re.search(start + re.escape(label) + end, text) is not None

    return [holds(label) or holds(json.dumps(label)[1:-1]) for label in labels]
