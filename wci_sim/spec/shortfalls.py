"""What a page's scripts could not do. Views tell of it, since the page may then not be what a browser would show."""

from wci_sim.dom import Document, Observer
from wci_sim.dom.text import collapse_whitespace
from wci_sim.forks import Forkable
from wci_sim.wording import shortened

_LENGTH = 300
_LABELS, _LABEL_LENGTH = 3, 60


class Shortfalls(Observer, Forkable):
    """It hears of no change, and is an observer only to stay with its document."""

    count = 0
    chief = ""
    pending: tuple[str, ...] = ()
    """The requests and connections that are open."""

    @classmethod
    def note_pending(cls, document: Document, pending: list[str]) -> None:
        if document.observer(cls) is not None or pending:
            cls._of(document).pending = tuple(pending)

    @classmethod
    def _of(cls, document: Document) -> "Shortfalls":
        if (found := document.observer(cls)) is None:
            document.observe(found := cls())
        return found

    @classmethod
    def note(cls, document: Document, message: str, *, is_chief: bool = False) -> None:
        found = cls._of(document)
        found.count += 1
        if is_chief or not found.chief:
            found.chief = shortened(collapse_whitespace(message), _LENGTH)


def shortfall_notice(document: Document) -> str:
    """For a page and its frames. Empty when all has run, and nothing is pending."""
    if not document.screen.has_scripts:
        return ""
    found = list(filter(None, (each.observer(Shortfalls) for each in document.documents())))
    troubles = _troubles(document, [each for each in found if each.count])
    return f"{troubles} {_pending(document, [label for each in found for label in each.pending])}".strip()


def _pending(document: Document, labels: list[str]) -> str:
    if not (unique := list(dict.fromkeys(labels))):
        return ""
    named = ", ".join(shortened(document.secrets.mask(label), _LABEL_LENGTH) for label in unique[:_LABELS])
    more = f" and {len(unique) - _LABELS} more" if len(unique) > _LABELS else ""
    return f'Still open, so more may arrive if you wait: "{named}"{more}.'


def _troubles(document: Document, found: list[Shortfalls]) -> str:
    if not found:
        return ""
    more = sum(each.count for each in found) - 1
    chief = document.secrets.mask(found[0].chief).replace('"', "'")
    return f'The page may be incomplete, as its scripts had trouble: "{chief}"{f" and {more} more" if more else ""}.'
