"""Dedicated workers: https://html.spec.whatwg.org/multipage/workers.html

A worker is a realm of its own around an empty document, which `js/worker-scope.js` hides. It takes turns with its page,
and they talk through the ports of `js/messages.js`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from wci_sim.dom import parse_html, urls
from wci_sim.errors import DomError
from wci_sim.net import Response
from wci_sim.net.content_policy import Requester
from wci_sim.scripts.policy_check import PolicyCheck
from wci_sim.scripts.service import Service

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

WORKERS = 64
"""For a page, with those that its workers have started."""


class Workers(Service):
    def __init__(self, realm: Realm) -> None:
        super().__init__(realm)
        self._started: dict[int, Realm | None] = {}
        """By their numbers as realms. None until the script has been fetched."""

    def descendants(self) -> Iterator[Realm]:
        for worker in filter(None, self._started.values()):
            yield worker
            yield from worker.workers.descendants()

    # What scripts call

    def start(self, url: str, is_module: bool, name: str) -> int:
        realm = self.realm
        if not url.startswith("data:") and urls.origin(url) != realm.windows.origin():
            raise DomError("SecurityError", f"Script at '{url}' cannot be accessed from this origin.")
        realm.runner.realm_count += 1
        self._started[number := realm.runner.realm_count] = None
        realm.tasks.queue(_start, number, url, is_module, name)
        return number

    def post(self, number: int, message: str) -> None:
        """By way of a task, so that it comes after the worker's start."""
        self.realm.tasks.queue(_post, number, message)

    def terminate(self, number: int) -> None:
        if (worker := self._started.pop(number, None)) is not None:
            self.realm.runner.drop(worker)

    def close(self) -> None:
        """In a worker, which first finishes what it is doing."""
        self.realm.tasks.clear()
        self.realm.tasks.queue(_close)

    def import_script(self, url: str) -> object:
        realm = self.realm
        response = realm.loader.fetch(url, Requester(realm.loader.content_policy(), is_parser_inserted=False))
        if response is None:
            raise DomError("NetworkError", f"The script at '{url}' failed to load.")
        return realm.calls.context.source(_text_of(response))


class _PagesPolicy(PolicyCheck):
    """A worker can do no more than the page that has started it."""

    def permits_request(self, method: str, url: str) -> bool:
        return self.realm.page.policy_check.permits_request(method, url)


def _start(owner: Realm, number: int, url: str, is_module: bool, name: str) -> None:
    started = owner.workers._started
    if number not in started:
        return None
    if sum(1 for _ in owner.page.workers.descendants()) >= WORKERS:
        owner.reporter.record(f"a worker was not started: a page may have {WORKERS}", is_unsupported=True)
        return _fail(owner, number)
    requester = Requester(owner.loader.content_policy(), is_parser_inserted=False)
    if (response := owner.loader.fetch(url, requester, module_type="worker")) is None:
        return _fail(owner, number)
    worker = started[number] = _new_realm(owner, number, response)
    owner.runner.realms.append(worker)
    owner.runner.has_crossed = True
    return owner.tasks.queue_for(worker, _run, response, is_module, name)


def _new_realm(owner: Realm, number: int, response: Response) -> Realm:
    creator, is_fetched = owner.document, urls.is_http(response.url)
    document = parse_html("", url=response.url if is_fetched else creator.effective_url, clock=creator.clock)
    document.secrets, document.frame_element = creator.secrets, creator.frame_element
    own_policy = response.header("content-security-policy") or ""
    document.content_policy = own_policy if is_fetched else owner.loader.content_policy().text
    worker = type(owner)(owner.runner, document, number, owner)
    worker.policy_check = _PagesPolicy(worker)
    worker.network.blobs |= owner.network.blobs
    return worker


def _run(worker: Realm, response: Response, is_module: bool, name: str) -> None:
    assert worker.owner is not None
    worker.calls.enter("becomeWorker", worker.owner.number, response.url, is_module, name)
    if not is_module:
        worker.loader.evaluate(_text_of(response), response.url)
    elif not worker.modules.run_fetched(response):
        worker.runner.has_crossed = True
        worker.tasks.queue_for(worker.owner, _fail, worker.number)


def _fail(owner: Realm, number: int) -> None:
    owner.workers.terminate(number)
    owner.calls.enter("failWorker", number, runs_jobs=True)


def _post(owner: Realm, number: int, message: str) -> None:
    owner.windows.post_to_port(number, "owner", message)


def _close(worker: Realm) -> None:
    assert worker.owner is not None
    worker.owner.workers.terminate(worker.number)


def _text_of(response: Response) -> str:
    return response.body.decode("utf-8-sig", "replace")
