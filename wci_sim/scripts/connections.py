"""A page's requests, streams and WebSockets while they are open, and how long a step waits for them."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, cast
from urllib.parse import parse_qsl

from wci_sim import limits
from wci_sim.dom import urls
from wci_sim.errors import LimitError, RequestError
from wci_sim.forks import Cache
from wci_sim.net import FetchOptions, connections
from wci_sim.net.connections import Event
from wci_sim.net.content_policy import Requester
from wci_sim.net.transfers import Transfer
from wci_sim.scripts.network import Row, as_row
from wci_sim.scripts.remote_objects import shaped, to_bytes
from wci_sim.scripts.service import Service
from wci_sim.spec.shortfalls import Shortfalls

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

# Answers that come within this time reach the page whole and in the order of their requests, so that runs are alike.
_ORDERED_SECONDS = 0.25
# An address that is asked again after this many slow answers in one step, or after one past the grace, is a long poll.
_SLOW_ANSWERS = 3
_SOCKET = FetchOptions("websocket", redirect="error", cache="no-store")


@dataclass(eq=False)
class _Open:
    transfer: Transfer
    label: str
    address: str
    chain: int
    """Of the task that last sent something, which those that deliver the answer carry on."""
    awaited_until: float
    slow_answers: int
    """How many its address had given in a row when it was sent."""

    @property
    def is_awaited(self) -> bool:
        connection = self.transfer.connection
        is_answered = connection.answered.is_set() and not connection.has_news
        return connection.is_remote and not is_answered and time.monotonic() < self.awaited_until


class Connections(Service):
    _open: Cache[dict[int, _Open]]
    _was_polled: Cache[bool]
    _waiting_since: Cache[float]
    """Zero until the step has had to wait."""

    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self._open = {}
        self.numbers: dict[int, None] = {}
        """Of those that the page takes to be open. A fork has these without their connections."""
        self._last_number = 0
        self._slow_answers: dict[str, int] = {}
        """By address, in this step. An address that has been answered is here."""
        self._was_polled, self._waiting_since = False, 0.0

    # What scripts call

    def request(self, method: str, url: str, headers: object, body: str, options: object) -> tuple[int, list[Row]]:
        """The connection's number, and what has arrived already."""
        request = self.realm.network.describe_request(method, url, headers, body, options)
        return self._start(url, method, request)

    def open_socket(self, url: str, protocols: object) -> tuple[int, list[Row]]:
        self.realm.network.count_request(url)
        offered = ", ".join(shaped(protocols, list[str]))
        headers = {"sec-websocket-protocol": offered} if offered else {}
        return self._start(url, "WebSocket", {"headers": headers, "options": _SOCKET})

    def send(self, number: int, data: str, is_text: bool) -> None:
        realm, opened = self.realm, self._open.get(number)
        if opened is not None and realm.policy_check.permits_request("POST", opened.transfer.request.url):
            realm.network.conceal("", body := data.encode() if is_text else to_bytes(data))
            realm.runner.scripts.add(realm.runner.client.log_entry(opened.transfer.request.message(body), 101))
            opened.chain = realm.tasks.chain
            self._stir_other_pages()
            opened.transfer.connection.send(data if is_text else to_bytes(data))

    def finish(self, number: int, code: int, reason: str) -> None:
        if (opened := self._open.get(number)) is not None:
            opened.transfer.connection.finish(code, reason)

    def close(self, number: int) -> None:
        self.numbers.pop(number, None)
        if (opened := self._open.pop(number, None)) is not None:
            opened.transfer.close()
        self._note_pending()

    # What the page's event loop calls

    def deliver(self) -> bool:
        """Hand over what has arrived, or wait for what the step has asked for. False once there is neither."""
        if not self.numbers:
            return False
        if dropped := [number for number in self.numbers if self._is_dropped(number)]:
            for number in dropped:
                self.close(number)
                self.realm.calls.enter("connectionEvents", number, [("failed", False)], runs_jobs=True)
            return True
        with self.realm.calls.untimed():
            for opened in self._open.values():
                opened.transfer.connection.settle()
        self.realm.runner.client.background.arrived.clear()
        # A live site may never stop sending, so what is not awaited is read once in a step.
        polls, self._was_polled = not self._was_polled, True
        wake = math.inf
        delivered = False
        for number, opened in [*self._open.items()]:
            connection, is_awaited = opened.transfer.connection, opened.is_awaited
            if is_awaited:
                in_order = opened.transfer.started + _ORDERED_SECONDS
                if time.monotonic() < in_order and not connection.answered.is_set():
                    wake = min(wake, in_order)
                    break
                wake = min(wake, opened.awaited_until)
            if connection.has_news and (polls or is_awaited or opened.awaited_until or not connection.is_remote):
                self._hand_over(number, opened)
                delivered = True
            if not is_awaited and opened.awaited_until:
                self._stop_waiting(opened)
        if not delivered and wake < math.inf:
            self._wait(wake)
        return delivered or wake < math.inf

    def end_step(self) -> None:
        self._was_polled, self._waiting_since = False, 0.0
        self._slow_answers.clear()
        for opened in self._open.values():
            opened.chain = 0

    @property
    def transfers(self) -> list[Transfer]:
        return [each.transfer for each in self._open.values()]

    def close_all(self) -> None:
        """The page still takes them to be open, and so finds them dropped if it is shown again."""
        transfers, self._open = self.transfers, {}
        for transfer in transfers:
            transfer.close()
        for transfer in transfers:
            if not transfer.connection.is_inherited:
                transfer.connection.settle()
        self._note_pending()

    def _start(self, url: str, kind: str, request: dict[str, object]) -> tuple[int, list[Row]]:
        realm, client = self.realm, self.realm.runner.client
        check_url = partial(Requester(realm.loader.content_policy()).check_url, "connect-src")
        plain = "http" + url[2:] if url.startswith("ws") else url
        label, address = f"{kind} {urls.path(plain)}", f"{kind} {_without_values(url)}"
        if (slow_answers := self._slow_answers.get(address, 0)) >= _SLOW_ANSWERS:
            client.background.note_long_poll(address)
        grace = connections.GRACE_SECONDS if self._is_worth_waiting_for(address) else 0
        try:
            check_url(url, False)
            if len(self.numbers) >= limits.CONNECTIONS:
                raise LimitError(f"a page may have {limits.CONNECTIONS:,} requests open at once")
            with realm.calls.untimed():
                check_redirect = realm.page.policy_check.redirect_check(
                    str(request.get("method", "GET")), plain, check_url
                )
                transfer = client.start_for(
                    realm.document, plain, "empty", grace, before_redirect=check_redirect, **request
                )
        except (RequestError, LimitError) as error:
            return 0, [self._row(error, is_socket=plain != url)]
        self._stir_other_pages()
        self._last_number = number = self._last_number + 1
        opened = _Open(
            transfer, label, address, realm.tasks.chain - 1, grace and transfer.started + grace, slow_answers
        )
        self.numbers[number], self._open[number] = None, opened
        rows, raised = ([], None) if transfer.connection.is_remote else self._read(number, opened)
        if raised is not None:
            raise raised
        self._note_pending()
        return number, rows

    def _is_dropped(self, number: int) -> bool:
        return number not in self._open or self._open[number].transfer.connection.is_inherited

    def _is_worth_waiting_for(self, address: str) -> bool:
        """What an action itself asks for always is, however slow it was the last time."""
        realm = self.realm
        is_repeat = address in self._slow_answers or any(each.address == address for each in self._open.values())
        if is_repeat and self._waiting_since and realm.tasks.chain <= 1:  # A timer polls it.
            return False
        is_long_poll = address in realm.runner.client.background.long_polls
        return not (is_long_poll and (is_repeat or realm.page.policy_check.is_between_actions))

    def _stir_other_pages(self) -> None:
        """An app in process may answer on any of the tab's connections."""
        self.realm.runner.has_crossed |= len(self.realm.runner.realms) > 1

    def _stop_waiting(self, opened: _Open) -> None:
        opened.awaited_until = 0
        if not opened.transfer.connection.answered.is_set() and not opened.transfer.connection.request.is_socket:
            self.realm.runner.client.background.note_long_poll(opened.address)

    def _wait(self, until: float) -> None:
        """On a real clock, timers go on for a while, as one of them may give the request up."""
        realm, now = self.realm, time.monotonic()
        self._waiting_since = self._waiting_since or now
        runs_timers = realm.runner.is_real_time and now - self._waiting_since < connections.GRACE_SECONDS
        if runs_timers and (due := realm.tasks.next_due) is not None:
            until = min(until, now + due - realm.document.clock.now())
        realm.runner.client.background.arrived.wait(max(0.0, until - now))
        if runs_timers:
            realm.tasks.catch_up()
        self._was_polled = False

    def _hand_over(self, number: int, opened: _Open) -> None:
        with self.realm.calls.untimed():
            rows, raised = self._read(number, opened)
        if rows:
            with self.realm.tasks.carrying_on(opened.chain):
                self.realm.calls.enter("connectionEvents", number, rows, runs_jobs=True)
        if raised is not None:
            raise raised

    def _read(self, number: int, opened: _Open) -> tuple[list[Row], BaseException | None]:
        """What has arrived, and any exception of the app's own."""
        transfer = opened.transfer
        if number not in self._open:
            return [], None
        events = transfer.read()
        if transfer.is_over:
            self.close(number)
            seconds = time.monotonic() - transfer.started
            weight = _SLOW_ANSWERS if seconds > connections.GRACE_SECONDS else seconds > _ORDERED_SECONDS
            self._slow_answers[opened.address] = opened.slow_answers + weight
        rows = [self._row(event, is_socket=transfer.request.is_socket) for event in events]
        last = events[-1] if events else None
        is_apps_own = isinstance(last, BaseException) and not isinstance(last, RequestError | LimitError)
        return rows, cast(BaseException, last) if is_apps_own else None

    def _row(self, event: Event, *, is_socket: bool) -> Row:
        if isinstance(event, RequestError | LimitError):
            return self.realm.network.report_failure(event, "WebSocket" if is_socket else "request")
        return ("failed", True) if isinstance(event, BaseException) else as_row(event)

    def _note_pending(self) -> None:
        page = self.realm.page
        realms = (page, *page.workers.descendants())
        labels = [each.label for realm in realms for each in realm.connections._open.values()]
        Shortfalls.note_pending(page.document, labels)


def _without_values(url: str) -> str:
    """Each poll of one address has another cursor or time in its query."""
    start, _, query = url.partition("?")
    return f"{start}?{'&'.join(sorted(dict(parse_qsl(query, keep_blank_values=True))))}"
