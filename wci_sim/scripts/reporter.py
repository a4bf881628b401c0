"""What a page's scripts have to say: errors, the console and dialogs, all without passwords."""

from wci_sim.scripts.engine import OUT_OF_MEMORY, StoppedError
from wci_sim.scripts.records import ConsoleMessage, Dialog, ScriptError
from wci_sim.scripts.service import Service
from wci_sim.wording import shortened

TEXT_LENGTH = 2000


class Reporter(Service):
    def record(
        self, message: str, url: str | None = None, line: int | None = None, *, is_unsupported: bool = False
    ) -> None:
        runner = self.realm.runner
        url = runner.client.redact(url or self.realm.document.url)
        runner.scripts.add(ScriptError(self._shown(message), url, line, is_unsupported))

    # What scripts call

    def uncaught(self, message: str, stack: str) -> None:
        # The engine throws null when it has no room even for an error.
        if "InternalError: out of memory" in message or message == "Uncaught null":
            raise StoppedError(OUT_OF_MEMORY)
        is_import = "ReferenceError: could not load module" in message
        self.record(message, *self.realm.loader.place(stack), is_unsupported=is_import)

    def unsupported(self, message: str, stack: str) -> None:
        self.record(message, *self.realm.loader.place(stack), is_unsupported=True)

    def log(self, level: str, text: str) -> None:
        self.realm.runner.scripts.add(ConsoleMessage(level, self._shown(text)))

    def dialog(self, kind: str, message: str) -> bool | str | None:
        scripts = self.realm.runner.scripts
        answer: bool | str | None = None
        if kind == "confirm":
            answer = bool(scripts.confirm_answer)
        elif kind == "prompt":
            answer = None if scripts.prompt_answer is None else str(scripts.prompt_answer)
        scripts.add(Dialog(kind, self._shown(message), answer))
        return answer

    def _shown(self, text: str) -> str:
        runner = self.realm.runner
        text = runner.secrets.mask(runner.client.redact(text))
        return shortened(text, TEXT_LENGTH)
