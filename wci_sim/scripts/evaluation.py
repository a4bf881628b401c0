"""The other half of `js/evaluation.js`: the host program's own JavaScript, and the value that it comes to."""

import json
import re
from typing import Any

from wci_sim.dom.text import well_formed
from wci_sim.errors import JavaScriptError
from wci_sim.scripts.service import Service

_FUNCTION = re.compile(r"\s*(?:async\s+)?function\s*\(")


class Evaluation(Service):
    _number = 0
    _outcome: tuple[str, str | None] | None = None
    """The value as JSON and None, or an error's message and its stack."""

    @property
    def is_pending(self) -> bool:
        return self._outcome is None and self.realm.calls.can_run

    def start(self, source: str) -> None:
        calls = self.realm.calls
        self._number, self._outcome = self._number + 1, None
        # In a block, a `const` can be declared again the next time.
        code = f"({source}\n)" if _FUNCTION.match(source) else f"{{{source}\n}}"
        calls.enter("evaluate", self._number, calls.context.source(well_formed(code)), runs_jobs=True)

    def value(self) -> Any:
        if self._outcome is None:
            if self.realm.calls.is_stopped:
                raise JavaScriptError("the page's scripts have been stopped: open it again")
            raise JavaScriptError("the promise did not settle in time, or before the page was left")
        text, stack = self._outcome
        if stack is not None:
            reporter = self.realm.reporter
            raise JavaScriptError(reporter.shown(text), reporter.own_frames(stack))
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise JavaScriptError("the value is too deep, or too large a number") from None

    # What scripts call

    def settle(self, number: int, text: str, stack: str | None) -> None:
        if number == self._number:
            self._outcome = text, stack
