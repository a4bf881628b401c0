"""Waiting until a page shows something."""

from wci_sim.distiller import WciDistiller
from wci_sim.dom import Search
from wci_sim.errors import WaitError
from wci_sim.session.tab import Tab
from wci_sim.spec.results import WaitResult

_BUTTONS = Search("input[type=submit i],input[type=button i],input[type=reset i]")
_SHOWN_TOKENS = 1500


def wait_for(tab: Tab, text: str, seconds: float) -> WaitResult:
    """What a field holds does not count, as it may be what was typed."""
    from wci_sim.distiller.outline.outline import shown_text

    masked = tab.client.secrets.mask(text)
    wanted = folded_text(masked)

    def is_shown() -> bool:
        document = tab.page.document
        buttons = (each for page in document.documents() for each in _BUTTONS.flat(page))
        return wanted in folded_text(shown_text(document, fields=False)) or any(
            wanted in folded_text(each.attr("value") or "") and each.check_visibility() for each in buttons
        )

    tab.bring_up_to_date()
    if not is_shown():
        tab.wait(seconds, until=is_shown)
    if not is_shown():
        page = WciDistiller(max_tokens=_SHOWN_TOKENS).render(tab.page.document, "outline").text
        unit = "second" if seconds == 1 else "seconds"
        raise WaitError(f'"{masked}" did not appear within {seconds:g} {unit}. The page shows:\n{page}')
    return WaitResult()


def folded_text(text: str) -> str:
    """The bars between a row's cells count as spaces."""
    return " ".join(f" {text.casefold()} ".replace(" | ", " ").split()) or text.strip()
