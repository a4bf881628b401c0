"""The record of a session: what was done, and how it went. Recording only links an entry on; reading formats it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from wci_sim.bridge.requests import read_request
from wci_sim.dom import PASSWORD_MASK, Document, InputElement
from wci_sim.forks import Forkable, Shared
from wci_sim.net import without_credentials
from wci_sim.session.outcomes import Glance, Result, describe, glance_at, within
from wci_sim.session.passwords import Passwords
from wci_sim.session.steps import Fields, format_steps, save_text
from wci_sim.spec.index import NodeIndex
from wci_sim.spec.results import ActionResult

TRACE_STEPS = 20_000
# Of the text and files that the steps send.
TRACE_BYTES = 8 * 1024 * 1024

_VERBS_WITH_VALUES = frozenset(("fill", "select", "check", "navigate", "upload"))


class _Entry(NamedTuple):
    """Any step but the commonest, an action that stays on its page and is kept as its result alone."""

    fields: Fields
    result: Result = None
    glance: Glance | None = None
    raised: str | None = None


class Trace(Forkable):
    """Iterating gives the steps as they are saved, each with its `outcome` and without passwords."""

    options: Shared[dict[str, Any]]
    _entries: Shared[tuple[Any, ...]]

    def __init__(self, origin: str, options: dict[str, Any]) -> None:
        self.options = options
        """The session's options that replay needs."""
        self.dropped_count = 0
        """How many steps came after the trace was full."""
        self.passwords = Passwords({})
        """Those typed so far, for keeping them out of other text."""
        self.origin = origin
        # A linked list, newest first, which forks share.
        self._entries = ()
        self._count = self._bytes = 0

    def __iter__(self) -> Iterator[Fields]:
        lent: list[str] = []
        for entry in _oldest_first(self._entries):
            entry = _Entry(_request_of(entry), entry) if isinstance(entry, ActionResult) else entry
            if (scope := entry.fields.get("signed_in")) is not None:
                # The host's callback vouched for one action only.
                lent.append(scope)
                yield {"grant": scope}
                continue
            yield self._step(entry)
            while lent and "action" in entry.fields:
                yield {"revoke": lent.pop()}

    def __repr__(self) -> str:
        return f"<Trace of {self._count} steps" + (
            f", {self.dropped_count} more dropped>" if self.dropped_count else ">"
        )

    def to_jsonl(self) -> str:
        return format_steps(self, self.options, dropped=self.dropped_count)

    def save(self, path: str | os.PathLike[str]) -> None:
        save_text(Path(path), self.to_jsonl())

    # Recording, which the session does

    def add_action(self, request: object, result: ActionResult, document: Document) -> None:
        value = result.value
        if result.success and result.navigation is None and value is not PASSWORD_MASK:
            self._add(result, 0 if value is None else len(value) if type(value) is str else _size(value))
        else:
            is_secret = value is PASSWORD_MASK and (result.success or _is_password_field(document, result.node_id))
            fields = self._read(request, is_secret=is_secret)
            self._add(_Entry(fields, result, glance_at(document) if result.navigation else None), _size(value))

    def add_raising_action(self, request: object, error: BaseException, document: Document) -> None:
        fields = self._read(request, is_secret=_is_password_field(document, read_request(request)[0]))
        self._add(_Entry(fields, raised=type(error).__name__), _size(fields))

    def add_move(self, fields: Fields, result: Result, document: Document) -> None:
        self._add(_Entry(fields, result, glance_at(document)), 0)

    def add_raising_move(self, fields: Fields, error: BaseException) -> None:
        self._add(_Entry(fields, raised=type(error).__name__), 0)

    def add_plain(self, kind: str, argument: object) -> None:
        """A step that has no outcome, such as a grant."""
        self._add(_Entry({kind: argument}), 0)

    def _add(self, entry: _Entry | ActionResult, size: int) -> None:
        self._bytes += size
        if self._count < TRACE_STEPS and self._bytes <= TRACE_BYTES:
            self._entries = (entry, self._entries)
            self._count += 1
        else:
            self.dropped_count += 1

    def _read(self, request: object, *, is_secret: bool) -> Fields:
        node_id, action, value, malformed = read_request(request)
        if is_secret and type(value) in (str, int, float):
            value = str(value)
            self.passwords = self.passwords.including(node_id, value)
        elif is_secret:
            value = None
        # What made a request malformed may have no JSON form. One without an id is refused in the same way.
        return {"nodeId": "" if malformed else node_id, "action": action, "value": value}

    # Reading

    def _step(self, entry: _Entry) -> Fields:
        step, passwords = dict(entry.fields), self.passwords
        if "open" in step:
            step["open"] = passwords.withhold(within(self.origin, without_credentials(step["open"])))
        elif (value := _value_to_keep(step.pop("value", None), entry)) is not None:
            is_url = step["action"] == "navigate" and isinstance(value, str)
            value = within(self.origin, without_credentials(value)) if is_url else value
            step["value"] = value if value is PASSWORD_MASK else passwords.withhold(value)
        if entry.raised:
            step["outcome"] = {"raised": entry.raised}
        elif outcome := describe(entry.result, entry.glance, self.origin):
            step["outcome"] = passwords.mask(outcome)
        return step


def _is_password_field(document: Document, node_id: str) -> bool:
    target = NodeIndex.of(document).find(node_id)
    return isinstance(target, InputElement) and target.holds_secret


def _request_of(result: ActionResult) -> Fields:
    return {"nodeId": result.node_id, "action": result.action, "value": result.value}


def _value_to_keep(value: Any, entry: _Entry) -> Any:
    """Text that no field took may be a password that missed its field. Any other text is refused in the same way."""
    action = entry.fields.get("action")
    if action not in _VERBS_WITH_VALUES:
        return None
    error = entry.result.error if isinstance(entry.result, ActionResult) else None
    if error and (action == "fill" or error.code == "NODE_NOT_FOUND"):
        return PASSWORD_MASK if type(value) in (str, int, float) else None
    return value


def _size(value: Any) -> int:
    if isinstance(value, str | bytes):
        return len(value)
    if isinstance(value, list | dict):
        return sum(map(_size, value.values() if isinstance(value, dict) else value)) + len(value)
    return 0


def _oldest_first(linked: tuple[Any, ...]) -> list[Any]:
    items = []
    while linked:
        item, linked = linked
        items.append(item)
    return items[::-1]
