"""Carrying out steps in Chromium, through Playwright. Nothing else in the package needs a browser."""

from wci_sim.errors import UsageError

try:
    from wci_sim.browser.player import BrowserPlayer
except ModuleNotFoundError as error:
    if not (error.name or "").startswith("playwright"):
        raise
    raise UsageError('replay in a browser needs Playwright: pip install "wci-sim[browser]"') from None

__all__ = ["BrowserPlayer"]
