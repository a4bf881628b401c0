"""The conversation with one page's JavaScript: entering it, and answering its calls until it returns."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import msgspec

from wci_sim.dom import Node
from wci_sim.errors import DomError, LimitError
from wci_sim.forks import Cache, Forkable, Shared
from wci_sim.scripts.bindings import Operation, WrongTypeError, table
from wci_sim.scripts.engine import ScriptContext, StoppedError
from wci_sim.scripts.live_lists import LiveLists
from wci_sim.scripts.policy_check import CHECKED_OPERATIONS
from wci_sim.scripts.remote_objects import RemoteObjects
from wci_sim.scripts.settings import raise_it

if TYPE_CHECKING:
    from wci_sim.scripts.realm import Realm

NESTED_ENTRIES = 45
_CALLS_BETWEEN_LOOKS = 16
_READS = ("get", "look")
_NO_WRITES = frozenset((*_READS, "live", "note", "pure", "read"))

_Work = Callable[[], object]

_decode = msgspec.json.Decoder(list[list[Any]]).decode


class Turn:
    """An allowance of time. Each entry gets a new one, except that those in a `with` block share theirs."""

    def __init__(self) -> None:
        self.deadline = 0.0
        self._depth = 0
        self._is_shared = False

    def __enter__(self) -> None:
        self._depth += 1

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1
        self._is_shared &= self._depth > 0

    def begin(self, seconds: float) -> bool:
        """False if the last one goes on."""
        if self._is_shared:
            return False
        self.deadline, self._is_shared = time.thread_time() + seconds, self._depth > 0
        return True


class Calls(Forkable):
    _has_left: Cache[bool]
    turn: Cache[Turn]
    _operations: Shared[list[Operation]]
    _escaped: Cache[BaseException | None] = None
    _ending: Cache[list[Any] | None] = None
    """How the last message's reply ends. It is empty while JavaScript runs, and then holds the call that awaits an
    answer, or None if the entry has returned."""

    def __init__(self, realm: Realm, context: ScriptContext, remote: RemoteObjects) -> None:
        self._realm = realm
        self.context = context
        self.remote = remote
        self.is_stopped = False
        self._has_left = False
        self._around_scripts: list[int] = []
        self._writes: deque[list[Any]] = deque()
        self._operations = table().operations
        self._encode = msgspec.json.Encoder(enc_hook=remote.encode).encode
        self.live_lists = LiveLists()
        self.turn = Turn()

    def finish_twin(self) -> None:
        self._encode = msgspec.json.Encoder(enc_hook=self.remote.encode).encode

    @property
    def can_run(self) -> bool:
        return not (self.is_stopped or self._has_left)

    @contextmanager
    def untimed(self) -> Iterator[None]:
        """The time that the site takes to answer is not the script's."""
        start = time.thread_time()
        try:
            yield
        finally:
            self.turn.deadline += time.thread_time() - start

    def enter(
        self, name: str, *values: object, runs_jobs: bool = False, occasion: str = "", meanwhile: _Work | None = None
    ) -> None:
        """Run an entry point of `js/`. An exception from a Python listener or the app comes out once it returns.

        `meanwhile` is called while JavaScript sets out. It must change nothing that a script can see.
        """
        context = self.context
        if not self.can_run:
            return
        if context.depth >= NESTED_ENTRIES:
            raise LimitError(f"scripts and the page called each other over {NESTED_ENTRIES} deep")
        is_outermost = not context.depth
        kind = b"F" if runs_jobs and is_outermost else b"E"
        if is_outermost and self.turn.begin(context.limits.seconds):
            kind = b"T\n" + kind
            self._realm.network.begin_turn()
        with context:
            try:
                while self._ending == []:
                    self._receive()
                self._write_waiting()
                ahead = self._realm.read_ahead.answers(occasion if is_outermost else "", self._perform)
                self._converse(self._message(kind, (self._realm.now_ms(), name, ahead, values)), meanwhile)
            except StoppedError as error:
                self.stop(str(error))
            except BaseException:
                self.stop("the host program was interrupted")
                raise
            context.may_have_jobs = not (runs_jobs and is_outermost)
        if is_outermost and self._escaped is not None:
            escaped, self._escaped = self._escaped, None
            raise escaped

    def leave(self) -> None:
        """The page is no longer shown. Only a copy of it can run again."""
        self._has_left = True
        self.context.prepare_another(is_needed=True)
        self.context.drop()

    def stop(self, reason: str) -> None:
        if not self.is_stopped:
            self.is_stopped = True
            self._writes.clear()
            self.context.drop()
            self._realm.stopped(reason)

    def _message(self, kind: bytes, content: object) -> bytes:
        realm, remote = self._realm, self.remote
        encoded = self._encode(content)
        if realm.custom_elements.reactions:
            reactions, realm.custom_elements.reactions = realm.custom_elements.reactions, []
            remote.notify("reactions", msgspec.Raw(self._encode(reactions)))
        if realm.loader.unstarted or self._around_scripts:
            handles = remote.numbers_of(realm.loader.around_unstarted())
            if handles != self._around_scripts:
                self._around_scripts = handles
                remote.notify("scripts", handles)
        return b"%b[%b,%b,%d]\n" % (kind, self._encode(remote.take_notices()), encoded, self.live_lists.version)

    def _converse(self, message: bytes, meanwhile: _Work | None) -> None:
        read_ahead = self._realm.read_ahead
        while self.can_run:
            self.context.send(message)
            ending: list[Any] = []
            self._ending = ending
            if meanwhile is not None:
                with self.untimed():
                    meanwhile()
                meanwhile = None
            while not ending and self.can_run:
                self._receive()
                self._write_waiting()
            if not ending or (awaited := ending[0]) is None:
                return
            outcome = self._perform(awaited)
            if read_ahead.occasion and type(outcome) is list and self._operations[awaited[0]].kind in _READS:
                read_ahead.note(awaited, outcome[0])
            message = self._message(b"A", outcome)

    def _receive(self) -> None:
        reply, most_tags = self.context.receive(), self.context.limits.tags
        if len(reply) > most_tags and reply.count(b"<") > most_tags:
            raise StoppedError(f"they handed the page over {most_tags:,} tags at once{raise_it('seconds')}")
        try:
            calls = _decode(reply[1:])
        except (msgspec.DecodeError, RecursionError):
            raise StoppedError("they broke the built-in functions that the page depends on") from None
        if calls:
            self.check_time()
        if not reply.startswith(b"P") and self._ending is not None:
            self._ending.append(calls.pop() if reply.startswith(b"C") and calls else None)
        self._writes += calls

    def _write_waiting(self) -> None:
        """JavaScript takes these as done. So if one of them does run a script, the rest are done before that begins."""
        writes = self._writes
        while writes:
            if not len(writes) % _CALLS_BETWEEN_LOOKS:
                self.check_time()
            if type(outcome := self._perform(writes.popleft())) is dict and outcome["name"]:
                self._realm.reporter.uncaught("{name}: {message}".format_map(outcome), "")

    def check_time(self) -> None:
        if self.is_stopped or time.thread_time() > self.turn.deadline:
            raise StoppedError(self.context.limits.out_of_time)

    def _perform(self, call: list[Any]) -> list[object] | dict[str, str]:
        """`[result]`, or the error to throw."""
        try:
            if len(call) < 2 or type(call[0]) is not int or not 0 <= call[0] < len(self._operations):
                raise WrongTypeError("Illegal invocation")
            return [self._run(self._operations[call[0]], call[1], call[2:])]
        except DomError as error:
            return {"name": error.name, "message": error.args[1]}
        except (WrongTypeError, LimitError) as error:
            return {"name": "RangeError" if isinstance(error, LimitError) else "TypeError", "message": str(error)}
        except StoppedError:
            raise
        except BaseException as error:
            self._escaped = self._escaped or error
            return {"name": "", "message": "the host program raised an exception"}

    def _run(self, operation: Operation, receiver: object, values: list[Any]) -> object:
        realm, objects = self._realm, self.remote.objects
        target = getattr(realm, operation.service) if operation.service else operation.receiver_of(receiver, objects)
        arguments = operation.arguments_of(values, objects) if values or operation.parameters else values
        if operation.kind not in _NO_WRITES:
            realm.read_ahead.occasion = ""
        if operation.name in CHECKED_OPERATIONS and not realm.policy_check.permits(operation.name, target, arguments):
            return False
        run, loader = operation.run, realm.loader
        if loader.parser.unparsed:
            run = partial(loader.parser.run, operation.name, run)
        if operation.kind == "live" and isinstance(target, Node):
            return self.live_lists.if_changed(operation.name, target, arguments, partial(run, target, *arguments))
        result = run(target, *arguments)
        if loader.unstarted:
            loader.start_inserted()
        return result
