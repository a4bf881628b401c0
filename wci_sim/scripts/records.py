"""What scripts leave behind for the host program to read."""

import msgspec


class ScriptError(msgspec.Struct, frozen=True):
    """An uncaught exception or rejection, a script that had to be stopped, or something that could not be run."""

    message: str
    url: str
    line: int | None = None
    is_unsupported: bool = False
    """True when the lack is wci_sim's and not the page's, as with a script of another origin."""
    stack: str = ""
    """The calls that led to it, innermost first, each on a line such as `    at save (http://site.test/app.js:3:9)`."""

    def __str__(self) -> str:
        place = self.url if self.line is None else f"{self.url}:{self.line}"
        return "".join(char if char.isprintable() else " " for char in f"{place}: {self.message}")


class ConsoleMessage(msgspec.Struct, frozen=True):
    level: str
    text: str
