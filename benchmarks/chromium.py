"""A Chromium that reaches nothing but loopback."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
)


@contextmanager
def chromium(executable=None, aliases=()):
    """Gives Playwright's browser. Each alias is a `host:port` and the loopback address that it stands for."""
    rules = "".join(f"MAP {alias} {address}, " for alias, address in aliases)
    flags = [*FLAGS, f"--host-resolver-rules={rules}MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable or shutil.which("chromium"), args=flags)
