"""What a page's scripts have to say: errors, the console and dialogs, all without passwords."""

import re

from wci_sim.scripts.records import ConsoleMessage, ScriptError
from wci_sim.scripts.service import Service
from wci_sim.spec.results import Dialog
from wci_sim.spec.shortfalls import Shortfalls
from wci_sim.wording import shortened

TEXT_LENGTH = 2000

_PAGES_FRAME = re.compile(r"^    at [^\n]{0,200}?(https?://\S+?):(\d{1,9}):\d+", re.MULTILINE)


class Reporter(Service):
    def record(
        self, message: str, url: str | None = None, line: int | None = None, *, is_unsupported: bool = False
    ) -> None:
        Shortfalls.note(self.realm.document, self._shown(message), is_chief=self.realm.calls.is_stopped)
        self._keep(message, url, line, is_unsupported=is_unsupported)

    def held_back(self, message: str) -> None:
        """The page lacks nothing for it, so only results tell of it."""
        self._keep(message, None, None, is_unsupported=True)

    def _keep(self, message: str, url: str | None, line: int | None, *, is_unsupported: bool) -> None:
        runner = self.realm.runner
        url = runner.client.secrets.mask(url or self.realm.document.url)
        runner.scripts.add(ScriptError(self._shown(message), url, line, is_unsupported))

    # What scripts call

    def uncaught(self, message: str, stack: str) -> None:
        self.record(message, *self.place(stack))

    def unsupported(self, message: str, stack: str) -> None:
        self.record(message, *self.place(stack), is_unsupported=True)

    def place(self, stack: str) -> tuple[str, int | None]:
        """The URL and line of the innermost frame that is the page's own."""
        frame = _PAGES_FRAME.search(stack)
        return (frame[1], int(frame[2])) if frame else (self.realm.document.url, None)

    def log(self, level: str, text: str) -> None:
        self.realm.runner.scripts.add(ConsoleMessage(level, self._shown(text)))

    def dialog(self, kind: str, message: str) -> bool | str | None:
        scripts = self.realm.runner.scripts
        answer: bool | str | None = None
        if kind == "confirm":
            answer = bool(scripts.confirm_answer)
        elif kind == "prompt":
            answer = None if scripts.prompt_answer is None else str(scripts.prompt_answer)
        scripts.add(Dialog(kind, self._shown(message), self._shown(answer) if isinstance(answer, str) else answer))
        return answer

    def _shown(self, text: str) -> str:
        return shortened(self.realm.runner.client.secrets.mask(text), TEXT_LENGTH)
