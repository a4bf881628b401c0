"""The scripts of one tab, from page to page."""

from copy import copy
from importlib.util import find_spec
from typing import Self

from wci_sim.errors import UsageError
from wci_sim.scripts.records import ConsoleMessage, Dialog, ScriptError


class Scripts:
    def __init__(self) -> None:
        if find_spec("_quickjs") is None:
            raise UsageError('running scripts needs a JavaScript engine: pip install ".[js]" in a clone of wci_sim')
        self.errors: list[ScriptError] = []
        self.error_count = 0
        self.console: list[ConsoleMessage] = []
        self.dialogs: list[Dialog] = []
        self.confirm_answer = True
        self.prompt_answer: str | None = None

    def fork(self) -> Self:
        twin = copy(self)
        twin.errors, twin.console, twin.dialogs = self.errors.copy(), self.console.copy(), self.dialogs.copy()
        return twin
