"""What a page's scripts have to say: errors, the console and dialogs, all without passwords."""

import re

from wci_sim.scripts.scripts import ConsoleMessage, ScriptError
from wci_sim.scripts.service import Service
from wci_sim.spec.results import Dialog
from wci_sim.spec.shortfalls import Shortfalls
from wci_sim.wording import shortened

TEXT_LENGTH = 2000
STACK_FRAMES, FRAME_LENGTH = 50, 500

_FRAME = re.compile(r"^    at (?=[^\n]*(?:https?://|about:|<evaluate>|<init script))[^\n]*:\d+:\d+\)?$", re.MULTILINE)
_PAGES_FRAME = re.compile(r"^    at [^\n]{0,200}?(https?://\S+?):(\d{1,9}):\d+", re.MULTILINE)


class Reporter(Service):
    def record(
        self,
        message: str,
        url: str | None = None,
        line: int | None = None,
        *,
        is_unsupported: bool = False,
        stack: str = "",
    ) -> None:
        Shortfalls.note(self.realm.page.document, self.shown(message), is_chief=self.realm.calls.is_stopped)
        self._keep(message, url, line, is_unsupported=is_unsupported, stack=stack)

    def held_back(self, message: str) -> None:
        """The page lacks nothing for it, so only results tell of it."""
        self._keep(message, None, None, is_unsupported=True)

    def _keep(self, message: str, url: str | None, line: int | None, *, is_unsupported: bool, stack: str = "") -> None:
        runner = self.realm.runner
        url = runner.client.secrets.mask(url or self.realm.document.url)
        frames = self.own_frames(stack) or f"    at {url}" + (f":{line}" if line else "")
        runner.scripts.add(ScriptError(self.shown(message), url, line, is_unsupported, frames))

    def own_frames(self, stack: str) -> str:
        """Those of the page's code, without ours."""
        frames = _FRAME.findall(self.realm.runner.client.secrets.mask(stack))[:STACK_FRAMES]
        return "\n".join(shortened(frame, FRAME_LENGTH) for frame in frames)

    # What scripts call

    def uncaught(self, message: str, stack: str) -> None:
        self.record(message, *self.place(stack), stack=stack)

    def unsupported(self, message: str, stack: str) -> None:
        self.record(message, *self.place(stack), is_unsupported=True, stack=stack)

    def place(self, stack: str) -> tuple[str, int | None]:
        """The URL and line of the innermost frame that is the page's own."""
        frame = _PAGES_FRAME.search(stack)
        return (frame[1], int(frame[2])) if frame else (self.realm.document.url, None)

    def log(self, level: str, text: str) -> None:
        self.realm.runner.scripts.add(ConsoleMessage(level, self.shown(text)))

    def dialog(self, kind: str, message: str) -> bool | str | None:
        scripts = self.realm.runner.scripts
        answer: bool | str | None = None
        if kind == "confirm":
            answer = bool(scripts.confirm_answer)
        elif kind == "prompt":
            answer = None if scripts.prompt_answer is None else str(scripts.prompt_answer)
        scripts.add(Dialog(kind, self.shown(message), self.shown(answer) if isinstance(answer, str) else answer))
        return answer

    def shown(self, text: str) -> str:
        return shortened(self.realm.runner.client.secrets.mask(text), TEXT_LENGTH)
