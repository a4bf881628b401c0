"""A Chromium that is set up as a session is: the same screen, clock, scripts and allowed origins."""

import json
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit
from zipfile import ZIP_DEFLATED, ZipFile

from playwright.sync_api import Dialog, Error, Page, sync_playwright

from wci_sim.browser import scripts
from wci_sim.browser.network import Network
from wci_sim.browser.sockets import Sockets
from wci_sim.browser.threads import Threads
from wci_sim.clock import VirtualClock
from wci_sim.dom.css.screen import DEFAULT_VIEWPORT
from wci_sim.errors import UsageError
from wci_sim.forks import forked
from wci_sim.net import Client
from wci_sim.net.headers import masked_header
from wci_sim.session import Session
from wci_sim.session.replaying import BrowserOptions
from wci_sim.session.steps import save_bytes

_ACTION_MS, _NAVIGATION_MS = 5000, 30_000
_QUIET_MS = 40
_SETTLING_SECONDS = 3
_FINISH_ANIMATIONS = "document.getAnimations().forEach((each) => { try { each.finish() } catch {} })"


class Chromium(ExitStack):
    """Use it only in the browser's thread."""

    def start(self, session: Session, client: Client, threads: Threads, wanted: BrowserOptions) -> None:
        _, headed, trace = wanted
        options, self._session, self._client = session.trace.options, session, client
        self._has_own_clock = isinstance(session.clock, VirtualClock) and options["scripts"]
        self._ticks, self._threads = 0, threads
        self.script_errors: list[str] = []
        # Whatever gets past `Network` finds no other host.
        hosts = "".join(f", EXCLUDE {urlsplit(origin).hostname}" for origin in session.live_origins)
        flags = [f"--host-resolver-rules=MAP * ~NOTFOUND{hosts}", "--no-proxy-server"]
        if not client.is_live:  # A session's scripts have what needs a secure context, such as `crypto.subtle`.
            flags.append(f"--unsafely-treat-insecure-origin-as-secure={session.trace.origin}")
        playwright = self.enter_context(sync_playwright())
        try:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), headless=not headed, args=flags
            )
        except Error as error:
            advice = (
                "put `chromium` on the PATH, or run `playwright install chromium`"
                + "; --headed needs a display" * headed
            )
            raise UsageError(f"Chromium did not start ({error.message.splitlines()[0]}): {advice}") from None
        self.callback(browser.close)
        self.network = Network(browser, client, threads)
        width, height = options.get("viewport", DEFAULT_VIEWPORT)
        context = self._context = browser.new_context(
            viewport={"width": width, "height": height},
            java_script_enabled=options["scripts"],
            locale="en-US",
            timezone_id="UTC",
            service_workers="block",
        )
        context.set_default_timeout(_ACTION_MS)
        context.set_default_navigation_timeout(_NAVIGATION_MS)
        context.on("dialog", self._answer)
        context.on("weberror", lambda thrown: self.script_errors.append(thrown.error.message))
        context.on("page", lambda page: page.on("websocket", self.network.note_socket))
        self._sockets = Sockets(context, client, threads, self.network)
        for script in (scripts.PAGE, *options.get("init_scripts", ())):
            context.add_init_script(script)
        if self._has_own_clock:
            context.add_init_script(scripts.ANIMATIONS)
            context.clock.install(time=session.clock.now() - 600)
            context.clock.pause_at(session.clock.now())
        if trace is not None:
            context.tracing.start(screenshots=True, snapshots=True)
            self.callback(self._save_trace, Path(trace))
        context.new_page()

    def _save_trace(self, path: Path) -> None:
        """Playwright's file holds what was typed and sent, and the cookies, so it is masked."""
        with TemporaryDirectory() as folder:
            self._context.tracing.stop(path=(raw := Path(folder, "trace.zip")))
            with ZipFile(raw) as source, ZipFile(masked := BytesIO(), "w", ZIP_DEFLATED) as copy:
                secrets = forked(self._session.secrets)
                for name in source.namelist():
                    for credential in _credentials_in(source.read(name)) if name.endswith(".network") else ():
                        secrets.add(*credential)
                for name in source.namelist():
                    data = source.read(name)
                    copy.writestr(name, data if name.endswith(".jpeg") else secrets.mask_bytes(data))
        save_bytes(path, masked.getvalue())

    @property
    def page(self) -> Page:
        """A window that a script opens is shown in place of its opener."""
        return self._context.pages[-1]

    def _answer(self, dialog: Dialog) -> None:
        answers = self._session.scripts
        if dialog.type == "prompt" and answers.prompt_answer is not None:
            dialog.accept(answers.prompt_answer)
        elif dialog.type == "prompt" or (dialog.type == "confirm" and not answers.confirm_answer):
            dialog.dismiss()
        else:
            dialog.accept()

    def wait(self, seconds: float, until: Callable[[], bool] | None = None) -> None:
        """In slices, so that the requests which timers send are answered in between."""
        left = max(0, round(seconds * 1000) - self._ticks)
        self._ticks = max(0, self._ticks - round(seconds * 1000))
        step = max(50 if until else 250, left // 40)
        while left and not (until and until()):
            if self._has_own_clock:
                self._run_timers(min(step, left))
                self.settle(ticks=0)
            elif self._client.is_live or self.page.locator("meta[http-equiv=refresh i]").count():
                self.page.wait_for_timeout(min(step, left))
            left -= min(step, left)

    def skip(self, seconds: float) -> None:
        """As in a session whose clock was moved between steps, each timer that has fallen due fires once."""
        if self._has_own_clock:
            self._run_timers(round(seconds * 1000), at_once=True)
        else:
            self.wait(seconds)

    def settle(self, ticks: int = 1) -> None:
        """Until the network is quiet. Under Playwright's clock a timer without a delay may need a millisecond."""
        end, count = time.monotonic() + _SETTLING_SECONDS, -1
        while (count != self.network.count or self.network.unanswered) and time.monotonic() < end:
            count = self.network.count
            self._sockets.deliver()
            with suppress(Error):  # The page is being left.
                self.page.wait_for_load_state(timeout=_NAVIGATION_MS)
                if not self._client.is_live:
                    self.page.evaluate(_FINISH_ANIMATIONS)
                if self._has_own_clock and ticks:
                    self._ticks += ticks
                    self._run_timers(ticks)
                self.page.wait_for_timeout(_QUIET_MS)

    def _run_timers(self, milliseconds: int, *, at_once: bool = False) -> None:
        """An app's timers follow the session's clock."""
        self._session.clock.sleep(milliseconds / 1000)
        self._threads.in_caller(self._client.background.keep_time)
        try:
            (self._context.clock.fast_forward if at_once else self._context.clock.run_for)(milliseconds)
        except Error as error:  # That is where a timer's exception comes out.
            if "context was destroyed" not in error.message:
                self.script_errors.append(error.message.splitlines()[0].partition(": ")[2])


def _credentials_in(log: bytes) -> Iterator[tuple[str, str]]:
    """The cookies and credentials in the headers of an HTTP Archive's entries, each with its name."""
    for line in log.splitlines():
        entry = json.loads(line)["snapshot"]
        for header in (*entry["request"]["headers"], *entry["response"]["headers"]):
            name, text = header["name"].lower(), header["value"]
            if name in ("cookie", "set-cookie"):
                pairs = (each.strip().partition("=") for each in text.split(";")[: 1 if name == "set-cookie" else None])
                yield from ((value, key) for key, _, value in pairs if not value.isdecimal())  # JSON has numbers too.
            elif masked_header(name, text) != text:
                yield text.rpartition(" ")[2], name
