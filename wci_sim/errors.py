"""The exceptions that wci_sim raises on purpose."""

from typing import Any


class WciError(Exception):
    """Base of every error that wci_sim raises. Its message names the cause in one line."""


class UsageError(WciError, ValueError):
    """An argument or input file that cannot be used as given."""


class LimitError(WciError):
    """Input past one of the limits in `wci_sim.limits`."""


class DomError(WciError):
    """What a browser throws as a DOMException; `name` is the standard's, such as `SyntaxError`."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(name, message)
        self.name = name

    def __str__(self) -> str:
        return f"{self.name}: {self.args[1]}"


class WaitError(WciError):
    """What `wait_for` waited for never came. The message ends with the page as it was."""


class LocatorError(WaitError):
    """A locator matched several elements, or none in time. The message lists the matches, or similar elements."""


class JavaScriptError(WciError):
    """The code that `evaluate` ran threw, or never gave a value. `stack` has the calls that led there."""

    def __init__(self, message: str, stack: str = "") -> None:
        super().__init__(message)
        self.stack = stack


class RequestError(WciError):
    """A request got no usable answer."""


class OffSiteError(RequestError):
    """A URL lies outside the allowed origins, so nothing was sent to it."""


class ContextError(WciError):
    """A site's wci.txt or wci.json exists but cannot be read, so its policy is unknown."""


class PolicyError(WciError):
    """The site's policy refuses an agent's move. `code` and `hint` are as in a refused action."""

    def __init__(self, code: Any, message: str, hint: str) -> None:
        super().__init__(code, message, hint)
        self.code, self.hint = code, hint

    def __str__(self) -> str:
        return str(self.args[1])


class RateLimitError(WciError):
    """The site allows no more views for now, and `throttle=False` told the session not to wait."""
