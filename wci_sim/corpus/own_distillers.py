"""Calling a distiller that the user wrote, which may change its page, raise or hang."""

import faulthandler
import inspect
from collections.abc import Callable
from time import perf_counter
from typing import Any

from wci_sim.dom import Document
from wci_sim.dom.text import well_formed
from wci_sim.errors import UsageError
from wci_sim.forks import forked
from wci_sim.importing import Crash, import_named

CALL_SECONDS = 60.0


class OwnDistiller:
    def __init__(self, name: str) -> None:
        module, _, attribute = name.partition(":") if isinstance(name, str) else ("", "", "")
        if not (module and attribute):
            raise UsageError(f"a distiller is named as module:function, so that workers can import it, not as {name!r}")
        self._name = name
        self.function: Callable[..., Any] = import_named(module, attribute)
        if not callable(self.function):
            raise UsageError(f"{name} is not a function")

    @property
    def takes_budget(self) -> bool:
        try:
            return "max_tokens" in inspect.signature(self.function).parameters
        except ValueError:  # Compiled code need not have a signature.
            return False

    def call(self, document: Document, **options: int) -> tuple[str, float]:
        """Its text for a copy of the page, and the seconds that took. Past `CALL_SECONDS`, the process ends."""
        copy = forked(document)
        # Its thread needs no GIL, so it also stops a regular expression. It prints the line that was running.
        faulthandler.dump_traceback_later(CALL_SECONDS, exit=True, file=2)
        try:
            start = perf_counter()
            text = self.function(copy, **options)
            seconds = perf_counter() - start
        except (Exception, SystemExit) as error:
            raise UsageError(f"{self._name} raised {Crash.of(error)}") from None
        finally:
            faulthandler.cancel_dump_traceback_later()
        if not isinstance(text, str):
            raise UsageError(f"{self._name} returned {type(text).__name__}, not text")
        return well_formed(text), seconds
