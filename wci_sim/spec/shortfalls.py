"""What a page's scripts could not do. Views tell of it, since the page may then not be what a browser would show."""

from wci_sim.dom import Document, Observer
from wci_sim.dom.text import collapse_whitespace
from wci_sim.forks import Forkable
from wci_sim.wording import shortened

_LENGTH = 300


class Shortfalls(Observer, Forkable):
    """It hears of no change, and is an observer only to stay with its document."""

    count = 0
    chief = ""

    @classmethod
    def note(cls, document: Document, message: str, *, is_chief: bool = False) -> None:
        if (found := document.observer(cls)) is None:
            document.observe(found := cls())
        found.count += 1
        if is_chief or not found.chief:
            found.chief = shortened(collapse_whitespace(message), _LENGTH)


def shortfall_notice(document: Document) -> str:
    """For a page and its frames. Empty when all has run."""
    if not document.screen.has_scripts:
        return ""
    found = list(filter(None, (each.observer(Shortfalls) for each in document.documents())))
    if not found:
        return ""
    more = sum(each.count for each in found) - 1
    chief = document.secrets.mask(found[0].chief).replace('"', "'")
    return f'The page may be incomplete, as its scripts had trouble: "{chief}"{f" and {more} more" if more else ""}.'
