"""What to tell someone whose pages need an option that they did not give."""

from wci_sim.session.page import has_scripts
from wci_sim.session.session import Session
from wci_sim.spec.index import NodeIndex


class Advice:
    def __init__(self) -> None:
        self._by_option: dict[str, str] = {}

    @property
    def messages(self) -> list[str]:
        """One for each option, about the first page that needed it."""
        return list(self._by_option.values())

    def consider(self, session: Session) -> None:
        given, document = self._by_option, session.bridge.document
        if document.url == "about:blank" or session.status >= 400:
            return
        if "scripts" not in given and session.scripts is None and has_scripts(document):
            given["scripts"] = f"{session.url} has scripts, which did not run: add --scripts to run them"
        if "annotate" not in given and not (session.annotates or NodeIndex.of(document).ids):
            given["annotate"] = f"{session.url} has no WCI nodes: add --annotate to derive them"
